// SPDX-License-Identifier: GPL-2.0
/*
 * Waiting for running BPF programs to return.  An update of a map of maps lasts
 * an RCU grace period; so does membarrier(), but it refuses on machines with
 * nohz_full CPUs.  The two maps are kept, as freeing them is work for a
 * workqueue, which perf kwork would report.
 */
#include <unistd.h>
#include <bpf/bpf.h>
#include <linux/string.h>
#include "util/collect/bpf/internal.h"
#include "util/debug.h"

static int complain(int err)
{
	char buf[STRERR_BUFSIZE];

	if (err >= 0)
		return 0;

	pr_err("Cannot wait for the BPF programs to return: %s.\n",
	       str_error_r(-err, buf, sizeof(buf)));
	return err;
}

int collect_grace__init(struct collect_grace *grace)
{
	LIBBPF_OPTS(bpf_map_create_opts, opts);

	grace->inner = bpf_map_create(BPF_MAP_TYPE_ARRAY, NULL, sizeof(u32), sizeof(u32), 1, NULL);
	if (grace->inner < 0)
		return complain(grace->inner);

	opts.inner_map_fd = grace->inner;
	grace->outer = bpf_map_create(BPF_MAP_TYPE_ARRAY_OF_MAPS, NULL, sizeof(u32), sizeof(u32), 1,
				      &opts);
	return complain(grace->outer);
}

void collect_grace__exit(struct collect_grace *grace)
{
	if (grace->outer >= 0)
		close(grace->outer);
	if (grace->inner >= 0)
		close(grace->inner);
}

int collect_grace__wait(struct collect_grace *grace)
{
	u32 zero = 0;

	return complain(bpf_map_update_elem(grace->outer, &zero, &grace->inner, BPF_ANY));
}
