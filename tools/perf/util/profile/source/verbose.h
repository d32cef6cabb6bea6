/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeping perf's debug messages out of a report.  One -v asks for stacks in the report,
 * which shares stderr with them, so between these two calls they need a second -v.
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
