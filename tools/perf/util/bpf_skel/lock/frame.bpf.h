/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* Where a stack walk stands, and one step of it along arm64's frame pointers. */
#ifndef UTIL_BPF_SKEL_LOCK_FRAME_BPF_H
#define UTIL_BPF_SKEL_LOCK_FRAME_BPF_H

#include "base.bpf.h"
#include "../profile/task.bpf.h"

struct lock_frame {
	__u64	ip;
	__u64	sp;		/* just above the return address @ip */
	__u64	bp_at;		/* where the frame pointer was saved */
	__u64	bp;		/* the last frame pointer that a step has followed */
};

enum lock_step {
	LOCK_STEP_MORE,
	LOCK_STEP_END,
	LOCK_STEP_FAILED,	/* only the kernel's unwinder can go on */
};

/* Put @frame at the pair of a saved frame pointer and a return address at @bp. */
static __always_inline void lock_frame__enter(struct lock_frame *frame, __u64 bp)
{
	frame->bp = bp;
	frame->bp_at = bp;
	frame->sp = bp + 2 * sizeof(__u64);
	frame->ip = profile_read_word(bp + sizeof(__u64)) | lock_config.pac_mask;
}

/*
 * kretprobes, fprobes and the function_graph tracer replace a return address with
 * their trampoline's.  Only the kernel's unwinder can look the real one up.
 */
static __always_inline bool lock_frame__in_trampoline(const struct lock_frame *frame)
{
	return frame->ip == lock_config.trampolines[0] || frame->ip == lock_config.trampolines[1];
}

/*
 * Go from @frame to its caller's.  No word outside @stack is read.  At the end of the stack,
 * frame->ip is the word that has shown the end, or 0 if that took none.
 */
static __always_inline enum lock_step lock_frame__follow_pointer(const struct lock_range *stack,
								 struct lock_frame *frame)
{
	struct task_struct___profile *task = (void *)bpf_get_current_task_btf();
	__u64 bp;

	if (!lock_range__has(stack, frame->bp_at))
		return LOCK_STEP_FAILED;
	bp = profile_read_word(frame->bp_at);
	if (bp <= frame->bp_at || !lock_range__has(stack, bp + sizeof(__u64)))
		return LOCK_STEP_FAILED;

	/* The last pair is in the saved user registers, which every task has. */
	if (bp - profile_address(task->stack) - profile_stack_size < PROFILE_MIN_PAGE_SIZE) {
		frame->ip = 0;
		return LOCK_STEP_END;
	}

	/* Newer kernels have a return address of 0 where an exception has come in. */
	lock_frame__enter(frame, bp);
	return frame->ip == lock_config.pac_mask || lock_frame__in_trampoline(frame) ?
	       LOCK_STEP_FAILED : LOCK_STEP_MORE;
}

#endif /* UTIL_BPF_SKEL_LOCK_FRAME_BPF_H */
