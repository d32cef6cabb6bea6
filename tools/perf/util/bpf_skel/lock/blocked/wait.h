/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* What a sleeping task waits for, and the settings that BPF needs to find that out. */
#ifndef UTIL_BPF_SKEL_LOCK_BLOCKED_WAIT_H
#define UTIL_BPF_SKEL_LOCK_BLOCKED_WAIT_H

#include "key.h"

/* The types that only a sleep's stack can show, and those of any uninterruptible sleep */
#define LOCK_TYPES_BY_STACK	(LOCK_TYPE_BIT(JOURNAL) | LOCK_TYPE_BIT(IO) |		\
				 LOCK_TYPE_BIT(THROTTLE) | LOCK_TYPE_BIT(RCU) |		\
				 LOCK_TYPE_BIT(FLUSH))
#define LOCK_TYPES_UNINTERRUPTIBLE	(LOCK_TYPE_BIT(RUNQUEUE) - LOCK_TYPE_BIT(FOLIO_LOCK))

/* What blocked_wait.object points to */
enum blocked_object {
	BLOCKED_OBJECT_NONE,
	BLOCKED_OBJECT_PROCESS,		/* nothing: it is the sleeper's own */
	BLOCKED_OBJECT_DENTRY,
	BLOCKED_OBJECT_TEXT,		/* a device's name */
	BLOCKED_OBJECT_SOCK,
};

/* The kernel's addresses in it are good only as long as the task sleeps. */
struct blocked_wait {
	/* A futex's user address; an inode, folio, buffer, sock, mm, journal or wait queue */
	__u64	addr;
	/*
	 * Of a futex in a file, a hash of its place there.  A file lock's flags, a semaphore's
	 * id, or an enum blocked_journal_queue.
	 */
	__u64	detail;
	__u64	object;
	/* A futex's is a tid in the sleeper's PID namespace, a file lock's a global pid. */
	__u32	holder;
	__u16	type;		/* enum lock_wait_type */
	__u16	object_kind;
};

/* The kernel's functions that tell what a waiter is for */
struct blocked_symbols {
	__u64	wake_page_function;
	__u64	wake_bit_function;
	__u64	wq_barrier_func;
	__u64	var_wake_function;
};

/* Set before the programs are loaded */
struct blocked_config {
	__u64	task_slots;
	__u64	futex_slots;	/* 0 unless locks are named */
	__u64	types;		/* a bit for each type that is recorded */
	__u64	long_ns;	/* a sleep of this length pays for a stack */
	__u32	frames;		/* of that stack */
	__u32	names;		/* the key has the lock and its object */
	__u32	misses_switch_in;	/* for tests */
};

/* What a thread's time is spent on */
enum blocked_budget {
	BLOCKED_BUDGET_CPU,
	BLOCKED_BUDGET_STALL,
	BLOCKED_BUDGET_IDLE,
	BLOCKED_NR_BUDGETS,
};

/* Between user space and the programs */
struct blocked_totals {
	__u64	closed_ns[BLOCKED_NR_BUDGETS];	/* of the threads whose trace is over */
	__u64	open_ns[BLOCKED_NR_BUDGETS];	/* of the others, from the iterator */
	__u64	end_ns;				/* for the iterator: of the interval */
	__u32	generation;
	__u32	overflowed;			/* a thread has found no slot */
};

#endif /* UTIL_BPF_SKEL_LOCK_BLOCKED_WAIT_H */
