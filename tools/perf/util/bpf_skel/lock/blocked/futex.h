/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* Which kind of lock a call of futex() waits for, and who holds it, for BPF and perf.data alike. */
#ifndef UTIL_BPF_SKEL_LOCK_BLOCKED_FUTEX_H
#define UTIL_BPF_SKEL_LOCK_BLOCKED_FUTEX_H

#include "../../profile/maps.h"
#include "wait.h"

/* As in include/uapi/linux/futex.h */
#define BLOCKED_FUTEX_WAIT		0
#define BLOCKED_FUTEX_LOCK_PI		6
#define BLOCKED_FUTEX_WAIT_BITSET	9
#define BLOCKED_FUTEX_LOCK_PI2		13
#define BLOCKED_FUTEX_CMD_BITS		0x7f
#define BLOCKED_FUTEX_PRIVATE_FLAG	0x80
#define BLOCKED_FUTEX_WAITERS		0x80000000
#define BLOCKED_FUTEX_TID_MASK		0x3fffffff

/* glibc's: the word of a mutex with waiters, the bits of its kind, and an rwlock's state */
#define BLOCKED_MUTEX_CONTENDED		2
#define BLOCKED_MUTEX_KIND_BITS		0x3ff
#define BLOCKED_RWLOCK_WRLOCKED		2
#define BLOCKED_RWLOCK_FUTEX_USED	2

struct blocked_call {
	__u64	nr;
	__u64	args[3];
};

struct blocked_mutex {
	__u32	lock, count, owner, users, kind;
};

struct blocked_rwlock {
	__u32	readers, writers, wrphase_futex, writers_futex, pad[2], writer;
};

/* The memory around a futex; zeros where it could not be read.  @before may be unmapped. */
struct blocked_futex_words {
	__u32	before[3];
	__u32	at[5];
};

static __always_inline bool blocked_futex__mutex(const struct blocked_futex_words *words,
						 struct blocked_wait *wait)
{
	const struct blocked_mutex *mutex = (const void *)words->at;

	if (!mutex->owner || mutex->owner >= PROFILE_MAX_PIDS || !mutex->users ||
	    mutex->users >= PROFILE_MAX_PIDS || (mutex->kind & ~BLOCKED_MUTEX_KIND_BITS))
		return false;

	wait->type = LOCK_TYPE_FUTEX_MUTEX;
	wait->holder = mutex->owner;
	return true;
}

/* Is the futex at @offset in an rwlock that a writer has, or waits for? */
static __always_inline bool blocked_futex__rwlock(const struct blocked_futex_words *words,
						  __u32 offset, struct blocked_wait *wait)
{
	const struct blocked_rwlock *lock =
		(const void *)((const char *)words + sizeof(words->before) - offset);

	if (!(lock->readers & BLOCKED_RWLOCK_WRLOCKED) || !(lock->writers_futex & 1) ||
	    (lock->wrphase_futex | lock->writers_futex) > 3 || (lock->pad[0] | lock->pad[1]) ||
	    lock->writer >= PROFILE_MAX_PIDS)
		return false;

	wait->type = LOCK_TYPE_FUTEX_RWLOCK;
	wait->addr -= offset;
	wait->holder = lock->writer;
	return true;
}

/* Only the words around it tell a timed mutex or an rwlock from a condition variable. */
static __always_inline bool blocked_futex__is_ambiguous(const struct blocked_call *call)
{
	return (call->args[1] & BLOCKED_FUTEX_CMD_BITS) == BLOCKED_FUTEX_WAIT_BITSET &&
	       ((__u32)call->args[2] | 1) == 3;
}

/* Fill in the type, address and holder of @wait from a call of futex().  @words may be NULL. */
static __always_inline void blocked_futex__describe(const struct blocked_call *call,
						    const struct blocked_futex_words *words,
						    struct blocked_wait *wait)
{
	__u32 command = call->args[1] & BLOCKED_FUTEX_CMD_BITS, value = call->args[2];

	wait->type = LOCK_TYPE_FUTEX_WAIT;
	wait->addr = call->args[0];
	wait->holder = 0;
	wait->object_kind = BLOCKED_OBJECT_PROCESS;

	if (command == BLOCKED_FUTEX_LOCK_PI || command == BLOCKED_FUTEX_LOCK_PI2) {
		wait->type = LOCK_TYPE_FUTEX_PI;
		wait->holder = words ? words->at[0] & BLOCKED_FUTEX_TID_MASK : 0;
	} else if (command == BLOCKED_FUTEX_WAIT && value == BLOCKED_MUTEX_CONTENDED) {
		/* Also the locks of stdio and malloc, which record no holder */
		wait->type = LOCK_TYPE_FUTEX_MUTEX;
		if (words)
			blocked_futex__mutex(words, wait);
	} else if (command == BLOCKED_FUTEX_WAIT && !(call->args[1] & BLOCKED_FUTEX_PRIVATE_FLAG) &&
		   value - BLOCKED_FUTEX_WAITERS - 1 < PROFILE_MAX_PIDS) {
		/* A robust mutex */
		wait->type = LOCK_TYPE_FUTEX_MUTEX;
		wait->holder = value & BLOCKED_FUTEX_TID_MASK;
	} else if (words && blocked_futex__is_ambiguous(call)) {
		if (!(value == BLOCKED_MUTEX_CONTENDED && blocked_futex__mutex(words, wait)) &&
		    !blocked_futex__rwlock(words, offsetof(struct blocked_rwlock, wrphase_futex),
					   wait) && value != BLOCKED_RWLOCK_FUTEX_USED)
			blocked_futex__rwlock(words, offsetof(struct blocked_rwlock, writers_futex),
					      wait);
	}
}

#endif /* UTIL_BPF_SKEL_LOCK_BLOCKED_FUTEX_H */
