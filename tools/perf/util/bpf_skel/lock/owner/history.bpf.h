/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * Keep the history of holds (holds.h) of each kernel lock that has waiters.
 *
 * Waiters and holders change a history from several CPUs, so the programs take a lock
 * of their own, the history lock.  It is a word that they set with cmpxchg, since the
 * verifier allows no bpf_spin_lock() in the perf_event program.
 */
#ifndef UTIL_BPF_SKEL_LOCK_OWNER_HISTORY_BPF_H
#define UTIL_BPF_SKEL_LOCK_OWNER_HISTORY_BPF_H

#include "../base.bpf.h"
#include "maps.h"
#include "offcpu.h"
#include "process.bpf.h"
#include "split.h"
#include "word.bpf.h"

#define LOCK_HISTORY_SPINS	(1 << 14)
#define LOCK_MAX_HELD		4

/* Protects the histories of all kernel locks whose addresses hash to it; one cache line */
struct lock_history_lock {
	__u64	cpu;		/* the CPU that holds it, plus one; 0 if it is free */
	__u64	unused[7];
};

/*
 * The histories in which a task may be the current holder, so that a context switch or
 * a sample finds them.  Tasks whose ids collide share an entry, and nothing is removed
 * from it, so a reader checks the holder in the history itself.
 */
struct lock_held {
	__u32	history[LOCK_MAX_HELD];	/* slots, plus one */
	/* The last sample of a holder, for its holds that are too short to be sampled */
	__u32	sample_id;
	__u64	sample_lock;
	__u64	sample_stack;
	__u64	unused[3];
};

PROFILE_ARRAY(lock_histories, struct lock_history);
PROFILE_ARRAY(lock_baselines, struct lock_baseline);	/* by the slot of the wait */
PROFILE_ARRAY(lock_history_locks, struct lock_history_lock);
PROFILE_ARRAY(lock_held_by_task, struct lock_held);
PROFILE_ARRAY(lock_offcpus, struct lock_offcpu);	/* by task id, like lock_held_by_task */
PROFILE_ARRAY(lock_owner_states, struct lock_owner_state);

const __volatile__ bool lock_has_offcpus;
/* For tests: each wait ends as if it had failed to take the history lock. */
const __volatile__ bool lock_trylock_fails;

static __always_inline struct lock_owner_state *lock_owner__state(void)
{
	return lock_config.history_slots ? profile_at(&lock_owner_states, 0) : NULL;
}

static __always_inline struct lock_history_lock *lock_history__lock_of(__u64 lock)
{
	__u32 nr = (profile_mix(0, lock) >> 32) % LOCK_NR_HISTORY_LOCKS;

	return lock_config.history_slots ? profile_at(&lock_history_locks, nr) : NULL;
}

struct lock_history_trylock {
	__u64	lock;
	__u64	taken;
};

static long lock_history__try_once(__u32 nr, struct lock_history_trylock *try)
{
	struct lock_history_lock *hlock = lock_history__lock_of(try->lock);
	__u64 self = bpf_get_smp_processor_id() + 1;
	__u64 holder;

	if (!hlock)
		return 1;

	holder = PEEK(hlock->cpu) ?: __sync_val_compare_and_swap(&hlock->cpu, 0, self);
	try->taken = !holder;
	/* If this CPU holds the history lock, we have interrupted its holder: give up. */
	return !holder || holder == self;
}

/*
 * Take the history lock for the kernel lock at @lock, and return whether that worked.
 * The spinning is bounded; after a failure, the owner of the wait is "(unknown)".
 */
__noinline int lock_history__trylock(__u64 lock)
{
	struct lock_history_trylock try = { .lock = lock };

	if (!lock_history__try_once(0, &try))
		bpf_loop(LOCK_HISTORY_SPINS, lock_history__try_once, &try, 0);
	return try.taken;
}

static __always_inline void lock_history__unlock(__u64 lock)
{
	struct lock_history_lock *hlock = lock_history__lock_of(lock);

	if (hlock)
		__sync_lock_test_and_set(&hlock->cpu, 0);
}

static __always_inline struct lock_history *lock_history__at(int slot)
{
	return lock_config.history_slots ? profile_at(&lock_histories, slot) : NULL;
}

static __always_inline int lock_history__find(__u64 lock, __u32 flags)
{
	return profile_slots__find(lock_config.history_slots, lock_history__key(lock, flags));
}

static __always_inline struct lock_held *lock_held__of(__u32 id)
{
	return lock_config.by_owner_stack || lock_config.by_owner_ustack ?
	       profile_at(&lock_held_by_task, id % LOCK_NR_TASK_ENTRIES) : NULL;
}

static __always_inline int lock_held__slot(const struct lock_held *held, int nr)
{
	return held->history[nr] - 1;
}

static __always_inline struct lock_offcpu *lock_offcpu__of(__u32 id)
{
	return lock_has_offcpus ? profile_at(&lock_offcpus, id % LOCK_NR_TASK_ENTRIES) : NULL;
}

static __always_inline struct lock_baseline *lock_wait__baseline(const struct lock_wait *wait)
{
	return lock_config.history_slots && !lock_flags__spin(wait->flags) ?
	       profile_at(&lock_baselines, wait->slot) : NULL;
}

/*
 * When the current hold of the history at @slot began, if its holder shares an entry of
 * lock_held_by_task with task @id.  Otherwise ~0: the entry needs the slot no longer.
 */
static __always_inline __u64 lock_held__needed_since(int slot, __u32 id)
{
	struct lock_history *history = lock_history__at(slot);
	struct lock_hold *hold;

	if (!history || !history->waiters)
		return ~0ULL;

	hold = lock_history__current(history);
	return hold->holder.id && !hold->released_ns &&
	       !((hold->holder.id ^ id) % LOCK_NR_TASK_ENTRIES) ? hold->from_ns : ~0ULL;
}

/* Add the history at @slot to @held.  It replaces a hold that is over, or else the youngest. */
static __always_inline void lock_held__add(struct lock_held *held, __u32 id, int slot)
{
	__u32 *victim = held->history;
	__u64 latest = 0;

#pragma unroll
	for (int i = 0; i < LOCK_MAX_HELD; i++) {
		__u64 since = lock_held__needed_since(lock_held__slot(held, i), id);

		if (since > latest) {
			latest = since;
			victim = &held->history[i];
		}
	}
	*victim = slot + 1;
}

/* After a change to the history at @slot: account for the last hold, and index the new holder. */
__noinline int lock_owner__changed(int slot)
{
	struct lock_history *history = lock_history__at(slot);
	struct lock_held *held;
	struct lock_hold *hold;

	if (!history)
		return 0;

	lock_history__charge(history);
	hold = lock_history__current(history);
	held = hold->holder.id ? lock_held__of(hold->holder.id) : NULL;
	if (!held)
		return 0;

	if (held->sample_id == hold->holder.id && held->sample_lock == history->lock)
		lock_hold__set_stack(hold, held->sample_stack, LOCK_SITE_EARLIER_SAMPLE);

#pragma unroll
	for (int i = 0; i < LOCK_MAX_HELD; i++) {
		if (lock_held__slot(held, i) == slot)
			return 0;
	}
	lock_held__add(held, hold->holder.id, slot);
	return 0;
}

static __always_inline __u32 lock_holder__id(struct task_struct *task)
{
	return task->pid + 1;
}

static __always_inline void lock_holder__set_current(struct lock_holder *holder)
{
	struct task_struct *task = bpf_get_current_task_btf();

	holder->id = lock_holder__id(task);
	holder->tid = profile_task__tid(task);
	profile_task__comm(task, holder->comm);
	holder->process = 0;
	holder->ustack = 0;
}

/* The id of the task that the lock itself names as its owner, or 0. */
static __always_inline __u32 lock_history__word_id(const struct lock_history *history)
{
	__u64 owner = lock_owner_word(history->lock, history->type);

	return owner > LOCK_OWNER_READERS ? BPF_CORE_READ((struct task_struct *)owner, pid) + 1 : 0;
}

/* With the history lock held: bring the history up to date with the kernel lock's owner field. */
__noinline int lock_owner__refresh(int slot, __u64 now)
{
	struct lock_history *history = lock_history__at(slot);
	struct lock_holder holder = {};
	struct task_struct *task;
	__u64 owner;

	owner = history ? lock_owner_word(history->lock, history->type) : 0;
	if (!owner || owner == bpf_get_current_task())
		return 0;

	if (owner != LOCK_OWNER_READERS) {
		task = (void *)owner;
		holder.id = BPF_CORE_READ(task, pid) + 1;
		if (lock_hold__is_by(lock_history__current(history), holder.id))
			return 0;

		holder.tid = profile_task__tid_at(owner);
		bpf_core_read(holder.comm, sizeof(holder.comm), &task->comm);
		holder.process = lock_holder__process(owner, LOCK_CONTEXT_BEGIN);
	}

	lock_history__observe(history, &holder, now);
	return lock_owner__changed(slot);
}

/*
 * With the history lock of @lock held: free the history at @slot if it is an orphan,
 * that is, if it has no waiters.  Returns whether it was one.
 */
__noinline int lock_history__free_orphan(int slot, __u64 lock)
{
	struct lock_history *history = lock_history__at(slot);
	struct lock_history_lock *hlock;
	bool ours, orphan;
	__u64 key;

	if (!history || PEEK(history->waiters))
		return false;

	key = profile_slots__key(lock_config.history_slots, slot);
	hlock = lock_history__lock_of(key & ~1ULL);
	if (!key || !hlock)
		return false;

	/* Do not spin: the holder of that history lock may be spinning for ours. */
	ours = hlock == lock_history__lock_of(lock);
	if (!ours && __sync_val_compare_and_swap(&hlock->cpu, 0, bpf_get_smp_processor_id() + 1))
		return false;

	orphan = profile_slots__key(lock_config.history_slots, slot) == key &&
		 !PEEK(history->waiters);
	if (orphan)
		profile_slots__release(lock_config.history_slots, slot);
	if (!ours)
		__sync_lock_test_and_set(&hlock->cpu, 0);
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
	int slot = profile_slots__claim(lock_config.history_slots, key);

	return slot < 0 && state->has_orphans ? lock_history__claim_orphan(key, wait->lock) : slot;
}

static __always_inline bool lock_wait__needs_offcpus(const struct lock_wait *wait)
{
	return lock_has_offcpus && lock_type__may_be_unnamed(wait->flags);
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
	int slot;

	if (!wait || !state)
		return 0;

	if (wait->flags == LOCK_F_SPIN && !state->saw_spinlock)
		state->saw_spinlock = true;

	if (!lock_history__trylock(wait->lock)) {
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
		lock_owner__refresh(slot, now);

		if (!wait->has_history) {
			lock_history__add_waiter(history, wait, lock_wait__baseline(wait), now);
			if (lock_wait__needs_offcpus(wait) &&
			    !__sync_fetch_and_add(&state->nr_unnamed, 1))
				state->unnamed_since_ns = now;
		}
	}
	lock_history__unlock(wait->lock);
	return 0;
}

/*
 * Remove @wait from the waiters of the history at @slot, and drop the history lock if
 * @locked.  A history may be freed only under that lock.  A last waiter that lacks it
 * leaves an orphan, which lock_history__claim() frees when it needs room.
 */
__noinline int lock_owner__leave(struct lock_wait *wait, int slot, int locked)
{
	struct lock_owner_state *state = lock_owner__state();
	struct lock_history *history = lock_history__at(slot);
	bool missed = !locked || lock_trylock_fails;

	if (!wait || !state)
		return 0;

	wait->has_history = false;
	if (history && lock_wait__needs_offcpus(wait)) {
		__u32 id = lock_holder__id(bpf_get_current_task_btf());
		struct lock_offcpu *offcpu = lock_offcpu__of(id);

		__sync_fetch_and_add(&state->nr_unnamed, -1);
		/* The sleep in this wait is no part of the hold that follows. */
		if (offcpu && offcpu->id == id)
			offcpu->closed = true;
	}

	if (history && missed)
		__sync_fetch_and_add(&state->not_locked, 1);
	if (history && __sync_fetch_and_add(&history->waiters, -1) == 1) {
		if (missed)
			state->has_orphans = true;
		else
			profile_slots__release(lock_config.history_slots, slot);
	}
	if (locked)
		lock_history__unlock(wait->lock);
	return 0;
}

#endif /* UTIL_BPF_SKEL_LOCK_OWNER_HISTORY_BPF_H */
