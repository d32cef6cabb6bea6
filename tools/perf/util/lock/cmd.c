// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include "util/lock/cmd.h"
#include "util/lock/options.h"
#include "util/lock/source.h"

static int run(struct lock_opts *opts)
{
	struct profile_data_source *replayer = lock_data__new(opts);
	struct profile_bpf_source *tracer = NULL;
	int status = EXIT_FAILURE;
	bool ready = replayer;

#ifdef HAVE_BPF_SKEL
	tracer = lock_bpf__new(opts);
	ready = ready && tracer;
#endif
	if (ready)
		status = profile__run(&opts->command, tracer, replayer);
	else
		lock_out_of_memory();

#ifdef HAVE_BPF_SKEL
	lock_bpf__delete(tracer);
#endif
	lock_data__delete(replayer);
	return status;
}

int lock_contention__main(int argc, const char **argv, const char *output, bool force)
{
	struct lock_opts opts;
	int status = lock_opts__parse(&opts, argc, argv, output, force) ? EXIT_FAILURE : run(&opts);

	lock_opts__exit(&opts);
	return status;
}
