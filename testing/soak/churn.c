// SPDX-License-Identifier: GPL-2.0
/*
 * churn FILE: processes that wait for a mutex and for FILE's flock, and arm timers.  The soak
 * test makes a new program of each copy, by replacing "churn_000000" in it.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>
#include <sys/file.h>
#include <sys/wait.h>

#define PROCESSES	8
#define HOLD_US		50000

static pthread_mutex_t churn_000000_mutex = PTHREAD_MUTEX_INITIALIZER;

/* A C library without frame pointers hides its caller from a user stack, but not that one's. */
static void call(int (*function)(pthread_mutex_t *mutex))
{
	function(&churn_000000_mutex);
}

static void *churn_000000_waiter(void *unused)
{
	call(pthread_mutex_lock);
	return unused;
}

/* Holds the mutex while it waits for the file. */
static int churn_000000_owner(const char *path)
{
	int fd = open(path, O_RDONLY);
	pthread_t waiter;

	call(pthread_mutex_lock);
	if (pthread_create(&waiter, NULL, churn_000000_waiter, NULL) || flock(fd, LOCK_SH))
		errx(1, "cannot wait for %s", path);
	usleep(HOLD_US);
	call(pthread_mutex_unlock);
	return pthread_join(waiter, NULL);
}

int main(int argc, char **argv)
{
	int fd = argc == 2 ? open(argv[1], O_RDONLY | O_CREAT, 0600) : -1;
	int status, failed = 0;

	if (flock(fd, LOCK_EX))
		err(1, "cannot lock the file");
	for (int i = 0; i < PROCESSES; i++) {
		pid_t pid = fork();

		if (pid < 0)
			err(1, "fork");
		if (!pid)
			return churn_000000_owner(argv[1]);
	}
	usleep(HOLD_US);
	flock(fd, LOCK_UN);
	while (wait(&status) > 0)
		failed |= status;
	return !!failed;
}
