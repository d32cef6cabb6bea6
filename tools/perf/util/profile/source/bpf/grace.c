// SPDX-License-Identifier: GPL-2.0
/*
 * Waiting for running BPF programs to return.  An update of a map of maps lasts
 * an RCU grace period; so does membarrier(), but it refuses on machines with
 * nohz_full CPUs.  The two maps are kept, as freeing them is work for a
 * workqueue, which perf kwork would report.
 *
 * While a CPU is stalled no grace period ends, and no signal ends the wait for
 * one.  To be able to give up, and to exit, perf leaves the wait to a child.
 */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/wait.h>
#include <bpf/bpf.h>
#include <linux/string.h>
#include <linux/time64.h>
#include "util/debug.h"
#include "util/profile/source/bpf/internal.h"
#include "util/time-utils.h"

static int complain(int err)
{
	char buf[STRERR_BUFSIZE];

	if (err >= 0)
		return 0;

	pr_err("Cannot wait for the BPF programs to return: %s.\n",
	       str_error_r(-err, buf, sizeof(buf)));
	return err;
}

int profile_grace__init(struct profile_grace *grace)
{
	LIBBPF_OPTS(bpf_map_create_opts, opts);

	grace->inner = bpf_map_create(BPF_MAP_TYPE_ARRAY, NULL, sizeof(u32), sizeof(u32), 1, NULL);
	if (grace->inner < 0)
		return complain(grace->inner);

	opts.inner_map_fd = grace->inner;
	grace->outer = bpf_map_create(BPF_MAP_TYPE_ARRAY_OF_MAPS, NULL, sizeof(u32), sizeof(u32), 1,
				      &opts);
	return complain(grace->outer);
}

void profile_grace__exit(struct profile_grace *grace)
{
	if (grace->outer >= 0)
		close(grace->outer);
	if (grace->inner >= 0)
		close(grace->inner);
}

static int update_outer(struct profile_grace *grace)
{
	u32 zero = 0;

	return bpf_map_update_elem(grace->outer, &zero, &grace->inner, BPF_ANY);
}

int profile_grace__wait(struct profile_grace *grace)
{
	return complain(update_outer(grace));
}

/*
 * The child must not hold up whoever reads perf's output.  It keeps the BPF
 * links, since the last close of one can wait for a grace period too.
 */
static void close_all_but_bpf(void)
{
	DIR *dir = opendir("/proc/self/fd");
	struct dirent *entry;

	while (dir && (entry = readdir(dir))) {
		int fd = strtol(entry->d_name, NULL, 10);
		char target[32] = "";

		if (readlinkat(dirfd(dir), entry->d_name, target, sizeof(target) - 1) > 0 &&
		    fd != dirfd(dir) && !strstarts(target, "anon_inode:bpf"))
			close(fd);
	}
	if (dir)
		closedir(dir);
}

/* Reap the child if it has ended, and put its result into *@err. */
static bool child_ended(struct profile_grace *grace, int *err)
{
	/* If SIGCHLD is ignored, waitpid() fails once the child has ended. */
	int status = 0;

	if (!waitpid(grace->child, &status, WNOHANG))
		return false;

	grace->child = 0;
	*err = WIFEXITED(status) ? -WEXITSTATUS(status) : -EINTR;
	return true;
}

int profile_grace__try_wait(struct profile_grace *grace)
{
	u64 deadline = rdclock() + PROFILE_STALL_SECONDS * NSEC_PER_SEC;
	pid_t child;
	int err;

	if (grace->child && !child_ended(grace, &err))
		return 1;

	child = fork();
	if (child < 0)
		return profile_grace__wait(grace);
	if (!child) {
		close_all_but_bpf();
		_exit(-update_outer(grace));
	}

	grace->child = child;
	while (!child_ended(grace, &err)) {
		if (rdclock() > deadline)
			return 1;
		usleep(USEC_PER_MSEC);
	}
	return complain(err);
}
