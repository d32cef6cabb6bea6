/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * Where a lock's holder slept, if the holder is not known until it releases the lock.
 *
 * An rwsem does not record its readers, nor does a semaphore or a percpu-rwsem record
 * any holder.  While such a lock has waiters, any task may be its holder, so each task
 * keeps its longest sleep, and the release passes that on to the history.
 */
#ifndef UTIL_BPF_SKEL_LOCK_OWNER_OFFCPU_H
#define UTIL_BPF_SKEL_LOCK_OWNER_OFFCPU_H

#include "holds.h"

/* A task that has been off its CPU for less is not worth unwinding. */
#define LOCK_OFFCPU_MIN_NS	500000

/* A task's time off its CPU in one system call or fault.  Tasks whose ids collide share one. */
struct lock_offcpu {
	__u32	left_id;	/* the last task to leave its CPU */
	__u32	id;		/* the last to return; all below is about it */
	__u64	left_ns;
	__u64	user_regs;	/* hashed, to tell one system call from the next */
	__u64	first_ns;	/* the start of the first sleep */
	__u64	ns;		/* the sum of all */
	__u64	longest_ns;
	__u64	longest_end_ns;
	__u32	closed;		/* the next sleep starts afresh */
	__u32	nr_frames;
	__u64	ip[];		/* of the longest sleep */
};

/* Can a lock of @type have a holder that sleeps, and that the lock does not name? */
static __always_inline bool lock_type__may_be_unnamed(__u32 type)
{
	return !lock_flags__spin(type) && !(type & LOCK_F_MUTEX) && type != LOCK_F_RT;
}

static __always_inline void lock_offcpu__switch_out(struct lock_offcpu *offcpu, __u32 id, __u64 now)
{
	offcpu->left_id = id;
	offcpu->left_ns = now;
}

/*
 * Task @id is back on a CPU.  Context switches have been watched from @since on, so a
 * task that was not seen to leave has been away since.  Returns whether to store its stack.
 */
static __always_inline bool lock_offcpu__switch_in(struct lock_offcpu *offcpu, __u32 id,
						   __u64 user_regs, __u64 since, __u64 now)
{
	__u64 from = offcpu->left_id == id && offcpu->left_ns > since ? offcpu->left_ns : since;
	__u64 ns = now > from ? now - from : 0;

	if (offcpu->id != id || offcpu->user_regs != user_regs || offcpu->closed ||
	    offcpu->first_ns < since) {
		offcpu->id = id;
		offcpu->user_regs = user_regs;
		offcpu->closed = false;
		offcpu->first_ns = from;
		offcpu->ns = 0;
		offcpu->longest_ns = 0;
		offcpu->longest_end_ns = 0;
	}

	offcpu->ns += ns;
	if (offcpu->ns < LOCK_OFFCPU_MIN_NS || ns <= offcpu->longest_ns)
		return false;

	offcpu->longest_ns = ns;
	offcpu->longest_end_ns = now;
	return true;
}

/* For how long, at least, task @id was off its CPU in the current hold; 0 without a stack. */
static __always_inline __u64 lock_offcpu__in_hold(const struct lock_offcpu *offcpu, __u32 id,
						  __u64 user_regs, struct lock_history *history)
{
	__u64 from = lock_history__current(history)->from_ns;
	__u64 before = from > offcpu->first_ns ? from - offcpu->first_ns : 0;

	if (offcpu->id != id || offcpu->user_regs != user_regs || offcpu->longest_end_ns <= from)
		return 0;
	return offcpu->ns > before ? offcpu->ns - before : 0;
}

/* Task @id has released the lock, having been off its CPU for @ns of the hold, at @stack. */
static __always_inline void lock_history__slept(struct lock_history *history, __u32 id, __u64 ns,
						__u64 stack)
{
	if (stack && !history->off_stack && lock_history__current(history)->holder.id == id) {
		history->off_ns = ns;
		history->off_stack = stack;
	}
}

#endif /* UTIL_BPF_SKEL_LOCK_OWNER_OFFCPU_H */
