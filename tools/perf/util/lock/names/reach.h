/* SPDX-License-Identifier: GPL-2.0 */
/* The structs that a kernel function can reach through pointers from its arguments. */
#ifndef PERF_UTIL_LOCK_NAMES_REACH_H
#define PERF_UTIL_LOCK_NAMES_REACH_H

#include "util/lock/names/types.h"

/* Distances count the pointers followed: what an argument points to is at 0. */
#define LOCK_REACH_MAX		3
#define LOCK_REACH_NEVER	(LOCK_REACH_MAX + 1)

struct lock_reach {
	struct kbtf		*types;
	struct hashmap		distances;
	struct kbtf_type	*queue;
	size_t			nr_queued;
	unsigned int		opaque;		/* the distance of the nearest void * */
	bool			known;		/* the function is in BTF */
	bool			helper;		/* it is handed a lock or a wait queue */
	bool			failed;		/* out of memory */
};

void lock_reach__init(struct lock_reach *reach, struct kbtf *types, const char *function);
void lock_reach__exit(struct lock_reach *reach);
unsigned int lock_reach__distance(struct lock_reach *reach, struct kbtf_type type);

#endif /* PERF_UTIL_LOCK_NAMES_REACH_H */
