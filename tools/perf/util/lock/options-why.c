// SPDX-License-Identifier: GPL-2.0
/* The plan for --why, and the options that do not go with it. */
#include <errno.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/lock/options.h"
#include "util/profile/cmd/options.h"
#include "util/profile/cmd/plan.h"

static int check_why(const struct lock_opts *opts, const struct profile_opts *shared)
{
	static const char every_wait[] = "needs every wait";
	static const char no_table[] = "prints no table";
	static const char one_trace[] = "explains one whole trace";
	const struct {
		const char	*option;
		bool		given;
		const char	*reason;
	} conflicts[] = {
		{ "-Y",	opts->types.mask && !lock_type_filter__is_all(&opts->types), every_wait },
		{ "-L",			opts->locks,		every_wait },
		{ "-S",			opts->functions,	every_wait },
		{ "-C",			shared->cpus,		every_wait },
		{ "--min-time",		shared->min_time_ns,	every_wait },
		{ "--time",		shared->time,		every_wait },
		{ "--where",		shared->where,		every_wait },
		{ "--sample",		opts->sample,		every_wait },
		{ "--hidden-spin",	opts->hidden_spin,	"counts that as running" },
		{ "--group-by",		shared->group_by,	no_table },
		{ "-t",			opts->by_thread,	no_table },
		{ "-l",			opts->by_addr,		no_table },
		{ "--lock-cgroup",	opts->by_cgroup,	no_table },
		{ "-F",			shared->fields,		no_table },
		{ "-k",			shared->sort,		no_table },
		{ "CSV",		shared->separator,	no_table },
		{ "--hist",		shared->hist,		no_table },
		{ "-I",			shared->interval_ms,	one_trace },
		{ "--events",		shared->events,		one_trace },
		{ "--trigger",		shared->trigger_ns,	one_trace },
		{ "--diff",		shared->diff,		one_trace },
		{ "-E",	shared->entries && shared->nr_inputs, "chose its causes when it traced" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(conflicts); i++) {
		if (conflicts[i].given) {
			pr_err("--why %s, so it does not go with %s. Leave one out.\n",
			       conflicts[i].reason, conflicts[i].option);
			return -EINVAL;
		}
	}
	return 0;
}

int lock_opts__plan_why(struct lock_opts *opts, struct profile_plan *plan,
			struct profile_opts *shared, int argc, const char **argv)
{
	struct profile_command command = { .schema = &lock_schema };
	const struct lock_why_args args = {
		.shared = shared, .target = &opts->target, .types = &opts->types,
		.cgroups = opts->cgroups, .argc = argc, .argv = argv,
	};

	return check_why(opts, shared) ?: lock_why__imply(&opts->why, &args, &command) ?:
	       profile_plan__init(plan, &command, shared, argc, argv) ?: lock_why__check(plan);
}
