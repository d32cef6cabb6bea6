// SPDX-License-Identifier: GPL-2.0
/*
 * How many samples a profiler can have taken. While the host keeps an emulated
 * CPU from running, the clock goes on and all timers miss their turns alike.
 */
#include <linux/hrtimer.h>
#include "kwait.h"

static struct {
	struct hrtimer		timer;
	struct task_struct	*task;
	u64			count;
} kwait_ticks;

/* The next tick counts from now, so a timer with a shorter period expires by then. */
static enum hrtimer_restart kwait_tick(struct hrtimer *timer)
{
	kwait_ticks.count += current == kwait_ticks.task && !in_serving_softirq();
	hrtimer_set_expires(timer, ktime_add_ns(ktime_get(), KWAIT_TICK_NS));
	return HRTIMER_RESTART;
}

void kwait_ticks_start(void)
{
	const enum hrtimer_mode mode = HRTIMER_MODE_REL_PINNED_HARD;

	kwait_ticks.task = current;
	kwait_ticks.count = 0;
#ifdef HAVE_hrtimer_setup
	hrtimer_setup(&kwait_ticks.timer, kwait_tick, CLOCK_MONOTONIC, mode);
#else
	hrtimer_init(&kwait_ticks.timer, CLOCK_MONOTONIC, mode);
	kwait_ticks.timer.function = kwait_tick;
#endif
	hrtimer_start(&kwait_ticks.timer, KWAIT_TICK_NS, mode);
}

u64 kwait_ticks_stop(void)
{
	hrtimer_cancel(&kwait_ticks.timer);
	return kwait_ticks.count;
}
