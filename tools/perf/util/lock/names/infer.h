/* SPDX-License-Identifier: GPL-2.0 */
/* The type of an object in a slab cache that holds several, from the waiter's stack. */
#ifndef PERF_UTIL_LOCK_NAMES_INFER_H
#define PERF_UTIL_LOCK_NAMES_INFER_H

#include "util/lock/names/members.h"

struct lock_cache;

struct lock_evidence {
	const struct lock_cache	*cache;
	u32			offset;
	u32			kinds;
	/* From the caller outwards.  NULL ends them. */
	const char		*functions[LOCK_NAME_FRAMES + 1];
};

/* Write the lock's name to @name, of LOCK_FIELD_LEN bytes.  False unless the evidence agrees. */
bool lock_infer__name(struct lock_types *types, const struct lock_evidence *evidence, char *name);

#endif /* PERF_UTIL_LOCK_NAMES_INFER_H */
