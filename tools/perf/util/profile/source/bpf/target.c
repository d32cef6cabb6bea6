// SPDX-License-Identifier: GPL-2.0
/* User space's side of bpf_skel/profile/target.bpf.h: the tasks of -p, --tid or the workload. */
#include <errno.h>
#include <bpf/libbpf.h>
#include "util/debug.h"
#include "util/profile/source/bpf/internal.h"
#include "util/profile/source/children.h"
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
	config->follows_forks = config->tasks == PROFILE_BY_PROCESS;
	if (bpf->target->with_others)
		config->tasks = PROFILE_ALL_TASKS;
}

/* profile_new_task may be changing the same word. */
static void add_task(pid_t id, void *set)
{
	__atomic_fetch_or((u64 *)set + id / 64, 1ULL << (id % 64), __ATOMIC_RELAXED);
}

int profile_bpf__add_children(struct profile_bpf *bpf)
{
	int nr;

	if (!bpf->task_set || !bpf->target->pid_list || !bpf->target->children)
		return 0;

	nr = profile_target__descendants(bpf->target, add_task, bpf->task_set);
	if (nr == -ENOMEM)
		pr_err("Out of memory.\n");
	else if (nr < 0)
		pr_err("--children needs the /proc of perf's PID namespace: mount it, or use -G.\n");
	return nr < 0 ? nr : 0;
}

int profile_bpf__fill_tasks(struct profile_bpf *bpf, pid_t workload)
{
	const struct profile_target *target = bpf->target;

	if (!bpf_program__autoload(fork_program(bpf)))
		return 0;

	bpf->task_set = profile_bpf__map(bpf, profile_bpf__find_map(bpf, "profile_task_set"));
	if (!bpf->task_set)
		return -ENOMEM;

	for (unsigned int i = 0; i < target->nr_tasks; i++)
		add_task(target->tasks[i].id, bpf->task_set);
	if (!target->nr_tasks)
		add_task(workload, bpf->task_set);

	if (target->pid_list && !target->children)
		bpf->children_left_out = profile_target__descendants(target, NULL, NULL);
	return profile_bpf__add_children(bpf);
}

bool profile_bpf__has_task(struct profile_bpf *bpf, pid_t pid, pid_t tid)
{
	u32 id = bpf->target->tid_list ? tid : pid;

	if (!bpf->task_set)
		return true;
	return id < PROFILE_MAX_PIDS && (bpf->task_set[id / 64] >> (id % 64) & 1);
}

int profile_bpf__note_forks(struct profile_bpf *bpf, struct profile *profile)
{
	int nr = bpf->children_left_out, err = 0;

	if (nr > 0) {
		err = profile__note(profile,
				    "-p leaves out %d child process%s from before the trace: add --children.",
				    nr, nr == 1 ? "" : "es");
	}
	if (err || !profile_bpf__skipped(fork_program(bpf)))
		return err;
	return profile__note(profile, "%s %s", "The kernel did not report some forks,",
			     "so children of the target may be missing. Use -a or -G.");
}
