// SPDX-License-Identifier: GPL-2.0
/*
 * A loop device, a cgroup or a semaphore outlasts the process that made it.  So another
 * process removes it when the load ends, even if that is by an error or by SIGKILL.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <linux/time64.h>
#include "lockwait.h"

/* The load's other processes, or udev, may still be using it. */
#define BUSY_TIMEOUT_NS	(60 * NSEC_PER_SEC)

static __noreturn void clean_up(int fd, int (*remove)(void *arg), void *arg)
{
	u64 deadline;
	char byte;

	setsid();
	prctl(PR_SET_NAME, "lw-janitor");
	while (read(fd, &byte, 1) < 0 && errno == EINTR)
		;
	deadline = lockwait__now() + BUSY_TIMEOUT_NS;
	while (remove(arg) < 0) {
		if (errno != EBUSY || lockwait__now() > deadline) {
			warn("lockwait: cannot clean up");
			_exit(1);
		}
		lockwait__sleep_us(1000);
	}
	_exit(0);
}

/* Call it once, before the load has opened anything.  @arg is copied as it is now. */
void stage__remove_later(struct stage *stage, int (*remove)(void *arg), void *arg)
{
	int fds[2];

	lockwait__must(pipe2(fds, O_CLOEXEC), "pipe");
	stage->janitor = lockwait__must(fork(), "fork");
	if (!stage->janitor) {
		close(fds[1]);
		clean_up(fds[0], remove, arg);
	}
	close(fds[0]);
	stage->janitor_fd = fds[1];
}

void stage__await_janitor(struct stage *stage)
{
	int status;

	if (!stage->janitor)
		return;
	close(stage->janitor_fd);
	lockwait__must(waitpid(stage->janitor, &status, 0), "waitpid");
	if (status)
		errx(1, "lockwait: %s: something is left behind", stage->load);
}
