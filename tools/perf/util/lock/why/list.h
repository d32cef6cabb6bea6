/* SPDX-License-Identifier: GPL-2.0 */
/* The lists that --why adds to a profile. */
#ifndef PERF_UTIL_LOCK_WHY_LIST_H
#define PERF_UTIL_LOCK_WHY_LIST_H

struct profile_list_type;

/* The first four times add up to the life of the target's threads in the trace. */
enum lock_target_member {
	TARGET_CPU,
	TARGET_RUNNABLE,	/* on a run queue, or throttled */
	TARGET_BLOCKED,
	TARGET_IDLE,
	TARGET_SPIN,		/* a part of TARGET_CPU */
	TARGET_FUTEX_WAIT,	/* a part of TARGET_IDLE */
	TARGET_THREADS,
	TARGET_COMMAND,		/* it looks into TARGET_FUTEX_WAIT */
	TARGET_NR_MEMBERS,
};

/* Where a cause's waits differ in a name, it has the name with the most time. */
enum lock_cause_member {
	CAUSE_TYPE,
	CAUSE_LOCK,
	CAUSE_OBJECT,
	CAUSE_CALLER,
	CAUSE_TOTAL,		/* of the target's waiting */
	CAUSE_OWNER,
	CAUSE_OWNER_TID,	/* -1 if it is no task, or unknown */
	CAUSE_WHOLE,		/* the total of it and its siblings, those left out too */
	CAUSE_OBJECTS,
	CAUSE_THREAD,
	CAUSE_CGROUP,
	CAUSE_COUNT,
	CAUSE_PENDING,
	CAUSE_P99,		/* 0 if unknown */
	CAUSE_MAX,
	CAUSE_OWNERS,		/* threads with the owner's name, but for its digits */
	CAUSE_OWNER_TIME,	/* the part of CAUSE_TOTAL that those have caused */
	CAUSE_OWNER_CGROUP,
	CAUSE_CYCLE,		/* a cause that leads to this one waits for the same thing */
	CAUSE_COMMAND,
	CAUSE_NR_MEMBERS,
};

extern const struct profile_list_type lock_target_list;
extern const struct profile_list_type lock_cause_list;

#endif /* PERF_UTIL_LOCK_WHY_LIST_H */
