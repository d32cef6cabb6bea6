// SPDX-License-Identifier: GPL-2.0
/*
 * A libFuzzer target, which is not part of perf.  Each input is tried as the
 * value of every option, and as a file of profiles to merge, compare and print.
 */
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <subcmd/parse-options.h>
#include "util/debug.h"
#include "util/lock/schema.h"
#include "util/profile/cmd/report.h"
#include "util/profile/source/saved/input.h"
#include "util/util.h"
#include "fuzz.h"

/* What the rest of perf would supply. */
int verbose;
bool quiet;
const char *input_name;

/* Messages are formatted, so that their arguments are checked, and dropped. */
int eprintf(int level __maybe_unused, int var __maybe_unused, const char *fmt, ...)
{
	char message[256];
	va_list args;

	va_start(args, fmt);
	vsnprintf(message, sizeof(message), fmt, args);
	va_end(args);
	return 0;
}

static int set_option(struct profile_opts *opts, const char *name, const char *value)
{
	const struct option option = { .long_name = name, .value = opts };

	return profile_opts__parse(&option, value, 0);
}

static void try_options(const char *value)
{
	static const char *const names[] = {
		"format", "entries", "map-nr-entries", "max-series", "interval", "min-time",
		"duration",
	};
	struct profile_opts opts;
	const char **texts[] = { &opts.group_by, &opts.field_names, &opts.sort, &opts.separator };

	profile_opts__init(&opts, &lock_schema);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		set_option(&opts, names[i], value);
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		profile_opts__init(&opts, &lock_schema);
		opts.use_bpf = true;
		*texts[i] = value;
		profile_opts__finish(&opts, lock_schema.default_keys, 0, NULL);
		profile_opts__exit(&opts);
	}
}

static int drop(struct profile *profile, void *arg __maybe_unused)
{
	profile__delete(profile);
	return 0;
}

static void print(struct profile *profile, const char *format, const struct profile *base,
		  bool csv)
{
	struct profile_print_opts print_opts;
	struct profile_opts opts;
	char *text = NULL;
	size_t len = 0;

	profile_opts__init(&opts, &lock_schema);
	set_option(&opts, "format", format);
	opts.use_bpf = true;
	opts.entries = base ? 0 : 2;
	if (profile_opts__is_text(&opts)) {
		opts.field_names = "+p999,percent,spin,max_time,max_thread";
		opts.separator = csv ? "," : NULL;
		opts.hist = true;
	}
	if (profile_opts__finish(&opts, profile->keys, 0, NULL))
		abort();
	print_opts = profile_opts__print(&opts);
	if (profile__render(&print_opts, profile, base, &text, &len))
		abort();
	/* Whatever we write, we must be able to read. */
	if (!strcmp(format, "json") &&
	    profile_json__read("again", text, len, &lock_schema, drop, NULL))
		abort();
	free(text);
	profile_opts__exit(&opts);
}

static int try_profile(struct profile *profile, void *arg)
{
	static const char *const formats[] = {
		"text", "json", "folded", "html", "pprof", "openmetrics",
	};
	struct profile *base = profile__regroup(profile, profile->keys, PROFILE_BY_FUNCTION);
	struct profile *sum = arg;

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		print(profile, formats[i], NULL, false);
	if (base) {
		base->facts.duration_ns = profile->facts.start_ns;
		print(profile, "text", base, true);
	}
	if (!(sum->keys & ~profile->keys))
		profile__merge(sum, profile, profile->facts.interval ? PROFILE_SEQUEL : 0);
	profile__delete(base);
	return drop(profile, NULL);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct profile *sum = profile__new(&lock_schema, PROFILE_KEY(LOCK_KEY_CALLER));
	char *value = strndup((const char *)data, size);

	if (!sum || !value)
		abort();
	try_options(value);
	sum->max_rows = 2;
	profile_json__read("fuzz", (const char *)data, size, &lock_schema, try_profile, sum);
	profile__delete(sum);
	free(value);
	return 0;
}
