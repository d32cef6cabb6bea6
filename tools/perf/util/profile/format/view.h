/* SPDX-License-Identifier: GPL-2.0 */
/* A profile as the formats see it: compared, sorted and cut to -E. */
#ifndef PERF_UTIL_PROFILE_FORMAT_VIEW_H
#define PERF_UTIL_PROFILE_FORMAT_VIEW_H

#include "util/profile/format/format.h"
#include "util/profile/table.h"

#define PROFILE_CELL_LEN	4096

struct profile_view {
	const struct profile_print_opts	*opts;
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

/* view.c.  @base, if not NULL, has the keys of @profile and goes by function. */
int profile_view__init(struct profile_view *view, const struct profile_print_opts *opts,
		       struct profile *profile, const struct profile *base);
void profile_view__exit(struct profile_view *view);
/* "estimate: 1 in 8 waits was timed" in @buf, of PROFILE_CELL_LEN; NULL without --sample. */
const char *profile_view__sampling(const struct profile_view *view, char *buf);
/* Row @i, for a loop over all rows. */
const struct profile_row *profile_view__row(const struct profile_view *view, size_t i);

/* Returns false if it is not known.  Changes come without their sign. */
bool profile_view__value(const struct profile_view *view, const struct profile_row *row,
			 const struct profile_field *field, u64 *value);
/* --diff: the time of @row less the base's, scaled. */
double profile_view__change(const struct profile_view *view, const struct profile_row *row);

/* cell.c.  @buf has PROFILE_CELL_LEN bytes; the cells are not yet escaped. */
struct profile_columns {
	const struct profile_column	*at[PROFILE_MAX_COLUMNS];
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

#endif /* PERF_UTIL_PROFILE_FORMAT_VIEW_H */
