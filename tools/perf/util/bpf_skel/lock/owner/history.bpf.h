/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* Keep the history of holds (holds.h) of each kernel lock that has waiters. */
#ifndef UTIL_BPF_SKEL_LOCK_OWNER_HISTORY_BPF_H
#define UTIL_BPF_SKEL_LOCK_OWNER_HISTORY_BPF_H

#include "history-lock.bpf.h"
#include "maps.h"
#include "offcpu.h"
#include "process.bpf.h"
#include "split.h"
#include "word.bpf.h"

#define LOCK_MAX_HELD		4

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
PROFILE_ARRAY(lock_held_by_task, struct lock_held);
PROFILE_ARRAY(lock_offcpus, struct lock_offcpu);	/* by task id, like lock_held_by_task */
PROFILE_ARRAY(lock_owner_states, struct lock_owner_state);

const __volatile__ bool lock_has_offcpus;

static __always_inline struct lock_owner_state *lock_owner__state(void)
{
	return lock_config.history_slots ? profile_at(&lock_owner_states, 0) : NULL;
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

	return owner > LOCK_OWNER_READERS ? profile_read((struct task_struct *)owner, pid) + 1 : 0;
}

static __always_inline bool lock_wait__needs_offcpus(const struct lock_wait *wait)
{
	return lock_has_offcpus && lock_type__may_be_unnamed(wait->flags);
}

/* What the waiter itself must do when @wait, which has a history, is over */
static __always_inline void lock_owner__stop_waiting(struct lock_wait *wait)
{
	struct lock_owner_state *state = lock_owner__state();
	struct lock_offcpu *offcpu;
	__u32 id;

	wait->has_history = false;
	if (!state || !lock_wait__needs_offcpus(wait))
		return;

	__sync_fetch_and_add(&state->nr_unnamed, -1);
	/* The sleep in this wait is no part of the hold that follows. */
	id = lock_holder__id(bpf_get_current_task_btf());
	offcpu = lock_offcpu__of(id);
	if (offcpu && offcpu->id == id)
		offcpu->closed = true;
}

/*
 * Take a waiter off the history at @slot, which may be freed only if its history lock is
 * @locked.  If not, a last waiter leaves an orphan for lock_history__claim() to free.
 */
static __always_inline void lock_history__leave(int slot, bool locked)
{
	struct lock_history *history = lock_history__at(slot);
	struct lock_owner_state *state;

	if (!history || __sync_fetch_and_add(&history->waiters, -1) != 1)
		return;

	state = locked ? NULL : lock_owner__state();
	if (state)
		state->has_orphans = true;
	else
		profile_slots__release(lock_config.history_slots, slot);
}

#endif /* UTIL_BPF_SKEL_LOCK_OWNER_HISTORY_BPF_H */
