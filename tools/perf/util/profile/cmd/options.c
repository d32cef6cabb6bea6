// SPDX-License-Identifier: GPL-2.0
/* The setters of the options that all commands share. */
#include <errno.h>
#include <string.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include "util/profile/array.h"
#include "util/profile/cmd/options.h"
#include "util/profile/format/formats.h"
#include "util/profile/parse.h"
#include "util/profile/table.h"

#define DAY_NS	(86400ULL * NSEC_PER_SEC)

int profile_opts__set_number(const struct option *option, const char *arg, int unset __maybe_unused)
{
	const struct profile_number_opt *number = option->value;
	u64 value;

	if (profile_parse__number(number->name, arg, number->min, number->max, &value))
		return -EINVAL;
	*number->value = value;
	return 0;
}

int profile_opts__add_input(const struct option *option, const char *arg, int unset __maybe_unused)
{
	struct profile_opts *opts = option->value;
	const char **path = profile_array__add(opts->inputs, opts->nr_inputs);

	if (!path)
		return profile__no_memory();
	*path = arg;
	return 0;
}

int profile_opts__add_where(const struct option *option, const char *arg, int unset __maybe_unused)
{
	struct profile_opts *opts = option->value;
	char *joined;

	if (asprintf(&joined, "%s%s%s", opts->where ?: "", opts->where ? "," : "", arg) < 0)
		return profile__no_memory();
	free(opts->where);
	opts->where = joined;
	return 0;
}

int profile_opts__set_format(const struct option *option, const char *arg, int unset __maybe_unused)
{
	struct profile_opts *opts = option->value;
	int index = profile_parse__choice("--format", arg, &profile_formats[0].name,
					  profile_nr_formats, sizeof(*profile_formats));

	if (index < 0)
		return index;
	opts->format = &profile_formats[index];
	return 0;
}

int profile_opts__set_min_time(const struct option *option, const char *arg,
			       int unset __maybe_unused)
{
	struct profile_opts *opts = option->value;

	opts->has_min_time = true;
	return profile_parse__time("--min-time", arg, 0, DAY_NS, &opts->min_time_ns);
}

int profile_opts__set_interval(const struct option *option, const char *arg,
			       int unset __maybe_unused)
{
	struct profile_opts *opts = option->value;
	u64 ns;

	if (profile_parse__time("-I", arg, NSEC_PER_MSEC, DAY_NS, &ns))
		return -EINVAL;
	if (!ns || ns % NSEC_PER_MSEC) {
		pr_err("-I: an interval is a whole number of milliseconds, at least 1.\n");
		return -EINVAL;
	}
	opts->interval_ms = ns / NSEC_PER_MSEC;
	return 0;
}

int profile_opts__set_duration(const struct option *option, const char *arg,
			       int unset __maybe_unused)
{
	struct profile_opts *opts = option->value;

	opts->has_duration = true;
	return profile_parse__time("--duration", arg, NSEC_PER_SEC, 3650 * DAY_NS,
				   &opts->duration_ns);
}

static int parse_positive_time(const char *option, const char *arg, u64 unit_ns, u64 *ns)
{
	if (profile_parse__time(option, arg, unit_ns, DAY_NS, ns))
		return -EINVAL;
	if (!*ns)
		pr_err("%s: the time must be more than 0.\n", option);
	return *ns ? 0 : -EINVAL;
}

int profile_opts__set_trigger(const struct option *option, const char *arg,
			      int unset __maybe_unused)
{
	struct profile_opts *opts = option->value;

	return parse_positive_time("--trigger", arg, 0, &opts->trigger_ns);
}

int profile_opts__set_keep(const struct option *option, const char *arg, int unset __maybe_unused)
{
	struct profile_opts *opts = option->value;

	return parse_positive_time("--keep", arg, NSEC_PER_SEC, &opts->keep_ns);
}

static bool has_suffix(const char *path, const char *suffix)
{
	return suffix && strlen(path) > strlen(suffix) &&
	       !strcasecmp(path + strlen(path) - strlen(suffix), suffix);
}

void profile_opts__apply_suffix(struct profile_opts *opts)
{
	if (!opts->output || opts->format || opts->separator)
		return;
	if (has_suffix(opts->output, ".csv"))
		opts->separator = ",";
	for (size_t i = 0; i < profile_nr_formats; i++) {
		const struct profile_format *format = &profile_formats[i];

		for (size_t j = 0; j < ARRAY_SIZE(format->suffixes); j++) {
			if (has_suffix(opts->output, format->suffixes[j]))
				opts->format = format;
		}
	}
}

void profile_opts__exit(struct profile_opts *opts)
{
	zfree(&opts->inputs);
	zfree(&opts->where);
}
