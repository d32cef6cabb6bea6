/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* The keys, open waits and settings that lock_contention.bpf.c shares with util/lock. */
#ifndef UTIL_BPF_SKEL_LOCK_DATA_H
#define UTIL_BPF_SKEL_LOCK_DATA_H

#include "lock/flags.h"
#include "lock/names/maps.h"
#include "lock/stack.h"

/* Task, softirq, irq and NMI, two of them inside an rwlock's slow path */
#define LOCK_SPIN_DEPTH		6
#define LOCK_MAX_SPINNERS	16
#define LOCK_NR_HISTORY_LOCKS	1024
#define LOCK_NR_TASK_ENTRIES	4096

/* lock_key.flags */
#define LOCK_KEY_HAS_FRAMES	1	/* stack is an interned stack, not the caller */
#define LOCK_KEY_IS_SHARE	2	/* the row holds an owner's shares, not whole waits */

/* What the waits in one row have in common.  A member that no chosen key needs is 0. */
struct lock_key {
	__u8			type;		/* enum lock_wait_type */
	__u8			flags;
	__u16			cpu;
	__s32			owner_tid;
	__u64			stack;
	__u64			ustack;
	__u64			addr;
	struct lock_ident	ident;
	__s32			tid;
	__s32			pid;
	__u64			thread[2];
	__u64			process[2];
	__u64			cgroup;
	__u64			work;
	__u64			owner[2];
	__u64			owner_stack;
	__u64			owner_process;	/* an interned lock_process */
	__u64			owner_ustack;
};

/* The process and the cgroup of an owner.  A member that no chosen key needs is 0. */
struct lock_process {
	__s64	pid;
	__u64	comm[2];
	__u64	cgroup;
};

/* In place of the id of a lock_process, which is odd */
#define LOCK_PROCESS_INTERRUPT	2

/* A wait that has begun.  lock/rules.h owns the members up to @has_inner, except @task. */
struct lock_wait {
	__u64		lock;
	__u64		start_ns;	/* 0 if the wait is not being timed */
	__u64		spin_ns;	/* read it with lock_wait__spin_ns() */
	__u64		nested_ns;	/* what the waits inside it have counted */
	union {
		__u64	switch_id;	/* of a spinning wait: as in struct lock_event */
		__u64	task;		/* of any other wait, in BPF: the task_struct */
	};
	__u8		flags;		/* of its last begin */
	__u8		interrupt;
	__u8		has_inner;	/* its thread has a second wait open */

	__u8		has_history;	/* it is among the waiters of a lock_history */
	__u32		first_hold;	/* lock_history.seq when it began */
	__u32		slot;		/* where the store keeps it */
	union {
		struct {
			__u32	cell;		/* of its row, or 0 */
			__u32	generation;	/* of the table, when @cell was found */
			__u16	switches;	/* nvcsw + nivcsw at its last begin */
			__u16	ended_late;	/* after tracing had stopped */
		} bpf;
		struct {
			__u32	begin_ip;	/* the low bits of where a mutex's wait began */
			__u32	host_tid;
		} data;
	};
	struct lock_key	key;
	/* As in struct lock_holder, for when the waiter gets the lock */
	__u64		process;
	__u64		ustack;
	__s64		history;	/* in BPF: its slot, if @has_history */
};

/* The spinning waits that are open on a CPU, outermost first */
struct lock_spins {
	__u64			depth;
	struct lock_wait	wait[LOCK_SPIN_DEPTH];
};

/* Why a wait could not be timed */
enum lock_lost {
	LOCK_LOST_RECURSION,
	LOCK_LOST_NO_END,
	LOCK_LOST_NO_SLOT,
	LOCK_LOST_TOO_DEEP,
	LOCK_NR_LOST,
};

/* The parts of a row's time that are summed separately */
enum lock_part {
	LOCK_PART_SPIN,
	LOCK_PART_HIDDEN,
	LOCK_PART_HOLD,
	LOCK_NR_PARTS,
};

/* Programs that may interrupt one another on a CPU, so each has working memory of its own */
enum lock_context {
	LOCK_CONTEXT_BEGIN,
	LOCK_CONTEXT_END,
	LOCK_CONTEXT_RELEASE,
	LOCK_CONTEXT_SWITCH,
	LOCK_CONTEXT_SAMPLE,
	LOCK_CONTEXT_BLOCKED,	/* sched_switch and sched_waking, for blocked waits */
	LOCK_CONTEXT_TASKS,	/* their iterator */
	LOCK_NR_CONTEXTS,
};

/* A function in which a task spins, and the type of the lock if the function implies one */
struct lock_spinner {
	struct lock_range	text;
	__u32			has_type;
	__u32			type;
};

/* Set before the programs are loaded, so the verifier removes the code for what is off */
struct lock_config {
	__u64			wait_slots;
	__u64			history_slots;	/* 0 unless owners are followed */
	__u64			parked_slots;
	__u64			types;		/* a bit for each type that -Y selects, or 0 */
	__u64			min_ns;
	__u64			hidden_ns;	/* the time that one sample stands for */
	struct lock_range	lock_text[2];	/* 0 if user space must find the caller */
	struct lock_orc		orc;
	__u64			trampolines[2];	/* of return probes, and of function_graph */
	__u64			pac_mask;	/* to set in a signed return address */
	__u64			unwinder;	/* enum lock_unwinder */
	struct lock_spinner	spinners[LOCK_MAX_SPINNERS];
	__u32			depth;		/* frames from the caller on; 0 for none */
	__u32			skip;		/* --stack-skip */
	__u32			sample;		/* time one wait in this many; 0 for all */
	__u8			has_delays;
	__u8			check_unwind;
	__u8			mutex_spin_only;
	__u8			exclusive;	/* a wait leaves out the waits nested in it */
	__u8			whole_rows;	/* record whole waits */
	__u8			share_rows;	/* record the owners' shares of waits */

	/* Which members of the key are filled in */
	__u8			by_type;
	__u8			by_cpu;
	__u8			by_ustack;
	__u8			by_addr;
	__u8			by_thread;
	__u8			by_pid;
	__u8			by_process;
	__u8			by_cgroup;
	__u8			by_work;
	__u8			by_owner;
	__u8			by_owner_stack;
	__u8			by_owner_process;
	__u8			by_owner_cgroup;
	__u8			by_owner_ustack;
};

#endif /* UTIL_BPF_SKEL_LOCK_DATA_H */
