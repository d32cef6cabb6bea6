// SPDX-License-Identifier: GPL-2.0
/* Parses -p and --tid, and finds out whether those tasks exist and when they have exited. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
#include <linux/types.h>
#include <linux/zalloc.h>
#include "util/bpf_skel/profile/maps.h"
#include "util/cpumap.h"
#include "util/debug.h"
#include "util/profile/array.h"
#include "util/profile/parse.h"
#include "util/profile/source/cpus.h"
#include "util/profile/source/target.h"
#include "util/profile/table.h"

/* The same on all architectures but alpha and mips; perf's own unistd.h lacks it. */
#define SYSCALL_PIDFD_OPEN	434

static const char *task_option(const struct profile_target *target)
{
	return target->tid_list ? "--tid" : "-p";
}

static int add_task(const char *word, void *arg)
{
	struct profile_target *target = arg;
	struct profile_task *task;
	u64 id;

	if (profile_parse__number(task_option(target), word, 1, PROFILE_MAX_PIDS - 1, &id))
		return -EINVAL;

	task = profile_array__add(target->tasks, target->nr_tasks);
	if (!task)
		return profile__no_memory();

	*task = (struct profile_task) { .id = id, .pidfd = -1 };
	return 0;
}

int profile_target__parse(struct profile_target *target)
{
	const char *tasks = target->tid_list ?: target->pid_list;

	if (!!target->pid_list + !!target->tid_list + target->system_wide > 1) {
		pr_err("-a, -p and --tid each say whose events to count: give only one of them.\n");
		return -EINVAL;
	}

	if (target->children && target->tid_list) {
		pr_err("--children finds the descendants of processes: use -p in place of --tid.\n");
		return -EINVAL;
	}

	return tasks ? profile_parse__words(task_option(target), tasks, add_task, target) : 0;
}

void profile_target__exit(struct profile_target *target)
{
	for (size_t i = 0; i < target->nr_tasks; i++) {
		if (target->tasks[i].pidfd >= 0)
			close(target->tasks[i].pidfd);
	}
	zfree(&target->tasks);
}

bool profile_target__has_cpu(const struct profile_target *target, int cpu)
{
	return !target->cpus || profile_cpus__has(target->cpus, cpu);
}

bool profile_target__has_task(const struct profile_target *target, pid_t pid, pid_t tid)
{
	for (size_t i = 0; i < target->nr_tasks; i++) {
		if (target->tasks[i].id == (target->tid_list ? tid : pid))
			return true;
	}
	return !target->nr_tasks;
}

static bool exists(pid_t id)
{
	return !kill(id, 0) || errno != ESRCH;
}

int profile_target__watch(struct profile_target *target)
{
	int nr_cpus = cpu__max_cpu().cpu;

	if (target->cpus && target->cpus->last >= nr_cpus) {
		pr_err("-C: there is no CPU %d; this machine has CPUs 0 to %d.\n",
		       target->cpus->last, nr_cpus - 1);
		return -EINVAL;
	}

	for (size_t i = 0; i < target->nr_tasks; i++) {
		struct profile_task *task = &target->tasks[i];
		int err = 0;

		/* Unlike kill(), a pidfd knows that a zombie has exited. */
		if (!target->tid_list) {
			task->pidfd = syscall(SYSCALL_PIDFD_OPEN, task->id, 0);
			err = task->pidfd < 0 ? errno : 0;
		}

		if (!exists(task->id)) {
			pr_err("%s: there is no such %s as %d in this PID namespace.\n",
			       task_option(target), target->tid_list ? "thread" : "process",
			       task->id);
			return -ESRCH;
		}
		if (err == EINVAL || err == ENOENT) {
			pr_err("-p: %d is a thread, not a process. Use --tid.\n", task->id);
			return -EINVAL;
		}
	}
	return 0;
}

bool profile_target__gone(const struct profile_target *target)
{
	for (size_t i = 0; i < target->nr_tasks; i++) {
		struct pollfd exited = { .fd = target->tasks[i].pidfd, .events = POLLIN };

		if (exited.fd >= 0 ? poll(&exited, 1, 0) <= 0 : exists(target->tasks[i].id))
			return false;
	}
	return target->nr_tasks;
}
