/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* A task's cgroup: its path, saved while it exists, and whether -G selects it. */
#ifndef UTIL_BPF_SKEL_PROFILE_CGROUP_BPF_H
#define UTIL_BPF_SKEL_PROFILE_CGROUP_BPF_H

#include "interned.bpf.h"
#include "sizes.bpf.h"
#include "cgroup.h"

#define PROFILE_CGROUP_MAX_DEPTH	256

struct kernfs_node___profile {
	const char *name;
	__u64 id;
} __core;

struct cgroup___profile;

struct cgroup_subsys_state___profile {
	struct cgroup___profile *cgroup;
	struct cgroup_subsys_state___profile *parent;
} __core;

struct cgroup___profile {
	struct cgroup_subsys_state___profile self;
	struct kernfs_node___profile *kn;
} __core;

struct css_set___profile {
	struct cgroup_subsys_state___profile *subsys[1];
	struct cgroup___profile *dfl_cgrp;
} __core;

/* The ids that -G names.  Filled before the programs run; a lookup takes no lock. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 1);
	__type(key, __u64);
	__type(value, __u8);
} profile_cgroups SEC(".maps");

_Static_assert(sizeof(struct profile_cgroup) <= PROFILE_INTERNED_MIN, "a name cannot be interned");

PROFILE_PERCPU_ARRAY(profile_cgroup_scratch, struct profile_cgroup, PROFILE_CONTEXTS);

/* The state of a walk from a cgroup up to the root */
struct profile_cgroup_walk {
	__u64	cgroup;
	__u32	context;
	__u32	selected;
};

/* Like the rest of perf, go by the hierarchy that has the perf_event controller. */
static __always_inline __u64 profile_cgroup__of(__u64 task)
{
	struct css_set___profile *set = (void *)profile_read((struct task_struct *)task, cgroups);
	struct cgroup_subsys_state___profile *css;

	if (!profile_config.cgroup_v1)
		return (__u64)profile_read(set, dfl_cgrp);

	css = (void *)profile_read_word((__u64)&set->subsys[0] + sizeof(css) *
					bpf_core_enum_value(enum cgroup_subsys_id,
							    perf_event_cgrp_id));
	return (__u64)profile_read(css, cgroup);
}

static __always_inline __u64 profile_cgroup__id(__u64 cgroup)
{
	struct kernfs_node___profile *node = profile_read((struct cgroup___profile *)cgroup, kn);

	return profile_read(node, id);
}

static __always_inline __u64 profile_cgroup__parent(__u64 cgroup)
{
	return (__u64)BPF_CORE_READ((struct cgroup___profile *)cgroup, self.parent, cgroup);
}

static long profile_cgroup__match_level(__u32 level, struct profile_cgroup_walk *walk)
{
	__u64 id = profile_cgroup__id(walk->cgroup);

	walk->selected = profile_config.has_cgroups && bpf_map_lookup_elem(&profile_cgroups, &id);
	walk->cgroup = profile_cgroup__parent(walk->cgroup);
	return walk->selected || !walk->cgroup;
}

/* Is @cgroup one of those given to -G, or below one? */
__noinline int profile_cgroup__selected(__u64 cgroup)
{
	struct profile_cgroup_walk walk = { .cgroup = cgroup };

	bpf_loop(PROFILE_CGROUP_MAX_DEPTH, profile_cgroup__match_level, &walk, 0);
	return walk.selected;
}

static long profile_cgroup__save_level(__u32 level, struct profile_cgroup_walk *walk)
{
	struct cgroup___profile *cgroup = (void *)walk->cgroup;
	struct profile_cgroup *entry;

	if (!profile_config.by_cgroup)
		return 1;

	entry = profile_at(&profile_cgroup_scratch, walk->context);
	if (!entry)
		return 1;

	walk->cgroup = profile_cgroup__parent((__u64)cgroup);
	entry->parent = profile_cgroup__id(walk->cgroup);
	bpf_probe_read_kernel_str(entry->name, sizeof(entry->name),
				  BPF_CORE_READ(cgroup, kn, name));
	profile_interned__save(profile_cgroup__interned(profile_cgroup__id((__u64)cgroup)), entry,
			       sizeof(*entry));
	return !walk->cgroup;
}

/* Save the names of @cgroup and its ancestors: they may be gone by the time of the report. */
__noinline int profile_cgroup__save(__u64 cgroup, __u32 context)
{
	struct profile_cgroup_walk walk = { .cgroup = cgroup, .context = context };

	bpf_loop(PROFILE_CGROUP_MAX_DEPTH, profile_cgroup__save_level, &walk, 0);
	return 0;
}

/* The id of @cgroup, whose path is saved. */
static __always_inline __u64 profile_cgroup__intern(__u64 cgroup, __u32 context)
{
	__u64 id = profile_cgroup__id(cgroup);

	if (!profile_interned__known(profile_cgroup__interned(id)))
		profile_cgroup__save(cgroup, context);
	return id;
}

/* The id of the cgroup of the task at @task, for a row's key. */
static __always_inline __u64 profile_cgroup__key_of(__u64 task, __u32 context)
{
	return profile_cgroup__intern(profile_cgroup__of(task), context);
}

static __always_inline __u64 profile_cgroup__key(__u32 context)
{
	return profile_cgroup__key_of(bpf_get_current_task(), context);
}

#endif /* UTIL_BPF_SKEL_PROFILE_CGROUP_BPF_H */
