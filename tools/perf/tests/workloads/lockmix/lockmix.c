// SPDX-License-Identifier: GPL-2.0
/* perf test -w lockmix: ordinary programs that contend for many different locks. */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "../../tests.h"

#define MAX_THREADS	64
#define FILE_BYTES	(4 << 20)
#define MAP_PAGES	64

struct mix;

struct load {
	const char	*name;
	void		(*step)(struct mix *mix, unsigned long n);
	const char	*help;
};

struct mix {
	const struct load	*load;
	u64			end_ns;
	int			fd;
	pid_t			tids[MAX_THREADS];	/* 0 stands for whoever asks */
	unsigned int		nr_tids;
	pthread_mutex_t		mutex;
	pthread_cond_t		cond;
};

static u64 now(void)
{
	struct timespec ts;

	clock_gettime(CLOCK_MONOTONIC, &ts);
	return ts.tv_sec * NSEC_PER_SEC + ts.tv_nsec;
}

static void write_step(struct mix *mix, unsigned long n)
{
	static const char block[4096];

	if (n % (FILE_BYTES / sizeof(block)) == 0)
		lseek(mix->fd, 0, SEEK_SET);
	if (write(mix->fd, block, sizeof(block)) < 0 ||
	    pwrite(mix->fd, block, sizeof(block), n * sizeof(block) % FILE_BYTES) < 0)
		err(1, "lockmix: write");
}

static void mmap_step(struct mix *mix __maybe_unused, unsigned long n __maybe_unused)
{
	size_t page = sysconf(_SC_PAGESIZE), size = MAP_PAGES * page;
	char *map = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (map == MAP_FAILED)
		err(1, "lockmix: mmap");
	for (size_t offset = 0; offset < size; offset += page)
		map[offset] = 1;
	mprotect(map, size / 2, PROT_READ);
	munmap(map, size);
}

static void fork_step(struct mix *mix __maybe_unused, unsigned long n __maybe_unused)
{
	pid_t child = fork();

	if (!child)
		_exit(0);
	if (child < 0 || waitpid(child, NULL, 0) < 0)
		err(1, "lockmix: fork");
}

static void futex_step(struct mix *mix, unsigned long n __maybe_unused)
{
	struct timespec soon;

	clock_gettime(CLOCK_REALTIME, &soon);
	soon.tv_nsec = min(soon.tv_nsec + 100000L, 999999999L);

	pthread_mutex_lock(&mix->mutex);
	pthread_cond_broadcast(&mix->cond);
	pthread_cond_timedwait(&mix->cond, &mix->mutex, &soon);
	pthread_mutex_unlock(&mix->mutex);
}

/* Yielding takes the lock of this CPU's run queue, and asking about a thread that of its CPU. */
static void sched_step(struct mix *mix, unsigned long n)
{
	struct timespec interval;

	if (!n)
		mix->tids[__sync_fetch_and_add(&mix->nr_tids, 1)] = syscall(SYS_gettid);
	n %= READ_ONCE(mix->nr_tids);
	sched_rr_get_interval(READ_ONCE(mix->tids[n]), &interval);
	sched_yield();
}

static const struct load loads[] = {
	{ "writer",	write_step,	"write and pwrite one file in $TMPDIR, lockmix.PID" },
	{ "mmap",	mmap_step,	"map, touch, protect and unmap memory" },
	{ "fork",	fork_step,	"fork children that exit at once" },
	{ "futex",	futex_step,	"wake each other through a condition variable" },
	{ "sched",	sched_step,	"yield, and ask the scheduler about each other" },
};

static void *work(void *arg)
{
	struct mix *mix = arg;

	for (unsigned long n = 0; now() < mix->end_ns; n++)
		mix->load->step(mix, n);
	return NULL;
}

static void run(const struct load *load, long ms)
{
	long nr = min(2 * sysconf(_SC_NPROCESSORS_ONLN), (long)MAX_THREADS);
	struct mix mix = {
		.load	= load,
		.mutex	= PTHREAD_MUTEX_INITIALIZER,
		.cond	= PTHREAD_COND_INITIALIZER,
	};
	pthread_t threads[MAX_THREADS];
	char path[4096];

	snprintf(path, sizeof(path), "%s/lockmix.%d", getenv("TMPDIR") ?: "/tmp", getpid());
	mix.fd = open(path, O_RDWR | O_CREAT | O_EXCL, 0600);
	if (mix.fd < 0)
		err(1, "lockmix: %s", path);
	unlink(path);

	mix.end_ns = now() + ms * NSEC_PER_MSEC;
	for (long i = 0; i < nr; i++) {
		if (pthread_create(&threads[i], NULL, work, &mix))
			errx(1, "lockmix: cannot start a thread");
	}
	for (long i = 0; i < nr; i++)
		pthread_join(threads[i], NULL);
	close(mix.fd);
}

static const struct load *find_load(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(loads); i++) {
		if (!strcmp(loads[i].name, name))
			return &loads[i];
	}
	return NULL;
}

static int usage_error(void)
{
	fputs("Usage: perf test -w lockmix MS LOAD...\n\n"
	      "Runs each load for MS milliseconds, in two threads per CPU.\n\n", stderr);
	for (size_t i = 0; i < ARRAY_SIZE(loads); i++)
		fprintf(stderr, "  %-8s%s\n", loads[i].name, loads[i].help);
	return 1;
}

static int lockmix(int argc, const char **argv)
{
	char *end = NULL;
	long ms = argc > 1 ? strtol(argv[0], &end, 10) : 0;
	bool good = ms > 0 && ms <= 600000 && !*end;

	for (int i = 1; i < argc; i++)
		good = good && find_load(argv[i]);

	if (!good)
		return usage_error();

	prctl(PR_SET_NAME, __func__);
	for (int i = 1; i < argc; i++)
		run(find_load(argv[i]), ms);
	return 0;
}

DEFINE_WORKLOAD(lockmix);
