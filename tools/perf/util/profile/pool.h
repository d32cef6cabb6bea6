/* SPDX-License-Identifier: GPL-2.0 */
/* Stores each text, stack and array of a profile once, so that keys compare as words. */
#ifndef PERF_UTIL_PROFILE_POOL_H
#define PERF_UTIL_PROFILE_POOL_H

#include <stdbool.h>
#include "util/hashmap.h"

struct profile_pool {
	struct hashmap	texts;
	struct hashmap	stacks;
	struct hashmap	numbers;
	bool		failed;		/* memory ran out */
	bool		frozen;		/* only look values up ... */
	bool		missed;		/* ... and note here that one was not found */
};

void profile_pool__init(struct profile_pool *pool);
/* Frees all values, and leaves the pool ready for use. */
void profile_pool__clear(struct profile_pool *pool);

static inline size_t profile_pool__mix(size_t hash, size_t word)
{
	hash = (hash ^ word) * (size_t)0x9e3779b97f4a7c15ULL;
	return hash ^ (hash >> 29);
}

#endif /* PERF_UTIL_PROFILE_POOL_H */
