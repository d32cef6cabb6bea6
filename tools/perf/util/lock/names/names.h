/* SPDX-License-Identifier: GPL-2.0 */
/* From a lock to its names, and from the names given to -L and -J to locks. */
#ifndef PERF_UTIL_LOCK_NAMES_NAMES_H
#define PERF_UTIL_LOCK_NAMES_NAMES_H

#include <stdbool.h>
#include <linux/types.h>
#include "util/lock/names/query.h"

struct bpf_map;
struct profile_bpf;
struct ksyms;
struct lock_names;

/* Functions that fail say why, and return NULL or a negative errno. */
struct lock_names *lock_names__new(const struct lock_names_opts *opts, struct ksyms *ksyms);
void lock_names__delete(struct lock_names *names);

/* BPF: set the skeleton up before it is loaded, and fill its maps before it is attached. */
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
 * Without symbols for variables, the caller in one row can name a global lock for all
 * rows.  So pass each row to lock_names__learn() before resolving any.
 */
void lock_names__learn(struct lock_names *names, const struct lock_name_query *lock);
/* Fill in @name.  False if BPF let the wait through, but its name shows that -L excludes it. */
bool lock_names__resolve(struct lock_names *names, const struct lock_name_query *lock,
			 struct lock_name *name);

/* After resolving: which names could not be had and why, for profile__note(); or NULL. */
const char *lock_names__note(struct lock_names *names);

#endif /* PERF_UTIL_LOCK_NAMES_NAMES_H */
