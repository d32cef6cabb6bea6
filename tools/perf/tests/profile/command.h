/* SPDX-License-Identifier: GPL-2.0 */
/* Parsing a command line and printing by it, for the unit tests of util/profile. */
#ifndef PERF_TESTS_PROFILE_COMMAND_H
#define PERF_TESTS_PROFILE_COMMAND_H

#include "util/profile/cmd/plan.h"
#include "util/profile/format/formats.h"
#include "waits.h"

/* Parse @args, separated by blanks, as the options of perf lock contention -b. */
struct rig_command {
	struct profile_plan	plan;
	char			words[256];
	const char		*argv[32];
};

int rig_command__init(struct rig_command *command, const char *args, u32 keys);
/* What @args would print of @profile, to be freed; or NULL. */
char *rig__print(struct profile *profile, const char *args);

#endif /* PERF_TESTS_PROFILE_COMMAND_H */
