/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* What variable.bpf.h tells util/lock/blocked/futex.c, which finds a futex's symbol. */
#ifndef UTIL_BPF_SKEL_LOCK_BLOCKED_VARIABLE_H
#define UTIL_BPF_SKEL_LOCK_BLOCKED_VARIABLE_H

#include "../../profile/hash.h"
#include "key.h"

#define BLOCKED_NEW_FUTEXES	256

struct blocked_futex {
	struct lock_ident	ident;		/* as in key.h */
	__u64			time_ns;	/* of its first wait, to pick the mappings by */
};

/* The id under which the blocked_futex of @ident is interned */
static inline __u64 blocked_futex__id(const struct lock_ident *ident)
{
	__u64 hash = profile_mix(sizeof(struct blocked_futex), ident->loc);

	return profile_mix(hash, ident->object) | 1;
}

#endif /* UTIL_BPF_SKEL_LOCK_BLOCKED_VARIABLE_H */
