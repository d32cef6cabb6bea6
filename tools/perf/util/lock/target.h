/* SPDX-License-Identifier: GPL-2.0 */
/* Whose waits to count: -a, -C, -p and --tid. */
#ifndef PERF_UTIL_LOCK_TARGET_H
#define PERF_UTIL_LOCK_TARGET_H

#include <stdbool.h>
#include <sys/types.h>

struct profile_cpus;

struct lock_task {
	pid_t	id;
	int	pidfd;		/* -1 unless a process is being watched */
};

struct lock_target {
	/* As typed */
	bool			system_wide;
	const char		*pid_list;
	const char		*tid_list;

	const struct profile_cpus *cpus;	/* NULL for all */
	struct lock_task	*tasks;		/* threads if tid_list is set, else processes */
	unsigned int		nr_tasks;
	bool			only_command;	/* no option says whose waits to count */
};

/* Those that fail say why, and return a negative errno. */
int lock_target__parse(struct lock_target *target);
void lock_target__exit(struct lock_target *target);

bool lock_target__has_cpu(const struct lock_target *target, int cpu);
bool lock_target__has_task(const struct lock_target *target, pid_t pid, pid_t tid);

/* Live: check that the CPUs and tasks exist, and tell later whether all tasks have exited. */
int lock_target__watch(struct lock_target *target);
bool lock_target__gone(const struct lock_target *target);

#endif /* PERF_UTIL_LOCK_TARGET_H */
