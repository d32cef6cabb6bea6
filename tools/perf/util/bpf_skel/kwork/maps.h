/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* The keys and state of perf kwork, shared by its BPF programs and by user space. */
#ifndef UTIL_BPF_SKEL_KWORK_MAPS_H
#define UTIL_BPF_SKEL_KWORK_MAPS_H

#include "../profile/nest.h"

#define KWORK_MAX_VECTORS	16
#define KWORK_HANDLER_LEN	40
#define KWORK_ARMING_WAYS	4

/* In timer_list.flags */
#define KWORK_TIMER_DEFERRABLE	0x00080000
#define KWORK_TIMER_IRQSAFE	0x00200000

/* Results of an interrupt handler */
#define KWORK_IRQ_NONE		0
#define KWORK_IRQ_WAKE_THREAD	2

/* Each has a row in kwork/class.c. */
enum kwork_class {
	KWORK_IRQ,
	KWORK_SOFTIRQ,
	KWORK_WORKQUEUE,
	KWORK_TIMER,
	KWORK_HRTIMER,
	KWORK_TASKLET,
	KWORK_IPI,
	KWORK_VECTOR,
	KWORK_NAPI,
	KWORK_KTHREAD,
	KWORK_IRQ_THREAD,
	KWORK_NR_CLASSES,
};

#define KWORK_CLASS(class)	(1U << (class))
/* These take the CPU from a work item by a context switch. */
#define KWORK_THREAD_CLASSES	(KWORK_CLASS(KWORK_KTHREAD) | KWORK_CLASS(KWORK_IRQ_THREAD))

/* The ids of the class "vector", in the order of their events in enum kwork_event */
enum kwork_vector {
	KWORK_VECTOR_LOCAL_TIMER = 1,
	KWORK_VECTOR_RESCHEDULE,
	KWORK_VECTOR_CALL_FUNCTION,
	KWORK_VECTOR_CALL_FUNCTION_SINGLE,
	KWORK_VECTOR_IRQ_WORK,
};

/* Who queued an item or raised a softirq.  All zeros means that it is not known. */
struct kwork_origin {
	char	workqueue[32];
	__u64	comm[2];
	__s32	pid;
	__u32	selected;	/* by -p, --tid and -G */
	__u64	stack;
	__u64	cgroup;		/* its id; from perf.data, the address of its path */
};

/* In kwork_origin.pid: it came from an interrupt, not from the task that was running. */
#define KWORK_PID_INTERRUPT	(-2)

struct kwork_key {
	__u64			id;		/* function, vector or irq */
	__s32			cpu;
	__u16			class;
	__u16			unhandled;	/* it returned IRQ_NONE */
	char			handler[KWORK_HANDLER_LEN];	/* or a poll's device */
	__u64			item;
	struct kwork_origin	origin;
};

/* What was seen of a queueing or a run, other than its normal end. */
enum kwork_seen {
	KWORK_SEEN_NOTHING,
	KWORK_SEEN_OFF_QUEUE,	/* the item was on no list at the last check */
	KWORK_SEEN_AFTER_TRACE,	/* it started or ended after the trace: it was pending */
	KWORK_SEEN_REQUEUED,	/* it was queued again after the trace: it was cancelled */
};

/* One workqueue_queue_work event, until its item starts. */
struct kwork_queueing {
	__u64	queued_ns;	/* 0 if there is none */
	__u64	func;		/* 0 if not known */
	__u64	active_ns;	/* when it was activated; 0 if max_active did not delay it */
	__u64	pool;		/* its worker_pool; only BPF knows */
	__s32	cpu;		/* -1 if unbound */
	__u32	seen;		/* enum kwork_seen */
};

/* The raises of one vector on one CPU. */
struct kwork_raise {
	__u64			first_ns;	/* since the last entry; 0 if there was none */
	__u64			again_ns;	/* the latest raise after the first */
	__u64			carried_ns;	/* again_ns at the last entry */
	struct kwork_origin	origin;
	__u64			unused[4];	/* two CPUs never share a cache line */
};

/* The timer whose function a CPU is running, if it may be that of delayed work */
struct kwork_expiry {
	__u64			timer;		/* 0 if there is none */
	struct kwork_origin	origin;
};

/* A task is in at most one of each of these at a time. */
enum kwork_level {
	KWORK_LEVEL_ITEM,
	KWORK_LEVEL_SOFTIRQ,
	KWORK_LEVEL_NESTED_ITEM,	/* a BH item on top of a worker's own */
	KWORK_LEVEL_CALLBACK,		/* a timer, soft hrtimer or tasklet */
	KWORK_LEVEL_HRTIMER,		/* in a hard interrupt */
	KWORK_LEVEL_CALL,
	KWORK_LEVEL_VECTOR,
	KWORK_LEVEL_THREAD,		/* a kthread_work, or an irq thread's handler */
	KWORK_NR_LEVELS,
};

#define KWORK_LEVEL(level)	(1U << (level))

/* Work of any class that is running, other than an interrupt handler or a poll. */
struct kwork_run {
	__u64			start_ns;	/* 0 if there is none */
	__u64			nested_ns;	/* spent in what interrupted it */
	__u64			id;
	__u64			item;		/* 0 for a softirq */
	__s32			cpu;
	__s32			tid;
	__u16			class;
	__u16			seen;
	__u32			switches;	/* these two are the task's, at the start */
	__u64			off_cpu_ns;
	struct kwork_origin	origin;
};

/* How far a CPU has got with the polls of one run of NET_RX */
struct kwork_polls {
	__u64	softirq_ns;	/* the start of that run */
	__u64	end_ns;		/* of the last poll */
	__u64	nested_ns;	/* of the run, at that time */
};

/* Of an entry in the list of what is pending. */
enum kwork_state {
	KWORK_GONE,
	KWORK_QUEUED,
	KWORK_THROTTLED,
	KWORK_MAYBE_QUEUED,
	KWORK_RAISED,
	KWORK_RUNNING,
};

enum kwork_loss {
	KWORK_LOST_QUEUED,
	KWORK_LOST_RUNNING,
	KWORK_LOST_NESTED,
	KWORK_LOST_POLL,
	KWORK_NR_LOST,
};

#define KWORK_NESTED_ADVICE \
	"an interrupt handler ran inside eight others, and counts as part of them"

/* Fixed at load time. */
struct kwork_config {
	__u64	queueings;	/* slot tables; 0 if not needed */
	__u64	runs;
	__u64	tick_ns;	/* the length of a jiffy */
	__u64	min_ns;
	__u64	from_ns;
	__u64	to_ns;
	/* These three keep most of what -n rejects out of the table; user space does the rest. */
	__u64	func_range[2];
	__u64	handler_prefix[2];	/* mask and value for its first 8 bytes */
	__u32	vectors;
	__u32	classes;		/* those that are counted */
	__u32	followed;		/* and those that -n rejects, but net leaves out */
	__u32	levels;			/* at which there can be runs */
	__u32	arming_sets;		/* a power of two; 0 if not needed */
	__u8	latency;
	__u8	net;
	__u8	cpu_time;
	__u8	by_cpu;
	__u8	by_workqueue;
	__u8	by_queuer;
	__u8	by_stack;
	__u8	by_cgroup;
	__u8	selects;	/* only what has a selected origin is counted */
	__u8	needs_task;	/* by_queuer, by_cgroup or selects */
	__u8	by_origin;	/* any of those from by_workqueue on */
};

#endif /* UTIL_BPF_SKEL_KWORK_MAPS_H */
