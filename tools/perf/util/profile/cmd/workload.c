// SPDX-License-Identifier: GPL-2.0
/* Forks, starts and ends the workload, through perf's evlist. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <sys/wait.h>
#include "util/debug.h"
#include "util/evlist.h"
#include "util/profile/cmd/workload.h"
#include "util/target.h"

#define STOP_WAIT_MS	2000

/* The child sends exec's errno in SIGUSR1 only if there is a handler, which never runs. */
static void exec_failed(int signo __maybe_unused, siginfo_t *info __maybe_unused,
			void *context __maybe_unused)
{
}

int profile_workload__prepare(struct profile_workload *workload, const char **argv,
			      bool to_stderr)
{
	/* The BPF programs choose the tasks, so the evlist need not know of the child. */
	struct target target = { .system_wide = true };

	*workload = (struct profile_workload){ .pid = -1 };
	if (!argv)
		return 0;

	/* An ignored SIGCHLD is inherited, and makes the kernel discard the exit status. */
	signal(SIGCHLD, SIG_DFL);
	fflush(NULL);
	workload->name = argv[0];
	workload->evlist = evlist__new();
	if (!workload->evlist ||
	    evlist__prepare_workload(workload->evlist, &target, argv, to_stderr, exec_failed)) {
		pr_err("Cannot start a process for '%s'.\n", argv[0]);
		return -ECHILD;
	}
	workload->pid = evlist__workload_pid(workload->evlist);
	return 0;
}

int profile_workload__start(struct profile_workload *workload)
{
	struct sigaction ignore = { .sa_handler = SIG_IGN }, old;
	int ret;

	if (workload->pid < 0)
		return 0;
	/* The child may have been killed while it was held back. */
	sigaction(SIGPIPE, &ignore, &old);
	ret = evlist__start_workload(workload->evlist);
	sigaction(SIGPIPE, &old, NULL);
	workload->started = true;
	if (ret >= 0)
		return 0;
	pr_err("The process for '%s' ended before it could be run.\n", workload->name);
	return -ECHILD;
}

static int exec_errno(pid_t pid)
{
	static const struct timespec at_once;
	siginfo_t info;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGUSR1);
	if (sigtimedwait(&set, &info, &at_once) < 0 || info.si_pid != pid ||
	    info.si_code != SI_QUEUE)
		return 0;
	return info.si_value.sival_int;
}

bool profile_workload__ended(struct profile_workload *workload)
{
	int status = 0, err;

	if (workload->pid < 0 || !waitpid(workload->pid, &status, WNOHANG))
		return false;

	workload->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
	err = exec_errno(workload->pid);
	if (err) {
		pr_err("Cannot run '%s': %s.\n", workload->name, strerror(err));
		workload->status = err == ENOENT ? 127 : 126;
		workload->never_ran = true;
	}
	workload->pid = -1;
	return true;
}

void profile_workload__stop(struct profile_workload *workload)
{
	if (workload->pid >= 0 && !profile_workload__ended(workload)) {
		int waited = 0;

		kill(workload->pid, workload->started ? SIGTERM : SIGKILL);
		/* It may be stuck on the very lock that was being traced. */
		while (!profile_workload__ended(workload) && waited++ < STOP_WAIT_MS)
			usleep(1000);
		if (workload->pid >= 0 && !quiet)
			pr_warning("'%s' (%d) was told to end, but still runs.\n", workload->name,
				   workload->pid);
		if (!workload->never_ran)
			workload->status = 0;
	}
	if (workload->evlist)
		evlist__put(workload->evlist);
	workload->evlist = NULL;
	workload->pid = -1;
}
