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
	return lock_name__rule_slot(lock_place(LOCK_AREA_ADDRESS, lock)) >= 0;
}

/* Does the proof of the rule in @slot hold? */
__noinline int lock_name__prove(int slot, struct lock_memo *memo)
{
	struct lock_name_rule *rule = lock_name__rule(slot);

	return rule && memo && lock_name__follow(memo, &rule->proof) == memo->lock;
}

/* The slot of the most specific rule for @place. */
static __always_inline int lock_name__best_rule(__u64 place)
{
	int slot = lock_name__rule_slot(place);

	if (slot < 0)
		slot = lock_name__rule_slot(lock_place__any(place));
	/* A cache that is younger than the rules. */
	if (slot < 0)
		slot = lock_name__rule_slot(lock_place(LOCK_AREA_SLAB, LOCK_PLACE_ANY));
	return slot;
}

/* Fill in @memo's ident.  Returns LOCK_IDENT_* flags. */
static __always_inline __u32 lock_name__work_out(struct lock_memo *memo, __u32 kinds)
{
	bool selected = !lock_name_cfg.filter, proven = false;
	struct lock_name_rule *rule;
	int slot;

	if (lock_name_cfg.filter_address)
		selected = lock_name__address_selected(memo->lock);
	if (!selected && !lock_name_cfg.filter_place)
		return LOCK_IDENT_UNWANTED;
	if (!lock_name_cfg.place && selected)
		return 0;

	lock_name__locate(memo);
	slot = lock_name__best_rule(memo->ident.place);
	rule = lock_name__rule(slot);
	if (!rule)
		return 0;

	if (!selected && !(rule->selected & kinds)) {
		if (!(rule->maybe & kinds))
			return LOCK_IDENT_UNWANTED;
		memo->ident.place |= LOCK_PLACE_UNSURE;
	} else if (!lock_name_cfg.place) {
		memo->ident.place = 0;
		memo->ident.object = 0;
		return 0;
	}

	if (rule->proof.nr)
		proven = lock_name__prove(slot, memo);
	if (proven)
		memo->ident.place |= LOCK_PLACE_PROVEN;

	if (!lock_name_cfg.object)
		memo->ident.object = 0;
	else if (rule->object_kind && (proven || !rule->proof.nr))
		lock_name__object(slot, memo);

	return rule->certain || proven ? 0 : LOCK_IDENT_NEEDS_STACK;
}

__noinline int lock_name__renew(struct lock_memo *memo, __u64 lock, __u64 stamp)
{
	if (!lock_name_cfg.enabled || !memo)
		return 0;

	memo->lock = lock;
	memo->task = 0;
	memo->nr = 0;
	memo->ident.place = 0;
	memo->ident.object = 0;
	memo->verdict = lock_name__work_out(memo, stamp & LOCK_KIND_ALL);
	memo->stamp = memo->nr <= LOCK_MEMO_WORDS ? stamp : 0;
	return 0;
}

/*
 * Fill in @ident, which is zero, for the waiter @task.  Returns LOCK_IDENT_* flags.
 * Calls must not nest on a CPU.
 */
static __always_inline __u32 lock_identify(__u64 lock, __u32 flags, struct task_struct *task,
					   struct lock_ident *ident)
{
	struct lock_memo *memo = lock_name_cfg.enabled ? lock_memo__of(lock) : NULL;
	__u64 stamp;

	if (!memo)
		return 0;

	stamp = (__u64)PEEK(profile_control.generation) << 32 | lock_kinds(flags);
	if (!lock_memo__holds(memo, lock, stamp, task))
		lock_name__renew(memo, lock, stamp);

	*ident = memo->ident;
	return memo->verdict;
}

/* The same, for one program that may be interrupted by lock_identify(). */
static __always_inline __u32 lock_identify_afresh(__u64 lock, __u32 flags, struct lock_ident *ident)
{
	struct lock_memo *memo;

	memo = lock_name_cfg.enabled ? profile_at(&lock_name_memos, LOCK_MEMOS) : NULL;
	if (!memo)
		return 0;

	lock_name__renew(memo, lock, lock_kinds(flags));
	*ident = memo->ident;
	return memo->verdict;
}

#endif /* UTIL_BPF_SKEL_LOCK_NAMES_IDENTIFY_BPF_H */
