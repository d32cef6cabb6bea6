/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* The waiting task: whether the target and the filters select it, and its part of the key. */
#ifndef UTIL_BPF_SKEL_LOCK_WAITER_BPF_H
#define UTIL_BPF_SKEL_LOCK_WAITER_BPF_H

#include "base.bpf.h"
#include "../profile/target.bpf.h"
#include "work.bpf.h"

static __always_inline bool lock_waiter__selected(struct task_struct *task, __u32 flags)
{
	if (lock_config.types && !(lock_config.types >> lock_flags__type(flags) & 1))
		return false;
	if (profile_config.has_cpus && !profile_cpu__selected(bpf_get_smp_processor_id()))
		return false;
	return profile_target__selects(task);
}

/* Fill in all of @key but the lock and the kernel stack, which start out empty. */
static __always_inline void lock_waiter__describe(void *ctx, struct task_struct *task, __u32 flags,
						  bool interrupt, __u32 context,
						  struct lock_key *key)
{
	key->type = lock_config.by_type ? lock_flags__type(flags) : 0;
	key->flags = 0;
	key->cpu = lock_config.by_cpu ? bpf_get_smp_processor_id() : 0;
	key->owner_tid = 0;
	key->stack = 0;

	if (lock_config.by_thread || lock_config.by_pid) {
		key->tid = lock_config.by_thread ? profile_task__tid(task) : 0;
		key->pid = lock_config.by_pid ? profile_task__pid(task) : 0;
	}
	if (lock_config.by_thread)
		profile_task__comm(task, key->thread);
	if (lock_config.by_process)
		profile_task__comm(profile_task__leader(task), key->process);
	if (lock_config.by_cgroup)
		key->cgroup = profile_cgroup__key(context);
	if (lock_config.by_work)
		key->work = lock_work__now(interrupt);
	if (lock_config.by_ustack)
		key->ustack = profile_stack__user(ctx, context);
	if (lock_config.share_rows) {
		key->owner[0] = 0;
		key->owner[1] = 0;
		key->owner_stack = 0;
		key->owner_process = 0;
		key->owner_ustack = 0;
	}
}

#endif /* UTIL_BPF_SKEL_LOCK_WAITER_BPF_H */
