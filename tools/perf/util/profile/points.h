/* SPDX-License-Identifier: GPL-2.0 */
/* The points of a timeline: when the rows of a sum of intervals, or of events, had their time. */
#ifndef PERF_UTIL_PROFILE_POINTS_H
#define PERF_UTIL_PROFILE_POINTS_H

#include "util/profile/table.h"

/* As profile__import_key() */
typedef struct profile_row *(*profile_import_fn)(struct profile *to, const struct profile_row *row,
						 unsigned int flags);

/* Append @from, whose rows @to has already, if either wants points.  Returns 0 or -ENOMEM. */
int profile_points__merge(struct profile *to, const struct profile *from,
			  profile_import_fn import, unsigned int flags);

/* The index of the point that @piece belongs to. */
static inline unsigned int profile_points__index(const struct profile_points *points,
						 const struct profile_piece *piece)
{
	return piece->interval / points->intervals;
}

#endif /* PERF_UTIL_PROFILE_POINTS_H */
