/* SPDX-License-Identifier: GPL-2.0 */
/* What perf kwork has to know of the running kernel before it traces. */
#ifndef PERF_UTIL_KWORK_HOST_H
#define PERF_UTIL_KWORK_HOST_H

#include <stdbool.h>

/* Whether a program on a raw tracepoint can be preempted. */
bool kwork_host__preempts_programs(void);
bool kwork_host__has_tracefs(void);
/* Whether a task points to its run queue, as with CONFIG_FAIR_GROUP_SCHED. */
bool kwork_host__has_task_rq(void);

/* Wait until the kernel has freed what libbpf made to probe it, which takes work items. */
void kwork_host__settle(void);

#endif /* PERF_UTIL_KWORK_HOST_H */
