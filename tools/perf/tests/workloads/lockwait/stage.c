// SPDX-License-Identifier: GPL-2.0
/* What a load is made of besides its actors: files, traps, CPUs and time. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#include <linux/time64.h>
#include "lockwait.h"

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpacked"
#include <linux/userfaultfd.h>
#pragma GCC diagnostic pop

/* The tools' copy of the x86 headers lacks it. */
#if !defined(__NR_userfaultfd) && defined(__x86_64__)
#define __NR_userfaultfd	323
#elif !defined(__NR_userfaultfd) && defined(__i386__)
#define __NR_userfaultfd	374
#endif

#define FAULT_TIMEOUT_MS	120000
#define FILE_TIMEOUT_NS		(900 * NSEC_PER_SEC)

long lockwait__must(long result, const char *what)
{
	if (result < 0)
		err(1, "lockwait: %s", what);
	return result;
}

void *lockwait__alloc(size_t size)
{
	void *memory = calloc(1, size);

	if (!memory)
		err(1, "lockwait");
	return memory;
}

u64 lockwait__now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

void lockwait__sleep_us(u64 us)
{
	struct timespec left = { us / USEC_PER_SEC, us % USEC_PER_SEC * NSEC_PER_USEC };

	while (nanosleep(&left, &left) && errno == EINTR)
		;
}

void lockwait__await_file(const char *path)
{
	u64 deadline = lockwait__now() + FILE_TIMEOUT_NS;

	while (access(path, F_OK)) {
		if (lockwait__now() > deadline)
			errx(1, "lockwait: %s never appeared", path);
		lockwait__sleep_us(5000);
	}
}

/* The CPUs that we may use, taken in turn. */
int lockwait__cpu(int index)
{
	cpu_set_t cpus;

	lockwait__must(sched_getaffinity(0, sizeof(cpus), &cpus), "sched_getaffinity");
	if (CPU_COUNT(&cpus) < 2)
		errx(1, "lockwait: this load needs two CPUs");
	index %= CPU_COUNT(&cpus);
	for (int cpu = 0;; cpu++) {
		if (CPU_ISSET(cpu, &cpus) && !index--)
			return cpu;
	}
}

/* A new struct file, and so a new f_pos_lock, for the same inode. */
int lockwait__reopen(int fd)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	return lockwait__must(open(path, O_RDWR), path);
}

void stage__init(struct stage *stage, const char *load, const struct lockwait_opts *opts)
{
	*stage = (struct stage) {
		.load = load,
		.opts = opts,
		.last = &stage->actors,
		.page_size = sysconf(_SC_PAGESIZE),
		.start_ns = lockwait__now(),
	};
}

void stage__exit(struct stage *stage)
{
	while (stage->actors) {
		struct actor *actor = stage->actors;

		stage->actors = actor->next;
		actor__delete(actor);
	}
	if (stage->traps)
		munmap(stage->traps, stage->nr_traps * stage->page_size);
	while (stage->nr_fds)
		close(stage->fds[--stage->nr_fds]);
	free(stage->fds);
	stage__await_janitor(stage);
}

/* Take the result of the call @what, and close it when the load is over. */
int stage__keep(struct stage *stage, long fd, const char *what)
{
	lockwait__must(fd, what);
	stage->fds = realloc(stage->fds, (stage->nr_fds + 1) * sizeof(*stage->fds));
	if (!stage->fds)
		err(1, "lockwait");
	stage->fds[stage->nr_fds++] = fd;
	return fd;
}

/* A file of @size bytes, all of them a hole. */
int stage__file(struct stage *stage, off_t size)
{
	const char *path = stage->opts->file;
	int fd;

	if (path) {
		fd = stage__keep(stage, open(path, O_RDWR | O_CREAT | O_TRUNC, 0600), path);
	} else {
		fd = stage__keep(stage, memfd_create("lockwait", 0), "memfd_create");
		/* On older kernels only open() makes a file whose position is locked. */
		fd = stage__keep(stage, lockwait__reopen(fd), "open");
	}
	lockwait__must(ftruncate(fd, size), "ftruncate");
	return fd;
}

void stage__pipe(struct stage *stage, int fds[2])
{
	lockwait__must(pipe(fds), "pipe");
	stage__keep(stage, fds[0], "pipe");
	stage__keep(stage, fds[1], "pipe");
}

void stage__set_traps(struct stage *stage, size_t nr)
{
	struct uffdio_api api = { .api = UFFD_API, .features = UFFD_FEATURE_THREAD_ID };
	struct uffdio_register area = {
		.range.len = nr * stage->page_size,
		.mode = UFFDIO_REGISTER_MODE_MISSING,
	};

	stage->uffd = stage__keep(stage, syscall(__NR_userfaultfd, O_NONBLOCK),
				  "userfaultfd (it needs root and CONFIG_USERFAULTFD)");
	lockwait__must(ioctl(stage->uffd, UFFDIO_API, &api), "UFFDIO_API");
	stage->nr_traps = nr;
	stage->traps = mmap(NULL, area.range.len, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (stage->traps == MAP_FAILED)
		err(1, "lockwait: mmap");
	area.range.start = stage__trap(stage, 0);
	lockwait__must(ioctl(stage->uffd, UFFDIO_REGISTER, &area), "UFFDIO_REGISTER");
}

/* The address of a trap, as an argument for a system call. */
long stage__trap(struct stage *stage, size_t index)
{
	return (long)(stage->traps + index * stage->page_size);
}

/* Wait for one more actor to fall into a trap. */
struct actor *stage__next_trapped(struct stage *stage)
{
	for (;;) {
		struct pollfd ready = { .fd = stage->uffd, .events = POLLIN };
		struct uffd_msg fault;
		struct actor *actor;

		if (read(stage->uffd, &fault, sizeof(fault)) < 0) {
			if (!poll(&ready, 1, FAULT_TIMEOUT_MS))
				errx(1, "lockwait: %s: no actor took the lock", stage->load);
			continue;
		}
		/* A thread that is woken for nothing reports its fault again. */
		for_each_actor(actor, stage) {
			if (actor->tid == (pid_t)fault.arg.pagefault.feat.ptid &&
			    !actor->trapped_ns) {
				actor->trapped_ns = lockwait__now();
				return actor;
			}
		}
	}
}

void stage__await_trapped(struct stage *stage, struct actor *actor)
{
	while (!actor->trapped_ns)
		stage__next_trapped(stage);
}

/* Call this before a lock is let go: whoever was seen blocked has waited until now. */
void stage__still_held(struct stage *stage)
{
	u64 now = lockwait__now();
	struct actor *actor;

	for_each_actor(actor, stage) {
		if (actor->blocked_ns && !actor->trapped_ns &&
		    !__atomic_load_n(&actor->end_ns, __ATOMIC_RELAXED))
			actor->held_ns = now;
	}
}

/* Let those in a trap go on.  Returns the time. */
u64 stage__release(struct stage *stage, size_t index)
{
	struct uffdio_zeropage page = {
		.range = { .start = stage__trap(stage, index), .len = stage->page_size },
	};
	u64 now = lockwait__now();

	stage__still_held(stage);
	lockwait__must(ioctl(stage->uffd, UFFDIO_ZEROPAGE, &page), "UFFDIO_ZEROPAGE");
	return now;
}

/* Everybody waits: tell the test so, and let time pass. */
void stage__hold(struct stage *stage, long ms)
{
	if (stage->opts->ready)
		stage__announce(stage, stage->opts->ready);
	if (stage->opts->until)
		lockwait__await_file(stage->opts->until);
	lockwait__sleep_us(ms * USEC_PER_MSEC);
	stage__still_held(stage);
}
