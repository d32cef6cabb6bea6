/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* Telling the wrappers of util/lock/wrappers.c from the callers, by their addresses. */
#ifndef UTIL_BPF_SKEL_LOCK_WRAPPERS_BPF_H
#define UTIL_BPF_SKEL_LOCK_WRAPPERS_BPF_H

#include "base.bpf.h"

#define LOCK_CALLER_BITS	10

/* In the order of their addresses; the last one fills the rest.  Set after the load. */
struct lock_range lock_wrappers[LOCK_MAX_WRAPPERS];

/* Return addresses that are in no wrapper, by their hash: one cache miss in place of several */
__u64 lock_callers[1 << LOCK_CALLER_BITS];

/* A binary search without a branch.  A stack that is in the stack cache does not need it. */
__noinline int lock_wrappers__cover(__u64 ip)
{
	__u64 *caller = &lock_callers[profile_mix(0, ip) >> (64 - LOCK_CALLER_BITS)];
	__u64 found = 0;

	if (PEEK(*caller) == ip)
		return false;

#pragma unroll
	for (__u32 step = LOCK_MAX_WRAPPERS / 2; step; step /= 2) {
		__s64 below = lock_wrappers[(found + step) % LOCK_MAX_WRAPPERS].start - 1 - ip;

		barrier_var(below);
		below >>= 63;
		barrier_var(below);
		found += step & below;
		barrier_var(found);
	}
	if (lock_range__has(&lock_wrappers[found % LOCK_MAX_WRAPPERS], ip))
		return true;

	/* The first keeps its place, so that CPUs do not take the cache line from each other. */
	if (!PEEK(*caller))
		POKE(*caller, ip);
	return false;
}

#endif /* UTIL_BPF_SKEL_LOCK_WRAPPERS_BPF_H */
