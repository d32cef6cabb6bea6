/* SPDX-License-Identifier: GPL-2.0 */
/* What the three subcommands share: their common options, and the way from source to output. */
#ifndef PERF_UTIL_PROFILE_CMD_COMMAND_H
#define PERF_UTIL_PROFILE_CMD_COMMAND_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/types.h>
#include "util/profile/format/format.h"
#include "util/profile/profile.h"
#include "util/profile/source/source.h"

#define PROFILE_HIST_ROWS	4096	/* the default where each has a histogram */
#define PROFILE_MAX_ROWS	(1 << 22)

struct option;
struct profile_input;

struct profile_opts {
	const struct profile_schema	*schema;

	/* The command may set these before profile_opts__finish(). */
	const char			*sort;		/* its -k or -s */
	const char			*output;
	const char			*greeting;	/* a line to print once tracing is on */
	struct profile_cpus		cpus;		/* its -C, in .list */
	u32				second_keys;	/* the keys of profile__second() */
	bool				summary;	/* call the schema's print_summary() */
	bool				force;

	/* Sources read these after it. */
	enum profile_source		source;
	u32				keys;		/* a bit for each key in use */
	u32				parts;		/* profile_parts named by -F or the sort */
	unsigned int			max_rows;	/* -M */
	unsigned int			interval_ms;	/* -I, or 0 */
	u64				min_time_ns;	/* it is the source that applies it */
	u64				duration_ns;
	bool				has_duration;
	bool				use_bpf;
	bool				needs_hist;
	bool				needs_stacks;	/* the format draws stacks */
	const char			**workload;	/* the command to run, or NULL */
	const char			*group_by;	/* as typed, or NULL */
	const struct profile_format	*format;
	const char			*separator;	/* -x, or NULL */

	/* The rest is for util/profile. */
	const char			*field_names;
	const char			*diff;
	struct profile			*base;		/* read from it */
	struct profile_key_order	key_order;
	u32				spare_keys;	/* left out where a file lacks them */
	struct profile_fields		fields;
	struct profile_fields		order;
	struct profile_input		*inputs;
	unsigned int			nr_inputs;
	unsigned int			entries;	/* -E, or 0 */
	unsigned int			max_series;
	bool				usual_fields;	/* -F, if given, only adds */
	bool				keys_chosen;	/* else a saved profile keeps its own */
	bool				hist;
};

int profile_opts__parse(const struct option *option, const char *arg, int unset);

#define PROFILE_OPTION(opts, s, l, a, h)					\
	{ .type = OPTION_CALLBACK, .short_name = (s), .long_name = (l),		\
	  .value = (opts), .argh = (a), .help = (h), .flags = PARSE_OPT_NONEG,	\
	  .callback = profile_opts__parse }

#define PROFILE_OPTION_LIST(...)	__VA_ARGS__

/*
 * For a table of <subcmd/parse-options.h>; needs "util/debug.h".  The command
 * adds its sort option, and ends the table with OPT_GROUP("Examples: ...").
 */
#define PROFILE_OPTIONS(o) PROFILE_OPTION_LIST(						\
	OPT_BOOLEAN('b', "use-bpf", &(o)->use_bpf, "trace the running kernel with BPF"),	\
	PROFILE_OPTION(o, 'i', "input", "file",						\
		       "read perf.data or a JSON profile; repeat it to merge profiles"),	\
	OPT_STRING(0, "output", &(o)->output, "file", "write the report to this file"),	\
	PROFILE_OPTION(o, 0, "format", "format",					\
		       "text (default), json, folded, html, pprof or openmetrics"),	\
	OPT_STRING(0, "group-by", &(o)->group_by, "key,...",				\
		   "one row for each combination of these keys ('help' lists them)"),	\
	OPT_STRING('F', "field", &(o)->field_names, "field,...",			\
		   "columns to show; +field adds to the usual ones ('help' lists them)"),	\
	PROFILE_OPTION(o, 'E', "entries", "n", "show only the first n rows"),		\
	OPT_STRING_NOEMPTY('x', "field-separator", &(o)->separator, "separator",	\
			   "print CSV with this separator"),				\
	OPT_BOOLEAN(0, "hist", &(o)->hist, "print a histogram under each row"),		\
	PROFILE_OPTION(o, 0, "min-time", "time", "only events this long or longer: 50us"),	\
	PROFILE_OPTION(o, 'I', "interval", "ms", "report and reset at this interval"),	\
	PROFILE_OPTION(o, 0, "duration", "seconds", "stop after this long"),		\
	OPT_STRING(0, "diff", &(o)->diff, "file",					\
		   "show each row's change against this JSON profile"),			\
	PROFILE_OPTION(o, 'M', "map-nr-entries", "n", "rows that the kernel's table holds"),	\
	PROFILE_OPTION(o, 0, "max-series", "n", "most time series in openmetrics output"),	\
	OPT_BOOLEAN('f', "force", &(o)->force, "read perf.data whoever owns it"),	\
	OPT_INCR('v', "verbose", &verbose, "show more: stacks, then debug messages"),	\
	OPT_BOOLEAN('q', "quiet", &quiet, "print no header, warning or progress"))

/*
 * A command calls init, parse_options(), finish, profile__run() and exit.
 * Those that fail say why and return a negative errno.
 *
 * @keys are those that the command's own flags ask for; --group-by replaces
 * them.  If they are the schema's default keys, with or without stacks, a saved
 * profile keeps its own.  Formats other than text get second_keys among their
 * keys.  @argv is what parse_options() has left.  Without -i, input_name is read.
 */
void profile_opts__init(struct profile_opts *opts, const struct profile_schema *schema);
int profile_opts__finish(struct profile_opts *opts, u32 keys, int argc, const char **argv);
void profile_opts__exit(struct profile_opts *opts);

/* After finish: refuse @option ("-L") if the source is a saved profile, or is not BPF. */
int profile_opts__need_events(const struct profile_opts *opts, const char *option);
int profile_opts__need_bpf(const struct profile_opts *opts, const char *option);
/* What the sources get to see of the options. */
void profile_opts__for_source(const struct profile_opts *opts, struct profile_source_opts *source);
/* Whether the format is text or CSV. */
bool profile_opts__is_text(const struct profile_opts *opts);

/*
 * Fill the table from the source that the options name, and print it.  @tracer
 * is NULL in a build without BPF.  Returns perf's exit status: the workload's
 * if there is one, and not 0 after any failure.
 */
int profile__run(struct profile_opts *opts, struct profile_bpf_source *tracer,
		 struct profile_data_source *replayer);

#endif /* PERF_UTIL_PROFILE_CMD_COMMAND_H */
