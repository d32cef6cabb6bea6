// SPDX-License-Identifier: GPL-2.0
/* perf lock contention: parses the options, sets up both sources and runs the plan. */
#include <errno.h>
#include <stdlib.h>
#include "util/lock/cmd.h"
#include "util/lock/options.h"
#include "util/lock/source.h"
#include "util/profile/cmd/run.h"

static int run(const struct profile_plan *plan, struct lock_opts *opts)
{
	struct profile_data_source *data = lock_data__new(opts);
	struct profile_bpf_source *bpf = NULL;
	int err = data ? 0 : -ENOMEM;
	int status = EXIT_FAILURE;

#ifdef HAVE_BPF_SKEL
	err = err ?: lock_bpf__new(&bpf, opts);
#endif
	if (!err)
		status = profile__run(plan, bpf, data);
	else
		lock_out_of_memory();

#ifdef HAVE_BPF_SKEL
	lock_bpf__delete(bpf);
#endif
	lock_data__delete(data);
	return status;
}

int lock_contention__main(int argc, const char **argv, const char *output, bool force)
{
	struct profile_plan plan = {};
	struct lock_opts opts = {};
	int status = EXIT_FAILURE;

	if (!lock_opts__parse(&opts, &plan, argc, argv, output, force))
		status = run(&plan, &opts);
	lock_opts__exit(&opts);
	profile_plan__exit(&plan);
	return status;
}
