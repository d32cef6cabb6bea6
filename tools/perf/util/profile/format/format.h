/* SPDX-License-Identifier: GPL-2.0 */
/* What an output format is, and what it is told of the command line. */
#ifndef PERF_UTIL_PROFILE_FORMAT_FORMAT_H
#define PERF_UTIL_PROFILE_FORMAT_FORMAT_H

#include <stdio.h>
#include "util/profile/format/field.h"
#include "util/profile/profile.h"

struct profile_view;

enum profile_format_flags {
	PROFILE_FORMAT_APPENDS	= 1 << 0,	/* intervals follow each other, else they add up */
	PROFILE_FORMAT_STACKS	= 1 << 1,	/* it asks for the schema's stack_keys() */
	PROFILE_FORMAT_HIST	= 1 << 2,	/* it always has histograms */
	PROFILE_FORMAT_DIFF	= 1 << 3,	/* it can show a --diff */
	PROFILE_FORMAT_BINARY	= 1 << 4,	/* it must not go to a terminal */
	PROFILE_FORMAT_SERIES	= 1 << 5,	/* --max-series bounds its rows */
	PROFILE_FORMAT_NO_CUT	= 1 << 6,	/* the rows past -E go to "(other)" */
	PROFILE_FORMAT_TEXT	= 1 << 7,	/* a table of the chosen fields: text or CSV */
	PROFILE_FORMAT_LOG	= 1 << 8,	/* it can show single events */
	PROFILE_FORMAT_TIMELINE	= 1 << 9,	/* it shows nothing else */
	PROFILE_FORMAT_POINTS	= 1 << 10,	/* it draws a sum of intervals over time */
};

struct profile_format {
	const char	*name;
	const char	*suffixes[3];	/* of an --output file that asks for it */
	unsigned int	flags;
	unsigned int	merge_flags;	/* merge the rows that the format cannot tell apart */
	/* @out is in memory, and the caller finds out whether writing to it failed. */
	int (*print)(FILE *out, const struct profile_view *view);
	/* With PROFILE_FORMAT_SERIES: how many rows fit into @max_series, besides "(other)". */
	size_t (*max_rows)(unsigned int max_series);
};

/* All that the formats know of the options. */
struct profile_print_opts {
	const struct profile_format	*format;
	const char			*separator;	/* -x, or NULL */
	struct profile_fields		fields;		/* the columns of the text table */
	struct profile_fields		named;		/* those of them that -F names */
	struct profile_fields		order;		/* what to sort by; not empty */
	struct profile_key_order	key_order;	/* of --group-by, for the columns */
	unsigned int			entries;	/* -E, or 0 */
	bool				wants_table;	/* no list may replace the table */
	bool				usual_fields;	/* also show the automatic fields */
	bool				narrow;		/* -F or --group-by has shaped the table */
	bool				sort_chosen;	/* else --diff sorts by the change */
	bool				hist;		/* --hist */
	bool				no_scale;
	bool				summary;	/* print the schema's summary */
	bool				to_file;	/* --output */
	bool				to_screen;	/* a terminal, or a pager on one */
	bool				saved;		/* an earlier run made the profile */
};

/* Each is in the file of its name, and has a row in formats.c. */
int profile_text__print(FILE *out, const struct profile_view *view);
int profile_json__print(FILE *out, const struct profile_view *view);
int profile_folded__print(FILE *out, const struct profile_view *view);
int profile_html__print(FILE *out, const struct profile_view *view);
int profile_pprof__print(FILE *out, const struct profile_view *view);
int profile_perfetto__print(FILE *out, const struct profile_view *view);
int profile_openmetrics__print(FILE *out, const struct profile_view *view);
size_t profile_openmetrics__rows(unsigned int max_series);

#endif /* PERF_UTIL_PROFILE_FORMAT_FORMAT_H */
