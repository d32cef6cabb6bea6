/* SPDX-License-Identifier: GPL-2.0 */
/* What a source of events is asked to collect, and the functions through which it is driven. */
#ifndef PERF_UTIL_PROFILE_SOURCE_SOURCE_H
#define PERF_UTIL_PROFILE_SOURCE_SOURCE_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/types.h>
#include "util/profile/profile.h"
#include "util/profile/source/cpus.h"
#include "util/profile/source/span.h"

#define PROFILE_DEFAULT_ROWS	16384

struct profile_interval;
struct profile_run;

enum profile_source {
	PROFILE_FROM_BPF,
	PROFILE_FROM_PERF_DATA,
	PROFILE_FROM_SAVED,
};

/* All that a source knows of the options that the commands share. */
struct profile_source_opts {
	enum profile_source	source;
	struct profile_cpus	cpus;		/* -C */
	struct profile_span	span;		/* --time */
	u32			keys;		/* a bit for each key in use */
	u32			second_keys;	/* the keys of profile__second(), or 0 */
	u32			parts;		/* a bit for each time part that must be measured */
	unsigned int		max_rows;	/* -M */
	const char		*comment;	/* begins a warning: CSV may share standard error */
	unsigned int		interval_ms;	/* -I, or 0 */
	u64			min_time_ns;	/* --min-time, which the source applies */
	u64			duration_ns;
	u64			trigger_ns;	/* --trigger, or 0 */
	unsigned int		log_rows;	/* -M as given, or 0 */
	bool			log;		/* single events are wanted, not sums */
	bool			has_duration;	/* --duration was given; it may be 0 */
	bool			group_by;	/* the user has named each of @keys */
	bool			all_parts;	/* also measure the other parts, where cheap */
	bool			needs_hist;
	bool			needs_stacks;	/* the format has asked for the stack keys */
	bool			needs_points;	/* the format draws a timeline */
	bool			force;		/* read perf.data whoever owns it */
};

/* A source that traces the running kernel.  Its functions say why they fail, and return -errno. */
struct profile_bpf_source {
	/* Load and attach.  @workload is the command's process, not yet let go, or -1. */
	int (*start)(struct profile_bpf_source *source, pid_t workload);
	/* Called ten times a second.  Returns 1 when there is nothing left to trace. */
	int (*poll)(struct profile_bpf_source *source);
	/* The number of events so far, for the progress line. */
	u64 (*count)(struct profile_bpf_source *source);
	/* Move what happened since the last call into @profile; if @last, stop first. */
	int (*read)(struct profile_bpf_source *source, struct profile *profile, bool last);
	/* When start() began tracing or read() ended an interval, by profile_clock__now(). */
	u64 boundary_ns;
};

/* A source that reads perf.data, with the same rule for errors. */
struct profile_data_source {
	/*
	 * Read @path ("-" is a pipe) into profile_run__profile(), calling
	 * profile_run__advance() before each sample.  Add the events that have
	 * not ended before returning.
	 */
	int (*replay)(struct profile_data_source *source, const char *path,
		      struct profile_run *run);
	/* Optional: an interval ends at @time_ns; add the events that are held back or pending. */
	int (*boundary)(struct profile_data_source *source, struct profile *profile, u64 time_ns);
};

/* run.c: have @source read @path, and close @interval for each -I and at the end. */
int profile_run__read(const struct profile_source_opts *opts, struct profile_data_source *source,
		      const char *path, struct profile_interval *interval);
/* The same table from start to end; it is emptied after each interval. */
struct profile *profile_run__profile(struct profile_run *run);
/*
 * The recording has reached @time_ns: print the intervals that end by then.
 * The first and the last call give the profile its start and its duration.
 * Returns 1 once --duration is over: ignore this sample and all later ones.
 */
int profile_run__advance(struct profile_run *run, u64 time_ns);
/* Where the profile ends so far, on the recording's clock. */
u64 profile_run__now(const struct profile_run *run);
/* @time_ns was @wall_ns.  Without this, the last sample is taken to be as old as the file. */
void profile_run__set_clock(struct profile_run *run, u64 time_ns, u64 wall_ns);
/* Check -C against the @nr CPUs of the recorded machine; 0 means that their number is unknown. */
int profile_run__set_cpus(struct profile_run *run, int nr);
/* A sample is from @cpu.  If none is from a CPU of -C, the report says so. */
void profile_run__saw_cpu(struct profile_run *run, int cpu);

#endif /* PERF_UTIL_PROFILE_SOURCE_SOURCE_H */
