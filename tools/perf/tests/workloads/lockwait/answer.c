// SPDX-License-Identifier: GPL-2.0
/*
 * A load's answer, as one line of JSON.  Times are on CLOCK_MONOTONIC.
 *
 *   load, pid, start_ns, end_ns
 *   count, total_ns, min_ns, max_ns	the waits of all waiters; unknown (0) in a storm
 *   doubt_ns				of total_ns, the time before a waiter was seen blocked
 *					and after the lock was let go
 *   unseen				the waits for which that is not known
 *   ops				the rounds of a storm
 *   owners, waiters, middles, victims	arrays of tid, count, wait_ns, doubt_ns, unseen,
 *					caused_ns, begin_ns
 *   type, lock, object			the names of the wait, if the scheduler sees it
 *   cpu_ns				the CPU time of the waiters' calls, which total_ns lacks
 *   queued_ns				of total_ns, the time on a run queue at most
 *   kernel_ns				its time by the kernel's statistics, if there are any
 *   tids				the waiters' tids
 */
#include <err.h>
#include <inttypes.h>
#include <limits.h>
#include <unistd.h>
#include <linux/kernel.h>
#include "lockwait.h"

static void print_doubt(u64 doubt_ns, u64 unseen, FILE *out)
{
	fprintf(out, ",\"doubt_ns\":%" PRIu64 ",\"unseen\":%" PRIu64, doubt_ns, unseen);
}

static void print_role(const struct stage *stage, enum actor_role role, const char *name, FILE *out)
{
	const struct actor *actor;
	const char *comma = "";

	fprintf(out, ",\"%s\":[", name);
	for_each_actor(actor, stage) {
		if (actor->role != role)
			continue;
		fprintf(out, "%s{\"tid\":%d,\"count\":%" PRIu64 ",\"wait_ns\":%" PRIu64,
			comma, actor->tid, actor->count, actor->wait_ns);
		print_doubt(actor->doubt_ns, actor->unseen, out);
		fprintf(out, ",\"caused_ns\":%" PRIu64 ",\"begin_ns\":%" PRIu64 "}",
			actor->caused_ns, actor->begin_ns);
		comma = ",";
	}
	fputc(']', out);
}

static void print_answer(const struct stage *stage, FILE *out)
{
	u64 count = 0, total = 0, shortest = 0, longest = 0, ops = 0, doubt = 0, unseen = 0;
	const struct actor *actor;
	const char *comma = "";

	fprintf(out, "{\"load\":\"%s\",\"pid\":%d,\"tids\":[", stage->load, getpid());
	for_each_actor(actor, stage) {
		if (actor->role != ACTOR_WAITER)
			continue;
		if (actor->count)
			shortest = count ? min(shortest, actor->min_ns) : actor->min_ns;
		longest = max(longest, actor->max_ns);
		count += actor->count;
		total += actor->wait_ns;
		doubt += actor->doubt_ns;
		unseen += actor->unseen;
		ops += actor->ops;
		fprintf(out, "%s%d", comma, actor->tid);
		comma = ",";
	}
	fprintf(out, "],\"count\":%" PRIu64 ",\"total_ns\":%" PRIu64, count, total);
	fprintf(out, ",\"min_ns\":%" PRIu64 ",\"max_ns\":%" PRIu64, shortest, longest);
	print_doubt(doubt, unseen, out);
	fprintf(out, ",\"ops\":%" PRIu64 ",\"start_ns\":%" PRIu64 ",\"end_ns\":%" PRIu64,
		ops, stage->start_ns, stage->end_ns);
	if (stage->type) {
		fprintf(out, ",\"type\":\"%s\",\"lock\":\"%s\",\"object\":\"%s\"",
			stage->type, stage->lock, stage->object);
		fprintf(out, ",\"cpu_ns\":%" PRIu64, stage->cpu_ns);
		fprintf(out, ",\"queued_ns\":%" PRIu64 ",\"kernel_ns\":%" PRIu64,
			stage->queued_ns, stage->kernel_ns);
	}
	print_role(stage, ACTOR_OWNER, "owners", out);
	print_role(stage, ACTOR_WAITER, "waiters", out);
	print_role(stage, ACTOR_MIDDLE, "middles", out);
	print_role(stage, ACTOR_VICTIM, "victims", out);
	fputs("}\n", out);
}

static void write_answer(const struct stage *stage, const char *path, const char *mode)
{
	FILE *out = path ? fopen(path, mode) : stdout;

	if (!out)
		err(1, "lockwait: %s", path);
	print_answer(stage, out);
	lockwait__must(path ? fclose(out) : fflush(out), path ?: "stdout");
}

/* Append the answer to @path, or print it. */
void stage__answer(const struct stage *stage, const char *path)
{
	write_answer(stage, path, "a");
}

/* Make @path appear, whole, with the answer so far. */
void stage__announce(const struct stage *stage, const char *path)
{
	char draft[PATH_MAX];

	snprintf(draft, sizeof(draft), "%s.part", path);
	write_answer(stage, draft, "w");
	lockwait__must(rename(draft, path), path);
}
