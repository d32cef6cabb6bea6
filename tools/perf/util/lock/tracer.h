/* SPDX-License-Identifier: GPL-2.0 */
/* The BPF source's state, and its parts.  What fails says why, and returns a negative errno. */
#ifndef PERF_UTIL_LOCK_TRACER_H
#define PERF_UTIL_LOCK_TRACER_H

#include "util/collect/bpf/bpf.h"
#include "util/lock/cgroups.h"
#include "util/lock/options.h"
#include "util/lock/rows.h"
#include "util/lock/skel.h"

struct usyms;

struct lock_tracer {
	struct profile_tracer		tracer;
	struct lock_opts		*opts;
	struct lock_contention_bpf	*skel;
	struct lock_config		*config;	/* in the skeleton's constants */
	struct collect_bpf		*bpf;
	struct ksyms			*ksyms;
	struct usyms			*usyms;
	u32				nr_polled;	/* rows that usyms knows of */
	struct lock_rows		rows;
	struct lock_cgroups		cgroups;

	u64				*task_set;	/* lock_task_set, mapped */
	struct bpf_link			**samplers;
	unsigned int			nr_samplers;

	u64				start_ns;
	u64				skipped;	/* program runs, as last reported */
	u64				nr_lost;	/* in all intervals */
	bool				spinlocks_silent;
	bool				lacks_samples;
	bool				spinlock_releases_probed;
	const char			*spinlock_releases_lack;
};

/* Each part sets up the skeleton before it is loaded, then fills its maps. */
int lock_tracer__configure_filters(struct lock_tracer *lock);
int lock_tracer__fill_filters(struct lock_tracer *lock, pid_t workload);

void lock_tracer__configure_stacks(struct lock_tracer *lock);
void lock_tracer__print_unwind_check(struct lock_tracer *lock);

void lock_tracer__configure_owners(struct lock_tracer *lock);
/* Note where the owners since the last call are unknown or inexact, and why. */
int lock_tracer__report_owners(struct lock_tracer *lock, struct profile *profile);
/* After the stop: take the stacks of the holders that are asleep. */
int lock_tracer__visit_sleepers(struct lock_tracer *lock);

int lock_tracer__configure_sampler(struct lock_tracer *lock);
int lock_tracer__start_sampler(struct lock_tracer *lock);
void lock_tracer__stop_sampler(struct lock_tracer *lock);

int lock_tracer__init_rows(struct lock_tracer *lock);
int lock_tracer__poll_rows(struct lock_tracer *lock);
int lock_tracer__read_rows(struct lock_tracer *lock, struct profile *profile);

int lock_tracer__report_stuck(struct lock_tracer *lock, struct profile *profile);

static inline void lock_tracer__size_map(struct bpf_map *map, u32 entries)
{
	bpf_map__set_autocreate(map, entries);
	bpf_map__set_max_entries(map, entries ?: 1);
}

#endif /* PERF_UTIL_LOCK_TRACER_H */
