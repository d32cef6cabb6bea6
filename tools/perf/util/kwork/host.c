// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <bpf/btf.h>
#include <linux/membarrier.h>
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
	int id = btf ? btf__find_by_name_kind(btf, "srcu_struct", BTF_KIND_STRUCT) : 0;
	const struct btf_type *type = id > 0 ? btf__type_by_id(btf, id) : NULL;
	bool found = false;

	for (unsigned int i = 0; type && i < btf_vlen(type); i++)
		found |= !strcmp(btf__name_by_offset(btf, btf_members(type)[i].name_off),
				 "srcu_reader_flavor");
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
