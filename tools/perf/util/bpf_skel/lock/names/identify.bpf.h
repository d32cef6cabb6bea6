/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* Identify a lock when a wait begins, and apply -L.  This writes to no shared memory. */
#ifndef UTIL_BPF_SKEL_LOCK_NAMES_IDENTIFY_BPF_H
#define UTIL_BPF_SKEL_LOCK_NAMES_IDENTIFY_BPF_H

#include "cache.bpf.h"
#include "location.bpf.h"
#include "object.bpf.h"

static __always_inline bool lock_name__address_selected(__u64 lock)
{
	for (__u32 i = 0; i < LOCK_NAME_RANGES && i < lock_name_cfg.nr_ranges; i++) {
		if (lock - lock_name_cfg.ranges[i].start < lock_name_cfg.ranges[i].size)
			return true;
	}
	return lock_name__rule_slot(lock_loc(LOCK_AREA_ADDRESS, lock)) >= 0;
}

/* Does the type check of the rule in @slot lead where it should, which confirms the type? */
__noinline int lock_name__check_type(int slot, struct lock_name_entry *entry)
{
	struct lock_name_rule *rule = lock_name__rule(slot);
	__u64 expected;

	if (!rule || !entry)
		return false;

	expected = rule->expected.nr ? lock_name__follow(entry, &rule->expected) : entry->lock;
	return expected && lock_name__follow(entry, &rule->type_check) == expected;
}

/* The slot of the most specific rule for @loc. */
static __always_inline int lock_name__best_rule(__u64 loc)
{
	int slot = lock_name__rule_slot(loc);

	if (slot < 0)
		slot = lock_name__rule_slot(lock_loc__any(loc));
	/* A slab cache that was created after tracing began has no rule of its own. */
	if (slot < 0)
		slot = lock_name__rule_slot(lock_loc(LOCK_AREA_SLAB, LOCK_LOC_ANY));
	return slot;
}

/* Find the location and the object of @entry's lock, and apply -L.  Returns LOCK_IDENT_* flags. */
static __always_inline __u32 lock_name__identify(struct lock_name_entry *entry, __u32 kinds)
{
	bool selected = !lock_name_cfg.filter, confirmed = false;
	struct lock_name_rule *rule;
	int slot;

	if (lock_name_cfg.filter_address)
		selected = lock_name__address_selected(entry->lock);
	if (!selected && !lock_name_cfg.filter_loc)
		return LOCK_IDENT_UNWANTED;
	if (!lock_name_cfg.loc && selected)
		return 0;

	lock_name__locate(entry);
	slot = lock_name__best_rule(entry->ident.loc);
	rule = lock_name__rule(slot);
	if (!rule)
		return 0;

	if (!selected && !(rule->selected & kinds)) {
		if (!(rule->maybe & kinds))
			return LOCK_IDENT_UNWANTED;
		entry->ident.loc |= LOCK_LOC_UNSURE;
	} else if (!lock_name_cfg.loc) {
		entry->ident.loc = 0;
		entry->ident.object = 0;
		return 0;
	}

	if (rule->type_check.nr)
		confirmed = lock_name__check_type(slot, entry);
	if (confirmed)
		entry->ident.loc |= LOCK_LOC_CONFIRMED;

	if (!lock_name_cfg.object)
		entry->ident.object = 0;
	else if (rule->object_kind && (confirmed || !rule->type_check.nr))
		lock_name__object(slot, entry);

	return rule->certain || confirmed ? 0 : LOCK_IDENT_NEEDS_STACK;
}

__noinline int lock_name__renew(struct lock_name_entry *entry, __u64 lock, __u64 stamp)
{
	if (!lock_name_cfg.enabled || !entry)
		return 0;

	entry->lock = lock;
	entry->task = 0;
	entry->nr = 0;
	entry->ident.loc = 0;
	entry->ident.object = 0;
	entry->flags = lock_name__identify(entry, stamp & LOCK_KIND_ALL);
	entry->stamp = entry->nr <= LOCK_NAME_CACHE_WORDS ? stamp : 0;
	return 0;
}

/*
 * Fill in @ident, which is zero, for the @lock that @task waits for.  Returns LOCK_IDENT_*
 * flags.  The cache is per CPU and has no lock, so calls must not nest on a CPU.
 */
static __always_inline __u32 lock_identify(__u64 lock, __u32 flags, struct task_struct *task,
					   struct lock_ident *ident)
{
	struct lock_name_entry *entry = lock_name_cfg.enabled ? lock_name_entry__of(lock) : NULL;
	__u64 stamp;

	if (!entry)
		return 0;

	stamp = (__u64)PEEK(profile_control.generation) << 32 | lock_kinds(flags);
	if (!lock_name_entry__valid(entry, lock, stamp, task))
		lock_name__renew(entry, lock, stamp);

	*ident = entry->ident;
	return entry->flags;
}

/* The same without the cache, for the one program that lock_identify() may interrupt. */
static __always_inline __u32 lock_identify_afresh(__u64 lock, __u32 flags, struct lock_ident *ident)
{
	struct lock_name_entry *entry;

	entry = lock_name_cfg.enabled ? profile_at(&lock_name_cache, LOCK_NAME_CACHE_SIZE) : NULL;
	if (!entry)
		return 0;

	lock_name__renew(entry, lock, lock_kinds(flags));
	*ident = entry->ident;
	return entry->flags;
}

#endif /* UTIL_BPF_SKEL_LOCK_NAMES_IDENTIFY_BPF_H */
