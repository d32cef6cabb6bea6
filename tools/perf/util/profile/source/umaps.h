/* SPDX-License-Identifier: GPL-2.0 */
/* Which file each process had mapped at an address, and when.  Side-band records tell. */
#ifndef PERF_UTIL_PROFILE_SOURCE_UMAPS_H
#define PERF_UTIL_PROFILE_SOURCE_UMAPS_H

#include <stdbool.h>
#include <linux/types.h>
#include "util/build-id.h"
#include "util/hashmap.h"

/* What has ended is kept for at least this many calls of umaps__tick(). */
#define UMAPS_GRACE_TICKS	10

struct dso;
union perf_event;

/* The result of one mmap().  A process shares it with those that it forks. */
struct umap {
	unsigned int	refs;
	u64		start;
	u64		end;
	u64		pgoff;

	/* A record has the file's build id or its inode; the other is all zeros. */
	struct build_id	build_id;
	u32		maj;
	u32		min;
	u64		ino;
	u64		generation;	/* 0 if it is not known */
	u64		wall_ns;	/* a file that has changed since is another; 0 if unknown */

	/* For usymtabs.c */
	struct dso	*dso;
	s32		tried_pid;
	u64		data_start;	/* where the file's variables are; only on this host */
	u64		data_end;
	u64		data_pgoff;

	char		path[];		/* in the process's mount namespace */
};

struct umaps {
	struct hashmap	processes;
	bool		on_host;
	size_t		nr;
	size_t		max;
	bool		full;		/* a mapping has been left out */
	u64		ticks;
	u64		report_ticks[2];	/* of the last report, and of the one before */
};

/* If @on_host, the pids are those of processes on this host. */
void umaps__init(struct umaps *umaps, bool on_host);
void umaps__exit(struct umaps *umaps);

/*
 * Take in an MMAP, MMAP2, COMM, FORK or EXIT record, in the order of @time.
 * @wall_ns is for struct umap.  Returns 0 or -ENOMEM.
 */
int umaps__process(struct umaps *umaps, const union perf_event *event, u64 time, u64 wall_ns);

/* Records were lost after @time: every mapping ends there, unless a later record repeats it. */
void umaps__records_lost(struct umaps *umaps, u64 time);

/* The mapping that held @addr in the process @pid at @time, or NULL. */
struct umap *umaps__find(struct umaps *umaps, s32 pid, u64 time, u64 addr);
/* The one that began nearest below @addr.  Only code is followed, and its variables lie above. */
struct umap *umaps__find_below(struct umaps *umaps, s32 pid, u64 time, u64 addr);
/* When the mappings of @pid last changed, and the pid of its parent; 0 if unknown. */
u64 umaps__changed(struct umaps *umaps, s32 pid);
s32 umaps__parent(struct umaps *umaps, s32 pid);

/* Let time pass, and free the mappings and processes that have ended. */
void umaps__tick(struct umaps *umaps);
/* Keep those of @pid longer: until umaps__reported() has been called twice after their end. */
void umaps__keep(struct umaps *umaps, s32 pid);
void umaps__reported(struct umaps *umaps);

#endif /* PERF_UTIL_PROFILE_SOURCE_UMAPS_H */
