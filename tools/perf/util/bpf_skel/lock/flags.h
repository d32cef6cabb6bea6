/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* The flags of lock:contention_begin, and the types of waits. */
#ifndef UTIL_BPF_SKEL_LOCK_FLAGS_H
#define UTIL_BPF_SKEL_LOCK_FLAGS_H

/* As in include/trace/events/lock.h */
#define LOCK_F_SPIN	1U
#define LOCK_F_READ	2U
#define LOCK_F_WRITE	4U
#define LOCK_F_RT	8U
#define LOCK_F_PERCPU	16U
#define LOCK_F_MUTEX	32U
#define LOCK_F_ALL	63U

/*
 * What a task waits for.  Each type has a name in the table in util/lock/types.c.
 * The type of a kernel lock is numbered by its flags, so that the BPF programs need
 * no lookup.  A wait that fires no lock tracepoint takes a number after them.
 */
enum lock_wait_type {
	LOCK_TYPE_SEMAPHORE	= 0,
	LOCK_TYPE_SPINLOCK	= LOCK_F_SPIN,
	LOCK_TYPE_RWSEM_R	= LOCK_F_READ,
	LOCK_TYPE_RWSEM_W	= LOCK_F_WRITE,
	LOCK_TYPE_RWLOCK_R	= LOCK_F_SPIN | LOCK_F_READ,
	LOCK_TYPE_RWLOCK_W	= LOCK_F_SPIN | LOCK_F_WRITE,
	LOCK_TYPE_RT_MUTEX	= LOCK_F_RT,
	LOCK_TYPE_RWLOCK_RT_R	= LOCK_F_RT | LOCK_F_READ,
	LOCK_TYPE_RWLOCK_RT_W	= LOCK_F_RT | LOCK_F_WRITE,
	LOCK_TYPE_PCPU_SEM_R	= LOCK_F_PERCPU | LOCK_F_READ,
	LOCK_TYPE_PCPU_SEM_W	= LOCK_F_PERCPU | LOCK_F_WRITE,
	LOCK_TYPE_MUTEX		= LOCK_F_MUTEX,	/* the highest that flags can give */

	LOCK_NR_TYPES,
};

_Static_assert(LOCK_NR_TYPES <= 64, "-Y keeps a set of types in one 64-bit word");
_Static_assert(LOCK_F_ALL < 2 * LOCK_F_MUTEX, "flags must not give a type above the mutex");

/* Does a wait with @flags keep its CPU from start to end?  A mutex's spinner may go to sleep. */
static inline bool lock_flags__spin(__u32 flags)
{
	return (flags & (LOCK_F_SPIN | LOCK_F_MUTEX)) == LOCK_F_SPIN;
}

/* The enum lock_wait_type of @flags.  A mutex has one type, whether its waiter spins or sleeps. */
static inline __u32 lock_flags__type(__u32 flags)
{
	return flags & LOCK_F_MUTEX ? LOCK_F_MUTEX : flags & LOCK_F_ALL;
}

#endif /* UTIL_BPF_SKEL_LOCK_FLAGS_H */
