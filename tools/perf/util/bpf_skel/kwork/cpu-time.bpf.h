/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * A task's time off the CPU, from the scheduler's own accounting, so that cpu_time
 * needs no program on sched_switch.
 *
 * se.sum_exec_runtime is up to a tick behind.  But the scheduler advances it
 * together with se.exec_start, so their difference stands still while the task
 * runs, and grows by the time that the task is away.
 */
#ifndef UTIL_BPF_SKEL_KWORK_CPU_TIME_BPF_H
#define UTIL_BPF_SKEL_KWORK_CPU_TIME_BPF_H

#include "../profile/base.bpf.h"

static __always_inline __u32 kwork_task__switches(struct task_struct___profile *task)
{
	return task->nvcsw + task->nivcsw;
}

/* exec_start is on rq->clock_task, which differs between CPUs; rq->clock does not. */
static __always_inline __u64 kwork_task__accounted_until(struct task_struct___profile *task)
{
	struct rq___profile *rq = task->se.cfs_rq->rq;

	return task->se.exec_start + rq->clock - rq->clock_task;
}

/* Only the difference between two results has a meaning. */
static __always_inline __u64 kwork_task__off_cpu(struct task_struct___profile *task)
{
	__u64 ran_ns, until_ns;

	ran_ns = task->se.sum_exec_runtime;
	barrier();
	until_ns = kwork_task__accounted_until(task);
	barrier();
	/* A tick may have come between the reads. */
	if (task->se.sum_exec_runtime != ran_ns)
		return kwork_task__accounted_until(task) - task->se.sum_exec_runtime;
	return until_ns - ran_ns;
}

#endif /* UTIL_BPF_SKEL_KWORK_CPU_TIME_BPF_H */
