/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * Tell user space of a futex when its first wait begins.  The row comes only when that wait
 * ends, and a container's files may be gone right then.
 */
#ifndef UTIL_BPF_SKEL_LOCK_BLOCKED_VARIABLE_BPF_H
#define UTIL_BPF_SKEL_LOCK_BLOCKED_VARIABLE_BPF_H

#include "../base.bpf.h"
#include "variable.h"

/* Ids, which user space takes out.  One that is overwritten is looked up with its row. */
__u64 blocked_new_futexes[BLOCKED_NEW_FUTEXES];

static __always_inline void blocked_futex__announce(const struct lock_ident *ident)
{
	__u64 id = blocked_futex__id(ident);
	struct blocked_futex futex;

	if (profile_interned__known(id))
		return;

	futex.ident = *ident;
	futex.time_ns = bpf_ktime_get_ns();
	if (profile_interned__save(id, &futex, sizeof(futex)))
		blocked_new_futexes[(id >> 32) % BLOCKED_NEW_FUTEXES] = id;
}

#endif /* UTIL_BPF_SKEL_LOCK_BLOCKED_VARIABLE_BPF_H */
