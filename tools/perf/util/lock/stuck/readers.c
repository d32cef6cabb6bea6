// SPDX-License-Identifier: GPL-2.0
/*
 * The likely readers of a rwsem.  The lock has only their number, and the last task
 * that took it.  But a reader has to find the lock again to release it, so it keeps the
 * lock's address, or that of the struct around the lock, on its stack or in a register
 * that the context switch has saved.  A stack has stale words too, so a task is a
 * candidate only if it sleeps in the middle of some work, and candidates are named only
 * if there are no more of them than readers.
 */
#include <stdlib.h>
#include "util/lock/stuck/evidence.h"
#include "util/lock/stuck/readers.h"

/* Most interruptible sleeps are those of idle tasks, which hold no lock. */
static bool sleeps_at_work(const struct stuck_task *task, struct ksyms *ksyms)
{
	return task->waits || lock_stuck__in_d_state(task->seen->state) ||
	       stuck_task__calls_through(task, ksyms, "handle_mm_fault") ||
	       stuck_task__calls_through(task, ksyms, "request_wait_answer") ||
	       stuck_task__calls_through(task, ksyms, "fuse_");
}

static bool refers_to(const struct stuck_task *task, u64 lock,
		      const struct lock_stuck_details *details)
{
	for (unsigned int i = 0; i < task->seen->nr_stack; i++) {
		u64 word = task->words[i];

		if (word == lock || word == details->mm || word == details->inode)
			return true;
	}
	return false;
}

struct stuck_readers *stuck_readers__find(const struct stuck_snapshot *snapshot,
					  struct ksyms *ksyms, u64 lock,
					  const struct lock_stuck_details *details)
{
	size_t room = details->nr_readers < snapshot->nr ? details->nr_readers : snapshot->nr;
	const struct stuck_task *last = NULL;
	struct stuck_readers *readers;
	size_t nr = 0;

	readers = calloc(1, sizeof(*readers) + room * sizeof(const struct stuck_task *));
	if (!readers)
		return NULL;

	for (size_t i = 0; room && i < snapshot->nr; i++) {
		const struct stuck_task *task = &snapshot->tasks[i];

		/* A waiter whose lock was not found may well wait for this one. */
		if (task->waits && (!task->lock || task->lock == lock))
			continue;
		if (!refers_to(task, lock, details) || !sleeps_at_work(task, ksyms))
			continue;
		if (task->seen->task == details->last_reader)
			last = task;
		if (nr < room)
			readers->tasks[nr] = task;
		nr++;
	}

	readers->nr_holders = details->nr_readers;
	if (nr <= room)
		readers->nr = nr;
	else if (last)
		readers->tasks[readers->nr++] = last;
	return readers;
}
