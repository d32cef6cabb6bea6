/* SPDX-License-Identifier: GPL-2.0 */
/* Which tasks of a snapshot are likely to hold a rwsem for reading. */
#ifndef PERF_UTIL_LOCK_STUCK_READERS_H
#define PERF_UTIL_LOCK_STUCK_READERS_H

#include "util/lock/stuck/snapshot.h"

struct ksyms;

struct stuck_readers {
	u64			nr_holders;	/* as the lock counts them */
	size_t			nr;		/* of those, the ones that were singled out */
	const struct stuck_task	*tasks[];
};

/* The caller frees the result.  NULL if out of memory. */
struct stuck_readers *stuck_readers__find(const struct stuck_snapshot *snapshot,
					  struct ksyms *ksyms, u64 lock,
					  const struct lock_stuck_details *details);

#endif /* PERF_UTIL_LOCK_STUCK_READERS_H */
