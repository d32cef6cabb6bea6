// SPDX-License-Identifier: GPL-2.0
/* Loads that wait for a busy CPU, or for a work item that does. */
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <time.h>
#include <unistd.h>
#include <linux/time64.h>
#include "lockwait.h"

#define CROWD_RUN_US	5000
#define CROWD_NAP_US	1000

static void spin(struct actor *actor)
{
	while (!__atomic_load_n(&actor->stage->stop, __ATOMIC_ACQUIRE))
		;
}

/* Keep the director on the CPU of index 0, as real-time actors will have that of index 1. */
static void step_aside(cpu_set_t *old)
{
	cpu_set_t first;

	CPU_ZERO(&first);
	CPU_SET(lockwait__cpu(0), &first);
	lockwait__must(sched_getaffinity(0, sizeof(*old), old), "sched_getaffinity");
	lockwait__must(sched_setaffinity(0, sizeof(first), &first), "sched_setaffinity");
}

static void take_cpu(struct actor *owner, cpu_set_t *old)
{
	if (sched_getscheduler(owner->tid) != SCHED_FIFO)
		errx(LOCKWAIT_SKIP, "lockwait: %s: SCHED_FIFO is not allowed", owner->stage->load);
	step_aside(old);
	actor__play(owner, spin, 0, 0);
	while (!__atomic_load_n(&owner->begin_ns, __ATOMIC_ACQUIRE))
		lockwait__sleep_us(50);
}

static void hold_and_give_cpu(struct stage *stage, struct actor *owner, const cpu_set_t *old)
{
	stage__hold(stage, stage->opts->hold);
	__atomic_store_n(&stage->stop, true, __ATOMIC_RELEASE);
	actor__await_return(owner);
	lockwait__must(sched_setaffinity(0, sizeof(*old), old), "sched_setaffinity");
}

static void read_byte(struct actor *actor)
{
	char byte;

	lockwait__must(read(actor->args[0], &byte, 1), "read");
}

/* Reading this file runs a work item on each CPU, and flushes them in turn. */
void lockwait__flush(struct stage *stage)
{
	static const char path[] = "/proc/sys/vm/stat_refresh";
	struct actor *hog = actor__new(stage, ACTOR_MIDDLE, 0, lockwait__cpu(1));
	struct actor *waiter = actor__new(stage, ACTOR_WAITER, ACTOR_OFF_CPU, lockwait__cpu(0));
	int fd = stage__keep(stage, open(path, O_RDONLY), path);
	cpu_set_t old;

	stage__expect(stage, "flush", "", "%s", "");
	take_cpu(hog, &old);
	actor__block(waiter, read_byte, fd, 0);
	hold_and_give_cpu(stage, hog, &old);
	stage__collect_sleepers(stage, NULL);
}

static void do_nothing(struct actor *actor __maybe_unused)
{
}

void lockwait__runqueue(struct stage *stage)
{
	struct actor *owner = actor__new(stage, ACTOR_OWNER, 0, lockwait__cpu(1));
	struct actor *waiter = actor__new(stage, ACTOR_WAITER, 0, owner->cpu);
	u64 woken, running;
	cpu_set_t old;

	stage__expect(stage, "runqueue", "", "cpu %d", owner->cpu);
	while (actor__state(waiter) != 'S')
		lockwait__sleep_us(50);
	take_cpu(owner, &old);
	woken = lockwait__now();
	actor__play(waiter, do_nothing, 0, 0);
	hold_and_give_cpu(stage, owner, &old);
	actor__await_return(waiter);

	running = waiter->begin_ns;
	waiter->begin_ns = woken;
	actor__waited(waiter, running);
	actor__held(owner, 0, ULLONG_MAX);
}

static void run_and_nap(struct actor *actor)
{
	struct timespec cpu;
	u64 spun_ns = 0;

	for (int i = 0; !actor__time_is_up(actor); i++) {
		spun_ns -= lockwait__now();
		lockwait__spin_us(CROWD_RUN_US);
		spun_ns += lockwait__now();
		if (i % 2)
			sched_yield();
		else
			lockwait__sleep_us(CROWD_NAP_US);
	}
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
	actor->cpu_ns = cpu.tv_sec * NSEC_PER_SEC + cpu.tv_nsec;
	/* The CPU clock leaves out the time that a hypervisor or an interrupt took. */
	if (spun_ns > actor->cpu_ns)
		actor->doubt_ns += spun_ns - actor->cpu_ns;
}

/*
 * A waiter's time is its whole life less its CPU time, and its count is 1.  kernel_ns is the
 * waiters' run-queue delay by /proc/PID/schedstat.  They are real-time threads, because the
 * scheduler's clocks are inexact where a wakeup preempts some other task inside the kernel.
 */
void lockwait__crowd(struct stage *stage)
{
	const int cpu = lockwait__cpu(1);
	struct actor *waiter;
	cpu_set_t old;

	stage__expect(stage, "runqueue", "", "cpu %d", cpu);
	step_aside(&old);
	for (long i = stage->opts->waiters ?: 4; i > 0; i--) {
		u64 now = lockwait__now();

		waiter = actor__new(stage, ACTOR_WAITER, 0, cpu);
		waiter->born_ns = now;
		waiter->doubt_ns = lockwait__now() - now;
	}
	for_each_waiter(waiter, stage)
		actor__play(waiter, run_and_nap, 0, 0);
	for_each_waiter(waiter, stage)
		actor__await_return(waiter);
	for_each_waiter(waiter, stage) {
		u64 now = lockwait__now();

		stage->kernel_ns += actor__run_delay(waiter);
		actor__dismiss(waiter);
		waiter->end_ns = lockwait__now();
		waiter->doubt_ns += waiter->end_ns - now;
		/* The last wait for the CPU is in no schedstat that can still be read. */
		stage->queued_ns += waiter->end_ns - now;
		waiter->wait_ns = waiter->end_ns - waiter->born_ns - waiter->cpu_ns;
		waiter->count = 1;
	}
	lockwait__must(sched_setaffinity(0, sizeof(old), &old), "sched_setaffinity");
}
