/* SPDX-License-Identifier: GPL-2.0 */
/* The options that all commands share, as the user has typed them.  plan.h interprets them. */
#ifndef PERF_UTIL_PROFILE_CMD_OPTIONS_H
#define PERF_UTIL_PROFILE_CMD_OPTIONS_H

#include <limits.h>
#include <stdbool.h>
#include <linux/types.h>
#include <subcmd/parse-options.h>
#include "util/debug.h"

#define PROFILE_MAX_ROWS	(1 << 22)
#define PROFILE_MIN_SERIES	64
#define PROFILE_MAX_SERIES	10000000

struct profile_format;

/* A member is 0 or NULL if its option was not given. */
struct profile_opts {
	const char			**inputs;	/* each -i */
	size_t				nr_inputs;
	const struct profile_format	*format;
	const char			*output;
	const char			*group_by;
	const char			*fields;	/* -F */
	const char			*separator;	/* -x */
	const char			*diff;
	const char			*time;
	char				*where;		/* each --where, joined with commas */
	unsigned int			entries;	/* -E */
	unsigned int			max_rows;	/* -M */
	unsigned int			max_series;
	unsigned int			interval_ms;
	u64				min_time_ns;
	u64				duration_ns;
	u64				trigger_ns;
	u64				keep_ns;
	bool				has_min_time;
	bool				events;
	bool				has_duration;
	bool				use_bpf;
	bool				hist;
	bool				no_scale;
	bool				force;

	/* Each command has its own letter or help text for these, and so its own row. */
	const char			*sort;
	const char			*cpus;
	bool				summary;
};

/* Where the value of a PROFILE_OPT_NUMBER() goes, and its bounds. */
struct profile_number_opt {
	const char	*name;		/* for the error */
	unsigned int	*value;
	unsigned int	min;
	unsigned int	max;
};

/* The setters say what is wrong with @arg before they fail. */
int profile_opts__set_number(const struct option *option, const char *arg, int unset);
int profile_opts__add_input(const struct option *option, const char *arg, int unset);
int profile_opts__add_where(const struct option *option, const char *arg, int unset);
int profile_opts__set_format(const struct option *option, const char *arg, int unset);
int profile_opts__set_min_time(const struct option *option, const char *arg, int unset);
int profile_opts__set_interval(const struct option *option, const char *arg, int unset);
int profile_opts__set_duration(const struct option *option, const char *arg, int unset);
int profile_opts__set_trigger(const struct option *option, const char *arg, int unset);
int profile_opts__set_keep(const struct option *option, const char *arg, int unset);

void profile_opts__exit(struct profile_opts *opts);

/* After parsing: without --format or -x, a known suffix of --output stands for one of them. */
void profile_opts__apply_suffix(struct profile_opts *opts);

/* OPT_CALLBACK(), but without a --no- form, for which the setter would get no argument. */
#define PROFILE_OPT(s, l, v, a, setter, h)							\
	{ .type = OPTION_CALLBACK, .short_name = (s), .long_name = (l), .value = (v),		\
	  .argh = (a), .help = (h), .flags = PARSE_OPT_NONEG, .callback = (setter) }

#define PROFILE_OPT_NUMBER(s, l, v, name, min, max, h)						\
	PROFILE_OPT(s, l, (&(struct profile_number_opt){ name, v, min, max }), "n",		\
		    profile_opts__set_number, h)

#define PROFILE_OPTION_LIST(...)	__VA_ARGS__

/* The rows for a command's table of options.  @o is its struct profile_opts. */
#define PROFILE_OPTIONS(o) PROFILE_OPTION_LIST(							\
	OPT_BOOLEAN('b', "use-bpf", &(o)->use_bpf, "trace the running kernel with BPF"),	\
	PROFILE_OPT('i', "input", o, "file", profile_opts__add_input,				\
		    "read perf.data or a JSON profile; repeat it to merge profiles"),		\
	OPT_STRING(0, "output", &(o)->output, "file",						\
		   "write the report to this file; a suffix like .json chooses the format"),	\
	PROFILE_OPT(0, "format", o, "format", profile_opts__set_format,				\
		    "text (default), json, folded, html, pprof, openmetrics or perfetto"),	\
	OPT_STRING(0, "group-by", &(o)->group_by, "key,...",					\
		   "one row for each combination of these keys ('help' lists them)"),		\
	OPT_STRING('F', "field", &(o)->fields, "field,...",					\
		   "columns to show; +field adds to the usual ones ('help' lists them)"),	\
	PROFILE_OPT_NUMBER('E', "entries", &(o)->entries, "-E", 0, INT_MAX,			\
			   "show only the first n rows"),					\
	OPT_STRING_NOEMPTY('x', "field-separator", &(o)->separator, "separator",		\
			   "print CSV with this separator"),					\
	OPT_BOOLEAN(0, "hist", &(o)->hist, "print a histogram under each row"),			\
	PROFILE_OPT(0, "min-time", o, "time", profile_opts__set_min_time,			\
		    "only events this long or longer: 50us"),					\
	PROFILE_OPT('I', "interval", o, "ms", profile_opts__set_interval,			\
		    "report and reset at this interval"),					\
	PROFILE_OPT(0, "duration", o, "seconds", profile_opts__set_duration,			\
		    "stop after this long"),							\
	OPT_BOOLEAN(0, "events", &(o)->events,							\
		    "print each event of at least --min-time (default: 10ms)"),			\
	PROFILE_OPT(0, "trigger", o, "time", profile_opts__set_trigger,				\
		    "save the events around each one that lasts this long"),			\
	PROFILE_OPT(0, "keep", o, "seconds", profile_opts__set_keep,				\
		    "how much --trigger saves before and after it (default: 5)"),		\
	PROFILE_OPT(0, "where", o, "key=glob,...", profile_opts__add_where,			\
		    "only rows whose member matches; != negates"),				\
	OPT_STRING(0, "time", &(o)->time, "start,stop",						\
		   "only this span, in seconds; of saved intervals, also by time of day"),	\
	OPT_STRING(0, "diff", &(o)->diff, "file",						\
		   "show each row's change against this JSON profile"),				\
	OPT_BOOLEAN_FLAG(0, "no-scale", &(o)->no_scale,						\
			 "with --diff, compare totals and not rates", PARSE_OPT_NONEG),		\
	PROFILE_OPT_NUMBER('M', "map-nr-entries", &(o)->max_rows, "-M", 1, PROFILE_MAX_ROWS,	\
			   "rows that the kernel's table holds"),				\
	PROFILE_OPT_NUMBER(0, "max-series", &(o)->max_series, "--max-series",			\
			   PROFILE_MIN_SERIES, PROFILE_MAX_SERIES,				\
			   "most time series in openmetrics output"),				\
	OPT_BOOLEAN('f', "force", &(o)->force, "read perf.data whoever owns it"),		\
	OPT_INCR('v', "verbose", &verbose, "show more: stacks, then debug messages"),		\
	OPT_BOOLEAN('q', "quiet", &quiet, "print no header, warning or progress"))

#endif /* PERF_UTIL_PROFILE_CMD_OPTIONS_H */
