/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The state of the perf.data source, and the functions that its files share.  Those that
 * can fail return a negative errno.
 */
#ifndef PERF_UTIL_LOCK_DATA_H
#define PERF_UTIL_LOCK_DATA_H

#include <stdbool.h>
#include <linux/compiler.h>
#include <linux/types.h>
#include "util/bpf_skel/lock/owner/split.h"
#include "util/lock/options.h"
#include "util/lock/rows.h"
#include "util/lock/work.h"
#include "util/profile/idmap.h"
#include "util/profile/source/data/reader.h"

struct lock_blocked_data;
struct lock_named_key;

#define LOCK_BLOCKED_NR_EVENTS	8

enum {
	LOCK_EVENT_BEGIN,
	LOCK_EVENT_END,
	LOCK_EVENT_RELEASE,
	LOCK_EVENT_WORK,
	LOCK_EVENT_BLOCKED = LOCK_EVENT_WORK + LOCK_WORK_NR_EVENTS,
	LOCK_NR_EVENTS = LOCK_EVENT_BLOCKED + LOCK_BLOCKED_NR_EVENTS,
};

struct lock_data {
	struct profile_data_source source;
	struct lock_opts	*opts;
	struct profile_run	*run;
	struct data_reader	*reader;
	struct lock_rows	rows;
	struct lock_work_data	*work;
	struct lock_blocked_data *blocked;

	/* idmaps, which own their values */
	struct hashmap		spins;		/* by CPU */
	struct hashmap		waits;		/* by thread and depth */
	struct hashmap		histories;	/* by lock */
	struct hashmap		stacks;		/* see profile/source/data/stacks.h */

	struct lock_named_key	*name_cache;	/* the names of recent keys */
	u64			lost[LOCK_NR_LOST];
	bool			saw_spinlock;	/* a waiter has taken one, with owners */
	bool			saw_spinlock_release;
	bool			lacks_owners;	/* a wait needed one, but there are no releases */
	bool			lacks_cpus;	/* it was recorded with -C */
};

/* A wait that may sleep, as lock_data.waits holds it */
struct lock_sleep {
	struct lock_wait	wait;
	struct lock_baseline	baseline;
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

/* lock/data-waiter.c */
/* Refuse the keys and filters that the recording cannot serve. */
int lock_data__check(const struct lock_opts *opts, struct data_reader *reader);
/* Returns 1 if the wait that @sample begins is to be timed, else 0. */
int lock_data__selects(struct lock_data *lock, const struct data_sample *sample);
int lock_data__describe(struct lock_data *lock, const struct data_sample *sample,
			struct lock_key *key);
/* The parts of those two that depend on the task alone */
bool lock_data__selects_task(struct lock_data *lock, const struct data_sample *sample);
int lock_data__describe_task(struct lock_data *lock, const struct data_sample *sample,
			     struct lock_key *key);
/* Store the user stack of @sample, and put its id into @id. */
int lock_data__ustack(struct lock_data *lock, const struct data_sample *sample, __u64 *id);

/* lock/data-rows.c */
int lock_data__init_rows(struct lock_data *lock);
void lock_data__exit_rows(struct lock_data *lock);
/* Empty the cache of named keys: the profile is about to free the texts that it points to. */
void lock_data__forget_names(struct lock_data *lock);
/* Put the name of a thread into the two words at @comm. */
void lock_data__comm(struct lock_data *lock, s32 pid, s32 tid, __u64 *comm);
/* Add one event, or only its being pending, to the tables that @key belongs in. */
int lock_data__add(struct lock_data *lock, const struct lock_key *key,
		   const struct profile_stat *stat);
/* Fill in @stat for the @ns of @wait that begin at @from_ns.  Its count stays 0. */
void lock_data__stat(const struct lock_wait *wait, u64 from_ns, u64 ns, const u64 *part_ns,
		     struct profile_stat *stat);

/* lock/owner/data.c */
/* Fill in @process and @ustack, as in struct lock_holder, for the task of @sample. */
int lock_data__holder(struct lock_data *lock, const struct data_sample *sample, __u64 *process,
		      __u64 *ustack);
int lock_data__join(struct lock_data *lock, struct lock_wait *wait,
		    const struct data_sample *begin);
void lock_data__leave(struct lock_data *lock, struct lock_wait *wait);
int lock_data__release(struct lock_data *lock, const struct data_sample *sample);
/* Split @outcome among the owners, and set its hold time. */
int lock_data__share(struct lock_data *lock, struct lock_outcome *outcome);
/* Add @stat, of a whole @wait that has no history, under an unknown owner. */
int lock_data__share_unknown(struct lock_data *lock, const struct lock_wait *wait,
			     const struct profile_stat *stat);
/* Say in @profile if owners are inexact. */
int lock_data__note_owners(struct lock_data *lock, struct profile *profile);
/* Note @wait as pending under the lock's present owner. */
int lock_data__share_pending(struct lock_data *lock, const struct lock_wait *wait,
			     const struct profile_stat *stat);

/* lock/blocked/data.c, which does nothing unless -Y selects a blocked wait */
/* Add the scheduler's events to the LOCK_NR_EVENTS @events of @client. */
void lock_blocked_data__add_events(const struct lock_data *lock, struct data_client *client,
				   struct data_event *events);
/* In the client's begin() */
int lock_blocked_data__init(struct lock_data *lock);
void lock_blocked_data__exit(struct lock_data *lock);
/* For every contention_begin and contention_end, whether or not the filters select it */
int lock_blocked_data__contention(struct lock_data *lock, const struct data_sample *sample);
void lock_blocked_data__lost(struct lock_data *lock);
/* End an interval at @now, and note the open waits; end the recording, and count them. */
int lock_blocked_data__boundary(struct lock_data *lock, struct profile *profile, u64 now);
int lock_blocked_data__end(struct lock_data *lock);

/* lock/blocked/data-notes.c: @seen has a bit for each type in @profile. */
int lock_blocked_data__note(struct lock_data *lock, struct profile *profile, u64 seen,
			    bool has_futexes, bool lacks_events);

#endif /* PERF_UTIL_LOCK_DATA_H */
