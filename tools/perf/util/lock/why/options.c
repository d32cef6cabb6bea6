// SPDX-License-Identifier: GPL-2.0
/* What --why implies on the command line. */
#include <errno.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/stringify.h>
#include <linux/time64.h>
#include "util/debug.h"
#include "util/lock/schema.h"
#include "util/lock/types.h"
#include "util/lock/why/command.h"
#include "util/lock/why/options.h"
#include "util/profile/cmd/options.h"
#include "util/profile/cmd/plan.h"
#include "util/profile/source/target.h"
#include "util/strlist.h"
#include "util/util.h"

#define WHY_SECONDS	5
/* The rows are those of all tasks, by many keys. */
#define WHY_ROWS	32768
#define KEY(name)	PROFILE_KEY(LOCK_KEY_##name)
#define WHY_KEYS	(KEY(TYPE) | KEY(CALLER) | KEY(ADDR) | KEY(LOCK) | KEY(OBJECT) | \
			 KEY(THREAD) | KEY(PROCESS) | KEY(CGROUP) | KEY(OWNER))
/* A longer command is not repeated under each cause. */
#define MAX_COMMAND	80

static void add_option(struct lock_why_opts *why, const char *option, const char *value)
{
	why_command__add_word(why->target, sizeof(why->target), option);
	if (value)
		why_command__add_word(why->target, sizeof(why->target), value);
}

static bool add_command(struct lock_why_opts *why, int argc, const char **argv)
{
	add_option(why, "--", NULL);
	for (int i = 0; i < argc; i++)
		add_option(why, argv[i], NULL);
	if (strlen(why->target) <= MAX_COMMAND)
		return true;
	why->target[0] = '\0';
	return false;
}

static void describe_target(struct lock_why_opts *why, const struct lock_why_args *args)
{
	const struct profile_target *target = args->target;
	struct str_node *cgroup;

	if (target->pid_list) {
		add_option(why, "-p", target->pid_list);
		add_option(why, "--children", NULL);
	}
	if (target->tid_list)
		add_option(why, "--tid", target->tid_list);
	if (args->cgroups) {
		strlist__for_each_entry(cgroup, args->cgroups)
			add_option(why, "-G", cgroup->s);
	}
	if (!*why->target && args->argc && !target->system_wide &&
	    add_command(why, args->argc, args->argv))
		return;

	/* Options that were cut short would select other tasks. */
	if (strlen(why->target) > MAX_COMMAND * 2)
		why->target[0] = '\0';
	if (!*why->target)
		add_option(why, "-a", NULL);
	add_option(why, "--duration", __stringify(WHY_SECONDS));
}

int lock_why__imply(struct lock_why_opts *why, const struct lock_why_args *args,
		    struct profile_command *command)
{
	struct profile_opts *shared = args->shared;

	*command = (struct profile_command) {
		.schema		= command->schema,
		.keys		= command->schema->default_keys,
		.lists_option	= "--why",
	};
	if (shared->nr_inputs || input_name)
		return 0;

	command->keys = WHY_KEYS;
	shared->use_bpf = true;
	/* For p99.  JSON and HTML have histograms anyway. */
	shared->hist = !shared->format || (shared->format->flags & PROFILE_FORMAT_TEXT);
	shared->max_rows = shared->max_rows ?: WHY_ROWS;
	if (!args->argc && !shared->has_duration) {
		shared->has_duration = true;
		shared->duration_ns = (u64)WHY_SECONDS * NSEC_PER_SEC;
	}
	why->causes = shared->entries;
	shared->entries = 0;
	args->target->children |= !!args->target->pid_list;
	args->target->with_others = true;
	describe_target(why, args);

	if (lock_type_filter__parse(args->types, "all"))
		return -EINVAL;
	args->types->mask |= LOCK_TYPE_BIT(CPU);
	return 0;
}

int lock_why__check(const struct profile_plan *plan)
{
	const char *format = plan->print.format->name;

	if (plan->source.source == PROFILE_FROM_PERF_DATA) {
		pr_err("--why needs the waits and the CPU time of all tasks, which perf.data lacks. Leave out -i.\n");
		return -EINVAL;
	}
	if (!profile_plan__is_text(plan) && strcmp(format, "json") && strcmp(format, "html")) {
		pr_err("--format %s cannot hold the causes of --why. Use text, json or html.\n",
		       format);
		return -EINVAL;
	}
	return 0;
}
