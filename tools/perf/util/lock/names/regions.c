// SPDX-License-Identifier: GPL-2.0
/* The memory of each node, found without symbols.  percpu.c adds that of each CPU. */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "util/lock/names/exports.h"
#include "util/lock/names/kmem.h"
#include "util/lock/names/regions.h"
#include "util/profile/array.h"

#define MAX_NODES	1024
#define MAX_ZONES	8

u64 lock_finder__get(struct lock_finder *f, u64 addr, const char *type, const char *path)
{
	return lock_kmem__get(f->kmem, f->types, addr, type, path);
}

int lock_finder__int(struct lock_finder *f, u64 addr, const char *type, const char *path)
{
	int value;

	addr = lock_kmem__member(f->kmem, f->types, addr, type, path);
	return addr && f->kmem->read(f->kmem, addr, &value, sizeof(value)) ? value : -1;
}

int lock_regions__add(struct lock_regions *regions, struct lock_name_region region)
{
	struct lock_name_region *slot = profile_array__add(regions->all, regions->nr);

	if (!slot)
		return -ENOMEM;
	*slot = region;
	return 0;
}

int lock_regions__add_variable(struct lock_regions *regions, struct lock_variable variable)
{
	struct lock_variable *slot = profile_array__add(regions->variables, regions->nr_variables);

	if (!slot)
		return -ENOMEM;
	*slot = variable;
	return 0;
}

/* The first node among @nodes, an array of pointers to a @type with the node at @path. */
static u64 first_node(struct lock_finder *f, u64 nodes, const char *type, const char *path)
{
	for (int id = 0; nodes && id < MAX_NODES; id++) {
		u64 node = lock_kmem__u64(f->kmem, nodes + id * sizeof(u64));

		if (type)
			node = lock_finder__get(f, node, type, path);
		if (lock_finder__int(f, node, "pglist_data", "node_id") == id)
			return node;
	}
	return 0;
}

static u64 symbol(struct lock_finder *f, const char *name)
{
	return f->kmem->symbol(f->kmem, name) ?: lock_exports__address(f->kmem, f->types, name);
}

static u64 some_node(struct lock_finder *f)
{
	u64 css = lock_kmem__member(f->kmem, f->types, f->kmem->task, "task_struct",
				    "cgroups.subsys");
	u64 memory, node = 0;

	if (css && kbtf__enum(f->types, "cgroup_subsys_id", "memory_cgrp_id", &memory)) {
		u64 memcg = lock_kmem__u64(f->kmem, css + memory * sizeof(u64));

		node = first_node(f, lock_kmem__member(f->kmem, f->types, memcg, "mem_cgroup",
						       "nodeinfo"),
				  "mem_cgroup_per_node", "lruvec.pgdat");
	}
	if (!node)
		node = first_node(f, symbol(f, "node_data"), NULL, NULL);
	return node ?: symbol(f, "contig_page_data");
}

static bool has_region(const struct lock_regions *regions, u64 start)
{
	for (size_t i = 0; i < regions->nr; i++) {
		if (regions->all[i].start == start)
			return true;
	}
	return false;
}

/* Any node's first zone list holds the zones of all nodes. */
static int find_nodes(struct lock_finder *f)
{
	u64 refs = lock_kmem__member(f->kmem, f->types, some_node(f), "pglist_data",
				     "node_zonelists");
	struct lock_variable variable = {
		.name	= "pglist_data",
		.area	= LOCK_AREA_NODE,
		.size	= kbtf__size(f->types, "pglist_data"),
		.type	= kbtf__struct(f->types, "pglist_data"),
	};
	u32 stride = kbtf__size(f->types, "zoneref");
	u64 first = -1ULL, last = 0;

	for (int i = 0; refs && i < MAX_NODES * MAX_ZONES; i++, refs += stride) {
		u64 node = lock_finder__get(f, refs, "zoneref", "zone.zone_pgdat"), start, pages;
		int id = lock_finder__int(f, node, "pglist_data", "node_id");

		if (id < 0)
			break;
		if (has_region(f->regions, node))
			continue;
		if (lock_regions__add(f->regions, (struct lock_name_region){
				node, variable.size, LOCK_AREA_NODE, id }))
			return -ENOMEM;

		start = lock_finder__get(f, node, "pglist_data", "node_start_pfn");
		first = min(first, start);
		pages = lock_finder__get(f, node, "pglist_data", "node_spanned_pages");
		last = max(last, start + pages);
	}
	if (!last)
		return 0;

	f->regions->pages = last - first;
	return lock_regions__add_variable(f->regions, variable);
}

static int by_address(const void *a, const void *b)
{
	const struct lock_name_region *x = a, *y = b;

	return (x->start > y->start) - (x->start < y->start);
}

int lock_regions__find(struct lock_regions *regions, struct lock_kmem *kmem,
		       struct kbtf *types)
{
	struct lock_finder f = { regions, kmem, types };
	int err;

	if (lock_finder__cpus(&f))
		return -ENOMEM;

	err = find_nodes(&f);
	if (regions->nr)
		qsort(regions->all, regions->nr, sizeof(*regions->all), by_address);
	return err;
}

void lock_regions__exit(struct lock_regions *regions)
{
	zfree(&regions->all);
	zfree(&regions->variables);
}

bool lock_regions__have(const struct lock_regions *regions, enum lock_area area)
{
	for (size_t i = 0; i < regions->nr; i++) {
		if (regions->all[i].area == area)
			return true;
	}
	return false;
}

const struct lock_variable *lock_regions__variable(const struct lock_regions *regions,
						   enum lock_area area, u32 offset)
{
	for (size_t i = 0; i < regions->nr_variables; i++) {
		const struct lock_variable *variable = &regions->variables[i];

		if (variable->area == area && offset - variable->offset < variable->size)
			return variable;
	}
	return NULL;
}
