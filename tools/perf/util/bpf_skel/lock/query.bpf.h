/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* The program by which --stuck filters and names the waits that are older than the trace. */
#ifndef UTIL_BPF_SKEL_LOCK_QUERY_BPF_H
#define UTIL_BPF_SKEL_LOCK_QUERY_BPF_H

#include "base.bpf.h"
#include "names/identify.bpf.h"
#include "../profile/cgroup.bpf.h"

struct lock_ident lock_query_ident;

/* Do -L and -G select a wait, given as lock, flags and task?  Which lock is it? */
SEC("raw_tp")
int lock_query(__u64 *ctx)
{
	struct lock_ident ident = {};
	__u32 ident_flags = ctx[0] ? lock_identify_afresh(ctx[0], ctx[1], &ident) : 0;

	lock_query_ident = ident;
	return !(ident_flags & LOCK_IDENT_UNWANTED) &&
	       (!profile_config.has_cgroups ||
		profile_cgroup__selected(profile_cgroup__of(ctx[2])));
}

#endif /* UTIL_BPF_SKEL_LOCK_QUERY_BPF_H */
