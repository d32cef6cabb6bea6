/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* Read the owner field of a mutex, rwsem or rtmutex. */
#ifndef UTIL_BPF_SKEL_LOCK_OWNER_WORD_BPF_H
#define UTIL_BPF_SKEL_LOCK_OWNER_WORD_BPF_H

#include "../../profile/base.bpf.h"
#include "../flags.h"

/* In place of a task: readers hold the lock, and it does not say which. */
#define LOCK_OWNER_READERS	1
#define LOCK_OWNER_FLAG_BITS	7ULL

struct rt_mutex_base___owner {
	struct task_struct *owner;
} __core;

struct rwbase_rt___owner {
	struct rt_mutex_base___owner rtmutex;
} __core;

/* PREEMPT_RT's mutex and rwsem have no owner member, and other kernels no rwbase_rt. */
#define lock_owner_word__at(lock, type, member)						\
	(bpf_core_field_exists(((type *)0)->member) ?					\
	 profile_read_word((lock) + bpf_core_field_offset(((type *)0)->member)) : 0)

/* Does a lock that is waited for with @flags record the task that has it to itself? */
static __always_inline bool lock_owner_word__names_writer(__u32 flags)
{
	return flags && !lock_flags__spin(flags) && !(flags & LOCK_F_PERCPU) &&
	       flags != (LOCK_F_RT | LOCK_F_WRITE);
}

/* The address of the task that holds @lock, LOCK_OWNER_READERS, or 0 if it does not tell. */
static __always_inline __u64 lock_owner_word(__u64 lock, __u32 flags)
{
	__u64 word = 0;

	switch (lock_flags__type(flags)) {
	case LOCK_F_MUTEX:
		word = lock_owner_word__at(lock, struct mutex, owner);
		break;
	case LOCK_F_READ:
	case LOCK_F_WRITE:
		word = lock_owner_word__at(lock, struct rw_semaphore, owner);
		/* Bit 0 is RWSEM_READER_OWNED; the task in the word may be long gone. */
		if (word & 1)
			return LOCK_OWNER_READERS;
		break;
	case LOCK_F_RT:
		word = lock_owner_word__at(lock, struct rt_mutex_base___owner, owner);
		break;
	case LOCK_F_RT | LOCK_F_READ:
		word = lock_owner_word__at(lock, struct rwbase_rt___owner, rtmutex.owner);
		break;
	case LOCK_F_RT | LOCK_F_WRITE:
		/* The waiter has the rtmutex already, and waits for the readers to leave. */
		return LOCK_OWNER_READERS;
	}
	return word & ~LOCK_OWNER_FLAG_BITS;
}

#endif /* UTIL_BPF_SKEL_LOCK_OWNER_WORD_BPF_H */
