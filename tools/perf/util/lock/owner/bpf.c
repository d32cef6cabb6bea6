// SPDX-License-Identifier: GPL-2.0
/* Size the maps that follow the holders of locks, and say what they missed. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include "util/bpf_skel/lock/owner/maps.h"
#include "util/debug.h"
#include "util/lock/bpf.h"

/* Locks that can have waiters at one time; a raised -M raises it too. */
#define HISTORIES		1024U
#define ROWS_PER_HISTORY	16
#define PARKED_WAITS		1024

void lock_bpf__configure_owners(struct lock_bpf *lock)
{
	struct lock_contention_bpf *skel = lock->skel;
	bool owners = lock->opts->owners;
	u32 histories = max(HISTORIES, lock->opts->profile.max_rows / ROWS_PER_HISTORY);

	lock->config->history_slots = profile_bpf__slots(lock->bpf, skel->maps.lock_histories,
							 owners ? histories : 0);
	lock->config->parked_slots = profile_bpf__slots(lock->bpf, skel->maps.lock_parked_waits,
							owners ? PARKED_WAITS : 0);
	profile_bpf__size_map(skel->maps.lock_baselines,
			      owners ? profile_slots__size(lock->config->wait_slots) +
				       profile_slots__size(lock->config->parked_slots) : 0);
	profile_bpf__size_map(skel->maps.lock_history_locks, owners ? LOCK_NR_HISTORY_LOCKS : 0);
	profile_bpf__size_map(skel->maps.lock_held_by_task,
			      lock->opts->keys & LOCK_OWNER_STACK_KEYS ? LOCK_NR_TASK_ENTRIES : 0);
	profile_bpf__size_map(skel->maps.lock_owner_states, owners);
	skel->rodata->lock_parking_fails = !!getenv("PERF_LOCK_MISS_GUARD");
	skel->rodata->lock_ends_park = skel->rodata->lock_parking_fails || getenv("PERF_LOCK_PARK");
}

/* What the kernel lacks to report the release of a spinlock, or NULL. */
static const char *spinlock_releases_lack(struct lock_bpf *lock)
{
	/* x86 with paravirt spinlocks patches in the last of these, with no config option. */
	static const char *const names[] = {
		"_stext", "queued_spin_release_traced", "native_queued_spin_unlock_traced",
	};
	u64 addrs[ARRAY_SIZE(names)];

	if (!lock->sees_releases)
		return "lock:contended_release";

	profile_bpf__kallsyms(names, addrs, ARRAY_SIZE(names));
	return addrs[0] && !addrs[1] && !addrs[2] ?
	       "CONFIG_QUEUED_SPINLOCKS_TRACE_CONTENDED_RELEASE" : NULL;
}

static u64 take(__u64 *counter)
{
	return __atomic_exchange_n(counter, 0, __ATOMIC_RELAXED);
}

/* The notes of intervals are merged by their text, so those leave out the number. */
static int note_unknown(struct lock_bpf *lock, struct profile *profile, u64 nr, const char *why)
{
	if (!nr)
		return 0;
	if (lock->opts->profile.interval_ms)
		return profile__note(profile, "The owners of some waits are unknown: %s.", why);
	return profile__note(profile, "The owners of %" PRIu64 " wait%s are unknown: %s.", nr,
			     nr == 1 ? "" : "s", why);
}

int lock_bpf__report_owners(struct lock_bpf *lock, struct profile *profile)
{
	struct lock_owner_state *state;
	int err = 0;

	if (!lock->opts->owners)
		return 0;

	state = profile_bpf__map(lock->bpf, lock->skel->maps.lock_owner_states);
	if (!state)
		return -ENOMEM;

	if (take(&state->saw_spinlock)) {
		if (!lock->spinlock_releases_probed)
			lock->spinlock_releases_lack = spinlock_releases_lack(lock);
		lock->spinlock_releases_probed = true;
		if (lock->spinlock_releases_lack) {
			err = profile__note(profile,
					    "The owners of spinlocks are inexact: the kernel lacks %s, so a holder is seen only if it has waited itself.",
					    lock->spinlock_releases_lack);
		}
	}
	return err ?:
	       note_unknown(lock, profile, take(&state->not_locked),
			    "the tracer was busy with the same lock's history") ?:
	       note_unknown(lock, profile, take(&state->no_history),
			    "too many locks had waiters at once; raise -M");
}

int lock_bpf__finish_parked(struct lock_bpf *lock)
{
	u64 no_interval[3] = {};

	if (!lock->opts->owners)
		return 0;
	return profile_bpf__run(lock->skel->progs.lock_flush, no_interval, ARRAY_SIZE(no_interval));
}
