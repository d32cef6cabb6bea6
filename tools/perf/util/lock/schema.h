/* SPDX-License-Identifier: GPL-2.0 */
/* The keys, fields and columns of perf lock contention. */
#ifndef PERF_UTIL_LOCK_SCHEMA_H
#define PERF_UTIL_LOCK_SCHEMA_H

#include "util/profile/schema.h"

enum lock_key_id {
	LOCK_KEY_CALLER,
	LOCK_KEY_TYPE,
	LOCK_KEY_STACK,
	LOCK_KEY_USTACK,
	LOCK_KEY_ADDR,
	LOCK_KEY_LOCK,
	LOCK_KEY_OBJECT,
	LOCK_KEY_THREAD,
	LOCK_KEY_PROCESS,
	LOCK_KEY_CGROUP,
	LOCK_KEY_CPU,
	LOCK_KEY_OWNER,
	LOCK_KEY_OWNER_STACK,
	LOCK_KEY_WORK,
	LOCK_KEY_OWNER_PROCESS,
	LOCK_KEY_OWNER_CGROUP,
	LOCK_KEY_OWNER_USTACK,
	LOCK_NR_KEYS,
};

#define LOCK_KEY(name)		PROFILE_KEY(LOCK_KEY_##name)
#define LOCK_USTACK_KEYS	(LOCK_KEY(USTACK) | LOCK_KEY(OWNER_USTACK))
#define LOCK_OWNER_STACK_KEYS	(LOCK_KEY(OWNER_STACK) | LOCK_KEY(OWNER_USTACK))
#define LOCK_OWNER_KEYS		(LOCK_KEY(OWNER) | LOCK_KEY(OWNER_PROCESS) | \
				 LOCK_KEY(OWNER_CGROUP) | LOCK_OWNER_STACK_KEYS)

enum lock_member {
	LOCK_M_TYPE,		/* "rwsem:W" */
	LOCK_M_CALLER,
	LOCK_M_STACK,		/* starts at the caller */
	LOCK_M_USTACK,
	LOCK_M_ADDR,
	LOCK_M_SYMBOL,		/* with addr: "&task_struct", "rq_lock" or "" */
	LOCK_M_KIND,		/* with addr: "rwsem" */
	LOCK_M_LOCK,
	LOCK_M_OBJECT,
	LOCK_M_THREAD,
	LOCK_M_TID,
	LOCK_M_PROCESS,
	LOCK_M_PID,
	LOCK_M_CGROUP,
	LOCK_M_CPU,
	LOCK_M_OWNER,
	LOCK_M_OWNER_TID,	/* -1 if unknown */
	LOCK_M_OWNER_STACK,
	LOCK_M_WORK,
	LOCK_M_OWNER_PROCESS,
	LOCK_M_OWNER_PID,	/* -1 if unknown */
	LOCK_M_OWNER_CGROUP,
	LOCK_M_OWNER_USTACK,
	LOCK_NR_MEMBERS,
};

/* Indexes of profile_stat.part_ns[]. */
enum lock_time {
	LOCK_TIME_SPIN,
	LOCK_TIME_SLEEP,
	LOCK_TIME_HIDDEN_SPIN,	/* spinning that no tracepoint reports, estimated from samples */
	LOCK_TIME_HOLD,
	LOCK_NR_TIMES,
};

extern const struct profile_schema lock_schema;

#endif /* PERF_UTIL_LOCK_SCHEMA_H */
