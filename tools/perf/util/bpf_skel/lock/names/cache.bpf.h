/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * A per-CPU cache of the locks that have been identified.
 *
 * A lock's location and object follow from a few words of kernel memory: the slab cache of
 * its page, the pointers to its object, and the object's name.  An entry records each of
 * those words, and is used only while all are unchanged.  So a hit gives exactly what a
 * new lookup would, even after the lock's memory is reused.
 */
#ifndef UTIL_BPF_SKEL_LOCK_NAMES_CACHE_BPF_H
#define UTIL_BPF_SKEL_LOCK_NAMES_CACHE_BPF_H

#include "../../profile/base.bpf.h"
#include "maps.h"
#include "socket.h"

#define LOCK_NAME_CACHE_BITS	6
#define LOCK_NAME_CACHE_SIZE	(1 << LOCK_NAME_CACHE_BITS)
#define LOCK_NAME_CACHE_WORDS	16

struct lock_name_entry {
	__u64			lock;
	/* LOCK_KIND_*, and the generation of interned names */
	__u64			stamp;
	__u64			task;		/* the waiter, if the result depends on it */
	struct lock_ident	ident;
	__u32			flags;
	/* Of @words; if more were read, the entry never hits */
	__u32			nr;
	struct {
		__u64		addr;
		__u64		value;
	} words[LOCK_NAME_CACHE_WORDS];
	struct lock_socket	socket;		/* scratch space */
};

const __volatile__ struct lock_name_config lock_name_cfg;

/* The extra entry is scratch space for lock_identify_afresh(). */
PROFILE_PERCPU_ARRAY(lock_name_cache, struct lock_name_entry, LOCK_NAME_CACHE_SIZE + 1);

/* Read the word at @addr, or 0, and record that @entry depends on it. */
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
	/*
	 * Without a known direct map no slab object is identified, so every pointer comes
	 * from the waiter's task_struct and is safe.
	 */
	return !lock_name_cfg.slab.span || lock_name__is_memory(&lock_name_cfg, addr) ? addr : 0;
}

/* Return the current task, and record that @entry is valid only for it. */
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

/*
 * Is @entry still right for @lock?  This runs at every wait, so it makes no call, and no
 * load depends on another.
 */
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
