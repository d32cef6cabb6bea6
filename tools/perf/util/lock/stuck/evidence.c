// SPDX-License-Identifier: GPL-2.0
/*
 * Which sleeping tasks wait for a lock, and for which.
 *
 * Some kernels note that in the task.  On the others it takes two things that
 * agree: a waiter on the task's stack that is linked into a list, and below it a
 * return address into the function that queues such waiters.  The kernel leaves
 * those functions out of another task's call chain, so they are looked for among
 * the raw words, some of which are stale.
 *
 * The head of the list is in the lock.  Where the waiters form a ring without a
 * head, the lock is that word on their stacks which points to one of them.
 */
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/bpf_skel/lock/flags.h"
#include "util/lock/blocked/frames.h"
#include "util/lock/stuck/evidence.h"
#include "util/profile/source/ksyms.h"

struct slow_path {
	const char	*prefix;
	u32		flags;
};

static const struct slow_path queueing_paths[] = {
	{ "__mutex_lock",		LOCK_F_MUTEX },
	{ "__ww_mutex_lock",		LOCK_F_MUTEX },
	{ "rwsem_down_read_slowpath",	LOCK_F_READ },
	{ "rwsem_down_write_slowpath",	LOCK_F_WRITE },
	{ "___down_common",		0 },
	{ "__down_common",		0 },
	{}
};

static const struct slow_path percpu_paths[] = {
	{ "__percpu_down_read",		LOCK_F_PERCPU | LOCK_F_READ },
	{ "percpu_down_write",		LOCK_F_PERCPU | LOCK_F_WRITE },
	{}
};

static const struct slow_path draining_paths[] = {
	{ "rwbase_write_lock",		LOCK_F_RT | LOCK_F_WRITE },
	{ "rt_write_lock",		LOCK_F_RT | LOCK_F_WRITE },
	{}
};

/* The function that @word returns into, or "". */
static const char *function_at(struct ksyms *ksyms, u64 word)
{
	const char *name;
	u64 offset;

	name = ksyms__symbol(ksyms, ksyms__strip_pac(word), &offset);
	return name && offset ? name : "";
}

bool stuck_task__calls_through(const struct stuck_task *task, struct ksyms *ksyms,
			       const char *prefix)
{
	for (unsigned int i = 0; i < task->nr_frames; i++) {
		if (strstarts(function_at(ksyms, task->frames[i]), prefix))
			return true;
	}
	return false;
}

/* Does @task sleep in one of @paths?  If stale words name several, the lock's type is unknown. */
static void match_paths(struct stuck_task *task, struct ksyms *ksyms, const struct slow_path *paths)
{
	for (unsigned int i = 0; i < task->seen->nr_words; i++) {
		const char *function = function_at(ksyms, task->words[i]);

		for (const struct slow_path *path = paths; path->prefix; path++) {
			if (!strstarts(function, path->prefix))
				continue;
			task->type_known = !task->waits ||
					   (task->type_known && task->flags == path->flags);
			task->flags = path->flags;
			task->waits = true;
		}
	}
}

/*
 * On PREEMPT_RT, a writer that waits for readers to leave is on no wait list.  But it owns
 * the lock's rtmutex, so look on its stack for the address of a lock that it owns.
 */
static int examine_drainer(struct stuck_task *task, struct stuck_probe *probe, struct ksyms *ksyms)
{
	int err = 0;

	match_paths(task, ksyms, draining_paths);
	if (!task->waits)
		return 0;
	for (unsigned int i = 0; !task->lock && !err && i < task->seen->nr_words; i++) {
		u64 drainer;

		err = stuck_probe__ask(probe, STUCK_ASK_DRAINER, task->words[i], 0, &drainer);
		if (drainer == task->seen->task)
			task->lock = task->words[i];
	}
	task->waits = task->lock;
	return err;
}

static int examine(struct stuck_task *task, struct stuck_probe *probe, struct ksyms *ksyms)
{
	const struct lock_stuck_task *seen = task->seen;

	if (seen->lock) {
		/* A PI futex is an rtmutex too, but a lock of user space. */
		task->waits = seen->flags != LOCK_F_RT ||
			      !(stuck_task__calls_through(task, ksyms, "futex_lock_pi") ||
				stuck_task__calls_through(task, ksyms, "futex_wait_requeue_pi"));
		task->type_known = true;
		task->flags = seen->flags;
		task->lock = seen->lock;
	} else if (!seen->nr_words) {
		return 0;
	} else if (task->nr_frames &&
		   strstarts(function_at(ksyms, task->frames[0]), "percpu_rwsem_wait")) {
		task->flags = LOCK_F_PERCPU;
		match_paths(task, ksyms, percpu_paths);
		task->waits = true;
	} else {
		if (seen->waiter)
			match_paths(task, ksyms, queueing_paths);
		if (!task->waits)
			return examine_drainer(task, probe, ksyms);
	}
	return 0;
}

/*
 * bpf_get_task_stack() leaves out the scheduler's text, but some functions in which a
 * waiter sleeps lie outside it.  Drop those too, so that the stack starts at the lock's
 * caller.
 */
static void skip_to_caller(struct stuck_task *task, struct ksyms *ksyms,
			   stuck_frames_fn lock_frames)
{
	const char *top = task->nr_frames > 1 ? function_at(ksyms, task->frames[0]) : "";
	unsigned int skip = strstarts(top, "rt_mutex_schedule") ||
			    strstarts(top, "percpu_rwsem_wait");

	skip += lock_frames(ksyms, task->frames + skip, task->nr_frames - skip);
	task->frames += skip;
	task->nr_frames -= skip;
}

static void examine_blocked(struct stuck_task *task, struct ksyms *ksyms)
{
	u32 type = task->seen->wait.type;
	unsigned int skip;

	if (!type && lock_stuck__in_d_state(task->seen->state))
		type = LOCK_TYPE_SLEEP;
	if (!type)
		return;

	task->blocked = lock_blocked__type(ksyms, type, task->frames, task->nr_frames);
	skip = lock_blocked__waiting_frames(ksyms, task->frames, task->nr_frames);
	task->frames += skip;
	task->nr_frames -= skip;
}

static struct stuck_task *next_waiter(const struct stuck_snapshot *snapshot,
				      const struct stuck_task *task)
{
	return stuck_snapshot__find(snapshot, task->seen->waiter_next);
}

static bool lacks_lock(const struct stuck_task *task)
{
	return task->waits && !task->lock && task->seen->waiter;
}

static bool tells_kind(const struct stuck_task *task)
{
	return task->type_known || (task->flags & LOCK_F_PERCPU);
}

/* Find the lock that has the head of the list at whose front @first is. */
static int search_list(struct stuck_snapshot *snapshot, struct stuck_probe *probe,
		       struct stuck_task *first, u64 *lock)
{
	struct stuck_task *task = first;

	/* Any waiter whose type is certain tells the kind of lock. */
	for (size_t left = snapshot->nr; task && !tells_kind(task) && left; left--)
		task = next_waiter(snapshot, task);
	if (!task || !tells_kind(task))
		return 0;
	return stuck_probe__ask(probe, STUCK_ASK_LOCK, first->seen->waiter_prev, task->flags, lock);
}

/* After its list entry and its task, an rwsem_waiter has 0 for a writer and 1 for a reader. */
static void read_rwsem_waiter(struct stuck_task *task)
{
	unsigned int at = task->seen->nr_words + 3;

	if (at < task->seen->nr_stack) {
		task->flags = (u32)task->words[at] ? LOCK_F_READ : LOCK_F_WRITE;
		task->type_known = true;
	}
}

/* Find the lock that points into the ring of @member. */
static int search_ring(struct stuck_snapshot *snapshot, struct stuck_probe *probe,
		       struct stuck_task *member, u64 *lock)
{
	for (struct stuck_task *task = member; task && !task->ring;
	     task = next_waiter(snapshot, task)) {
		task->ring = member;
		*lock = *lock ?: task->lock;
	}

	/* Where stale words leave the type open, try a rwsem, which has a flag for its waiters. */
	for (unsigned int i = 0; !*lock && i < member->seen->nr_stack; i++) {
		const struct stuck_task *first;
		u64 waiter;
		int err = stuck_probe__ask(probe, STUCK_ASK_FIRST, member->words[i],
					   member->type_known ? member->flags : LOCK_F_WRITE,
					   &waiter);

		if (err)
			return err;
		first = stuck_snapshot__find(snapshot, waiter);
		if (!first || first->seen->waiter != waiter || first->ring != member)
			continue;
		*lock = member->words[i];
		if (!member->type_known)
			read_rwsem_waiter(member);
	}
	return 0;
}

/* Give @lock to @task and to those that queue behind it. */
static void share_lock(struct stuck_snapshot *snapshot, struct stuck_task *task, u64 lock)
{
	const struct stuck_task *start = task;

	for (size_t left = snapshot->nr; lock && task && left; left--) {
		task->lock = task->lock ?: lock;
		task = next_waiter(snapshot, task);
		if (task == start)
			break;
	}
}

int stuck_snapshot__find_waits(struct stuck_snapshot *snapshot, struct stuck_probe *probe,
			       struct ksyms *ksyms, stuck_frames_fn lock_frames)
{
	struct stuck_task *const end = snapshot->tasks + snapshot->nr;
	int err = 0;

	for (struct stuck_task *task = snapshot->tasks; task < end && !err; task++) {
		err = examine(task, probe, ksyms);
		if (task->waits)
			skip_to_caller(task, ksyms, lock_frames);
	}

	for (struct stuck_task *task = snapshot->tasks; task < end && !err; task++) {
		u64 lock = 0;

		if (!lacks_lock(task))
			continue;
		if (!stuck_snapshot__find(snapshot, task->seen->waiter_prev))
			err = search_list(snapshot, probe, task, &lock);
		if (!err && !lock && !task->ring && !(task->flags & LOCK_F_PERCPU))
			err = search_ring(snapshot, probe, task, &lock);
		share_lock(snapshot, task, lock);
	}

	for (struct stuck_task *task = snapshot->tasks; task < end; task++) {
		if (!task->waits && !task->seen->on_cpu)
			examine_blocked(task, ksyms);
	}
	return err;
}
