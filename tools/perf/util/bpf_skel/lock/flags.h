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

	/* The blocked waits, which only the scheduler's events show */
	LOCK_TYPE_FUTEX_MUTEX,
	LOCK_TYPE_FUTEX_RWLOCK,
	LOCK_TYPE_FUTEX_PI,
	LOCK_TYPE_FUTEX_WAIT,
	LOCK_TYPE_FLOCK,
	LOCK_TYPE_SYSV_SEM,
	LOCK_TYPE_FOLIO_LOCK,
	LOCK_TYPE_FOLIO_WRITEBACK,
	LOCK_TYPE_BUFFER,
	LOCK_TYPE_SOCK,
	LOCK_TYPE_VMA,
	LOCK_TYPE_JOURNAL,
	LOCK_TYPE_IO,
	LOCK_TYPE_THROTTLE,
	LOCK_TYPE_RCU,
	LOCK_TYPE_FLUSH,
	LOCK_TYPE_SLEEP,
	LOCK_TYPE_RUNQUEUE,
	LOCK_TYPE_QUOTA,
	LOCK_TYPE_IDLE,

	LOCK_TYPE_CPU,		/* no wait: a thread's time on a CPU, which -Y cannot select */
	LOCK_NR_TYPES,
};

/* Sets of types */
#define LOCK_TYPE_BIT(name)	(1ULL << LOCK_TYPE_##name)
#define LOCK_TYPES_BLOCKED	(LOCK_TYPE_BIT(CPU) - LOCK_TYPE_BIT(FUTEX_MUTEX))
#define LOCK_TYPES_IDLE		(LOCK_TYPE_BIT(IDLE) | LOCK_TYPE_BIT(FUTEX_WAIT))

_Static_assert(LOCK_NR_TYPES <= 64, "-Y keeps a set of types in one 64-bit word");
_Static_assert(LOCK_F_ALL < 2 * LOCK_F_MUTEX, "flags must not give a type above the mutex");

static inline bool lock_type__is_blocked(__u32 type)
{
	return type > LOCK_TYPE_MUTEX;
}

static inline bool lock_type__is_futex(__u32 type)
{
	return type >= LOCK_TYPE_FUTEX_MUTEX && type <= LOCK_TYPE_FUTEX_WAIT;
}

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
