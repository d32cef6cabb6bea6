// SPDX-License-Identifier: GPL-2.0
/* Loads in which pinned threads fight over one lock as fast as they can. */
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/uio.h>
#include <unistd.h>
#include <linux/time64.h>
#include "lockwait.h"

#define EVENTFD_BATCH	256

static bool storm_goes_on(const struct actor *actor)
{
	return !__atomic_load_n(&actor->stage->stop, __ATOMIC_RELAXED);
}

/*
 * A spinlock's first waiter fires no event, unless it finds the last one still queued.  With two
 * CPUs that takes locking again at once, as writev() does for each of its buffers.
 */
static void write_eventfd(struct actor *actor)
{
	const int fd = actor->args[0];
	struct iovec ones[EVENTFD_BATCH];
	u64 ops, one = 1;

	for (int i = 0; i < EVENTFD_BATCH; i++)
		ones[i] = (struct iovec){ &one, sizeof(one) };
	for (ops = 0; storm_goes_on(actor); ops += EVENTFD_BATCH)
		lockwait__must(writev(fd, ones, EVENTFD_BATCH), "writev");
	actor->ops = ops;
}

static void seek_and_read(struct actor *actor)
{
	const int fd = actor->args[0];
	const size_t size = actor->args[1];
	void *buffer = lockwait__alloc(size);
	u64 ops;

	for (ops = 0; storm_goes_on(actor); ops++) {
		lockwait__must(lseek(fd, 0, SEEK_SET), "lseek");
		lockwait__must(read(fd, buffer, size), "read");
	}
	actor->ops = ops;
	free(buffer);
}

static void write_file(struct actor *actor)
{
	const int fd = actor->args[0];
	const size_t size = actor->args[1];
	void *buffer = lockwait__alloc(size);
	u64 ops;

	for (ops = 0; storm_goes_on(actor); ops++)
		lockwait__must(pwrite(fd, buffer, size, 0), "pwrite");
	actor->ops = ops;
	free(buffer);
}

static void let_storm_pass(struct stage *stage)
{
	struct actor *actor;

	stage__hold(stage, stage->opts->ms);
	__atomic_store_n(&stage->stop, true, __ATOMIC_RELAXED);
	for_each_actor(actor, stage)
		actor__await_return(actor);
}

static void storm(struct stage *stage, void (*script)(struct actor *actor), int fd, long size)
{
	struct actor *actor;

	for (int i = 0; i < (stage->opts->waiters ?: 2); i++)
		actor__new(stage, ACTOR_WAITER, ACTOR_STORMY, lockwait__cpu(i))->script = script;

	stage->start_ns = lockwait__now();
	for_each_actor(actor, stage)
		actor__cue(actor, CALL_SCRIPT, fd, size, 0);
	let_storm_pass(stage);
}

void lockwait__spinstorm(struct stage *stage)
{
	storm(stage, write_eventfd, stage__keep(stage, eventfd(0, 0), "eventfd"), 0);
}

void lockwait__mutexstorm(struct stage *stage)
{
	long size = stage->opts->size ?: 64;
	int fd = stage__file(stage, size * (stage->opts->waiters ?: 2));

	/* A page to copy from, not a hole. */
	lockwait__must(pwrite(fd, "", 1, 0), "pwrite");
	storm(stage, seek_and_read, fd, size);
}

void lockwait__writers(struct stage *stage)
{
	long size = stage->opts->size ?: 4096;

	storm(stage, write_file, stage__file(stage, size), size);
}

static void take_turns(struct actor *actor)
{
	sem_t *mine = (sem_t *)actor->args[0], *other = (sem_t *)actor->args[1];
	u64 ops;

	for (ops = 0; storm_goes_on(actor); ops++) {
		sem_wait(mine);
		sem_post(other);
	}
	sem_post(other);
	actor->ops = ops;
}

void lockwait__pingpong(struct stage *stage)
{
	struct actor *actor;
	sem_t turn[2];

	sem_init(&turn[0], 0, 1);
	sem_init(&turn[1], 0, 0);
	for (int i = 0; i < 2; i++) {
		actor = actor__new(stage, ACTOR_WAITER, ACTOR_STORMY, lockwait__cpu(0));
		actor__play(actor, take_turns, (long)&turn[i], (long)&turn[!i]);
	}
	let_storm_pass(stage);
}
