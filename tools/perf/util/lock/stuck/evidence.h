/* SPDX-License-Identifier: GPL-2.0 */
/* Which tasks of a snapshot sleep in a wait for a lock, and for which lock. */
#ifndef PERF_UTIL_LOCK_STUCK_EVIDENCE_H
#define PERF_UTIL_LOCK_STUCK_EVIDENCE_H

#include "util/lock/stuck/snapshot.h"

struct ksyms;

/* Returns how many frames at the start of @ips belong to the locking code. */
typedef unsigned int (*stuck_frames_fn)(struct ksyms *ksyms, const u64 *ips, unsigned int nr);

/* Fill in the wait of each task, and drop the locking code from the stacks of the waiters. */
int stuck_snapshot__find_waits(struct stuck_snapshot *snapshot, struct stuck_probe *probe,
			       struct ksyms *ksyms, stuck_frames_fn lock_frames);

/* Does the call chain of @task have a function whose name starts with @prefix? */
bool stuck_task__calls_through(const struct stuck_task *task, struct ksyms *ksyms,
			       const char *prefix);

#endif /* PERF_UTIL_LOCK_STUCK_EVIDENCE_H */
