// SPDX-License-Identifier: GPL-2.0
/*
 * One wait for one lock: hold-NAME has it on CPU 0, and wait-NAME wants it on
 * CPU 1. The holder starts its clock only when it sees the other waiting.
 */
#include <linux/delay.h>
#include <linux/sched/signal.h>
#include "kwait.h"

enum kwait_step { KWAIT_START, KWAIT_READY, KWAIT_HELD, KWAIT_ASKED, KWAIT_DONE };

struct kwait_round {
	const struct kwait_duel	*duel;
	void			*lock;
	struct task_struct	*waiter;
	atomic_t		step;
	u64			asked, seen, released, got;
};

static bool kwait_reached(struct kwait_round *round, enum kwait_step step)
{
	return atomic_read_acquire(&round->step) >= step;
}

static void kwait_waiter(void *arg)
{
	struct kwait_round *round = arg;

	round->waiter = current;
	atomic_set_release(&round->step, KWAIT_READY);
	while (!kwait_reached(round, KWAIT_HELD))
		usleep_range(500, 1000);
	atomic_set_release(&round->step, KWAIT_ASKED);
	round->asked = ktime_get_ns();
	round->got = round->duel->wait(round->lock);
	atomic_set_release(&round->step, KWAIT_DONE);
}

/* The frame that an owner's stack must show. */
static noinline void kwait_holder(void *arg)
{
	struct kwait_round *round = arg;
	const struct kwait_duel *duel = round->duel;

	while (!kwait_reached(round, KWAIT_READY))
		usleep_range(500, 1000);
	duel->hold(round->lock);
	atomic_set_release(&round->step, KWAIT_HELD);
	kwait_until(kwait_reached(round, KWAIT_ASKED));

	if (duel->spinning) {
		kwait_until(duel->spinning(round->lock));
	} else {
		/* A waiter spins for as long as the holder runs. */
		while (!kwait_asleep(round->waiter))
			usleep_range(200, 400);
	}

	round->seen = ktime_get_ns();
	if (duel->spinning)
		kwait_spin_ms(KWAIT_HOLD_MS);
	else
		msleep(KWAIT_HOLD_MS);
	round->released = ktime_get_ns();

	if (duel->interrupt) {
		send_sig(SIGKILL, round->waiter, 1);
		while (!kwait_reached(round, KWAIT_DONE))
			usleep_range(500, 1000);
		msleep(KWAIT_HOLD_MS / 2);
	}
	duel->release(round->lock);
}

void kwait_duel(struct kwait *kwait, const struct kwait_duel *duel, void *lock)
{
	int i;

	for (i = 0; i < KWAIT_ROUNDS; i++) {
		struct kwait_round round = { .duel = duel, .lock = lock };
		struct task_struct *waiter, *holder;
		struct kwait_answer *answer;
		u64 wake_ns;

		waiter = kwait_spawn(kwait_waiter, &round, 1, "wait", duel->name);
		holder = kwait_spawn(kwait_holder, &round, 0, "hold", duel->name);
		kwait_join(waiter);
		kwait_join(holder);

		answer = kwait_note(kwait, duel->name, round.released - round.seen,
				    round.got - round.asked);
		answer->addr = lock;
		wake_ns = round.got - round.released;
		answer->wake_ns = min_not_zero(answer->wake_ns, wake_ns);
	}
}
