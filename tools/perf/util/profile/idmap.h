/* SPDX-License-Identifier: GPL-2.0 */
/* perf's hashmap, with a number as the key. */
#ifndef PERF_UTIL_PROFILE_IDMAP_H
#define PERF_UTIL_PROFILE_IDMAP_H

#include <stdlib.h>
#include <linux/compiler.h>
#include "util/hashmap.h"

/* In some trees, hashmap__for_each_entry() does not put @map in parentheses. */
#define idmap__for_each(map, entry, bucket)	hashmap__for_each_entry((map), entry, bucket)

static inline size_t idmap__hash(long key, void *ctx __maybe_unused)
{
	return key;
}

static inline bool idmap__equal(long a, long b, void *ctx __maybe_unused)
{
	return a == b;
}

static inline void idmap__init(struct hashmap *map)
{
	hashmap__init(map, idmap__hash, idmap__equal, NULL);
}

/* The value of @id; a new one is @size zeros.  NULL if out of memory. */
static inline void *idmap__findnew(struct hashmap *map, long id, size_t size)
{
	void *value;

	if (hashmap__find(map, id, &value))
		return value;
	value = calloc(1, size);
	if (value && hashmap__add(map, id, value)) {
		free(value);
		return NULL;
	}
	return value;
}

/* Empty @map, and free() its values. */
static inline void idmap__purge(struct hashmap *map)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry(map, entry, bucket)
		free(entry->pvalue);
	hashmap__clear(map);
}

#endif /* PERF_UTIL_PROFILE_IDMAP_H */
