// SPDX-License-Identifier: GPL-2.0
/* Two threads that each hold the mutex the other wants, and two more stuck behind them. */
#include <linux/delay.h>
#include <linux/sched/signal.h>
#include <linux/vmalloc.h>
#include "kwait.h"

static DEFINE_MUTEX(kwait_lock_a);
static DEFINE_MUTEX(kwait_lock_b);
static DEFINE_MUTEX(kwait_lock_last);

struct kwait_party {
	const char		*name;
	struct mutex		*has, *wants;
	struct task_struct	*task;
	bool			asked;
};

struct kwait_deadlock {
	struct kwait_party	parties[4];
	struct mutex		in_vmalloc;
};

static noinline void kwait_wait_abba(void *arg)
{
	struct kwait_party *party = arg;

	mutex_lock(party->has);
	while (!mutex_is_locked(party->wants))
		usleep_range(500, 1000);
	WRITE_ONCE(party->asked, true);
	if (!mutex_lock_killable(party->wants))
		mutex_unlock(party->wants);
	mutex_unlock(party->has);
}

int kwait_deadlock(struct kwait *kwait)
{
	static const struct kwait_deadlock cast = {
		.parties = {
			{ "ab", &kwait_lock_a, &kwait_lock_b },
			{ "ba", &kwait_lock_b, &kwait_lock_a },
			{ "victim", NULL, &kwait_lock_a },
			{ "last", &kwait_lock_last, NULL },
		},
	};
	struct kwait_party *party;
	int i;

	/* An rtmutex finds the cycle itself, warns and never returns. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		return -EOPNOTSUPP;
	if (kwait->deadlock)
		return -EBUSY;
	kwait->deadlock = vmalloc(sizeof(cast));
	if (!kwait->deadlock)
		return -ENOMEM;

	*kwait->deadlock = cast;
	mutex_init(&kwait->deadlock->in_vmalloc);
	kwait->deadlock->parties[2].has = &kwait->deadlock->in_vmalloc;
	kwait->deadlock->parties[3].wants = &kwait->deadlock->in_vmalloc;

	for (i = 0; i < ARRAY_SIZE(cast.parties); i++) {
		party = &kwait->deadlock->parties[i];
		party->task = kwait_spawn(kwait_wait_abba, party, i % 2, "dead", party->name);
	}
	for (i = 0; i < ARRAY_SIZE(cast.parties); i++) {
		party = &kwait->deadlock->parties[i];
		while (!READ_ONCE(party->asked) || !kwait_asleep(party->task))
			usleep_range(500, 1000);
	}
	return 0;
}

int kwait_deadlock_end(struct kwait *kwait)
{
	struct kwait_deadlock *deadlock = kwait->deadlock;
	int i;

	if (!deadlock)
		return 0;
	send_sig(SIGKILL, deadlock->parties[0].task, 1);
	for (i = 0; i < ARRAY_SIZE(deadlock->parties); i++)
		kwait_join(deadlock->parties[i].task);
	vfree(deadlock);
	kwait->deadlock = NULL;
	return 0;
}
