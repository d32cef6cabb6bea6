/* SPDX-License-Identifier: GPL-2.0 */
/* What a run will read, collect and print.  Made once from the options, it does not change. */
#ifndef PERF_UTIL_PROFILE_CMD_PLAN_H
#define PERF_UTIL_PROFILE_CMD_PLAN_H

#include "util/profile/format/format.h"
#include "util/profile/source/source.h"
#include "util/profile/table.h"
#include "util/profile/where.h"

struct profile_input;
struct profile_receiver;
struct profile_opts;

/* What a command adds to the shared options, mostly because of options of its own. */
struct profile_command {
	const struct profile_schema	*schema;
	const char			*greeting;	/* a line to print once tracing is on */
	/*
	 * --group-by replaces @keys.  If they are the schema's default keys, with
	 * or without stacks, a saved profile keeps its own.
	 */
	u32				keys;
	/* Text gets a second table with these keys.  Other formats add them to the first. */
	u32				second_keys;
	/* If in the end no table has any key of @one_of, the first table gets @fallback. */
	u32				one_of;
	u32				fallback;
	bool				final_lists;	/* a log, too, ends with the lists */
	/* The option that was given to ask for the lists that replace the table, or NULL */
	const char			*lists_option;
};

struct profile_plan {
	const struct profile_schema	*schema;
	struct profile_source_opts	source;		/* all that the sources get */
	struct profile_print_opts	print;		/* all that the formats get */

	const char			**workload;	/* the command to run, or NULL */
	const char			*greeting;
	const char			*lists_option;
	struct profile_input		*inputs;
	size_t				nr_inputs;
	const char			*output;	/* --output, or NULL */
	const char			*diff;		/* --diff, or NULL */
	struct profile			*base;		/* read from @diff */
	struct profile_key_order	key_order;
	struct profile_where		where;
	/* The keys of the two tables as printed.  The source also collects those of @where. */
	u32				shown_keys[2];
	u32				optional_keys;	/* left out where a file lacks them */
	bool				keys_chosen;	/* else a saved profile keeps its own */
	unsigned int			max_series;
	u64				keep_ns;	/* --keep */
	bool				final_lists;
};

/*
 * @argv is what parse_options() has left.  Returns 0, or a negative errno after
 * saying why.  Call profile_plan__exit() either way.
 */
int profile_plan__init(struct profile_plan *plan, const struct profile_command *command,
		       const struct profile_opts *opts, int argc, const char **argv);
void profile_plan__exit(struct profile_plan *plan);

/* An option that not every source can serve. */
struct profile_need {
	const char	*option;	/* "-L" */
	bool		given;
	enum {
		PROFILE_NEEDS_EVENTS,	/* BPF or perf.data, not the sums of a saved profile */
		PROFILE_NEEDS_BPF,
	} needs;
};

/* Refuse the first of @needs that was given and that the plan's source cannot serve. */
int profile_plan__check(const struct profile_plan *plan, const struct profile_need *needs,
			size_t nr);

/* Load the base of --diff, and check the keys against it. */
int profile_plan__load_base(struct profile_plan *plan);
/* Hand the saved profiles of -i to @receiver. */
int profile_plan__read_saved(const struct profile_plan *plan, struct profile_receiver *receiver);

/* Whether the format is text or CSV. */
static inline bool profile_plan__is_text(const struct profile_plan *plan)
{
	return plan->print.format->flags & PROFILE_FORMAT_TEXT;
}

#endif /* PERF_UTIL_PROFILE_CMD_PLAN_H */
