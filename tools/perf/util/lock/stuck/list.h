/* SPDX-License-Identifier: GPL-2.0 */
/* The lists that --stuck adds to a profile. */
#ifndef PERF_UTIL_LOCK_STUCK_LIST_H
#define PERF_UTIL_LOCK_STUCK_LIST_H

struct profile_list_type;

enum lock_stuck_member {
	STUCK_THREAD,
	STUCK_TID,
	STUCK_LOCK,
	STUCK_TYPE,
	STUCK_AGE,
	STUCK_BEFORE_TRACE,
	STUCK_STACK,
	STUCK_OWNER,
	STUCK_OWNER_TID,	/* -1 if unknown */
	STUCK_OWNER_STACK,
	STUCK_OWNER_STATE,
	STUCK_ADDR,		/* 0 if unknown */
	STUCK_OBJECT,
	STUCK_AGE_IS_BOUND,	/* the wait may be older */
	STUCK_INFERRED,		/* the lock's name rests on the waiter's stack */
	STUCK_OWNER_IS_LIKELY,
	STUCK_READERS_NAMES,	/* the likely ones: "cat (7), ls (9)" */
	STUCK_READERS_TIDS,
	STUCK_NR_MEMBERS,
};

/* In place of its state, why an owner is unknown */
#define STUCK_READERS		"readers"	/* they hold the lock */
#define STUCK_FROZEN		"frozen"	/* the lock is a frozen file system's */
#define STUCK_EXITED		"exited"	/* the lock names a task that is gone */
#define STUCK_UNRECORDED	"unrecorded"	/* what the task sleeps on has no owner field */

extern const struct profile_list_type lock_stuck_list;
extern const struct profile_list_type lock_deadlock_list;

#endif /* PERF_UTIL_LOCK_STUCK_LIST_H */
