// SPDX-License-Identifier: GPL-2.0
/* Ask the running kernel's BTF what the programs have to be told before they are loaded. */
#include <stdio.h>
#include <string.h>
#include <bpf/btf.h>
#include <linux/types.h>
#include "util/bpf_skel/profile/maps.h"
#include "util/profile/source/bpf/btf.h"

/* In the preempt count: a softirq is being served; the counts of hard interrupts and NMIs. */
#define SOFTIRQ_BIT		0x00000100
#define HARDIRQ_BITS		0x00ff0000
/* Where local_interrupt_disable() exists, its count has taken their place. */
#define MOVED_HARDIRQ_BITS	0x7f000000

static struct btf *kernel_btf;

struct btf *profile_bpf__btf(void)
{
	if (!kernel_btf)
		kernel_btf = btf__load_vmlinux_btf();
	return kernel_btf;
}

void profile_bpf__drop_btf(void)
{
	btf__free(kernel_btf);
	kernel_btf = NULL;
}

/* The id of a type, or 0. */
static u32 find_type(const char *name, u32 kind)
{
	const struct btf *btf = profile_bpf__btf();
	int id = btf ? btf__find_by_name_kind(btf, name, kind) : 0;

	return id > 0 ? id : 0;
}

bool profile_bpf__has_tracepoint(const char *name)
{
	char type[128];

	snprintf(type, sizeof(type), "btf_trace_%s", name);
	return find_type(type, BTF_KIND_TYPEDEF);
}

u32 profile_bpf__word_type(void)
{
	if (!find_type("bpf_rdonly_cast", BTF_KIND_FUNC))
		return 0;
	return find_type("timespec64", BTF_KIND_STRUCT);
}

bool profile_bpf__has_member(const char *name, const char *member)
{
	const struct btf *btf = profile_bpf__btf();
	u32 id = find_type(name, BTF_KIND_STRUCT);
	const struct btf_type *type = id ? btf__type_by_id(btf, id) : NULL;

	for (unsigned int i = 0; type && i < btf_vlen(type); i++) {
		if (!strcmp(btf__name_by_offset(btf, btf_members(type)[i].name_off), member))
			return true;
	}
	return false;
}

/* The offset of a variable in each CPU's area, or -1. */
static s64 percpu_offset(const char *name)
{
	const struct btf *btf = profile_bpf__btf();
	u32 id = find_type(".data..percpu", BTF_KIND_DATASEC);
	const struct btf_type *section = id ? btf__type_by_id(btf, id) : NULL;

	for (unsigned int i = 0; section && i < btf_vlen(section); i++) {
		const struct btf_var_secinfo *var = &btf_var_secinfos(section)[i];

		if (!strcmp(btf__name_by_offset(btf, btf__type_by_id(btf, var->type)->name_off),
			    name))
			return var->offset;
	}
	return -1;
}

/* BPF can name a variable only with CONFIG_KALLSYMS_ALL, but a task leads to its run queue. */
void profile_bpf__find_preempt_count(struct profile_config *config)
{
	s64 rq = percpu_offset("runqueues");
	s64 count = percpu_offset("pcpu_hot");
	bool moved = percpu_offset("local_interrupt_disable_state") >= 0;

	if (count < 0)
		count = percpu_offset("__preempt_count");
	if (rq >= 0 && count >= 0 && profile_bpf__has_member("sched_entity", "cfs_rq")) {
		config->preempt_offset = count - rq;
		config->interrupt_bits = SOFTIRQ_BIT | (moved ? MOVED_HARDIRQ_BITS : HARDIRQ_BITS);
	}
}
