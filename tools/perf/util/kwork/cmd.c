// SPDX-License-Identifier: GPL-2.0
/* The command lines of perf kwork report and latency. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <subcmd/parse-options.h>
#include "util/debug.h"
#include "util/kwork/bpf.h"
#include "util/kwork/cmd.h"
#include "util/kwork/data.h"
#include "util/kwork/options.h"
#include "util/profile/parse.h"
#include "util/profile/schema.h"
#include "util/symbol_conf.h"

#define KWORK_DEFAULT_STACK	32

#define REPORT_EXAMPLES								\
	"Examples:\n"								\
	"    perf kwork report -b --duration 10        # where does the kernel's time go?\n"	\
	"    perf kwork -k softirq report -b -F +net,p99 -I 1000\n"		\
	"                                              # each second, without nested interrupts\n" \
	"    perf kwork -k workqueue report -b --group-by name,queuer -- make\n"	\
	"                                              # who causes the work?\n"	\
	"    perf kwork record -- sleep 5; perf kwork report -S"

#define LATENCY_EXAMPLES							\
	"Examples:\n"								\
	"    perf kwork latency -b --min-time 1ms      # which work is late?\n"	\
	"    perf kwork -k workqueue latency -b --group-by workqueue -F +throttled\n"	\
	"                                              # which queue, and is it max_active?\n" \
	"    perf kwork latency -b -n wb_workfn --group-by queuer,queue-stack\n"	\
	"                                              # who floods it?\n"	\
	"    perf kwork latency -b --duration 60 --format html --output late.html"

/* Option values as typed */
struct kwork_args {
	const char	*classes;
	const char	*name;
	const char	*time;
	const char	*max_stack;
};

static int kwork__apply(struct kwork_opts *opts, const struct kwork_args *args)
{
	const struct {
		const char	*value;
		const char	*option;
	} filters[] = {
		{ args->classes, "-k" }, { args->name, "-n" },
		{ args->time, "--time" }, { args->max_stack, "--max-stack" },
	};
	u64 max_stack = KWORK_DEFAULT_STACK;

	for (size_t i = 0; i < ARRAY_SIZE(filters); i++) {
		if (filters[i].value &&
		    profile_opts__need_events(&opts->command, filters[i].option))
			return -EINVAL;
	}
	if (args->max_stack &&
	    profile_parse__number("--max-stack", args->max_stack, 1, KWORK_MAX_STACK, &max_stack))
		return -EINVAL;
	opts->max_stack = max_stack;

	return kwork_filter__set_classes(opts, args->classes) ?:
	       kwork_filter__set_name(&opts->filter, args->name) ?:
	       kwork_filter__set_time(&opts->filter, args->time);
}

static int kwork__run(struct kwork_opts *opts)
{
	struct kwork_data recorded;
	struct kwork_bpf live;
	int status;

	kwork_data__init(&recorded, opts);
	status = profile__run(&opts->command, kwork_bpf__init(&live, opts), &recorded.replayer);
	kwork_bpf__exit(&live);
	return status;
}

static int kwork__main(int argc, const char **argv, const char *classes, bool force, bool latency)
{
	const struct profile_schema *schema =
		latency ? &kwork_latency_schema : &kwork_report_schema;
	const char *const usage[] = {
		latency ? "perf kwork latency [<options>] [-- <command>]" :
			  "perf kwork report [<options>] [-- <command>]",
		NULL
	};
	struct kwork_args args = { .classes = classes };
	struct kwork_opts opts = { .latency = latency };
	struct option options[] = {
	OPT_STRING('k', "kwork", &args.classes, "class,...",
		   "irq, softirq, workqueue (default: all)"),
	OPT_STRING('s', "sort", &opts.command.sort, "field,...",
		   latency ? "sort by these fields (default: avg,max,count)" :
			     "sort by these fields (default: runtime,max,count)"),
	OPT_STRING('C', "cpu", &opts.command.cpus.list, "cpus", "only what starts on these CPUs"),
	OPT_STRING('n', "name", &args.name, "name", "only this handler, softirq or work function"),
	OPT_STRING(0, "time", &args.time, "start,stop", "only this span of the kernel's clock"),
	OPT_BOOLEAN('S', "with-summary", &opts.command.summary, "show the totals under the table"),
	OPT_STRING(0, "max-stack", &args.max_stack, "n", "frames in a queue-stack (default: 32)"),
	OPT_STRING(0, "vmlinux", &symbol_conf.vmlinux_name, "file", "symbols from this kernel"),
	OPT_STRING(0, "kallsyms", &symbol_conf.kallsyms_name, "file", "symbols from this list"),
	OPT_BOOLEAN('D', "dump-raw-trace", &dump_trace, "dump the events of perf.data as text"),
	PROFILE_OPTIONS(&opts.command),
	OPT_GROUP(latency ? LATENCY_EXAMPLES : REPORT_EXAMPLES),
	OPT_END()
	};
	int status;

	profile_opts__init(&opts.command, schema);
	opts.command.force = force;
	opts.command.greeting = "Starting trace, Hit <Ctrl+C> to stop and report";
	argc = parse_options(argc, argv, options, usage, PARSE_OPT_STOP_AT_NON_OPTION);

	status = profile_opts__finish(&opts.command, schema->default_keys, argc, argv);
	profile_opts__for_source(&opts.command, &opts.profile);
	status = status ?: kwork__apply(&opts, &args);
	status = status ?: kwork__run(&opts);
	profile_opts__exit(&opts.command);
	return status < 0 ? EXIT_FAILURE : status;
}

int kwork__report_main(int argc, const char **argv, const char *classes, bool force)
{
	return kwork__main(argc, argv, classes, force, /*latency=*/false);
}

int kwork__latency_main(int argc, const char **argv, const char *classes, bool force)
{
	return kwork__main(argc, argv, classes, force, /*latency=*/true);
}
