/* SPDX-License-Identifier: GPL-2.0 */
/* The text of one cell, not yet escaped.  Each @buf has PROFILE_CELL_LEN bytes. */
#ifndef PERF_UTIL_PROFILE_FORMAT_CELL_H
#define PERF_UTIL_PROFILE_FORMAT_CELL_H

#include "util/profile/format/view.h"

struct profile_columns {
	const struct profile_column	*at[PROFILE_MAX_COLUMNS];
	unsigned int			nr;
};

/* The columns that the keys in use call for. */
void profile_view__columns(const struct profile_view *view, struct profile_columns *columns);
const char *profile_cell__key(const struct profile_view *view, const struct profile_row *row,
			      const struct profile_column *column, char *buf);
const char *profile_cell__field(const struct profile_view *view, const struct profile_row *row,
				const struct profile_field *field, char *buf);
/* A member as one text, with a stack's frames outermost first. */
const char *profile_cell__member(const struct profile_member *member, union profile_value value,
				 char *buf);

#endif /* PERF_UTIL_PROFILE_FORMAT_CELL_H */
