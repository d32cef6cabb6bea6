/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* The owner of a blocked wait: the holder that its lock records, or else its waker. */
#ifndef UTIL_BPF_SKEL_LOCK_BLOCKED_OWNER_BPF_H
#define UTIL_BPF_SKEL_LOCK_BLOCKED_OWNER_BPF_H

#include "../../profile/interrupt.bpf.h"
#include "task.bpf.h"
#include "unlock.bpf.h"

#define BLOCKED_NO_TASK		(~0U)

struct hrtimer___blocked { void *function; } __core;

/* x86's local timer is no irq handler, so the hrtimers that it runs are followed here. */
struct blocked_hrtimer {
	__u64	function;
	__u64	task;		/* that it has interrupted; 0 if none runs */
};

PROFILE_PERCPU_ARRAY(blocked_hrtimers, struct blocked_hrtimer, 1);

static __always_inline void blocked_owner__set_task(struct blocked_owner *owner, __u64 addr,
						    enum lock_context context)
{
	owner->holder.id = profile_read((struct task_struct *)addr, pid) + 1;
	owner->holder.tid = profile_task__tid_at(addr);
	profile_task__comm_at(addr, owner->holder.comm);
	owner->holder.process = lock_holder__process(addr, context);
	owner->holder.ustack = 0;
	owner->stack = 0;
}

/* The holder may be gone by the end of the wait, so it is described at the start. */
static __always_inline void blocked_owner__set_holder(struct blocked_task *state,
						      struct task_struct *task,
						      const struct blocked_wait *wait,
						      enum lock_context context)
{
	__u64 holder = blocked_wait__holder(wait, task);

	state->holder.holder.id = 0;
	state->held = lock_type__is_futex(wait->type) && wait->detail ? wait->detail : wait->addr;
	if (holder)
		blocked_owner__set_task(&state->holder, holder, context);
}

static __always_inline void blocked_owner__set_current(struct blocked_owner *owner)
{
	lock_holder__set_current(&owner->holder);
	if (lock_config.by_owner_process || lock_config.by_owner_cgroup)
		owner->holder.process = lock_holder__process(bpf_get_current_task(),
							     LOCK_CONTEXT_BLOCKED);
	owner->stack = 0;
}

static __always_inline void blocked_owner__set_interrupt(struct blocked_owner *owner, __u64 tag,
							 __u64 word)
{
	owner->holder = (struct lock_holder) {};
	owner->holder.id = BLOCKED_NO_TASK;
	owner->holder.tid = -1;
	owner->holder.process = LOCK_PROCESS_INTERRUPT;
	owner->holder.comm[0] = tag;
	owner->holder.comm[1] = word;
}

/* In sched_waking.  In an interrupt, the current task is a bystander. */
static __always_inline void blocked_owner__set_waker(struct blocked_owner *owner, void *ctx)
{
	struct blocked_hrtimer *hrtimer = profile_at(&blocked_hrtimers, 0);
	struct lock_work_cpu *cpu = profile_at(&lock_work_cpus, 0);
	struct task_struct *task = bpf_get_current_task_btf();
	__u64 addr = profile_address(task), work;

	if (!hrtimer || !cpu)
		return;

	if (hrtimer->task == addr) {
		blocked_owner__set_interrupt(owner, BLOCKED_OWNER_HRTIMER, hrtimer->function);
	} else if (cpu->irqs.depth || cpu->softirq.task == addr || !task->pid ||
		   profile_task__in_interrupt(task, ctx)) {
		blocked_owner__set_interrupt(owner, BLOCKED_OWNER_WORK, lock_work__now(true));
	} else {
		blocked_owner__set_current(owner);
		owner->holder.ustack = lock_holder__ustack(ctx, LOCK_CONTEXT_BLOCKED);
		work = blocked_kernel__task(task)->flags & PROFILE_PF_WQ_WORKER ?
		       lock_work__now(false) : 0;
		if (work) {
			owner->holder.comm[0] = BLOCKED_OWNER_WORK;
			owner->holder.comm[1] = work;
		}
	}
	if (lock_config.by_owner_stack)
		owner->stack = profile_stack__kernel(ctx, LOCK_CONTEXT_BLOCKED);
}

/* The waker has stacks, so it is preferred if it is the holder too. */
static __always_inline void blocked_owner__choose(struct blocked_owner *owner,
						  const struct blocked_task *state)
{
	__u32 holder = state->holder.holder.id;

	if (state->woken && (!holder || holder == state->waker.holder.id)) {
		*owner = state->waker;
	} else {
		*owner = state->holder;
		blocked_unlock__find(owner, state->held);
	}
}

SEC("tp_btf/hrtimer_expire_exit")
int BPF_PROG(blocked_hrtimer_exit)
{
	struct blocked_hrtimer *running = profile_at(&blocked_hrtimers, 0);

	if (running)
		running->task = 0;
	return 0;
}

SEC("tp_btf/hrtimer_expire_entry")
int BPF_PROG(blocked_hrtimer_entry, struct hrtimer___blocked *timer)
{
	struct blocked_hrtimer *running = profile_at(&blocked_hrtimers, 0);

	if (running) {
		running->function = profile_address(timer->function);
		running->task = bpf_get_current_task();
	}
	return 0;
}

#endif /* UTIL_BPF_SKEL_LOCK_BLOCKED_OWNER_BPF_H */
