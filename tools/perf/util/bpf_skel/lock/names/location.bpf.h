/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* Finding a lock's location, and the rule that user space has set for that location. */
#ifndef UTIL_BPF_SKEL_LOCK_NAMES_LOCATION_BPF_H
#define UTIL_BPF_SKEL_LOCK_NAMES_LOCATION_BPF_H

#include "cache.bpf.h"

/* User space fills these two maps before tracing starts; the programs only read them. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct lock_name_rule);
} lock_name_rules SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct lock_name_region);
} lock_name_areas SEC(".maps");

#define LOCK_SLAB_LOAD(entry, addr)	lock_name_entry__load(entry, addr)
#define LOCK_SLAB_PEEK(entry, addr)	((void)(entry), profile_read_word(addr))
#include "slab.h"

/* Where @walk leads, or 0 if it meets a pointer that it must not follow. */
static __always_inline __u64 lock_name__follow(struct lock_name_entry *entry,
					       const __volatile__ struct lock_walk *walk)
{
	__u64 addr = (walk->from_task ? lock_name_entry__task(entry) : entry->lock) + walk->step[0];

	for (int i = 1; i < LOCK_WALK_STEPS && i < walk->nr; i++) {
		addr = lock_name_entry__pointer(entry, addr);
		if (!addr)
			return 0;
		addr += walk->step[i];
	}
	return addr;
}

/* The slot of the rule for @loc, or -1.  Global, so that it is verified once. */
__noinline int lock_name__rule_slot(__u64 loc)
{
	if (!lock_name_cfg.enabled)
		return -1;

	for (__u32 probe = 0; probe < LOCK_RULE_PROBES; probe++) {
		__u32 slot = lock_rule__slot(loc, probe, lock_name_cfg.rule_mask);
		struct lock_name_rule *rule = profile_at(&lock_name_rules, slot);

		if (!rule || !rule->loc)
			break;
		if (rule->loc == loc)
			return slot;
	}
	return -1;
}

static __always_inline struct lock_name_rule *lock_name__rule(int slot)
{
	return lock_name_cfg.enabled ? profile_at(&lock_name_rules, slot) : NULL;
}

static __always_inline struct lock_name_region *lock_name__region(__u64 lock)
{
	struct lock_name_region *region;
	__u32 found = 0;

	/* A binary search without a branch, which leaves the verifier one path. */
	for (__u32 step = lock_name_cfg.nr_regions / 2; step; step /= 2) {
		__s64 below;

		region = profile_at(&lock_name_areas, found + step);
		if (!region)
			return NULL;
		below = region->start - 1 - lock;
		barrier_var(below);
		below >>= 63;
		barrier_var(below);
		found += step & below;
	}

	region = profile_at(&lock_name_areas, found);
	return region && lock - region->start < region->size ? region : NULL;
}

/* The location of a lock inside a struct page, or 0. */
static __always_inline __u64 lock_name__in_page(__u64 lock)
{
	const __volatile__ struct lock_slab_layout *slab = &lock_name_cfg.slab;
	__u64 offset = lock - (slab->page - slab->span * slab->page_size);
	__u64 virt;
	char byte;

	if (offset >= 2 * slab->span * slab->page_size)
		return 0;

	/* The range is an overestimate, so check that the page itself is in the direct map. */
	virt = slab->virt + ((offset / slab->page_size - slab->span) << slab->page_shift);
	if (bpf_probe_read_kernel(&byte, 1, (void *)virt))
		return 0;
	return lock_loc(LOCK_AREA_PAGE, offset % slab->page_size);
}

/*
 * Set @entry's location.  If the lock belongs to a CPU or node, its object is that number
 * plus 1.
 */
__noinline int lock_name__locate(struct lock_name_entry *entry)
{
	struct lock_name_region *region;
	struct lock_ident *ident;
	__u64 lock, cache;

	if (!lock_name_cfg.enabled || !entry)
		return 0;
	ident = &entry->ident;
	lock = entry->lock;

	if (lock_name_cfg.slab.span) {
		ident->loc = lock_slab__loc(&lock_name_cfg.slab, entry, lock, &cache);
		if (!ident->loc)
			ident->loc = lock_name__in_page(lock);
		if (ident->loc)
			return 0;
	}

	for (int i = 0; i < LOCK_NAME_OWN; i++) {
		if (lock_name_cfg.own[i].nr &&
		    lock_name__follow(entry, &lock_name_cfg.own[i]) == lock) {
			ident->loc = lock_loc(LOCK_AREA_OWN, i);
			return 0;
		}
	}

	region = lock_name__region(lock);
	if (region) {
		ident->loc = lock_loc(region->area, lock - region->start);
		ident->object = region->index + 1;
	} else if (lock - lock_name_cfg.static_start < lock_name_cfg.static_size) {
		ident->loc = lock_loc(LOCK_AREA_STATIC, lock);
	} else {
		ident->loc = lock_loc(LOCK_AREA_HEAP, 0);
	}
	return 0;
}

#endif /* UTIL_BPF_SKEL_LOCK_NAMES_LOCATION_BPF_H */
