/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* What is kept for each traced thread between its context switches. */
#ifndef UTIL_BPF_SKEL_LOCK_BLOCKED_TASK_BPF_H
#define UTIL_BPF_SKEL_LOCK_BLOCKED_TASK_BPF_H

#include "../owner/shares.bpf.h"
#include "../names/cache.bpf.h"
#include "../waiter.bpf.h"
#include "split.h"
#include "syscall.bpf.h"

const __volatile__ struct blocked_config blocked_config;
struct blocked_totals blocked_totals;

enum blocked_phase {
	BLOCKED_UNSEEN,		/* it has been doing the same since the trace began */
	BLOCKED_RUNNING,
	BLOCKED_NEW,
	BLOCKED_PREEMPTED,
	BLOCKED_ASLEEP,		/* up to its switch-in */
};

struct blocked_owner {
	struct lock_holder	holder;
	__u64			stack;
};

/*
 * A free slot is all zeros.  While the thread is on its CPU, its waker writes nothing but
 * @woken, @woken_ns and @waker.
 */
struct blocked_task {
	__u64			budget_ns[BLOCKED_NR_BUDGETS];
	__u64			since_ns;	/* its last switch */
	__u64			run_delay;	/* the scheduler's sum at its switch-out */
	__u64			cfs_rq;
	__u64			throttled_ns;	/* of @cfs_rq, when it became runnable */
	__u8			phase;
	__u8			woken;
	__u8			selected;	/* by -C and -G */
	__u8			type;		/* of its sleep */
	__u32			closed;		/* its time is counted up to the end */

	__u64			lock;		/* the kernel lock that it waits for */
	__u64			lock_call;	/* a hash of the system call in which it does */
	__u64			woken_ns;	/* if the kernel has no sched_info */
	__u64			device;		/* the name of the last that it gave a bio to */

	/* For the key */
	__u64			addr;
	struct lock_ident	ident;
	__u64			ustack;
	__u64			cgroup;
	__u64			work;
	__s32			tid, pid;
	__u32			cpu;
	__u32			generation;	/* in which @ident was interned */
	struct blocked_owner	holder;
	__u64			held;		/* the lock that @holder has, or 0 */
	struct blocked_owner	waker;
};

/* Working memory.  The scheduler's events run with interrupts off, so they share one. */
struct blocked_entry {
	struct lock_key		key;
	struct profile_event	event;
	struct blocked_owner	owner;
	struct blocked_split	split;
	struct blocked_wait	wait;
	__u32			context;
	__u32			generation;
	__u64			prev_ustack;	/* of the task that leaves the CPU */
	struct lock_name_entry	name;
	struct blocked_task	copy;		/* for the iterator */
	struct blocked_scratch	scratch;
};

PROFILE_ARRAY(blocked_tasks, struct blocked_task);
PROFILE_PERCPU_ARRAY(blocked_entries, struct blocked_entry, 2);

static __always_inline struct blocked_entry *blocked_entry(enum lock_context context)
{
	struct blocked_entry *entry = profile_at(&blocked_entries, context == LOCK_CONTEXT_TASKS);

	if (entry)
		entry->context = context;
	return entry;
}

/* The key is the task's address, because exec() can change a thread's tid. */
static __always_inline struct blocked_task *blocked_task__find(struct task_struct *task)
{
	return profile_at(&blocked_tasks,
			  profile_slots__find(blocked_config.task_slots, profile_address(task)));
}

__noinline int blocked_task__claim(__u64 task)
{
	int slot = profile_slots__claim(blocked_config.task_slots, task), first;
	struct blocked_task *state = profile_at(&blocked_tasks, slot);

	if (!state) {
		POKE(blocked_totals.overflowed, true);
		profile_lose(LOCK_LOST_NO_SLOT);
		return -1;
	}

	/* The iterator, or a waker, may have claimed a slot for the task at the same moment. */
	first = profile_slots__search(blocked_config.task_slots, task);
	if (first != slot)
		profile_slots__release(blocked_config.task_slots, slot);
	else if (PEEK(blocked_totals.overflowed))
		state->since_ns = bpf_ktime_get_ns();	/* It may have run before, unseen. */
	return first;
}

/* NULL if @task is an idle task, or not part of the target. */
static __always_inline struct blocked_task *blocked_task__findnew(struct task_struct *task)
{
	__u64 addr = profile_address(task);
	int slot;

	if (!task->pid)
		return NULL;

	slot = profile_slots__find(blocked_config.task_slots, addr);
	if (slot < 0 && profile_target__has_task(task))
		slot = blocked_task__claim(addr);
	return profile_at(&blocked_tasks, slot);
}

static __always_inline struct blocked_task *blocked_task__current(void)
{
	return profile_control.enabled ? blocked_task__findnew(bpf_get_current_task_btf()) : NULL;
}

static __always_inline void blocked_task__release(struct task_struct *task,
						  struct blocked_task *state)
{
	__builtin_memset(state, 0, sizeof(*state));
	profile_slots__release(blocked_config.task_slots,
			       profile_slots__search(blocked_config.task_slots,
						     profile_address(task)));
}

/* The time from the thread's last switch to @now */
static __always_inline __u64 blocked_task__age(const struct blocked_task *state, __u64 now)
{
	__u64 since = state->since_ns ?: profile_control.start_ns;

	return now > since ? now - since : 0;
}

/* A hash of the system call that @task is in */
static __always_inline __u64 blocked_task__call(struct task_struct *task)
{
	struct blocked_call call;

	blocked_syscall__read(task, &call);
	return profile_mix(profile_mix(call.nr, call.args[0]), call.args[1]);
}

#endif /* UTIL_BPF_SKEL_LOCK_BLOCKED_TASK_BPF_H */
