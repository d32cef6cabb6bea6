/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * What an interruptible sleep waits for, from its system call.  At the switch-out the
 * lock is still held, and the sleeper's memory is mapped.
 */
#ifndef UTIL_BPF_SKEL_LOCK_BLOCKED_SYSCALL_BPF_H
#define UTIL_BPF_SKEL_LOCK_BLOCKED_SYSCALL_BPF_H

#include "futex.h"
#include "waiter.bpf.h"

#define F_SETLKW			7
#define F_OFD_SETLKW			38
#define X86_USER_CS			0x33
#define ARM64_PSR_MODE32		0x10

#define BLOCKED_NR(x86, arm64)		(blocked_kernel__is_x86() ? (x86) : (arm64))
#define BLOCKED_NR_FUTEX		BLOCKED_NR(202, 98)
#define BLOCKED_NR_SEMOP		BLOCKED_NR(65, 193)
#define BLOCKED_NR_SEMTIMEDOP		BLOCKED_NR(220, 192)
#define BLOCKED_NR_FLOCK		BLOCKED_NR(73, 32)
#define BLOCKED_NR_FCNTL		BLOCKED_NR(72, 25)
#define BLOCKED_NR_FUTEX_WAITV		449
#define BLOCKED_NR_FUTEX_WAIT		455

/* False for a kernel thread, and for a 32-bit task, which has other numbers and locks. */
static __always_inline bool blocked_syscall__read(void *task, struct blocked_call *call)
{
	void *regs = (void *)bpf_task_pt_regs(task);
	struct pt_regs___arm64 *arm64 = regs;
	struct pt_regs___x86 *x86 = regs;

	if (blocked_kernel__is_x86()) {
		call->nr = x86->orig_ax;
		call->args[0] = x86->di;
		call->args[1] = x86->si;
		call->args[2] = x86->dx;
		return x86->cs == X86_USER_CS;
	}
	call->nr = arm64->syscallno;
	call->args[0] = arm64->orig_x0;
	call->args[1] = arm64->regs[1];
	call->args[2] = arm64->regs[2];
	return !(arm64->pstate & ARM64_PSR_MODE32);
}

static __always_inline bool blocked_call__locks_file(const struct blocked_call *call)
{
	return call->nr == BLOCKED_NR_FLOCK ||
	       (call->nr == BLOCKED_NR_FCNTL &&
		((__u32)call->args[1] == F_SETLKW || (__u32)call->args[1] == F_OFD_SETLKW));
}

/* What blocked_syscall__describe() finds out besides the type, at a cost */
#define BLOCKED_WANT_HOLDER	1
#define BLOCKED_WANT_SHARED	2	/* the place of a futex in its file */

static __always_inline void blocked_syscall__futex(void *task, void *ctx, __u32 wants,
						   const struct blocked_call *call,
						   struct blocked_scratch *scratch,
						   struct blocked_wait *wait)
{
	bool ambiguous = blocked_futex__is_ambiguous(call);
	struct blocked_futex_words words = {};
	void *futex = (void *)call->args[0];

	blocked_futex__describe(call, NULL, wait);
	if (ctx && (ambiguous ||
		    ((wants & BLOCKED_WANT_HOLDER) && wait->type != LOCK_TYPE_FUTEX_WAIT))) {
		bpf_probe_read_user(words.at, sizeof(words.at), futex);
		if (ambiguous)
			bpf_probe_read_user(words.before, sizeof(words.before),
					    futex - sizeof(words.before));
		blocked_futex__describe(call, &words, wait);
	}

	if ((wants & BLOCKED_WANT_SHARED) && !(call->args[1] & BLOCKED_FUTEX_PRIVATE_FLAG)) {
		scratch->futex = call->args[0];
		blocked_waiter__find(task, ctx, BLOCKED_SCAN_FUTEX, scratch, wait);
	}
}

/*
 * Fill in @wait for a @task in interruptible sleep.  @ctx is on its stack if it is the
 * current task.  If not, @ctx is NULL, and the task's memory is not read.
 */
static __always_inline void blocked_syscall__describe(void *task, void *ctx, __u32 wants,
						      struct blocked_scratch *scratch,
						      struct blocked_wait *wait)
{
	struct blocked_call call;

	*wait = (struct blocked_wait) {};
	wait->type = LOCK_TYPE_IDLE;
	if (!blocked_syscall__read(task, &call))
		return;

	if (call.nr == BLOCKED_NR_FUTEX) {
		blocked_syscall__futex(task, ctx, wants, &call, scratch, wait);
	} else if (call.nr == BLOCKED_NR_FUTEX_WAITV || call.nr == BLOCKED_NR_FUTEX_WAIT) {
		wait->type = LOCK_TYPE_FUTEX_WAIT;
		wait->addr = call.nr == BLOCKED_NR_FUTEX_WAIT ? call.args[0] : 0;
		wait->object_kind = BLOCKED_OBJECT_PROCESS;
	} else if (call.nr == BLOCKED_NR_SEMOP || call.nr == BLOCKED_NR_SEMTIMEDOP) {
		wait->type = LOCK_TYPE_SYSV_SEM;
		wait->detail = (__u32)call.args[0];
	} else if (blocked_call__locks_file(&call)) {
		wait->type = LOCK_TYPE_FLOCK;
		blocked_waiter__find(task, ctx, BLOCKED_SCAN_FILE_LOCK, scratch, wait);
	}
}

#endif /* UTIL_BPF_SKEL_LOCK_BLOCKED_SYSCALL_BPF_H */
