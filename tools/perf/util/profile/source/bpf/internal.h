/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERF_UTIL_PROFILE_SOURCE_BPF_INTERNAL_H
#define PERF_UTIL_PROFILE_SOURCE_BPF_INTERNAL_H

#include <sys/types.h>
#include "util/profile/idmap.h"
#include "util/profile/source/bpf/bpf.h"
#include "util/profile/source/cgroups.h"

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
	struct profile_sizes		sizes;
	unsigned int			nr_cpus;
	unsigned int			nr_buckets;
	unsigned int			interned_kinds;
	unsigned int			interned_room;

	struct profile_bpf_mapping		mappings[PROFILE_BPF_MAX_MAPPINGS];
	unsigned int			nr_mappings;
	struct profile_buffer		*buffers;
	u64				*index;
	void				*rows;		/* of PROFILE_ROW_SIZE() */
	void				*cells;		/* of PROFILE_CELL_SIZE() */
	struct profile_cell_hist	*hists;
	void				*losses;	/* of PROFILE_LOST_SIZE() */
	struct profile_slot_bucket	*buckets;
	char				*interned;

	struct profile_cgroups		cgroups;
	struct profile_grace		grace;
	bool				attached;
	bool				stalled;
	u32				ended;		/* the generation to drain */
	u64				drained;	/* events in earlier generations */
	u64				*lost_taken;	/* by reason */
	u64				*part_ns;	/* of the row being drained */
	struct hashmap			evicted;	/* blobs that have left the kernel */
};

static inline u64 *profile_bpf_slots__key(struct profile_bpf *bpf, u64 table, u32 slot)
{
	u32 bucket = (table >> 32) + slot / PROFILE_BUCKET_SLOTS;

	return (u64 *)&bpf->buckets[bucket].key[slot % PROFILE_BUCKET_SLOTS];
}

int profile_grace__init(struct profile_grace *grace);
void profile_grace__exit(struct profile_grace *grace);
int profile_grace__wait(struct profile_grace *grace);
/* The same, but return 1 if the grace period has not ended in COLLECT_STALL_SECONDS. */
int profile_grace__try_wait(struct profile_grace *grace);

struct bpf_map *profile_bpf__find_map(struct profile_bpf *bpf, const char *name);
int profile_interned__recycle(struct profile_bpf *bpf);

#endif /* PERF_UTIL_PROFILE_SOURCE_BPF_INTERNAL_H */
