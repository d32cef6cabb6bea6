/* SPDX-License-Identifier: GPL-2.0 */
/* The state of the lock BPF source, and its parts.  What fails says why, and returns -errno. */
#ifndef PERF_UTIL_LOCK_BPF_H
#define PERF_UTIL_LOCK_BPF_H

#include "util/lock/options.h"
#include "util/lock/rows.h"
#include "util/lock/skel.h"
#include "util/profile/source/bpf/bpf.h"

/* The period of the samples of the CPU clock: about 997 Hz, out of step with any timer tick */
#define LOCK_SAMPLE_NS	1003009

struct lock_name;
struct usyms;

/* The samples of the tasks' states in the interval in progress */
struct lock_stalls {
	u64	since_ns;
	u64	due_ns;		/* of the next sample */
	u64	nr_samples;
};

struct lock_bpf {
	struct lock_opts		*opts;
	struct lock_contention_bpf	*skel;
	struct lock_config		*config;	/* in the skeleton's constants */
	struct profile_bpf		*bpf;
	struct ksyms			*ksyms;
	struct usyms			*usyms;
	u32				nr_polled;	/* rows that usyms knows of */
	struct lock_rows		rows;

	struct bpf_link			**samplers;
	unsigned int			nr_samplers;
	struct lock_stalls		stalls;

	u64				start_ns;	/* of the trace */
	u64				since_ns;	/* the previous interval's end */
	u64				end_ns;		/* of the interval being read */
	u64				skipped;	/* program runs, as last reported */
	u64				nr_lost;	/* in all intervals */
	u64				budget_ns[BLOCKED_NR_BUDGETS];	/* as reported */
	bool				lacks_waiters;
	bool				futex_unreachable;	/* in this interval */
	bool				spinlocks_silent;
	bool				lacks_samples;
	bool				sees_releases;
	bool				spinlock_releases_probed;
	const char			*spinlock_releases_lack;
};

/* Each part sets up the skeleton before it is loaded, then fills its maps. */
int lock_bpf__configure_filters(struct lock_bpf *lock);
int lock_bpf__fill_filters(struct lock_bpf *lock, pid_t workload);

void lock_bpf__configure_stacks(struct lock_bpf *lock);
void lock_bpf__fill_wrappers(struct lock_bpf *lock);
void lock_bpf__print_unwind_check(struct lock_bpf *lock);

void lock_bpf__configure_owners(struct lock_bpf *lock);
/* Note where the owners since the last call are unknown or inexact, and why. */
int lock_bpf__report_owners(struct lock_bpf *lock, struct profile *profile);
/* Record the waits that are parked on a history lock which no program has taken since. */
int lock_bpf__finish_parked(struct lock_bpf *lock);
void lock_bpf__configure_owner_stacks(struct lock_bpf *lock);
/* After the stop: take the stacks of the holders that are asleep. */
int lock_bpf__visit_sleepers(struct lock_bpf *lock);

void lock_bpf__configure_blocked(struct lock_bpf *lock);
/* Before the rows are read: add the blocked waits that are open, and the budget. */
int lock_bpf__visit_blocked(struct lock_bpf *lock, struct profile *profile,
			    const struct profile_bpf_interval *interval);

/* Take the ids of the BLOCKED_NEW_FUTEXES before usyms__poll(), and expect them after it. */
void lock_bpf__take_futexes(struct lock_bpf *lock, u64 *ids);
void lock_bpf__expect_futexes(struct lock_bpf *lock, const u64 *ids);
/* Like usyms__expect(), if @key is that of a wait for a futex. */
void lock_bpf__expect_futex(struct lock_bpf *lock, const struct lock_key *key);
/* Leaves @name as it is unless the futex has a symbol. */
void lock_bpf__name_futex(struct lock_rows *rows, const struct lock_key *key,
			  struct lock_name *name);
int lock_bpf__note_futexes(struct lock_bpf *lock, struct profile *profile);

void lock_bpf__configure_sampler(struct lock_bpf *lock);
int lock_bpf__start_sampler(struct lock_bpf *lock);
void lock_bpf__stop_sampler(struct lock_bpf *lock);

int lock_bpf__configure_hidden(struct lock_bpf *lock);

int lock_bpf__init_rows(struct lock_bpf *lock);
int lock_bpf__poll_rows(struct lock_bpf *lock);
int lock_bpf__read_rows(struct lock_bpf *lock, struct profile *profile);

void lock_bpf__configure_stalls(struct lock_bpf *lock);
int lock_bpf__sample_stalls(struct lock_bpf *lock);
/* After the rows are read: end the text with a line if they miss most of the stalled time. */
int lock_bpf__report_stalls(struct lock_bpf *lock, struct profile *profile);

int lock_bpf__report_stuck(struct lock_bpf *lock, struct profile *profile);
/* --trigger: list what is stuck while an event that has just reached the trigger lasts. */
int lock_bpf__snapshot_spike(struct lock_bpf *lock, struct profile *log);

/* bpf-why.c */
int lock_bpf__explain(struct lock_bpf *lock, struct profile *profile);

#endif /* PERF_UTIL_LOCK_BPF_H */
