// SPDX-License-Identifier: GPL-2.0
/* The options that the three subcommands share. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include <subcmd/parse-options.h>
#include "util/debug.h"
#include "util/profile/cmd/command.h"
#include "util/profile/descriptors.h"
#include "util/profile/format/formats.h"
#include "util/profile/parse.h"
#include "util/profile/source/saved/input.h"
#include "util/profile/table.h"
#include "util/util.h"

#define DAY_NS			(86400ULL * NSEC_PER_SEC)
#define DEFAULT_SERIES		10000
#define MIN_SERIES		64
#define MAX_SERIES		10000000

#define refuse(...)	({ pr_err(__VA_ARGS__); -EINVAL; })

void profile_opts__init(struct profile_opts *opts, const struct profile_schema *schema)
{
	*opts = (struct profile_opts){ .schema = schema, .format = &profile_formats[0] };
}

void profile_opts__exit(struct profile_opts *opts)
{
	while (opts->nr_inputs)
		profile_input__close(&opts->inputs[--opts->nr_inputs]);
	zfree(&opts->inputs);
	profile__delete(opts->base);
	opts->base = NULL;
}

bool profile_opts__is_text(const struct profile_opts *opts)
{
	return opts->format == &profile_formats[0];
}

static int add_input(struct profile_opts *opts, const char *path)
{
	struct profile_input *inputs;

	inputs = realloc(opts->inputs, (opts->nr_inputs + 1) * sizeof(*inputs));
	if (!inputs)
		return profile__no_memory();
	inputs[opts->nr_inputs++] = (struct profile_input){ .path = path, .pipe = -1 };
	opts->inputs = inputs;
	return 0;
}

static int parse_format(struct profile_opts *opts, const char *arg)
{
	int index = profile_parse__choice("--format", arg, &profile_formats[0].name,
					  profile_nr_formats, sizeof(*profile_formats));

	if (index < 0)
		return index;
	opts->format = &profile_formats[index];
	return 0;
}

static int parse_count(const char *option, const char *arg, unsigned int min, unsigned int max,
		       unsigned int *count)
{
	u64 value = 0;
	int err = profile_parse__number(option, arg, min, max, &value);

	*count = value;
	return err;
}

static int parse_interval(struct profile_opts *opts, const char *arg)
{
	u64 ns;

	if (profile_parse__time("-I", arg, NSEC_PER_MSEC, DAY_NS, &ns))
		return -EINVAL;
	if (!ns || ns % NSEC_PER_MSEC)
		return refuse("-I: an interval is a whole number of milliseconds, at least 1.\n");
	opts->interval_ms = ns / NSEC_PER_MSEC;
	return 0;
}

static int parse_option(struct profile_opts *opts, const char *name, const char *arg)
{
	if (!strcmp(name, "input"))
		return add_input(opts, arg);
	if (!strcmp(name, "format"))
		return parse_format(opts, arg);
	if (!strcmp(name, "entries"))
		return parse_count("-E", arg, 0, INT_MAX, &opts->entries);
	if (!strcmp(name, "map-nr-entries"))
		return parse_count("-M", arg, 1, PROFILE_MAX_ROWS, &opts->max_rows);
	if (!strcmp(name, "max-series"))
		return parse_count("--max-series", arg, MIN_SERIES, MAX_SERIES, &opts->max_series);
	if (!strcmp(name, "interval"))
		return parse_interval(opts, arg);
	if (!strcmp(name, "min-time"))
		return profile_parse__time("--min-time", arg, 0, DAY_NS, &opts->min_time_ns);

	opts->has_duration = true;
	return profile_parse__time("--duration", arg, NSEC_PER_SEC, 3650 * DAY_NS,
				   &opts->duration_ns);
}

int profile_opts__parse(const struct option *option, const char *arg, int unset __maybe_unused)
{
	return parse_option(option->value, option->long_name, arg) ? -1 : 0;
}

/* Like the rest of perf: a pipe on standard input, or else perf.data. */
static int add_default_input(struct profile_opts *opts)
{
	struct stat st;

	if (input_name && *input_name)
		return add_input(opts, input_name);
	if (!fstat(STDIN_FILENO, &st) && S_ISFIFO(st.st_mode))
		return add_input(opts, "-");
	if (access("perf.data", F_OK)) {
		pr_err("There is no perf.data here. Trace with -b, or name a file with -i.\n");
		return -EINVAL;
	}
	return add_input(opts, "perf.data");
}

static int choose_source(struct profile_opts *opts, int argc, const char **argv)
{
	int err = 0;

	if (opts->use_bpf) {
		opts->source = PROFILE_FROM_BPF;
		opts->workload = argc ? argv : NULL;
		if (!opts->nr_inputs && !input_name)
			return 0;
		return refuse("-b traces the running kernel and -i reads a file. Give only one.\n");
	}
	if (argc && !opts->nr_inputs)
		return refuse("To trace while '%s' runs, add -b. To read it, put -i before it.\n",
			      argv[0]);

	/* These come from a pattern: -i *.json */
	for (int i = 0; !err && i < argc; i++)
		err = add_input(opts, argv[i]);
	if (!err && !opts->nr_inputs)
		err = add_default_input(opts);
	for (unsigned int i = 0; !err && i < opts->nr_inputs; i++) {
		err = profile_input__identify(&opts->inputs[i]);
		if (!err && !opts->inputs[i].saved && opts->nr_inputs > 1) {
			pr_err("%s is perf.data, and only JSON profiles merge. Save it with --format json.\n",
			       profile_input__name(&opts->inputs[i]));
			return -EINVAL;
		}
	}
	if (!err)
		opts->source = opts->inputs[0].saved ? PROFILE_FROM_SAVED : PROFILE_FROM_PERF_DATA;
	return err;
}

int profile_opts__need_events(const struct profile_opts *opts, const char *option)
{
	if (opts->source != PROFILE_FROM_SAVED)
		return 0;
	pr_err("%s needs single events, but a saved profile such as %s holds only sums. Give it when tracing.\n",
	       option, profile_input__name(&opts->inputs[0]));
	return -EINVAL;
}

int profile_opts__need_bpf(const struct profile_opts *opts, const char *option)
{
	if (opts->source == PROFILE_FROM_BPF)
		return 0;
	return refuse("%s works only when tracing with BPF. Add -b, and read no file.\n", option);
}

static int check_format(struct profile_opts *opts)
{
	const struct profile_format *format = opts->format;
	const char *text_only = opts->separator ? "-x" : opts->field_names ? "-F" : NULL;

	/* JSON has every field and the histogram, so there these ask for nothing more. */
	if (text_only && !profile_opts__is_text(opts) &&
	    (opts->separator || !(format->flags & PROFILE_FORMAT_HIST)))
		return refuse("%s shapes the text table. It does not go with --format %s.\n",
			      text_only, format->name);
	if (opts->hist && !profile_opts__is_text(opts) && !(format->flags & PROFILE_FORMAT_HIST))
		return refuse("--format %s has no histograms. Leave out --hist.\n", format->name);
	if (opts->diff && !(format->flags & PROFILE_FORMAT_DIFF))
		return refuse("--format %s cannot show a --diff. Use text, json, folded or html.\n",
			      format->name);
	if (opts->max_series && !(format->flags & PROFILE_FORMAT_SERIES))
		return refuse("--max-series is for --format openmetrics.\n");
	if (opts->entries && opts->interval_ms && (format->flags & PROFILE_FORMAT_SERIES))
		return refuse("With -E, series would come and go. Bound them with --max-series.\n");
	if (!opts->max_series)
		opts->max_series = DEFAULT_SERIES;

	if (opts->separator && !strcmp(opts->separator, "\\t"))
		opts->separator = "\t";
	if (opts->separator && strpbrk(opts->separator, ":+.-\"\n0123456789")) {
		pr_err("Cannot use the separator '%s': digits and : + . - \" are part of the fields. Try -x ,\n",
		       opts->separator);
		return -EINVAL;
	}
	return 0;
}

static int parse_key(const char *word, void *arg)
{
	struct profile_opts *opts = arg;
	const struct profile_schema *schema = opts->schema;
	int key = profile_parse__choice("--group-by", word, &schema->keys[0].name, schema->nr_keys,
					sizeof(*schema->keys));

	if (key < 0)
		return key;
	opts->keys |= PROFILE_KEY(key);
	profile_key_order__add(&opts->key_order, key);
	return 0;
}

/* Without a wish of the user's, a comparison goes by the keys of its base. */
static int load_base(struct profile_opts *opts)
{
	const struct profile_schema *schema = opts->schema;
	char missing[256], present[256];

	opts->base = profile_saved__load(schema, opts->diff);
	if (!opts->base)
		return -EINVAL;
	if (!opts->keys_chosen) {
		opts->keys = opts->base->keys;
		opts->key_order = opts->base->order;
	}
	opts->keys &= opts->base->keys | ~opts->spare_keys;
	if (!(opts->keys & ~opts->base->keys))
		return 0;
	profile_schema__key_names(schema, opts->keys & ~opts->base->keys, missing, sizeof(missing));
	profile_schema__key_names(schema, opts->base->keys, present, sizeof(present));
	return refuse("--diff: %s is not grouped by %s. Choose from its keys with --group-by: %s\n",
		      opts->diff, missing, present);
}

static int choose_keys(struct profile_opts *opts, u32 keys)
{
	const struct profile_schema *schema = opts->schema;
	int err = 0;

	opts->keys_chosen = opts->group_by || opts->second_keys ||
			    (keys & ~profile_schema__stack_keys(schema)) != schema->default_keys;
	if (!opts->group_by)
		opts->keys = keys;
	for (unsigned int key = 0; !opts->group_by && key < schema->nr_keys; key++) {
		if (keys & PROFILE_KEY(key))
			opts->spare_keys |= schema->keys[key].details;
	}
	if (!profile_opts__is_text(opts)) {
		opts->keys |= opts->second_keys;
		opts->second_keys = 0;
	}
	if (opts->diff)
		err = load_base(opts);

	opts->needs_stacks = opts->format->flags & PROFILE_FORMAT_STACKS;
	if (!err && opts->needs_stacks && opts->source != PROFILE_FROM_SAVED && schema->stack_keys)
		opts->keys |= schema->stack_keys(opts->keys) &
			      (opts->base ? opts->base->keys : ~0U);
	return err;
}

struct field_parser {
	struct profile_fields	*fields;
	struct profile_fields	known;
	const char		*names[PROFILE_MAX_FIELDS];
	const char		*option;
};

static int parse_field(const char *word, void *arg)
{
	struct field_parser *parser = arg;
	int index = profile_parse__choice(parser->option, word + (*word == '+'), parser->names,
					  parser->known.nr, sizeof(*parser->names));

	if (index < 0)
		return index;
	profile_fields__add(parser->fields, parser->known.at[index]);
	return 0;
}

static int profile_fields__parse(struct profile_fields *fields, const struct profile_schema *schema,
				 const char *option, const char *names, bool sorting)
{
	struct field_parser parser = { .fields = fields, .option = option };
	char list[1024];

	for (unsigned int i = 0; i < schema->nr_fields; i++) {
		if (sorting || schema->fields[i].header)
			profile_fields__add(&parser.known, &schema->fields[i]);
	}
	profile_fields__add_common(&parser.known);
	for (unsigned int i = 0; i < parser.known.nr; i++)
		parser.names[i] = parser.known.at[i]->name;

	/* perf kwork has always taken blanks for commas. */
	if (strlen(names) < sizeof(list)) {
		for (size_t i = 0; i <= strlen(names); i++)
			list[i] = names[i] == ' ' ? ',' : names[i];
		names = list;
	}
	return profile_parse__list(option, names, parse_field, &parser);
}

static int choose_fields(struct profile_opts *opts)
{
	const struct profile_schema *schema = opts->schema;
	const char *names = opts->field_names;
	int err = 0;

	opts->usual_fields = !names || names[strspn(names, " ")] == '+';
	if (opts->usual_fields)
		err = profile_fields__parse(&opts->fields, schema, "-F", schema->default_fields,
					    false);
	if (!err && names)
		err = profile_fields__parse(&opts->fields, schema, "-F", names, false);
	if (!err && opts->usual_fields && opts->interval_ms && schema->interval_fields)
		err = profile_fields__parse(&opts->fields, schema, "-F", schema->interval_fields,
					    false);
	if (!err)
		err = profile_fields__parse(&opts->order, schema, schema->sort_option,
					    opts->sort ?: schema->default_sort, true);
	if (err)
		return err;

	opts->needs_hist = opts->hist || (opts->format->flags & PROFILE_FORMAT_HIST);
	for (unsigned int i = 0; i < opts->order.nr; i++) {
		const struct profile_field *field = opts->order.at[i];

		/* perf lock shows what it sorts by; perf kwork's own keys add no column. */
		if (field->header && (schema->shows_sort_fields || profile_field__is_common(field) ||
				      field->metric == PROFILE_PART))
			profile_fields__add(&opts->fields, field);
	}
	for (unsigned int i = 0; i < opts->fields.nr; i++) {
		const struct profile_field *field = opts->fields.at[i];

		opts->needs_hist |= profile_field__needs_hist(field);
		if (field->metric == PROFILE_PART)
			opts->parts |= 1U << field->part;
	}
	return 0;
}

int profile_opts__finish(struct profile_opts *opts, u32 keys, int argc, const char **argv)
{
	int err = profile_fds__hold_standard() ?: check_format(opts) ?: choose_fields(opts) ?:
		  profile_cpus__parse(&opts->cpus);

	/* A mistyped key is reported before a missing file. */
	if (!err && opts->group_by)
		err = profile_parse__list("--group-by", opts->group_by, parse_key, opts);
	if (!err)
		err = choose_source(opts, argc, argv);
	if (!opts->max_rows)
		opts->max_rows = opts->use_bpf && opts->needs_hist ? PROFILE_HIST_ROWS :
				 PROFILE_DEFAULT_ROWS;
	if (!err && opts->cpus.list)
		err = profile_opts__need_events(opts, "-C");
	if (!err && opts->min_time_ns)
		err = profile_opts__need_events(opts, "--min-time");
	if (!err && opts->has_duration)
		err = profile_opts__need_events(opts, "--duration");
	return err ?: choose_keys(opts, keys);
}

void profile_opts__for_source(const struct profile_opts *opts, struct profile_source_opts *source)
{
	*source = (struct profile_source_opts) {
		.source = opts->source,
		.cpus = opts->cpus,
		.keys = opts->keys,
		.second_keys = opts->second_keys,
		.parts = opts->parts,
		.max_rows = opts->max_rows,
		.interval_ms = opts->interval_ms,
		.min_time_ns = opts->min_time_ns,
		.duration_ns = opts->duration_ns,
		.has_duration = opts->has_duration,
		.group_by = opts->group_by,
		.needs_hist = opts->needs_hist,
		.needs_stacks = opts->needs_stacks,
		.force = opts->force,
		.all_parts = !profile_opts__is_text(opts),
	};
}
