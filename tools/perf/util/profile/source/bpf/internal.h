/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of this directory share, and the commands do not see. */
#ifndef PERF_UTIL_PROFILE_SOURCE_BPF_INTERNAL_H
#define PERF_UTIL_PROFILE_SOURCE_BPF_INTERNAL_H

#include <sys/types.h>
#include "util/profile/idmap.h"
#include "util/profile/source/bpf/bpf.h"
#include "util/profile/source/bpf/core.h"
#include "util/profile/source/cgroups.h"
#include "util/profile/source/source.h"

#define PROFILE_BPF_MAX_MAPPINGS	24

struct profile_bpf_mapping {
	struct bpf_map	*map;
	void		*base;
	size_t		size;
};

#define PROFILE_STALL_SECONDS	2

struct profile_grace {
	/* Two descriptors, negative until profile_grace__init() */
	int	inner;
	int	outer;
	pid_t	child;		/* it waits in our place; 0 if there is none */
};

struct profile_bpf {
	struct profile_bpf_source	source;
	const struct profile_bpf_ops	*ops;
	void				*priv;
	const struct profile_source_opts *opts;
	struct profile_target		*target;
	struct ksyms			*ksyms;

	struct profile_bpf_setup	setup;
	struct profile_core		core;
	bool				wants_symbols;
	struct profile_sizes		sizes;
	unsigned int			nr_cpus;
	unsigned int			nr_buckets;
	unsigned int			interned_keys;	/* key members that are interned ids */
	unsigned int			interned_room;	/* for each of them */

	struct profile_bpf_mapping	mappings[PROFILE_BPF_MAX_MAPPINGS];
	unsigned int			nr_mappings;
	struct profile_buffer		*buffers;
	u64				*index;
	void				*rows;		/* of PROFILE_ROW_SIZE() */
	void				*cells;		/* of PROFILE_CELL_SIZE() */
	struct profile_cell_hist	*hists;
	struct profile_log_end		*log_ends;
	void				*log;		/* NULL unless it replaces the table */
	void				*losses;	/* of PROFILE_LOST_SIZE() */
	struct profile_slot_bucket	*buckets;
	char				*interned;

	u64				*task_set;	/* NULL if all tasks are selected */
	int				children_left_out;
	struct profile_cgroups		cgroups;
	struct profile_grace		grace;
	bool				attached;
	bool				stalled;
	u64				start_ns;
	u64				skipped;	/* program runs, in all intervals */
	u32				ended;		/* the generation to drain */
	u64				drained;	/* events in earlier generations */
	u64				*lost_taken;	/* by reason, in earlier intervals */
	u64				*part_ns;	/* of the row being drained */
	struct hashmap			evicted;	/* interned data that has left the map */
};

static inline u64 *profile_bpf_slots__key(struct profile_bpf *bpf, u64 table, u32 slot)
{
	u32 bucket = (table >> 32) + slot / PROFILE_BUCKET_SLOTS;

	return (u64 *)&bpf->buckets[bucket].key[slot % PROFILE_BUCKET_SLOTS];
}

int profile_grace__init(struct profile_grace *grace);
void profile_grace__exit(struct profile_grace *grace);
int profile_grace__wait(struct profile_grace *grace);
/* The same, but return 1 if the grace period has not ended in PROFILE_STALL_SECONDS. */
int profile_grace__try_wait(struct profile_grace *grace);

struct bpf_map *profile_bpf__find_map(struct profile_bpf *bpf, const char *name);
/* Derive profile_config from the options and from what ops->open() has filled in. */
int profile_maps__configure(struct profile_bpf *bpf);
/* Size the maps, load the skeleton, and mmap the arrays. */
int profile_maps__load(struct profile_bpf *bpf);
void profile_maps__exit(struct profile_bpf *bpf);

/* Attach the programs, and set profile_control.enabled at *@now_ns. */
int profile_table__attach(struct profile_bpf *bpf, u64 *now_ns);
/* End an interval at *@now_ns, or the trace if @last; wait for programs to leave its buffer. */
int profile_table__cut(struct profile_bpf *bpf, bool last, u64 *now_ns);
/* Empty that buffer for the interval after the next. */
void profile_table__recycle(struct profile_bpf *bpf);

/* How old an event that began at @start_ns was when the interval ended. */
static inline u64 profile_bpf__age(struct profile_bpf *bpf, u64 start_ns)
{
	return start_ns < bpf->source.boundary_ns ? bpf->source.boundary_ns - start_ns : 0;
}

/* profile_bpf__drain() for the log; and emptying it, with a count of what did not fit. */
int profile_log__drain(struct profile_bpf *bpf, int (*fn)(struct profile_bpf_row *row, void *arg),
		       void *arg);
int profile_log__recycle(struct profile_bpf *bpf, struct profile *profile);

/* Make room among the interned stacks and names, if they are filling up. */
int profile_interned__recycle(struct profile_bpf *bpf);

/* With --children, select the descendants that the processes of -p have now. */
int profile_bpf__add_children(struct profile_bpf *bpf);

#endif /* PERF_UTIL_PROFILE_SOURCE_BPF_INTERNAL_H */
