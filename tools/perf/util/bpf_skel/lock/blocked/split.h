/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* Divide a thread's time off the CPU among its waits, for BPF and perf.data alike. */
#ifndef UTIL_BPF_SKEL_LOCK_BLOCKED_SPLIT_H
#define UTIL_BPF_SKEL_LOCK_BLOCKED_SPLIT_H

/* The scheduler's clock and the tracer's are read a moment apart, but no more than this. */
#define BLOCKED_SKEW_NS		50000

/* The parts of the time from a switch-out to the next switch-in, in their order */
struct blocked_split {
	__u64	sleep_ns;
	__u64	quota_ns;
	__u64	runqueue_ns;
	__u64	cpu_ns;		/* what the scheduler counts as running: the switch itself */
};

/* Take up to @ns from *@left. */
static inline __u64 blocked_split__take(__u64 *left, __u64 ns)
{
	if (ns > *left)
		ns = *left;
	*left -= ns;
	return ns;
}

/*
 * A thread was off its CPU for @off_ns.  If it @slept, it was runnable for the last
 * @queued_ns; if not, that is what the scheduler counts.  While it was runnable, its
 * cgroup was throttled for @throttled_ns.
 */
static inline void blocked_split(struct blocked_split *split, __u64 off_ns, bool slept,
				 __u64 queued_ns, __u64 throttled_ns)
{
	__u64 delay = slept && queued_ns < off_ns ? queued_ns : off_ns;

	split->sleep_ns = off_ns - delay;
	split->quota_ns = blocked_split__take(&delay, throttled_ns);
	split->runqueue_ns = blocked_split__take(&delay, delay > queued_ns + BLOCKED_SKEW_NS ?
							 delay : queued_ns);
	split->cpu_ns = delay;
}

/* Keep the first @ns of @split, because the trace has ended there. */
static inline void blocked_split__cut(struct blocked_split *split, __u64 ns)
{
	split->sleep_ns = blocked_split__take(&ns, split->sleep_ns);
	split->quota_ns = blocked_split__take(&ns, split->quota_ns);
	split->runqueue_ns = blocked_split__take(&ns, split->runqueue_ns);
	split->cpu_ns = ns;
}

#endif /* UTIL_BPF_SKEL_LOCK_BLOCKED_SPLIT_H */
