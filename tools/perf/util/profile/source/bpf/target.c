// SPDX-License-Identifier: GPL-2.0
/* User space's side of bpf_skel/profile/target.bpf.h: the tasks of -p, --tid or the workload. */
#include <errno.h>
#include <bpf/libbpf.h>
#include "util/profile/source/bpf/internal.h"
#include "util/profile/source/target.h"

static struct bpf_program *fork_program(struct profile_bpf *bpf)
{
	return bpf_object__find_program_by_name(*bpf->setup.skeleton->obj, "profile_new_task");
}

void profile_bpf__configure_tasks(struct profile_bpf *bpf)
{
	struct profile_config *config = bpf->setup.config;

	if (bpf->target->tid_list)
		config->tasks = PROFILE_BY_THREAD;
	else if (bpf->target->pid_list || bpf->target->only_command)
		config->tasks = PROFILE_BY_PROCESS;

	profile_bpf__size_map(profile_bpf__find_map(bpf, "profile_task_set"),
			      config->tasks ? PROFILE_MAX_PIDS / 64 : 0);
	bpf_program__set_autoload(fork_program(bpf), config->tasks);
}

static void add_task(struct profile_bpf *bpf, unsigned int id)
{
	bpf->task_set[id / 64] |= 1ULL << (id % 64);
}

int profile_bpf__fill_tasks(struct profile_bpf *bpf, pid_t workload)
{
	const struct profile_target *target = bpf->target;

	if (!bpf->setup.config->tasks)
		return 0;

	bpf->task_set = profile_bpf__map(bpf, profile_bpf__find_map(bpf, "profile_task_set"));
	if (!bpf->task_set)
		return -ENOMEM;

	for (unsigned int i = 0; i < target->nr_tasks; i++)
		add_task(bpf, target->tasks[i].id);
	if (!target->nr_tasks)
		add_task(bpf, workload);
	return 0;
}

bool profile_bpf__has_task(struct profile_bpf *bpf, pid_t pid, pid_t tid)
{
	u32 id = bpf->setup.config->tasks == PROFILE_BY_THREAD ? tid : pid;

	if (!bpf->task_set)
		return true;
	return id < PROFILE_MAX_PIDS && (bpf->task_set[id / 64] >> (id % 64) & 1);
}

int profile_bpf__note_forks(struct profile_bpf *bpf, struct profile *profile)
{
	if (!profile_bpf__skipped(fork_program(bpf)))
		return 0;
	return profile__note(profile, "%s %s", "The kernel did not report some forks,",
			     "so children of the target may be missing. Use -a or -G.");
}
