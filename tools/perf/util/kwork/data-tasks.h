/* SPDX-License-Identifier: GPL-2.0 */
/* Each task's time off the CPU, from the sched_switch events in perf.data. */
#ifndef PERF_UTIL_KWORK_DATA_TASKS_H
#define PERF_UTIL_KWORK_DATA_TASKS_H

#include <linux/types.h>

struct hashmap;

struct kwork_task {
	u64	off_cpu_ns;
	u64	left_ns;	/* when it left the CPU; 0 while it runs */
	u32	switches;
};

/* @tasks is an idmap by tid.  Returns 0 or -ENOMEM. */
int kwork_tasks__switch(struct hashmap *tasks, s32 prev, s32 next, u64 time_ns);
/* All zeros for a task that has not left the CPU yet. */
struct kwork_task kwork_tasks__find(struct hashmap *tasks, s32 tid);

#endif /* PERF_UTIL_KWORK_DATA_TASKS_H */
