/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* The waiting task: whether the target and the filters select it, and its part of the key. */
#ifndef UTIL_BPF_SKEL_LOCK_WAITER_BPF_H
#define UTIL_BPF_SKEL_LOCK_WAITER_BPF_H

#include "base.bpf.h"
#include "../profile/cgroup.bpf.h"
#include "work.bpf.h"

/* The traced tasks: a bitmap by pid or tid in perf's PID namespace */
PROFILE_ARRAY(lock_task_set, __u64);

static __always_inline bool lock_set__has(void *set, __u32 nr)
{
	__u64 *word = profile_at(set, nr / 64);

	return word && (*word >> (nr % 64) & 1);
}

static __always_inline bool lock_waiter__selected(struct task_struct *task, __u32 flags)
{
	if (lock_config.types && !(lock_config.types >> lock_flags__type(flags) & 1))
		return false;
	if (profile_config.has_cpus && !profile_cpu__selected(bpf_get_smp_processor_id()))
		return false;
	if (lock_config.tasks == LOCK_BY_PROCESS &&
	    !lock_set__has(&lock_task_set, profile_task__pid(task)))
		return false;
	if (lock_config.tasks == LOCK_BY_THREAD &&
	    !lock_set__has(&lock_task_set, profile_task__tid(task)))
		return false;
	return !profile_config.has_cgroups ||
	       profile_cgroup__selected(profile_cgroup__of(bpf_get_current_task()));
}

/*
 * A new process is traced if its parent is.  Any other new task gets its bit cleared,
 * in case a traced task had its id before, so exits need no program.
 */
SEC("tp_btf/task_newtask")
int BPF_PROG(lock_new_task, struct task_struct *task)
{
	__u32 tid = profile_task__tid(task);
	__u64 *word = profile_at(&lock_task_set, tid / 64);
	__u64 bit = 1ULL << (tid % 64);

	if (!word)
		return 0;

	if (lock_config.tasks == LOCK_BY_PROCESS && task->pid == task->tgid &&
	    lock_set__has(&lock_task_set, profile_task__pid(bpf_get_current_task_btf())))
		__sync_fetch_and_or(word, bit);
	else if (*word & bit)
		__sync_fetch_and_and(word, ~bit);
	return 0;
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
	}
}

#endif /* UTIL_BPF_SKEL_LOCK_WAITER_BPF_H */
