/* SPDX-License-Identifier: GPL-2.0 */
/* The table of the locks that well-known kernel functions take, for locks with no other name. */
#ifndef PERF_UTIL_LOCK_NAMES_CALLERS_H
#define PERF_UTIL_LOCK_NAMES_CALLERS_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>
#include "util/bpf_skel/lock/names/maps.h"

#define LOCK_CALLER_FUNCTIONS	16
/* The name of a completion that is part of no known struct, as on a stack. */
#define LOCK_COMPLETION		"completion.wait.lock"

enum lock_caller_where {
	LOCK_CALLER_SLAB	= 1,	/* BTF must have that lock at the offset */
	LOCK_CALLER_HEAP	= 2,	/* the function takes no other such lock outside slabs */
	LOCK_CALLER_GLOBAL	= 4,	/* the function takes no other global lock of that type */
};

struct lock_caller {
	const char	*lock;
	u32		kinds;
	unsigned int	where;
	const char	*functions[LOCK_CALLER_FUNCTIONS];	/* a final '*' matches anything */
};

extern const struct lock_caller lock_callers[];

#define lock_callers__for_each(caller) \
	for (const struct lock_caller *caller = lock_callers; caller->lock; caller++)

bool lock_caller__matches(const struct lock_caller *caller, const char *function, u32 kinds,
			  enum lock_caller_where where);

#endif /* PERF_UTIL_LOCK_NAMES_CALLERS_H */
