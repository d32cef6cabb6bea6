// SPDX-License-Identifier: GPL-2.0
/* Probing the running kernel for perf kwork: preemption and tracefs. */
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <linux/membarrier.h>
#include <linux/types.h>
#include "util/kwork/host.h"
#include "util/profile/source/bpf/btf.h"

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

bool kwork_host__has_task_rq(void)
{
	return profile_bpf__has_member("sched_entity", "cfs_rq");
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
	return profile_bpf__has_member("srcu_struct", "srcu_reader_flavor");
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
