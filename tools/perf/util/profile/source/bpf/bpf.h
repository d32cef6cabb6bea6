/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A source that traces with a skeleton which is built on bpf_skel/profile/.  It
 * takes the skeleton through its life, and calls the command's profile_bpf_ops
 * for what is the command's own.
 *
 * Functions that fail say why, and return NULL or a negative errno.
 */
#ifndef PERF_UTIL_PROFILE_SOURCE_BPF_BPF_H
#define PERF_UTIL_PROFILE_SOURCE_BPF_BPF_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>
#include <linux/types.h>
#include "util/bpf_skel/profile/maps.h"
#include "util/profile/profile.h"
#include "util/profile/source/bpf/btf.h"
#include "util/profile/source/bpf/load.h"

struct bpf_object_open_opts;
struct ksyms;
struct profile_bpf;
struct profile_bpf_source;
struct profile_source_opts;
struct profile_target;
struct strlist;

/* An opened skeleton, and what the command needs of the table */
struct profile_bpf_setup {
	struct bpf_object_skeleton	*skeleton;
	struct profile_config		*config;
	struct profile_control		*control;
	const struct profile_sizes	*sizes;
	const char			*module;	/* whose types the programs read, if any */
	u32				key_words;	/* from PROFILE_KEY_BITS() */
	u32				max_stack;	/* 0 for no stacks */
	u32				rows_per_row;	/* if not 0, -M is multiplied by it */
	bool				expects_stall;	/* give up on a late grace period */
	bool				never_attach;	/* the command only runs programs itself */
};

/* The first members of profile_bpf_setup */
#define PROFILE_BPF_SKELETON(skel)			\
	.skeleton	= (skel)->skeleton,		\
	.config		= &(skel)->rodata->profile_config,	\
	.control	= &(skel)->bss->profile_control,	\
	.sizes		= &(skel)->rodata->profile_sizes

/* An interval that has ended.  No attached program uses its buffer of the table any more. */
struct profile_bpf_interval {
	u64	trace_start_ns;
	u64	end_ns;
	u64	skipped;	/* runs of any program that the kernel has skipped in it */
	u32	generation;	/* a program that the command runs itself may still add to it */
	bool	last;		/* tracing has stopped */
};

/* A command's steps, in the order in which they are called */
struct profile_bpf_ops {
	/* What works without BPF, such as "perf lock record" */
	const char *record;
	/* Open the skeleton and fill in @setup.  @ksyms lives until profile_bpf__delete(). */
	int (*open)(void *priv, struct ksyms *ksyms, struct profile_bpf_setup *setup);
	/* Before the load: set the constants, choose the programs and size the maps. */
	int (*configure)(void *priv);
	/* Between the load and the attach: fill the maps.  @workload may be -1. */
	int (*prepare)(void *priv, pid_t workload);
	/* Ten times a second while tracing */
	int (*poll)(void *priv);
	/* Add what is pending, drain the table into @profile, and report the losses. */
	int (*read)(void *priv, struct profile *profile,
		    const struct profile_bpf_interval *interval);
};

/* Returns NULL, silently, if out of memory.  Tracing ends with the tasks of @target, if any. */
struct profile_bpf *profile_bpf__new(const struct profile_bpf_ops *ops, void *priv,
				     const struct profile_source_opts *opts,
				     struct profile_target *target);
/* The skeleton is the command's to destroy, afterwards. */
void profile_bpf__delete(struct profile_bpf *bpf);
/* From @bpf to what profile__run() takes, and from that to @priv.  Both pass NULL through. */
struct profile_bpf_source *profile_bpf__source(struct profile_bpf *bpf);
void *profile_bpf__priv(struct profile_bpf_source *source);

/* What ops->open() opens the skeleton with */
const struct bpf_object_open_opts *profile_bpf__open_opts(struct profile_bpf *bpf);
/* Before the load: have the kernel's symbols read during it. */
void profile_bpf__want_symbols(struct profile_bpf *bpf);
/* Before the load: make a slot table for @nr keys, with its values in @values; none if 0. */
u64 profile_bpf__slots(struct profile_bpf *bpf, struct bpf_map *values, u32 nr);
/* Before the load: make room for one more member of the key that is an interned id. */
void profile_bpf__want_interned(struct profile_bpf *bpf);

/* The contents of a PROFILE_ARRAY, mapped until profile_bpf__delete(). */
void *profile_bpf__map(struct profile_bpf *bpf, struct bpf_map *map);
/* The same, but NULL if @map was not created or *@err is set.  A failure sets *@err. */
void *profile_bpf__map_optional(struct profile_bpf *bpf, struct bpf_map *map, int *err);
/* The key in @slot of a slot table, or 0 if the slot is free. */
u64 profile_bpf__slot_key(struct profile_bpf *bpf, u64 table, u32 slot);

/*
 * Has the last wait for an RCU grace period been given up?  If that was the one
 * before the attach, nothing is attached, and the table stays empty.
 */
bool profile_bpf__stalled(struct profile_bpf *bpf);
/* If so, note in @profile what it lacks. */
int profile_bpf__note_stall(struct profile_bpf *bpf, struct profile *profile);

struct profile_bpf_row {
	const void		*key;		/* NULL for "(other)" */
	bool			second;		/* it is PROFILE_SECOND's "(other)" */
	struct profile_stat	stat;		/* without its parts */
	u64			*part_ns;	/* PROFILE_CELL_PARTS of them */
	u64			*hist;		/* NULL if there are no histograms */
	unsigned int		nr_buckets;
};

/* Call @fn for each row of the interval that has ended.  Keys may repeat. */
int profile_bpf__drain(struct profile_bpf *bpf, int (*fn)(struct profile_bpf_row *row, void *arg),
		       void *arg);

/* The key number @nr of the interval in progress, or NULL.  The newest may be half written. */
const void *profile_bpf__open_key(struct profile_bpf *bpf, u32 nr);
/* The events counted since the start. */
u64 profile_bpf__count(struct profile_bpf *bpf);
/* What profile_lose() has counted for @reason since the last call. */
u64 profile_bpf__take_lost(struct profile_bpf *bpf, unsigned int reason);

/* What is interned under @id and its size, or NULL.  It is valid until ops->read() returns. */
const void *profile_bpf__interned(struct profile_bpf *bpf, u64 id, size_t *size);
/* Note in @profile if a stack or name found no room in the interval that has ended. */
int profile_bpf__note_interned(struct profile_bpf *bpf, struct profile *profile);
/* The frames of stack @id without those of BPF (with, if @ksyms is NULL), and their number. */
unsigned int profile_bpf__stack(struct profile_bpf *bpf, struct ksyms *ksyms, u64 id,
				const u64 **ips);

/* Before and after the load: select the tasks of the target given to profile_bpf__new(). */
void profile_bpf__configure_tasks(struct profile_bpf *bpf);
int profile_bpf__fill_tasks(struct profile_bpf *bpf, pid_t workload);
/* Is that thread selected, as of now? */
bool profile_bpf__has_task(struct profile_bpf *bpf, pid_t pid, pid_t tid);
/* Note in @profile if children of the target may have been missed. */
int profile_bpf__note_forks(struct profile_bpf *bpf, struct profile *profile);

/* Before the load: trace only the cgroups in @names, unless NULL; save paths if @by_cgroup. */
void profile_bpf__configure_cgroups(struct profile_bpf *bpf, struct strlist *names, bool by_cgroup);
int profile_bpf__fill_cgroups(struct profile_bpf *bpf, struct strlist *names);
/* The path of a cgroup whose id has come from profile_cgroup__key(). */
/* Whether -G, whose @names may be NULL, selects the cgroup with the path @path. */
bool profile_bpf__has_cgroup(struct profile_bpf *bpf, struct strlist *names, const char *path);
void profile_bpf__cgroup_path(struct profile_bpf *bpf, u64 id, char *buf, size_t size);

#endif /* PERF_UTIL_PROFILE_SOURCE_BPF_BPF_H */
