// SPDX-License-Identifier: GPL-2.0
/* Setting up the configuration and the maps with which the BPF programs identify locks. */
#include <stdlib.h>
#include <string.h>
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "util/debug.h"
#include "util/lock/names/kernel.h"
#include "util/lock/names/kmem.h"
#include "util/lock/names/names.h"
#include "util/lock/names/objects.h"

static int add_rule(struct hashmap *rules, u64 loc, bool certain, u32 maybe)
{
	struct lock_rule_entry *known = lock_rules__get(rules, loc);

	if (!known)
		return -ENOMEM;
	known->rule.certain = certain;
	known->rule.maybe |= maybe;
	return 0;
}

/* Give each area and each slab cache a wildcard rule, for locations without their own. */
static int add_general_rules(struct lock_names *names)
{
	struct lock_kernel *kernel = names->kernel;
	bool has_symbols = kernel->image.exact &&
			   kernel->kmem->symbol(kernel->kmem, LOCK_SOME_VARIABLE);
	int err = 0;

	for (enum lock_area area = LOCK_AREA_HEAP; !err && area <= LOCK_AREA_OWN; area++) {
		bool certain = area == LOCK_AREA_STATIC ? has_symbols : area >= LOCK_AREA_PERCPU;

		/* The rule for all slabs is for caches made later, in which -L may find a lock. */
		err = add_rule(&names->rules, lock_loc(area, LOCK_LOC_ANY), certain,
			       area == LOCK_AREA_SLAB ? LOCK_KIND_ALL : 0);
	}

	for (size_t i = 0; !err && i < kernel->caches.nr; i++) {
		const struct lock_cache *cache = kernel->caches.all[i];

		err = add_rule(&names->rules, lock_loc__any(cache->loc),
			       lock_cache__is_certain(cache), 0);
	}
	return err;
}

static int add_own_rules(struct lock_names *names, struct lock_name_config *config)
{
	for (int i = 0; i < LOCK_NAME_OWN; i++) {
		struct lock_rule_entry *known = lock_rules__get(&names->rules,
								lock_loc(LOCK_AREA_OWN, i));

		if (!known)
			return -ENOMEM;
		known->rule.object_kind = LOCK_OBJECT_TASK;
		known->rule.object = (struct lock_walk){ .nr = 1, .from_task = true };
		kbtf__walk(names->kernel->types, "task_struct", lock_own[i].path,
			   &config->own[i]);
		config->own[i].from_task = true;
	}
	return 0;
}

static int add_addresses(struct lock_names *names, struct lock_name_config *config)
{
	for (size_t i = 0; i < names->filter.nr_spans; i++) {
		const struct lock_span *span = &names->filter.spans[i];

		config->filter_address = true;
		if (span->size == 1) {
			if (!lock_rules__get(&names->rules,
					     lock_loc(LOCK_AREA_ADDRESS, span->start)))
				return -ENOMEM;
			continue;
		}
		if (config->nr_ranges == LOCK_NAME_RANGES)
			return -E2BIG;
		config->ranges[config->nr_ranges].start = span->start;
		config->ranges[config->nr_ranges++].size = span->size;
	}
	return 0;
}

static void describe_image(struct lock_kernel *kernel, struct lock_name_config *config)
{
	u64 end = kernel->image.memory ? 0 : kernel->kmem->symbol(kernel->kmem, "_end");
	u64 start = end ? kernel->kmem->symbol(kernel->kmem, "_stext") : 0;

	config->static_start = kernel->image.start;
	config->static_size = kernel->image.size;
	config->image_start = start ?: kernel->image.start;
	config->image_size = start ? end - start : kernel->image.memory;
}

/* The words of a struct sock on which its object depends.  One that is missing is at 0. */
static void describe_sockets(struct kbtf *types, struct lock_name_config *config)
{
	static const struct {
		const char	*member;
		u32		offset;
	} words[LOCK_SOCK_WORDS] = {
		{ "skc_addrpair", 0 }, { "skc_portpair", 0 }, { "skc_family", 0 },
		{ "skc_v6_daddr", 0 }, { "skc_v6_daddr", 8 },
		{ "skc_v6_rcv_saddr", 0 }, { "skc_v6_rcv_saddr", 8 },
	};

	for (int i = 0; i < LOCK_SOCK_WORDS; i++) {
		long offset = kbtf__offset(types, "sock_common", words[i].member);

		config->sock_words[i] = offset < 0 ? 0 : round_down(offset, 8) + words[i].offset;
	}
}

static int describe_kernel(struct lock_names *names, struct lock_name_config *config)
{
	struct lock_kernel *kernel = names->kernel;
	struct kbtf *types = kernel->types;
	int err = add_general_rules(names);

	config->slab = kernel->slab;
	describe_image(kernel, config);
	describe_sockets(types, config);
	config->dentry_name = kbtf__offset(types, "dentry", "d_name.name");
	config->dentry_len = kbtf__offset(types, "dentry", "d_name.len");
	config->task_leader = kbtf__offset(types, "task_struct", "group_leader");
	config->task_comm = kbtf__offset(types, "task_struct", "comm");
	config->task_pid = kbtf__offset(types, "task_struct", "pid");
	while (config->nr_regions < kernel->regions.nr)
		config->nr_regions *= 2;

	if (!err && kernel->no_slab)
		err = add_own_rules(names, config);
	return err ?: lock_objects__add_rules(types, &kernel->caches, &names->rules);
}

int lock_names__set_up(struct lock_names *names, struct lock_name_config *config,
		       struct bpf_map *rules, struct bpf_map *areas, struct bpf_map *cache)
{
	const struct lock_names_opts *opts = &names->opts;
	int err;

	config->loc = opts->symbol || opts->name || opts->object;
	config->object = opts->object;
	config->filter = !!opts->filter;
	config->filter_loc = names->filter.nr_words > 0;
	config->enabled = config->loc || config->filter;
	config->nr_regions = 1;
	if (!config->enabled)
		return bpf_map__set_autocreate(rules, false) ?:
		       bpf_map__set_autocreate(areas, false) ?:
		       bpf_map__set_autocreate(cache, false);

	err = add_addresses(names, config);
	if (!err && (config->loc || config->filter_loc))
		err = describe_kernel(names, config);
	if (!err)
		err = lock_rules__table(&names->rules, &names->table);
	if (err < 0) {
		if (err == -E2BIG)
			pr_err("-L selects too many locks: give at most %d variables that hold several, and fewer members.\n",
			       LOCK_NAME_RANGES);
		else
			pr_err("Cannot set up the naming of locks: %s.\n", strerror(-err));
		return err;
	}

	names->rule_map = rules;
	names->area_map = areas;
	config->rule_mask = err - 1;
	return bpf_map__set_max_entries(rules, err) ?:
	       bpf_map__set_max_entries(areas, config->nr_regions);
}

static int fill_rules(struct lock_names *names)
{
	u32 nr = bpf_map__max_entries(names->rule_map);
	u32 *slots = calloc(nr, sizeof(*slots));
	int err;

	if (!slots)
		return -ENOMEM;
	for (u32 i = 0; i < nr; i++)
		slots[i] = i;
	err = bpf_map_update_batch(bpf_map__fd(names->rule_map), slots, names->table, &nr, NULL);
	free(slots);
	return err;
}

/* The last region also fills the slots up to a power of two. */
static int fill_regions(struct lock_names *names)
{
	const struct lock_regions *regions = &names->kernel->regions;

	for (u32 slot = 0; regions->nr && slot < bpf_map__max_entries(names->area_map); slot++) {
		if (bpf_map_update_elem(bpf_map__fd(names->area_map), &slot,
					&regions->all[min((size_t)slot, regions->nr - 1)], BPF_ANY))
			return -errno;
	}
	return 0;
}

int lock_names__start(struct lock_names *names, struct profile_bpf *bpf)
{
	int err;

	if (!names->table)
		return 0;

	err = fill_rules(names);
	zfree(&names->table);
	if (!err && names->kernel) {
		names->kernel->bpf = bpf;
		err = fill_regions(names);
	}
	if (err)
		pr_err("Cannot set up the naming of locks: %s.\n", strerror(-err));
	return err;
}
