// SPDX-License-Identifier: GPL-2.0
/* perf kwork report and latency: parse the options, set up both sources and run the plan. */
#include <stdlib.h>
#include "util/kwork/bpf.h"
#include "util/kwork/cmd.h"
#include "util/kwork/data.h"
#include "util/kwork/options.h"
#include "util/profile/cmd/run.h"

static int kwork__run(const struct profile_plan *plan, struct kwork_opts *opts)
{
	struct profile_bpf_source *source = NULL;
	struct kwork_data data;
	struct kwork_bpf bpf;
	int status;

	kwork_data__init(&data, opts);
	if (plan->source.source == PROFILE_FROM_BPF)
		source = kwork_bpf__init(&bpf, opts);
	status = profile__run(plan, source, &data.ops);
	if (source)
		kwork_bpf__exit(&bpf);
	return status;
}

static int kwork__main(int argc, const char **argv, const char *classes, bool force, bool latency)
{
	struct kwork_opts opts = { .latency = latency };
	struct profile_plan plan;
	int status = EXIT_FAILURE;

	if (!kwork_opts__parse(&opts, &plan, argc, argv, classes, force))
		status = kwork__run(&plan, &opts);
	kwork_opts__exit(&opts);
	profile_plan__exit(&plan);
	return status;
}

int kwork__report_main(int argc, const char **argv, const char *classes, bool force)
{
	return kwork__main(argc, argv, classes, force, /*latency=*/false);
}

int kwork__latency_main(int argc, const char **argv, const char *classes, bool force)
{
	return kwork__main(argc, argv, classes, force, /*latency=*/true);
}
