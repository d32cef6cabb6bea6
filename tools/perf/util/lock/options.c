// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <subcmd/parse-options.h>
#include "util/debug.h"
#include "util/lock/names/names.h"
#include "util/lock/options.h"
#include "util/profile/parse.h"
#include "util/profile/profile.h"
#include "util/profile/table.h"
#include "util/strlist.h"
#include "util/symbol_conf.h"

/* The depth of -v, and that of stacks which are asked for by name or searched */
#define SHORT_STACK	8
#define LONG_STACK	32
#define MAX_DELAY_NS	(10 * NSEC_PER_MSEC)
#define MAX_SAMPLE	1000000

int lock_out_of_memory(void)
{
	pr_err("Out of memory.\n");
	return -ENOMEM;
}

static int add_word(const char *word, void *arg)
{
	struct strlist **list = arg;

	if (!*list)
		*list = strlist__new(NULL, NULL);
	if (!*list || (!strlist__has_entry(*list, word) && strlist__add(*list, word)))
		return lock_out_of_memory();
	return 0;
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
	struct lock_delay_spec *delays, *delay;
	char time[64];

	if (!at || at == word || !*skip_spaces(at + 1)) {
		pr_err("-J: '%s' is not TIME@LOCK, as in 100us@tasklist_lock.\n", word);
		return -EINVAL;
	}

	delays = realloc(opts->delays, (opts->nr_delays + 1) * sizeof(*delays));
	if (!delays)
		return lock_out_of_memory();
	opts->delays = delays;

	delay = &delays[opts->nr_delays++];
	delay->lock = strdup(skip_spaces(at + 1));
	if (!delay->lock)
		return lock_out_of_memory();

	scnprintf(time, sizeof(time), "%.*s", (int)(at - word), word);
	return profile_parse__time("-J", time, 1, MAX_DELAY_NS, &delay->ns);
}

static int parse_number(const struct option *option, const char *arg, u64 min, u64 max, u64 *value)
{
	char name[32];

	scnprintf(name, sizeof(name), "--%s", option->long_name);
	return profile_parse__number(name, arg, min, max, value);
}

static int parse_value(const struct option *option, const char *arg)
{
	struct lock_opts *opts = option->value;
	u64 value = 0;
	int err;

	switch (option->short_name) {
	case 'Y':
		return lock_type_filter__parse(&opts->types, arg);
	case 'L':
		return profile_parse__words("-L", arg, add_lock, opts);
	case 'S':
		return profile_parse__words("-S", arg, add_word, &opts->functions);
	case 'G':
		return profile_parse__words("-G", arg, add_word, &opts->cgroups);
	case 'J':
		return profile_parse__list("-J", arg, add_delay, opts);
	default:
		break;
	}

	if (!strcmp(option->long_name, "max-stack")) {
		err = parse_number(option, arg, 1, LOCK_MAX_STACK, &value);
		opts->max_stack = value;
	} else if (!strcmp(option->long_name, "stack-skip")) {
		err = parse_number(option, arg, 0, LOCK_MAX_STACK, &value);
		opts->stack_skip = value;
	} else {
		err = parse_number(option, arg, 1, MAX_SAMPLE, &value);
		opts->sample = value > 1 ? value : 0;
	}
	return err;
}

static int parse_option(const struct option *option, const char *arg, int unset __maybe_unused)
{
	return parse_value(option, arg) ? -1 : 0;
}

#define LOCK_OPTION(s, l, a, h)							\
	{ .type = OPTION_CALLBACK, .short_name = (s), .long_name = (l),		\
	  .value = opts, .argh = (a), .help = (h), .flags = PARSE_OPT_NONEG,	\
	  .callback = parse_option }

static int parse_arguments(struct lock_opts *opts, int argc, const char **argv)
{
	static const char *const usage[] = {
		"perf lock contention [<options>] [-- <command>]",
		NULL
	};
	const struct option options[] = {
		OPT_BOOLEAN('a', "all-cpus", &opts->target.system_wide,
			    "trace all tasks, not only the command"),
		OPT_STRING('C', "cpu", &opts->command.cpus.list, "cpu",
			   "only waits that begin on these CPUs"),
		OPT_STRING('p', "pid", &opts->target.pid_list, "pid",
			   "only these processes and what they start"),
		OPT_STRING(0, "tid", &opts->target.tid_list, "tid", "only these threads"),
		OPT_BOOLEAN('t', "threads", &opts->by_thread, "one row for each thread"),
		OPT_BOOLEAN('l', "lock-addr", &opts->by_addr, "one row for each lock, by name"),
		OPT_BOOLEAN(0, "lock-cgroup", &opts->by_cgroup, "one row for each cgroup"),
		OPT_BOOLEAN('o', "lock-owner", &opts->by_owner,
			    "charge waits to the lock's holder; with -v, to its stack"),
		OPT_BOOLEAN(0, "stuck", &opts->stuck,
			    "list the waits that are open at the end, and who blocks them"),
		OPT_BOOLEAN(0, "hidden-spin", &opts->hidden_spin,
			    "add an estimate of the spinning that fires no tracepoint"),
		LOCK_OPTION('Y', "type-filter", "type,...", "only locks of these types"),
		LOCK_OPTION('L', "lock-filter", "lock,...",
			    "only these locks: address, symbol, &cache or struct.member"),
		LOCK_OPTION('S', "callstack-filter", "name,...",
			    "only waits with such a function on their stack"),
		LOCK_OPTION('G', "cgroup-filter", "cgroup,...",
			    "only tasks in these cgroups or below them"),
		LOCK_OPTION('J', "inject-delay", "time@lock",
			    "hold this lock that much longer after each wait (at most 10ms)"),
		LOCK_OPTION(0, "max-stack", "n", "frames to keep, from the caller outwards"),
		LOCK_OPTION(0, "stack-skip", "n", "frames to skip before looking for the caller"),
		LOCK_OPTION(0, "sample", "n", "time one wait in n, and scale the result"),
		OPT_STRING('k', "key", &opts->command.sort, "field",
			   "sort by this field (default: wait_total)"),
		OPT_STRING(0, "vmlinux", &symbol_conf.vmlinux_name, "file",
			   "take kernel symbols from this image"),
		OPT_STRING(0, "kallsyms", &symbol_conf.kallsyms_name, "file",
			   "take kernel symbols from this list"),
		OPT_BOOLEAN('D', "dump-raw-trace", &dump_trace, "print perf.data's records too"),
		PROFILE_OPTIONS(&opts->command),
		OPT_GROUP("Examples:\n"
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
static u32 keys_of_flags(struct lock_opts *opts)
{
	bool by_caller = !opts->by_thread && !opts->by_addr && !opts->by_cgroup;
	u32 keys = 0;

	if (by_caller)
		keys |= LOCK_KEY(TYPE) | LOCK_KEY(CALLER) | (verbose > 0 ? LOCK_KEY(STACK) : 0);
	if (opts->by_thread)
		keys |= opts->by_owner ? LOCK_KEY(OWNER) : LOCK_KEY(THREAD);
	/* Scripts count the fields of CSV, so it gets no more than it has always had. */
	if (opts->by_addr)
		keys |= opts->command.separator ? LOCK_KEY(ADDR) : LOCK_NAME_KEYS;
	if (opts->by_cgroup)
		keys |= LOCK_KEY(CGROUP);

	if (opts->by_owner && verbose > 0)
		opts->command.second_keys = LOCK_KEY(TYPE) | LOCK_KEY(OWNER_STACK);
	else if (opts->by_owner)
		keys |= LOCK_KEY(OWNER);
	return keys;
}

static int check_source(const struct lock_opts *opts)
{
	const struct {
		const char	*name;
		bool		given;
		bool		live;
	} needs[] = {
		{ "-p",			 opts->target.pid_list, false },
		{ "--tid",		 opts->target.tid_list, false },
		{ "-Y",			 opts->types.mask, false },
		{ "-L",			 opts->locks, false },
		{ "-S",			 opts->functions, false },
		{ "-G",			 opts->cgroups, false },
		{ "--max-stack",	 opts->max_stack, false },
		{ "--stack-skip",	 opts->stack_skip >= 0, false },
		{ "-J",			 opts->nr_delays, true },
		{ "--sample",		 opts->sample, true },
		{ "--stuck",		 opts->stuck, true },
		{ "--hidden-spin",	 opts->hidden_spin, true },
	};
	int err = 0;

	for (size_t i = 0; i < ARRAY_SIZE(needs) && !err; i++) {
		if (needs[i].given && needs[i].live)
			err = profile_opts__need_bpf(&opts->command, needs[i].name);
		else if (needs[i].given)
			err = profile_opts__need_events(&opts->command, needs[i].name);
	}
	return err;
}

static int check_combinations(const struct lock_opts *opts)
{
	const char *problem = NULL;

	if (opts->hidden_spin && opts->locks)
		problem = "A sample does not show its lock: drop -L or --hidden-spin.";
	else if (opts->hidden_spin && opts->command.min_time_ns)
		problem = "A sample has no length: drop --min-time or --hidden-spin.";
	else if (opts->hidden_spin && opts->sample)
		problem = "Waits that --sample skips would look like hidden spinning: drop either.";
	else if (opts->owners && opts->sample)
		problem = "Owners are known only if all their waiters are seen: drop --sample.";

	if (problem)
		pr_err("%s\n", problem);
	return problem ? -EINVAL : 0;
}

static void derive(struct lock_opts *opts)
{
	const u32 tell_locks_apart = LOCK_KEY(TYPE) | LOCK_KEY(CALLER) | LOCK_KEY(STACK) |
				     LOCK_NAME_KEYS;
	struct profile_opts *profile = &opts->command;
	struct profile_target *target = &opts->target;
	bool plain_text = profile_opts__is_text(profile) && !profile->group_by;

	target->cpus = profile->cpus.list ? &profile->cpus : NULL;
	target->only_command = profile->workload && !target->system_wide && !target->cpus &&
			       !target->pid_list && !target->tid_list && !opts->cgroups;

	/* -o beside --group-by adds to its keys. */
	if (opts->by_owner && !((profile->keys | profile->second_keys) & LOCK_OWNER_KEYS))
		profile->keys |= LOCK_KEY(OWNER);

	opts->keys = profile->keys | profile->second_keys;
	opts->share_rows = opts->keys & LOCK_OWNER_KEYS;
	opts->whole_rows = !(profile->keys & LOCK_OWNER_KEYS);
	opts->owners = opts->share_rows || (profile->parts & (1U << LOCK_TIME_HOLD));
	opts->exclusive = !(profile->keys & tell_locks_apart);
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

int lock_opts__parse(struct lock_opts *opts, int argc, const char **argv, const char *output,
		     bool force)
{
	int err;

	*opts = (struct lock_opts) { .stack_skip = -1 };
	profile_opts__init(&opts->command, &lock_schema);
	opts->command.output = output;
	opts->command.force = force;

	argc = parse_arguments(opts, argc, argv);
	if (opts->command.group_by && (opts->by_thread || opts->by_addr || opts->by_cgroup)) {
		pr_err("--group-by names all keys. Add thread, addr or cgroup to it in place of\n"
		       "-t, -l or --lock-cgroup.\n");
		return -EINVAL;
	}

	err = profile_opts__finish(&opts->command, keys_of_flags(opts), argc, argv);
	if (err)
		return err;

	derive(opts);
	profile_opts__for_source(&opts->command, &opts->profile);
	return check_source(opts) ?: check_combinations(opts) ?: profile_target__parse(&opts->target);
}

void lock_opts__exit(struct lock_opts *opts)
{
	for (unsigned int i = 0; i < opts->nr_delays; i++)
		free(opts->delays[i].lock);
	free(opts->delays);
	free(opts->locks);
	strlist__delete(opts->functions);
	strlist__delete(opts->cgroups);
	profile_target__exit(&opts->target);
	profile_opts__exit(&opts->command);
}

int lock_opts__explain_empty(const struct lock_opts *opts, struct profile *profile)
{
	char filters[64];

	/* An idle interval is no surprise, and --stuck may be all that was asked for. */
	if (profile->nr_rows || opts->command.interval_ms || opts->stuck)
		return 0;

	scnprintf(filters, sizeof(filters), "%s%s%s%s%s%s%s%s",
		  opts->target.cpus ? " -C" : "", opts->target.pid_list ? " -p" : "",
		  opts->target.tid_list ? " --tid" : "", opts->cgroups ? " -G" : "",
		  opts->types.mask ? " -Y" : "", opts->locks ? " -L" : "",
		  opts->functions ? " -S" : "", opts->command.min_time_ns ? " --min-time" : "");

	if (opts->target.only_command) {
		return profile__note(profile, "No wait%s%s. %s",
				     *filters ? " passed" : " was seen", filters,
				     "Only the command was traced; use -a for all tasks.");
	}
	return *filters ? profile__note(profile, "No wait passed%s.", filters) : 0;
}

void lock_opts__names(const struct lock_opts *opts, struct lock_names_opts *names)
{
	*names = (struct lock_names_opts) {
		.filter	= opts->locks,
		.live	= opts->command.source == PROFILE_FROM_BPF,
		.symbol	= opts->keys & LOCK_KEY(ADDR),
		.name	= (opts->keys & LOCK_KEY(LOCK)) || opts->stuck,
		.object	= (opts->keys & LOCK_KEY(OBJECT)) || opts->stuck,
	};
}
