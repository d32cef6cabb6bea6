// SPDX-License-Identifier: GPL-2.0
/* Loads that know how many timers, cross-CPU calls or NAPI polls they cause. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <net/if.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <unistd.h>
#include <linux/if_ether.h>
#include <linux/if_tun.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>
#include <linux/time64.h>
#include "kworkload.h"
#include "perf-sys.h"

#define TIMER_BATCH	200
/* Newer kernels skip the function of an hrtimer that is due by the time that it is armed. */
#define TIMERFD_NS	(20 * NSEC_PER_MSEC)

void kworkload__timerfds(struct kworkload *load)
{
	const struct itimerspec once = { .it_value.tv_nsec = TIMERFD_NS };
	int fds[TIMER_BATCH];
	u64 expiries;

	for (long left = load->items; left > 0; left -= TIMER_BATCH) {
		long nr = min_t(long, left, TIMER_BATCH);

		for (long i = 0; i < nr; i++) {
			fds[i] = kworkload__must(timerfd_create(CLOCK_REALTIME, 0), "timerfd");
			kworkload__must(timerfd_settime(fds[i], 0, &once, NULL), "timerfd_settime");
		}
		for (long i = 0; i < nr; i++) {
			kworkload__must(read(fds[i], &expiries, sizeof(expiries)), "read");
			close(fds[i]);
		}
	}
}

static void *time_out(void *fd)
{
	char byte;

	if (recv(*(int *)fd, &byte, 1, 0) >= 0 || errno != EAGAIN)
		errx(1, "kworkload: recv did not time out");
	return NULL;
}

void kworkload__timeouts(struct kworkload *load)
{
	const struct timeval jiffy = { .tv_usec = 1 };
	int fd = kworkload__must(socket(AF_INET, SOCK_DGRAM, 0), "socket");
	pthread_t threads[TIMER_BATCH];

	kworkload__must(setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &jiffy, sizeof(jiffy)),
			"SO_RCVTIMEO");
	for (long left = load->items; left > 0; left -= TIMER_BATCH) {
		long nr = min_t(long, left, TIMER_BATCH);

		for (long i = 0; i < nr; i++) {
			if (pthread_create(&threads[i], NULL, time_out, &fd))
				errx(1, "kworkload: cannot start a thread");
		}
		for (long i = 0; i < nr; i++)
			pthread_join(threads[i], NULL);
	}
	close(fd);
}

struct receiver {
	int		cpu;
	atomic_bool	running;
	atomic_bool	done;
};

static void pin(int cpu)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(cpu, &one);
	kworkload__must(sched_setaffinity(0, sizeof(one), &one), "sched_setaffinity");
}

/*
 * Keeps other tasks off the receiving CPU, if SCHED_FIFO is allowed: the kernels of some
 * hosted machines fire no tracepoints while one of the host's agents is the current task.
 */
static void *receive(void *arg)
{
	const struct sched_param lowest = { .sched_priority = 1 };
	struct receiver *receiver = arg;

	pin(receiver->cpu);
	sched_setscheduler(0, SCHED_FIFO, &lowest);
	receiver->running = true;
	while (!receiver->done)
		;
	return NULL;
}

/* Only its own CPU can turn a perf event on or off. */
void kworkload__calls(struct kworkload *load)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY };
	int here = lockwait__cpu(0), there = lockwait__cpu(1), fd;
	struct receiver receiver = { .cpu = there };
	pthread_t thread;
	cpu_set_t all;

	kworkload__must(sched_getaffinity(0, sizeof(all), &all), "sched_getaffinity");
	pin(here);
	if (pthread_create(&thread, NULL, receive, &receiver))
		errx(1, "kworkload: cannot start a thread");
	while (!receiver.running)
		sched_yield();

	fd = kworkload__must(sys_perf_event_open(&attr, -1, there, -1, 0), "perf_event_open");
	for (long i = 0; i < load->items; i++) {
		unsigned long request = i % 2 ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE;

		kworkload__must(ioctl(fd, request, 0), "ioctl of a perf event");
	}
	close(fd);
	receiver.done = true;
	pthread_join(thread, NULL);
	kworkload__must(sched_setaffinity(0, sizeof(all), &all), "sched_setaffinity");
}

/* The network namespace is this thread's alone, and ends with it. */
static void *write_frames(void *arg)
{
	struct ifreq tap = { .ifr_name = "kw-tap", .ifr_flags = IFF_TAP | IFF_NO_PI | IFF_NAPI };
	const struct kworkload *load = arg;
	const char frame[ETH_ZLEN] = {};
	int fd, control;

	kworkload__must(unshare(CLONE_NEWNET), "unshare");
	fd = kworkload__must(open("/dev/net/tun", O_RDWR), "/dev/net/tun");
	kworkload__must(ioctl(fd, TUNSETIFF, &tap), "TUNSETIFF");
	control = kworkload__must(socket(AF_INET, SOCK_DGRAM, 0), "socket");
	tap.ifr_flags = IFF_UP;
	kworkload__must(ioctl(control, SIOCSIFFLAGS, &tap), "SIOCSIFFLAGS");

	for (long i = 0; i < load->items; i++)
		kworkload__must(write(fd, frame, sizeof(frame)), "write to a tap");
	close(control);
	close(fd);
	return NULL;
}

void kworkload__tap(struct kworkload *load)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, write_frames, load) || pthread_join(thread, NULL))
		errx(1, "kworkload: cannot run a thread");
}
