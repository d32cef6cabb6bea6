/* SPDX-License-Identifier: GPL-2.0 */
/* The span of time that a source is filling a profile for.  Without -I, there is only one. */
#ifndef PERF_UTIL_PROFILE_SOURCE_INTERVAL_H
#define PERF_UTIL_PROFILE_SOURCE_INTERVAL_H

#include <stdbool.h>
#include <linux/types.h>

struct profile;

/* Takes each finished profile.  add() returns 0, or a negative errno after saying why. */
struct profile_receiver {
	int (*add)(struct profile_receiver *receiver, struct profile *profile, bool last);
};

struct profile_interval {
	struct profile		*profile;
	struct profile_receiver	*receiver;
	u64			start_ns;	/* on the source's clock */
};

/*
 * Hand the profile to the receiver as the span up to @end_ns.  Unless it is the
 * @last, empty it for the next interval.  @clock_offset is the wall clock less
 * the source's clock.
 */
int profile_interval__close(struct profile_interval *interval, u64 end_ns, s64 clock_offset,
			    bool last);

#endif /* PERF_UTIL_PROFILE_SOURCE_INTERVAL_H */
