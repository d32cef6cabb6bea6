/* SPDX-License-Identifier: GPL-2.0 */
/* What the three subcommands share: their common options, and the way from source to output. */
#ifndef PERF_UTIL_PROFILE_COMMAND_H
#define PERF_UTIL_PROFILE_COMMAND_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/types.h>

struct option;
struct profile;
struct profile_schema;

struct profile_opts {
	const struct profile_schema	*schema;
	u32				keys;		/* a bit for each key in use */
	u32				second_keys;	/* the same for profile__second() */
	u32				parts;		/* the profile_parts that -F or the sort name */
	unsigned int			max_rows;	/* -M */
	unsigned int			interval_ms;	/* -I, or 0 */
	u64				min_time_ns;
	bool				use_bpf;
	bool				force;
	bool				needs_hist;
	bool				needs_stacks;	/* the format draws stacks */
};

/* A live source.  The functions return 0 or a negative errno, having said why. */
struct profile_tracer {
	/* Load and attach.  @workload is the command's process, not yet let go, or -1. */
	int (*start)(struct profile_tracer *tracer, pid_t workload);
	/* Called ten times a second.  Returns 1 when there is nothing left to trace. */
	int (*poll)(struct profile_tracer *tracer);
	/* The number of events so far, for the progress line. */
	u64 (*count)(struct profile_tracer *tracer);
	/* Move what happened since the last call into @profile; if @last, stop first. */
	int (*read)(struct profile_tracer *tracer, struct profile *profile, bool last);
	/* When start() began tracing or read() drew the line, on CLOCK_MONOTONIC. */
	u64 boundary_ns;
};

#endif /* PERF_UTIL_PROFILE_COMMAND_H */
