/* SPDX-License-Identifier: GPL-2.0 */
/* From a lock to its names, and from the names given to -L and -J to locks. */
#ifndef PERF_UTIL_LOCK_NAMES_NAMES_H
#define PERF_UTIL_LOCK_NAMES_NAMES_H

#include <stdbool.h>
#include <linux/types.h>
#include "util/bpf_skel/lock/names/maps.h"

struct bpf_map;
struct profile_bpf;
struct ksyms;
struct lock_names;

#define LOCK_NAME_LEN		256

struct lock_names_opts {
	const char	*filter;	/* all -L arguments, joined with commas, or NULL */
	bool		live;		/* BPF, not perf.data */
	bool		symbol;		/* which members of struct lock_name are wanted */
	bool		name;
	bool		object;
};

/* One wait, or one row of them. */
struct lock_name_query {
	u64			addr;		/* 0 unless rows are by address */
	u32			flags;		/* of lock:contention_begin */
	struct lock_ident	ident;		/* zero in perf.data */
	const u64		*stack;		/* from the caller outwards; may be empty */
	unsigned int		nr_frames;
};

struct lock_name {
	char	symbol[LOCK_NAME_LEN];	/* "&task_struct", "rq_lock", "tasklist_lock" or "" */
	char	name[LOCK_NAME_LEN];	/* "file.f_pos_lock", "&kmalloc-64+0x18", "(unnamed)" */
	char	object[LOCK_NAME_LEN];	/* "hot.log" or "" */
	bool	inferred;		/* @name rests on a waiter's stack */
};

/* Functions that fail say why, and return NULL or a negative errno. */
struct lock_names *lock_names__new(const struct lock_names_opts *opts, struct ksyms *ksyms);
void lock_names__delete(struct lock_names *names);

/* Live: set the skeleton up before it is loaded, and fill its maps before it is attached. */
#define lock_names__configure(names, skel)						\
	lock_names__set_up(names, &(skel)->rodata->lock_name_cfg, (skel)->maps.lock_name_rules,	\
			   (skel)->maps.lock_name_areas, (skel)->maps.lock_name_cache)
int lock_names__set_up(struct lock_names *names, struct lock_name_config *config,
		       struct bpf_map *rules, struct bpf_map *areas, struct bpf_map *cache);
int lock_names__start(struct lock_names *names, struct profile_bpf *bpf);

/* perf.data: 1 if -L selects the lock at @addr, 0 if not. */
int lock_names__selects(struct lock_names *names, u64 addr);

/* The addresses that @word (an address, a symbol, rq_lock, zone_lock) stands for, and how many. */
int lock_names__addresses(struct lock_names *names, const char *word, u64 **addrs);

/*
 * One caller may tell which global lock an address is, for all rows.  So show each
 * row to lock_names__learn() before resolving any.
 */
void lock_names__learn(struct lock_names *names, const struct lock_name_query *lock);
/* False if -L does not select the lock after all, which only its stack could tell. */
bool lock_names__resolve(struct lock_names *names, const struct lock_name_query *lock,
			 struct lock_name *name);

/* After resolving: which names could not be had and why, for profile__note(); or NULL. */
const char *lock_names__note(struct lock_names *names);

#endif /* PERF_UTIL_LOCK_NAMES_NAMES_H */
