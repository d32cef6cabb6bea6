// SPDX-License-Identifier: GPL-2.0
/* A contention_begin in perf.data: whether the target and the filters select it, and its key. */
#include <errno.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/profile/source/cgroups.h"
#include "util/lock/data.h"
#include "util/lock/names/names.h"
#include "util/lock/work.h"
#include "util/profile/source/data/stacks.h"
#include "util/profile/source/usyms.h"

int lock_data__check(const struct lock_opts *opts, struct data_reader *reader)
{
	const u32 stack_keys = LOCK_KEY(STACK) | LOCK_KEY(OWNER_STACK) | LOCK_USTACK_KEYS;
	const char *problem = NULL;

	if (opts->owners && !data_reader__has(reader, LOCK_EVENT_RELEASE) &&
	    !lock_type_filter__has_blocked(&opts->types))
		problem = "releases, which owners need. Use -b, or 'perf lock record --release'";
	else if ((opts->cgroups || (opts->keys & (LOCK_KEY(CGROUP) | LOCK_KEY(OWNER_CGROUP)))) &&
		 !data_reader__has_cgroups(reader, LOCK_EVENT_BEGIN))
		problem = "cgroups. Use -b, or 'perf lock record --all-cgroups'";
	else if ((opts->functions || (opts->profile.group_by && (opts->keys & stack_keys))) &&
		 !data_reader__has_stacks(reader, LOCK_EVENT_BEGIN))
		problem = "call chains. Use -b, or 'perf lock record'";

	if (problem)
		pr_err("The recording has no %s.\n", problem);
	return problem ? -EINVAL : 0;
}

bool lock_data__selects_task(struct lock_data *lock, const struct data_sample *sample)
{
	const struct lock_opts *opts = lock->opts;

	return profile_target__has_cpu(&opts->target, sample->cpu) &&
	       profile_target__has_task(&opts->target, sample->pid, sample->tid) &&
	       (!opts->cgroups ||
		profile_cgroup__among(data_reader__cgroup(lock->reader, sample), opts->cgroups));
}

int lock_data__selects(struct lock_data *lock, const struct data_sample *sample)
{
	const struct lock_opts *opts = lock->opts;

	if (!lock_type_filter__selects(&opts->types, sample->field[1]) ||
	    !lock_data__selects_task(lock, sample))
		return 0;
	return opts->locks ? lock_names__selects(lock->rows.names, sample->field[0]) : 1;
}

int lock_data__ustack(struct lock_data *lock, const struct data_sample *sample, __u64 *id)
{
	u64 ips[LOCK_MAX_STACK + 1];
	unsigned int nr = data_sample__user_stack(sample, ips, lock->opts->other_depth);

	if (nr)
		ips[nr++] = usyms__time(data_reader__usyms(lock->reader), sample->pid);
	return data_stacks__add(&lock->stacks, ips, nr, id) ? lock_out_of_memory() : 0;
}

static int describe_stack(struct lock_data *lock, const struct data_sample *sample,
			  struct lock_key *key)
{
	const struct lock_opts *opts = lock->opts;
	u64 ips[2 * LOCK_MAX_STACK + PROFILE_TRACE_LEAD];
	unsigned int skip = max(opts->stack_skip, 0);
	unsigned int depth = opts->depth, nr;
	int err = 0;

	if (lock_opts__names_locks(opts))
		depth = max(depth, (unsigned int)LOCK_NAME_FRAMES);

	if (depth) {
		nr = data_sample__kernel_stack(sample, ips, skip + depth + PROFILE_TRACE_LEAD);
		skip = min(skip, nr);
		err = data_stacks__add(&lock->stacks, ips + skip, nr - skip, &key->stack);
		key->flags |= LOCK_KEY_HAS_FRAMES;
	}
	return err ? lock_out_of_memory() : 0;
}

int lock_data__describe_task(struct lock_data *lock, const struct data_sample *sample,
			     struct lock_key *key)
{
	const struct lock_opts *opts = lock->opts;

	key->tid = sample->tid;
	lock_data__comm(lock, sample->pid, sample->tid, key->thread);

	if (opts->keys & LOCK_KEY(CPU))
		key->cpu = sample->cpu;
	if (opts->keys & (LOCK_KEY(PROCESS) | LOCK_KEY(USTACK)))
		key->pid = sample->pid;
	if (opts->keys & LOCK_KEY(PROCESS))
		lock_data__comm(lock, sample->pid, sample->pid, key->process);
	if (opts->keys & LOCK_KEY(CGROUP)) {
		const char *path = data_reader__cgroup(lock->reader, sample);

		key->cgroup = (uintptr_t)path;
	}
	if (opts->keys & LOCK_KEY(WORK))
		key->work = lock_work_data__now(lock->work, sample);
	return opts->keys & LOCK_KEY(USTACK) ? lock_data__ustack(lock, sample, &key->ustack) : 0;
}

int lock_data__describe(struct lock_data *lock, const struct data_sample *sample,
			struct lock_key *key)
{
	*key = (struct lock_key) { .type = lock_flags__type(sample->field[1]) };
	if (lock_opts__names_locks(lock->opts))
		key->addr = sample->field[0];
	return lock_data__describe_task(lock, sample, key) ?: describe_stack(lock, sample, key);
}
