// SPDX-License-Identifier: GPL-2.0
/*
 * A libFuzzer target, which is not part of perf.  Each input is tried as the
 * value of every option, and as a file of profiles to merge, compare and print.
 */
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/lock/schema.h"
#include "util/profile/cmd/options.h"
#include "util/profile/cmd/plan.h"
#include "util/profile/format/formats.h"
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

static void set_option(struct profile_opts *opts, const char *name, const char *value)
{
	const struct option options[] = { PROFILE_OPTIONS(opts) };

	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		if (!strcmp(options[i].long_name, name))
			options[i].callback(&options[i], value, 0);
	}
}

static int make_plan(struct profile_plan *plan, const struct profile_opts *opts, u32 keys)
{
	const struct profile_command command = { .schema = &lock_schema, .keys = keys };

	return profile_plan__init(plan, &command, opts, 0, NULL);
}

static void try_options(const char *value)
{
	static const char *const names[] = {
		"format", "entries", "map-nr-entries", "max-series", "interval", "min-time",
		"duration",
	};
	struct profile_opts opts = {};
	const char **texts[] = { &opts.group_by, &opts.fields, &opts.sort, &opts.separator };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		set_option(&opts, names[i], value);
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		struct profile_plan plan;

		opts = (struct profile_opts){ .use_bpf = true };
		*texts[i] = value;
		make_plan(&plan, &opts, lock_schema.default_keys);
		profile_plan__exit(&plan);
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
	struct profile_plan plan;
	struct profile_opts opts = {};
	char *text = NULL;
	size_t len = 0;

	set_option(&opts, "format", format);
	opts.use_bpf = true;
	opts.entries = base ? 0 : 2;
	if (opts.format->flags & PROFILE_FORMAT_TEXT) {
		opts.fields = "+p999,percent,spin,max_time,max_thread";
		opts.separator = csv ? "," : NULL;
		opts.hist = true;
	}
	if (make_plan(&plan, &opts, profile->keys) ||
	    profile__render(&plan.print, profile, base, &text, &len))
		abort();
	/* Whatever we write, we must be able to read. */
	if (!strcmp(format, "json") &&
	    profile_json__read("again", text, len, &lock_schema, drop, NULL))
		abort();
	free(text);
	profile_plan__exit(&plan);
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
	sum->points.wanted = true;
	profile_json__read("fuzz", (const char *)data, size, &lock_schema, try_profile, sum);
	profile__delete(sum);
	free(value);
	return 0;
}
