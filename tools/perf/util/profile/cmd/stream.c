// SPDX-License-Identifier: GPL-2.0
/*
 * A trace blocks the signals that end it, so they do not interrupt a write to a
 * full pipe or a stopped terminal; a timer does.  O_NONBLOCK is no way out, as
 * it would also apply to the other processes that share the open file.
 */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>
#include <sys/time.h>
#include <linux/kernel.h>
#include "util/profile/cmd/stream.h"

#define TICK_US		250000
/* How long the reader may take nothing, once a signal has asked for the end */
#define MAX_IDLE_TICKS	8

static void tick(int signo __maybe_unused)
{
}

static bool is_end_pending(void)
{
	sigset_t set;

	return !sigpending(&set) && (sigismember(&set, SIGINT) || sigismember(&set, SIGTERM) ||
				     sigismember(&set, SIGHUP));
}

static int write_all(int fd, const char *data, size_t len)
{
	int idle_ticks = 0;

	while (len) {
		struct pollfd room = { .fd = fd, .events = POLLOUT };
		ssize_t done = write(fd, data, len);

		if (done < 0 && errno == EAGAIN && poll(&room, 1, -1) > 0)
			continue;
		if (done >= 0) {
			data += done;
			len -= done;
			idle_ticks = 0;
		} else if (errno != EINTR) {
			return -errno;
		} else if (is_end_pending() && ++idle_ticks == MAX_IDLE_TICKS) {
			return -ECANCELED;
		}
	}
	return 0;
}

int profile_stream__write(int fd, const void *data, size_t len)
{
	const struct itimerval ticks = { { .tv_usec = TICK_US }, { .tv_usec = TICK_US } };
	const struct sigaction ignore = { .sa_handler = SIG_IGN }, wake = { .sa_handler = tick };
	struct sigaction old_pipe, old_size, old_alarm;
	struct itimerval old_timer;
	int err;

	fflush(stdout);
	sigaction(SIGPIPE, &ignore, &old_pipe);
	sigaction(SIGXFSZ, &ignore, &old_size);
	sigaction(SIGALRM, &wake, &old_alarm);
	setitimer(ITIMER_REAL, &ticks, &old_timer);

	err = write_all(fd, data, len);

	setitimer(ITIMER_REAL, &old_timer, NULL);
	sigaction(SIGALRM, &old_alarm, NULL);
	sigaction(SIGXFSZ, &old_size, NULL);
	sigaction(SIGPIPE, &old_pipe, NULL);
	return err;
}

void profile_stream__printf(int fd, const char *fmt, ...)
{
	char text[8192];
	va_list args;
	int len;

	va_start(args, fmt);
	len = vscnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	profile_stream__write(fd, text, len);
}
