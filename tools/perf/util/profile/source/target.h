/* SPDX-License-Identifier: GPL-2.0 */
/* The tasks whose events count: -a, -C, -p and --tid. */
#ifndef PERF_UTIL_PROFILE_SOURCE_TARGET_H
#define PERF_UTIL_PROFILE_SOURCE_TARGET_H

#include <stdbool.h>
#include <sys/types.h>

struct profile_cpus;

struct profile_task {
	pid_t	id;
	int	pidfd;		/* -1 unless a process is being watched */
};

struct profile_target {
	/* As typed */
	bool				system_wide;
	const char			*pid_list;
	const char			*tid_list;
	bool				children;	/* -p takes in existing descendants */

	const struct profile_cpus	*cpus;		/* NULL for all */
	struct profile_task		*tasks;		/* threads with @tid_list, else processes */
	size_t				nr_tasks;
	bool				with_others;	/* BPF lets the other tasks pass too */
	bool				only_command;	/* no option chooses: trace the workload */
};

/* Those that fail say why, and return a negative errno. */
int profile_target__parse(struct profile_target *target);
void profile_target__exit(struct profile_target *target);

bool profile_target__has_cpu(const struct profile_target *target, int cpu);
bool profile_target__has_task(const struct profile_target *target, pid_t pid, pid_t tid);

/* For BPF: check that the CPUs and tasks exist; later, ask whether all tasks have exited. */
int profile_target__watch(struct profile_target *target);
bool profile_target__gone(const struct profile_target *target);

#endif /* PERF_UTIL_PROFILE_SOURCE_TARGET_H */
