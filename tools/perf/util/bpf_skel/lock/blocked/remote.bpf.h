/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* What another task waits for in futex(), from its memory.  Only for sleepable programs. */
#ifndef UTIL_BPF_SKEL_LOCK_BLOCKED_REMOTE_BPF_H
#define UTIL_BPF_SKEL_LOCK_BLOCKED_REMOTE_BPF_H

#include "syscall.bpf.h"

/* A writer holds the rwsem, it has waiters, or it is being handed over. */
#define BLOCKED_RWSEM_BUSY	7

struct rw_semaphore___remote {
	atomic_long_t count;
	struct {
		struct {
			int counter;
		} __core readers;
	} __core rwbase;
} __core;

struct mm_struct___remote {
	struct rw_semaphore___remote mmap_lock;
} __core;

/*
 * To read another task's memory or mappings takes its mmap_lock, so perf would hang on
 * the very process that hangs ps.
 */
static __always_inline bool blocked_remote__may_read(struct task_struct *task)
{
	struct mm_struct___remote *mm = (void *)profile_address(blocked_kernel__task(task)->mm);

	if (!mm)
		return false;
	if (bpf_core_field_exists(mm->mmap_lock.rwbase))
		return BPF_CORE_READ(mm, mmap_lock.rwbase.readers.counter) < 0;
	return !(BPF_CORE_READ(mm, mmap_lock.count.counter) & BLOCKED_RWSEM_BUSY);
}

/* Like blocked_futex__describe().  Returns false if the futex's words could not be read. */
static __always_inline bool blocked_remote__futex(struct task_struct *task,
						  const struct blocked_call *call,
						  struct blocked_wait *wait)
{
	struct blocked_futex_words words = {};
	void *futex = (void *)call->args[0];

	if (!blocked_remote__may_read(task) ||
	    bpf_copy_from_user_task(words.at, sizeof(words.at), futex, task, 0))
		return false;
	if (blocked_futex__is_ambiguous(call))
		bpf_copy_from_user_task(words.before, sizeof(words.before),
					futex - sizeof(words.before), task, 0);
	blocked_futex__describe(call, &words, wait);
	return true;
}

static __always_inline bool blocked_wait__is_user_lock(const struct blocked_wait *wait)
{
	return wait->type == LOCK_TYPE_FLOCK ||
	       (lock_type__is_futex(wait->type) && wait->type != LOCK_TYPE_FUTEX_WAIT);
}

#endif /* UTIL_BPF_SKEL_LOCK_BLOCKED_REMOTE_BPF_H */
