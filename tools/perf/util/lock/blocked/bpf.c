// SPDX-License-Identifier: GPL-2.0
/* Choose the programs that time blocked waits, and collect the open waits and the budget. */
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>
#include "util/lock/blocked/frames.h"
#include "util/lock/blocked/symbols.h"
#include "util/lock/bpf.h"
#include "util/profile/source/bpf/btf.h"

#define LONG_SLEEP_NS	NSEC_PER_MSEC
#define SPARE_THREADS	8192U
#define SHARED_FUTEXES	4096

static void choose_programs(struct lock_bpf *lock, bool wanted, u64 types)
{
	struct lock_contention_bpf *skel = lock->skel;
	bool devices = (lock->opts->keys & LOCK_KEY(OBJECT)) && (types & LOCK_TYPE_BIT(IO));
	bool owners = wanted && lock->opts->share_rows;
	struct bpf_program *prog;

	bpf_object__for_each_program(prog, skel->obj) {
		if (strstarts(bpf_program__name(prog), "blocked_"))
			bpf_program__set_autoload(prog, wanted);
	}
	if (getenv("PERF_LOCK_MISS_WAKING"))
		bpf_program__set_autoload(skel->progs.blocked_waking, false);
	bpf_program__set_autoload(skel->progs.blocked_hrtimer_entry, owners);
	bpf_program__set_autoload(skel->progs.blocked_hrtimer_exit, owners);
	bpf_program__set_autoload(skel->progs.blocked_bio,
				  devices && profile_bpf__has_tracepoint("block_bio_queue"));
	bpf_program__set_autoload(skel->progs.blocked_dirty, devices);

	bpf_map__set_autocreate(skel->maps.blocked_entries, wanted);
	bpf_map__set_autocreate(skel->maps.blocked_spinning, wanted);
	bpf_map__set_autocreate(skel->maps.blocked_hrtimers, owners);
}

void lock_bpf__configure_blocked(struct lock_bpf *lock)
{
	struct lock_contention_bpf *skel = lock->skel;
	struct blocked_config *config = &skel->rodata->blocked_config;
	const struct lock_opts *opts = lock->opts;
	bool wanted = lock_type_filter__has_blocked(&opts->types);
	u64 min_ns = opts->profile.min_time_ns;
	u32 threads = 0;

	if (wanted) {
		threads = max(2 * profile_bpf__nr_tasks() + SPARE_THREADS, opts->profile.max_rows);
		lock->lacks_waiters = !lock_blocked__symbols(&skel->rodata->blocked_symbols);
		/* For the stacks, which are longer than a caller, and for the objects */
		profile_bpf__want_interned(lock->bpf);
		profile_bpf__want_interned(lock->bpf);
		if (opts->share_rows)
			profile_bpf__find_preempt_count(&skel->rodata->profile_config);

		config->types = opts->types.mask;
		if (config->types & LOCK_TYPES_BY_STACK)
			config->types |= LOCK_TYPE_BIT(SLEEP) | LOCK_TYPE_BIT(IO);
		config->names = lock_opts__names_locks(opts);
		config->frames = LOCK_BLOCKED_LEAD + opts->depth;
		config->misses_switch_in = !!getenv("PERF_LOCK_MISS_SWITCH_IN");
		if (!opts->functions)
			config->long_ns = min_ns && min_ns < LONG_SLEEP_NS ? min_ns : LONG_SLEEP_NS;
	}

	config->task_slots = profile_bpf__slots(lock->bpf, skel->maps.blocked_tasks, threads);
	config->futex_slots = profile_bpf__slots(lock->bpf, skel->maps.blocked_futexes,
						 config->names ? SHARED_FUTEXES : 0);
	profile_bpf__size_map(skel->maps.blocked_unlocks,
			      lock->opts->keys & LOCK_OWNER_STACK_KEYS ? LOCK_NR_TASK_ENTRIES : 0);
	choose_programs(lock, wanted, config->types);
}

/*
 * The programs sum from the trace's start.  A sum can fall back for a moment, while a thread
 * exits or an open wait turns out to have been another, and the next interval makes up for it.
 */
static void report_budget(struct lock_bpf *lock, struct profile *profile, const u64 *sums)
{
	u64 ns[BLOCKED_NR_BUDGETS];

	for (int i = 0; i < BLOCKED_NR_BUDGETS; i++) {
		ns[i] = sums[i] > lock->budget_ns[i] ? sums[i] - lock->budget_ns[i] : 0;
		lock->budget_ns[i] += ns[i];
	}
	profile__set_budget(profile, ns[BLOCKED_BUDGET_CPU], ns[BLOCKED_BUDGET_STALL],
			    ns[BLOCKED_BUDGET_IDLE]);
}

static int report_blind_spots(struct lock_bpf *lock, struct profile *profile)
{
	const struct profile_config *config = &lock->skel->rodata->profile_config;
	int err = 0;

	if (lock->lacks_waiters && (lock->opts->types.mask & LOCK_TYPES_UNINTERRUPTIBLE)) {
		err = profile__note(profile, "%s %s",
				    "The kernel hides its addresses, so waits for folios and buffers",
				    "count as io or sleep. Lower kernel.kptr_restrict.");
	}
	if (!err && config->pid_ns && !config->tasks) {
		err = profile__note(profile, "%s %s",
				    "Outside perf's PID namespace, the waits that are open at the end",
				    "are missing, and so are those threads in the budget. Use -p.");
	}
	return err;
}

int lock_bpf__visit_blocked(struct lock_bpf *lock, struct profile *profile,
			    const struct profile_bpf_interval *interval)
{
	struct blocked_totals *totals = &lock->skel->bss->blocked_totals;
	struct bpf_link *iterator = lock->skel->links.blocked_visit;
	u64 sums[BLOCKED_NR_BUDGETS];
	int err;

	if (!iterator)
		return 0;

	totals->end_ns = interval->end_ns;
	totals->generation = interval->generation;
	memset(totals->open_ns, 0, sizeof(totals->open_ns));
	/* Read these first, so that a thread which exits meanwhile is not counted twice. */
	memcpy(sums, totals->closed_ns, sizeof(sums));

	err = profile_bpf__iterate(iterator, "the open waits");
	if (err)
		return err;

	for (int i = 0; i < BLOCKED_NR_BUDGETS; i++)
		sums[i] = interval->last ? totals->closed_ns[i] : sums[i] + totals->open_ns[i];
	if (lock_type_filter__is_all(&lock->opts->types))
		report_budget(lock, profile, sums);
	return report_blind_spots(lock, profile);
}
