/* SPDX-License-Identifier: GPL-2.0 */
/* The span of time that --time names. */
#ifndef PERF_UTIL_PROFILE_SOURCE_SPAN_H
#define PERF_UTIL_PROFILE_SOURCE_SPAN_H

#include <stdbool.h>
#include <linux/types.h>

struct profile_span {
	const char	*text;		/* as typed; NULL without --time */
	u64		from_ns;
	u64		to_ns;		/* 0 for no limit */
	bool		time_of_day;	/* both count from local midnight */
};

/* Fill in @span from its text.  Returns 0, or -EINVAL after saying why. */
int profile_span__parse(struct profile_span *span);

/*
 * Whether @span selects a saved interval, which starts at @wall_ns, @elapsed_ns
 * after the first of its file.
 */
bool profile_span__has_interval(const struct profile_span *span, u64 wall_ns, u64 elapsed_ns,
				u64 duration_ns);

#endif /* PERF_UTIL_PROFILE_SOURCE_SPAN_H */
