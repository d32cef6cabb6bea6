/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* A waiter's cgroup: its name, saved while it exists, and whether -G selects it. */
#ifndef UTIL_BPF_SKEL_LOCK_CGROUP_BPF_H
#define UTIL_BPF_SKEL_LOCK_CGROUP_BPF_H

#include "base.bpf.h"

#define LOCK_CGROUP_MAX_DEPTH	256

struct kernfs_node___lock {
	const char *name;
	__u64 id;
} __core;

struct cgroup___lock;

struct cgroup_subsys_state___lock {
	struct cgroup___lock *cgroup;
	struct cgroup_subsys_state___lock *parent;
} __core;

struct cgroup___lock {
	struct cgroup_subsys_state___lock self;
	struct kernfs_node___lock *kn;
} __core;

struct css_set___lock {
	struct cgroup_subsys_state___lock *subsys[1];
	struct cgroup___lock *dfl_cgrp;
} __core;

/* Filled before the programs run; a lookup takes no lock. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 1);
	__type(key, __u64);
	__type(value, __u8);
} lock_cgroups SEC(".maps");

PROFILE_PERCPU_ARRAY(lock_cgroup_scratch, struct lock_cgroup, PROFILE_CONTEXTS);

struct lock_cgroup_climb {
	__u64	cgroup;
	__u32	context;
	__u32	selected;
};

/* Like the rest of perf, go by the hierarchy that has the perf_event controller. */
static __always_inline __u64 lock_cgroup__of(__u64 task)
{
	struct css_set___lock *set = (void *)BPF_CORE_READ((struct task_struct *)task, cgroups);
	struct cgroup_subsys_state___lock *css;

	if (!lock_config.cgroup_v1)
		return (__u64)BPF_CORE_READ(set, dfl_cgrp);

	css = (void *)profile_read_word((__u64)&set->subsys[0] + sizeof(css) *
					bpf_core_enum_value(enum cgroup_subsys_id,
							    perf_event_cgrp_id));
	return (__u64)BPF_CORE_READ(css, cgroup);
}

static __always_inline __u64 lock_cgroup__id(__u64 cgroup)
{
	return BPF_CORE_READ((struct cgroup___lock *)cgroup, kn, id);
}

static __always_inline __u64 lock_cgroup__parent(__u64 cgroup)
{
	return (__u64)BPF_CORE_READ((struct cgroup___lock *)cgroup, self.parent, cgroup);
}

static long lock_cgroup__match_level(__u32 level, struct lock_cgroup_climb *climb)
{
	__u64 id = lock_cgroup__id(climb->cgroup);

	climb->selected = lock_config.has_cgroups && bpf_map_lookup_elem(&lock_cgroups, &id);
	climb->cgroup = lock_cgroup__parent(climb->cgroup);
	return climb->selected || !climb->cgroup;
}

/* Is @cgroup one of those given to -G, or below one? */
__noinline int lock_cgroup__selected(__u64 cgroup)
{
	struct lock_cgroup_climb climb = { .cgroup = cgroup };

	bpf_loop(LOCK_CGROUP_MAX_DEPTH, lock_cgroup__match_level, &climb, 0);
	return climb.selected;
}

static long lock_cgroup__save_level(__u32 level, struct lock_cgroup_climb *climb)
{
	struct cgroup___lock *cgroup = (void *)climb->cgroup;
	struct lock_cgroup *entry;

	entry = lock_config.by_cgroup ? profile_at(&lock_cgroup_scratch, climb->context) : NULL;
	if (!entry)
		return 1;

	climb->cgroup = lock_cgroup__parent((__u64)cgroup);
	entry->parent = lock_cgroup__id(climb->cgroup);
	bpf_probe_read_kernel_str(entry->name, sizeof(entry->name),
				  BPF_CORE_READ(cgroup, kn, name));
	profile_interned__save(lock_cgroup__interned(lock_cgroup__id((__u64)cgroup)), entry,
			       sizeof(*entry));
	return !climb->cgroup;
}

/* Save the names of @cgroup and its ancestors: they may be gone by the time of the report. */
__noinline int lock_cgroup__save(__u64 cgroup, __u32 context)
{
	struct lock_cgroup_climb climb = { .cgroup = cgroup, .context = context };

	bpf_loop(LOCK_CGROUP_MAX_DEPTH, lock_cgroup__save_level, &climb, 0);
	return 0;
}

static __always_inline __u64 lock_cgroup__key(__u32 context)
{
	__u64 cgroup = lock_cgroup__of(bpf_get_current_task());
	__u64 id = lock_cgroup__id(cgroup);

	if (!profile_interned__known(lock_cgroup__interned(id)))
		lock_cgroup__save(cgroup, context);
	return id;
}

#endif /* UTIL_BPF_SKEL_LOCK_CGROUP_BPF_H */
