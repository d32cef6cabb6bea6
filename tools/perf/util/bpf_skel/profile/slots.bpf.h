/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * Lock-free tables from a key that is not 0 to a slot, the index into an array
 * of the caller's.  A hash map would take a bucket lock for each insertion, and
 * deleting from one can fail; releasing a slot cannot.
 *
 * @table comes from profile_bpf__slots(); 0 is a table without slots.
 */
#ifndef UTIL_BPF_SKEL_PROFILE_SLOTS_BPF_H
#define UTIL_BPF_SKEL_PROFILE_SLOTS_BPF_H

#include "base.bpf.h"

PROFILE_ARRAY(profile_buckets, struct profile_slot_bucket);

static __always_inline void *profile_slots__bucket(__u64 table, __u32 nr)
{
	return profile_at(&profile_buckets, (table >> 32) + nr);
}

static __always_inline int profile_slots__match(struct profile_slot_bucket *bucket, __u32 nr,
						__u64 key)
{
#pragma unroll
	for (int i = 0; i < PROFILE_BUCKET_SLOTS; i++) {
		if (bucket->key[i] == key)
			return nr * PROFILE_BUCKET_SLOTS + i;
	}
	return -1;
}

__noinline int profile_slots__find_in(__u64 table, __u32 nr, __u64 key)
{
	struct profile_slot_bucket *bucket = profile_slots__bucket(table, nr);

	return bucket ? profile_slots__match(bucket, nr, key) : -1;
}

__noinline int profile_slots__search(__u64 table, __u64 key)
{
	__u32 home = profile_slots__home(table, key);
	struct profile_slot_bucket *bucket = profile_slots__bucket(table, home);
	int slot;

	if (!bucket)
		return -1;

	slot = profile_slots__match(bucket, home, key);
	if (slot >= 0)
		return slot;

	for (int i = 1; i <= PROFILE_MAX_SPILL && i <= PEEK(bucket->spill); i++) {
		slot = profile_slots__find_in(table, home + i, key);
		if (slot >= 0)
			return slot;
	}
	return -1;
}

__noinline int profile_slots__claim_in(__u64 table, __u32 nr, __u64 key)
{
	struct profile_slot_bucket *bucket = profile_slots__bucket(table, nr);

	if (!bucket)
		return -1;

#pragma unroll
	for (int i = 0; i < PROFILE_BUCKET_SLOTS; i++) {
		if (!bucket->key[i] && !__sync_val_compare_and_swap(&bucket->key[i], 0, key))
			return nr * PROFILE_BUCKET_SLOTS + i;
	}
	return -1;
}

__noinline int profile_slots__place(__u64 table, __u64 key)
{
	__u32 home = profile_slots__home(table, key);
	struct profile_slot_bucket *bucket;
	int slot;

	if (!table)
		return -1;

	slot = profile_slots__claim_in(table, home, key);
	if (slot >= 0)
		return slot;

	bucket = profile_slots__bucket(table, home);
	if (!bucket)
		return -1;

	for (int i = 1; i <= PROFILE_MAX_SPILL; i++) {
		slot = profile_slots__claim_in(table, home + i, key);
		if (slot < 0)
			continue;
		/* BPF has no atomic maximum.  An OR is atomic, and its result is no smaller. */
		if (bucket->spill < i)
			__sync_fetch_and_or(&bucket->spill, i);
		return slot;
	}
	return -1;
}

/* Fetch the bucket of @key for writing.  BPF has no prefetch, so add 0 to one of its words. */
static __always_inline void profile_slots__prefetchw(__u64 table, __u64 key)
{
	struct profile_slot_bucket *bucket =
		profile_slots__bucket(table, profile_slots__home(table, key));

	if (bucket)
		__sync_fetch_and_add(&bucket->spill, 0);
}

/* The slot of @key, or -1. */
static __always_inline int profile_slots__find(__u64 table, __u64 key)
{
	__u32 home = profile_slots__home(table, key);
	struct profile_slot_bucket *bucket = profile_slots__bucket(table, home);
	__u64 any;

	if (!bucket)
		return -1;

	any = PEEK(bucket->key[0]);
	if (any == key)
		return home * PROFILE_BUCKET_SLOTS;

#pragma unroll
	for (int i = 1; i < PROFILE_BUCKET_SLOTS; i++)
		any |= bucket->key[i];
	return any | bucket->spill ? profile_slots__search(table, key) : -1;
}

/*
 * A new slot for @key, with whatever its last user left in it, or -1 if the
 * table is full.  It does not look whether @key has a slot already.  Of the
 * slots in a bucket it prefers number @way, which is below PROFILE_BUCKET_SLOTS.
 */
static __always_inline int profile_slots__claim_way(__u64 table, __u64 key, __u64 way)
{
	__u32 home = profile_slots__home(table, key);
	struct profile_slot_bucket *bucket = table ? profile_slots__bucket(table, home) : NULL;

	if (bucket && !bucket->key[way] && !__sync_val_compare_and_swap(&bucket->key[way], 0, key))
		return home * PROFILE_BUCKET_SLOTS + way;
	return profile_slots__place(table, key);
}

/* profile_slots__find() is quickest for a key in the first slot of its bucket. */
static __always_inline int profile_slots__claim(__u64 table, __u64 key)
{
	return profile_slots__claim_way(table, key, 0);
}

static __always_inline __u64 *profile_slots__key_of(__u64 table, __u32 slot)
{
	/* Divide by multiplying, which neither clang nor the JIT does.  Exact below 2^30. */
	__u32 nr = slot * ((1ULL << 32) / PROFILE_BUCKET_SLOTS + 1) >> 32;
	struct profile_slot_bucket *bucket = profile_slots__bucket(table, nr);
	__u64 i = slot - nr * PROFILE_BUCKET_SLOTS;

	barrier_var(i);
	return bucket ? bucket->key + (i & 7) : NULL;
}

/* The key in @slot, or 0 if it is free. */
static __always_inline __u64 profile_slots__key(__u64 table, __u32 slot)
{
	__u64 *key = profile_slots__key_of(table, slot);

	return key ? PEEK(*key) : 0;
}

static __always_inline void profile_slots__release(__u64 table, __u32 slot)
{
	__u64 *key = profile_slots__key_of(table, slot);

	if (key)
		profile_store_release(key, 0);
}

#endif /* UTIL_BPF_SKEL_PROFILE_SLOTS_BPF_H */
