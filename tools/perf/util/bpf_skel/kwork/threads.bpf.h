/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * The programs for the items of a kthread_worker, and for threaded interrupts.
 *
 * An irq thread has no events of its own.  It waits for its interrupt in an
 * interruptible sleep, so a run lasts from the switch to it until the next such sleep.
 */
#ifndef UTIL_BPF_SKEL_KWORK_THREADS_BPF_H
#define UTIL_BPF_SKEL_KWORK_THREADS_BPF_H

#include "callbacks.bpf.h"

#define KWORK_PF_KTHREAD		0x00200000
#define KWORK_TASK_INTERRUPTIBLE	0x01
#define KWORK_TASK_DEAD			0x80

struct kthread_work___kwork {
	void *func;
} __core;

SEC("tp_btf/sched_kthread_work_queue_work")
int BPF_PROG(kwork_kthread_queue, void *worker, struct kthread_work___kwork *work)
{
	if (kwork__tracing() && kwork__wants_func(profile_address(work->func)))
		kwork_armings__add(ctx, profile_address(work), KWORK_KTHREAD);
	return 0;
}

SEC("tp_btf/sched_kthread_work_execute_start")
int BPF_PROG(kwork_kthread_start, struct kthread_work___kwork *work)
{
	kwork_callback__start(ctx, KWORK_KTHREAD, KWORK_LEVEL_THREAD, profile_address(work),
			      profile_address(work->func));
	return 0;
}

SEC("raw_tp/sched_kthread_work_execute_end")
int BPF_PROG(kwork_kthread_end, __u64 work, __u64 func)
{
	kwork_run__close((void *)ctx, KWORK_KTHREAD, KWORK_LEVEL_THREAD, func, work);
	return 0;
}

/* A handler of @action has returned @result.  A thread that is awake just goes round again. */
static __always_inline void kwork_irq_thread__wake(void *ctx, struct irqaction___kwork *action,
						   int result)
{
	struct task_struct___profile *thread;

	if (!(kwork_config.followed & KWORK_CLASS(KWORK_IRQ_THREAD)) ||
	    result != KWORK_IRQ_WAKE_THREAD || !kwork__tracing())
		return;
	thread = (void *)action->thread;
	if (thread && thread->__state == KWORK_TASK_INTERRUPTIBLE)
		kwork_armings__add(ctx, profile_address(thread), KWORK_IRQ_THREAD);
}

static __always_inline void kwork_irq_thread__switch_in(void *ctx, struct task_struct *task)
{
	struct task_struct___profile *thread = (void *)profile_address(task);
	struct irqaction___kwork *action;
	struct kthread___kwork *kthread;
	struct kwork_key key = {};
	struct kwork_run *run;
	__u64 woken_ns;

	woken_ns = kwork_armings__get((__u64)thread, &key.origin);
	if (!woken_ns)
		return;
	kwork_armings__forget((__u64)thread);

	kthread = BPF_CORE_READ(thread, worker_private);
	action = BPF_CORE_READ(kthread, data);
	key.id = (__u64)BPF_CORE_READ(action, thread_fn);
	key.class = KWORK_IRQ_THREAD;
	if (kwork_config.latency) {
		kwork_callback__late(&key, woken_ns, bpf_ktime_get_ns());
		return;
	}

	run = kwork_run__prepare(ctx, &key, KWORK_LEVEL_THREAD, (__u64)thread,
				 profile_task__tid(task));
	if (!run)
		return;
	if (kwork_config.cpu_time) {
		run->switches = kwork_task__switches((void *)task);
		run->off_cpu_ns = kwork_task__off_cpu((void *)task);
	}
	POKE(run->start_ns, bpf_ktime_get_ns());
}

SEC("tp_btf/sched_switch")
int BPF_PROG(kwork_sched_switch, bool preempt, struct task_struct *prev, struct task_struct *next,
	     unsigned int state)
{
	if (((struct task_struct___profile *)prev)->flags & KWORK_PF_KTHREAD) {
		/* If it is not going to wait, a wakeup has reached it before it left the CPU. */
		if (preempt || !(state & (KWORK_TASK_INTERRUPTIBLE | KWORK_TASK_DEAD)))
			kwork_armings__forget(profile_address(prev));
		else if (!kwork_config.latency)
			kwork_run__close((void *)ctx, KWORK_IRQ_THREAD, KWORK_LEVEL_THREAD, 0, 0);
	}
	if ((((struct task_struct___profile *)next)->flags & KWORK_PF_KTHREAD) && kwork__tracing())
		kwork_irq_thread__switch_in(ctx, next);
	return 0;
}

#endif /* UTIL_BPF_SKEL_KWORK_THREADS_BPF_H */
