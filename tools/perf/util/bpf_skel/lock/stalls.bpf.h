/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* Count the target's tasks that are stalled at this moment.  User space runs it now and then. */
#ifndef UTIL_BPF_SKEL_LOCK_STALLS_BPF_H
#define UTIL_BPF_SKEL_LOCK_STALLS_BPF_H

#include "blocked/remote.bpf.h"
#include "waiter.bpf.h"
#include "waits.bpf.h"

struct bpf_iter__task___stalls {
	struct task_struct *task;
} __core;

/* Summed over the samples: the tasks in a wait that the table will have, and the others */
__u64 lock_stalls_inside;
__u64 lock_stalls_outside;

static __always_inline bool lock_stalls__on_user_lock(struct task_struct *task)
{
	struct blocked_wait wait = {};
	struct blocked_call call;

	if (!blocked_syscall__read(task, &call))
		return false;
	if (call.nr != BLOCKED_NR_FUTEX)
		return blocked_call__locks_file(&call);

	blocked_futex__describe(&call, NULL, &wait);
	if (blocked_futex__is_ambiguous(&call))
		blocked_remote__futex(task, &call, &wait);
	return blocked_wait__is_user_lock(&wait);
}

SEC("iter.s/task")
int lock_sample_stalls(struct bpf_iter__task___stalls *ctx)
{
	struct task_struct *task = ctx->task;
	unsigned int state;

	if (!task)
		return 0;

	state = blocked_kernel__task(task)->__state;
	if (!state || !profile_target__has_task(task) ||
	    !profile_cpu__selected(((struct task_struct___profile *)task)->thread_info.cpu))
		return 0;
	if (profile_config.has_cgroups &&
	    !profile_cgroup__selected(profile_cgroup__of(profile_address(task))))
		return 0;

	if (lock_store__find(NULL, task->pid, 0))
		lock_stalls_inside++;
	else if (state & BLOCKED_TASK_INTERRUPTIBLE ? lock_stalls__on_user_lock(task) :
						      blocked_state__is_uninterruptible(state))
		lock_stalls_outside++;
	return 0;
}

#endif /* UTIL_BPF_SKEL_LOCK_STALLS_BPF_H */
