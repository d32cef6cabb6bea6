/* SPDX-License-Identifier: GPL-2.0 */
/* The perf.data source's state, and its parts.  What fails returns a negative errno. */
#ifndef PERF_UTIL_LOCK_REPLAY_H
#define PERF_UTIL_LOCK_REPLAY_H

#include <stdbool.h>
#include <linux/compiler.h>
#include <linux/types.h>
#include "util/bpf_skel/lock_split.h"
#include "util/collect/idmap.h"
#include "util/collect/replay.h"
#include "util/lock/options.h"
#include "util/lock/rows.h"
#include "util/lock/work.h"

struct lock_memo;

enum {
	LOCK_EVENT_BEGIN,
	LOCK_EVENT_END,
	LOCK_EVENT_RELEASE,
	LOCK_EVENT_WORK,
	LOCK_NR_EVENTS = LOCK_EVENT_WORK + LOCK_WORK_NR_EVENTS,
};

struct lock_replay {
	struct profile_replayer	replayer;
	struct lock_opts	*opts;
	struct profile_run	*run;
	struct replay		*replay;
	struct lock_rows	rows;
	struct lock_work_replay	*work;

	/* From a number to an allocation of its own */
	struct hashmap		spins;		/* by CPU */
	struct hashmap		waits;		/* by thread and depth */
	struct hashmap		histories;	/* by lock */
	struct hashmap		stacks;		/* by id */

	struct lock_memo	*memos;		/* the names of recent keys */
	u64			lost[LOCK_NR_LOST];
	bool			saw_spinlock;	/* a waiter has taken one, with owners */
	bool			saw_spinlock_release;
	bool			lacks_cpus;	/* it was recorded with -C */
};

/* What lock_replay.waits holds */
struct lock_sleep {
	struct lock_wait	wait;
	struct lock_marks	marks;
};

/* A wait that has ended, or has been cut short */
struct lock_outcome {
	struct lock_wait	*wait;
	u64			end_ns;
	u64			ns;
	u64			part_ns[LOCK_NR_PARTS];
	bool			pending;
	bool			acquired;
};

/* replay-waiter.c */
/* Refuse the keys and filters that the recording cannot serve. */
int lock_replay__check(const struct lock_opts *opts, struct replay *replay);
/* Returns 1 if the wait that @sample begins is to be timed, else 0. */
int lock_replay__selects(struct lock_replay *lock, const struct replay_sample *sample);
int lock_replay__describe(struct lock_replay *lock, const struct replay_sample *sample,
			  struct lock_key *key);

/* replay-rows.c */
int lock_replay__init_rows(struct lock_replay *lock);
void lock_replay__exit_rows(struct lock_replay *lock);
/* Interned names are about to die. */
void lock_replay__forget_names(struct lock_replay *lock);
/* Keep @nr frames, and store their id, which is 0 if there are none. */
int lock_replay__save_stack(struct lock_replay *lock, const u64 *ips, unsigned int nr, __u64 *id);
/* Put the name of a thread into the two words at @comm. */
void lock_replay__comm(struct lock_replay *lock, s32 pid, s32 tid, __u64 *comm);
/* Add one event, or only its being pending, to the tables that @key belongs in. */
int lock_replay__add(struct lock_replay *lock, const struct lock_key *key,
		     const struct profile_stat *stat);
/* The stat of @ns of @wait from @from_ns on, not counted. */
void lock_replay__stat(const struct lock_wait *wait, u64 from_ns, u64 ns, const u64 *part_ns,
		       struct profile_stat *stat);

/* replay-owners.c */
int lock_replay__join(struct lock_replay *lock, struct lock_wait *wait, u64 now);
void lock_replay__leave(struct lock_replay *lock, struct lock_wait *wait);
int lock_replay__release(struct lock_replay *lock, const struct replay_sample *sample);
/* Split @outcome among the owners, and set its hold time. */
int lock_replay__share(struct lock_replay *lock, struct lock_outcome *outcome);
/* Say in @profile if owners are inexact. */
int lock_replay__note_owners(struct lock_replay *lock, struct profile *profile);
/* Note @wait as pending under the lock's present owner. */
int lock_replay__share_pending(struct lock_replay *lock, const struct lock_wait *wait);

#endif /* PERF_UTIL_LOCK_REPLAY_H */
