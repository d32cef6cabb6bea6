// SPDX-License-Identifier: GPL-2.0
/* The memory of each CPU and each node, found without symbols. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "util/lock/names/exports.h"
#include "util/lock/names/kmem.h"
#include "util/lock/names/members.h"
#include "util/lock/names/regions.h"
#include "util/profile/array.h"

#define MAX_NODES	1024
#define MAX_ZONES	8
#define MAX_MODULE_RESERVE	(256U << 10)

struct finder {
	struct lock_regions	*regions;
	struct lock_kmem	*kmem;
	struct kbtf		*types;
};

static u64 get(struct finder *f, u64 addr, const char *type, const char *path)
{
	return lock_kmem__get(f->kmem, f->types, addr, type, path);
}

/* An int member; -1 if it cannot be read. */
static int get_int(struct finder *f, u64 addr, const char *type, const char *path)
{
	int value;

	addr = lock_kmem__member(f->kmem, f->types, addr, type, path);
	return addr && f->kmem->read(f->kmem, addr, &value, sizeof(value)) ? value : -1;
}

static int add_region(struct lock_regions *regions, struct lock_name_region region)
{
	struct lock_name_region *slot = profile_array__add(regions->all, regions->nr);

	if (!slot)
		return -ENOMEM;
	*slot = region;
	return 0;
}

static int add_variable(struct lock_regions *regions, struct lock_variable variable)
{
	struct lock_variable *slot = profile_array__add(regions->variables, regions->nr_variables);

	if (!slot)
		return -ENOMEM;
	*slot = variable;
	return 0;
}

/* The per-CPU section of @btf itself, not that of the kernel below a module. */
static const struct btf_type *percpu_section(const struct btf *btf)
{
	const struct btf *base = btf__base_btf(btf);

	for (u32 id = btf__type_cnt(btf) - 1; id >= (base ? btf__type_cnt(base) : 1); id--) {
		struct kbtf_type type = { btf, btf__type_by_id(btf, id) };

		if (btf_is_datasec(type.t) && !strcmp(kbtf_type__name(type), ".data..percpu"))
			return type.t;
	}
	return NULL;
}

static struct lock_variable section_variable(const struct btf *btf, const struct btf_type *section,
					     int i)
{
	const struct btf_var_secinfo *info = &btf_var_secinfos(section)[i];
	struct kbtf_type var = { btf, btf__type_by_id(btf, info->type) };

	return (struct lock_variable){
		.name	= kbtf_type__name(var),
		.area	= LOCK_AREA_PERCPU,
		.offset	= info->offset,
		.size	= info->size,
		.type	= kbtf_type__of(btf, var.t->type),
	};
}

/* A module's variables follow the kernel's @size bytes, and only their symbols say where. */
static int add_module_variables(struct finder *f, u32 rq_offset, u32 *size)
{
	u32 kernel_size = *size;
	u64 rq = 0;

	for (size_t i = 1; i < f->types->nr_btfs; i++) {
		const struct kbtf_object *module = &f->types->btfs[i];
		const struct btf_type *section = percpu_section(module->btf);

		for (u32 j = 0; section && j < btf_vlen(section); j++) {
			struct lock_variable variable = section_variable(module->btf, section, j);
			char name[120];
			u64 offset;

			if (!lock_members__any(f->types, variable.type))
				continue;
			rq = rq ?: f->kmem->symbol(f->kmem, "runqueues");
			scnprintf(name, sizeof(name), "%s:%s", module->module, variable.name);
			offset = f->kmem->symbol(f->kmem, name) - (rq - rq_offset);
			if (!rq || offset - kernel_size >= MAX_MODULE_RESERVE)
				continue;

			variable.offset = offset;
			*size = max(*size, variable.offset + variable.size);
			if (add_variable(f->regions, variable))
				return -ENOMEM;
		}
	}
	return 0;
}

/* Add the per-CPU variables; set @rq_offset to where the run queue is among their @size bytes. */
static int add_percpu_variables(struct finder *f, u32 *rq_offset, u32 *size)
{
	const struct btf *btf = f->types->btfs[0].btf;
	const struct btf_type *section = percpu_section(btf);
	struct lock_variable rq = {
		.name	= "runqueues",
		.area	= LOCK_AREA_PERCPU,
		.size	= kbtf__size(f->types, "rq"),
		.type	= kbtf__struct(f->types, "rq"),
	};

	for (u32 i = 0; section && i < btf_vlen(section); i++) {
		struct lock_variable variable = section_variable(btf, section, i);

		if (add_variable(f->regions, variable))
			return -ENOMEM;
		if (!strcmp(variable.name, rq.name)) {
			*rq_offset = variable.offset;
			*size = section->size;
		}
	}
	if (*size)
		return add_module_variables(f, *rq_offset, size);

	/* This BTF has no variables. */
	f->regions->nr_variables = 0;
	*size = rq.size;
	return add_variable(f->regions, rq);
}

static u64 some_run_queue(struct finder *f)
{
	u64 rq = get(f, f->kmem->task, "task_struct", "se.cfs_rq.rq"), offsets;

	if (rq)
		return rq;

	/* Without CONFIG_FAIR_GROUP_SCHED */
	rq = f->kmem->symbol(f->kmem, "runqueues");
	offsets = rq ? f->kmem->symbol(f->kmem, "__per_cpu_offset") : 0;
	return offsets ? rq + lock_kmem__u64(f->kmem, offsets) : 0;
}

static int find_cpus(struct finder *f)
{
	u64 known = some_run_queue(f);
	int nr = libbpf_num_possible_cpus(), known_cpu = get_int(f, known, "rq", "cpu"), err;
	u32 rq_offset = 0, size = 0;

	if (known_cpu < 0)
		return 0;
	known -= f->kmem->percpu_anchor(f->kmem, known_cpu);

	err = add_percpu_variables(f, &rq_offset, &size);
	for (int cpu = 0; !err && cpu < nr; cpu++) {
		u64 rq = known + f->kmem->percpu_anchor(f->kmem, cpu);

		if (get_int(f, rq, "rq", "cpu") == cpu)
			err = add_region(f->regions, (struct lock_name_region){
				rq - rq_offset, size, LOCK_AREA_PERCPU, cpu });
	}
	return err;
}

/* The first node among @nodes, an array of pointers to a @type with the node at @path. */
static u64 first_node(struct finder *f, u64 nodes, const char *type, const char *path)
{
	for (int id = 0; nodes && id < MAX_NODES; id++) {
		u64 node = lock_kmem__u64(f->kmem, nodes + id * sizeof(u64));

		if (type)
			node = get(f, node, type, path);
		if (get_int(f, node, "pglist_data", "node_id") == id)
			return node;
	}
	return 0;
}

static u64 symbol(struct finder *f, const char *name)
{
	return f->kmem->symbol(f->kmem, name) ?: lock_exports__address(f->kmem, f->types, name);
}

static u64 some_node(struct finder *f)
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
static int find_nodes(struct finder *f)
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
		u64 node = get(f, refs, "zoneref", "zone.zone_pgdat"), start;
		int id = get_int(f, node, "pglist_data", "node_id");

		if (id < 0)
			break;
		if (has_region(f->regions, node))
			continue;
		if (add_region(f->regions, (struct lock_name_region){
				node, variable.size, LOCK_AREA_NODE, id }))
			return -ENOMEM;

		start = get(f, node, "pglist_data", "node_start_pfn");
		first = min(first, start);
		last = max(last, start + get(f, node, "pglist_data", "node_spanned_pages"));
	}
	if (!last)
		return 0;

	f->regions->pages = last - first;
	return add_variable(f->regions, variable);
}

static int by_address(const void *a, const void *b)
{
	const struct lock_name_region *x = a, *y = b;

	return (x->start > y->start) - (x->start < y->start);
}

int lock_regions__find(struct lock_regions *regions, struct lock_kmem *kmem,
		       struct kbtf *types)
{
	struct finder f = { regions, kmem, types };
	int err = find_cpus(&f) ?: find_nodes(&f);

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
