/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* An owner's process, cgroup and user stack.  Each is interned, and 0 if no key needs it. */
#ifndef UTIL_BPF_SKEL_LOCK_OWNER_PROCESS_BPF_H
#define UTIL_BPF_SKEL_LOCK_OWNER_PROCESS_BPF_H

#include "../base.bpf.h"
#include "../../profile/cgroup.bpf.h"

__noinline __u64 lock_process__save(__u64 task, __u64 cgroup_id)
{
	struct lock_process process = { .cgroup = cgroup_id };
	__u64 id;

	if (lock_config.by_owner_process) {
		struct task_struct *leader = profile_read((struct task_struct___profile *)task,
							  group_leader);

		process.pid = profile_task__tid_at((__u64)leader);
		bpf_core_read(process.comm, sizeof(process.comm), &leader->comm);
	}

	id = profile_mix(profile_mix(sizeof(process), process.pid), process.cgroup);
	id = profile_mix(profile_mix(id, process.comm[0]), process.comm[1]);
	return profile_interned__save(id | 1, &process, sizeof(process));
}

/* Intern the lock_process of the task at @task, which may be a stale pointer. */
static __always_inline __u64 lock_holder__process(__u64 task, __u32 context)
{
	if (lock_config.by_owner_cgroup)
		return lock_process__save(task, profile_cgroup__key_of(task, context));
	return lock_config.by_owner_process ? lock_process__save(task, 0) : 0;
}

/* Only the current task's user stack can be read. */
static __always_inline __u64 lock_holder__ustack(void *ctx, __u32 context)
{
	return lock_config.by_owner_ustack ? profile_stack__user(ctx, context) : 0;
}

#endif /* UTIL_BPF_SKEL_LOCK_OWNER_PROCESS_BPF_H */
