/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* How perf kwork pairs events, for BPF and for perf.data alike. */
#ifndef UTIL_BPF_SKEL_KWORK_RULES_H
#define UTIL_BPF_SKEL_KWORK_RULES_H

#include "maps.h"

/*
 * An item keeps its last two queueings.  There can be two
 * because cancelling fires no event, and because a worker lets the item be
 * queued again just before it fires the start event.
 */
enum kwork_pick {
	KWORK_NEWER,
	KWORK_OLDER,
	KWORK_NEITHER,
};

/*
 * The queueing of the run that starts at @start_ns.  @requeued: the item is on a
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
static inline bool kwork_rules__fits(const struct kwork_queueing *queueing, __u64 func)
{
	return !queueing->func || queueing->func == func;
}

/* The part of the delay until @start_ns that was spent behind max_active. */
static inline __u64 kwork_rules__throttled(const struct kwork_queueing *queueing, __u64 start_ns)
{
	__u64 until = queueing->active_ns < start_ns ? queueing->active_ns : start_ns;

	return until > queueing->queued_ns ? until - queueing->queued_ns : 0;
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
		raised_ns = raise->carried_ns;
		raise->carried_ns = 0;
		return raised_ns;
	}
	raise->first_ns = 0;
	/* From here on a raise is the first of the next run. */
	asm volatile("" ::: "memory");
	raise->carried_ns = raise->again_ns;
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

/* In a delayed_work or kthread_delayed_work the timer follows the item, with lockdep's map. */
static inline bool kwork_rules__is_timer_of(__u64 timer, __u64 item)
{
	return timer > item && timer - item <= 96;
}

/* The wheel has rounded a timer's expiry up to @baseclk; only the jiffies after that count. */
static inline __u64 kwork_rules__ticks_late(__u64 jiffies, __u64 baseclk)
{
	return (__s64)(jiffies - baseclk) > 0 ? jiffies - baseclk : 0;
}

/*
 * @now and @expires, the end of the slack, are on the hrtimer's own clock.  A timer may
 * be armed for a time in the past, so it is no later than the @armed_for_ns since then.
 */
static inline __u64 kwork_rules__hrtimer_late(__s64 now, __s64 expires, __u64 armed_for_ns)
{
	__u64 late_ns = now > expires ? (__u64)now - expires : 0;

	return late_ns < armed_for_ns ? late_ns : armed_for_ns;
}

static inline __u64 kwork_rules__net(__u64 ns, __u64 nested_ns)
{
	return ns > nested_ns ? ns - nested_ns : 0;
}

/* How much of a run of @ns its task was off the CPU, from its times off it @before and @after. */
static inline __u64 kwork_rules__off_cpu(__u64 ns, __u64 before_ns, __u64 after_ns)
{
	__s64 off_ns = after_ns - before_ns;

	if (off_ns < 0)
		return 0;
	return (__u64)off_ns < ns ? (__u64)off_ns : ns;
}

#endif /* UTIL_BPF_SKEL_KWORK_RULES_H */
