// SPDX-License-Identifier: GPL-2.0
/* The kernel's slab caches and their aliases. */
#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include "util/lock/names/caches.h"
#include "util/lock/names/kmem.h"
#include "util/profile/array.h"
#include "util/profile/idmap.h"

#define SLAB_DIR	"/sys/kernel/slab"
/* slab_caches is read without its mutex, so a walk may never get back to its start. */
#define MAX_CACHES	65536
/* Caches with room for this much more than a struct are merged with its own. */
#define MAX_ALIGNMENT	64

/* In sysfs, all names of a merged cache are links to one directory. */
struct alias {
	char	name[LOCK_CACHE_NAME_LEN];
	char	target[32];
};

struct scan {
	struct lock_caches	*caches;
	struct lock_kmem	*kmem;
	struct kbtf		*types;
	struct alias		*aliases;
	size_t			nr_aliases;
	long			list, name, size, object_size, refcount;
};

void lock_caches__init(struct lock_caches *caches)
{
	*caches = (struct lock_caches){};
	idmap__init(&caches->by_loc);
}

void lock_caches__exit(struct lock_caches *caches)
{
	for (size_t i = 0; i < caches->nr; i++) {
		free(caches->all[i]->names);
		free(caches->all[i]->types);
		free(caches->all[i]);
	}
	zfree(&caches->all);
	hashmap__clear(&caches->by_loc);
}

struct lock_cache *lock_caches__find(struct lock_caches *caches, u64 loc)
{
	struct lock_cache *cache;

	loc = lock_loc(LOCK_AREA_SLAB, loc & ~LOCK_OFFSET_ANY);
	return hashmap__find(&caches->by_loc, loc, &cache) ? cache : NULL;
}

bool lock_cache__is_called(const struct lock_cache *cache, const char *name)
{
	for (size_t i = 0; i < cache->nr_names; i++) {
		if (!strcmp(cache->names[i], name))
			return true;
	}
	return false;
}

static int read_aliases(struct scan *scan)
{
	DIR *dir = opendir(SLAB_DIR);
	struct dirent *entry;
	int err = 0;

	while (dir && !err && (entry = readdir(dir))) {
		struct alias alias = {}, *slot;

		if (entry->d_type != DT_LNK ||
		    readlinkat(dirfd(dir), entry->d_name, alias.target,
			       sizeof(alias.target) - 1) < 0)
			continue;
		scnprintf(alias.name, sizeof(alias.name), "%s", entry->d_name);
		slot = profile_array__add(scan->aliases, scan->nr_aliases);
		if (slot)
			*slot = alias;
		else
			err = -ENOMEM;
	}
	if (dir)
		closedir(dir);
	return err;
}

static int add_aliases(struct scan *scan, struct lock_cache *cache)
{
	const char *target = NULL;

	for (size_t i = 0; !target && i < scan->nr_aliases; i++) {
		if (!strcmp(scan->aliases[i].name, cache->names[0]))
			target = scan->aliases[i].target;
	}

	for (size_t i = 0; target && i < scan->nr_aliases; i++) {
		const struct alias *alias = &scan->aliases[i];

		if (!strcmp(alias->target, target) && !lock_cache__is_called(cache, alias->name) &&
		    lock_cache__add_name(cache, scan->types, alias->name))
			return -ENOMEM;
	}
	return 0;
}

static int add_cache(struct scan *scan, u64 addr)
{
	u64 name_addr = lock_kmem__u64(scan->kmem, addr + scan->name);
	u32 size = lock_kmem__u32(scan->kmem, addr + scan->size);
	u64 loc = lock_loc__of_cache(addr, name_addr, size);
	struct lock_cache *cache, **slot;
	char name[LOCK_CACHE_NAME_LEN];
	int users;

	if (lock_caches__find(scan->caches, loc) || !size ||
	    !lock_kmem__string(scan->kmem, name_addr, name, sizeof(name)))
		return 0;

	cache = zalloc(sizeof(*cache));
	slot = cache ? profile_array__add(scan->caches->all, scan->caches->nr) : NULL;
	if (!slot) {
		free(cache);
		return -ENOMEM;
	}
	*slot = cache;

	users = lock_kmem__u32(scan->kmem, addr + scan->refcount);
	cache->loc = loc;
	cache->users = max(users, 1);
	cache->object_size = lock_kmem__u32(scan->kmem, addr + scan->object_size);
	cache->min_size = cache->object_size - min(cache->object_size, MAX_ALIGNMENT - 1U);

	if (lock_cache__add_name(cache, scan->types, name) || add_aliases(scan, cache))
		return -ENOMEM;
	cache->users = max_t(size_t, cache->users, cache->nr_names);
	return hashmap__add(&scan->caches->by_loc, loc, cache);
}

/* kmalloc() takes the smallest class that fits. */
static void set_size_classes(struct lock_caches *caches)
{
	for (size_t i = 0; i < caches->nr; i++) {
		struct lock_cache *cache = caches->all[i];

		if (!strstr(cache->names[0], "kmalloc-"))
			continue;
		cache->min_size = 0;
		for (size_t j = 0; j < caches->nr; j++) {
			const struct lock_cache *other = caches->all[j];

			if (other->object_size < cache->object_size &&
			    strstarts(other->names[0], "kmalloc-"))
				cache->min_size = max(cache->min_size, other->object_size + 1);
		}
	}
}

int lock_caches__scan(struct lock_caches *caches, struct lock_kmem *kmem,
		      struct kbtf *types, u64 some)
{
	struct scan scan = {
		.caches		= caches,
		.kmem		= kmem,
		.types		= types,
		.list		= kbtf__offset(types, "kmem_cache", "list"),
		.name		= kbtf__offset(types, "kmem_cache", "name"),
		.size		= kbtf__offset(types, "kmem_cache", "size"),
		.object_size	= kbtf__offset(types, "kmem_cache", "object_size"),
		.refcount	= kbtf__offset(types, "kmem_cache", "refcount"),
	};
	u64 node = some + scan.list;
	bool forward = true;
	int err;

	if (scan.list < 0 || scan.object_size < 0 || scan.refcount < 0)
		return -EOPNOTSUPP;

	/*
	 * The list's head is no cache.  It follows the oldest one, "kmem_cache", so go
	 * forwards up to that one and then backwards up to the head.
	 */
	err = read_aliases(&scan);
	for (u64 i = 0, head = 0; !err && node && node != head && i < MAX_CACHES; i++) {
		char name[LOCK_CACHE_NAME_LEN];
		u64 cache = node - scan.list;

		err = add_cache(&scan, cache);
		if (forward &&
		    lock_kmem__string(kmem, lock_kmem__u64(kmem, cache + scan.name), name,
				      sizeof(name)) && !strcmp(name, "kmem_cache")) {
			forward = false;
			head = lock_kmem__u64(kmem, node);
			node = some + scan.list;
		}
		node = lock_kmem__u64(kmem, forward ? node : node + sizeof(u64));
		if (forward && node == some + scan.list)
			break;
	}

	set_size_classes(caches);
	free(scan.aliases);
	return err;
}
