/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* How perf kwork pairs events, for BPF and for perf.data alike. */
#ifndef UTIL_BPF_SKEL_KWORK_RULES_H
#define UTIL_BPF_SKEL_KWORK_RULES_H

#include "maps.h"

/*
 * An item keeps the tickets of its last two queueings.  There can be two
 * because cancelling fires no event, and because a worker lets the item be
 * queued again just before it fires the start event.
 */
enum kwork_pick {
	KWORK_NEWER,
	KWORK_OLDER,
	KWORK_NEITHER,
};

/*
 * The ticket of the run that starts at @start_ns.  @requeued: the item is on a
 * queue again.  If the answer is the newer, the older was cancelled.
 */
static inline enum kwork_pick kwork_rules__pick(__u64 newer_ns, __u64 older_ns, __u64 start_ns,
						bool requeued)
{
	if (requeued || newer_ns > start_ns)
		return older_ns && older_ns <= start_ns ? KWORK_OLDER : KWORK_NEITHER;
	return newer_ns ? KWORK_NEWER : KWORK_NEITHER;
}

/* A barrier starts without being queued, perhaps where a cancelled item used to be. */
static inline bool kwork_rules__fits(const struct kwork_ticket *ticket, __u64 func)
{
	return !ticket->func || ticket->func == func;
}

/* The part of the delay until @start_ns that was spent behind max_active. */
static inline __u64 kwork_rules__throttled(const struct kwork_ticket *ticket, __u64 start_ns)
{
	__u64 until = ticket->active_ns < start_ns ? ticket->active_ns : start_ns;

	return until > ticket->queued_ns ? until - ticket->queued_ns : 0;
}

/* Returns true for the raise that the next run answers: the first. */
static inline bool kwork_rules__raise(struct kwork_raise *raise, __u64 now_ns)
{
	if (raise->first_ns) {
		raise->again_ns = now_ns;
		return false;
	}
	raise->first_ns = now_ns;
	return true;
}

/*
 * When the softirq that enters was raised, or 0.  The kernel clears all pending
 * bits before a pass, so a raise between that and the entry causes a second
 * run: an entry without a raise belongs to the last raise before the previous one.
 * A raise may interrupt this at any point.
 */
static inline __u64 kwork_rules__enter(struct kwork_raise *raise)
{
	__u64 raised_ns = raise->first_ns;

	if (!raised_ns) {
		raised_ns = raise->spare_ns;
		raise->spare_ns = 0;
		return raised_ns;
	}
	raise->first_ns = 0;
	/* From here on a raise is the first of the next run. */
	asm volatile("" ::: "memory");
	raise->spare_ns = raise->again_ns;
	raise->again_ns = 0;
	return raised_ns;
}

/*
 * Whether an interrupt that began at @start_ns is nested more directly in a
 * run that began at @run_ns than in the best so far.  Only the innermost run is
 * charged: its whole time goes to the next one out when it ends.
 */
static inline bool kwork_rules__encloses(__u64 run_ns, __u64 best_ns, __u64 start_ns)
{
	return run_ns > best_ns && run_ns <= start_ns;
}

static inline __u64 kwork_rules__net(__u64 ns, __u64 nested_ns)
{
	return ns > nested_ns ? ns - nested_ns : 0;
}

/* The handler at @level of @nest, or NULL. */
static inline struct kwork_handler *kwork_nest__at(struct kwork_nest *nest, __u64 level)
{
	/* The verifier must see the test, and on the register that is the index. */
	asm volatile("" : "+r"(level));
	if (level >= KWORK_MAX_NESTING)
		return NULL;
	asm volatile("" : "+r"(level));
	return &nest->handlers[level];
}

/* The level of the handler @id, or the depth if it is not running. */
static inline __u64 kwork_nest__find(struct kwork_nest *nest, __u64 id)
{
	for (__u64 level = 0; level < KWORK_MAX_NESTING && level < nest->depth; level++) {
		if (nest->handlers[level].id == id)
			return level;
	}
	return nest->depth;
}

/*
 * Returns false if @nest is full.  No handler runs inside itself, so if @id is
 * there, its exit was missed, and so were those of the handlers above it.
 */
static inline bool kwork_nest__enter(struct kwork_nest *nest, __u64 id, __u64 now_ns)
{
	__u64 level = kwork_nest__find(nest, id);
	struct kwork_handler *handler = kwork_nest__at(nest, level);

	if (!handler)
		return false;
	handler->id = id;
	handler->start_ns = now_ns;
	handler->nested_ns = 0;
	nest->depth = level + 1;
	return true;
}

/* The handler that returns, which is now at the level of the depth; NULL if it was not entered. */
static inline struct kwork_handler *kwork_nest__exit(struct kwork_nest *nest, __u64 id,
						     __u64 now_ns)
{
	__u64 level = kwork_nest__find(nest, id);
	struct kwork_handler *handler = kwork_nest__at(nest, level), *outer;

	if (!handler || level == nest->depth)
		return NULL;
	nest->depth = level;
	outer = kwork_nest__at(nest, level - 1);
	if (outer && now_ns > handler->start_ns)
		outer->nested_ns += now_ns - handler->start_ns;
	return handler;
}

#endif /* UTIL_BPF_SKEL_KWORK_RULES_H */
