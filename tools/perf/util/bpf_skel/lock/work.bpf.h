/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* In which work item, softirq or interrupt handler a CPU is, for lock contention. */
#ifndef UTIL_BPF_SKEL_LOCK_WORK_BPF_H
#define UTIL_BPF_SKEL_LOCK_WORK_BPF_H

#include "../kwork/kernel.bpf.h"
#include "../profile/nest.h"
#include "work.h"

#define LOCK_WORK_RESTING_BITS	12

struct lock_work_cpu {
	__u64	softirq;	/* or the BH work item that runs in it */
	__u64	vector;
	__u64	softirq_task;	/* on PREEMPT_RT, other tasks run in the middle of a softirq */
	struct profile_nest irqs;
};

const __volatile__ bool lock_work_wanted;

PROFILE_PERCPU_ARRAY(lock_work_cpus, struct lock_work_cpu, 1);

/*
 * A worker knows its function, even one that started before the trace.  But it
 * still names it while it takes its pool's lock afterwards, so mark the workers
 * that are between items.  A collision only loses a mark.
 */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1 << LOCK_WORK_RESTING_BITS);
	__type(key, __u32);
	__type(value, __u64);
} lock_work_resting SEC(".maps");

static __always_inline __u64 *lock_work__mark_of(__u64 task)
{
	return profile_at(&lock_work_resting,
			  profile_mix(0, task) >> (64 - LOCK_WORK_RESTING_BITS));
}

/* @in_interrupt: the current task is only a bystander. */
static __always_inline __u64 lock_work__now(bool in_interrupt)
{
	struct profile_handler *handler;
	struct worker___kwork *worker;
	struct lock_work_cpu *cpu;
	__u64 task, *mark;

	if (!lock_work_wanted)
		return 0;

	task = bpf_get_current_task();
	cpu = profile_at(&lock_work_cpus, 0);
	mark = lock_work__mark_of(task);
	if (!cpu || !mark)
		return 0;

	handler = profile_nest__at(&cpu->irqs, cpu->irqs.depth - 1);
	if (handler)
		return handler->id;
	if (cpu->softirq_task == task)
		return cpu->softirq;
	if (in_interrupt || *mark == task)
		return 0;

	worker = kwork_kernel__worker(task);
	return worker ? (__u64)BPF_CORE_READ(worker, current_func) : 0;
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

	if (cpu && cpu->softirq_task == bpf_get_current_task())
		cpu->softirq_task = 0;
	return 0;
}

SEC("tp_btf/softirq_entry")
int BPF_PROG(lock_work_softirq_entry, unsigned int vector)
{
	struct lock_work_cpu *cpu = profile_at(&lock_work_cpus, 0);

	if (cpu) {
		cpu->vector = LOCK_WORK_SOFTIRQ | vector;
		cpu->softirq = cpu->vector;
		cpu->softirq_task = bpf_get_current_task();
	}
	return 0;
}

/* The function @func starts, or, if it is 0, has returned. */
static __always_inline void lock_work__switch(__u64 func)
{
	struct lock_work_cpu *cpu = profile_at(&lock_work_cpus, 0);
	__u64 task = bpf_get_current_task();
	__u64 *mark = lock_work__mark_of(task);

	if (!cpu || !mark)
		return;

	if (cpu->softirq_task == task)
		cpu->softirq = func ?: cpu->vector;
	else if (!func)
		*mark = task;
	else if (*mark == task)
		*mark = 0;
}

SEC("tp_btf/workqueue_execute_start")
int BPF_PROG(lock_work_start, struct work_struct___kwork *work)
{
	lock_work__switch((__u64)BPF_CORE_READ(work, func));
	return 0;
}

SEC("tp_btf/workqueue_execute_end")
int BPF_PROG(lock_work_end)
{
	lock_work__switch(0);
	return 0;
}

#endif /* UTIL_BPF_SKEL_LOCK_WORK_BPF_H */
