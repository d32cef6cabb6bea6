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

#define LOCK_MEMO_BITS	6
#define LOCK_MEMOS	(1 << LOCK_MEMO_BITS)
#define LOCK_MEMO_WORDS	16

struct lock_memo {
	__u64			lock;
	__u64			stamp;		/* the kinds of lock, and the blobs' generation */
	__u64			task;		/* 0 if it holds for any waiter */
	struct lock_ident	ident;
	__u32			verdict;
	__u32			nr;		/* above LOCK_MEMO_WORDS, it cannot be checked */
	struct {
		__u64		addr;
		__u64		value;
	} words[LOCK_MEMO_WORDS];
};

const __volatile__ struct lock_name_config lock_name_cfg;

/* The last is for lock_identify_afresh(). */
PROFILE_PERCPU_ARRAY(lock_name_memos, struct lock_memo, LOCK_MEMOS + 1);

/* The word at @addr, or 0.  The answer in @memo depends on it. */
static __always_inline __u64 lock_memo__load(struct lock_memo *memo, __u64 addr)
{
	__u64 value = profile_read_word(addr), nr = PEEK(memo->nr);

	memo->words[nr % LOCK_MEMO_WORDS].addr = addr;
	memo->words[nr % LOCK_MEMO_WORDS].value = value;
	memo->nr = nr + 1;
	return value;
}

/* The pointer at @addr, or 0 if it is not safe to follow. */
static __always_inline __u64 lock_memo__pointer(struct lock_memo *memo, __u64 addr)
{
	addr = lock_memo__load(memo, addr);
	/* If the direct map is not known, nor is any cache, and all ways start at the waiter. */
	return !lock_name_cfg.slab.span || lock_name__is_memory(&lock_name_cfg, addr) ? addr : 0;
}

/* The waiter.  The answer in @memo depends on it. */
static __always_inline __u64 lock_memo__task(struct lock_memo *memo)
{
	memo->task = bpf_get_current_task();
	return memo->task;
}

static __always_inline struct lock_memo *lock_memo__of(__u64 lock)
{
	return profile_at(&lock_name_memos, lock * 0x9e3779b97f4a7c15ULL >> (64 - LOCK_MEMO_BITS));
}

/* This is all that a hot lock costs.  It has no call, and the loads do not wait for each other. */
static __always_inline bool lock_memo__holds(struct lock_memo *memo, __u64 lock, __u64 stamp,
					     struct task_struct *task)
{
	__u64 changed = 0;

	if (memo->lock != lock || memo->stamp != stamp || (memo->task && memo->task != (__u64)task))
		return false;

#pragma unroll
	for (__u32 i = 0; i < LOCK_MEMO_WORDS; i++) {
		if (i >= PEEK(memo->nr))
			break;
		changed |= profile_read_word(memo->words[i].addr) ^ memo->words[i].value;
	}
	return !changed;
}

#endif /* UTIL_BPF_SKEL_LOCK_NAMES_CACHE_BPF_H */
