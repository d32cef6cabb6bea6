// SPDX-License-Identifier: GPL-2.0
/* Checks the shared options against each other, and chooses the source, format and keys. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include "util/debug.h"
#include "util/profile/array.h"
#include "util/profile/cmd/fields.h"
#include "util/profile/cmd/options.h"
#include "util/profile/cmd/plan.h"
#include "util/profile/descriptors.h"
#include "util/profile/format/formats.h"
#include "util/profile/parse.h"
#include "util/profile/source/saved/input.h"
#include "util/util.h"

#define DEFAULT_SERIES		10000
/* The default of -M where each row in the kernel has a histogram */
#define DEFAULT_HIST_ROWS	4096
#define DEFAULT_EVENT_NS	(10ULL * NSEC_PER_MSEC)
#define DEFAULT_KEEP_NS		(5ULL * NSEC_PER_SEC)
/* How long a part of a log is; shorter if a spike would be over by then */
#define LOG_INTERVAL_MS		200
#define MIN_LOG_INTERVAL_MS	20

#define refuse(...)	({ pr_err(__VA_ARGS__); -EINVAL; })

static int add_input(struct profile_plan *plan, const char *path)
{
	struct profile_input *input = profile_array__add(plan->inputs, plan->nr_inputs);

	if (!input)
		return profile__no_memory();
	*input = (struct profile_input){ .path = path, .pipe = -1 };
	return 0;
}

/* Like the rest of perf: a pipe on standard input, or else perf.data. */
static int add_default_input(struct profile_plan *plan)
{
	struct stat st;

	if (input_name && *input_name)
		return add_input(plan, input_name);
	if (!fstat(STDIN_FILENO, &st) && S_ISFIFO(st.st_mode))
		return add_input(plan, "-");
	if (access("perf.data", F_OK)) {
		pr_err("There is no perf.data here. Trace with -b, or name a file with -i.\n");
		return -EINVAL;
	}
	return add_input(plan, "perf.data");
}

static int choose_source(struct profile_plan *plan, const struct profile_opts *opts, int argc,
			 const char **argv)
{
	int err = 0;

	if (opts->use_bpf) {
		plan->source.source = PROFILE_FROM_BPF;
		plan->workload = argc ? argv : NULL;
		if (!opts->nr_inputs && !input_name)
			return 0;
		return refuse("-b traces the running kernel and -i reads a file. Give only one.\n");
	}
	if (argc && !opts->nr_inputs)
		return refuse("To trace while '%s' runs, add -b. To read it, put -i before it.\n",
			      argv[0]);

	for (size_t i = 0; !err && i < opts->nr_inputs; i++)
		err = add_input(plan, opts->inputs[i]);
	/* The shell has expanded a pattern, as in -i *.json. */
	for (int i = 0; !err && i < argc; i++)
		err = add_input(plan, argv[i]);
	if (!err && !plan->nr_inputs)
		err = add_default_input(plan);
	for (size_t i = 0; !err && i < plan->nr_inputs; i++) {
		err = profile_input__identify(&plan->inputs[i]);
		if (!err && !plan->inputs[i].saved && plan->nr_inputs > 1) {
			pr_err("%s is perf.data, and only JSON profiles merge. Save it with --format json.\n",
			       profile_input__name(&plan->inputs[i]));
			return -EINVAL;
		}
	}
	if (!err)
		plan->source.source = plan->inputs[0].saved ? PROFILE_FROM_SAVED :
				      PROFILE_FROM_PERF_DATA;
	return err;
}

static int choose_format(struct profile_plan *plan, const struct profile_opts *opts)
{
	const struct profile_format *format = opts->format ?: &profile_formats[0];
	const char *text_only = opts->separator ? "-x" : opts->fields ? "-F" : NULL;
	bool is_text = format->flags & PROFILE_FORMAT_TEXT;

	/* JSON has every field and the histogram, so there these ask for nothing more. */
	if (text_only && !is_text && (opts->separator || !(format->flags & PROFILE_FORMAT_HIST)))
		return refuse("%s shapes the text table. It does not go with --format %s.\n",
			      text_only, format->name);
	if (opts->hist && !is_text && !(format->flags & PROFILE_FORMAT_HIST))
		return refuse("--format %s has no histograms. Leave out --hist.\n", format->name);
	if (opts->diff && !(format->flags & PROFILE_FORMAT_DIFF))
		return refuse("--format %s cannot show a --diff. Use text, json, folded or html.\n",
			      format->name);
	if (opts->no_scale && !opts->diff)
		return refuse("--no-scale needs --diff, and a profile to compare with.\n");
	if (opts->max_series && !(format->flags & PROFILE_FORMAT_SERIES))
		return refuse("--max-series is for --format openmetrics.\n");
	if (opts->entries && opts->interval_ms && (format->flags & PROFILE_FORMAT_SERIES))
		return refuse("With -E, series would come and go. Bound them with --max-series.\n");
	if (opts->separator && strpbrk(opts->separator, ":+.-\"\n0123456789")) {
		pr_err("Cannot use the separator '%s': digits and : + . - \" are part of the fields. Try -x ,\n",
		       opts->separator);
		return -EINVAL;
	}

	plan->print.format = format;
	plan->print.separator = opts->separator;
	plan->source.comment = opts->separator ? "# " : "";
	if (opts->separator && !strcmp(opts->separator, "\\t"))
		plan->print.separator = "\t";
	return 0;
}

static int check_log(const struct profile_plan *plan, const struct profile_opts *opts)
{
	const char *sums = opts->interval_ms ? "-I" : opts->diff ? "--diff" :
			   opts->fields ? "-F" : opts->sort ? "A sort" : opts->entries ? "-E" :
			   opts->hist ? "--hist" : opts->summary ? "--with-summary" : NULL;

	if (!(plan->print.format->flags & PROFILE_FORMAT_LOG))
		return refuse("--format %s has no single events. Use text, json or perfetto.\n",
			      plan->print.format->name);
	if (sums)
		return refuse("%s is for a table of sums, not for single events. Leave it out.\n",
			      sums);
	if (opts->trigger_ns && !opts->output)
		return refuse("--trigger needs --output, after which it names its files.\n");
	if (opts->trigger_ns && opts->min_time_ns > opts->trigger_ns)
		return refuse("--min-time would hide the spikes. Keep it below --trigger.\n");
	return 0;
}

/* --events, --trigger and a timeline ask the source for a log in place of a table. */
static int choose_log(struct profile_plan *plan, const struct profile_opts *opts)
{
	bool timeline = plan->print.format->flags & PROFILE_FORMAT_TIMELINE;
	struct profile_source_opts *source = &plan->source;
	u64 trigger_ns = opts->trigger_ns ?: ~0ULL;

	if (opts->keep_ns && !opts->trigger_ns)
		return refuse("--keep needs --trigger.\n");
	if (!opts->events && !opts->trigger_ns && !timeline)
		return 0;

	source->log = true;
	source->log_rows = opts->max_rows;
	source->trigger_ns = opts->trigger_ns;
	if (!opts->has_min_time && !timeline)
		source->min_time_ns = min_t(u64, DEFAULT_EVENT_NS, trigger_ns);
	return check_log(plan, opts);
}

/* A log is collected and printed in parts, so that its memory does not grow with the trace. */
static void choose_log_interval(struct profile_source_opts *source)
{
	u64 trigger_ms = (source->trigger_ns ?: ~0ULL) / NSEC_PER_MSEC;

	if (source->log && source->source != PROFILE_FROM_SAVED)
		source->interval_ms = min_t(u64, LOG_INTERVAL_MS,
					    MIN_LOG_INTERVAL_MS + trigger_ms / 8);
}

/* The name of the key that @word is an alias of, or else @word. */
static const char *key_name(const struct profile_schema *schema, const char *word)
{
	for (unsigned int i = 0; i < schema->nr_keys; i++) {
		const struct profile_key *key = &schema->keys[i];

		for (size_t j = 0; j < ARRAY_SIZE(key->aliases) && key->aliases[j]; j++) {
			if (!strcasecmp(word, key->aliases[j]))
				return key->name;
		}
	}
	return word;
}

static int parse_key(const char *word, void *arg)
{
	struct profile_plan *plan = arg;
	const struct profile_schema *schema = plan->schema;
	int key = profile_parse__choice("--group-by", key_name(schema, word), &schema->keys[0].name,
					schema->nr_keys, sizeof(*schema->keys));

	if (key < 0)
		return key;
	plan->source.keys |= PROFILE_KEY(key);
	profile_key_order__add(&plan->key_order, key);
	profile_key_order__add(&plan->print.key_order, key);
	return 0;
}

static int choose_keys(struct profile_plan *plan, const struct profile_command *command)
{
	const struct profile_schema *schema = plan->schema;
	struct profile_source_opts *source = &plan->source;
	u32 keys = command->keys;

	plan->keys_chosen = source->group_by || command->second_keys ||
			    (keys & ~profile_schema__stack_keys(schema)) != schema->default_keys;
	plan->print.wants_table |= plan->keys_chosen && !command->lists_option;
	if (!source->group_by)
		source->keys = keys;
	for (unsigned int key = 0; !source->group_by && key < schema->nr_keys; key++) {
		if (keys & PROFILE_KEY(key))
			plan->optional_keys |= schema->keys[key].details;
	}
	if (profile_plan__is_text(plan) && !source->log)
		source->second_keys = command->second_keys;
	else
		source->keys |= command->second_keys;
	if (plan->diff && profile_plan__load_base(plan))
		return -EINVAL;

	source->needs_stacks = plan->print.format->flags & PROFILE_FORMAT_STACKS;
	if (source->needs_stacks && source->source != PROFILE_FROM_SAVED && schema->stack_keys)
		source->keys |= schema->stack_keys(source->keys) &
				(plan->base ? plan->base->keys : ~0U);
	if (!((source->keys | source->second_keys) & command->one_of))
		source->keys |= command->fallback;

	if (source->log && source->source != PROFILE_FROM_SAVED) {
		source->keys |= source->group_by ? 0 : schema->log_keys;
		if (verbose > 0 && !source->group_by)
			source->keys |= schema->stack_keys(source->keys);
		if (plan->print.format->flags & PROFILE_FORMAT_TIMELINE)
			source->keys |= schema->timeline.keys;
	}

	plan->shown_keys[0] = source->keys;
	plan->shown_keys[1] = source->second_keys;
	plan->print.saved = source->source == PROFILE_FROM_SAVED;
	if (source->source != PROFILE_FROM_SAVED) {
		source->keys |= plan->where.keys;
		source->second_keys |= source->second_keys ? plan->where.keys : 0;
	}
	return 0;
}

/* What the source has to measure for the fields and the format, and how many rows it keeps. */
static void choose_measurements(struct profile_plan *plan, const struct profile_opts *opts)
{
	const struct profile_fields *fields = &plan->print.fields;
	struct profile_source_opts *source = &plan->source;

	/* Only text has a choice of fields.  The other formats show all that was measured. */
	source->all_parts = !profile_plan__is_text(plan);
	source->needs_points = plan->print.format->flags & PROFILE_FORMAT_POINTS;
	source->needs_hist = opts->hist || (plan->print.format->flags & PROFILE_FORMAT_HIST);
	for (unsigned int i = 0; i < fields->nr; i++) {
		source->needs_hist |= profile_field__needs_hist(fields->at[i]);
		if (fields->at[i]->metric == PROFILE_PART)
			source->parts |= 1U << fields->at[i]->part;
	}
	if (source->log) {
		source->all_parts = false;
		source->needs_hist = false;
	}
	source->max_rows = opts->max_rows ?:
			   opts->use_bpf && source->needs_hist ? DEFAULT_HIST_ROWS :
			   PROFILE_DEFAULT_ROWS;
}

int profile_plan__check(const struct profile_plan *plan, const struct profile_need *needs,
			size_t nr)
{
	if (plan->source.span.time_of_day && plan->source.source != PROFILE_FROM_SAVED)
		return refuse("--time: times of day are for saved intervals. Give seconds.\n");

	for (const struct profile_need *need = needs; need < needs + nr; need++) {
		if (!need->given || plan->source.source == PROFILE_FROM_BPF)
			continue;
		if (need->needs == PROFILE_NEEDS_BPF) {
			pr_err("%s works only when tracing with BPF. Add -b, and read no file.\n",
			       need->option);
			return -EINVAL;
		}
		if (plan->source.source == PROFILE_FROM_SAVED) {
			pr_err("%s needs single events as they are traced or recorded, but %s is a saved profile or log. Give it when tracing, or select with --where.\n",
			       need->option, profile_input__name(&plan->inputs[0]));
			return -EINVAL;
		}
	}
	return 0;
}

int profile_plan__init(struct profile_plan *plan, const struct profile_command *command,
		       const struct profile_opts *opts, int argc, const char **argv)
{
	const struct profile_need needs[] = {
		{ "-C",		opts->cpus,		PROFILE_NEEDS_EVENTS },
		{ "--trigger",	opts->trigger_ns,	PROFILE_NEEDS_EVENTS },
		{ "--duration",	opts->has_duration,	PROFILE_NEEDS_EVENTS },
	};
	int err;

	*plan = (struct profile_plan) {
		.schema		= command->schema,
		.greeting	= command->greeting,
		.lists_option	= command->lists_option,
		.output		= opts->output,
		.diff		= opts->diff,
		.keep_ns	= opts->keep_ns ?: DEFAULT_KEEP_NS,
		.final_lists	= command->final_lists,
		.where.schema	= command->schema,
		.max_series	= opts->max_series ?: DEFAULT_SERIES,
		.source = {
			.cpus.list	= opts->cpus,
			.span.text	= opts->time,
			.interval_ms	= opts->interval_ms,
			.min_time_ns	= opts->min_time_ns,
			.duration_ns	= opts->duration_ns,
			.has_duration	= opts->has_duration,
			.group_by	= opts->group_by,
			.force		= opts->force,
		},
		.print = {
			.entries	= opts->entries,
			.wants_table	= opts->fields || opts->separator || opts->sort ||
					  opts->entries || opts->diff || opts->where ||
					  (opts->hist && !command->lists_option),
			.sort_chosen	= opts->sort,
			.hist		= opts->hist,
			.no_scale	= opts->no_scale,
			.summary	= opts->summary,
			.to_file	= opts->output,
		},
	};

	err = profile_fds__hold_standard() ?: choose_format(plan, opts) ?: choose_log(plan, opts) ?:
	      profile_fields__choose(&plan->print, plan->schema, opts) ?:
	      profile_cpus__parse(&plan->source.cpus) ?: profile_span__parse(&plan->source.span);
	if (!err && opts->where)
		err = profile_where__parse(&plan->where, opts->where);
	/* A mistyped key is reported before a missing file. */
	if (!err && opts->group_by)
		err = profile_parse__list("--group-by", opts->group_by, parse_key, plan);
	if (err)
		return err;

	choose_measurements(plan, opts);
	err = choose_source(plan, opts, argc, argv);
	choose_log_interval(&plan->source);
	return err ?: profile_plan__check(plan, needs, ARRAY_SIZE(needs)) ?:
	       choose_keys(plan, command);
}

void profile_plan__exit(struct profile_plan *plan)
{
	while (plan->nr_inputs)
		profile_input__close(&plan->inputs[--plan->nr_inputs]);
	zfree(&plan->inputs);
	profile_where__exit(&plan->where);
	profile__delete(plan->base);
	plan->base = NULL;
}
