/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * The stack of a waiter, without a walk if it is one that the CPU remembers.
 *
 * A return address fixes the shape of its frame, and so where the next one lies.
 * If the addresses of an earlier walk are all found again, in order and in the
 * same places, a new walk would give the same.  A stale copy on the stack cannot
 * deceive that: each word that is read is one that a walk would read.
 */
#ifndef UTIL_BPF_SKEL_LOCK_STACK_CACHE_BPF_H
#define UTIL_BPF_SKEL_LOCK_STACK_CACHE_BPF_H

#include "stack.bpf.h"

#define LOCK_RECALL_BITS	4
#define LOCK_RECALL_WORDS	16
/* Remembering takes a second walk, so only one miss in this many pays for it. */
#define LOCK_RECALL_PERIOD	16

struct lock_recall {
	__u64	stamp;		/* the blobs' generation, and the purpose; 0 if empty */
	__u64	stack;
	__u8	marks;
	__u8	misses;
	__u16	nr;
	__u32	uses;
	/* from the last frame pointer, which at first is the program's */
	__u16	distance[LOCK_RECALL_WORDS];
	/* a return address, or 0 where the word is the next frame pointer */
	__u64	ip[LOCK_RECALL_WORDS];
};

/* The lock's address only picks the entry; the words on the stack decide. */
PROFILE_PERCPU_ARRAY(lock_recalls, struct lock_recall, 1 << LOCK_RECALL_BITS);

static __always_inline struct lock_recall *lock_recall__of(__u64 lock)
{
	return lock_config.orc.nr ?
	       profile_at(&lock_recalls, profile_mix(0, lock) >> (64 - LOCK_RECALL_BITS)) : NULL;
}

static __always_inline bool lock_recall__holds(const struct lock_recall *recall, __u64 stamp,
					       const struct lock_range *stack)
{
	__u64 start = stack->start, size = stack->size, bp = start;

	if (recall->stamp != stamp)
		return false;

#pragma unroll
	for (__u32 i = 0; i < LOCK_RECALL_WORDS; i++) {
		__u64 at, word;

		if (i >= PEEK(recall->nr))
			break;

		at = bp + recall->distance[i];
		if (at - start >= size)
			return false;

		word = profile_read_word(at);
		if (!recall->ip[i])
			bp = word;
		else if (word != recall->ip[i])
			return false;
	}
	return true;
}

static __always_inline bool lock_recall__add(struct lock_recall *recall, __u64 distance, __u64 ip)
{
	__u64 nr = PEEK(recall->nr);

	recall->distance[nr % LOCK_RECALL_WORDS] = distance;
	recall->ip[nr % LOCK_RECALL_WORDS] = ip;
	recall->nr = nr + 1;
	return nr < LOCK_RECALL_WORDS && distance == (__u16)distance;
}

/* Go over @walk again, noting its words in @recall.  Returns whether they alone decide it. */
__noinline int lock_recall__note(struct lock_recall *recall, struct lock_trail *walk)
{
	struct orc_cache *cache = orc_cache();
	struct orc_frame frame;

	if (!recall || !walk || !cache)
		return false;

	recall->nr = 0;
	lock_trail__start(walk, &frame);
	for (int i = 0; i < LOCK_RECALL_WORDS; i++) {
		__u64 bp = PEEK(frame.bp), bp_at = frame.bp_at;

		if (!frame.ip || !lock_recall__add(recall, frame.sp - sizeof(__u64) - bp, frame.ip))
			break;
		if (!lock_trail__feed(walk, frame.ip))
			return true;
		if (orc_step(cache, &walk->stack, &frame) != ORC_STEP_MORE)
			break;
		if (frame.bp != bp && !lock_recall__add(recall, bp_at - bp, 0))
			break;
	}
	return false;
}

/* The caller, or the stack, of the task that begins to wait for @lock, into @key. */
static __always_inline void lock_recall__waiter(void *ctx, struct task_struct *task, __u64 lock,
						bool for_name, struct lock_key *key)
{
	struct lock_recall *recall = lock_recall__of(lock);
	__u64 stamp = (__u64)PEEK(profile_control.generation) << 32 | (for_name ? 2 : 1);
	struct lock_trust *trust = lock_trust__of(LOCK_CONTEXT_BEGIN);
	bool holds = false, check = false;
	struct lock_trail walk;

	if (!recall) {
		walk.stack = (struct lock_range) {};
	} else {
		lock_trail__bound(&walk, LOCK_CONTEXT_BEGIN, profile_address(ctx), task);
		holds = lock_trust__earned(trust) && lock_recall__holds(recall, stamp, &walk.stack);
		check = lock_trail__check_due(++recall->uses);
		if (holds && !check) {
			key->stack = recall->stack;
			key->marks = recall->marks;
			return;
		}
	}

	lock_stack__of_waiter(ctx, &walk, for_name, check, key);
	/* Without a stack, as when their store is full, there is nothing to compare or remember. */
	if (!recall || !key->stack || !lock_trust__earned(trust))
		return;

	if (holds) {
		if (key->stack == recall->stack && key->marks == recall->marks)
			__sync_fetch_and_add(&lock_unwind_check.recalled, 1);
		else
			lock_trust__withdraw(trust);
	} else if (!(recall->misses++ % LOCK_RECALL_PERIOD)) {
		recall->stack = key->stack;
		recall->marks = key->marks;
		recall->stamp = lock_recall__note(recall, &walk) ? stamp : 0;
	}
}

#endif /* UTIL_BPF_SKEL_LOCK_STACK_CACHE_BPF_H */
