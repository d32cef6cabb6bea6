/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* Whether -p, --tid and -G select a task. */
#ifndef UTIL_BPF_SKEL_PROFILE_TARGET_BPF_H
#define UTIL_BPF_SKEL_PROFILE_TARGET_BPF_H

#include "cgroup.bpf.h"
#include "task.bpf.h"

/* The selected tasks: a bitmap by pid or tid in perf's PID namespace */
PROFILE_ARRAY(profile_task_set, __u64);

static __always_inline bool profile_target__has_id(__u32 id)
{
	__u64 *word = profile_at(&profile_task_set, id / 64);

	return word && (*word >> (id % 64) & 1);
}

/* Do -p and --tid select @task? */
static __always_inline bool profile_target__has_task(struct task_struct *task)
{
	if (profile_config.tasks == PROFILE_BY_PROCESS &&
	    !profile_target__has_id(profile_task__pid(task)))
		return false;
	return profile_config.tasks != PROFILE_BY_THREAD ||
	       profile_target__has_id(profile_task__tid(task));
}

/* @task is the current task. */
static __always_inline bool profile_target__selects(struct task_struct *task)
{
	if (!profile_target__has_task(task))
		return false;
	return !profile_config.has_cgroups ||
	       profile_cgroup__selected(profile_cgroup__of(bpf_get_current_task()));
}

/*
 * A new process is selected if its parent is.  Any other new task gets its bit cleared,
 * in case a selected task had its id before, so exits need no program.
 */
SEC("tp_btf/task_newtask")
int BPF_PROG(profile_new_task, struct task_struct *task)
{
	__u32 tid = profile_task__tid(task);
	__u64 *word = profile_at(&profile_task_set, tid / 64);
	__u64 bit = 1ULL << (tid % 64);

	if (!word)
		return 0;

	if (profile_config.follows_forks && task->pid == task->tgid &&
	    profile_target__has_id(profile_task__pid(bpf_get_current_task_btf())))
		__sync_fetch_and_or(word, bit);
	else if (*word & bit)
		__sync_fetch_and_and(word, ~bit);
	return 0;
}

#endif /* UTIL_BPF_SKEL_PROFILE_TARGET_BPF_H */
