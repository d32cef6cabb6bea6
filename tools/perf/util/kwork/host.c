// SPDX-License-Identifier: GPL-2.0
/* Probing the running kernel for perf kwork: preemption, tracefs and the preempt count. */
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <bpf/btf.h>
#include <linux/membarrier.h>
#include <linux/types.h>
#include "util/bpf_skel/kwork/maps.h"
#include "util/kwork/host.h"

/* The tools' copy of the x86 headers lacks it. */
#if defined(__x86_64__) && !defined(__NR_membarrier)
#define __NR_membarrier	324
#elif defined(__i386__) && !defined(__NR_membarrier)
#define __NR_membarrier	375
#endif

#define START_ID	"events/workqueue/workqueue_execute_start/id"

#define GRACE_US	50000
/* For the RCU callbacks that follow a grace period, and for the work that they queue */
#define SETTLE_US	10000

/* In the preempt count: a softirq is being served; the counts of hard interrupts and NMIs. */
#define SOFTIRQ_BIT		0x00000100
#define HARDIRQ_BITS		0x00ff0000
/* Where local_interrupt_disable() exists, its count has taken their place. */
#define MOVED_HARDIRQ_BITS	0x7f000000

static bool kwork_host__has_member(const struct btf *btf, const char *name, const char *member)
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
static s64 kwork_host__percpu_offset(const struct btf *btf, const char *name)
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

bool kwork_host__has_task_rq(void)
{
	struct btf *btf = btf__load_vmlinux_btf();
	bool found = kwork_host__has_member(btf, "sched_entity", "cfs_rq");

	btf__free(btf);
	return found;
}

/* BPF can name a variable only with CONFIG_KALLSYMS_ALL, but a task leads to its run queue. */
void kwork_host__find_preempt_count(struct kwork_config *config)
{
	struct btf *btf = btf__load_vmlinux_btf();
	s64 rq = kwork_host__percpu_offset(btf, "runqueues");
	s64 count = kwork_host__percpu_offset(btf, "pcpu_hot");
	bool moved = kwork_host__percpu_offset(btf, "local_interrupt_disable_state") >= 0;

	if (count < 0)
		count = kwork_host__percpu_offset(btf, "__preempt_count");
	if (rq >= 0 && count >= 0 && kwork_host__has_member(btf, "sched_entity", "cfs_rq")) {
		config->preempt_offset = count - rq;
		config->interrupt_bits = SOFTIRQ_BIT | (moved ? MOVED_HARDIRQ_BITS : HARDIRQ_BITS);
	}
	btf__free(btf);
}

static bool kwork_host__booted_without_preemption(void)
{
	char *line = NULL;
	size_t len;
	bool without = !filename__read_str("/proc/cmdline", &line, &len) && line &&
		       (memmem(line, len, "preempt=none", strlen("preempt=none")) ||
			memmem(line, len, "preempt=voluntary", strlen("preempt=voluntary")));

	free(line);
	return without;
}

/*
 * Tracepoints used to turn preemption off.  They now rely on fast SRCU, for
 * which an srcu_struct has to say that it is of that flavor.
 */
static bool kwork_host__has_fast_srcu(void)
{
	struct btf *btf = btf__load_vmlinux_btf();
	bool found = kwork_host__has_member(btf, "srcu_struct", "srcu_reader_flavor");

	btf__free(btf);
	return found;
}

bool kwork_host__preempts_programs(void)
{
	struct utsname uts;

	return !uname(&uts) && strstr(uts.version, "PREEMPT") &&
	       !kwork_host__booted_without_preemption() && kwork_host__has_fast_srcu();
}

/* libbpf looks in these two places. */
bool kwork_host__has_tracefs(void)
{
	return !access("/sys/kernel/tracing/" START_ID, R_OK) ||
	       !access("/sys/kernel/debug/tracing/" START_ID, R_OK);
}

/* This fails on a machine with nohz_full CPUs, and would return at once on a single CPU. */
static bool kwork_host__wait_for_rcu(void)
{
	return sysconf(_SC_NPROCESSORS_ONLN) > 1 &&
	       !syscall(__NR_membarrier, MEMBARRIER_CMD_GLOBAL, 0, 0);
}

void kwork_host__settle(void)
{
	/* A callback may have joined the grace period after the one that was under way. */
	for (int i = 0; i < 2; i++) {
		if (!kwork_host__wait_for_rcu())
			usleep(GRACE_US);
	}
	usleep(SETTLE_US);
}
