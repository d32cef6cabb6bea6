/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* Telling the wrappers of util/lock/wrappers.c from the callers, by their addresses. */
#ifndef UTIL_BPF_SKEL_LOCK_WRAPPERS_BPF_H
#define UTIL_BPF_SKEL_LOCK_WRAPPERS_BPF_H

#include "base.bpf.h"

/* In the order of their addresses; the last one fills the rest.  Set after the load. */
struct lock_range lock_wrappers[LOCK_MAX_WRAPPERS];

/* A binary search without a branch.  A stack that is in the stack cache does not need it. */
__noinline int lock_wrappers__cover(__u64 ip)
{
	__u64 found = 0;

#pragma unroll
	for (__u32 step = LOCK_MAX_WRAPPERS / 2; step; step /= 2) {
		__s64 below = lock_wrappers[(found + step) % LOCK_MAX_WRAPPERS].start - 1 - ip;

		barrier_var(below);
		below >>= 63;
		barrier_var(below);
		found += step & below;
		barrier_var(found);
	}
	return lock_range__has(&lock_wrappers[found % LOCK_MAX_WRAPPERS], ip);
}

#endif /* UTIL_BPF_SKEL_LOCK_WRAPPERS_BPF_H */
