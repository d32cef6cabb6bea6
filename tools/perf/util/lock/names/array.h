/* SPDX-License-Identifier: GPL-2.0 */
/* Arrays that grow, and hashmaps keyed by a number. */
#ifndef PERF_UTIL_LOCK_NAMES_ARRAY_H
#define PERF_UTIL_LOCK_NAMES_ARRAY_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <linux/compiler.h>
#include "util/hashmap.h"

/* The room of an array is the power of two at or above its length. */
static inline void *lock_array__grow(void *array_ptr, size_t *nr, size_t size)
{
	char *array;

	memcpy(&array, array_ptr, sizeof(array));
	if (!(*nr & (*nr - 1))) {
		array = reallocarray(array, *nr ? 2 * *nr : 1, size);
		if (!array)
			return NULL;
		memcpy(array_ptr, &array, sizeof(array));
	}
	return memset(array + (*nr)++ * size, 0, size);
}

/* Append a zeroed element to @array, count it in @nr and return it; NULL if out of memory. */
#define lock_array__add(array, nr) \
	((typeof(array))lock_array__grow(&(array), &(nr), sizeof(typeof(*(array)))))

static inline size_t lock_array__hash(long key, void *ctx __maybe_unused)
{
	return key;
}

static inline bool lock_array__equal(long a, long b, void *ctx __maybe_unused)
{
	return a == b;
}

static inline void lock_array__init_map(struct hashmap *map)
{
	hashmap__init(map, lock_array__hash, lock_array__equal, NULL);
}

/* Empty a map whose values were allocated. */
static inline void lock_array__free_map(struct hashmap *map)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry(map, entry, bucket)
		free(entry->pvalue);
	hashmap__clear(map);
}

#endif /* PERF_UTIL_LOCK_NAMES_ARRAY_H */
