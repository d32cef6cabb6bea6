// SPDX-License-Identifier: GPL-2.0
/* Carries out a plan: connects its source to its report. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include "util/debug.h"
#include "util/profile/cmd/report.h"
#include "util/profile/cmd/run.h"
#include "util/profile/cmd/trace.h"
#include "util/profile/source/saved/saved.h"

static int read_saved(const struct profile_plan *plan, struct profile_report *report)
{
	const struct profile_saved_opts saved = {
		.schema		= plan->schema,
		.where		= &plan->where,
		.inputs		= plan->inputs,
		.nr_inputs	= plan->nr_inputs,
		.order		= plan->source.group_by ? &plan->key_order : NULL,
		.base		= plan->base,
		.optional_keys	= plan->optional_keys,
		.keys_chosen	= plan->keys_chosen,
	};

	return profile_saved__read(&plan->source, &saved, &report->receiver);
}

static int read_perf_data(const struct profile_source_opts *opts, struct profile_input *input,
			  struct profile_data_source *data, struct profile_interval *interval)
{
	const char *path = profile_input__perf_path(input);

	if (!path)
		return -EIO;
	if (!data) {
		pr_err("This perf cannot read tracepoints from perf.data. Build it with libtraceevent.\n");
		return -EOPNOTSUPP;
	}
	return profile_run__read(opts, data, path, interval);
}

static int collect(const struct profile_plan *plan, struct profile_bpf_source *bpf,
		   struct profile_data_source *data, struct profile_report *report)
{
	const struct profile_source_opts *opts = &plan->source;
	struct profile *profile = profile__new(plan->schema, opts->keys);
	struct profile_interval interval = { .profile = profile, .receiver = &report->receiver };
	int ret;

	if (profile && opts->second_keys)
		profile->second = profile__new(plan->schema, opts->second_keys);
	if (!profile || (opts->second_keys && !profile->second)) {
		profile__delete(profile);
		return profile__no_memory();
	}
	profile->order = plan->key_order;
	profile->log = opts->log;
	profile_args__add_own(&profile->command);

	if (opts->source == PROFILE_FROM_PERF_DATA) {
		ret = read_perf_data(opts, &plan->inputs[0], data, &interval);
	} else if (bpf) {
		ret = profile__trace(plan, bpf, &interval, &report->output);
	} else {
		pr_err("This perf was built without BPF skeletons. Leave out -b and read a recording.\n");
		ret = -EOPNOTSUPP;
	}
	profile__delete(profile);
	return ret;
}

int profile__run(const struct profile_plan *plan, struct profile_bpf_source *bpf,
		 struct profile_data_source *data)
{
	struct profile_report report;
	int ret = profile_report__open(&report, plan);

	if (!ret && plan->source.source == PROFILE_FROM_SAVED)
		ret = read_saved(plan, &report);
	else if (!ret)
		ret = collect(plan, bpf, data, &report);
	profile_report__close(&report);

	if (ret == -EPIPE)
		return 128 + SIGPIPE;
	return ret < 0 || (!ret && report.incomplete) ? EXIT_FAILURE : ret;
}
