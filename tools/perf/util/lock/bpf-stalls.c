// SPDX-License-Identifier: GPL-2.0
/*
 * Without -Y the table has only the waits for kernel locks.  Sample the tasks' states, and
 * say so if the tasks were stalled for longer on other things.
 */
#include <time.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "util/debug.h"
#include "util/lock/bpf.h"
#include "util/profile/escape.h"
#include "util/profile/source/clock.h"
#include "util/profile/table.h"

/* The next sample is due after this many times the CPU time that the last one has taken. */
#define COST_RATIO	400
/* The first poll comes before the workload has done anything. */
#define FIRST_NS	(50 * NSEC_PER_MSEC)
/* Fewer stalled tasks in all samples together may be chance. */
#define MIN_STALLED	3

static u64 cpu_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (u64)now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

void lock_bpf__configure_stalls(struct lock_bpf *lock)
{
	bpf_program__set_autoload(lock->skel->progs.lock_sample_stalls, lock->opts->samples_stalls);
}

int lock_bpf__sample_stalls(struct lock_bpf *lock)
{
	struct bpf_link *iterator = lock->skel->links.lock_sample_stalls;
	struct lock_stalls *stalls = &lock->stalls;
	u64 now = profile_clock__now(), cost;
	int err;

	if (!stalls->due_ns)
		stalls->due_ns = now + FIRST_NS;
	if (!iterator || now < stalls->due_ns)
		return 0;

	cost = cpu_time();
	err = profile_bpf__iterate(iterator, "stalled tasks");
	cost = cpu_time() - cost;
	stalls->due_ns = now + cost * COST_RATIO;
	stalls->nr_samples++;
	pr_debug2("A sample of the tasks' states took %.3f ms.\n", (double)cost / NSEC_PER_MSEC);
	return err;
}

int lock_bpf__report_stalls(struct lock_bpf *lock, struct profile *profile)
{
	const struct lock_opts *opts = lock->opts;
	struct lock_stalls *stalls = &lock->stalls;
	u64 duration = lock->end_ns - max(stalls->since_ns, lock->start_ns);
	u64 period = stalls->nr_samples ? duration / stalls->nr_samples : 0;
	u64 nr = lock->skel->bss->lock_stalls_outside, outside = nr * period;
	u64 inside = max_t(u64, lock->skel->bss->lock_stalls_inside * period,
			   profile->facts.sum.total_ns);
	char time[PROFILE_TIME_LEN], line[160];

	lock->skel->bss->lock_stalls_inside = 0;
	lock->skel->bss->lock_stalls_outside = 0;
	stalls->nr_samples = 0;
	stalls->since_ns = lock->end_ns;

	/* The waits that --sample skips look like stalls, but the table is scaled up for them. */
	if (opts->sample)
		outside -= min(outside, inside);
	if (nr < MIN_STALLED || outside <= inside)
		return 0;

	scnprintf(line, sizeof(line),
		  "Tasks were stalled for about %s outside this table. -Y stall%s shows why.",
		  profile_time__text(time, outside),
		  opts->locks || opts->functions ? " without -L and -S" : "");
	return profile__set_closing_line(profile, line);
}
