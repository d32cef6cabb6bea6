/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* What walk.bpf.h reads of the kernel's workqueues for kwork/bpf-older.c. */
#ifndef UTIL_BPF_SKEL_KWORK_WALK_H
#define UTIL_BPF_SKEL_KWORK_WALK_H

#include "maps.h"

/* What a list_head is a member of */
enum kwork_node_type {
	KWORK_NODE_HEAD,
	KWORK_NODE_TASK,	/* task_struct.tasks; the address 0 stands for perf's own */
	KWORK_NODE_WORKQUEUE,	/* workqueue_struct.list */
	KWORK_NODE_PWQ,		/* pool_workqueue.pwqs_node */
	KWORK_NODE_ITEM,	/* work_struct.entry */
	KWORK_NODE_WORKER,	/* worker.node */
};

/* A work item, on a list or in a worker's hands */
struct kwork_node_item {
	__u64	addr;		/* 0 if there is none */
	__u64	func;
	__u64	workers;	/* the head of its pool's list of workers */
	__u64	age_jiffies;	/* two lower bounds on its time in this state, or 0 */
	__u64	age_ns;
	__s32	cpu;
	__u16	state;		/* enum kwork_state */
	__u16	traced;		/* its queueing or its start was seen */
	char	workqueue[32];
};

enum kwork_worker_state {
	KWORK_WORKER_SLEEPS,
	KWORK_WORKER_RUNNABLE,
	KWORK_WORKER_RUNS,
	KWORK_WORKER_BH,	/* it has no task */
};

/* Lists are given by the address of their head. */
struct kwork_node {
	__u64			next;
	__u64			prev;
	__u64			head;		/* of the list that it belongs on, if it tells */

	__u64			workqueue;	/* task: the node of the one that it rescues */
	__u64			pwqs;		/* workqueue */
	__u64			items;		/* pwq: inactive_works; worker: scheduled */
	__u64			worklist;	/* pwq: these two are its pool's */
	__u64			workers;

	struct kwork_node_item	item;		/* item; worker */
	__s32			tid;		/* worker, as are the rest */
	__u32			state;		/* enum kwork_worker_state */
	char			comm[16];
	char			cpu_comm[16];	/* of the task on its CPU, if that is known */
};

#endif /* UTIL_BPF_SKEL_KWORK_WALK_H */
