// SPDX-License-Identifier: GPL-2.0
/* Ask the running kernel's BTF what the programs have to be told before they are loaded. */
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

static bool has_member(const struct btf *btf, const char *name, const char *member)
{
	int id = btf ? btf__find_by_name_kind(btf, name, BTF_KIND_STRUCT) : 0;
	const struct btf_type *type = id > 0 ? btf__type_by_id(btf, id) : NULL;

	for (unsigned int i = 0; type && i < btf_vlen(type); i++) {
		if (!strcmp(btf__name_by_offset(btf, btf_members(type)[i].name_off), member))
			return true;
	}
	return false;
}

/* The offset of a variable in each CPU's area, or -1. */
static s64 percpu_offset(const struct btf *btf, const char *name)
{
	int id = btf ? btf__find_by_name_kind(btf, ".data..percpu", BTF_KIND_DATASEC) : 0;
	const struct btf_type *section = id > 0 ? btf__type_by_id(btf, id) : NULL;

	for (unsigned int i = 0; section && i < btf_vlen(section); i++) {
		const struct btf_var_secinfo *var = &btf_var_secinfos(section)[i];

		if (!strcmp(btf__name_by_offset(btf, btf__type_by_id(btf, var->type)->name_off),
			    name))
			return var->offset;
	}
	return -1;
}

bool profile_bpf__has_member(const char *name, const char *member)
{
	struct btf *btf = btf__load_vmlinux_btf();
	bool found = has_member(btf, name, member);

	btf__free(btf);
	return found;
}

/* BPF can name a variable only with CONFIG_KALLSYMS_ALL, but a task leads to its run queue. */
void profile_bpf__find_preempt_count(struct profile_config *config)
{
	struct btf *btf = btf__load_vmlinux_btf();
	s64 rq = percpu_offset(btf, "runqueues");
	s64 count = percpu_offset(btf, "pcpu_hot");
	bool moved = percpu_offset(btf, "local_interrupt_disable_state") >= 0;

	if (count < 0)
		count = percpu_offset(btf, "__preempt_count");
	if (rq >= 0 && count >= 0 && has_member(btf, "sched_entity", "cfs_rq")) {
		config->preempt_offset = count - rq;
		config->interrupt_bits = SOFTIRQ_BIT | (moved ? MOVED_HARDIRQ_BITS : HARDIRQ_BITS);
	}
	btf__free(btf);
}
