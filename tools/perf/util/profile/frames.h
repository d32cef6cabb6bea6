/* SPDX-License-Identifier: GPL-2.0 */
/* A row as a path of frames, for the formats that draw stacks. */
#ifndef PERF_UTIL_PROFILE_FRAMES_H
#define PERF_UTIL_PROFILE_FRAMES_H

#include "view.h"

/*
 * Call @fn for each frame of @row, outermost first, until it returns other than
 * 0: the waiter's keys and stacks, then the owner's.  Keys other than stacks are
 * left out unless they are in @keys.  Code comes without its offset.
 */
int profile_row__frames(const struct profile *profile, const struct profile_row *row, u32 keys,
			int (*fn)(const char *frame, void *arg), void *arg);

#endif /* PERF_UTIL_PROFILE_FRAMES_H */
