/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * The stacks with which the holder of a futex or a file lock last woke a waiter for it.  A
 * mutex's holder wakes only the first waiter, and the others are charged to it as well.
 */
#ifndef UTIL_BPF_SKEL_LOCK_BLOCKED_UNLOCK_BPF_H
#define UTIL_BPF_SKEL_LOCK_BLOCKED_UNLOCK_BPF_H

#include "task.bpf.h"

struct blocked_unlock {
	/* A hash of the holder and the lock, XORed with the stacks so that a torn entry fails */
	__u64	check;
	__u64	stack;
	__u64	ustack;
};

PROFILE_ARRAY(blocked_unlocks, struct blocked_unlock);

static __always_inline __u64 blocked_unlock__hash(const struct blocked_owner *owner, __u64 lock)
{
	return profile_mix(profile_mix(0, owner->holder.id), lock);
}

static __always_inline struct blocked_unlock *blocked_unlock__at(__u64 hash)
{
	return lock_config.by_owner_stack || lock_config.by_owner_ustack ?
	       profile_at(&blocked_unlocks, (hash >> 32) % LOCK_NR_TASK_ENTRIES) : NULL;
}

/* In sched_waking, with the waker of @state set */
static __always_inline void blocked_unlock__save(const struct blocked_task *state)
{
	__u64 hash = blocked_unlock__hash(&state->waker, state->held);
	struct blocked_unlock *unlock = blocked_unlock__at(hash);

	if (!unlock || state->phase != BLOCKED_ASLEEP || !state->holder.holder.id)
		return;

	unlock->stack = state->waker.stack;
	unlock->ustack = state->waker.holder.ustack;
	unlock->check = hash ^ state->waker.stack ^ state->waker.holder.ustack;
}

/* Give @owner its stacks, if it has been seen to unlock @lock. */
static __always_inline void blocked_unlock__find(struct blocked_owner *owner, __u64 lock)
{
	__u64 hash = blocked_unlock__hash(owner, lock), stack, ustack;
	struct blocked_unlock *unlock = blocked_unlock__at(hash);

	if (!unlock)
		return;

	stack = PEEK(unlock->stack);
	ustack = PEEK(unlock->ustack);
	if (PEEK(unlock->check) == (hash ^ stack ^ ustack)) {
		owner->stack = stack;
		owner->holder.ustack = ustack;
	}
}

#endif /* UTIL_BPF_SKEL_LOCK_BLOCKED_UNLOCK_BPF_H */
