/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * The end of a wait with owners.  contention_end runs with the kernel's lock held, so it
 * gives the history lock only a moment to become free, and then parks a copy of the wait
 * on it.  Whoever adds a hold to a history first finishes the parked waits (join.bpf.h), so
 * they find their history as it was, and get the same shares as if they had waited.
 */
#ifndef UTIL_BPF_SKEL_LOCK_OWNER_PARKED_BPF_H
#define UTIL_BPF_SKEL_LOCK_OWNER_PARKED_BPF_H

#include "shares.bpf.h"

/* How long after a wait's end to try for the history lock.  Each try reads the clock. */
#define LOCK_END_SPIN_NS	500
#define LOCK_END_SPINS		16
/* An attempt fails only if another CPU has changed the word in these few cycles. */
#define LOCK_PARK_TRIES		32

struct lock_parked {
	struct lock_wait	wait;
	struct lock_entry	entry;
	__u64			next;
};

enum lock_end {
	LOCK_END_UNLOCKED,	/* its owners are unknown */
	LOCK_END_LOCKED,
	LOCK_END_PARKED,
};

PROFILE_ARRAY(lock_parked_waits, struct lock_parked);

/* For tests: each end finds the history lock taken, and perhaps no room to park either. */
const __volatile__ bool lock_ends_park;
const __volatile__ bool lock_parking_fails;

static __always_inline struct lock_parked *lock_parked__at(int slot)
{
	return lock_config.history_slots ? profile_at(&lock_parked_waits, slot) : NULL;
}

static __always_inline void lock_parked__fill(struct lock_parked *parked, int slot,
					      const struct lock_wait *wait,
					      const struct lock_entry *entry)
{
	struct lock_baseline *from = lock_wait__baseline(wait), *to;

	bpf_probe_read_kernel(&parked->wait, sizeof(*wait), wait);
	bpf_probe_read_kernel(&parked->entry, sizeof(*entry), entry);
	parked->entry.slot = wait->history;
	parked->entry.context = PROFILE_NO_CONTEXT;
	parked->entry.event.tid = entry->waiter.tid;
	parked->entry.event.comm[0] = entry->waiter.comm[0];
	parked->entry.event.comm[1] = entry->waiter.comm[1];

	/* The baselines of parked waits follow those of the open ones. */
	parked->wait.slot = profile_slots__size(lock_config.wait_slots) + slot;
	to = lock_wait__baseline(&parked->wait);
	if (from && to)
		bpf_probe_read_kernel(to, sizeof(*to), from);
}

/* Park @wait, or take its history lock if that has become free.  Returns an enum lock_end. */
__noinline int lock_parked__add(const struct lock_wait *wait, const struct lock_entry *entry)
{
	struct lock_history_lock *hlock;
	struct lock_parked *parked;
	__u64 seen, word = 0;
	__u32 nr;
	int slot;

	if (!lock_config.history_slots || lock_parking_fails || !wait || !entry)
		return LOCK_END_UNLOCKED;

	nr = lock_history_lock__of(wait->lock);
	hlock = lock_history_lock__at(nr);
	if (!hlock)
		return LOCK_END_UNLOCKED;

	for (int i = 0; i < LOCK_END_SPINS && !lock_ends_park; i++) {
		if (!PEEK(hlock->word) && lock_history_lock__try(nr))
			return LOCK_END_LOCKED;
		if (bpf_ktime_get_ns() - entry->split.end_ns > LOCK_END_SPIN_NS)
			break;
	}

	/* By this key a CPU mostly gets the same slot again, which is in its cache. */
	slot = profile_slots__claim(lock_config.parked_slots, bpf_get_smp_processor_id() + 1);
	parked = lock_parked__at(slot);
	if (!parked)
		return LOCK_END_UNLOCKED;

	lock_parked__fill(parked, slot, wait, entry);
	for (int i = 0; i < LOCK_PARK_TRIES && !word; i++) {
		seen = PEEK(hlock->word);
		parked->next = seen >> 32;
		word = seen || lock_ends_park ? (slot + 1ULL) << 32 | (__u32)seen :
						bpf_get_smp_processor_id() + 1;
		if (__sync_val_compare_and_swap(&hlock->word, seen, word) != seen)
			word = 0;
	}
	if (word >> 32)
		return LOCK_END_PARKED;

	profile_slots__release(lock_config.parked_slots, slot);
	return word ? LOCK_END_LOCKED : LOCK_END_UNLOCKED;
}

static __always_inline enum lock_end lock_owner__lock_or_park(struct lock_wait *wait,
							      struct lock_entry *entry, __u32 nr)
{
	struct lock_owner_state *state;
	enum lock_end end;

	/* The last flush has no context, and nobody would finish what it parks. */
	if (entry->context != LOCK_CONTEXT_END)
		end = lock_history_lock__spin(nr) ? LOCK_END_LOCKED : LOCK_END_UNLOCKED;
	else if (!lock_ends_park && lock_history_lock__try(nr))
		end = LOCK_END_LOCKED;
	else
		end = lock_parked__add(wait, entry);

	state = end == LOCK_END_UNLOCKED ? lock_owner__state() : NULL;
	if (state)
		__sync_fetch_and_add(&state->not_locked, 1);
	return end;
}

/* Record the owners' shares of @wait.  Returns false if it is parked instead. */
static __always_inline bool lock_owner__end(struct lock_wait *wait, struct lock_entry *entry,
					    bool acquired)
{
	__u32 nr = lock_history_lock__of(wait->lock);
	int history = wait->has_history ? wait->history : -1;
	enum lock_end end = LOCK_END_UNLOCKED;

	lock_split__init(&entry->split, wait, entry->ns, entry->spin_ns);
	lock_holder__set_current(&entry->waiter);
	entry->waiter.process = wait->process;
	entry->waiter.ustack = wait->ustack;
	entry->acquired = acquired;

	if (wait->has_history) {
		lock_owner__stop_waiting(wait);
		end = lock_owner__lock_or_park(wait, entry, nr);
		if (end == LOCK_END_PARKED)
			return false;
	}

	entry->slot = end == LOCK_END_LOCKED ? history : -1;
	lock_shares__split(wait, entry);
	lock_history__leave(history, end == LOCK_END_LOCKED);
	if (end == LOCK_END_LOCKED)
		lock_history_lock__drop(nr);
	lock_shares__record_last(wait, entry);
	return true;
}

#endif /* UTIL_BPF_SKEL_LOCK_OWNER_PARKED_BPF_H */
