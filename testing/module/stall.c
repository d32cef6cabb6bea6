// SPDX-License-Identifier: GPL-2.0
/*
 * A thread that spins in an RCU read-side section, so that no grace period ends.
 * Unless the kernel can preempt it, its CPU is stalled as well.
 */
#include <linux/delay.h>
#include <linux/rcupdate.h>
#include "kwait.h"

#define KWAIT_STALL_SECONDS	150

static struct task_struct *kwait_staller;
static bool kwait_stalling;

static void kwait_stall_rcu(void *unused)
{
	u64 deadline = ktime_get_ns() + (u64)KWAIT_STALL_SECONDS * NSEC_PER_SEC;

	set_user_nice(current, MAX_NICE);
	rcu_read_lock();
	WRITE_ONCE(kwait_stalling, true);
	/* Whatever has hung gets free in the end, and the warning fails the guest. */
	while (READ_ONCE(kwait_stalling) && !WARN_ON(ktime_get_ns() > deadline))
		kwait_spin_ms(1);
	rcu_read_unlock();
}

int kwait_stall(struct kwait *kwait)
{
	if (kwait_staller)
		return -EBUSY;
	kwait_staller = kwait_spawn(kwait_stall_rcu, NULL, 2, "stall", "rcu");
	while (!READ_ONCE(kwait_stalling))
		usleep_range(500, 1000);
	return 0;
}

int kwait_stall_end(struct kwait *kwait)
{
	WRITE_ONCE(kwait_stalling, false);
	if (kwait_staller)
		kwait_join(kwait_staller);
	kwait_staller = NULL;
	/* Until the grace period has ended, RCU may still warn of it. */
	synchronize_rcu();
	return 0;
}
