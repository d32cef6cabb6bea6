// SPDX-License-Identifier: GPL-2.0
/*
 * Read the stacks and names that bpf_skel/profile/interned.bpf.h has stored.
 * When the map is half full at the end of an interval, all of them are evicted
 * to user space.  An open wait may still hold the id of one, so an evicted entry
 * lives for as long as some row of each interval refers to it.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <asm/barrier.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/profile/source/bpf/internal.h"
#include "util/profile/source/frames.h"

/* Intervals for which an evicted entry that no row refers to is kept */
#define GRACE_INTERVALS	2

struct evicted_interned {
	unsigned int	idle;
	size_t		size;
	u64		data[];
};

static struct profile_interned *interned_at(struct profile_bpf *bpf, size_t slot)
{
	size_t size = sizeof(struct profile_interned) + bpf->setup.config->interned_size;

	return (struct profile_interned *)(bpf->interned + slot * size);
}

/* The id of the entry in @slot, or 0 if it is free or still being written. */
static u64 id_at(struct profile_bpf *bpf, u32 slot)
{
	u64 id = *profile_bpf_slots__key(bpf, bpf->setup.config->interned_slots, slot);

	/* Pairs with the exchange in profile_interned__save(). */
	return id && smp_load_acquire(&interned_at(bpf, slot)->id) == id ? id : 0;
}

const void *profile_bpf__interned(struct profile_bpf *bpf, u64 id, size_t *size)
{
	u64 table = bpf->setup.config->interned_slots;
	u32 first = profile_slots__home(table, id) * PROFILE_BUCKET_SLOTS;
	u32 end = first + (PROFILE_MAX_SPILL + 1) * PROFILE_BUCKET_SLOTS;
	struct evicted_interned *evicted;

	*size = 0;
	if (!table || !id)
		return NULL;

	if (hashmap__find(&bpf->evicted, id, &evicted)) {
		evicted->idle = 0;
		*size = evicted->size;
		return evicted->data;
	}

	for (u32 slot = first; slot < end; slot++) {
		if (id_at(bpf, slot) == id) {
			*size = interned_at(bpf, slot)->size;
			return interned_at(bpf, slot)->data;
		}
	}
	return NULL;
}

int profile_bpf__note_interned(struct profile_bpf *bpf, struct profile *profile)
{
	if (READ_ONCE(bpf->setup.control->no_room[bpf->ended & 1]) != bpf->ended + 1)
		return 0;
	return profile__note(profile,
			     "the store of stacks and names was full, so some stacks are shown as %s, objects as %s and cgroups by their id: raise -M to %u or more",
			     PROFILE_NO_STACK, PROFILE_OTHER,
			     2 * max_t(u32, bpf->interned_room, PROFILE_DEFAULT_ROWS));
}

static int evict(struct profile_bpf *bpf, u32 slot)
{
	struct profile_interned *interned = interned_at(bpf, slot);
	struct evicted_interned *evicted = malloc(sizeof(*evicted) + interned->size);
	struct evicted_interned *old = NULL;

	if (!evicted || hashmap__set(&bpf->evicted, interned->id, evicted, NULL, &old)) {
		pr_err("Out of memory.\n");
		free(evicted);
		return -ENOMEM;
	}
	free(old);

	evicted->idle = 0;
	evicted->size = interned->size;
	memcpy(evicted->data, interned->data, interned->size);

	interned->id = 0;
	/* The slot's next user must not find the old id. */
	smp_store_release(profile_bpf_slots__key(bpf, bpf->setup.config->interned_slots, slot), 0);
	return 0;
}

int profile_interned__recycle(struct profile_bpf *bpf)
{
	u32 nr_slots = profile_slots__size(bpf->setup.config->interned_slots);
	struct hashmap_entry *entry, *next;
	u32 used = 0;
	int err = 0;
	size_t i;

	hashmap__for_each_entry_safe((&bpf->evicted), entry, next, i) {
		struct evicted_interned *evicted = entry->pvalue;

		if (++evicted->idle > GRACE_INTERVALS) {
			hashmap__delete(&bpf->evicted, entry->key, NULL, NULL);
			free(evicted);
		}
	}

	for (u32 slot = 0; slot < nr_slots; slot++)
		used += !!*profile_bpf_slots__key(bpf, bpf->setup.config->interned_slots, slot);

	for (u32 slot = 0; used > nr_slots / 2 && slot < nr_slots && !err; slot++) {
		if (id_at(bpf, slot))
			err = evict(bpf, slot);
	}
	return err;
}

unsigned int profile_bpf__stack(struct profile_bpf *bpf, struct ksyms *ksyms, u64 id,
				const u64 **ips)
{
	unsigned int nr, skip;
	size_t size;

	*ips = profile_bpf__interned(bpf, id, &size);
	nr = size / sizeof(u64);

	skip = ksyms ? profile_frames__of_tracer(ksyms, *ips, nr) : 0;
	if (skip)
		*ips += skip;
	return nr - skip;
}
