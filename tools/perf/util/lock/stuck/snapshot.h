/* SPDX-License-Identifier: GPL-2.0 */
/* All tasks at one moment, and the lock that each waits for. */
#ifndef PERF_UTIL_LOCK_STUCK_SNAPSHOT_H
#define PERF_UTIL_LOCK_STUCK_SNAPSHOT_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>
#include "util/bpf_skel/lock/stuck.h"
#include "util/hashmap.h"
#include "util/strbuf.h"

struct lock_name_config;
struct stuck_probe;

struct stuck_task {
	const struct lock_stuck_task	*seen;
	const u64			*frames;
	unsigned int			nr_frames;
	const u64			*words;

	/* From stuck_snapshot__find_waits(). */
	bool				waits;		/* for a kernel lock */
	u32				blocked;	/* else its enum lock_wait_type, or 0 */
	bool				type_known;
	u32				flags;
	u64				lock;		/* 0 if not known */
	/* One task for all on a headless wait list */
	const struct stuck_task		*ring;
};

struct stuck_snapshot {
	struct stuck_task	*tasks;
	size_t			nr;
	struct strbuf		records;
	/* By tid, and by the addresses of task and waiter: they cannot collide. */
	struct hashmap		index;
};

/* What a BPF program can look up for an address.  The answer is another address, or 0. */
enum stuck_question {
	STUCK_ASK_OWNER,	/* the task that holds this lock, or LOCK_STUCK_READERS */
	STUCK_ASK_LOCK,		/* the lock whose list of waiters has this head */
	STUCK_ASK_FIRST,	/* the first waiter that this lock points to */
	STUCK_ASK_DRAINER,	/* the task that waits for this lock's readers to leave */
};

/* The loaded programs.  Functions that fail say why, and return NULL or a negative errno. */
struct stuck_probe *stuck_probe__new(const struct lock_name_config *layout);
void stuck_probe__delete(struct stuck_probe *probe);
int stuck_probe__ask(struct stuck_probe *probe, enum stuck_question question, u64 addr, u32 flags,
		     u64 *answer);
int stuck_probe__details(struct stuck_probe *probe, u64 addr, u32 flags,
			 struct lock_stuck_details *details);

/* Call stuck_snapshot__exit() even if it fails. */
int stuck_snapshot__take(struct stuck_snapshot *snapshot, struct stuck_probe *probe);
void stuck_snapshot__exit(struct stuck_snapshot *snapshot);
struct stuck_task *stuck_snapshot__find(const struct stuck_snapshot *snapshot, u64 tid_or_address);

#endif /* PERF_UTIL_LOCK_STUCK_SNAPSHOT_H */
