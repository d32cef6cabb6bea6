/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* In which work item, softirq or interrupt handler a CPU is, for lock contention. */
#ifndef UTIL_BPF_SKEL_LOCK_WORK_BPF_H
#define UTIL_BPF_SKEL_LOCK_WORK_BPF_H

#include "../profile/worker.bpf.h"
#include "work.h"

#define LOCK_WORK_RESTING_BITS	12

struct lock_work_cpu {
	struct lock_work_softirq	softirq;
	struct profile_nest		irqs;
};

const __volatile__ bool lock_work_wanted;

PROFILE_PERCPU_ARRAY(lock_work_cpus, struct lock_work_cpu, 1);

/*
 * worker->current_func names the item even if it started before the trace.  But it
 * is still set while the worker retakes its pool's lock after the item, so this
 * table, hashed by task, has the workers that are between items.  After a
 * collision, that one lock wait counts for the item that has just ended.
 */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1 << LOCK_WORK_RESTING_BITS);
	__type(key, __u32);
	__type(value, __u64);
} lock_work_resting SEC(".maps");

static __always_inline __u64 *lock_work__resting_slot(__u64 task)
{
	return profile_at(&lock_work_resting,
			  profile_mix(0, task) >> (64 - LOCK_WORK_RESTING_BITS));
}

/* The value of the key "work".  @in_interrupt: the current task was only interrupted. */
static __always_inline __u64 lock_work__now(bool in_interrupt)
{
	struct profile_handler *handler;
	struct worker___kwork *worker;
	struct lock_work_cpu *cpu;
	__u64 task, *resting;

	if (!lock_work_wanted)
		return 0;

	task = bpf_get_current_task();
	cpu = profile_at(&lock_work_cpus, 0);
	resting = lock_work__resting_slot(task);
	if (!cpu || !resting)
		return 0;

	handler = profile_nest__at(&cpu->irqs, cpu->irqs.depth - 1);
	if (handler)
		return handler->id;
	if (cpu->softirq.task == task)
		return cpu->softirq.work;
	if (in_interrupt || *resting == task)
		return 0;

	worker = profile_worker__of(task);
	return worker ? (__u64)profile_read(worker, current_func) : 0;
}

/* Programs are attached in this order, so that nothing is entered and never left. */
SEC("tp_btf/irq_handler_exit")
int BPF_PROG(lock_work_irq_exit, int irq)
{
	struct lock_work_cpu *cpu = profile_at(&lock_work_cpus, 0);

	if (cpu)
		profile_nest__exit(&cpu->irqs, LOCK_WORK_IRQ | (__u32)irq, 0);
	return 0;
}

SEC("tp_btf/irq_handler_entry")
int BPF_PROG(lock_work_irq_entry, int irq)
{
	struct lock_work_cpu *cpu = profile_at(&lock_work_cpus, 0);

	if (cpu)
		profile_nest__enter(&cpu->irqs, LOCK_WORK_IRQ | (__u32)irq, 0);
	return 0;
}

SEC("tp_btf/softirq_exit")
int BPF_PROG(lock_work_softirq_exit)
{
	struct lock_work_cpu *cpu = profile_at(&lock_work_cpus, 0);

	if (cpu)
		lock_work_softirq__exit(&cpu->softirq, bpf_get_current_task());
	return 0;
}

SEC("tp_btf/softirq_entry")
int BPF_PROG(lock_work_softirq_entry, unsigned int vector)
{
	struct lock_work_cpu *cpu = profile_at(&lock_work_cpus, 0);

	if (cpu)
		lock_work_softirq__enter(&cpu->softirq, bpf_get_current_task(), vector);
	return 0;
}

/* The function @func starts, or, if it is 0, has returned. */
static __always_inline void lock_work__switch(__u64 func)
{
	struct lock_work_cpu *cpu = profile_at(&lock_work_cpus, 0);
	__u64 task = bpf_get_current_task();
	__u64 *resting = lock_work__resting_slot(task);

	if (!cpu || !resting || lock_work_softirq__item(&cpu->softirq, task, func))
		return;

	if (!func)
		*resting = task;
	else if (*resting == task)
		*resting = 0;
}

SEC("tp_btf/workqueue_execute_start")
int BPF_PROG(lock_work_start, struct work_struct___kwork *work)
{
	lock_work__switch(profile_address(work->func));
	return 0;
}

SEC("tp_btf/workqueue_execute_end")
int BPF_PROG(lock_work_end)
{
	lock_work__switch(0);
	return 0;
}

#endif /* UTIL_BPF_SKEL_LOCK_WORK_BPF_H */
