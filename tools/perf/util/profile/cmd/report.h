/* SPDX-License-Identifier: GPL-2.0 */
/* Takes each finished profile or interval to the output, and its warnings to the user. */
#ifndef PERF_UTIL_PROFILE_CMD_REPORT_H
#define PERF_UTIL_PROFILE_CMD_REPORT_H

#include "util/profile/cmd/events.h"
#include "util/profile/cmd/output.h"
#include "util/profile/cmd/plan.h"
#include "util/profile/source/interval.h"

struct profile_report {
	struct profile_receiver		receiver;	/* what the sources hand profiles to */
	const struct profile_plan	*plan;
	struct profile_output		output;
	struct profile_events		events;
	struct profile			*total;		/* where a format adds intervals up */
	struct profile			*base;		/* --diff, with the report's keys */
	u64				written_ns;	/* how much of @total the output has */
	u64				intervals;
	u64				elapsed_ns;
	size_t				warned[PROFILE_MAX_NOTES];	/* hashes of warnings */
	unsigned int			nr_warned;
	bool				incomplete;	/* a field was not measured */
};

/* Returns 0, or a negative errno after saying why.  Call profile_report__close() either way. */
int profile_report__open(struct profile_report *report, const struct profile_plan *plan);
void profile_report__close(struct profile_report *report);

#endif /* PERF_UTIL_PROFILE_CMD_REPORT_H */
