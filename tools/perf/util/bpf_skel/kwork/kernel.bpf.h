/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* The kernel's workqueue and interrupt types, as far as we read them. */
#ifndef UTIL_BPF_SKEL_KWORK_KERNEL_BPF_H
#define UTIL_BPF_SKEL_KWORK_KERNEL_BPF_H

#include "../profile/worker.bpf.h"

struct workqueue_struct___kwork {
	char name[24];
} __core;

struct qspinlock___kwork {
	struct {
		int counter;
	} __core val;
} __core;

struct raw_spinlock___kwork {
	struct qspinlock___kwork raw_lock;
} __core;

struct worker_pool___kwork {
	struct raw_spinlock___kwork lock;
	int cpu;
} __core;

struct pool_workqueue___kwork {
	struct worker_pool___kwork *pool;
	struct workqueue_struct___kwork *wq;
} __core;

struct irqaction___kwork {
	const char *name;
	void *thread_fn;
	struct task_struct *thread;
} __core;

#endif /* UTIL_BPF_SKEL_KWORK_KERNEL_BPF_H */
