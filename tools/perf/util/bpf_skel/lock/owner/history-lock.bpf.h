/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * The history lock.  Waiters and holders change a history from several CPUs, so the
 * programs take a lock of their own.  It is a word that they set with cmpxchg, since the
 * verifier allows no bpf_spin_lock() in the perf_event program.  The same word starts the
 * list of the waits that have ended while it was taken (parked.bpf.h).
 */
#ifndef UTIL_BPF_SKEL_LOCK_OWNER_HISTORY_LOCK_BPF_H
#define UTIL_BPF_SKEL_LOCK_OWNER_HISTORY_LOCK_BPF_H

#include "../base.bpf.h"

#define LOCK_HISTORY_SPINS	(1 << 14)

/*
 * Protects the histories of all kernel locks whose addresses hash to it; one cache line.
 * A list is the number of its first wait plus one, or 0.
 */
struct lock_history_lock {
	/* Low half: the CPU that holds it, plus one.  High half: parked waits, newest first. */
	__u64	word;
	/* The parked waits that its holder has taken over: newest first, and put in order */
	__u32	taken;
	__u32	ordered;
	__u64	unused[6];
};

PROFILE_ARRAY(lock_history_locks, struct lock_history_lock);

/* The number of the history lock for the kernel lock at @lock */
static __always_inline __u32 lock_history_lock__of(__u64 lock)
{
	return (profile_mix(0, lock) >> 32) % LOCK_NR_HISTORY_LOCKS;
}

static __always_inline struct lock_history_lock *lock_history_lock__at(__u32 nr)
{
	return lock_config.history_slots ? profile_at(&lock_history_locks, nr) : NULL;
}

/* Take history lock @nr if it is free and no wait is parked on it. */
static __always_inline bool lock_history_lock__try(__u32 nr)
{
	struct lock_history_lock *hlock = lock_history_lock__at(nr);

	return hlock &&
	       !__sync_val_compare_and_swap(&hlock->word, 0, bpf_get_smp_processor_id() + 1ULL);
}

struct lock_history_spin {
	__u64	nr;
	__u64	taken;
};

static long lock_history_lock__spin_once(__u32 round, struct lock_history_spin *spin)
{
	struct lock_history_lock *hlock = lock_history_lock__at(spin->nr);
	__u32 self = bpf_get_smp_processor_id() + 1;
	__u64 seen;

	if (!hlock)
		return 1;

	/* If this CPU holds the history lock, we have interrupted its holder: give up. */
	seen = PEEK(hlock->word);
	if ((__u32)seen)
		return (__u32)seen == self;
	if (__sync_val_compare_and_swap(&hlock->word, seen, seen | self) != seen)
		return 0;

	spin->taken = true;
	return 1;
}

/* Take history lock @nr, even with waits parked on it.  False if a bounded spin has failed. */
__noinline int lock_history_lock__spin(__u32 nr)
{
	struct lock_history_spin spin = {};

	spin.nr = nr;
	if (lock_config.history_slots)
		bpf_loop(LOCK_HISTORY_SPINS, lock_history_lock__spin_once, &spin, 0);
	return spin.taken;
}

/* The parked waits stay. */
static __always_inline void lock_history_lock__drop(__u32 nr)
{
	struct lock_history_lock *hlock = lock_history_lock__at(nr);
	__u64 old;

	if (!hlock)
		return;

	old = __sync_fetch_and_add(&hlock->word, -(__u64)(__u32)PEEK(hlock->word));
	/* Only an atomic whose result is used is a barrier. */
	barrier_var(old);
}

#endif /* UTIL_BPF_SKEL_LOCK_OWNER_HISTORY_LOCK_BPF_H */
