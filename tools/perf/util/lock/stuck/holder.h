/* SPDX-License-Identifier: GPL-2.0 */
/* Which task of a snapshot holds a futex lock or a file lock. */
#ifndef PERF_UTIL_LOCK_STUCK_HOLDER_H
#define PERF_UTIL_LOCK_STUCK_HOLDER_H

#include "util/lock/stuck/snapshot.h"

/* The holder of the lock that @waiter waits for, or NULL.  Sets *@likely if it is not certain. */
const struct stuck_task *stuck_holder__find(const struct stuck_snapshot *snapshot,
					    const struct stuck_task *waiter, bool *likely);

#endif /* PERF_UTIL_LOCK_STUCK_HOLDER_H */
