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
	STUCK_NR_MEMBERS,
};

/* The state of an owner that is unknown because readers hold the lock. */
#define STUCK_READERS	"readers"

extern const struct profile_list_type lock_stuck_list;
extern const struct profile_list_type lock_deadlock_list;

#endif /* PERF_UTIL_LOCK_STUCK_LIST_H */
