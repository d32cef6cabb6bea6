// SPDX-License-Identifier: GPL-2.0
/* Spinlock waits in an interrupt: on top of another wait, and on two idle CPUs at once. */
#include <linux/delay.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include "kwait.h"

struct kwait_spinner {
	call_single_data_t	call;
	raw_spinlock_t		lock;
	atomic_t		done;
	u64			asked, seen, released, got;
};

struct kwait_spinners {
	struct kwait		*kwait;
	struct kwait_spinner	first, second;
};

#define KWAIT_SPINNER(name, only_if)						\
static noinline void kwait_wait_##name(void *arg)				\
{										\
	struct kwait_spinner *spinner = arg;					\
										\
	if (only_if) {								\
		spinner->asked = ktime_get_ns();				\
		raw_spin_lock(&spinner->lock);					\
		spinner->got = ktime_get_ns();					\
		raw_spin_unlock(&spinner->lock);				\
	}									\
	atomic_set_release(&spinner->done, 1);					\
}

KWAIT_SPINNER(outer, true)
KWAIT_SPINNER(inner, true)
KWAIT_SPINNER(idle, is_idle_task(current))

static bool kwait_done(struct kwait_spinner *spinner)
{
	return atomic_read_acquire(&spinner->done);
}

/* Run @fn in an interrupt on @cpu, and tell whether it spins on the lock that the caller holds. */
static bool kwait_interrupt(struct kwait_spinner *spinner, int cpu, smp_call_func_t fn)
{
	INIT_CSD(&spinner->call, fn, spinner);
	atomic_set(&spinner->done, 0);
	WARN_ON(smp_call_function_single_async(cpu, &spinner->call));
	kwait_until(kwait_done(spinner) || kwait_raw_queued(&spinner->lock));
	spinner->seen = ktime_get_ns();
	return !kwait_done(spinner);
}

static void kwait_let_go(struct kwait_spinner *spinner)
{
	spinner->released = ktime_get_ns();
	kwait_raw_release(&spinner->lock);
	kwait_until(kwait_done(spinner));
}

static void kwait_note_spinner(struct kwait *kwait, const char *name, struct kwait_spinner *spinner)
{
	kwait_note(kwait, name, spinner->released - spinner->seen, spinner->got - spinner->asked);
}

static void kwait_outer_thread(void *arg)
{
	struct kwait_spinner *outer = arg;

	kwait_until(atomic_read(&outer->lock.raw_lock.val) & _Q_PENDING_VAL);
	kwait_wait_outer(outer);
}

static void kwait_nested_holder(void *arg)
{
	struct kwait_spinners *both = arg;
	struct kwait_spinner *outer = &both->first, *inner = &both->second;
	struct task_struct *waiter = kwait_spawn(kwait_outer_thread, outer, 1, "wait", "outer");

	kwait_raw_hold(&inner->lock);
	kwait_raw_hold(&outer->lock);
	kwait_until(kwait_raw_queued(&outer->lock));
	outer->seen = ktime_get_ns();

	kwait_interrupt(inner, 1, kwait_wait_inner);
	kwait_spin_ms(KWAIT_HOLD_MS);
	kwait_let_go(inner);
	kwait_spin_ms(KWAIT_HOLD_MS / 2);
	kwait_let_go(outer);

	kwait_join(waiter);
	kwait_note_spinner(both->kwait, "outer", outer);
	kwait_note_spinner(both->kwait, "inner", inner);
}

/* Have @cpu spin on the lock if it is idle, and else leave the lock free. */
static bool kwait_catch_idle(struct kwait_spinner *spinner, int cpu)
{
	kwait_raw_hold(&spinner->lock);
	if (kwait_interrupt(spinner, cpu, kwait_wait_idle))
		return true;
	kwait_raw_release(&spinner->lock);
	return false;
}

/*
 * Two waits that overlap, both by a task whose id is 0. A busy second CPU may
 * be waiting for the first, so that one is let go before the next try.
 */
static void kwait_idle_holder(void *arg)
{
	struct kwait_spinners *both = arg;
	bool overlap = false;

	while (!overlap) {
		msleep(20);
		if (!kwait_catch_idle(&both->first, 1))
			continue;
		kwait_spin_ms(KWAIT_HOLD_MS);
		overlap = kwait_catch_idle(&both->second, 2);
		kwait_let_go(&both->first);
		kwait_note_spinner(both->kwait, "idle", &both->first);
	}
	kwait_spin_ms(KWAIT_HOLD_MS);
	kwait_let_go(&both->second);
	kwait_note_spinner(both->kwait, "idle", &both->second);
}

static int kwait_run_holder(struct kwait *kwait, void (*holder)(void *), const char *name)
{
	struct kwait_spinners *both = kzalloc(sizeof(*both), GFP_KERNEL);

	if (!both)
		return -ENOMEM;
	both->kwait = kwait;
	raw_spin_lock_init(&both->first.lock);
	raw_spin_lock_init(&both->second.lock);
	kwait_join(kwait_spawn(holder, both, 0, "hold", name));
	kfree(both);
	return 0;
}

int kwait_nested(struct kwait *kwait)
{
	return kwait_run_holder(kwait, kwait_nested_holder, "nested");
}

int kwait_idle(struct kwait *kwait)
{
	return kwait_run_holder(kwait, kwait_idle_holder, "idle");
}
