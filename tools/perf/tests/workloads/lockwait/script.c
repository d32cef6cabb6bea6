// SPDX-License-Identifier: GPL-2.0
/* Actors that run a function, and whose answer is the time that it spent off the CPU. */
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "lockwait.h"

void actor__play(struct actor *actor, actor_script script, long a, long b)
{
	actor->script = script;
	actor__cue(actor, CALL_SCRIPT, a, b, 0);
}

/* Return when @script has returned. */
void actor__perform(struct actor *actor, actor_script script, long a, long b)
{
	actor__play(actor, script, a, b);
	actor__await_return(actor);
}

/* Return when @script sleeps. */
void actor__block(struct actor *actor, actor_script script, long a, long b)
{
	actor__play(actor, script, a, b);
	actor__await_blocked(actor);
}

/* Wait for its call to return, and enter the sleeps of that call in the answer. */
void actor__slept(struct actor *actor)
{
	actor__await_return(actor);
	actor__waited(actor, max(actor->end_ns - actor->cpu_ns, actor->begin_ns));
	actor->count += actor->sleeps - 1;
	if (actor->role == ACTOR_WAITER) {
		actor->stage->cpu_ns += actor->cpu_ns;
		actor->stage->queued_ns += actor->queued_ns;
	}
}

void stage__expect(struct stage *stage, const char *type, const char *lock,
		   const char *object, ...)
{
	va_list args;

	stage->type = type;
	stage->lock = lock;
	va_start(args, object);
	vsnprintf(stage->object, sizeof(stage->object), object, args);
	va_end(args);
}

void stage__add_sleepers(struct stage *stage, long usual, unsigned int flags)
{
	for (long i = stage->opts->waiters ?: usual; i > 0; i--)
		actor__new(stage, ACTOR_WAITER, flags | ACTOR_OFF_CPU, stage->opts->cpu);
}

/* One by one, so that they queue up in order and meet on no other lock. */
void stage__block_sleepers(struct stage *stage, actor_script script, long a, long b)
{
	struct actor *waiter;

	for_each_waiter(waiter, stage)
		actor__block(waiter, script, a, b);
}

/* @owner is NULL if no task is to blame. */
void stage__collect_sleepers(struct stage *stage, struct actor *owner)
{
	struct actor *waiter;

	for_each_waiter(waiter, stage)
		actor__slept(waiter);
	if (owner)
		actor__held(owner, 0, ULLONG_MAX);
}

/* For a script that repeats something for the hold time */
bool actor__time_is_up(const struct actor *actor)
{
	return lockwait__now() > actor->begin_ns + actor->stage->opts->hold * NSEC_PER_MSEC;
}

void lockwait__spin_us(u64 us)
{
	u64 until = lockwait__now() + us * NSEC_PER_USEC;

	while (lockwait__now() < until)
		;
}

void lockwait__write_file(const char *dir, const char *name, const char *text)
{
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "%s/%s", dir, name);
	fd = lockwait__must(open(path, O_WRONLY), path);
	lockwait__must(write(fd, text, strlen(text)), path);
	close(fd);
}
