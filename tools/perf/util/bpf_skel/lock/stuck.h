/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* The records and arguments that lock_stuck.bpf.c and util/lock/stuck share. */
#ifndef UTIL_BPF_SKEL_LOCK_STUCK_H
#define UTIL_BPF_SKEL_LOCK_STUCK_H

#include "blocked/wait.h"
#include "names/socket.h"

#define LOCK_STUCK_FRAMES	127
#define LOCK_STUCK_WORDS	128	/* a lock's waiter is this near to the stack pointer */
#define LOCK_STUCK_STACK_WORDS	1024

/* Stands for the owner's address if readers hold the lock. */
#define LOCK_STUCK_READERS	(~0ULL)

/* Bits of task_struct.__state */
#define LOCK_STUCK_INTERRUPTIBLE	0x1
#define LOCK_STUCK_UNINTERRUPTIBLE	0x1002	/* with TASK_RTLOCK_WAIT */
#define LOCK_STUCK_STOPPED		0xc
#define LOCK_STUCK_NOLOAD		0x400
#define LOCK_STUCK_FROZEN		0x8000

/* Does ps show a task with this @state as D? */
static inline bool lock_stuck__in_d_state(__u32 state)
{
	return (state & (LOCK_STUCK_UNINTERRUPTIBLE | LOCK_STUCK_FROZEN)) &&
	       !(state & LOCK_STUCK_NOLOAD);
}

/* The iterator writes one for each task, followed by @nr_frames and then @nr_stack words. */
struct lock_stuck_task {
	__u64	task;
	__u64	comm[2];
	__u64	switches;	/* context switches; constant while it does not run */
	__u64	seen_ns;
	__u64	asleep_ns;	/* a lower bound at @seen_ns, if @has_clock */

	__u64	lock;		/* what the kernel says it waits for, or 0 */
	/* An entry on its stack that has the shape of a lock's waiter, or 0. */
	__u64	waiter, waiter_next, waiter_prev;

	/* What it sleeps on, unless that is a kernel lock.  The type is 0 if it is idle. */
	struct blocked_wait	wait;
	__u64			holder;		/* the task that has the id @wait.holder, or 0 */
	union {
		char			text[LOCK_OBJECT_LEN];
		struct lock_socket	socket;
	} object;

	__s32	tid, pid, host_tid, host_pid;
	__u32	flags;		/* of @lock, as lock:contention_begin has them */
	__u32	state;
	__u32	cpu;
	__u16	nr_frames;	/* its call chain, without the scheduler and the locks */
	__u16	nr_stack;	/* its raw stack, from the stack pointer */
	__u16	nr_words;	/* the part of that in which to look for the lock's frames */
	__u8	on_cpu;		/* its stack and its lock are then not recorded */
	__u8	has_clock;
	__u8	unreadable;	/* to read its futex or its mappings could hang */
};

/* What a rwsem or percpu-rwsem tells besides its owner.  What does not apply is 0. */
struct lock_stuck_details {
	__u64	nr_readers;
	__u64	last_reader;	/* it may have released the lock since */
	__u64	mm, inode;	/* the address of the struct, if the lock is in one of these */
	char	frozen[32];	/* the device of the frozen file system that has the lock */
};

/* The arguments of the raw_tp programs, which user space runs with BPF_PROG_TEST_RUN. */
struct lock_stuck_question {
	__u64	addr;
	__u64	flags;
};

#endif /* UTIL_BPF_SKEL_LOCK_STUCK_H */
