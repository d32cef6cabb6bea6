// SPDX-License-Identifier: GPL-2.0
/* The per-CPU areas and their variables, found from a run queue and not from symbols. */
#include <errno.h>
#include <string.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <linux/kernel.h>
#include "util/lock/names/kmem.h"
#include "util/lock/names/members.h"
#include "util/lock/names/regions.h"

#define MAX_MODULE_RESERVE	(256U << 10)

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
static int add_module_variables(struct lock_finder *f, u32 rq_offset, u32 *size)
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
			if (lock_regions__add_variable(f->regions, variable))
				return -ENOMEM;
		}
	}
	return 0;
}

/* Add the per-CPU variables; set @rq_offset to where the run queue is among their @size bytes. */
static int add_percpu_variables(struct lock_finder *f, u32 *rq_offset, u32 *size)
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

		if (lock_regions__add_variable(f->regions, variable))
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
	return lock_regions__add_variable(f->regions, rq);
}

static u64 some_run_queue(struct lock_finder *f)
{
	u64 rq = lock_finder__get(f, f->kmem->task, "task_struct", "se.cfs_rq.rq"), offsets;

	if (rq)
		return rq;

	/* Without CONFIG_FAIR_GROUP_SCHED */
	rq = f->kmem->symbol(f->kmem, "runqueues");
	offsets = rq ? f->kmem->symbol(f->kmem, "__per_cpu_offset") : 0;
	return offsets ? rq + lock_kmem__u64(f->kmem, offsets) : 0;
}

int lock_finder__cpus(struct lock_finder *f)
{
	u64 known = some_run_queue(f);
	int known_cpu = lock_finder__int(f, known, "rq", "cpu");
	int nr = libbpf_num_possible_cpus(), err;
	u32 rq_offset = 0, size = 0;

	if (known_cpu < 0)
		return 0;
	known -= f->kmem->percpu_anchor(f->kmem, known_cpu);

	err = add_percpu_variables(f, &rq_offset, &size);
	for (int cpu = 0; !err && cpu < nr; cpu++) {
		u64 rq = known + f->kmem->percpu_anchor(f->kmem, cpu);

		if (lock_finder__int(f, rq, "rq", "cpu") == cpu)
			err = lock_regions__add(f->regions, (struct lock_name_region){
				rq - rq_offset, size, LOCK_AREA_PERCPU, cpu });
	}
	return err;
}
