/* SPDX-License-Identifier: GPL-2.0 */
/* Takes each finished profile or interval to the output, and its warnings to the user. */
#ifndef PERF_UTIL_PROFILE_CMD_REPORT_H
#define PERF_UTIL_PROFILE_CMD_REPORT_H

#include "util/profile/cmd/command.h"
#include "util/profile/cmd/output.h"
#include "util/profile/format/formats.h"
#include "util/profile/table.h"

struct profile_report {
	const struct profile_opts	*opts;
	struct profile_output		output;
	struct profile			*total;		/* where a format adds intervals up */
	struct profile			*base;		/* --diff, with the report's keys */
	u64				written_ns;	/* how much of @total the output has */
	u64				intervals;
	u64				elapsed_ns;
	size_t				told[PROFILE_MAX_NOTES];	/* hashes of warnings */
	unsigned int			nr_told;
	bool				incomplete;	/* a field could not be served */
};

int profile_report__open(struct profile_report *report, const struct profile_opts *opts);
int profile_report__add(struct profile_report *report, struct profile *profile, bool last);
void profile_report__close(struct profile_report *report);

struct profile_print_opts profile_opts__print(const struct profile_opts *opts);

/* trace.c: returns a negative errno, or the workload's exit status. */
int profile__trace(const struct profile_opts *opts, struct profile_bpf_source *tracer,
		   struct profile *profile, struct profile_report *report);

#endif /* PERF_UTIL_PROFILE_CMD_REPORT_H */
