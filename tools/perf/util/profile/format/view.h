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
	double				base_scale;	/* this duration over the base's, or 1 */
	bool				owns_profile;
};

/* @base is NULL, or has the keys of @profile and was regrouped with PROFILE_BY_FUNCTION. */
int profile_view__init(struct profile_view *view, const struct profile_print_opts *opts,
		       struct profile *profile, const struct profile *base);
void profile_view__exit(struct profile_view *view);
/* Say in @buf, of PROFILE_CELL_LEN, that 1 in N events was timed; NULL if all were. */
const char *profile_view__sampling(const struct profile_view *view, char *buf);
/* The place of @key among the columns: that in --group-by, with all other keys after those. */
unsigned int profile_view__key_place(const struct profile_view *view, unsigned int key);
/* Row @i, for a loop over all rows. */
const struct profile_row *profile_view__row(const struct profile_view *view, size_t i);

/* The *@value of @field in @row; false if it is not known.  A change has no sign here. */
bool profile_view__value(const struct profile_view *view, const struct profile_row *row,
			 const struct profile_field *field, u64 *value);
/* --diff: the time of @row less the base's, scaled. */
double profile_view__change(const struct profile_view *view, const struct profile_row *row);
/* --diff: is @row, on both sides, too small a part of the total for its change to matter? */
bool profile_view__is_small(const struct profile_view *view, const struct profile_row *row);

#endif /* PERF_UTIL_PROFILE_FORMAT_VIEW_H */
