/* SPDX-License-Identifier: GPL-2.0 */
/* The state of lock naming.  Only a trace with BPF has a struct lock_kernel, perf.data none. */
#ifndef PERF_UTIL_LOCK_NAMES_STATE_H
#define PERF_UTIL_LOCK_NAMES_STATE_H

#include <errno.h>
#include "util/hashmap.h"
#include "util/lock/names/filter.h"
#include "util/lock/names/globals.h"
#include "util/lock/names/query.h"

#define LOCK_UNNAMED	"(unnamed)"

struct bpf_map;
struct ksyms;
struct lock_kernel;
struct profile_near;

struct lock_names {
	struct lock_names_opts	opts;
	struct ksyms		*ksyms;
	struct lock_filter	filter;
	struct lock_globals	globals;
	bool			globals_loaded;
	unsigned int		generation;	/* of @ksyms, when names were last used */
	struct lock_kernel	*kernel;

	struct hashmap		rules;		/* location to struct lock_rule_entry */
	struct lock_name_rule	*table;		/* the same, until it is in @rule_map */
	struct bpf_map		*rule_map;
	struct bpf_map		*area_map;
};

/* Forget the symbols and types if modules have been loaded or unloaded. */
void lock_names__follow_modules(struct lock_names *names);
/* Loads the kernel's symbols on first use. */
const struct lock_globals *lock_names__globals(struct lock_names *names);
/* Name the lock at @addr after the variable that it is in, and return that; or NULL. */
const struct lock_global *lock_names__name_global(struct lock_names *names, u64 addr,
						  u32 kinds, struct lock_name *name);

/* With -b, set @names->kernel.  Without BPF skeletons, no-bpf.c stands in for all below. */
int lock_kernel__open(struct lock_names *names);
/* Reload the BTF and the per-CPU variables after modules have been loaded or unloaded. */
int lock_kernel__refresh(struct lock_kernel *kernel, struct ksyms *ksyms);
void lock_kernel__delete(struct lock_kernel *kernel);
const char *lock_kernel__note(struct lock_kernel *kernel, bool names_shown);
/* Add to @globals what the running kernel tells and its symbols do not. */
int lock_kernel__add_globals(struct lock_kernel *kernel, struct ksyms *ksyms,
			     struct lock_globals *globals);

/*
 * Make -L select the locks that @word names by struct member or slab cache.  With
 * @last_resort, select instead the global locks that are known only from the table of
 * callers.  Returns more than 0 if there is such a lock.
 */
int lock_select__word(struct lock_names *names, const struct lock_word *word, bool last_resort);
/* Add the addresses of a lock that each CPU or node has, or that is a global's member. */
int lock_select__addresses(struct lock_names *names, const struct lock_word *word,
			   struct lock_filter *filter);
void lock_select__offer(struct lock_names *names, const struct lock_word *word,
			struct profile_near *near);

bool lock_resolve__row(struct lock_names *names, const struct lock_name_query *lock,
		       struct lock_name *name);

#endif /* PERF_UTIL_LOCK_NAMES_STATE_H */
