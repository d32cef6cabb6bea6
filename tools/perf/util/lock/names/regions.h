/* SPDX-License-Identifier: GPL-2.0 */
/* The memory of each CPU and each node, found without symbols. */
#ifndef PERF_UTIL_LOCK_NAMES_REGIONS_H
#define PERF_UTIL_LOCK_NAMES_REGIONS_H

#include "util/lock/names/types.h"

struct lock_kmem;

/* A per-CPU variable, or the struct pglist_data that is all of a node's region. */
struct lock_variable {
	const char		*name;
	enum lock_area		area;
	u32			offset;
	u32			size;
	struct kbtf_type	type;
};

struct lock_regions {
	struct lock_name_region	*all;		/* by address */
	size_t			nr;
	struct lock_variable	*variables;
	size_t			nr_variables;
	u64			pages;		/* that the nodes span, or 0 */
};

/* What cannot be found is left out.  Fails only for want of memory. */
int lock_regions__find(struct lock_regions *regions, struct lock_kmem *kmem,
		       struct kbtf *types);
void lock_regions__exit(struct lock_regions *regions);

bool lock_regions__have(const struct lock_regions *regions, enum lock_area area);
const struct lock_variable *lock_regions__variable(const struct lock_regions *regions,
						   enum lock_area area, u32 offset);

/* What the search for the regions works with */
struct lock_finder {
	struct lock_regions	*regions;
	struct lock_kmem	*kmem;
	struct kbtf		*types;
};

/* The word, or the int, at @path of the @type at @addr; 0, or -1, if it cannot be read. */
u64 lock_finder__get(struct lock_finder *f, u64 addr, const char *type, const char *path);
int lock_finder__int(struct lock_finder *f, u64 addr, const char *type, const char *path);
int lock_regions__add(struct lock_regions *regions, struct lock_name_region region);
int lock_regions__add_variable(struct lock_regions *regions, struct lock_variable variable);

/* percpu.c: add each CPU's area and the variables in it, before any other variable. */
int lock_finder__cpus(struct lock_finder *f);

#endif /* PERF_UTIL_LOCK_NAMES_REGIONS_H */
