/* SPDX-License-Identifier: GPL-2.0 */
/*
 * User space's side of a skeleton that is built on bpf_skel/profile_*.bpf.h.
 *
 *	new, slots, want_interned	after the skeleton is opened
 *	load, attach		start counting
 *	cut, drain, recycle	for each interval, and at the end
 *
 * Functions that fail say why, and return NULL or a negative errno.
 */
#ifndef PERF_UTIL_PROFILE_SOURCE_BPF_BPF_H
#define PERF_UTIL_PROFILE_SOURCE_BPF_BPF_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>
#include "util/bpf_skel/profile/maps.h"
#include "util/profile/profile.h"
#include "util/profile/source/bpf/load.h"

struct bpf_map;
struct profile_bpf;
struct ksyms;
struct strlist;
struct profile_source_opts;

struct profile_bpf_setup {
	struct bpf_object_skeleton	*skeleton;
	struct profile_config		*config;	/* &skel->rodata->profile_config */
	struct profile_control		*control;	/* &skel->bss->profile_control */
	const struct profile_sizes	*sizes;		/* &skel->rodata->profile_sizes */
	u32				key_words;	/* from PROFILE_KEY_BITS() */
	u32				max_stack;	/* 0 for no stacks */
	u32				rows_per_row;	/* if not 0, -M is multiplied by it */
	bool				expects_stall;	/* give up on a grace period that is late */
	bool				never_attach;	/* the caller only runs programs itself */
};

struct profile_bpf *profile_bpf__new(const struct profile_bpf_setup *setup,
				     const struct profile_source_opts *opts);
void profile_bpf__delete(struct profile_bpf *bpf);

/* Make a slot table for @nr keys with its values in @values; with @nr 0, neither exists. */
u64 profile_bpf__slots(struct profile_bpf *bpf, struct bpf_map *values, u32 nr);
/* Make room for blobs; once for each kind that a key holds (stack, user stack, name). */
void profile_bpf__want_interned(struct profile_bpf *bpf);

int profile_bpf__load(struct profile_bpf *bpf);
/* The contents of a PROFILE_ARRAY, mapped until delete. */
void *profile_bpf__map(struct profile_bpf *bpf, struct bpf_map *map);
/* The key in @slot of a slot table, or 0 if it is free. */
u64 profile_bpf__slot_key(struct profile_bpf *bpf, u64 table, u32 slot);
/*
 * Attach the programs, and set profile_control.enabled at *@now_ns.  If a stall
 * is expected and there is one, nothing is attached, and the table stays empty.
 */
int profile_bpf__attach(struct profile_bpf *bpf, u64 *now_ns);
/* Has the last attach or cut given up on a grace period, or has attach ever? */
bool profile_bpf__stalled(struct profile_bpf *bpf);
/* If so, say in @profile what it lacks. */
int profile_bpf__note_stall(struct profile_bpf *bpf, struct profile *profile);

/*
 * End an interval at *@now_ns, or the trace if @last, and wait for the programs
 * to leave its half of the table.  Returns the generation that has ended: a
 * program of the caller's may still add to it before the drain.
 */
int profile_bpf__cut(struct profile_bpf *bpf, bool last, u64 *now_ns);

struct profile_bpf_row {
	const void		*key;		/* NULL for "(other)" */
	bool			second;		/* it is PROFILE_SECOND's "(other)" */
	struct profile_stat	stat;		/* without its parts */
	u64			*part_ns;	/* PROFILE_CELL_PARTS of them */
	u64			*hist;		/* NULL if there are no histograms */
	unsigned int		nr_buckets;
};

/* Call @fn for each row of the generation that has ended.  Keys may repeat. */
int profile_bpf__drain(struct profile_bpf *bpf, int (*fn)(struct profile_bpf_row *row, void *arg),
		       void *arg);
/* Empty that half, and the blobs if they are filling up.  Only intervals need it. */
int profile_bpf__recycle(struct profile_bpf *bpf);

/* The key number @nr of the interval in progress, or NULL.  The newest may be half written. */
const void *profile_bpf__open_key(struct profile_bpf *bpf, u32 nr);
/* The events counted since the start. */
u64 profile_bpf__count(struct profile_bpf *bpf);
/* What profile_lose() has counted for @reason since the last call. */
u64 profile_bpf__take_lost(struct profile_bpf *bpf, unsigned int reason);

/* The blob @id and its size, valid until recycle; NULL if there is none. */
const void *profile_bpf__interned(struct profile_bpf *bpf, u64 id, size_t *size);
/* Note in @profile if a blob of any kind found no room in the generation that has ended. */
int collect_bpf__note_interned(struct profile_bpf *bpf, struct profile *profile);
/* The frames of stack @id without the tracer's (all, if @ksyms is NULL), and their number. */
unsigned int profile_bpf__stack(struct profile_bpf *bpf, struct ksyms *ksyms, u64 id,
				const u64 **ips);

/* Before the load: trace only the cgroups in @names, unless NULL; save paths if @by_cgroup. */
void profile_bpf__configure_cgroups(struct profile_bpf *bpf, struct strlist *names, bool by_cgroup);
int profile_bpf__fill_cgroups(struct profile_bpf *bpf, struct strlist *names);
/* The path of a cgroup whose id has come from profile_cgroup__key(). */
void profile_bpf__cgroup_path(struct profile_bpf *bpf, u64 id, char *buf, size_t size);

#endif /* PERF_UTIL_PROFILE_SOURCE_BPF_BPF_H */
