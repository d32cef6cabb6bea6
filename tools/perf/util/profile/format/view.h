/* SPDX-License-Identifier: GPL-2.0 */
/* A profile as the formats see it: compared, sorted and cut to -E. */
#ifndef PERF_UTIL_PROFILE_FORMAT_VIEW_H
#define PERF_UTIL_PROFILE_FORMAT_VIEW_H

#include "util/profile/cmd/command.h"
#include "util/profile/table.h"

#define PROFILE_CELL_LEN	4096

struct profile_view {
	const struct profile_opts	*opts;
	const struct profile_schema	*schema;
	struct profile			*profile;
	struct profile_fields		fields;
	const struct profile_row	**rows;
	size_t				nr_rows;
	struct profile_row		*omitted;	/* the sum of the rows that -E has cut */
	size_t				nr_omitted;
	const struct profile		*base;		/* --diff, or NULL */
	double				base_scale;	/* this duration over the base's */
	bool				owns_profile;
};

enum profile_format_flags {
	PROFILE_FORMAT_APPENDS	= 1 << 0,	/* intervals follow each other, else they add up */
	PROFILE_FORMAT_STACKS	= 1 << 1,
	PROFILE_FORMAT_HIST	= 1 << 2,
	PROFILE_FORMAT_DIFF	= 1 << 3,
	PROFILE_FORMAT_BINARY	= 1 << 4,
	PROFILE_FORMAT_SERIES	= 1 << 5,	/* --max-series bounds its rows */
	PROFILE_FORMAT_NO_CUT	= 1 << 6,	/* the rows past -E go to "(other)" */
};

struct profile_format {
	const char	*name;
	unsigned int	flags;
	unsigned int	merge_flags;	/* rows that it could not tell apart become one */
	/* @out is in memory: the caller finds out whether writing failed. */
	int (*print)(FILE *out, const struct profile_view *view);
};

/* view.c.  @base, if not NULL, has the keys of @profile and goes by function. */
int profile_view__init(struct profile_view *view, const struct profile_opts *opts,
		       struct profile *profile, const struct profile *base);
void profile_view__exit(struct profile_view *view);
/* "estimate: 1 in 8 waits was timed" in @buf, of PROFILE_CELL_LEN; NULL without --sample. */
const char *profile_view__sampling(const struct profile_view *view, char *buf);
/* Row @i, for a loop over all rows. */
const struct profile_row *profile_view__row(const struct profile_view *view, size_t i);

/* field.c */
int profile_fields__parse(struct profile_fields *fields, const struct profile_schema *schema,
			  const char *option, const char *names, bool sorting);
void profile_fields__add(struct profile_fields *fields, const struct profile_field *field);
void profile_fields__add_diff(struct profile_fields *fields);
bool profile_fields__have(const struct profile_fields *fields, enum profile_metric metric);
bool profile_field__is_common(const struct profile_field *field);
bool profile_field__needs_hist(const struct profile_field *field);
bool profile_row__has_hist(const struct profile_row *row);
u64 profile_row__quantile(const struct profile_row *row, unsigned int permille);
/* Returns false if it is not known.  Changes come without their sign. */
bool profile_view__value(const struct profile_view *view, const struct profile_row *row,
			 const struct profile_field *field, u64 *value);
/* --diff: the time of @row less the base's, scaled. */
double profile_view__change(const struct profile_view *view, const struct profile_row *row);

/* cell.c.  @buf has PROFILE_CELL_LEN bytes; the cells are not yet escaped. */
struct profile_columns {
	const struct profile_column	*at[PROFILE_MAX_MEMBERS * 2];
	unsigned int			nr;
};

void profile_view__columns(const struct profile_view *view, struct profile_columns *columns);
const char *profile_cell__key(const struct profile_view *view, const struct profile_row *row,
			      const struct profile_column *column, char *buf);
const char *profile_cell__field(const struct profile_view *view, const struct profile_row *row,
				const struct profile_field *field, char *buf);
/* A member as one text, with a stack's frames outermost first. */
const char *profile_cell__member(const struct profile_member *member, union profile_value value,
				 char *buf);

/* The formats. */
int profile_text__print(FILE *out, const struct profile_view *view);
void profile_csv__header(FILE *out, const struct profile_view *view);
void profile_csv__rows(FILE *out, const struct profile_view *view);
int profile_json__print(FILE *out, const struct profile_view *view);
int profile_folded__print(FILE *out, const struct profile_view *view);
int profile_html__print(FILE *out, const struct profile_view *view);
int profile_pprof__print(FILE *out, const struct profile_view *view);
int profile_openmetrics__print(FILE *out, const struct profile_view *view);
/* How many rows fit into @max_series, besides "(other)". */
size_t profile_openmetrics__rows(unsigned int max_series);

#endif /* PERF_UTIL_PROFILE_FORMAT_VIEW_H */
