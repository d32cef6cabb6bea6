/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERF_UTIL_PROFILE_SOURCE_BPF_INTERNAL_H
#define PERF_UTIL_PROFILE_SOURCE_BPF_INTERNAL_H

#include <sys/types.h>
#include "util/profile/idmap.h"
#include "util/profile/source/bpf/bpf.h"

#define PROFILE_BPF_MAX_MAPPINGS	24

struct profile_bpf_mapping {
	struct bpf_map	*map;
	void		*base;
	size_t		size;
};

#define COLLECT_STALL_SECONDS	2

struct profile_grace {
	/* Two descriptors, negative until profile_grace__init() */
	int	inner;
	int	outer;
	pid_t	child;		/* it waits in our place; 0 if there is none */
};

struct profile_bpf {
	struct profile_bpf_setup	setup;
	unsigned int			nr_cpus;
	unsigned int			nr_buckets;
	unsigned int			interned_kinds;
	unsigned int			interned_room;

	struct profile_bpf_mapping		mappings[PROFILE_BPF_MAX_MAPPINGS];
	unsigned int			nr_mappings;
	struct profile_buffer		*buffers;
	u64				*index;
	struct profile_row_key		*rows;
	struct profile_cell		*cells;
	struct profile_cell_hist	*hists;
	struct profile_lost		*losses;
	struct profile_bucket		*buckets;
	char				*interned;

	struct profile_grace		grace;
	bool				attached;
	bool				stalled;
	u32				ended;		/* the generation to drain */
	u64				drained;	/* events in earlier generations */
	u64				lost_taken[PROFILE_LOST_REASONS];
	struct hashmap			evicted;	/* blobs that have left the kernel */
};

static inline u64 *profile_bpf_slots__key(struct profile_bpf *bpf, u64 table, u32 slot)
{
	struct profile_bucket *bucket = &bpf->buckets[(table >> 32) + slot / PROFILE_BUCKET_SLOTS];

	return (u64 *)&bucket->key[slot % PROFILE_BUCKET_SLOTS];
}

int profile_grace__init(struct profile_grace *grace);
void profile_grace__exit(struct profile_grace *grace);
int profile_grace__wait(struct profile_grace *grace);
/* The same, but return 1 if the grace period has not ended in COLLECT_STALL_SECONDS. */
int profile_grace__try_wait(struct profile_grace *grace);

int profile_interned__recycle(struct profile_bpf *bpf);

#endif /* PERF_UTIL_PROFILE_SOURCE_BPF_INTERNAL_H */
