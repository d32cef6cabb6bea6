/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* The stack of a lock's holder: where it releases, where it sleeps, and where samples find it. */
#ifndef UTIL_BPF_SKEL_LOCK_OWNER_STACK_BPF_H
#define UTIL_BPF_SKEL_LOCK_OWNER_STACK_BPF_H

#include "join.bpf.h"
#include "../unwind.bpf.h"
#include "../waits.bpf.h"

/* A context switch or a sample of a task that may hold a lock */
struct lock_holder_event {
	__u64	now;
	__u64	stack;
	__u64	ustack;
	__u32	id;
	__u32	site;		/* SLEEP: switch-in; NONE: switch-out; SAMPLE */
};

/* Enough of struct pt_regs to hold the number and the arguments of a system call */
#define LOCK_USER_REGS	16

/* The process and the stacks of a release, and the longest sleep of the task before it */
struct lock_unlock {
	__u64	process;
	__u64	stack;
	__u64	ustack;
	__u64	off_ns;
	__u64	off_stack;
};

static __always_inline __u64 lock_holder__user_regs(struct task_struct *task)
{
	__u64 regs = profile_address((void *)bpf_task_pt_regs(task)), hash = 0;

	for (int i = 0; i < LOCK_USER_REGS; i++)
		hash = profile_mix(hash, profile_read_word(regs + i * sizeof(__u64)));
	return hash;
}

/* Fill in where the current task slept during its hold, if the lock does not name its holder. */
__noinline int lock_holder__find_sleep(int slot, struct lock_unlock *unlock)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct profile_trace *trace = profile_trace(LOCK_CONTEXT_RELEASE);
	struct lock_history *history = lock_history__at(slot);
	__u32 id = lock_holder__id(task);
	struct lock_offcpu *offcpu = lock_offcpu__of(id);

	if (!unlock || !trace || !history || !offcpu || offcpu->id != id ||
	    !lock_type__may_be_unnamed(history->type))
		return 0;

	offcpu->closed = true;
	if (!offcpu->longest_ns)
		return 0;

	bpf_probe_read_kernel(trace->ip, profile_config.max_stack * sizeof(__u64), offcpu->ip);
	unlock->off_ns = lock_offcpu__in_hold(offcpu, id, lock_holder__user_regs(task), history);
	if (unlock->off_ns)
		unlock->off_stack = profile_stack__save(LOCK_CONTEXT_RELEASE, 0, offcpu->nr_frames);
	return 0;
}

/* With the history lock held */
__noinline int lock_holder__release(__u64 lock, int slot, const struct lock_unlock *unlock)
{
	struct lock_history *history = lock_history__at(slot);
	struct lock_holder holder;
	__u32 next;
	bool late;

	if (!unlock || !history || !history->waiters || history->lock != lock)
		return 0;

	lock_holder__set_current(&holder);
	holder.process = unlock->process;
	holder.ustack = unlock->ustack;
	next = lock_history__word_id(history);
	late = next && lock_hold__is_by(lock_history__current(history), next);
	lock_history__release(history, &holder, unlock->stack, late, bpf_ktime_get_ns());
	lock_history__slept(history, holder.id, unlock->off_ns, unlock->off_stack);
	lock_owner__changed(slot);
	return 0;
}

SEC("tp_btf/contended_release")
int lock_release(__u64 *ctx)
{
	struct lock_unlock unlock = {};
	__u64 lock = ctx[0];
	int slot;

	if (!profile_control.enabled)
		return 0;

	/* A semaphore or rtmutex shares its address with its spinlock; the event has no flags. */
	slot = lock_history__find(lock, 0);
	if (slot < 0)
		slot = lock_history__find(lock, LOCK_F_SPIN);
	if (slot < 0)
		return 0;

	unlock.process = lock_holder__process(bpf_get_current_task(), LOCK_CONTEXT_RELEASE);
	unlock.ustack = lock_holder__ustack(ctx, LOCK_CONTEXT_RELEASE);
	if (lock_config.by_owner_stack)
		unlock.stack = lock_stack__of_release(ctx);
	if (lock_has_offcpus)
		lock_holder__find_sleep(slot, &unlock);
	if (lock_history__enter(lock_history_lock__of(lock))) {
		lock_holder__release(lock, slot, &unlock);
		lock_history__exit(lock_history_lock__of(lock));
	}
	return 0;
}

static __always_inline bool lock_history__held_by(struct lock_history *history, __u32 id)
{
	return history && history->waiters && lock_hold__is_by(lock_history__current(history), id);
}

/*
 * Loaded in place of lock_release on kernels without contended_release.  There, the holder
 * of a sleeping lock is the current task for certain only when it wakes a waiter.
 */
SEC("tp_btf/sched_waking")
int BPF_PROG(lock_wake_waiter, struct task_struct *waiter)
{
	struct lock_wait *wait = lock_store__find(NULL, waiter->pid, 0);
	__u32 id = lock_holder__id(bpf_get_current_task_btf());
	struct lock_history *history;
	__u64 lock, ustack;

	if (!profile_control.enabled || !wait)
		return 0;

	lock = wait->lock;
	history = lock_history__at(lock_history__find(lock, wait->flags));
	if (!lock_history__held_by(history, id))
		return 0;

	ustack = lock_holder__ustack(ctx, LOCK_CONTEXT_RELEASE);
	if (!lock_history_lock__spin(lock_history_lock__of(lock)))
		return 0;
	if (history->lock == lock && lock_history__held_by(history, id))
		lock_hold__set_ustack(lock_history__current(history), ustack);
	lock_history_lock__drop(lock_history_lock__of(lock));
	return 0;
}

/* A bit for each history in its lock_held in which task @id is the current holder */
__noinline int lock_holder__holds(__u32 id)
{
	struct lock_held *held = lock_held__of(id);
	int found = 0;

	for (int i = 0; held && i < LOCK_MAX_HELD; i++) {
		if (lock_history__held_by(lock_history__at(lock_held__slot(held, i)), id))
			found |= 1 << i;
	}
	return found;
}

/* Apply @event to the history at @slot, if its task is the current holder there. */
__noinline int lock_holder__update_one(int slot, const struct lock_holder_event *event)
{
	struct lock_history *history = lock_history__at(slot);
	struct lock_held *held = event ? lock_held__of(event->id) : NULL;
	__u64 lock;

	if (!held || !lock_history__held_by(history, event->id))
		return 0;

	lock = history->lock;
	if (!lock_history_lock__spin(lock_history_lock__of(lock)))
		return 0;

	/* Without contended_release, only the owner field shows that a hold is over. */
	if (history->lock != lock || !lock_history__held_by(history, event->id) ||
	    (lock_owner_word__names_writer(history->type) &&
	     !lock_history__current(history)->shared &&
	     lock_history__word_id(history) != event->id))
		goto out;

	lock_hold__set_ustack(lock_history__current(history), event->ustack);
	if (event->site == LOCK_SITE_NONE) {
		history->off_since_ns = event->now;
	} else if (event->site == LOCK_SITE_SAMPLE) {
		lock_hold__set_stack(lock_history__current(history), event->stack,
				     LOCK_SITE_SAMPLE);
		held->sample_id = 0;
		held->sample_stack = event->stack;
		held->sample_lock = lock;
		POKE(held->sample_id, event->id);
	} else if (lock_history__switch_in(history, event->now)) {
		history->off_stack = event->stack;
	}
out:
	lock_history_lock__drop(lock_history_lock__of(lock));
	return 0;
}

static __always_inline void lock_holder__update(__u32 id, enum lock_site site, __u64 stack,
						__u64 ustack, __u64 now)
{
	struct lock_holder_event event = {
		.now = now, .stack = stack, .ustack = ustack, .id = id, .site = site,
	};
	struct lock_held *held = lock_held__of(id);

	for (int i = 0; held && i < LOCK_MAX_HELD; i++)
		lock_holder__update_one(lock_held__slot(held, i), &event);
}

/*
 * Note a context switch in lock_offcpus.  Few of these tasks hold a lock, so the stack
 * is only copied here, and interned when a release needs it.
 */
static __always_inline void lock_holder__switch_unnamed(struct task_struct *prev,
							struct task_struct *next)
{
	struct lock_owner_state *state = lock_has_offcpus ? lock_owner__state() : NULL;
	struct lock_offcpu *offcpu;
	__u64 now;
	long size;

	if (!state || !PEEK(state->nr_unnamed))
		return;

	now = bpf_ktime_get_ns();
	offcpu = prev->pid ? lock_offcpu__of(lock_holder__id(prev)) : NULL;
	if (offcpu)
		lock_offcpu__switch_out(offcpu, lock_holder__id(prev), now);

	offcpu = next->pid ? lock_offcpu__of(lock_holder__id(next)) : NULL;
	if (!offcpu || !lock_offcpu__switch_in(offcpu, lock_holder__id(next),
					       lock_holder__user_regs(next),
					       PEEK(state->unnamed_since_ns), now))
		return;

	size = bpf_get_task_stack(next, offcpu->ip, profile_config.max_stack * sizeof(__u64), 0);
	offcpu->nr_frames = size > 0 ? (__u64)size / sizeof(__u64) : 0;
}

/*
 * A task that is about to run still has the stack that it slept with, and no CPU
 * changes it.  Reading the stack here keeps that cost out of the waiter's path.
 */
SEC("tp_btf/sched_switch")
int BPF_PROG(lock_switch, bool preempt, struct task_struct *prev, struct task_struct *next)
{
	if (!profile_control.enabled)
		return 0;

	if (lock_holder__holds(lock_holder__id(prev))) {
		lock_holder__update(lock_holder__id(prev), LOCK_SITE_NONE, 0, 0,
				    bpf_ktime_get_ns());
	}

	if (lock_holder__holds(lock_holder__id(next))) {
		lock_holder__update(lock_holder__id(next), LOCK_SITE_SLEEP,
				    profile_stack__of_task(next, LOCK_CONTEXT_SWITCH), 0,
				    bpf_ktime_get_ns());
	}

	lock_holder__switch_unnamed(prev, next);
	return 0;
}

struct bpf_iter__task___lock {
	struct task_struct *task;
} __core;

/* After tracing has stopped: take the stacks of the holders that are still asleep. */
SEC("iter/task")
int lock_sleepers(struct bpf_iter__task___lock *ctx)
{
	struct task_struct *task = ctx->task;
	__u64 stack;

	if (!task || !lock_holder__holds(lock_holder__id(task)))
		return 0;

	stack = profile_stack__of_task(task, LOCK_CONTEXT_SWITCH);
	if (stack) {
		lock_holder__update(lock_holder__id(task), LOCK_SITE_SLEEP, stack, 0,
				    profile_control.stop_ns);
	}
	return 0;
}

static __always_inline void lock_holder__sample(void *ctx, struct task_struct *task)
{
	__u32 id = lock_holder__id(task);

	if (lock_holder__holds(id)) {
		__u64 stack = lock_config.by_owner_stack ?
			      profile_stack__kernel(ctx, LOCK_CONTEXT_SAMPLE) : 0;

		lock_holder__update(id, LOCK_SITE_SAMPLE, stack,
				    lock_holder__ustack(ctx, LOCK_CONTEXT_SAMPLE), 0);
	}
}

#endif /* UTIL_BPF_SKEL_LOCK_OWNER_STACK_BPF_H */
