/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* The value of the key "work", and how it follows a softirq, for BPF and perf.data alike. */
#ifndef UTIL_BPF_SKEL_LOCK_WORK_H
#define UTIL_BPF_SKEL_LOCK_WORK_H

#include "../profile/nest.h"

/* The value is 0, the address of a work function, or one of these plus a number. */
#define LOCK_WORK_SOFTIRQ	(1ULL << 32)
#define LOCK_WORK_IRQ		(2ULL << 32)

/* The softirq that is being served.  On PREEMPT_RT other tasks run in the middle of it. */
struct lock_work_softirq {
	__u64	work;		/* @vector, or the function of the BH work item that runs in it */
	__u64	vector;
	__u64	task;		/* that serves it; 0 if there is none */
};

static inline void lock_work_softirq__enter(struct lock_work_softirq *softirq, __u64 task,
					    __u32 vector)
{
	softirq->vector = LOCK_WORK_SOFTIRQ | vector;
	softirq->work = softirq->vector;
	softirq->task = task;
}

static inline void lock_work_softirq__exit(struct lock_work_softirq *softirq, __u64 task)
{
	if (softirq->task == task)
		softirq->task = 0;
}

/* @task starts the work function @func, or ends one if that is 0.  True if it is a BH item. */
static inline bool lock_work_softirq__item(struct lock_work_softirq *softirq, __u64 task,
					   __u64 func)
{
	if (softirq->task != task)
		return false;
	softirq->work = func ?: softirq->vector;
	return true;
}

#endif /* UTIL_BPF_SKEL_LOCK_WORK_H */
