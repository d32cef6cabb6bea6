// SPDX-License-Identifier: GPL-2.0
/*
 * Waits that perf cannot time. The locks' tracepoints are not exported, so these
 * loads look them up, and call their probes as the locking code does.
 */
#include <linux/delay.h>
#include <linux/semaphore.h>
#include <linux/slab.h>
#include <linux/tracepoint.h>
#include "kwait.h"

#define KWAIT_SLEEPERS		64
#define KWAIT_SPIN_DEPTH	8
#define KWAIT_F_SEMAPHORE	0
#define KWAIT_F_RWLOCK_R	3

struct kwait_sleeper {
	struct semaphore	sem;
	struct completion	*dismissed;
	struct task_struct	*task;
	int			waits;		/* that it has yet to end */
	u64			ns;
};

struct kwait_lost {
	struct tracepoint	*begin, *end;
	long			locks[KWAIT_SPIN_DEPTH];	/* only their addresses count */
	struct kwait_sleeper	skipped[KWAIT_SLEEPERS];
	struct kwait_sleeper	open, woken;
	struct completion	dismissed;
	unsigned long		ends;
	bool			stop;
};

static void kwait_fire_begin(struct kwait_lost *lost, void *lock, unsigned int flags)
{
	int (*probes)(void *data, void *lock, unsigned int flags) = lost->begin->iterator;

	preempt_disable();
	probes(NULL, lock, flags);
	preempt_enable();
}

/* Preemptible if the kernel's tracepoints are, like the end in percpu_down_write(). */
static void kwait_fire_end(struct kwait_lost *lost, void *lock)
{
	int (*probes)(void *data, void *lock, int ret) = lost->end->iterator;

#ifdef KWAIT_PREEMPTIBLE_PROBES
	probes(NULL, lock, 0);
#else
	preempt_disable();
	probes(NULL, lock, 0);
	preempt_enable();
#endif
}

static void kwait_nest_deeply(void *arg)
{
	struct kwait_lost *lost = arg;
	int i;

	local_irq_disable();
	for (i = 0; i < KWAIT_SPIN_DEPTH; i++)
		kwait_fire_begin(lost, &lost->locks[i], KWAIT_F_RWLOCK_R);
	while (i--)
		kwait_fire_end(lost, &lost->locks[i]);
	local_irq_enable();
}

/* Of three waits, the first lacks its end before the next, and the last before the exit. */
static void kwait_omit_ends(void *arg)
{
	struct kwait_lost *lost = arg;

	kwait_fire_begin(lost, lost->locks, KWAIT_F_SEMAPHORE);
	kwait_fire_begin(lost, lost->locks, KWAIT_F_SEMAPHORE);
	kwait_fire_end(lost, lost->locks);
	kwait_fire_begin(lost, lost->locks, KWAIT_F_SEMAPHORE);
}

static void kwait_run_end_probes(void *arg)
{
	struct kwait_lost *lost = arg;

	while (!READ_ONCE(lost->stop)) {
		kwait_fire_end(lost, lost->locks);
		WRITE_ONCE(lost->ends, lost->ends + 1);
		cond_resched();
	}
}

static void kwait_sleep(void *arg)
{
	struct kwait_sleeper *sleeper = arg;

	sched_set_fifo(current);
	while (sleeper->waits) {
		u64 asked = ktime_get_ns();

		down(&sleeper->sem);
		sleeper->ns = ktime_get_ns() - asked;
		/* The director reads the time once it sees this. */
		smp_store_release(&sleeper->waits, sleeper->waits - 1);
	}
	wait_for_completion(sleeper->dismissed);
}

static void kwait_await_sleep(struct kwait_sleeper *sleeper, int waits)
{
	/* Pairs with kwait_sleep(). */
	while (smp_load_acquire(&sleeper->waits) != waits || !kwait_asleep(sleeper->task))
		usleep_range(200, 400);
}

static void kwait_start_sleeper(struct kwait_lost *lost, struct kwait_sleeper *sleeper,
				const char *name, int waits)
{
	sema_init(&sleeper->sem, 1);
	down(&sleeper->sem);
	sleeper->dismissed = &lost->dismissed;
	sleeper->waits = waits;
	sleeper->task = kwait_spawn(kwait_sleep, sleeper, 1, "wait", name);
	kwait_await_sleep(sleeper, waits);
}

/*
 * Each sleeper that is woken preempts the thread on its CPU, which is mostly in
 * the probes of an end. If so, the kernel skips the sleeper's own end.
 */
static void kwait_skip_ends(void *arg)
{
	struct kwait *kwait = arg;
	struct kwait_lost *lost = kwait->lost;
	struct task_struct *prober;
	int i;

	for (i = 0; i < KWAIT_SLEEPERS; i++)
		kwait_start_sleeper(lost, &lost->skipped[i], "skipped", KWAIT_ROUNDS);

	prober = kwait_spawn(kwait_run_end_probes, lost, 1, "probe", "ends");
	for (i = 0; i < KWAIT_ROUNDS * KWAIT_SLEEPERS; i++) {
		struct kwait_sleeper *sleeper = &lost->skipped[i % KWAIT_SLEEPERS];
		unsigned long ends = READ_ONCE(lost->ends);
		int waits = sleeper->waits;

		kwait_until(READ_ONCE(lost->ends) > ends + 1);
		up(&sleeper->sem);
		kwait_await_sleep(sleeper, waits - 1);
		kwait_note(kwait, "skipped", 0, sleeper->ns);
	}
	WRITE_ONCE(lost->stop, true);
	kwait_join(prober);
}

int kwait_lost(struct kwait *kwait)
{
	struct kwait_lost *lost;

	if (kwait->lost)
		return -EBUSY;
	lost = kzalloc(sizeof(*lost), GFP_KERNEL | __GFP_NOFAIL);
	kwait->lost = lost;
	init_completion(&lost->dismissed);
	lost->begin = kwait_tracepoint("contention_begin");
	lost->end = kwait_tracepoint("contention_end");

	kwait_join(kwait_spawn(kwait_nest_deeply, lost, 1, "wait", "deep"));
	kwait_join(kwait_spawn(kwait_omit_ends, lost, 1, "wait", "omitted"));

	/* These two really go on waiting, one of them after a wake-up in vain. */
	kwait_start_sleeper(lost, &lost->open, "open", 1);
	kwait_start_sleeper(lost, &lost->woken, "woken", 1);
	wake_up_process(lost->woken.task);
	kwait_await_sleep(&lost->woken, 1);

	kwait_join(kwait_spawn(kwait_skip_ends, kwait, 0, "hold", "skipped"));
	return 0;
}

int kwait_lost_end(struct kwait *kwait)
{
	struct kwait_lost *lost = kwait->lost;
	int i;

	if (!lost)
		return 0;
	up(&lost->open.sem);
	up(&lost->woken.sem);
	complete_all(&lost->dismissed);
	kwait_join(lost->open.task);
	kwait_join(lost->woken.task);
	for (i = 0; i < KWAIT_SLEEPERS; i++)
		kwait_join(lost->skipped[i].task);
	kfree(lost);
	kwait->lost = NULL;
	return 0;
}
