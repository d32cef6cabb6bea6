// SPDX-License-Identifier: GPL-2.0
/* Closed standard descriptors, and the limit on open files. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <sys/resource.h>
#include "util/debug.h"
#include "util/profile/descriptors.h"
#include "util/rlimit.h"

/* An O_PATH descriptor can be neither read nor written, just as a closed one. */
int profile_fds__hold_standard(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		if (fcntl(fd, F_GETFD) < 0 && open("/", O_PATH | O_CLOEXEC) < 0) {
			int err = errno;

			pr_err("Cannot hold the place of descriptor %d: %s.\n", fd, strerror(err));
			return -err;
		}
	}
	return 0;
}

bool profile_fds__is_closed(int fd)
{
	int flags = fcntl(fd, F_GETFL);

	return flags < 0 || (flags & O_PATH);
}

/* The number of descriptors that are free, but no more than @enough. */
static unsigned int count_free(unsigned int enough, struct rlimit *limit)
{
	unsigned int nr = 0;

	if (getrlimit(RLIMIT_NOFILE, limit))
		return enough;
	for (int fd = 0; (rlim_t)fd < limit->rlim_cur && nr < enough; fd++)
		nr += fcntl(fd, F_GETFD) < 0;
	return nr;
}

/*
 * libbpf's feature probes and perf's symbol tables take EMFILE for a feature or
 * a file that is missing.  They would blame the kernel, or go on without names.
 */
int profile_fds__reserve(unsigned int needed, unsigned int wanted)
{
	enum rlimit_action action = NO_CHANGE;
	struct rlimit limit;
	unsigned int nr;

	do {
		nr = count_free(wanted, &limit);
	} while (nr < wanted && rlimit__increase_nofile(&action));
	if (nr >= needed)
		return 0;

	pr_err("Too many open files: the limit is %llu. Raise it to %llu or more with 'ulimit -n'.\n",
	       (unsigned long long)limit.rlim_cur,
	       (unsigned long long)limit.rlim_cur + wanted - nr);
	return -EMFILE;
}
