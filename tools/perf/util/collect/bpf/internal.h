/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERF_UTIL_COLLECT_BPF_INTERNAL_H
#define PERF_UTIL_COLLECT_BPF_INTERNAL_H

#include <sys/types.h>
#include "util/collect/bpf/bpf.h"
#include "util/collect/idmap.h"

#define COLLECT_MAX_MAPPINGS	24

struct collect_mapping {
	struct bpf_map	*map;
	void		*base;
	size_t		size;
};

#define COLLECT_STALL_SECONDS	2

struct collect_grace {
	/* Two descriptors, negative until collect_grace__init() */
	int	inner;
	int	outer;
	pid_t	child;		/* it waits in our place; 0 if there is none */
};

struct collect_bpf {
	struct collect_bpf_setup	setup;
	unsigned int			nr_cpus;
	unsigned int			nr_buckets;
	unsigned int			blob_kinds;
	unsigned int			blob_room;

	struct collect_mapping		mappings[COLLECT_MAX_MAPPINGS];
	unsigned int			nr_mappings;
	struct profile_half		*halves;
	u64				*index;
	struct profile_row_key		*rows;
	struct profile_cell		*cells;
	struct profile_cell_hist	*hists;
	struct profile_lost		*losses;
	struct profile_bucket		*buckets;
	char				*blobs;

	struct collect_grace		grace;
	bool				attached;
	bool				stalled;
	u32				ended;		/* the generation to drain */
	u64				drained;	/* events in earlier generations */
	u64				lost_taken[PROFILE_LOST_REASONS];
	struct hashmap			evicted;	/* blobs that have left the kernel */
};

static inline u64 *collect_slots__key(struct collect_bpf *bpf, u64 table, u32 slot)
{
	struct profile_bucket *bucket = &bpf->buckets[(table >> 32) + slot / PROFILE_BUCKET_SLOTS];

	return (u64 *)&bucket->key[slot % PROFILE_BUCKET_SLOTS];
}

int collect_grace__init(struct collect_grace *grace);
void collect_grace__exit(struct collect_grace *grace);
int collect_grace__wait(struct collect_grace *grace);
/* The same, but return 1 if the grace period has not ended in COLLECT_STALL_SECONDS. */
int collect_grace__try_wait(struct collect_grace *grace);

int collect_blobs__recycle(struct collect_bpf *bpf);

#endif /* PERF_UTIL_COLLECT_BPF_INTERNAL_H */
