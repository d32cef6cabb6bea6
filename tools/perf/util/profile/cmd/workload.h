/* SPDX-License-Identifier: GPL-2.0 */
/* The command that runs while the trace does. */
#ifndef PERF_UTIL_PROFILE_CMD_WORKLOAD_H
#define PERF_UTIL_PROFILE_CMD_WORKLOAD_H

#include <stdbool.h>
#include <sys/types.h>

struct evlist;

struct profile_workload {
	struct evlist	*evlist;
	const char	*name;
	pid_t		pid;		/* -1 if there is none, or no longer */
	int		status;		/* as a shell would give it */
	bool		started;
	bool		never_ran;	/* exec failed */
};

/* Fork, and hold the child back.  @argv may be NULL.  @to_stderr moves its standard output. */
int profile_workload__prepare(struct profile_workload *workload, const char **argv,
			      bool to_stderr);
/* From here on the caller keeps SIGUSR1 blocked: it tells of a failed exec. */
int profile_workload__start(struct profile_workload *workload);
/* Reap the workload if it has exited.  Returns true only from the call that does so. */
bool profile_workload__ended(struct profile_workload *workload);
/* End the workload if it still runs; that does not count as its failure. */
void profile_workload__stop(struct profile_workload *workload);

#endif /* PERF_UTIL_PROFILE_CMD_WORKLOAD_H */
