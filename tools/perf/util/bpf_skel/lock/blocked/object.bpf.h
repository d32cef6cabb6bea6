/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* Turn a wait's kernel addresses, while they are good, into the words that key.h describes. */
#ifndef UTIL_BPF_SKEL_LOCK_BLOCKED_OBJECT_BPF_H
#define UTIL_BPF_SKEL_LOCK_BLOCKED_OBJECT_BPF_H

#include "../names/identify.bpf.h"
#include "task.bpf.h"
#include "variable.bpf.h"

#define BLOCKED_NO_QUOTA	(~0ULL)
#define BLOCKED_MAX_GROUPS	16

/* The first waiter's address and process, for each futex in a file */
PROFILE_ARRAY(blocked_futexes, struct lock_ident);

/* The id of @task's process, whose name is left in @comm.  The pid is a part of the id. */
static __always_inline __u64 blocked_object__process(struct task_struct *task, __u64 *comm)
{
	__u32 pid = profile_task__pid(task);

	profile_task__comm(profile_task__leader(task), comm);
	return (profile_mix(profile_mix(pid, comm[0]), comm[1]) | 1ULL << 63) >> 32 << 32 | pid;
}

static __always_inline __u64 blocked_object__text(struct blocked_entry *entry, __u64 text,
						  __u32 size)
{
	entry->name.ident.object = 0;
	if (text)
		lock_name__save(text, size, 0, &entry->name);
	return entry->name.ident.object;
}

/* Give @ident, that of a futex at @place in a file, the values of its first waiter. */
static __always_inline void blocked_object__share(struct lock_ident *ident, __u64 place)
{
	int slot = profile_slots__search(blocked_config.futex_slots, place);
	struct lock_ident *first = profile_at(&blocked_futexes, slot);

	if (first) {
		if (PEEK(first->object))
			*ident = *first;
		return;
	}

	slot = profile_slots__place(blocked_config.futex_slots, place);
	first = profile_at(&blocked_futexes, slot);
	if (first) {
		first->loc = ident->loc;
		__sync_lock_test_and_set(&first->object, ident->object);
	}
}

static __always_inline __u64 blocked_object__name(struct blocked_entry *entry,
						  const struct blocked_task *state, __u64 task)
{
	const struct blocked_wait *wait = &entry->wait;
	struct dentry___blocked *dentry = (void *)wait->object;

	/* The stack of such a sleep may yet show that the cgroup has throttled the task. */
	if (wait->type == LOCK_TYPE_SLEEP)
		return profile_cgroup__key_of(task, entry->context);
	if (wait->type == LOCK_TYPE_IO)
		return blocked_object__text(entry, state->device, LOCK_OBJECT_TEXT_LEN);

	switch (wait->object_kind) {
	case BLOCKED_OBJECT_TEXT:
		return blocked_object__text(entry, wait->object, LOCK_OBJECT_TEXT_LEN);
	case BLOCKED_OBJECT_DENTRY:
		return blocked_object__text(entry, (__u64)BPF_CORE_READ(dentry, d_name.name),
					    BPF_CORE_READ(dentry, d_name.len));
	case BLOCKED_OBJECT_SOCK:
		lock_name__socket(wait->object, &entry->name);
		return entry->name.ident.object;
	}
	return 0;
}

/* Set the lock and the object of @state, which are zeros or its process, from @entry's wait. */
__noinline int blocked_object__identify(struct blocked_entry *entry, struct blocked_task *state,
					__u64 task)
{
	struct blocked_wait *wait;

	if (!blocked_config.names || !entry || !state)
		return 0;

	wait = &entry->wait;
	if (lock_type__is_futex(wait->type)) {
		state->ident.loc = wait->addr;
		if (wait->detail)
			blocked_object__share(&state->ident, wait->detail);
		state->addr = state->ident.loc;
		if (state->ident.loc)
			blocked_futex__announce(&state->ident);
		return 0;
	}

	state->addr = wait->addr;
	state->ident.loc = wait->detail;
	if (wait->type == LOCK_TYPE_SLEEP && wait->addr) {
		/* A wait queue starts with its spinlock. */
		lock_name__renew(&entry->name, wait->addr, LOCK_KIND_SPIN);
		state->ident = entry->name.ident;
	} else if (lock_name_cfg.object && wait->object_kind != BLOCKED_OBJECT_PROCESS) {
		state->ident.object = blocked_object__name(entry, state, task);
	}
	return 0;
}

/* Make @entry's wait that of @task. */
static __always_inline void blocked_object__set(struct blocked_entry *entry,
						struct task_struct *task,
						struct blocked_task *state)
{
	const struct blocked_wait *wait = &entry->wait;
	__u64 process = 0, comm[2] = {};
	bool same_type = state->type == wait->type;

	state->type = wait->type;
	if (!blocked_config.names)
		return;

	if (wait->object_kind == BLOCKED_OBJECT_PROCESS) {
		process = blocked_object__process(task, comm);
		/* A thread that switches often mostly sleeps on the same futex again. */
		if (same_type && state->ident.object == process && state->addr == wait->addr &&
		    !wait->detail && state->generation == profile_generation())
			return;
	}

	state->addr = 0;
	state->ident.loc = 0;
	state->ident.object = process;
	state->generation = profile_generation();
	if (state->type == LOCK_TYPE_IDLE || !(blocked_config.types >> (state->type & 63) & 1))
		return;

	if (process)
		profile_interned__save(process, comm, sizeof(comm));
	blocked_object__identify(entry, state, profile_address(task));
}

/* Set the object of @entry's key to the cgroup whose quota has throttled @cfs_rq. */
__noinline int blocked_object__quota(struct blocked_entry *entry, __u64 cfs_rq, __u64 task)
{
	struct task_group___blocked *group, *up;
	struct cgroup___blocked *cgroup;

	if (!entry || !lock_name_cfg.object ||
	    !bpf_core_field_exists(struct task_group___blocked, cfs_bandwidth.quota))
		return 0;

	group = BPF_CORE_READ((struct cfs_rq___blocked *)cfs_rq, tg);
	up = group;
#pragma unroll
	for (int i = 0; i < BLOCKED_MAX_GROUPS; i++) {
		if (BPF_CORE_READ(up, cfs_bandwidth.quota) != BLOCKED_NO_QUOTA &&
		    BPF_CORE_READ(up, cfs_bandwidth.nr_throttled)) {
			group = up;
			break;
		}
		up = BPF_CORE_READ(up, parent);
		if (!up)
			break;
	}

	/* Ids are unique only within a hierarchy, so in another one go by the last name. */
	cgroup = BPF_CORE_READ(group, css.cgroup);
	if (BPF_CORE_READ(cgroup, root) ==
	    BPF_CORE_READ((struct cgroup___blocked *)profile_cgroup__of(task), root)) {
		entry->key.ident.object = profile_cgroup__intern((__u64)cgroup, entry->context);
	} else {
		__u64 name = (__u64)BPF_CORE_READ((struct cgroup___profile *)cgroup, kn, name);

		entry->key.ident.loc = true;
		entry->key.ident.object = blocked_object__text(entry, name, LOCK_OBJECT_LEN);
	}
	return 0;
}

#endif /* UTIL_BPF_SKEL_LOCK_BLOCKED_OBJECT_BPF_H */
