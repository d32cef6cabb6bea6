/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * What a struct lock_key holds for a blocked wait, from BPF and perf.data alike.  Its
 * type is always set, and the waiter's members are those of a kernel lock's wait.
 *
 *	type		ident.loc			ident.object
 *	futex:*		the lock's user address		its process
 *	flock		the request's FL_* flags	the file's name
 *	sysv-sem	the semaphore's id
 *	folio:*						the file's or the device's name
 *	buffer, io					the device's name
 *	journal		enum blocked_journal_queue	the device's name
 *	sock						a struct lock_socket
 *	vma						the process
 *	sleep		the struct lock_ident of its wait queue's spinlock, or:
 *			0				the cgroup's id
 *	runqueue					the CPU's number plus 1
 *	quota		0				the cgroup's id
 *			1, in another hierarchy		the cgroup's name
 *
 * A name and a socket are the ids under which they are interned.  So is a process: its
 * name is interned, and the id's low 32 bits are its pid.  An object that is not known is
 * 0.  All waiters for a futex in a file have the address and the process of the first.
 *
 * A wait has one owner, so its share is the whole wait.
 */
#ifndef UTIL_BPF_SKEL_LOCK_BLOCKED_KEY_H
#define UTIL_BPF_SKEL_LOCK_BLOCKED_KEY_H

#include "../../lock_data.h"

/* In lock_key.stack, without LOCK_KEY_HAS_FRAMES: why the row has no stack */
enum blocked_caller {
	BLOCKED_CALLER_NONE,
	BLOCKED_CALLER_SHORT,		/* the sleeps were too short to pay for one */
	BLOCKED_CALLER_WAKEUP,		/* a wait for a CPU after a wakeup */
	BLOCKED_CALLER_PREEMPTED,
	BLOCKED_NR_CALLERS,
};

/*
 * An owner that is an interrupt's handler, a timer or a work item has a first word of
 * its name that no task's name has, as it starts and ends with a NUL.  The second word
 * is as in ../work.h, the function of an hrtimer, or 0 for any other interrupt.
 */
#define BLOCKED_OWNER_WORK	0x0000000101000000ULL
#define BLOCKED_OWNER_HRTIMER	0x0000000202000000ULL

enum blocked_journal_queue {
	BLOCKED_JOURNAL_NONE,
	BLOCKED_JOURNAL_DONE_COMMIT,
	BLOCKED_JOURNAL_TRANSACTION_LOCKED,
	BLOCKED_JOURNAL_UPDATES,
	BLOCKED_JOURNAL_RESERVED,
	BLOCKED_JOURNAL_FAST_COMMIT,
	BLOCKED_NR_JOURNAL_QUEUES,
};

/* In place of an id that a recording lacks */
#define BLOCKED_NO_SEMAPHORE	(~0U)

/* As in include/linux/filelock.h */
#define BLOCKED_FL_FLOCK	2
#define BLOCKED_FL_OFDLCK	1024

static inline __u64 blocked_key__futex_address(const struct lock_key *key)
{
	return key->ident.loc;
}

/* In perf's PID namespace; not above 0 if the process is not known there. */
static inline __s32 blocked_key__futex_pid(const struct lock_key *key)
{
	return (__s32)key->ident.object;
}

#endif /* UTIL_BPF_SKEL_LOCK_BLOCKED_KEY_H */
