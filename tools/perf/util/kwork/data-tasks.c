// SPDX-License-Identifier: GPL-2.0
/* Each task's time off the CPU, from the sched_switch events in perf.data. */
#include <errno.h>
#include "util/kwork/data-tasks.h"
#include "util/profile/idmap.h"

int kwork_tasks__switch(struct hashmap *tasks, s32 prev, s32 next, u64 time_ns)
{
	struct kwork_task *task;

	if (hashmap__find(tasks, next, &task) && task->left_ns) {
		if (time_ns > task->left_ns)
			task->off_cpu_ns += time_ns - task->left_ns;
		task->left_ns = 0;
	}

	/* All idle tasks have the tid 0, and nothing that runs on top of one sleeps. */
	if (!prev)
		return 0;
	task = idmap__findnew(tasks, prev, sizeof(*task));
	if (!task)
		return -ENOMEM;
	task->left_ns = time_ns;
	task->switches++;
	return 0;
}

struct kwork_task kwork_tasks__find(struct hashmap *tasks, s32 tid)
{
	struct kwork_task *task;

	return hashmap__find(tasks, tid, &task) ? *task : (struct kwork_task){};
}
