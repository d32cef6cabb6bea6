// SPDX-License-Identifier: GPL-2.0
/* Loads in which the owner runs: one long readv of a hole, into the same buffer over and over. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "lockwait.h"

#define CHUNK		(2UL << 20)
#define MAX_CHUNKS	1000	/* within IOV_MAX, and the 2 GiB that one call reads */
#define TRIAL_CHUNKS	8

enum nap {
	NAP_NEVER,
	NAP_FIRST,
	NAP_LAST,
};

/* The number of chunks that this machine reads in @ms. */
static int chunks_for(int fd, void *buffer, long ms)
{
	u64 best = ULLONG_MAX;

	for (int i = 0; i < TRIAL_CHUNKS; i++) {
		u64 begin = lockwait__now(), ns;

		lockwait__must(pread(fd, buffer, CHUNK, 0), "pread");
		ns = lockwait__now() - begin;
		best = min(best, ns);
	}
	return min_t(u64, ms * NSEC_PER_MSEC / (best + 1) + 1, MAX_CHUNKS);
}

static void run_owner(struct stage *stage, enum nap nap)
{
	struct actor *owner = actor__new(stage, ACTOR_OWNER, ACTOR_BUSY, lockwait__cpu(0));
	struct actor *waiter = actor__new(stage, ACTOR_WAITER, ACTOR_BUSY, lockwait__cpu(1));
	long ms = nap == NAP_NEVER ? stage->opts->hold : stage->opts->hold / 2;
	int fd = stage__file(stage, (MAX_CHUNKS + 1) * CHUNK), nr = 0;
	void *buffer = lockwait__alloc(CHUNK);
	struct iovec parts[MAX_CHUNKS + 2];
	char gate = 1;

	/* The first byte that the owner reads, with the lock held, lets the waiter in. */
	parts[nr++] = (struct iovec){ &gate, 1 };
	if (nap != NAP_NEVER)
		stage__set_traps(stage, 1);
	if (nap == NAP_FIRST)
		parts[nr++] = (struct iovec){ stage->traps, 1 };
	for (int i = chunks_for(fd, buffer, ms); i > 0; i--)
		parts[nr++] = (struct iovec){ buffer, CHUNK };
	if (nap == NAP_LAST)
		parts[nr++] = (struct iovec){ stage->traps, 1 };

	waiter->gate = &gate;
	actor__cue(waiter, CALL_LSEEK, fd, 0, SEEK_SET);
	actor__cue(owner, CALL_READV, fd, (long)parts, nr);
	if (nap != NAP_NEVER) {
		stage__await_trapped(stage, owner);
		actor__await_blocked(waiter);
		stage__hold(stage, ms);
		stage__release(stage, 0);
	}
	actor__await_return(owner);
	actor__await_return(waiter);
	actor__waited(waiter, waiter->end_ns);
	actor__held(owner, 0, ULLONG_MAX);
	free(buffer);
}

void lockwait__running(struct stage *stage)
{
	run_owner(stage, NAP_NEVER);
}

void lockwait__runsleep(struct stage *stage)
{
	run_owner(stage, NAP_LAST);
}

void lockwait__sleeprun(struct stage *stage)
{
	run_owner(stage, NAP_FIRST);
}
