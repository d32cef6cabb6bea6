// SPDX-License-Identifier: GPL-2.0
/* Hands the rows of all tasks to --why, and tells it which are the target's. */
#include "util/lock/bpf.h"
#include "util/lock/why/holders.h"
#include "util/lock/why/why.h"

static bool is_target(const union profile_value *key, void *arg)
{
	struct lock_bpf *lock = arg;

	return profile_bpf__has_task(lock->bpf, key[LOCK_M_PID].number, key[LOCK_M_TID].number) &&
	       profile_bpf__has_cgroup(lock->bpf, lock->opts->cgroups, key[LOCK_M_CGROUP].text);
}

int lock_bpf__explain(struct lock_bpf *lock, struct profile *profile)
{
	if (!lock->opts->why.on)
		return 0;
	return why_holders__find(profile) ?:
	       lock_why__explain(profile, &lock->opts->why, is_target, lock);
}
