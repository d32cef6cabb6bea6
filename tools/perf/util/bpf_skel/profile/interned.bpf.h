/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * Stacks and names, stored once under a 64-bit id that goes into a row's key.
 * In the kernel's stack map, two stacks with the same hash bucket compete for it;
 * here the second one takes another slot.
 *
 * Between intervals user space may empty the store, so whoever remembers that
 * an id is there must forget it when profile_control.generation changes.
 */
#ifndef UTIL_BPF_SKEL_PROFILE_INTERNED_BPF_H
#define UTIL_BPF_SKEL_PROFILE_INTERNED_BPF_H

#include "slots.bpf.h"

PROFILE_ARRAY(profile_interned, struct profile_interned);

static __always_inline bool profile_interned__known(__u64 id)
{
	return profile_slots__find(profile_config.interned_slots, id) >= 0;
}

/*
 * Tell user space that the store is full.  Every event reads the cache line of
 * profile_control, so it is written only once in an interval.
 */
static __always_inline __u64 profile_interned__refuse(void)
{
	__u32 generation = PEEK(profile_control.generation);

	if (PEEK(profile_control.no_room[generation & 1]) != generation + 1)
		POKE(profile_control.no_room[generation & 1], generation + 1);
	return 0;
}

/*
 * Store @size bytes, at most profile_config.interned_size, under @id, which is not
 * 0.  @data may point anywhere in the kernel.  Returns @id, or 0 if there is no room.
 */
static __always_inline __u64 profile_interned__save(__u64 id, const void *data, __u64 size)
{
	struct profile_interned *interned;
	int slot;

	if (!profile_config.interned_slots)
		return 0;
	if (profile_interned__known(id))
		return id;

	barrier_var(size);
	if (size > profile_config.interned_size)
		return 0;

	slot = profile_slots__claim(profile_config.interned_slots, id);
	interned = profile_at(&profile_interned, slot);
	if (!interned)
		return profile_interned__refuse();
	/* Check again: an older verifier forgets the bound of a register that was spilled. */
	barrier_var(size);
	if (size > profile_config.interned_size)
		return 0;

	bpf_probe_read_kernel(interned->data, size, data);
	interned->size = size;
	__sync_lock_test_and_set(&interned->id, id);
	return id;
}

#endif /* UTIL_BPF_SKEL_PROFILE_INTERNED_BPF_H */
