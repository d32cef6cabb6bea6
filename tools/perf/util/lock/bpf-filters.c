// SPDX-License-Identifier: GPL-2.0
/* Hand the target, the filters and -J to the BPF programs. */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/lock/bpf.h"
#include "util/lock/names/names.h"

/* Enough for rq_lock on any machine */
#define MAX_DELAYED_LOCKS	16384

int lock_bpf__configure_filters(struct lock_bpf *lock)
{
	struct lock_contention_bpf *skel = lock->skel;
	struct lock_config *config = lock->config;
	const struct lock_opts *opts = lock->opts;
	/* The object of a wait for a quota is a cgroup. */
	bool objects = lock_type_filter__has_blocked(&opts->types) && lock_opts__names_locks(opts);

	config->types = opts->types.mask;
	config->mutex_spin_only = lock_type_filter__mutex_spin_only(&opts->types);
	config->min_ns = opts->profile.min_time_ns;
	config->sample = opts->sample;

	config->has_delays = !!opts->nr_delays;
	profile_bpf__size_map(skel->maps.lock_delays, config->has_delays ? MAX_DELAYED_LOCKS : 0);

	profile_bpf__configure_tasks(lock->bpf);
	profile_bpf__configure_cgroups(lock->bpf, opts->cgroups,
				       config->by_cgroup || config->by_owner_cgroup || objects);
	return 0;
}

static int fill_delay(struct lock_bpf *lock, const struct lock_delay_spec *delay)
{
	struct bpf_map *delays = lock->skel->maps.lock_delays;
	u64 *addrs = NULL;
	int nr = lock_names__addresses(lock->rows.names, delay->lock, &addrs);
	int err = nr < 0 ? nr : 0;

	for (int i = 0; i < nr && !err; i++)
		err = profile_bpf__update(delays, addrs[i], &delay->ns, sizeof(delay->ns));
	free(addrs);
	return err;
}

int lock_bpf__fill_filters(struct lock_bpf *lock, pid_t workload)
{
	int err = profile_bpf__fill_tasks(lock->bpf, workload);

	if (!err)
		err = profile_bpf__fill_cgroups(lock->bpf, lock->opts->cgroups);
	for (unsigned int i = 0; i < lock->opts->nr_delays && !err; i++)
		err = fill_delay(lock, &lock->opts->delays[i]);
	return err;
}
