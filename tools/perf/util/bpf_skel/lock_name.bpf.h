/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* Identify a lock when a wait begins, and apply -L.  This writes to no shared memory. */
#ifndef UTIL_BPF_SKEL_LOCK_NAME_BPF_H
#define UTIL_BPF_SKEL_LOCK_NAME_BPF_H

#include "lock_name_data.h"
#include "lock_name_place.bpf.h"
#include "lock_name_object.bpf.h"

static __always_inline bool lock_name__address_selected(__u64 lock)
{
	for (__u32 i = 0; i < LOCK_NAME_RANGES && i < lock_name_cfg.nr_ranges; i++) {
		if (lock - lock_name_cfg.ranges[i].start < lock_name_cfg.ranges[i].size)
			return true;
	}
	return lock_name__rule_slot(lock_place(LOCK_AREA_ADDRESS, lock)) >= 0;
}

/* Does the proof of the rule in @slot hold? */
__noinline int lock_name__prove(int slot, __u64 lock)
{
	struct lock_name_rule *rule = lock_name__rule(slot);

	return rule && lock_name__follow(&rule->proof, lock) == lock;
}

/* @selected: the lock has passed -L already. */
__noinline int lock_name__identify(__u64 lock, __u32 kinds, int selected, struct lock_ident *ident)
{
	struct lock_name_rule *rule;
	bool certain, proven = false;
	int slot;

	if (!lock_name_cfg.enabled || !ident)
		return 0;

	lock_name__locate(lock, ident);
	slot = lock_name__rule_slot(ident->place);
	if (slot < 0)
		slot = lock_name__rule_slot(lock_place__any(ident->place));
	/* A cache that is younger than the rules. */
	if (slot < 0)
		slot = lock_name__rule_slot(lock_place(LOCK_AREA_SLAB, LOCK_PLACE_ANY));
	rule = lock_name__rule(slot);
	if (!rule)
		return 0;

	if (lock_name_cfg.filter && !selected && !(rule->selected & kinds)) {
		if (!(rule->maybe & kinds))
			return LOCK_IDENT_UNWANTED;
		ident->place |= LOCK_PLACE_UNSURE;
	} else if (!lock_name_cfg.place) {
		ident->place = 0;
		ident->object = 0;
		return 0;
	}

	if (rule->proof.nr)
		proven = lock_name__prove(slot, lock);
	if (proven)
		ident->place |= LOCK_PLACE_PROVEN;
	certain = rule->certain || proven;

	if (!lock_name_cfg.object)
		ident->object = 0;
	else if (rule->object_kind && (proven || !rule->proof.nr))
		lock_name__object(slot, lock, ident);

	return certain ? 0 : LOCK_IDENT_NEEDS_STACK;
}

/* Returns LOCK_IDENT_* flags. */
static __always_inline __u32 lock_identify(__u64 lock, __u32 flags, struct task_struct *task,
					   struct lock_ident *ident)
{
	bool selected = false;

	ident->place = 0;
	ident->object = 0;

	if (lock_name_cfg.filter_address) {
		selected = lock_name__address_selected(lock);
		if (!selected && !lock_name_cfg.filter_place)
			return LOCK_IDENT_UNWANTED;
	}
	if (!lock_name_cfg.place && (selected || !lock_name_cfg.filter_place))
		return 0;

	return lock_name__identify(lock, lock_kinds(flags), selected, ident);
}

#endif /* UTIL_BPF_SKEL_LOCK_NAME_BPF_H */
