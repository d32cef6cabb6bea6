/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* The flags of lock:contention_begin, as include/trace/events/lock.h has them. */
#ifndef UTIL_BPF_SKEL_LOCK_FLAGS_H
#define UTIL_BPF_SKEL_LOCK_FLAGS_H

#define LOCK_F_SPIN	1U
#define LOCK_F_READ	2U
#define LOCK_F_WRITE	4U
#define LOCK_F_RT	8U
#define LOCK_F_PERCPU	16U
#define LOCK_F_MUTEX	32U
#define LOCK_F_ALL	63U

/* Is it a wait that keeps its CPU from start to end? */
static inline bool lock_flags__spin(__u32 flags)
{
	return (flags & (LOCK_F_SPIN | LOCK_F_MUTEX)) == LOCK_F_SPIN;
}

/* @flags without the phase that a mutex's wait is in */
static inline __u32 lock_flags__type(__u32 flags)
{
	return flags & LOCK_F_MUTEX ? LOCK_F_MUTEX : flags & LOCK_F_ALL;
}

#endif /* UTIL_BPF_SKEL_LOCK_FLAGS_H */
