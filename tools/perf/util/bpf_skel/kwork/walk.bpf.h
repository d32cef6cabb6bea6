/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * Reading the kernel's lists of workqueues, items and workers, one node for each
 * run of the program.  No lock is held, so a node may have been freed: each says
 * which list it belongs on, and user space stops where that is another.
 */
#ifndef UTIL_BPF_SKEL_KWORK_WALK_BPF_H
#define UTIL_BPF_SKEL_KWORK_WALK_BPF_H

#include "queue.bpf.h"
#include "source.bpf.h"
#include "walk.h"

/* The flags below the pwq in work_struct.data; CONFIG_DEBUG_OBJECTS_WORK takes a bit more. */
#define KWORK_DATA_FLAGS	0xffULL
#define KWORK_DATA_DEBUG_FLAGS	0x1ffULL

struct workqueue_struct___walk {
	struct list_head___kwork pwqs;
	struct list_head___kwork list;
	char name[24];
} __core;

struct worker_pool___walk {
	int cpu;
	unsigned long watchdog_ts;
	unsigned long last_progress_ts;		/* its new name */
	struct list_head___kwork worklist;
	struct list_head___kwork workers;
} __core;

struct pool_workqueue___walk {
	struct worker_pool___walk *pool;
	struct workqueue_struct___walk *wq;
	struct list_head___kwork inactive_works;
	struct list_head___kwork pwqs_node;
} __core;

struct worker___walk {
	struct work_struct___kwork *current_work;
	void *current_func;
	struct pool_workqueue___walk *current_pwq;
	__u64 current_at;
	unsigned long current_start;
	struct list_head___kwork scheduled;
	struct task_struct *task;
	struct worker_pool___walk *pool;
	struct list_head___kwork node;
	struct workqueue_struct___walk *rescue_wq;
} __core;

struct task_struct___walk {
	struct list_head___kwork tasks;
} __core;

struct rq___walk {
	struct task_struct *curr;
} __core;

/* From an object to the address of its @member, and back */
#define kwork_walk__member(object, member) \
	((__u64)(object) + bpf_core_field_offset((object)->member))
#define kwork_walk__object(addr, type, member) \
	((type *)((addr) - bpf_core_field_offset(type, member)))

struct kwork_node kwork_node;

static __always_inline void kwork_walk__task(__u64 addr)
{
	struct task_struct___walk *task =
		kwork_walk__object(addr, struct task_struct___walk, tasks);
	struct worker___walk *worker = (void *)profile_worker__of((__u64)task);
	struct workqueue_struct___walk *wq = BPF_CORE_READ(worker, rescue_wq);

	if (worker && wq)
		kwork_node.workqueue = kwork_walk__member(wq, list);
}

static __always_inline void kwork_walk__pwq(__u64 addr)
{
	struct pool_workqueue___walk *pwq =
		kwork_walk__object(addr, struct pool_workqueue___walk, pwqs_node);
	struct workqueue_struct___walk *wq = BPF_CORE_READ(pwq, wq);
	struct worker_pool___walk *pool = BPF_CORE_READ(pwq, pool);
	__u64 inactive = kwork_walk__member(pwq, inactive_works);

	kwork_node.head = kwork_walk__member(wq, pwqs);
	kwork_node.worklist = kwork_walk__member(pool, worklist);
	kwork_node.workers = kwork_walk__member(pool, workers);
	if (profile_read_word(inactive) != inactive)
		kwork_node.items = inactive;
}

static __always_inline void kwork_walk__name_queue(struct pool_workqueue___walk *pwq)
{
	struct workqueue_struct___walk *wq = BPF_CORE_READ(pwq, wq);

	bpf_probe_read_kernel_str(kwork_node.item.workqueue, sizeof(kwork_node.item.workqueue),
				  (void *)kwork_walk__member(wq, name));
}

static __always_inline struct pool_workqueue___walk *kwork_walk__pwq_of(__u64 work)
{
	__u64 data = kwork_queue__data(work);
	struct pool_workqueue___walk *pwq = (void *)(data & ~KWORK_DATA_FLAGS);
	struct list_head___kwork *next = BPF_CORE_READ(pwq, pwqs_node.next);

	if ((__u64)BPF_CORE_READ(next, prev) == kwork_walk__member(pwq, pwqs_node))
		return pwq;
	return (void *)(data & ~KWORK_DATA_DEBUG_FLAGS);
}

static __always_inline void kwork_walk__item(__u64 addr)
{
	struct work_struct___kwork *work =
		kwork_walk__object(addr, struct work_struct___kwork, entry);
	struct pool_workqueue___walk *pwq = kwork_walk__pwq_of((__u64)work);
	struct worker_pool___walk *pool = BPF_CORE_READ(pwq, pool);
	struct kwork_node_item *item = &kwork_node.item;
	__u64 now = bpf_jiffies64(), progress = now;

	item->addr = (__u64)work;
	item->func = (__u64)BPF_CORE_READ(work, func);
	item->workers = kwork_walk__member(pool, workers);
	item->cpu = BPF_CORE_READ(pool, cpu);
	kwork_walk__name_queue(pwq);

	/*
	 * The pool notes when its empty list gets an item and when a worker takes one.
	 * So the first item has waited since then, unless one before it was cancelled.
	 */
	if (bpf_core_field_exists(pool->last_progress_ts))
		progress = BPF_CORE_READ(pool, last_progress_ts);
	else if (bpf_core_field_exists(pool->watchdog_ts))
		progress = BPF_CORE_READ(pool, watchdog_ts);
	if (kwork_node.prev == kwork_walk__member(pool, worklist) && now > progress)
		item->age_jiffies = now - progress;

	/* A start takes the queueing away, so the state has to be read after it. */
	item->traced = kwork_config.latency && kwork_queue__newest(item->addr);
	item->state = kwork_queue__state(item->addr, item->func);
}

/* How long @task, which is asleep, has been so at least.  Migration clears exec_start. */
static __always_inline __u64 kwork_walk__slept(struct task_struct___profile *task)
{
	struct task_struct___profile *current = (void *)bpf_get_current_task();
	struct rq___profile *rq = BPF_CORE_READ(task, se.cfs_rq, rq);
	__u64 now_ns = BPF_CORE_READ(current, se.cfs_rq, rq, clock);
	__u64 left_ns = BPF_CORE_READ(task, se.exec_start);

	if (!left_ns)
		return 0;
	left_ns -= BPF_CORE_READ(rq, clock_task);
	left_ns += BPF_CORE_READ(rq, clock);
	return now_ns > left_ns ? now_ns - left_ns : 0;
}

static __always_inline void kwork_walk__worker_task(struct task_struct___profile *task)
{
	struct kwork_node_item *item = &kwork_node.item;
	struct task_struct *other = (void *)task;
	struct rq___walk *rq;
	long slot;

	kwork_node.tid = profile_task__tid_at((__u64)task);
	BPF_CORE_READ_STR_INTO(&kwork_node.comm, other, comm);
	item->cpu = BPF_CORE_READ(task, thread_info.cpu);
	item->traced = !kwork_config.latency &&
		       kwork_source__find(NULL, (__u64)task + KWORK_LEVEL_ITEM, &slot);

	if (profile_task__on_cpu(task))
		kwork_node.state = KWORK_WORKER_RUNS;
	else if (!BPF_CORE_READ(task, __state))
		kwork_node.state = KWORK_WORKER_RUNNABLE;

	if (!bpf_core_field_exists(task->se.cfs_rq))
		return;
	if (kwork_node.state == KWORK_WORKER_SLEEPS)
		item->age_ns = kwork_walk__slept(task);
	rq = (void *)BPF_CORE_READ(task, se.cfs_rq, rq);
	other = BPF_CORE_READ(rq, curr);
	BPF_CORE_READ_STR_INTO(&kwork_node.cpu_comm, other, comm);
}

static __always_inline void kwork_walk__worker(__u64 addr)
{
	struct worker___walk *worker = kwork_walk__object(addr, struct worker___walk, node);
	struct task_struct___profile *task = (void *)BPF_CORE_READ(worker, task);
	struct worker_pool___walk *pool = BPF_CORE_READ(worker, pool);
	struct kwork_node_item *item = &kwork_node.item;
	__u64 now = bpf_jiffies64(), ran_ns;

	kwork_node.head = kwork_walk__member(pool, workers);
	kwork_node.items = kwork_walk__member(worker, scheduled);
	if (!task) {
		kwork_node.state = KWORK_WORKER_BH;
		return;
	}
	kwork_walk__worker_task(task);

	item->addr = (__u64)BPF_CORE_READ(worker, current_work);
	item->func = (__u64)BPF_CORE_READ(worker, current_func);
	item->workers = kwork_node.head;
	item->state = item->addr && item->func ? KWORK_RUNNING : KWORK_GONE;
	kwork_walk__name_queue(BPF_CORE_READ(worker, current_pwq));

	if (bpf_core_field_exists(worker->current_start)) {
		__u64 start = BPF_CORE_READ(worker, current_start);

		item->age_jiffies = now > start ? now - start : 0;
	}
	/* The worker's CPU time at the item's start, or at its last wakeup */
	if (bpf_core_field_exists(worker->current_at)) {
		ran_ns = BPF_CORE_READ(task, se.sum_exec_runtime);
		ran_ns -= BPF_CORE_READ(worker, current_at);
		if ((__s64)ran_ns > 0)
			item->age_ns += ran_ns;
	}
}

/* Describe in kwork_node the object of @type whose list_head is at @addr. */
static __always_inline void kwork_walk__read(enum kwork_node_type type, __u64 addr)
{
	struct task_struct___profile *current = (void *)bpf_get_current_task();
	struct task_struct___walk *perf = (void *)BPF_CORE_READ(current, group_leader);
	struct workqueue_struct___walk *wq;

	if (type == KWORK_NODE_TASK && !addr)
		addr = kwork_walk__member(perf, tasks);

	__builtin_memset(&kwork_node, 0, sizeof(kwork_node));
	kwork_node.next = (__u64)BPF_CORE_READ((struct list_head___kwork *)addr, next);
	kwork_node.prev = (__u64)BPF_CORE_READ((struct list_head___kwork *)addr, prev);

	if (type == KWORK_NODE_TASK) {
		kwork_walk__task(addr);
	} else if (type == KWORK_NODE_WORKQUEUE) {
		wq = kwork_walk__object(addr, struct workqueue_struct___walk, list);
		kwork_node.pwqs = kwork_walk__member(wq, pwqs);
	} else if (type == KWORK_NODE_PWQ) {
		kwork_walk__pwq(addr);
	} else if (type == KWORK_NODE_ITEM) {
		kwork_walk__item(addr);
	} else if (type == KWORK_NODE_WORKER) {
		kwork_walk__worker(addr);
	}
}

/* User space runs this for each node. */
SEC("raw_tp")
int BPF_PROG(kwork_read_node, __u32 type, __u64 addr)
{
	kwork_walk__read(type, addr);
	return 0;
}

#endif /* UTIL_BPF_SKEL_KWORK_WALK_BPF_H */
