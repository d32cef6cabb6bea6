// SPDX-License-Identifier: GPL-2.0
/* From the chosen source to the report; and the intervals of a recording. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <sys/stat.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "util/debug.h"
#include "util/profile/cmd/report.h"
#include "util/profile/descriptors.h"
#include "util/profile/source/saved/input.h"

/* A damaged time stamp must not turn into years of empty intervals. */
#define MAX_EMPTY_INTERVALS	1000000

struct profile_run {
	const struct profile_opts	*opts;
	struct profile_data_source		*replayer;
	struct profile_report		*report;
	struct profile			*profile;
	u64				first_ns;	/* on the recording's clock */
	u64				start_ns;	/* of this interval */
	u64				now_ns;
	u64				file_wall_ns;
	s64				clock_offset;
	int				err;		/* from printing an interval */
	bool				started;
	bool				has_clock;
	bool				over;
	bool				saw_chosen_cpu;
};

struct profile *profile_run__profile(struct profile_run *run)
{
	return run->profile;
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
	return profile_cpus__check(&run->opts->cpus, nr, "the recorded machine", run->profile);
}

void profile_run__saw_cpu(struct profile_run *run, int cpu)
{
	run->saw_chosen_cpu |= profile_cpus__has(&run->opts->cpus, cpu);
}

static int report_span(struct profile_run *run, bool last)
{
	struct profile_facts *facts = &run->profile->facts;
	int err;

	if (!run->has_clock)
		profile_run__set_clock(run, run->now_ns, run->file_wall_ns);
	facts->clock_offset = run->clock_offset;
	facts->start_ns = run->started ? run->start_ns + run->clock_offset : run->file_wall_ns;
	facts->duration_ns = run->now_ns - run->start_ns;
	err = profile_report__add(run->report, run->profile, last);
	run->start_ns = run->now_ns;
	return err;
}

static int close_interval(struct profile_run *run, u64 time_ns)
{
	struct profile *profile = run->profile;
	u32 parts;
	int err = 0;

	run->now_ns = time_ns;
	if (run->replayer->boundary)
		err = run->replayer->boundary(run->replayer, profile, time_ns);
	if (!err)
		err = report_span(run, false);
	parts = profile->facts.parts;
	profile__reset(profile);
	profile->facts.parts = parts;
	return err;
}

int profile_run__advance(struct profile_run *run, u64 time_ns)
{
	u64 interval_ns = (u64)run->opts->interval_ms * NSEC_PER_MSEC;

	if (!run->started) {
		run->first_ns = time_ns;
		run->start_ns = time_ns;
		run->now_ns = time_ns;
		run->started = true;
	}
	if (run->err || run->over || time_ns < run->now_ns)
		return run->err ?: run->over;

	if (run->opts->has_duration && time_ns - run->first_ns >= run->opts->duration_ns) {
		time_ns = run->first_ns + run->opts->duration_ns;
		run->over = true;
	}
	if (interval_ns && (time_ns - run->start_ns) / interval_ns > MAX_EMPTY_INTERVALS) {
		pr_err("The recording has a gap of over %d intervals. Raise -I.\n",
		       MAX_EMPTY_INTERVALS);
		run->err = -ERANGE;
	}
	/* An interval that ends together with --duration is left to be the last. */
	while (!run->err && interval_ns && time_ns - run->start_ns >= interval_ns + run->over)
		run->err = close_interval(run, run->start_ns + interval_ns);
	run->now_ns = time_ns;
	return run->err ?: run->over;
}

static int replay(const struct profile_opts *opts, struct profile_data_source *replayer,
		  struct profile *profile, struct profile_report *report)
{
	struct profile_run run = {
		.opts = opts, .replayer = replayer, .report = report, .profile = profile,
	};
	const char *path = profile_input__perf_path(&opts->inputs[0]);
	struct timespec written;
	struct stat st;
	int err;

	if (!path)
		return -EIO;
	if (!replayer) {
		pr_err("This perf cannot read tracepoints from perf.data. Build it with libtraceevent.\n");
		return -EOPNOTSUPP;
	}
	if (strcmp(path, "-") && !stat(path, &st))
		written = st.st_mtim;
	else
		clock_gettime(CLOCK_REALTIME, &written);
	run.file_wall_ns = (u64)written.tv_sec * NSEC_PER_SEC + written.tv_nsec;

	scnprintf(profile->source, sizeof(profile->source), "%s", "perf.data");
	err = profile_fds__reserve(PROFILE_SPARE_FDS, PROFILE_SPARE_FDS) ?:
	      replayer->replay(replayer, path, &run);
	if (!err && opts->cpus.list && !run.saw_chosen_cpu)
		err = profile__note(profile, "-C: the recording has no event from CPU %s.",
				    opts->cpus.list);
	return run.err ?: err < 0 ? err : report_span(&run, true);
}

static int collect(const struct profile_opts *opts, struct profile_bpf_source *tracer,
		   struct profile_data_source *replayer, struct profile_report *report)
{
	struct profile *profile = profile__new(opts->schema, opts->keys);
	int ret;

	if (profile && opts->second_keys)
		profile->second = profile__new(opts->schema, opts->second_keys);
	if (!profile || (opts->second_keys && !profile->second)) {
		profile__delete(profile);
		return profile__no_memory();
	}
	profile->order = opts->key_order;

	if (opts->source == PROFILE_FROM_PERF_DATA) {
		ret = replay(opts, replayer, profile, report);
	} else if (tracer) {
		ret = profile__trace(opts, tracer, profile, report);
	} else {
		pr_err("This perf was built without BPF skeletons. Leave out -b and read a recording.\n");
		ret = -EOPNOTSUPP;
	}
	profile__delete(profile);
	return ret;
}

int profile__run(struct profile_opts *opts, struct profile_bpf_source *tracer,
		 struct profile_data_source *replayer)
{
	struct profile_report report;
	int ret = profile_report__open(&report, opts);

	if (!ret && opts->source == PROFILE_FROM_SAVED)
		ret = profile_saved__report(opts, &report);
	else if (!ret)
		ret = collect(opts, tracer, replayer, &report);
	profile_report__close(&report);

	if (ret == -EPIPE)
		return 128 + SIGPIPE;
	return ret < 0 || (!ret && report.incomplete) ? EXIT_FAILURE : ret;
}
