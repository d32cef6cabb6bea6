// SPDX-License-Identifier: GPL-2.0
/* perf test -w lockmix: ordinary programs that contend for many different locks. */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <net/if.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <linux/compiler.h>
#include <linux/io_uring.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "../../tests.h"

/* perf's own asm/unistd.h hides the system's. */
#ifndef __NR_io_uring_setup
#define __NR_io_uring_setup	425
#define __NR_io_uring_register	427
#endif

#define MAX_THREADS	64
#define FILE_BYTES	(4 << 20)
#define MAP_PAGES	64

struct mix;

struct load {
	const char	*name;
	void		(*step)(struct mix *mix, unsigned long n);
	const char	*help;
	int		(*open)(void);	/* makes the descriptor that the threads share */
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

static void socket_step(struct mix *mix, unsigned long n)
{
	int on = n & 1;

	if (setsockopt(mix->fd, SOL_SOCKET, SO_BROADCAST, &on, sizeof(on)))
		err(1, "lockmix: setsockopt");
}

static void rtnl_step(struct mix *mix, unsigned long n __maybe_unused)
{
	struct ifconf config = {};

	if (ioctl(mix->fd, SIOCGIFCONF, &config))
		err(1, "lockmix: SIOCGIFCONF");
}

/* This fails, but only once it has the ring's mutex. */
static void uring_step(struct mix *mix, unsigned long n __maybe_unused)
{
	syscall(__NR_io_uring_register, mix->fd, IORING_UNREGISTER_EVENTFD, NULL, 0);
}

static int open_file(void)
{
	char path[4096];
	int fd;

	snprintf(path, sizeof(path), "%s/lockmix.%d", getenv("TMPDIR") ?: "/tmp", getpid());
	fd = open(path, O_RDWR | O_CREAT | O_EXCL, 0600);
	if (fd < 0)
		err(1, "lockmix: %s", path);
	unlink(path);
	return fd;
}

static int open_socket(void)
{
	int fd = socket(AF_INET, SOCK_DGRAM, 0);

	if (fd < 0)
		err(1, "lockmix: socket");
	return fd;
}

/* From 127.0.0.1 to the same port of 127.0.0.2.  Nothing is sent. */
static int open_connected(void)
{
	struct sockaddr_in addr = { .sin_family = AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
	socklen_t size = sizeof(addr);
	int fd = open_socket();

	if (bind(fd, (void *)&addr, size) || getsockname(fd, (void *)&addr, &size))
		err(1, "lockmix: bind");
	addr.sin_addr.s_addr = htonl(INADDR_LOOPBACK + 1);
	if (connect(fd, (void *)&addr, size))
		err(1, "lockmix: connect");
	return fd;
}

static int open_ring(void)
{
	struct io_uring_params params = {};
	int fd = syscall(__NR_io_uring_setup, 1, &params);

	if (fd < 0)
		warn("lockmix: no io_uring");
	return fd;
}

static const struct load loads[] = {
	{ "writer", write_step, "write and pwrite one file in $TMPDIR, lockmix.PID", open_file },
	{ "mmap", mmap_step, "map, touch, protect and unmap memory", NULL },
	{ "fork", fork_step, "fork children that exit at once", NULL },
	{ "futex", futex_step, "wake each other through a condition variable", NULL },
	{ "sched", sched_step, "yield, and ask the scheduler about each other", NULL },
	{ "socket", socket_step, "set an option of one UDP socket", open_connected },
	{ "rtnl", rtnl_step, "count the addresses of the network interfaces", open_socket },
	{ "uring", uring_step, "unregister an eventfd from one io_uring", open_ring },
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

	mix.fd = load->open ? load->open() : -1;
	if (load->open && mix.fd < 0)
		return;

	mix.end_ns = now() + ms * NSEC_PER_MSEC;
	for (long i = 0; i < nr; i++) {
		if (pthread_create(&threads[i], NULL, work, &mix))
			errx(1, "lockmix: cannot start a thread");
	}
	for (long i = 0; i < nr; i++)
		pthread_join(threads[i], NULL);
	if (load->open)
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
