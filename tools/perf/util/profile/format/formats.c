// SPDX-License-Identifier: GPL-2.0
/* The table of output formats, and printing a profile in one of them. */
#include <stdio_ext.h>
#include <linux/kernel.h>
#include "util/profile/format/formats.h"
#include "util/profile/format/view.h"

#define PICTURE	(PROFILE_FORMAT_STACKS | PROFILE_FORMAT_NO_CUT)
#define STREAM	(PROFILE_FORMAT_APPENDS | PROFILE_FORMAT_LOG)

const struct profile_format profile_formats[] = {
	{
		.name	= "text",
		.flags	= PROFILE_FORMAT_TEXT | STREAM | PROFILE_FORMAT_DIFF,
		.print	= profile_text__print,
	},
	{
		.name	= "json",
		.suffixes = { ".json", ".jsonl" },
		.flags	= STREAM | PROFILE_FORMAT_DIFF | PROFILE_FORMAT_HIST,
		.print	= profile_json__print,
	},
	{
		.name	= "folded",
		.suffixes = { ".folded" },
		.flags	= PICTURE | PROFILE_FORMAT_DIFF,
		.merge_flags = PROFILE_BY_FUNCTION,
		.print	= profile_folded__print,
	},
	{
		.name	= "html",
		.suffixes = { ".html", ".htm" },
		.flags	= PROFILE_FORMAT_STACKS | PROFILE_FORMAT_DIFF | PROFILE_FORMAT_HIST |
			  PROFILE_FORMAT_POINTS,
		.print	= profile_html__print,
	},
	{
		.name	= "pprof",
		.suffixes = { ".pprof", ".pb", ".pb.gz" },
		.flags	= PICTURE | PROFILE_FORMAT_BINARY,
		.print	= profile_pprof__print,
	},
	{
		.name	= "openmetrics",
		.suffixes = { ".prom" },
		.flags	= PROFILE_FORMAT_SERIES | PROFILE_FORMAT_HIST | PROFILE_FORMAT_NO_CUT,
		.merge_flags = PROFILE_PRINTABLE,
		.print	= profile_openmetrics__print,
		.max_rows = profile_openmetrics__rows,
	},
	{
		.name	= "perfetto",
		.suffixes = { ".pftrace", ".perfetto-trace" },
		.flags	= STREAM | PROFILE_FORMAT_TIMELINE | PROFILE_FORMAT_BINARY,
		.print	= profile_perfetto__print,
	},
};

const size_t profile_nr_formats = ARRAY_SIZE(profile_formats);

int profile__render(const struct profile_print_opts *opts, struct profile *profile,
		    const struct profile *base, char **data, size_t *len)
{
	struct profile_view view;
	FILE *out;
	int err;

	*data = NULL;
	err = profile_view__init(&view, opts, profile, base);
	if (err)
		return err;
	profile__keep_notes(view.profile, view.rows, view.nr_rows);
	if (view.profile != profile)
		profile__keep_notes(profile, view.rows, view.nr_rows);
	out = open_memstream(data, len);
	if (out) {
		bool failed;

		__fsetlocking(out, FSETLOCKING_BYCALLER);
		err = opts->format->print(out, &view);
		failed = ferror(out);
		if ((fclose(out) || failed) && !err)
			err = profile__no_memory();
	} else {
		err = profile__no_memory();
	}
	profile_view__exit(&view);
	return err;
}
