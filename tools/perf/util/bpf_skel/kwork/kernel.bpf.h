/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* The kernel's workqueue and interrupt types, as far as we read them. */
#ifndef UTIL_BPF_SKEL_KWORK_KERNEL_BPF_H
#define UTIL_BPF_SKEL_KWORK_KERNEL_BPF_H

#include "../profile/base.bpf.h"

#define KWORK_PF_WQ_WORKER	0x20

struct list_head___kwork {
	struct list_head___kwork *next, *prev;
} __core;

struct work_struct___kwork {
	atomic_long_t data;
	struct list_head___kwork entry;
	void *func;
} __core;

struct workqueue_struct___kwork {
	char name[24];
} __core;

struct worker_pool___kwork {
	int cpu;
} __core;

struct pool_workqueue___kwork {
	struct worker_pool___kwork *pool;
	struct workqueue_struct___kwork *wq;
} __core;

struct worker___kwork {
	struct work_struct___kwork *current_work;
	void *current_func;
} __core;

struct kthread___kwork {
	void *data;
} __core;

struct pcpu_hot___kwork {
	int preempt_count;
} __core;

struct irqaction___kwork {
	const char *name;
} __core;

/* The worker that the task at @addr is, or NULL.  Read it with BPF_CORE_READ(). */
static __always_inline struct worker___kwork *kwork_kernel__worker(__u64 addr)
{
	struct task_struct___profile *task = (void *)addr;
	struct kthread___kwork *kthread;

	if (!(BPF_CORE_READ(task, flags) & KWORK_PF_WQ_WORKER))
		return NULL;
	kthread = BPF_CORE_READ(task, worker_private);
	return BPF_CORE_READ(kthread, data);
}

#endif /* UTIL_BPF_SKEL_KWORK_KERNEL_BPF_H */
