// SPDX-License-Identifier: GPL-2.0
/* Hand the target, the filters and -J to the BPF programs. */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <perf/cpumap.h>
#include "util/cpumap.h"
#include "util/debug.h"
#include "util/lock/bpf.h"
#include "util/lock/names/names.h"
#include "util/strlist.h"

/* Enough for rq_lock on any machine */
#define MAX_DELAYED_LOCKS	16384

static enum lock_task_filter task_filter(const struct profile_target *target)
{
	if (target->tid_list)
		return LOCK_BY_THREAD;
	if (target->pid_list || target->only_command)
		return LOCK_BY_PROCESS;
	return LOCK_ALL_TASKS;
}

int lock_bpf__configure_filters(struct lock_bpf *lock)
{
	struct lock_contention_bpf *skel = lock->skel;
	struct lock_config *config = lock->config;
	const struct lock_opts *opts = lock->opts;

	config->types = opts->types.mask;
	config->mutex_spin_only = lock_type_filter__mutex_spin_only(&opts->types);
	config->min_ns = opts->profile.min_time_ns;
	config->sample = opts->sample;

	config->tasks = task_filter(&opts->target);
	lock_bpf__size_map(skel->maps.lock_task_set, config->tasks ? LOCK_MAX_PIDS / 64 : 0);
	bpf_program__set_autoload(skel->progs.lock_new_task, config->tasks);

	config->has_cpus = !!opts->target.cpus;
	lock_bpf__size_map(skel->maps.lock_cpu_set,
			   config->has_cpus ? DIV_ROUND_UP(cpu__max_cpu().cpu, 64) : 0);

	config->has_delays = !!opts->nr_delays;
	lock_bpf__size_map(skel->maps.lock_delays, config->has_delays ? MAX_DELAYED_LOCKS : 0);

	config->has_cgroups = !!opts->cgroups;
	lock_bpf__size_map(skel->maps.lock_cgroups,
			   config->has_cgroups ? strlist__nr_entries(opts->cgroups) : 0);
	bpf_map__set_autocreate(skel->maps.lock_cgroup_scratch, config->by_cgroup);
	if (config->has_cgroups || config->by_cgroup)
		lock_cgroups__init(&lock->cgroups);
	config->cgroup_v1 = lock->cgroups.v1;
	return 0;
}

static void add_to_set(u64 *set, unsigned int nr)
{
	set[nr / 64] |= 1ULL << (nr % 64);
}

static int fill_tasks(struct lock_bpf *lock, pid_t workload)
{
	const struct profile_target *target = &lock->opts->target;

	lock->task_set = profile_bpf__map(lock->bpf, lock->skel->maps.lock_task_set);
	if (!lock->task_set)
		return -ENOMEM;

	for (unsigned int i = 0; i < target->nr_tasks; i++)
		add_to_set(lock->task_set, target->tasks[i].id);
	if (!target->nr_tasks)
		add_to_set(lock->task_set, workload);
	return 0;
}

static int fill_cpus(struct lock_bpf *lock)
{
	u64 *set = profile_bpf__map(lock->bpf, lock->skel->maps.lock_cpu_set);

	for (int cpu = 0; set && cpu < cpu__max_cpu().cpu; cpu++) {
		if (profile_target__has_cpu(&lock->opts->target, cpu))
			add_to_set(set, cpu);
	}
	return set ? 0 : -ENOMEM;
}

static int add_entry(struct bpf_map *map, u64 key, const void *value, size_t size)
{
	int err = bpf_map__update_elem(map, &key, sizeof(key), value, size, BPF_ANY);
	char buf[STRERR_BUFSIZE];

	if (err) {
		pr_err("Cannot fill %s: %s.\n", bpf_map__name(map),
		       str_error_r(-err, buf, sizeof(buf)));
	}
	return err;
}

static int fill_cgroups(struct lock_bpf *lock)
{
	struct str_node *name;
	const u8 yes = 1;

	strlist__for_each_entry(name, lock->opts->cgroups) {
		u64 id = lock_cgroups__id(&lock->cgroups, name->s);

		if (!id || add_entry(lock->skel->maps.lock_cgroups, id, &yes, sizeof(yes)))
			return -EINVAL;
	}
	return 0;
}

static int fill_delay(struct lock_bpf *lock, const struct lock_delay_spec *delay)
{
	u64 *addrs = NULL;
	int nr = lock_names__addresses(lock->rows.names, delay->lock, &addrs);
	int err = nr < 0 ? nr : 0;

	for (int i = 0; i < nr && !err; i++)
		err = add_entry(lock->skel->maps.lock_delays, addrs[i], &delay->ns, sizeof(u64));
	free(addrs);
	return err;
}

int lock_bpf__fill_filters(struct lock_bpf *lock, pid_t workload)
{
	const struct lock_config *config = lock->config;
	int err = 0;

	if (config->tasks)
		err = fill_tasks(lock, workload);
	if (!err && config->has_cpus)
		err = fill_cpus(lock);
	if (!err && config->has_cgroups)
		err = fill_cgroups(lock);
	for (unsigned int i = 0; i < lock->opts->nr_delays && !err; i++)
		err = fill_delay(lock, &lock->opts->delays[i]);
	return err;
}
