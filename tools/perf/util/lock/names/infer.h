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

/* The rule that has singled out a name. */
enum lock_clue {
	LOCK_CLUE_NONE,
	LOCK_CLUE_CACHE,	/* the cache's names, without the stack */
	LOCK_CLUE_LISTED,	/* the table of callers */
	LOCK_CLUE_ARGUMENT,
	LOCK_CLUE_OUTER,	/* an argument of a function further out */
	LOCK_CLUE_DECLARED,	/* it is in reach, and the cache is named after it */
	LOCK_CLUE_PREFIX,
};

/* Write the lock's name to @name, of LOCK_FIELD_LEN bytes, if the evidence agrees on one. */
enum lock_clue lock_infer__name(struct kbtf *types, const struct lock_evidence *evidence,
				char *name);

#endif /* PERF_UTIL_LOCK_NAMES_INFER_H */
