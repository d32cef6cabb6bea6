/* SPDX-License-Identifier: GPL-2.0 */
/* The names of locks in the running kernel's image and modules. */
#ifndef PERF_UTIL_LOCK_NAMES_STATICS_H
#define PERF_UTIL_LOCK_NAMES_STATICS_H

#include "util/lock/names/state.h"

struct lock_caller;

u64 lock_statics__address(const struct lock_kernel *kernel, u64 loc);
/* Does -L name a global lock whose address no caller has revealed yet? */
bool lock_statics__filter_pending(struct lock_names *names);

/* @function took the lock; it may be NULL. */
void lock_statics__learn(struct lock_names *names, const struct lock_name_query *lock,
			 const char *function);
void lock_statics__name(struct lock_names *names, const struct lock_name_query *lock,
			const char *function, struct lock_name *name);

/* The lock outside all slabs that @function is known to take, or NULL. */
const struct lock_caller *lock_statics__heap_caller(struct lock_kernel *kernel,
						    const char *function, u32 kinds);

#endif /* PERF_UTIL_LOCK_NAMES_STATICS_H */
