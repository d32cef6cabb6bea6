/* SPDX-License-Identifier: GPL-2.0 */
/* What --why implies on the command line. */
#ifndef PERF_UTIL_LOCK_WHY_OPTIONS_H
#define PERF_UTIL_LOCK_WHY_OPTIONS_H

#include <stdbool.h>

#define WHY_TARGET_LEN	256

struct lock_type_filter;
struct profile_command;
struct profile_opts;
struct profile_plan;
struct profile_target;
struct strlist;

struct lock_why_opts {
	bool		on;
	unsigned int	causes;			/* -E, or 0 for those that matter */
	char		target[WHY_TARGET_LEN];	/* the options that trace the target again */
};

/* The other options, which --why reads and adds to, and the command to run */
struct lock_why_args {
	struct profile_opts	*shared;
	struct profile_target	*target;
	struct lock_type_filter	*types;
	struct strlist		*cgroups;
	int			argc;
	const char		**argv;
};

/* Before and after the plan is made.  They return 0, or -EINVAL after saying why. */
int lock_why__imply(struct lock_why_opts *why, const struct lock_why_args *args,
		    struct profile_command *command);
int lock_why__check(const struct profile_plan *plan);

#endif /* PERF_UTIL_LOCK_WHY_OPTIONS_H */
