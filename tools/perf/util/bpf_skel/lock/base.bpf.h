/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* The settings and the per-CPU state that all parts of lock_contention.bpf.c use. */
#ifndef UTIL_BPF_SKEL_LOCK_BASE_BPF_H
#define UTIL_BPF_SKEL_LOCK_BASE_BPF_H

#include "../profile/base.bpf.h"
#include "../lock_data.h"

#define PROFILE_KEY		struct lock_key
#define PROFILE_CELL_PARTS	LOCK_NR_PARTS
#define PROFILE_CONTEXTS	LOCK_NR_CONTEXTS
#define PROFILE_LOST_REASONS	LOCK_NR_LOST

#include "../profile/stack.bpf.h"
#include "../profile/table.bpf.h"

const __volatile__ struct lock_config lock_config;

struct lock_cpu {
	__u32			busy;		/* a program is changing @spins */
	__u32			random;
	struct lock_spins	spins;
	struct profile_last	last;		/* contention_begin's last row */
};

PROFILE_PERCPU_ARRAY(lock_cpus, struct lock_cpu, 1);

static __always_inline bool lock_range__has(const __volatile__ struct lock_range *range,
					    __u64 addr)
{
	return addr - range->start < range->size;
}

static __always_inline const struct profile_words *lock_key__words(const struct lock_key *key)
{
	return (const struct profile_words *)key;
}

static __always_inline void lock_key__record(const struct lock_key *key, __u32 generation,
					     __u32 context, const struct profile_event *event)
{
	if (key->flags & LOCK_KEY_IS_SHARE)
		context |= PROFILE_SECOND;
	profile_table__record(lock_key__words(key), generation, context, event);
}

#endif /* UTIL_BPF_SKEL_LOCK_BASE_BPF_H */
