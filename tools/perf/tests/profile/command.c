// SPDX-License-Identifier: GPL-2.0
/* Parsing a command line and printing by it, for the unit tests of util/profile. */
#include <string.h>
#include <linux/kernel.h>
#include "util/profile/cmd/options.h"
#include "command.h"

int rig_command__init(struct rig_command *command, const char *args, u32 keys)
{
	static const char *const usage[] = { "perf test", NULL };
	const struct profile_command lock = { .schema = &lock_schema, .keys = keys };
	struct profile_opts opts = {};
	const struct option options[] = {
		OPT_STRING('k', "key", &opts.sort, "field", "sort by this"),
		PROFILE_OPTIONS(&opts),
		OPT_END()
	};
	char *rest = command->words;
	int argc = 0, err;

	scnprintf(command->words, sizeof(command->words), "contention -b%s%s", *args ? " " : "",
		  args);
	while (rest)
		command->argv[argc++] = strsep(&rest, " ");
	command->argv[argc] = NULL;

	argc = parse_options(argc, command->argv, options, usage, 0);
	err = profile_plan__init(&command->plan, &lock, &opts, argc, command->argv);
	profile_opts__exit(&opts);
	return err;
}

char *rig__print(struct profile *profile, const char *args)
{
	struct rig_command command;
	bool was_quiet = quiet;
	char *text = NULL;
	size_t len;

	if (!rig_command__init(&command, args, profile->keys))
		profile__render(&command.plan.print, profile, NULL, &text, &len);
	profile_plan__exit(&command.plan);
	quiet = was_quiet;
	return text;
}
