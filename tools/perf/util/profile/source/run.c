// SPDX-License-Identifier: GPL-2.0
/* One pass over perf.data: -I and --duration go by the time stamps of its samples. */
#include <errno.h>
#include <string.h>
#include <time.h>
#include <sys/stat.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "util/debug.h"
#include "util/profile/descriptors.h"
#include "util/profile/source/interval.h"
#include "util/profile/source/source.h"
#include "util/profile/table.h"

/* A damaged time stamp must not turn into years of empty intervals. */
#define MAX_EMPTY_INTERVALS	1000000

struct profile_run {
	const struct profile_source_opts	*opts;
	struct profile_data_source		*source;
	struct profile_interval			*interval;
	u64					first_ns;	/* on the recording's clock */
	u64					now_ns;
	u64					file_wall_ns;	/* when the file was written */
	s64					clock_offset;
	int					err;		/* from printing an interval */
	bool					started;	/* a sample has been seen */
	bool					has_clock;
	bool					over;		/* --duration has passed */
	bool					saw_chosen_cpu;
};

struct profile *profile_run__profile(struct profile_run *run)
{
	return run->interval->profile;
}

u64 profile_run__now(const struct profile_run *run)
{
	return run->now_ns;
}

void profile_run__set_clock(struct profile_run *run, u64 time_ns, u64 wall_ns)
{
	run->clock_offset = wall_ns - time_ns;
	run->has_clock = true;
}

int profile_run__set_cpus(struct profile_run *run, int nr)
{
	if (nr <= 0)
		return 0;
	run->interval->profile->nr_cpus = nr;
	return profile_cpus__check(&run->opts->cpus, nr, "the recorded machine",
				   run->interval->profile);
}

void profile_run__saw_cpu(struct profile_run *run, int cpu)
{
	run->saw_chosen_cpu |= profile_cpus__has(&run->opts->cpus, cpu);
}

static int report_interval(struct profile_run *run, bool last)
{
	if (!run->has_clock)
		profile_run__set_clock(run, run->now_ns, run->file_wall_ns);
	/* A recording without samples is an empty span at the time of its file. */
	if (!run->started) {
		run->now_ns = run->file_wall_ns - run->clock_offset;
		run->interval->start_ns = run->now_ns;
	}
	return profile_interval__close(run->interval, run->now_ns, run->clock_offset, last);
}

static int end_interval(struct profile_run *run, u64 time_ns)
{
	int err = 0;

	run->now_ns = time_ns;
	if (run->source->boundary)
		err = run->source->boundary(run->source, run->interval->profile, time_ns);
	return err ?: report_interval(run, /*last=*/false);
}

int profile_run__advance(struct profile_run *run, u64 time_ns)
{
	u64 interval_ns = (u64)run->opts->interval_ms * NSEC_PER_MSEC;
	struct profile_interval *interval = run->interval;

	if (!run->started) {
		run->first_ns = time_ns;
		interval->start_ns = time_ns;
		run->now_ns = time_ns;
		run->started = true;
	}
	if (run->err || run->over || time_ns < run->now_ns)
		return run->err ?: run->over;

	if (run->opts->has_duration && time_ns - run->first_ns >= run->opts->duration_ns) {
		time_ns = run->first_ns + run->opts->duration_ns;
		run->over = true;
	}
	if (interval_ns && (time_ns - interval->start_ns) / interval_ns > MAX_EMPTY_INTERVALS) {
		pr_err("The recording has a gap of over %d intervals. Raise -I.\n",
		       MAX_EMPTY_INTERVALS);
		run->err = -ERANGE;
	}
	/* An interval that ends together with --duration is left to be the last. */
	while (!run->err && interval_ns && time_ns - interval->start_ns >= interval_ns + run->over)
		run->err = end_interval(run, interval->start_ns + interval_ns);
	run->now_ns = time_ns;
	return run->err ?: run->over;
}

int profile_run__read(const struct profile_source_opts *opts, struct profile_data_source *source,
		      const char *path, struct profile_interval *interval)
{
	struct profile_run run = { .opts = opts, .source = source, .interval = interval };
	struct profile *profile = interval->profile;
	struct timespec written;
	struct stat st;
	int err;

	if (strcmp(path, "-") && !stat(path, &st))
		written = st.st_mtim;
	else
		clock_gettime(CLOCK_REALTIME, &written);
	run.file_wall_ns = (u64)written.tv_sec * NSEC_PER_SEC + written.tv_nsec;

	scnprintf(profile->source, sizeof(profile->source), "%s", "perf.data");
	err = profile_fds__reserve(PROFILE_SPARE_FDS, PROFILE_SPARE_FDS) ?:
	      source->replay(source, path, &run);
	if (!err && opts->cpus.list && !run.saw_chosen_cpu)
		err = profile__note(profile, "-C: the recording has no event from CPU %s.",
				    opts->cpus.list);
	return run.err ?: err < 0 ? err : report_interval(&run, /*last=*/true);
}
