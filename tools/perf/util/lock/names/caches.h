/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's slab caches, their aliases, and the types that they hold. */
#ifndef PERF_UTIL_LOCK_NAMES_CACHES_H
#define PERF_UTIL_LOCK_NAMES_CACHES_H

#include "util/lock/names/types.h"

#define LOCK_CACHE_NAME_LEN	64

struct lock_kmem;

struct lock_cache {
	u64			loc;		/* of offset 0 */
	u32			object_size;
	u32			min_size;	/* a smaller struct would be in another cache */
	unsigned int		users;		/* more than one if it is merged */
	unsigned int		typed;		/* how many of its names give a type */
	/* Its own name, then those of the caches that were merged into it. */
	char			(*names)[LOCK_CACHE_NAME_LEN];
	size_t			nr_names;
	struct kbtf_type	*types;
	size_t			nr_types;
};

struct lock_caches {
	struct lock_cache	**all;
	size_t			nr;
	struct hashmap		by_loc;
};

void lock_caches__init(struct lock_caches *caches);
void lock_caches__exit(struct lock_caches *caches);

/* Add the caches that are not known yet.  @some is any struct kmem_cache. */
int lock_caches__scan(struct lock_caches *caches, struct lock_kmem *kmem,
		      struct kbtf *types, u64 some);

struct lock_cache *lock_caches__find(struct lock_caches *caches, u64 loc);
bool lock_cache__is_called(const struct lock_cache *cache, const char *name);

/* Give @cache one more name, and the types that go by it. */
int lock_cache__add_name(struct lock_cache *cache, struct kbtf *types, const char *name);
/* Find the types for its names again, among other @types. */
int lock_cache__retype(struct lock_cache *cache, struct kbtf *types);

/* Are all objects of one known type? */
bool lock_cache__is_certain(const struct lock_cache *cache);
/* Does one of its names say that it holds @type? */
bool lock_cache__declares(const struct lock_cache *cache, struct kbtf_type type);
/* Could it hold a @type, for all that its names and its size say? */
bool lock_cache__may_hold(const struct lock_cache *cache, struct kbtf_type type);

#endif /* PERF_UTIL_LOCK_NAMES_CACHES_H */
