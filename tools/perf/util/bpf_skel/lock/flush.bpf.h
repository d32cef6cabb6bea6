/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * Record the waits that are still open when an interval or the trace ends.
 *
 * On kernels whose tracepoints run with preemption on, a preempted program is skipped
 * on its CPU until it resumes, so a slot may hold a wait that is long over.  Once the
 * kernel has skipped a contention_end, a wait counts as open only if its task shows
 * that it is still waiting.
 */
#ifndef UTIL_BPF_SKEL_LOCK_FLUSH_BPF_H
#define UTIL_BPF_SKEL_LOCK_FLUSH_BPF_H

#include "owner/join.bpf.h"
#include "waits.bpf.h"

#define LOCK_BLOCKER_TYPE_BITS	3ULL

/* Tracepoints leave preemption on since they use fast SRCU, which is a flavor. */
struct srcu_struct___flush {
	__u8 srcu_reader_flavor;
} __core;

/* Set by user space, which alone can read a program's recursion_misses */
bool lock_ends_skipped;

/*
 * Can a wait that may sleep have lost its end?  With preemption off in tracepoints, the
 * kernel skips only the ends of spinning waits in interrupts.
 */
static __always_inline bool lock_waits__may_lack_ends(void)
{
	return bpf_core_field_exists(((struct srcu_struct___flush *)0)->srcu_reader_flavor) &&
	       lock_ends_skipped;
}

/* Tracing has stopped, and task @tid has come to the end of a wait for @lock. */
__noinline int lock_waits__end_late(__u32 tid, __u64 lock)
{
	for (int depth = 0; depth < 2; depth++) {
		struct lock_wait *wait = lock_store__find(NULL, tid, depth);

		if (wait && wait->lock == lock)
			POKE(wait->bpf.ended_late, true);
	}
	return 0;
}

static __always_inline bool lock_wait__task_exited(const struct lock_wait *wait, int slot)
{
	__u32 tid = profile_slots__key(lock_config.wait_slots, slot);
	struct task_struct *task = (void *)wait->task;

	return BPF_CORE_READ(task, pid) != tid ||
	       BPF_CORE_READ((struct task_struct___profile *)task, exit_state);
}

/*
 * Has the task left its CPU at most once since the begin?  Then it cannot have slept in
 * the wait, ended it, and gone to sleep elsewhere.
 */
static __always_inline bool lock_wait__in_first_sleep(const struct lock_wait *wait)
{
	struct task_struct___profile *task = (void *)wait->task;
	__u16 switches = BPF_CORE_READ(task, nvcsw) + BPF_CORE_READ(task, nivcsw) -
			 wait->bpf.switches;

	/* A mutex's spinner may be preempted, but fires another begin before it sleeps. */
	if ((wait->flags & LOCK_F_SPIN) && BPF_CORE_READ(task, __state))
		return !switches;
	return switches <= 1;
}

/* Does the kernel itself record that the task is blocked on the lock? */
static __always_inline bool lock_wait__blocks_task(const struct lock_wait *wait)
{
	struct task_struct___profile *task = (void *)wait->task;

	if (bpf_core_field_exists(task->blocked_on) &&
	    (__u64)BPF_CORE_READ(task, blocked_on) == wait->lock)
		return true;
	if (bpf_core_field_exists(task->blocker) &&
	    (BPF_CORE_READ(task, blocker) & ~LOCK_BLOCKER_TYPE_BITS) == wait->lock)
		return true;
	/* The rtmutex of an rwbase_rt is its second word. */
	return bpf_core_field_exists(task->pi_blocked_on) &&
	       (__u64)BPF_CORE_READ(task, pi_blocked_on, lock) - wait->lock <= sizeof(long);
}

/* Has the wait in @slot lost its end, as far as its task shows? */
__noinline int lock_wait__is_stale(int slot)
{
	struct lock_wait *wait = profile_at(&lock_waits, slot);

	if (!wait)
		return false;
	if (!lock_wait__task_exited(wait, slot) &&
	    (!lock_waits__may_lack_ends() || lock_wait__in_first_sleep(wait) ||
	     lock_wait__blocks_task(wait)))
		return false;

	/* Read this last: the task sets it before it changes anything that is tested above. */
	return !PEEK(wait->bpf.ended_late);
}

/* For --stuck, which reads lock_waits before lock_flush has run */
SEC("raw_tp")
int lock_check_wait(__u64 *ctx)
{
	return lock_wait__is_stale(ctx[0]);
}

/* An interval has ended: note the wait in @slot as pending.  The waiter may be changing it. */
__noinline int lock_wait__note_pending(int slot, __u32 generation, __u64 now)
{
	struct lock_wait *wait = profile_at(&lock_waits, slot);
	struct profile_event event = { .how = PROFILE_OPEN };
	__u64 start = wait ? __sync_fetch_and_add(&wait->start_ns, 0) : 0;
	struct lock_history *history;
	struct lock_key key;

	if (!start || start > now || now - start < lock_config.min_ns || lock_wait__is_stale(slot))
		return 0;

	event.start_ns = start;
	key = wait->key;
	history = lock_history__at(lock_history__find(wait->lock, wait->flags));
	if (__sync_fetch_and_add(&wait->start_ns, 0) != start)
		return 0;

	if (lock_config.whole_rows && !(key.flags & LOCK_KEY_IS_SHARE))
		lock_key__record(&key, generation, PROFILE_NO_CONTEXT, &event);
	if (lock_config.share_rows) {
		struct lock_hold *hold = history ? lock_history__current(history) : NULL;

		lock_owner__set_key(&key, hold ? &hold->holder : NULL, hold ? hold->stack : 0);
		lock_key__record(&key, generation, PROFILE_NO_CONTEXT, &event);
	}
	return 0;
}

/* Tracing has stopped: count the wait in @slot with its time so far. */
__noinline int lock_wait__cut_short(int slot, __u32 generation, __u64 now)
{
	struct lock_wait *wait = profile_at(&lock_waits, slot);
	struct lock_entry *entry = profile_at(&lock_entries, 1);

	if (!entry || !wait || !wait->start_ns || wait->start_ns > now)
		return 0;

	if (lock_wait__is_stale(slot))
		return lock_wait__abandon(wait);

	entry->split.end_ns = now;
	entry->how = PROFILE_WHOLE | PROFILE_OPEN;
	entry->generation = generation;
	entry->context = PROFILE_NO_CONTEXT;
	entry->event.tid = profile_task__tid_at(wait->task);
	profile_task__comm_at(wait->task, entry->event.comm);
	/* If the task has exited since the stop, its task_struct may have been reused. */
	if (lock_wait__task_exited(wait, slot)) {
		entry->event.tid = -1;
		entry->event.comm[0] = 0;
	}
	lock_wait__record(wait, entry, false);
	return 0;
}

struct lock_flush {
	__u64	generation;
	__u64	now;
	__u64	last;
};

static long lock_waits__flush_slot(__u32 slot, struct lock_flush *flush)
{
	if (!profile_slots__key(lock_config.wait_slots, slot))
		return 0;

	if (flush->last)
		lock_wait__cut_short(slot, flush->generation, flush->now);
	else if (profile_config.buffer_mask)
		lock_wait__note_pending(slot, flush->generation, flush->now);
	return 0;
}

/*
 * User space runs this after an RCU grace period.  A spinning wait has preemption off,
 * so none survives that, and only waits that may sleep can still be open.  Without a
 * time, it finishes the parked waits instead, which needs no grace period.
 */
SEC("raw_tp")
int lock_flush(__u64 *ctx)
{
	struct lock_flush flush = { .generation = ctx[0], .now = ctx[1], .last = ctx[2] };

	if (lock_config.history_slots && !flush.now) {
		bpf_loop(LOCK_NR_HISTORY_LOCKS, lock_parked__flush, NULL, 0);
		return 0;
	}

	bpf_loop(profile_slots__size(lock_config.wait_slots), lock_waits__flush_slot, &flush, 0);
	return 0;
}

#endif /* UTIL_BPF_SKEL_LOCK_FLUSH_BPF_H */
