/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One -v asks for stacks in the report, which shares stderr with perf's debug
 * messages.  Between these two calls, those messages need a second -v.
 */
#ifndef PERF_UTIL_PROFILE_SOURCE_VERBOSE_H
#define PERF_UTIL_PROFILE_SOURCE_VERBOSE_H

#include "util/debug.h"

static inline int verbose__lower(void)
{
	int level = verbose;

	if (verbose > 0)
		verbose--;
	return level;
}

static inline void verbose__restore(int level)
{
	verbose = level;
}

#endif /* PERF_UTIL_PROFILE_SOURCE_VERBOSE_H */
