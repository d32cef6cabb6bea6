/* SPDX-License-Identifier: GPL-2.0 */
/* Takes single events to the output, or with --trigger to the flight recorder's files. */
#ifndef PERF_UTIL_PROFILE_CMD_EVENTS_H
#define PERF_UTIL_PROFILE_CMD_EVENTS_H

#include "util/profile/cmd/output.h"
#include "util/profile/cmd/recorder.h"
#include "util/profile/profile.h"
#include "util/hashmap.h"

struct profile;
struct profile_plan;

struct profile_events {
	const struct profile_plan	*plan;
	struct hashmap			open;	/* the starts of those already reported as open */
	int				widths[PROFILE_MAX_COLUMNS];
	struct profile_recorder		recorder;
};

void profile_events__init(struct profile_events *events, const struct profile_plan *plan);
void profile_events__exit(struct profile_events *events);

/* Print the next part of the log.  Returns 0, or a negative errno after saying why. */
int profile_events__add(struct profile_events *events, struct profile *log,
			struct profile_output *output, bool last);

#endif /* PERF_UTIL_PROFILE_CMD_EVENTS_H */
