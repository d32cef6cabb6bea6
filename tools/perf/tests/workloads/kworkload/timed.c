// SPDX-License-Identifier: GPL-2.0
/* Loads that hold work up, and bound its delay or its runtime with their own clock. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>
#include <linux/time64.h>
#include "kworkload.h"

/* Much longer than the one jiffy by which delayed_fput is put off. */
#define REQUEUE_US	100000

/* Per-CPU work cannot start while a real-time thread spins there. */
void kworkload__late(struct kworkload *load)
{
	int fd = kworkload__must(memfd_create("kworkload", 0), "memfd_create");
	struct iocb request = { .aio_lio_opcode = IOCB_CMD_FSYNC, .aio_fildes = fd };
	struct sched_param fifo = { .sched_priority = 1 }, normal = {};
	aio_context_t aio = kworkload__aio_new(load->items);
	u64 first, last, now;
	cpu_set_t all, one;
	long done = 0;

	kworkload__must(sched_getaffinity(0, sizeof(all), &all), "sched_getaffinity");
	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	kworkload__must(sched_setaffinity(0, sizeof(one), &one), "sched_setaffinity");
	kworkload__must(sched_setscheduler(0, SCHED_FIFO, &fifo), "SCHED_FIFO");

	first = lockwait__now();
	for (long i = 0; i < load->items; i++)
		kworkload__aio_submit(aio, &request);
	last = lockwait__now();

	/* The scheduler may let a starved worker in early: count only while none is done. */
	do {
		now = lockwait__now();
		done = kworkload__aio_reap(aio, 0, 1);
		if (!done)
			load->min_ns = now - last;
	} while (!done && now - last < (u64)load->hold_ms * NSEC_PER_MSEC);

	kworkload__must(sched_setscheduler(0, SCHED_OTHER, &normal), "SCHED_OTHER");
	while (done < load->items)
		done += kworkload__aio_reap(aio, 1, load->items - done);
	load->max_ns = lockwait__now() - first;

	kworkload__must(sched_setaffinity(0, sizeof(all), &all), "sched_setaffinity");
	syscall(__NR_io_destroy, aio);
	close(fd);
}

struct holder {
	int	socket[2];
	int	pipe[2];
	char	stat[64];	/* the path of its thread's, once that runs */
	bool	started;
};

/* splice() keeps the pipe's lock while it waits for the socket. */
static void *holder__run(void *arg)
{
	struct holder *holder = arg;
	char self[40] = "";

	kworkload__must(readlink("/proc/thread-self", self, sizeof(self) - 1), "/proc/thread-self");
	snprintf(holder->stat, sizeof(holder->stat), "/proc/%s/stat", self);
	__atomic_store_n(&holder->started, true, __ATOMIC_RELEASE);
	kworkload__must(splice(holder->socket[0], NULL, holder->pipe[1], NULL, 1, 0), "splice");
	return NULL;
}

static bool holder__sleeps(const struct holder *holder)
{
	char stat[128] = "";
	int fd;

	if (!__atomic_load_n(&holder->started, __ATOMIC_ACQUIRE))
		return false;
	fd = kworkload__must(open(holder->stat, O_RDONLY), holder->stat);
	kworkload__must(read(fd, stat, sizeof(stat) - 1), holder->stat);
	close(fd);
	return strstr(stat, ") S ");
}

/* Leave the last reference to @fd to a worker, which hands it on to delayed_fput. */
static void close_in_worker(aio_context_t aio, int fd)
{
	struct iocb request = {
		.aio_lio_opcode = IOCB_CMD_POLL, .aio_fildes = fd, .aio_buf = POLLPRI,
	};
	struct io_event event;

	kworkload__aio_submit(aio, &request);
	close(fd);
	if (syscall(__NR_io_cancel, aio, &request, &event) < 0 && errno != EINPROGRESS)
		err(1, "kworkload: io_cancel");
	kworkload__aio_reap(aio, 1, 1);
}

void kworkload__blocked(struct kworkload *load)
{
	aio_context_t aio = kworkload__aio_new(2);
	struct holder holder = {};
	struct pollfd no_reader;
	u64 before, inside;
	pthread_t thread;
	int other[2];

	kworkload__must(socketpair(AF_UNIX, SOCK_STREAM, 0, holder.socket), "socketpair");
	kworkload__must(pipe(holder.pipe), "pipe");
	kworkload__must(flock(holder.pipe[0], LOCK_EX), "flock");
	errno = pthread_create(&thread, NULL, holder__run, &holder);
	if (errno)
		err(1, "kworkload: pthread_create");
	while (!holder__sleeps(&holder))
		lockwait__sleep_us(1000);

	/* The item drops the file's flock, and then needs the pipe's lock to release it. */
	before = lockwait__now();
	close_in_worker(aio, holder.pipe[0]);
	kworkload__must(flock(holder.pipe[1], LOCK_EX), "flock");
	kworkload__await_asleep("*pipe*");
	inside = lockwait__now();

	if (load->items > 1) {
		kworkload__must(pipe(other), "pipe");
		close_in_worker(aio, other[0]);
		close(other[1]);
		lockwait__sleep_us(REQUEUE_US);
	}
	if (load->ready)
		close(kworkload__must(creat(load->ready, 0644), load->ready));
	if (load->until)
		lockwait__await_file(load->until);
	lockwait__sleep_us(load->hold_ms * USEC_PER_MSEC);

	load->min_ns = lockwait__now() - inside;
	kworkload__must(write(holder.socket[1], "x", 1), "write");
	pthread_join(thread, NULL);
	no_reader = (struct pollfd){ .fd = holder.pipe[1] };
	kworkload__must(poll(&no_reader, 1, -1), "poll");
	kworkload__settle();
	load->max_ns = lockwait__now() - before;

	close(holder.pipe[1]);
	close(holder.socket[0]);
	close(holder.socket[1]);
	syscall(__NR_io_destroy, aio);
}
