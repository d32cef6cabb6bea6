// SPDX-License-Identifier: GPL-2.0
/* The command lines of perf kwork report and latency. */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/kwork/options.h"
#include "util/profile/cmd/options.h"
#include "util/profile/cmd/plan.h"
#include "util/profile/parse.h"
#include "util/strlist.h"
#include "util/symbol_conf.h"

#define KWORK_DEFAULT_STACK	32

#define KWORK_FURTHER_CLASSES \
	"timer, hrtimer, tasklet, ipi, vector, napi, kthread, irq-thread, or all"

#define REPORT_EXAMPLES								\
	"Examples:\n"								\
	"    perf kwork report -b --duration 10        # where does the kernel's time go?\n"	\
	"    perf kwork -k softirq report -b -F +net,p99 -I 1000\n"		\
	"                                              # each second, without nested interrupts\n" \
	"    perf kwork -k workqueue report -b --group-by name,queuer -- make\n"	\
	"                                              # who causes the work?\n"	\
	"    perf kwork -k ipi report -b -C 3 -n flush_tlb_func --group-by queuer-cgroup\n"	\
	"                                              # who floods CPU 3 with TLB flushes?\n"	\
	"    perf kwork record -- sleep 5; perf kwork report -S"

#define LATENCY_EXAMPLES							\
	"Examples:\n"								\
	"    perf kwork latency -b --min-time 1ms      # which work is late?\n"	\
	"    perf kwork latency -b --duration 0        # what is waiting right now?\n"	\
	"    perf kwork -k workqueue latency -b --group-by workqueue -F +throttled\n"	\
	"                                              # which queue, and is it max_active?\n" \
	"    perf kwork latency -b -n wb_workfn --group-by queuer,queue-stack\n"	\
	"                                              # who floods it?\n"	\
	"    perf kwork latency -b --duration 60 --format html --output late.html"

/* The values of kwork's own options, as typed */
struct kwork_args {
	const char	*classes;
	const char	*name;
	const char	*max_stack;
};

static int set_cgroups(const struct option *option, const char *arg, int unset __maybe_unused)
{
	struct kwork_opts *opts = option->value;

	profile_filters__add(&opts->filters, "-G", arg);
	return profile_parse__words("-G", arg, profile_parse__collect, &opts->cgroups);
}

static int kwork_opts__apply(struct kwork_opts *opts, const struct profile_plan *plan,
			     const struct kwork_args *args)
{
	const struct profile_need needs[] = {
		{ "-k",			args->classes,		PROFILE_NEEDS_EVENTS },
		{ "-n",			args->name,		PROFILE_NEEDS_EVENTS },
		{ "--max-stack",	args->max_stack,	PROFILE_NEEDS_EVENTS },
		{ "-p",			opts->target.pid_list,	PROFILE_NEEDS_EVENTS },
		{ "--tid",		opts->target.tid_list,	PROFILE_NEEDS_EVENTS },
		{ "--children",		opts->target.children,	PROFILE_NEEDS_BPF },
		{ "-G",			opts->cgroups,		PROFILE_NEEDS_EVENTS },
	};
	u64 max_stack = KWORK_DEFAULT_STACK;

	opts->profile = plan->source;
	if (profile_plan__check(plan, needs, ARRAY_SIZE(needs)))
		return -EINVAL;
	if (args->max_stack &&
	    profile_parse__number("--max-stack", args->max_stack, 1, KWORK_MAX_STACK, &max_stack))
		return -EINVAL;
	opts->max_stack = max_stack;
	profile_filters__add(&opts->filters, "-k", args->classes);
	profile_filters__add(&opts->filters, "-n", args->name);
	profile_filters__add(&opts->filters, "-p", opts->target.pid_list);
	profile_filters__add(&opts->filters, "--tid", opts->target.tid_list);
	profile_filters__add(&opts->filters, "--time", opts->profile.span.text);
	opts->filter.from_ns = opts->profile.span.from_ns;
	opts->filter.to_ns = opts->profile.span.to_ns;

	return profile_target__parse(&opts->target) ?:
	       kwork_filter__set_classes(&opts->filter, args->classes, opts->latency) ?:
	       kwork_filter__set_name(&opts->filter, args->name);
}

int kwork_opts__parse(struct kwork_opts *opts, struct profile_plan *plan, int argc,
		      const char **argv, const char *classes, bool force)
{
	const bool latency = opts->latency;
	const struct profile_schema *schema =
		latency ? &kwork_latency_schema : &kwork_report_schema;
	const char *const usage[] = {
		latency ? "perf kwork latency [<options>] [-- <command>]" :
			  "perf kwork report [<options>] [-- <command>]",
		NULL
	};
	const struct profile_command command = {
		.schema		= schema,
		.greeting	= "Starting trace, Hit <Ctrl+C> to stop and report",
		.keys		= schema->default_keys,
	};
	struct profile_opts shared = { .force = force };
	struct kwork_args args = { .classes = classes };
	struct option options[] = {
	OPT_STRING('k', "kwork", &args.classes, "class,...",
		   "irq, softirq, workqueue (default), " KWORK_FURTHER_CLASSES),
	OPT_STRING('s', "sort", &shared.sort, "field,...",
		   latency ? "sort by these fields (default: avg,max,count)" :
			     "sort by these fields (default: runtime,max,count)"),
	OPT_STRING(0, "key", &shared.sort, "field,...", "the same as --sort"),
	OPT_STRING('C', "cpu", &shared.cpus, "cpus", "only what starts on these CPUs"),
	OPT_STRING('n', "name", &args.name, "name", "only this handler, softirq or function"),
	OPT_BOOLEAN('a', "all-cpus", &opts->target.system_wide, "the whole system (default)"),
	OPT_STRING('p', "pid", &opts->target.pid_list, "pid",
		   "only what these processes, and those that they fork, queue"),
	OPT_BOOLEAN(0, "children", &opts->target.children,
		    "with -p, also the descendants that exist already"),
	OPT_STRING(0, "tid", &opts->target.tid_list, "tid", "only what these threads queue"),
	PROFILE_OPT('G', "cgroup-filter", opts, "cgroup,...", set_cgroups,
		    "only what tasks in these cgroups or below them queue"),
	OPT_BOOLEAN('S', "with-summary", &shared.summary, "show the totals under the table"),
	OPT_STRING(0, "max-stack", &args.max_stack, "n", "frames in a queue-stack (default: 32)"),
	OPT_STRING(0, "vmlinux", &symbol_conf.vmlinux_name, "file", "symbols from this kernel"),
	OPT_STRING(0, "kallsyms", &symbol_conf.kallsyms_name, "file", "symbols from this list"),
	OPT_BOOLEAN('D', "dump-raw-trace", &dump_trace, "dump the events of perf.data as text"),
	PROFILE_OPTIONS(&shared),
	OPT_GROUP(latency ? LATENCY_EXAMPLES : REPORT_EXAMPLES),
	OPT_END()
	};
	int err;

	argc = parse_options(argc, argv, options, usage, PARSE_OPT_STOP_AT_NON_OPTION);
	profile_opts__apply_suffix(&shared);
	err = profile_plan__init(plan, &command, &shared, argc, argv);
	profile_opts__exit(&shared);
	return err ?: kwork_opts__apply(opts, plan, &args);
}

void kwork_opts__exit(struct kwork_opts *opts)
{
	strlist__delete(opts->cgroups);
	profile_target__exit(&opts->target);
}
