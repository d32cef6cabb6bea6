/* SPDX-License-Identifier: GPL-2.0 */
/* The keys, fields and columns of perf kwork report and latency. */
#ifndef PERF_UTIL_KWORK_SCHEMA_H
#define PERF_UTIL_KWORK_SCHEMA_H

#include "util/profile/schema.h"

enum kwork_key_id {
	KWORK_KEY_QUEUER_CGROUP,
	KWORK_KEY_QUEUER,
	KWORK_KEY_QUEUE_STACK,
	KWORK_KEY_WORKQUEUE,
	KWORK_KEY_NAME,
	KWORK_KEY_ITEM,
	KWORK_KEY_CPU,
	KWORK_NR_KEYS,
};

enum kwork_member {
	KWORK_M_NAME,
	KWORK_M_CLASS,
	KWORK_M_CPU,		/* where it started; -1 while it waits for any CPU */
	KWORK_M_WORKQUEUE,
	KWORK_M_QUEUER,
	KWORK_M_QUEUER_PID,	/* -1 if there is none */
	KWORK_M_QUEUE_STACK,
	KWORK_M_ITEM,
	KWORK_M_QUEUER_CGROUP,
	KWORK_NR_MEMBERS,
};

/* Indexes of profile_stat.part_ns[]. */
enum kwork_time {
	KWORK_TIME_THROTTLED,	/* latency: held back by the workqueue's max_active */
	KWORK_TIME_NET,		/* report: the runtime without the work nested in it */
	KWORK_TIME_CPU,		/* report: the runtime without sleeps and preemption */
	KWORK_NR_TIMES,
};

enum kwork_pending_member {
	KWORK_P_NAME,
	KWORK_P_CLASS,
	KWORK_P_STATE,
	KWORK_P_AGE,
	KWORK_P_CPU,
	KWORK_P_TID,		/* -1 unless it is running */
	KWORK_P_ITEM,
	KWORK_P_OLDER,		/* than the trace, so its age is a lower bound */
	KWORK_P_WORKERS,	/* if so: what the workers of its pool are doing */
	KWORK_NR_PENDING_MEMBERS,
};

extern const struct profile_list_type kwork_pending_list;
extern const struct profile_schema kwork_report_schema;
extern const struct profile_schema kwork_latency_schema;

#endif /* PERF_UTIL_KWORK_SCHEMA_H */
