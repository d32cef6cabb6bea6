/* SPDX-License-Identifier: GPL-2.0 */
/* Stores each text, stack and array of a profile once, so that keys compare as words. */
#ifndef PERF_UTIL_PROFILE_POOL_H
#define PERF_UTIL_PROFILE_POOL_H

#include <stdbool.h>
#include "util/hashmap.h"
#include "util/profile/profile.h"

struct profile_pool {
	struct hashmap	texts;
	struct hashmap	stacks;
	struct hashmap	numbers;
	bool		failed;		/* memory ran out */
	bool		frozen;		/* look values up, but add none */
	bool		missed;		/* a value was neither found nor added */
};

void profile_pool__init(struct profile_pool *pool);
/* Frees all values, and leaves the pool ready for use. */
void profile_pool__clear(struct profile_pool *pool);

/* The pool's copy of a value; NULL if memory ran out, or if a frozen pool does not have it. */
const char *profile_pool__text(struct profile_pool *pool, const char *text);
const struct profile_stack *profile_pool__stack(struct profile_pool *pool,
						const struct profile_frame *frames,
						unsigned int nr);
const struct profile_numbers *profile_pool__numbers(struct profile_pool *pool, const s64 *values,
						    size_t nr);

#endif /* PERF_UTIL_PROFILE_POOL_H */
