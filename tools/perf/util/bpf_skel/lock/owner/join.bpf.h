/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* Changing a history from outside a hold: finishing parked waits, and adding a waiter. */
#ifndef UTIL_BPF_SKEL_LOCK_OWNER_JOIN_BPF_H
#define UTIL_BPF_SKEL_LOCK_OWNER_JOIN_BPF_H

#include "../waits.bpf.h"

/* No waiter joins while parked waits are being finished, so they run out long before this. */
#define LOCK_FINISH_STEPS	(1 << 20)

struct lock_finish {
	__u64	nr;		/* of the history lock */
	__u64	flush;		/* user space keeps both of the table's buffers open */
};

static long lock_parked__step(__u32 step, struct lock_finish *finish)
{
	struct lock_history_lock *hlock = lock_history_lock__at(finish->nr);
	struct lock_parked *parked;
	__u32 list;

	if (!hlock)
		return 1;

	list = hlock->taken;
	parked = lock_parked__at(list - 1);
	if (parked) {
		hlock->taken = parked->next;
		parked->next = hlock->ordered;
		hlock->ordered = list;
		return 0;
	}

	parked = lock_parked__at(hlock->ordered - 1);
	if (!parked) {
		__u32 self = PEEK(hlock->word);

		hlock->taken = __sync_lock_test_and_set(&hlock->word, self) >> 32;
		return !hlock->taken;
	}

	if (!finish->flush)
		parked->entry.generation = profile_generation();
	lock_shares__split(&parked->wait, &parked->entry);
	lock_history__leave(parked->entry.slot, true);
	lock_shares__record_last(&parked->wait, &parked->entry);
	lock_wait__record_whole(&parked->wait, &parked->entry);

	list = hlock->ordered;
	hlock->ordered = parked->next;
	profile_slots__release(lock_config.parked_slots, list - 1);
	return 0;
}

/* With history lock @nr held: record its parked waits, in the order in which they ended. */
__noinline int lock_parked__finish(__u32 nr, int flush)
{
	struct lock_finish finish = {};

	finish.nr = nr;
	finish.flush = flush;
	if (lock_config.history_slots)
		bpf_loop(LOCK_FINISH_STEPS, lock_parked__step, &finish, 0);
	return 0;
}

/* For user space: waits stay parked if an end had their history lock, and no waiter has come. */
static long lock_parked__flush(__u32 nr, void *unused)
{
	struct lock_history_lock *hlock = lock_history_lock__at(nr);

	if (hlock && PEEK(hlock->word) >> 32 && lock_history_lock__spin(nr)) {
		lock_parked__finish(nr, true);
		lock_history_lock__drop(nr);
	}
	return 0;
}

/* Take history lock @nr in order to add a hold.  Returns whether that worked. */
static __always_inline bool lock_history__enter(__u32 nr)
{
	struct lock_history_lock *hlock = lock_history_lock__at(nr);

	if (lock_history_lock__try(nr))
		return true;
	if (!hlock || !lock_history_lock__spin(nr))
		return false;

	if (PEEK(hlock->word) >> 32)
		lock_parked__finish(nr, false);
	return true;
}

/* A wait that has been parked meanwhile may have got the lock, and a switch must find its hold. */
static __always_inline void lock_history__exit(__u32 nr)
{
	struct lock_history_lock *hlock = lock_history_lock__at(nr);
	__u64 self = bpf_get_smp_processor_id() + 1;

	if (hlock && __sync_val_compare_and_swap(&hlock->word, self, 0) != self) {
		lock_parked__finish(nr, false);
		lock_history_lock__drop(nr);
	}
}

/*
 * With the history lock held: bring the history up to date with the kernel lock's owner
 * field.  Returns whether that may have changed it.
 */
__noinline int lock_owner__refresh(int slot, __u64 now)
{
	struct lock_history *history = lock_history__at(slot);
	struct lock_holder holder = {};
	__u64 owner;

	owner = history ? lock_owner_word(history->lock, history->type) : 0;
	if (!owner || owner == bpf_get_current_task())
		return false;

	if (owner != LOCK_OWNER_READERS) {
		holder.id = profile_read((struct task_struct *)owner, pid) + 1;
		if (lock_hold__is_by(lock_history__current(history), holder.id))
			return false;

		holder.tid = profile_task__tid_at(owner);
		profile_task__comm_at(owner, holder.comm);
		holder.process = lock_holder__process(owner, LOCK_CONTEXT_BEGIN);
	}

	lock_history__observe(history, &holder, now);
	return true;
}

/*
 * With the history lock of @lock held: free the history at @slot if it is an orphan,
 * that is, if it has no waiters.  Returns whether it was one.
 */
__noinline int lock_history__free_orphan(int slot, __u64 lock)
{
	struct lock_history *history = lock_history__at(slot);
	bool ours, orphan;
	__u64 key;
	__u32 nr;

	if (!history || PEEK(history->waiters))
		return false;

	key = profile_slots__key(lock_config.history_slots, slot);
	if (!key)
		return false;

	/* Do not spin: the holder of that history lock may be spinning for ours. */
	nr = lock_history_lock__of(key & ~1ULL);
	ours = nr == lock_history_lock__of(lock);
	if (!ours && !lock_history_lock__try(nr))
		return false;

	orphan = profile_slots__key(lock_config.history_slots, slot) == key &&
		 !PEEK(history->waiters);
	if (orphan)
		profile_slots__release(lock_config.history_slots, slot);
	if (!ours)
		lock_history_lock__drop(nr);
	return orphan;
}

/* With the history lock of @lock held: claim an orphan's slot for @key, or return -1. */
__noinline int lock_history__claim_orphan(__u64 key, __u64 lock)
{
	__u32 first = profile_slots__home(lock_config.history_slots, key) * PROFILE_BUCKET_SLOTS;

	for (int i = 0; i < (PROFILE_MAX_SPILL + 1) * PROFILE_BUCKET_SLOTS; i++) {
		int slot;

		if (!lock_history__free_orphan(first + i, lock))
			continue;

		/* Another CPU may claim the freed slot first. */
		slot = profile_slots__place(lock_config.history_slots, key);
		if (slot >= 0)
			return slot;
	}
	return -1;
}

/* With the history lock held: the slot of a new history for the lock of @wait, or -1. */
static __always_inline int lock_history__claim(const struct lock_wait *wait,
					       const struct lock_owner_state *state)
{
	__u64 key = lock_history__key(wait->lock, wait->flags);
	/* Most histories have a single waiter.  Its CPU has the slot in its cache from the last. */
	int slot = profile_slots__claim_way(lock_config.history_slots, key,
					    bpf_get_smp_processor_id() & 3);

	return slot < 0 && state->has_orphans ? lock_history__claim_orphan(key, wait->lock) : slot;
}

/*
 * Add @wait to the waiters in the history of its lock, and note the present owner.  For
 * a mutex this is called again whenever the waiter goes back to sleep.
 */
__noinline int lock_owner__join(struct lock_wait *wait)
{
	struct lock_owner_state *state = lock_owner__state();
	struct lock_history *history;
	__u64 now;
	__u32 nr;
	int slot;

	if (!wait || !state)
		return 0;

	if (wait->flags == LOCK_F_SPIN && !state->saw_spinlock)
		state->saw_spinlock = true;

	/* Other CPUs wait while we have the history lock, so take this cache miss before. */
	profile_slots__prefetchw(lock_config.history_slots,
				 lock_history__key(wait->lock, wait->flags));

	nr = lock_history_lock__of(wait->lock);
	if (!lock_history__enter(nr)) {
		if (!wait->has_history)
			__sync_fetch_and_add(&state->not_locked, 1);
		return 0;
	}

	now = bpf_ktime_get_ns();
	slot = lock_history__find(wait->lock, wait->flags);
	history = lock_history__at(slot);
	if (!history) {
		slot = lock_history__claim(wait, state);
		history = lock_history__at(slot);
		if (history)
			history->waiters = 0;
		else
			__sync_fetch_and_add(&state->no_history, 1);
	}

	if (history) {
		lock_history__open(history, wait, now);
		if (lock_owner__refresh(slot, now))
			lock_owner__changed(slot);

		if (!wait->has_history) {
			wait->history = slot;
			lock_history__add_waiter(history, wait, lock_wait__baseline(wait), now);
			if (lock_wait__needs_offcpus(wait) &&
			    !__sync_fetch_and_add(&state->nr_unnamed, 1))
				state->unnamed_since_ns = now;
		}
	}
	lock_history__exit(nr);
	return 0;
}

#endif /* UTIL_BPF_SKEL_LOCK_OWNER_JOIN_BPF_H */
