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

#endif /* PERF_UTIL_LOCK_NAMES_REGIONS_H */
