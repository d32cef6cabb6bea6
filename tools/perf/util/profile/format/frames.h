/* SPDX-License-Identifier: GPL-2.0 */
/* A row as a path of frames, for the formats that draw stacks. */
#ifndef PERF_UTIL_PROFILE_FORMAT_FRAMES_H
#define PERF_UTIL_PROFILE_FORMAT_FRAMES_H

#include "util/profile/format/view.h"

/* The keys of @profile, outermost first. */
struct profile_key_order profile__picture_order(const struct profile *profile);

/*
 * Call @fn for each frame that the keys in @order make of @row, outermost first,
 * until it returns other than 0.  Code comes without its offset.
 */
int profile_row__frames(const struct profile *profile, const struct profile_row *row,
			const struct profile_key_order *order,
			int (*fn)(const char *frame, void *arg), void *arg);

#endif /* PERF_UTIL_PROFILE_FORMAT_FRAMES_H */
