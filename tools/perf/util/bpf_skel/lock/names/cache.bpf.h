/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * What a CPU remembers about the locks that it has seen.
 *
 * An answer follows from a few words of the kernel's memory: which cache the page
 * belongs to, the pointers to the object, its name.  The memo holds each of them,
 * and is used only while all are unchanged.  So it is exactly what working it out
 * again would give, and an address that is reused inherits nothing.
 */
#ifndef UTIL_BPF_SKEL_LOCK_NAMES_CACHE_BPF_H
#define UTIL_BPF_SKEL_LOCK_NAMES_CACHE_BPF_H

#include "../../profile/base.bpf.h"
#include "maps.h"

#define LOCK_NAME_CACHE_BITS	6
#define LOCK_NAME_CACHE_SIZE	(1 << LOCK_NAME_CACHE_BITS)
#define LOCK_NAME_CACHE_WORDS	16

struct lock_name_entry {
	__u64			lock;
	__u64			stamp;		/* the kinds of lock, and the blobs' generation */
	__u64			task;		/* 0 if it holds for any waiter */
	struct lock_ident	ident;
	__u32			flags;
	__u32			nr;		/* above LOCK_NAME_CACHE_WORDS, it cannot be checked */
	struct {
		__u64		addr;
		__u64		value;
	} words[LOCK_NAME_CACHE_WORDS];
};

const __volatile__ struct lock_name_config lock_name_cfg;

/* The last is for lock_identify_afresh(). */
PROFILE_PERCPU_ARRAY(lock_name_cache, struct lock_name_entry, LOCK_NAME_CACHE_SIZE + 1);

/* The word at @addr, or 0.  The answer in @entry depends on it. */
static __always_inline __u64 lock_name_entry__load(struct lock_name_entry *entry, __u64 addr)
{
	__u64 value = profile_read_word(addr), nr = PEEK(entry->nr);

	entry->words[nr % LOCK_NAME_CACHE_WORDS].addr = addr;
	entry->words[nr % LOCK_NAME_CACHE_WORDS].value = value;
	entry->nr = nr + 1;
	return value;
}

/* The pointer at @addr, or 0 if it is not safe to follow. */
static __always_inline __u64 lock_name_entry__pointer(struct lock_name_entry *entry, __u64 addr)
{
	addr = lock_name_entry__load(entry, addr);
	/* If the direct map is not known, nor is any cache, and all ways start at the waiter. */
	return !lock_name_cfg.slab.span || lock_name__is_memory(&lock_name_cfg, addr) ? addr : 0;
}

/* The waiter.  The answer in @entry depends on it. */
static __always_inline __u64 lock_name_entry__task(struct lock_name_entry *entry)
{
	entry->task = bpf_get_current_task();
	return entry->task;
}

static __always_inline struct lock_name_entry *lock_name_entry__of(__u64 lock)
{
	return profile_at(&lock_name_cache,
			  profile_mix(0, lock) >> (64 - LOCK_NAME_CACHE_BITS));
}

/* This is all that a hot lock costs.  It has no call, and the loads do not wait for each other. */
static __always_inline bool lock_name_entry__valid(struct lock_name_entry *entry, __u64 lock,
						   __u64 stamp,
						   struct task_struct *task)
{
	__u64 changed = 0;

	if (entry->lock != lock || entry->stamp != stamp || (entry->task &&
							     entry->task != (__u64)task))
		return false;

#pragma unroll
	for (__u32 i = 0; i < LOCK_NAME_CACHE_WORDS; i++) {
		if (i >= PEEK(entry->nr))
			break;
		changed |= profile_read_word(entry->words[i].addr) ^ entry->words[i].value;
	}
	return !changed;
}

#endif /* UTIL_BPF_SKEL_LOCK_NAMES_CACHE_BPF_H */
