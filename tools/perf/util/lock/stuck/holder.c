// SPDX-License-Identifier: GPL-2.0
/*
 * The holders of futex locks and file locks.  A futex names a thread, but a file lock
 * names a process, and any of its threads may be the one that is to unlock.
 */
#include "util/lock/stuck/holder.h"

static bool waits_for_same_file(const struct stuck_task *a, const struct stuck_task *b)
{
	return a->blocked == b->blocked && a->seen->wait.addr == b->seen->wait.addr;
}

/* The thread that waits for the process of @waiter, or else the only one that waits at all */
static const struct stuck_task *find_thread(const struct stuck_snapshot *snapshot,
					    const struct stuck_task *waiter,
					    const struct stuck_task *leader, bool *likely)
{
	const struct stuck_task *waiting = NULL, *closing = NULL;
	size_t nr_threads = 0, nr_waiting = 0;

	for (size_t i = 0; i < snapshot->nr; i++) {
		const struct stuck_task *thread = &snapshot->tasks[i], *next;

		if (thread->seen->host_pid != leader->seen->host_pid)
			continue;
		nr_threads++;
		if (!(thread->waits || thread->blocked) || waits_for_same_file(thread, waiter))
			continue;
		nr_waiting++;
		waiting = thread;
		next = stuck_snapshot__find(snapshot, thread->seen->holder);
		if (next && next->seen->host_pid == waiter->seen->host_pid)
			closing = thread;
	}

	/* A process that waits for its own lock may have passed the open file on to a child. */
	if (nr_threads == 1) {
		*likely = leader == waiter;
		return leader;
	}
	if (closing || nr_waiting == 1) {
		*likely = true;
		return closing ?: waiting;
	}
	if (waits_for_same_file(leader, waiter))
		return NULL;
	*likely = leader->waits || leader->blocked;
	return leader;
}

/*
 * A request for a file lock queues behind the last one that it conflicts with, and BPF follows
 * only so many.  Take the holder from the other requests for that file, if they agree.
 */
static u64 holder_of_others(const struct stuck_snapshot *snapshot, const struct stuck_task *waiter)
{
	u64 holder = 0;

	for (size_t i = 0; i < snapshot->nr; i++) {
		const struct stuck_task *other = &snapshot->tasks[i];

		if (!waits_for_same_file(other, waiter) || !other->seen->holder ||
		    ((other->seen->wait.detail ^ waiter->seen->wait.detail) & BLOCKED_FL_FLOCK))
			continue;
		if (holder && holder != other->seen->holder)
			return 0;
		holder = other->seen->holder;
	}
	return holder;
}

const struct stuck_task *stuck_holder__find(const struct stuck_snapshot *snapshot,
					    const struct stuck_task *waiter, bool *likely)
{
	const struct lock_stuck_task *seen = waiter->seen;
	const struct stuck_task *holder = stuck_snapshot__find(snapshot, seen->holder);

	if (waiter->blocked != LOCK_TYPE_FLOCK)
		return holder;
	if (!seen->wait.holder && seen->wait.addr)
		holder = stuck_snapshot__find(snapshot, holder_of_others(snapshot, waiter));
	return holder ? find_thread(snapshot, waiter, holder, likely) : NULL;
}
