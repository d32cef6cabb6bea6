/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* Keep the history of lock_holds.h for each lock that has waiters. */
#ifndef UTIL_BPF_SKEL_LOCK_OWNER_BPF_H
#define UTIL_BPF_SKEL_LOCK_OWNER_BPF_H

#include "lock_base.bpf.h"
#include "lock_owner_word.bpf.h"
#include "lock_split.h"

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
	__u32	history[LOCK_HINT_SLOTS];
	__u32	next;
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

static __always_inline struct lock_marks *lock_wait__marks(const struct lock_wait *wait)
{
	return lock_config.history_slots && !lock_flags__spin(wait->flags) ?
	       profile_at(&lock_wait_marks, wait->slot) : NULL;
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
		if (hint->history[i] == slot)
			return 0;
	}
	hint->history[hint->next++ % LOCK_HINT_SLOTS] = slot;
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

/* @wait begins, or its mutex's waiter has woken up and found it taken. */
__noinline int lock_owner__join(struct lock_wait *wait)
{
	struct lock_history *history;
	__u64 now;
	int slot;

	if (!wait || !lock_guard__take(wait->lock))
		return 0;

	now = bpf_ktime_get_ns();
	slot = lock_history__find(wait->lock, wait->flags);
	history = lock_history__at(slot);
	if (!history) {
		slot = profile_slots__claim(lock_config.history_slots,
					    lock_history__key(wait->lock, wait->flags));
		history = lock_history__at(slot);
		if (history)
			history->waiters = 0;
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
		}
	}
	lock_guard__drop(wait->lock);
	return 0;
}

/* @wait needs the history no longer.  Only who has the guard may free it. */
__noinline int lock_owner__leave(struct lock_wait *wait, int slot, int guarded)
{
	struct lock_history *history = lock_history__at(slot);

	if (!wait)
		return 0;

	wait->has_history = false;
	if (history && __sync_fetch_and_add(&history->waiters, -1) == 1 && guarded)
		profile_slots__release(lock_config.history_slots, slot);
	if (guarded)
		lock_guard__drop(wait->lock);
	return 0;
}

#endif /* UTIL_BPF_SKEL_LOCK_OWNER_BPF_H */
