/* SPDX-License-Identifier: GPL-2.0 */
/* What naming has found out about the running kernel. */
#ifndef PERF_UTIL_LOCK_NAMES_KERNEL_H
#define PERF_UTIL_LOCK_NAMES_KERNEL_H

#include "util/lock/names/arch.h"
#include "util/lock/names/caches.h"
#include "util/lock/names/regions.h"
#include "util/lock/names/rules.h"
#include "util/lock/names/state.h"

/* Where spinlock_t is too large for struct page, as on PREEMPT_RT. */
#define LOCK_PTL_CACHE	"page->ptl"

struct lock_kernel {
	struct kbtf		*types;
	struct kbtf		*first_types;	/* the rules refer to these, whatever modules do */
	struct lock_kmem	*kmem;
	struct lock_regions	regions;
	struct lock_image	image;

	struct lock_slab_layout	slab;
	const char		*no_slab;	/* why slab caches cannot be found, or NULL */
	u64			some_cache;
	struct lock_caches	caches;

	struct profile_bpf	*bpf;
	struct hashmap		answers;	/* names already found, by location and stack */
	struct hashmap		learnt;		/* address to struct lock_caller */
	struct hashmap		takers;		/* address to where a wait for it first began */
	struct hashmap		seen;		/* the names that other rows give a slab's lock */
	bool			resolving;	/* the rows of this interval have been learnt */
	bool			unnamed_global;
	char			left_out[128];	/* a lock that -L may have meant */
	char			note[384];
};

/* The locks of the waiter's own process: its task_struct leads to them without slab caches. */
struct lock_own {
	const char	*name;
	const char	*path;		/* from its task_struct */
};

extern const struct lock_own lock_own[LOCK_NAME_OWN];

/* Empty @takers and @seen. */
void lock_kernel__forget_instances(struct lock_kernel *kernel);

/* The type whose "ptl" is the lock of a page table. */
struct kbtf_type lock_kernel__page_type(struct lock_kernel *kernel);

/* Variables that hold locks, and whose type BTF does not give. */
struct lock_typed_global {
	const char	*name;
	const char	*type;
	const char	*path;	/* from init_task to a pointer to it, if it is not exported */
};

extern const struct lock_typed_global lock_typed_globals[];

/* The type of the global variable @name, if that is known. */
struct kbtf_type lock_kernel__global_type(struct lock_kernel *kernel, const char *name);

#endif /* PERF_UTIL_LOCK_NAMES_KERNEL_H */
