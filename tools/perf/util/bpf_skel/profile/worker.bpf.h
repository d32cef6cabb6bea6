/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* Which work item a kworker is executing, as its struct worker tells. */
#ifndef UTIL_BPF_SKEL_PROFILE_WORKER_BPF_H
#define UTIL_BPF_SKEL_PROFILE_WORKER_BPF_H

#include "base.bpf.h"

#define PROFILE_PF_WQ_WORKER	0x20

struct list_head___kwork {
	struct list_head___kwork *next, *prev;
} __core;

struct work_struct___kwork {
	atomic_long_t data;
	struct list_head___kwork entry;
	void *func;
} __core;

struct worker___kwork {
	struct work_struct___kwork *current_work;
	void *current_func;
} __core;

struct kthread___kwork {
	void *data;
} __core;

/* The worker that the task at @addr is, or NULL.  Read it with profile_read(). */
static __always_inline struct worker___kwork *profile_worker__of(__u64 addr)
{
	struct task_struct___profile *task = (void *)addr;
	struct kthread___kwork *kthread;

	if (!(profile_read(task, flags) & PROFILE_PF_WQ_WORKER))
		return NULL;
	kthread = profile_read(task, worker_private);
	return profile_read(kthread, data);
}

#endif /* UTIL_BPF_SKEL_PROFILE_WORKER_BPF_H */
