/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * A per-CPU cache of waiters' stacks, which saves the walk when a stack repeats.
 *
 * A return address fixes the layout of its frame, and so where the next return address
 * lies.  If the addresses of an earlier walk are all found again at the same offsets, a
 * new walk would give the same stack.  Stale words on the stack cannot cause a false hit,
 * as each word that is compared is one that a walk would read.
 */
#ifndef UTIL_BPF_SKEL_LOCK_STACK_CACHE_BPF_H
#define UTIL_BPF_SKEL_LOCK_STACK_CACHE_BPF_H

#include "unwind.bpf.h"

#define LOCK_STACK_CACHE_BITS	5
#define LOCK_STACK_CACHE_WORDS	16
/* Filling an entry takes a second walk, so only one miss in this many does it. */
#define LOCK_STACK_CACHE_PERIOD	16

struct lock_stack_entry {
	__u64	stamp;		/* generation of the stack store, and for_name; 0 if empty */
	__u64	stack;
	__u8	key_flags;
	__u8	misses;
	__u8	was_hit;	/* since the last fill of it or its second */
	__u8	nr;
	__u32	uses;
	/* The offset of each word from the last frame pointer; the first is the program's. */
	__u16	distance[LOCK_STACK_CACHE_WORDS];
	/*
	 * The return address expected there, or 0 if the word is the next frame pointer.
	 * Where each frame has a frame pointer, those are not listed.
	 */
	__u64	ip[LOCK_STACK_CACHE_WORDS];
};

/* The lock's address only picks a pair of entries; the words on the stack decide. */
PROFILE_PERCPU_ARRAY(lock_stack_cache, struct lock_stack_entry, 1 << LOCK_STACK_CACHE_BITS);

static __always_inline struct lock_stack_entry *lock_stack_entry__of(__u64 lock, __u32 way)
{
	return lock_config.unwinder ?
	       profile_at(&lock_stack_cache,
			  profile_mix(0, lock) >> (64 - LOCK_STACK_CACHE_BITS) ^ way) : NULL;
}

static __always_inline bool lock_stack_entry__valid(const struct lock_stack_entry *entry,
						    __u64 stamp,
						    const struct lock_range *stack)
{
	__u64 start = stack->start, size = stack->size, bp = start, pac_mask = lock_config.pac_mask;
	bool chained = lock_config.unwinder == LOCK_UNWINDER_FRAME_POINTERS;

	if (entry->stamp != stamp)
		return false;

#pragma unroll
	for (__u32 i = 0; i < LOCK_STACK_CACHE_WORDS; i++) {
		__u64 at, word;

		if (i >= PEEK(entry->nr))
			break;

		at = bp + entry->distance[i];
		if (at - start >= size)
			return false;

		word = profile_read_word(at);
		if (!entry->ip[i])
			bp = word;
		else if ((word | pac_mask) != entry->ip[i])
			return false;
		if (chained)
			bp = profile_read_word(bp);
	}
	return true;
}

__noinline int lock_stack_entry__second_is_valid(__u64 lock, __u64 stamp,
						 const struct lock_range *stack)
{
	struct lock_stack_entry *entry = lock_stack_entry__of(lock, 1);

	return entry && stack && lock_stack_entry__valid(entry, stamp, stack);
}

static __always_inline bool lock_stack_entry__add(struct lock_stack_entry *entry, __u64 distance,
						  __u64 ip)
{
	__u64 nr = PEEK(entry->nr);

	entry->distance[nr % LOCK_STACK_CACHE_WORDS] = distance;
	entry->ip[nr % LOCK_STACK_CACHE_WORDS] = ip;
	entry->nr = nr + 1;
	return nr < LOCK_STACK_CACHE_WORDS && distance == (__u16)distance;
}

/*
 * Repeat @walk, and note in @entry each word that it reads.  Returns false if the entry
 * cannot be used: there are too many words, or the walk has failed.
 */
__noinline int lock_stack_entry__fill(struct lock_stack_entry *entry, struct lock_unwind *walk)
{
	struct orc_cache *cache = orc_cache();
	struct lock_frame frame;

	if (!entry || !walk)
		return false;

	entry->nr = 0;
	lock_unwind__start(walk, &frame);
	for (int i = 0; i < LOCK_STACK_CACHE_WORDS; i++) {
		__u64 bp = PEEK(frame.bp), bp_at = frame.bp_at;
		enum lock_step step;

		if (!frame.ip || !lock_stack_entry__add(entry, frame.sp - sizeof(__u64) - bp,
							frame.ip))
			break;
		if (!lock_unwind__feed(walk, frame.ip))
			return true;

		step = lock_unwind__step(walk, cache, &frame);
		if (step == LOCK_STEP_END) {
			return !frame.ip ||
			       lock_stack_entry__add(entry, frame.sp - sizeof(bp) - bp, frame.ip);
		}
		if (step != LOCK_STEP_MORE ||
		    (cache && frame.bp != bp && !lock_stack_entry__add(entry, bp_at - bp, 0)))
			break;
	}
	return false;
}

/* Put the caller or the stack of @task, which begins to wait for @lock, into @key. */
static __always_inline void lock_stack_cache__get(void *ctx, struct task_struct *task, __u64 lock,
						  bool for_name, struct lock_key *key)
{
	struct lock_stack_entry *entry = lock_stack_entry__of(lock, 0);
	__u64 stamp = (__u64)PEEK(profile_control.generation) << 32 | (for_name ? 2 : 1);
	struct lock_calib *calib = lock_calib__of(LOCK_CONTEXT_BEGIN);
	struct lock_unwind walk;
	bool valid, check;

	if (!entry)
		return;

	lock_unwind__bound(&walk, LOCK_CONTEXT_BEGIN, profile_address(ctx), task);
	valid = lock_calib__done(calib) && lock_stack_entry__valid(entry, stamp, &walk.stack);
	if (!valid && lock_calib__done(calib) &&
	    lock_stack_entry__second_is_valid(lock, stamp, &walk.stack)) {
		entry = lock_stack_entry__of(lock, 1);
		if (!entry)
			return;
		valid = true;
	}
	check = lock_unwind__check_due(++entry->uses);
	if (valid && !check) {
		entry->was_hit = true;
		key->stack = entry->stack;
		key->flags = entry->key_flags;
		return;
	}

	lock_stack__of_waiter(ctx, &walk, for_name, check, key);
	/* If the stack store is full, there is no stack to compare or to cache. */
	if (!key->stack || !lock_calib__done(calib))
		return;

	if (valid) {
		if (key->stack == entry->stack && key->flags == entry->key_flags)
			__sync_fetch_and_add(&lock_unwind_check.recalled, 1);
		else
			lock_calib__fail(calib);
	} else if (!(entry->misses++ % LOCK_STACK_CACHE_PERIOD)) {
		/* A hit in the second entry costs more, so it is for when the first is in use. */
		__u32 way = entry->was_hit;

		entry->was_hit = false;
		entry = lock_stack_entry__of(lock, way);
		if (!entry)
			return;
		entry->stack = key->stack;
		entry->key_flags = key->flags;
		entry->stamp = lock_stack_entry__fill(entry, &walk) ? stamp : 0;
	}
}

#endif /* UTIL_BPF_SKEL_LOCK_STACK_CACHE_BPF_H */
