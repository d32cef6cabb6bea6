// SPDX-License-Identifier: GPL-2.0
/* Carries out a plan: connects its source to its report. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include "util/debug.h"
#include "util/profile/cmd/report.h"
#include "util/profile/cmd/run.h"
#include "util/profile/cmd/trace.h"
#include "util/profile/source/saved/input.h"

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
	struct profile_interval interval = { .receiver = &report->receiver };
	struct profile *profile;
	int ret = -EOPNOTSUPP;

	if (opts->source == PROFILE_FROM_SAVED)
		return profile_plan__read_saved(plan, &report->receiver);

	profile = profile__new(plan->schema, opts->keys);
	if (profile && opts->second_keys)
		profile->second = profile__new(plan->schema, opts->second_keys);
	if (!profile || (opts->second_keys && !profile->second)) {
		profile__delete(profile);
		return profile__no_memory();
	}
	profile->order = plan->key_order;
	profile->log = opts->log;
	profile_args__add_own(&profile->command);
	interval.profile = profile;

	if (opts->source != PROFILE_FROM_BPF)
		ret = read_perf_data(opts, &plan->inputs[0], data, &interval);
	else if (!bpf)
		pr_err("This perf was built without BPF skeletons. Leave out -b and read a recording.\n");
	else
		ret = profile__trace(plan, bpf, &interval, &report->output);
	profile__delete(profile);
	return ret;
}

int profile__run(const struct profile_plan *plan, struct profile_bpf_source *bpf,
		 struct profile_data_source *data)
{
	struct profile_report report;
	int ret = profile_report__open(&report, plan);

	if (!ret)
		ret = collect(plan, bpf, data, &report);
	profile_report__close(&report);

	if (ret == -EPIPE)
		return 128 + SIGPIPE;
	return ret < 0 || (!ret && report.incomplete) ? EXIT_FAILURE : ret;
}
