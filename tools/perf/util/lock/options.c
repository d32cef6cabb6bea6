// SPDX-License-Identifier: GPL-2.0
/* The command line of perf lock contention. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>
#include "util/debug.h"
#include "util/lock/names/names.h"
#include "util/lock/options.h"
#include "util/profile/array.h"
#include "util/profile/cmd/options.h"
#include "util/profile/cmd/plan.h"
#include "util/profile/parse.h"
#include "util/profile/profile.h"
#include "util/profile/table.h"
#include "util/strlist.h"
#include "util/symbol_conf.h"

/* The default of --max-stack for the stacks that -v prints, and for all other stacks */
#define SHORT_STACK	8
#define LONG_STACK	32
#define MAX_DELAY_NS	(10 * NSEC_PER_MSEC)
#define MAX_SAMPLE	1000000

int lock_out_of_memory(void)
{
	pr_err("Out of memory.\n");
	return -ENOMEM;
}

static int add_lock(const char *word, void *arg)
{
	struct lock_opts *opts = arg;
	char *joined;

	if (asprintf(&joined, "%s%s%s", opts->locks ?: "", opts->locks ? "," : "", word) < 0)
		return lock_out_of_memory();

	free(opts->locks);
	opts->locks = joined;
	return 0;
}

static int add_delay(const char *word, void *arg)
{
	const char *at = strchr(word, '@');
	struct lock_opts *opts = arg;
	struct lock_delay_spec *delay;
	char time[64];

	if (!at || at == word || !*skip_spaces(at + 1)) {
		pr_err("-J: '%s' is not TIME@LOCK, as in 100us@tasklist_lock.\n", word);
		return -EINVAL;
	}

	delay = profile_array__add(opts->delays, opts->nr_delays);
	if (!delay)
		return lock_out_of_memory();
	delay->lock = strdup(skip_spaces(at + 1));
	if (!delay->lock)
		return lock_out_of_memory();

	scnprintf(time, sizeof(time), "%.*s", (int)(at - word), word);
	return profile_parse__time("-J", time, 1, MAX_DELAY_NS, &delay->ns);
}

static int set_types(const struct option *option, const char *arg, int unset __maybe_unused)
{
	struct lock_opts *opts = option->value;

	profile_filters__add(&opts->filters, "-Y", arg);
	return lock_type_filter__parse(&opts->types, arg);
}

static int set_locks(const struct option *option, const char *arg, int unset __maybe_unused)
{
	struct lock_opts *opts = option->value;

	profile_filters__add(&opts->filters, "-L", arg);
	return profile_parse__words("-L", arg, add_lock, opts);
}

static int set_functions(const struct option *option, const char *arg, int unset __maybe_unused)
{
	struct lock_opts *opts = option->value;

	profile_filters__add(&opts->filters, "-S", arg);
	return profile_parse__words("-S", arg, profile_parse__collect, &opts->functions);
}

static int set_cgroups(const struct option *option, const char *arg, int unset __maybe_unused)
{
	struct lock_opts *opts = option->value;

	profile_filters__add(&opts->filters, "-G", arg);
	return profile_parse__words("-G", arg, profile_parse__collect, &opts->cgroups);
}

static int set_delays(const struct option *option, const char *arg, int unset __maybe_unused)
{
	return profile_parse__list("-J", arg, add_delay, option->value);
}

static int set_stack_skip(const struct option *option, const char *arg, int unset __maybe_unused)
{
	int *skip = option->value;
	u64 value;

	if (profile_parse__number("--stack-skip", arg, 0, LOCK_MAX_STACK, &value))
		return -EINVAL;
	*skip = value;
	return 0;
}

static int parse_arguments(struct lock_opts *opts, struct profile_opts *shared, int argc,
			   const char **argv)
{
	static const char *const usage[] = {
		"perf lock contention [<options>] [-- <command>]",
		NULL
	};
	const struct option options[] = {
		OPT_BOOLEAN('a', "all-cpus", &opts->target.system_wide,
			    "trace all tasks, not only the command"),
		OPT_STRING('C', "cpu", &shared->cpus, "cpu",
			   "only waits that begin on these CPUs"),
		OPT_STRING('p', "pid", &opts->target.pid_list, "pid",
			   "only these processes and what they start"),
		OPT_BOOLEAN(0, "children", &opts->target.children,
			    "with -p, also the descendants that exist already"),
		OPT_STRING(0, "tid", &opts->target.tid_list, "tid", "only these threads"),
		OPT_BOOLEAN('t', "threads", &opts->by_thread, "one row for each thread"),
		OPT_BOOLEAN('l', "lock-addr", &opts->by_addr, "one row for each lock, by name"),
		OPT_BOOLEAN(0, "lock-cgroup", &opts->by_cgroup, "one row for each cgroup"),
		OPT_BOOLEAN('o', "lock-owner", &opts->by_owner,
			    "charge waits to the lock's holder; with -v, to its stack"),
		OPT_BOOLEAN(0, "why", &opts->why.on,
			    "follow the target's heaviest waits to their causes"),
		OPT_BOOLEAN(0, "stuck", &opts->stuck,
			    "list the waits that are open at the end, and who blocks them"),
		OPT_BOOLEAN(0, "hidden-spin", &opts->hidden_spin,
			    "add an estimate of the spinning that fires no tracepoint"),
		PROFILE_OPT('Y', "type-filter", opts, "type,...", set_types,
			    "only locks of these types"),
		PROFILE_OPT('L', "lock-filter", opts, "lock,...", set_locks,
			    "only these locks: address, symbol, &cache or struct.member"),
		PROFILE_OPT('S', "callstack-filter", opts, "name,...", set_functions,
			    "only waits with such a function on their stack"),
		PROFILE_OPT('G', "cgroup-filter", opts, "cgroup,...", set_cgroups,
			    "only tasks in these cgroups or below them"),
		PROFILE_OPT('J', "inject-delay", opts, "time@lock", set_delays,
			    "hold this lock that much longer after each wait (at most 10ms)"),
		PROFILE_OPT_NUMBER(0, "max-stack", &opts->max_stack, "--max-stack", 1,
				   LOCK_MAX_STACK, "frames to keep, from the caller outwards"),
		PROFILE_OPT(0, "stack-skip", &opts->stack_skip, "n", set_stack_skip,
			    "frames to skip before looking for the caller"),
		PROFILE_OPT_NUMBER(0, "sample", &opts->sample, "--sample", 1, MAX_SAMPLE,
				   "time one wait in n, and scale the result"),
		OPT_STRING('k', "key", &shared->sort, "field",
			   "sort by this field (default: wait_total)"),
		OPT_STRING(0, "sort", &shared->sort, "field", "the same as --key"),
		OPT_STRING(0, "vmlinux", &symbol_conf.vmlinux_name, "file",
			   "take kernel symbols from this image"),
		OPT_STRING(0, "kallsyms", &symbol_conf.kallsyms_name, "file",
			   "take kernel symbols from this list"),
		OPT_BOOLEAN('D', "dump-raw-trace", &dump_trace, "print perf.data's records too"),
		PROFILE_OPTIONS(shared),
		OPT_GROUP("Examples:\n"
			  "  perf lock con --why -p 1234                      why is it slow?\n"
			  "  perf lock con -ab --duration 5                   who waits?\n"
			  "  perf lock con -ab --group-by lock,object         for which lock?\n"
			  "  perf lock con -abl -L '&task_struct' -- make     locks in one cache\n"
			  "  perf lock con -abov -Y mutex                     who holds them?\n"
			  "  perf lock con -ab --stuck --duration 0           what hangs now?\n"
			  "  perf lock con -ab --format json --output a.json  save a profile\n"
			  "  perf lock con -ab --diff a.json                  did the fix help?"),
		OPT_END()
	};

	return parse_options(argc, argv, options, usage, 0);
}

/* The keys that -t, -l, --lock-cgroup, -o and -v stand for. */
static void choose_keys(struct profile_command *command, const struct lock_opts *opts, bool csv)
{
	bool by_caller = !opts->by_thread && !opts->by_addr && !opts->by_cgroup;
	u32 keys = 0;

	if (by_caller)
		keys |= LOCK_KEY(TYPE) | LOCK_KEY(CALLER) | (verbose > 0 ? LOCK_KEY(STACK) : 0);
	if (opts->by_thread)
		keys |= opts->by_owner ? LOCK_KEY(OWNER) : LOCK_KEY(THREAD);
	/* Scripts count the fields of CSV, so there -l adds no columns for the lock and object. */
	if (opts->by_addr)
		keys |= csv ? LOCK_KEY(ADDR) : LOCK_NAME_KEYS;
	if (opts->by_cgroup)
		keys |= LOCK_KEY(CGROUP);

	if (opts->by_owner && verbose > 0)
		command->second_keys = LOCK_KEY(TYPE) | LOCK_KEY(OWNER_STACK);
	else if (opts->by_owner)
		keys |= LOCK_KEY(OWNER);
	command->keys = keys;

	/* -o adds the owner to the keys of --group-by too. */
	if (opts->by_owner) {
		command->one_of = LOCK_OWNER_KEYS;
		command->fallback = LOCK_KEY(OWNER);
	}
}

static int check_source(const struct lock_opts *opts, const struct profile_plan *plan)
{
	const struct profile_need needs[] = {
		{ "-p",			opts->target.pid_list,	PROFILE_NEEDS_EVENTS },
		{ "--tid",		opts->target.tid_list,	PROFILE_NEEDS_EVENTS },
		{ "-Y",			opts->types.mask,	PROFILE_NEEDS_EVENTS },
		{ "-L",			opts->locks,		PROFILE_NEEDS_EVENTS },
		{ "-S",			opts->functions,	PROFILE_NEEDS_EVENTS },
		{ "-G",			opts->cgroups,		PROFILE_NEEDS_EVENTS },
		{ "--max-stack",	opts->max_stack,	PROFILE_NEEDS_EVENTS },
		{ "--stack-skip",	opts->stack_skip >= 0,	PROFILE_NEEDS_EVENTS },
		{ "-J",			opts->nr_delays,	PROFILE_NEEDS_BPF },
		{ "--children",		opts->target.children,	PROFILE_NEEDS_BPF },
		{ "--sample",		opts->sample,		PROFILE_NEEDS_BPF },
		{ "--stuck",		opts->stuck,		PROFILE_NEEDS_BPF },
		{ "--hidden-spin",	opts->hidden_spin,	PROFILE_NEEDS_BPF },
	};

	return profile_plan__check(plan, needs, ARRAY_SIZE(needs));
}

static int check_combinations(const struct lock_opts *opts)
{
	const char *problem = NULL;

	if (opts->hidden_spin && opts->locks)
		problem = "A sample does not show its lock: drop -L or --hidden-spin.";
	else if (opts->profile.span.text && opts->profile.source == PROFILE_FROM_BPF)
		problem = "--time is for recordings and saved intervals. With -b, use --duration.";
	else if (opts->profile.log && (opts->hidden_spin || opts->sample))
		problem = "Single events are not estimated: drop --hidden-spin and --sample.";
	else if (opts->hidden_spin && opts->profile.min_time_ns)
		problem = "A sample has no length: drop --min-time or --hidden-spin.";
	else if (opts->hidden_spin && opts->sample)
		problem = "Waits that --sample skips would look like hidden spinning: drop either.";
	else if (opts->owners && opts->sample)
		problem = "Owners are known only if all their waiters are seen: drop --sample.";

	if (problem)
		pr_err("%s\n", problem);
	return problem ? -EINVAL : 0;
}

/* Work out what the sources have to collect for these options. */
static void derive(struct lock_opts *opts, const struct profile_plan *plan)
{
	const u32 tell_locks_apart = LOCK_KEY(TYPE) | LOCK_KEY(CALLER) | LOCK_KEY(STACK) |
				     LOCK_NAME_KEYS;
	const struct profile_source_opts *profile = &opts->profile;
	struct profile_target *target = &opts->target;
	bool plain_text = profile_plan__is_text(plan) && !plan->source.group_by;

	opts->profile = plan->source;
	opts->stuck |= profile->trigger_ns && profile->source == PROFILE_FROM_BPF;
	if (opts->sample == 1)
		opts->sample = 0;
	target->cpus = profile->cpus.list ? &profile->cpus : NULL;
	target->only_command = plan->workload && !target->system_wide && !target->cpus &&
			       !target->pid_list && !target->tid_list && !opts->cgroups;

	opts->keys = profile->keys | profile->second_keys;
	opts->share_rows = opts->keys & LOCK_OWNER_KEYS;
	opts->whole_rows = !(profile->keys & LOCK_OWNER_KEYS);
	opts->owners = opts->share_rows || (profile->parts & (1U << LOCK_TIME_HOLD));
	opts->exclusive = !(profile->keys & tell_locks_apart);
	opts->samples_stalls = profile_plan__is_text(plan) && !plan->print.separator && !quiet &&
			       !opts->types.mask;
	opts->shown_depth = opts->max_stack ?: plain_text ? SHORT_STACK : LONG_STACK;
	opts->other_depth = opts->max_stack ?: LONG_STACK;

	/* The stack with which a waiter gets the lock serves as an owner's stack, too. */
	if (opts->functions || opts->stuck || (opts->keys & LOCK_KEY(OWNER_STACK)))
		opts->depth = opts->other_depth;
	else if (opts->keys & LOCK_KEY(STACK))
		opts->depth = opts->shown_depth;
	else if (opts->keys & LOCK_KEY(CALLER))
		opts->depth = 1;
}

static int make_plan(struct profile_plan *plan, struct lock_opts *opts,
		     struct profile_opts *shared, int argc, const char **argv)
{
	struct profile_command command = { .schema = &lock_schema };

	if (opts->why.on)
		return lock_opts__plan_why(opts, plan, shared, argc, argv);
	if (shared->group_by && (opts->by_thread || opts->by_addr || opts->by_cgroup)) {
		pr_err("--group-by names all keys. Add thread, addr or cgroup to it in place of\n"
		       "-t, -l or --lock-cgroup.\n");
		return -EINVAL;
	}
	command.final_lists = opts->stuck;
	choose_keys(&command, opts, shared->separator);
	return profile_plan__init(plan, &command, shared, argc, argv);
}

int lock_opts__parse(struct lock_opts *opts, struct profile_plan *plan, int argc,
		     const char **argv, const char *output, bool force)
{
	struct profile_opts shared = { .output = output, .force = force };
	int err;

	opts->stack_skip = -1;
	argc = parse_arguments(opts, &shared, argc, argv);
	profile_opts__apply_suffix(&shared);
	err = make_plan(plan, opts, &shared, argc, argv);
	profile_opts__exit(&shared);
	if (err)
		return err;

	derive(opts, plan);
	return check_source(opts, plan) ?: check_combinations(opts) ?:
	       profile_target__parse(&opts->target);
}

void lock_opts__exit(struct lock_opts *opts)
{
	for (size_t i = 0; i < opts->nr_delays; i++)
		free(opts->delays[i].lock);
	free(opts->delays);
	free(opts->locks);
	strlist__delete(opts->functions);
	strlist__delete(opts->cgroups);
	profile_target__exit(&opts->target);
}

int lock_opts__explain_empty(const struct lock_opts *opts, struct profile *profile)
{
	struct profile_filters filters = opts->filters;
	const char *remedy = NULL;

	/* --stuck may be all that was asked for. */
	if (opts->stuck)
		return 0;

	profile_filters__add(&filters, "-p", opts->target.pid_list);
	profile_filters__add(&filters, "--tid", opts->target.tid_list);
	if (opts->target.only_command)
		remedy = "Only the command was traced; use -a for all tasks.";
	else if (opts->profile.source == PROFILE_FROM_BPF && strchr(opts->locks ?: "", '.'))
		remedy = "A struct.member is not found in vmalloc memory or on a stack: use -S.";
	return profile__note_empty(profile, &opts->profile, &filters, remedy);
}

void lock_opts__names(const struct lock_opts *opts, struct lock_names_opts *names)
{
	*names = (struct lock_names_opts) {
		.filter	= opts->locks,
		.bpf	= opts->profile.source == PROFILE_FROM_BPF,
		.symbol	= opts->keys & LOCK_KEY(ADDR),
		.name	= (opts->keys & LOCK_KEY(LOCK)) || opts->stuck,
		.object	= (opts->keys & LOCK_KEY(OBJECT)) || opts->stuck,
	};
}
