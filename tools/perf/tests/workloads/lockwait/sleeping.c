// SPDX-License-Identifier: GPL-2.0
/* Loads in which the owner sleeps in a trap. */
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>
#include <linux/time64.h>
#include "lockwait.h"

static struct actor *add_owner(struct stage *stage)
{
	return actor__new(stage, ACTOR_OWNER, 0, -1);
}

static void add_waiters(struct stage *stage, long usual)
{
	for (long i = stage->opts->waiters ?: usual; i > 0; i--)
		actor__new(stage, ACTOR_WAITER, 0, stage->opts->cpu);
}

/* Have @owner make a call on @fd whose buffer is a trap, and wait until it is in there. */
static void take_lock(struct actor *owner, enum actor_call call, int fd, size_t trap, long size)
{
	actor__cue(owner, call, fd, stage__trap(owner->stage, trap), size);
	stage__await_trapped(owner->stage, owner);
}

static void await_waiters_blocked(struct stage *stage)
{
	struct actor *waiter;

	for_each_waiter(waiter, stage)
		actor__await_blocked(waiter);
}

static void block_waiters(struct stage *stage, enum actor_call call, long a, long b, long c)
{
	struct actor *waiter;

	for_each_waiter(waiter, stage)
		actor__cue(waiter, call, a, b, c);
	await_waiters_blocked(stage);
}

/* The waiters do next to nothing with the lock: their calls last as long as their waits. */
static void collect_waiters(struct stage *stage, struct actor *owner)
{
	struct actor *waiter;

	for_each_waiter(waiter, stage) {
		actor__await_return(waiter);
		actor__waited(waiter, waiter->end_ns);
	}
	if (owner)
		actor__held(owner, 0, ULLONG_MAX);
}

static void hold_and_release(struct stage *stage, struct actor *owner, size_t trap)
{
	stage__hold(stage, stage->opts->hold);
	stage__release(stage, trap);
	actor__await_return(owner);
	collect_waiters(stage, owner);
}

/* One owner, the waiters, and a trap. */
static struct actor *set_scene(struct stage *stage)
{
	struct actor *owner = add_owner(stage);

	add_waiters(stage, 3);
	stage__set_traps(stage, 1);
	return owner;
}

void lockwait__pipe(struct stage *stage)
{
	struct actor *owner = set_scene(stage);
	int fds[2], unread = 0;

	stage__pipe(stage, fds);
	take_lock(owner, CALL_WRITE, fds[1], 0, 1);
	block_waiters(stage, CALL_IOCTL, fds[0], FIONREAD, (long)&unread);
	hold_and_release(stage, owner, 0);
}

void lockwait__fpos(struct stage *stage)
{
	struct actor *owner = set_scene(stage);
	int fd = stage__file(stage, 1);

	take_lock(owner, CALL_READ, fd, 0, 1);
	block_waiters(stage, CALL_LSEEK, fd, 0, SEEK_SET);
	hold_and_release(stage, owner, 0);
}

void lockwait__inode(struct stage *stage)
{
	struct actor *owner = set_scene(stage);
	int fd = stage__file(stage, 1);
	char byte = 0;

	take_lock(owner, CALL_PWRITE, fd, 0, 1);
	block_waiters(stage, CALL_PWRITE, fd, (long)&byte, 1);
	hold_and_release(stage, owner, 0);
}

/* Have @opener open an event on @target.  It is then on the list that its mutex guards. */
static int open_event(struct actor *opener, const struct actor *target)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.disabled = 1,
	};

	actor__cue(opener, CALL_PERF_EVENT_OPEN, (long)&attr, target->tid, 0);
	return actor__await_return(opener);
}

/* waiters -> task_struct.perf_event_mutex, held by middle -> perf_event_context.mutex */
void lockwait__task(struct stage *stage)
{
	struct actor *owner = set_scene(stage), *waiter;
	struct actor *middle = actor__new(stage, ACTOR_MIDDLE, 0, -1);
	int fd = stage__keep(stage, open_event(middle, middle), "perf_event_open");

	/* Each waiter's event is in a context of its own, so that it waits only once. */
	for_each_waiter(waiter, stage)
		waiter->args[0] = open_event(middle, waiter);

	take_lock(owner, CALL_READ, fd, 0, sizeof(u64));
	actor__cue(middle, CALL_PRCTL, PR_TASK_PERF_EVENTS_DISABLE, 0, 0);
	actor__await_blocked(middle);
	for_each_waiter(waiter, stage)
		actor__cue(waiter, CALL_CLOSE, waiter->args[0], 0, 0);
	await_waiters_blocked(stage);

	stage__hold(stage, stage->opts->hold);
	stage__release(stage, 0);
	actor__await_return(owner);
	actor__await_return(middle);
	actor__waited(middle, middle->end_ns);
	owner->caused_ns = middle->wait_ns;
	collect_waiters(stage, middle);
}

/* The waiters read a byte each into a trap of their own, in the order that the kernel picks. */
void lockwait__handover(struct stage *stage)
{
	struct actor *owner = add_owner(stage), *holder = owner, *waiter;
	size_t trap = 0;
	u64 since = 0;
	int fds[2];

	add_waiters(stage, 3);
	stage__set_traps(stage, stage->nr_waiters + 1);
	stage__pipe(stage, fds);
	take_lock(owner, CALL_WRITE, fds[1], 0, stage->nr_waiters);
	for_each_waiter(waiter, stage)
		actor__cue(waiter, CALL_READ, fds[0], stage__trap(stage, ++trap), 1);
	await_waiters_blocked(stage);

	for (int left = stage->nr_waiters; left >= 0; left--) {
		struct actor *next;

		if (left)
			stage__hold(stage, stage->opts->hold);
		stage__release(stage, (holder->args[1] - stage__trap(stage, 0)) / stage->page_size);
		next = left ? stage__next_trapped(stage) : NULL;
		actor__await_return(holder);
		if (holder != owner)
			actor__waited(holder, holder->trapped_ns);
		if (!next)
			break;

		for_each_waiter(waiter, stage) {
			u64 from = max(since, waiter->begin_ns);

			if (waiter == next || !waiter->trapped_ns)
				holder->caused_ns += next->trapped_ns - from;
		}
		since = next->trapped_ns;
		holder = next;
	}
}

/* An empty directory, opened @nr times, whose i_rwsem nobody else wants. */
static void open_directory(struct stage *stage, char *path, int *fds, int nr)
{
	snprintf(path, PATH_MAX, "%s/lockwait.XXXXXX", getenv("TMPDIR") ?: "/tmp");
	lockwait__must(mkdtemp(path) ? 0 : -1, path);
	for (int i = 0; i < nr; i++)
		fds[i] = stage__keep(stage, open(path, O_RDONLY | O_DIRECTORY), path);
}

/* The owner word names the reader that came last.  That one leaves after a fifth of the time. */
void lockwait__readers(struct stage *stage)
{
	struct actor *stayer = add_owner(stage), *leaver = add_owner(stage);
	char path[PATH_MAX];
	int fds[2];

	add_waiters(stage, 1);
	stage__set_traps(stage, 2);
	open_directory(stage, path, fds, 2);
	take_lock(stayer, CALL_GETDENTS, fds[0], 0, stage->page_size);
	take_lock(leaver, CALL_GETDENTS, fds[1], 1, stage->page_size);
	block_waiters(stage, CALL_FCHMOD, fds[0], 0700, 0);

	stage__hold(stage, stage->opts->hold / 5);
	stage__release(stage, 1);
	actor__await_return(leaver);
	lockwait__sleep_us(stage->opts->hold * USEC_PER_MSEC * 4 / 5);
	stage__release(stage, 0);
	actor__await_return(stayer);
	collect_waiters(stage, stayer);
	rmdir(path);
}

void lockwait__exits(struct stage *stage)
{
	struct actor *first = actor__new(stage, ACTOR_OWNER, ACTOR_PROCESS, -1);
	struct actor *second = set_scene(stage);
	int fds[2], unread = 0;

	stage__pipe(stage, fds);
	take_lock(first, CALL_WRITE, fds[1], 0, 1);
	block_waiters(stage, CALL_IOCTL, fds[0], FIONREAD, (long)&unread);
	stage__hold(stage, stage->opts->hold);
	actor__kill(first);
	collect_waiters(stage, first);

	take_lock(second, CALL_WRITE, fds[1], 0, 1);
	block_waiters(stage, CALL_IOCTL, fds[0], FIONREAD, (long)&unread);
	hold_and_release(stage, second, 0);
}

/* A reader holds the lock and a writer waits, so a second reader has to wait: it can be killed. */
void lockwait__killed(struct stage *stage)
{
	struct actor *victim = actor__new(stage, ACTOR_VICTIM, ACTOR_PROCESS, -1);
	struct actor *owner = add_owner(stage);
	char path[PATH_MAX], entries[256];
	int fds[2];

	add_waiters(stage, 1);
	stage__set_traps(stage, 1);
	open_directory(stage, path, fds, 2);
	take_lock(owner, CALL_GETDENTS, fds[0], 0, stage->page_size);
	block_waiters(stage, CALL_FCHMOD, fds[0], 0700, 0);
	actor__cue(victim, CALL_GETDENTS, fds[1], (long)entries, sizeof(entries));
	actor__await_blocked(victim);

	stage__hold(stage, stage->opts->hold);
	actor__waited(victim, lockwait__now());
	actor__kill(victim);
	hold_and_release(stage, owner, 0);
	rmdir(path);
}

/*
 * Each waiter is alone on its lock, and has been once before.  Where system calls begin at a
 * random depth of the stack, some stacks then still hold the list entry of the first wait.
 */
void lockwait__again(struct stage *stage)
{
	const int pairs = stage->opts->waiters ?: 150;
	int *fds = lockwait__alloc(pairs * sizeof(*fds));
	char (*paths)[PATH_MAX] = lockwait__alloc(pairs * sizeof(*paths));
	struct actor *owner;
	int i;

	for (i = 0; i < pairs; i++) {
		add_owner(stage);
		actor__new(stage, ACTOR_WAITER, 0, stage->opts->cpu);
		open_directory(stage, paths[i], &fds[i], 1);
	}
	stage__set_traps(stage, 2);

	for (size_t trap = 0; trap < 2; trap++) {
		for (i = 0, owner = stage->actors; i < pairs; i++, owner = owner->next->next) {
			lockwait__must(lseek(fds[i], 0, SEEK_SET), "lseek");
			take_lock(owner, CALL_GETDENTS, fds[i], trap, stage->page_size);
			actor__cue(owner->next, CALL_FCHMOD, fds[i], 0700, 0);
		}
		await_waiters_blocked(stage);
		if (trap)
			stage__hold(stage, stage->opts->hold);
		stage__release(stage, trap);
		for (owner = stage->actors; owner; owner = owner->next->next)
			actor__await_return(owner);
		collect_waiters(stage, NULL);
	}
	for (i = 0; i < pairs; i++)
		rmdir(paths[i]);
	free(paths);
	free(fds);
}

/* Files stay open, or their addresses would be reused: so many in each keeper process. */
#define FILES_PER_KEEPER	900

static pid_t hand_to_keeper(const int *fds, int nr)
{
	pid_t keeper = lockwait__must(fork(), "fork");

	if (!keeper) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		for (;;)
			pause();
	}
	for (int i = 0; i < nr; i++)
		close(fds[i]);
	return keeper;
}

/* One wait on each of @fds, by as many pairs of actors at once as there are. */
static void contend_once(struct stage *stage, const int *fds, int nr)
{
	struct actor *owner;
	int i;

	for (i = 0, owner = stage->actors; i < nr; i++, owner = owner->next->next)
		actor__cue(owner, CALL_READ, fds[i], stage__trap(stage, 0), 1);
	for (i = 0, owner = stage->actors; i < nr; i++, owner = owner->next->next) {
		stage__await_trapped(stage, owner);
		actor__cue(owner->next, CALL_LSEEK, fds[i], 0, SEEK_SET);
	}
	for (i = 0, owner = stage->actors; i < nr; i++, owner = owner->next->next)
		actor__await_blocked(owner->next);
	stage__release(stage, 0);
	for (i = 0, owner = stage->actors; i < nr; i++, owner = owner->next->next) {
		struct actor *waiter = owner->next;

		actor__await_return(owner);
		actor__await_return(waiter);
		actor__waited(waiter, waiter->end_ns);
		owner->caused_ns = waiter->wait_ns;
	}
	lockwait__must(madvise(stage->traps, stage->page_size, MADV_DONTNEED), "madvise");
}

void lockwait__distinct(struct stage *stage)
{
	const int pairs = stage->opts->waiters ?: 50;
	const size_t max_keepers = DIV_ROUND_UP(stage->opts->locks, FILES_PER_KEEPER);
	pid_t *keepers = lockwait__alloc(max_keepers * sizeof(*keepers));
	int file = stage__file(stage, 1), nr_keepers = 0;

	for (int i = 0; i < pairs; i++) {
		add_owner(stage);
		actor__new(stage, ACTOR_WAITER, 0, stage->opts->cpu);
	}
	stage__set_traps(stage, 1);

	for (long left = stage->opts->locks; left > 0; left -= FILES_PER_KEEPER) {
		int fds[FILES_PER_KEEPER], nr = min_t(long, left, FILES_PER_KEEPER);

		for (int i = 0; i < nr; i++)
			fds[i] = lockwait__reopen(file);
		for (int i = 0; i < nr; i += pairs)
			contend_once(stage, fds + i, min(pairs, nr - i));
		keepers[nr_keepers++] = hand_to_keeper(fds, nr);
	}
	while (nr_keepers--) {
		kill(keepers[nr_keepers], SIGKILL);
		waitpid(keepers[nr_keepers], NULL, 0);
	}
	free(keepers);
}
