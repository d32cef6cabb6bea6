/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* Keep the history of lock/owner/holds.h for each lock that has waiters. */
#ifndef UTIL_BPF_SKEL_LOCK_OWNER_HISTORY_BPF_H
#define UTIL_BPF_SKEL_LOCK_OWNER_HISTORY_BPF_H

#include "../base.bpf.h"
#include "../offcpu.h"
#include "maps.h"
#include "word.bpf.h"
#include "split.h"

#define LOCK_GUARD_SPINS	(1 << 14)
#define LOCK_HINT_SLOTS		4

/* Histories are changed by one CPU at a time: the number of that CPU, plus one. */
struct lock_guard {
	__u64	cpu;
	__u64	unused[7];
};

/*
 * Leads from a task to the histories in which it may be the holder.  Tasks
 * share hints and nobody cleans them up, so whatever they say is checked.
 */
struct lock_hint {
	__u32	history[LOCK_HINT_SLOTS];	/* slots, plus one */
	/* The last sample of a holder, for its holds that are too short to be sampled */
	__u32	sample_id;
	__u64	sample_lock;
	__u64	sample_stack;
	__u64	unused[3];
};

PROFILE_ARRAY(lock_histories, struct lock_history);
PROFILE_ARRAY(lock_wait_marks, struct lock_marks);	/* by the slot of the wait */
PROFILE_ARRAY(lock_guards, struct lock_guard);
PROFILE_ARRAY(lock_hints, struct lock_hint);
PROFILE_ARRAY(lock_offcpus, struct lock_offcpu);	/* like the hints */
PROFILE_ARRAY(lock_owner_states, struct lock_owner_state);

const __volatile__ bool lock_has_offcpus;
/* For tests: each wait ends as if it had missed the guard. */
const __volatile__ bool lock_misses_guard;

static __always_inline struct lock_owner_state *lock_owner__state(void)
{
	return lock_config.history_slots ? profile_at(&lock_owner_states, 0) : NULL;
}

static __always_inline struct lock_guard *lock_guard__of(__u64 lock)
{
	return lock_config.history_slots ?
	       profile_at(&lock_guards, (profile_mix(0, lock) >> 32) % LOCK_NR_GUARDS) : NULL;
}

struct lock_guard_try {
	__u64	lock;
	__u64	taken;
};

static long lock_guard__try(__u32 nr, struct lock_guard_try *try)
{
	struct lock_guard *guard = lock_guard__of(try->lock);
	__u64 self = bpf_get_smp_processor_id() + 1;
	__u64 holder;

	if (!guard)
		return 1;

	holder = PEEK(guard->cpu) ?: __sync_val_compare_and_swap(&guard->cpu, 0, self);
	try->taken = !holder;
	/* If we have interrupted the holder, it cannot go on before we return. */
	return !holder || holder == self;
}

/* It gives up rather than wait for long; the waiter's time then goes to "(unknown)". */
__noinline int lock_guard__take(__u64 lock)
{
	struct lock_guard_try try = { .lock = lock };

	if (!lock_guard__try(0, &try))
		bpf_loop(LOCK_GUARD_SPINS, lock_guard__try, &try, 0);
	return try.taken;
}

static __always_inline void lock_guard__drop(__u64 lock)
{
	struct lock_guard *guard = lock_guard__of(lock);

	if (guard)
		__sync_lock_test_and_set(&guard->cpu, 0);
}

static __always_inline struct lock_history *lock_history__at(int slot)
{
	return lock_config.history_slots ? profile_at(&lock_histories, slot) : NULL;
}

static __always_inline int lock_history__find(__u64 lock, __u32 flags)
{
	return profile_slots__find(lock_config.history_slots, lock_history__key(lock, flags));
}

static __always_inline struct lock_hint *lock_hint__of(__u32 id)
{
	return lock_config.by_owner_stack ? profile_at(&lock_hints, id % LOCK_NR_HINTS) : NULL;
}

static __always_inline int lock_hint__slot(const struct lock_hint *hint, int nr)
{
	return hint->history[nr] - 1;
}

static __always_inline struct lock_offcpu *lock_offcpu__of(__u32 id)
{
	return lock_has_offcpus ? profile_at(&lock_offcpus, id % LOCK_NR_HINTS) : NULL;
}

static __always_inline struct lock_marks *lock_wait__marks(const struct lock_wait *wait)
{
	return lock_config.history_slots && !lock_flags__spin(wait->flags) ?
	       profile_at(&lock_wait_marks, wait->slot) : NULL;
}

/* Since when a task that shares the hint of task @id holds the lock at @slot; ~0 if none does. */
static __always_inline __u64 lock_hint__needed_since(int slot, __u32 id)
{
	struct lock_history *history = lock_history__at(slot);
	struct lock_hold *hold;

	if (!history || !history->waiters)
		return ~0ULL;

	hold = lock_history__current(history);
	return hold->holder.id && !hold->released_ns && !((hold->holder.id ^ id) % LOCK_NR_HINTS) ?
	       hold->from_ns : ~0ULL;
}

/* Enter @slot in the place of a hold that is over, or else of the youngest. */
static __always_inline void lock_hint__add(struct lock_hint *hint, __u32 id, int slot)
{
	__u32 *place = hint->history;
	__u64 latest = 0;

#pragma unroll
	for (int i = 0; i < LOCK_HINT_SLOTS; i++) {
		__u64 since = lock_hint__needed_since(lock_hint__slot(hint, i), id);

		if (since > latest) {
			latest = since;
			place = &hint->history[i];
		}
	}
	*place = slot + 1;
}

/* The history at @slot may have a new hold. */
__noinline int lock_owner__changed(int slot)
{
	struct lock_history *history = lock_history__at(slot);
	struct lock_hint *hint;
	struct lock_hold *hold;

	if (!history)
		return 0;

	lock_history__book(history);
	hold = lock_history__current(history);
	hint = hold->holder.id ? lock_hint__of(hold->holder.id) : NULL;
	if (!hint)
		return 0;

	if (hint->sample_id == hold->holder.id && hint->sample_lock == history->lock)
		lock_hold__offer(hold, hint->sample_stack, LOCK_SITE_EARLIER_SAMPLE);

#pragma unroll
	for (int i = 0; i < LOCK_HINT_SLOTS; i++) {
		if (lock_hint__slot(hint, i) == slot)
			return 0;
	}
	lock_hint__add(hint, hold->holder.id, slot);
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
}

/* The id of the task that the lock itself names as its owner, or 0. */
static __always_inline __u32 lock_history__word_id(const struct lock_history *history)
{
	__u64 owner = lock_owner_word(history->lock, history->type);

	return owner > LOCK_OWNER_READERS ? BPF_CORE_READ((struct task_struct *)owner, pid) + 1 : 0;
}

/* With the guard held: bring the history up to date with the lock's owner word. */
__noinline int lock_owner__look(int slot, __u64 now)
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
	}

	lock_history__observe(history, &holder, now);
	return lock_owner__changed(slot);
}

/* With the guard of @lock held: free the history at @slot if it has no waiters, and tell. */
__noinline int lock_history__free_orphan(int slot, __u64 lock)
{
	struct lock_history *history = lock_history__at(slot);
	struct lock_guard *guard;
	bool ours, orphan;
	__u64 key;

	if (!history || PEEK(history->waiters))
		return false;

	key = profile_slots__key(lock_config.history_slots, slot);
	guard = lock_guard__of(key & ~1ULL);
	if (!key || !guard)
		return false;

	/* One try only: the holder of that guard may be waiting for ours. */
	ours = guard == lock_guard__of(lock);
	if (!ours && __sync_val_compare_and_swap(&guard->cpu, 0, bpf_get_smp_processor_id() + 1))
		return false;

	orphan = profile_slots__key(lock_config.history_slots, slot) == key &&
		 !PEEK(history->waiters);
	if (orphan)
		profile_slots__release(lock_config.history_slots, slot);
	if (!ours)
		__sync_lock_test_and_set(&guard->cpu, 0);
	return orphan;
}

/* With the guard of @lock held: claim an orphan's slot for @key, or return -1. */
__noinline int lock_history__claim_orphan(__u64 key, __u64 lock)
{
	__u32 first = profile_slots__home(lock_config.history_slots, key) * PROFILE_BUCKET_SLOTS;

	for (int i = 0; i < (PROFILE_MAX_SPILL + 1) * PROFILE_BUCKET_SLOTS; i++) {
		int slot;

		if (!lock_history__free_orphan(first + i, lock))
			continue;

		/* Another CPU may get there first. */
		slot = profile_slots__place(lock_config.history_slots, key);
		if (slot >= 0)
			return slot;
	}
	return -1;
}

/* With the guard held: the slot of a new history for the lock of @wait, or -1. */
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

/* @wait begins, or its mutex's waiter has woken up and found it taken. */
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

	if (!lock_guard__take(wait->lock)) {
		if (!wait->has_history)
			__sync_fetch_and_add(&state->no_guard, 1);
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
		if (!history->waiters)
			lock_history__init(history, wait->lock, wait->flags, now);
		history->type = lock_flags__type(wait->flags);
		lock_owner__look(slot, now);

		if (!wait->has_history) {
			struct lock_marks *marks = lock_wait__marks(wait);

			if (marks)
				lock_marks__take(marks, history, now);
			__sync_fetch_and_add(&history->waiters, 1);
			wait->first_hold = history->seq;
			wait->has_history = true;
			if (lock_wait__needs_offcpus(wait) &&
			    !__sync_fetch_and_add(&state->nr_unnamed, 1))
				state->unnamed_since_ns = now;
		}
	}
	lock_guard__drop(wait->lock);
	return 0;
}

/*
 * @wait needs the history no longer.  Only who has the guard may free it; without,
 * the last waiter leaves an orphan, which lock_history__claim() frees when it needs room.
 */
__noinline int lock_owner__leave(struct lock_wait *wait, int slot, int guarded)
{
	struct lock_owner_state *state = lock_owner__state();
	struct lock_history *history = lock_history__at(slot);
	bool missed = !guarded || lock_misses_guard;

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
		__sync_fetch_and_add(&state->no_guard, 1);
	if (history && __sync_fetch_and_add(&history->waiters, -1) == 1) {
		if (missed)
			state->has_orphans = true;
		else
			profile_slots__release(lock_config.history_slots, slot);
	}
	if (guarded)
		lock_guard__drop(wait->lock);
	return 0;
}

#endif /* UTIL_BPF_SKEL_LOCK_OWNER_HISTORY_BPF_H */
