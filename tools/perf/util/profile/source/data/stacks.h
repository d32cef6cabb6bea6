/* SPDX-License-Identifier: GPL-2.0 */
/* The call chains of a perf.data file, each stored once under an id that fits into a key. */
#ifndef PERF_UTIL_PROFILE_SOURCE_DATA_STACKS_H
#define PERF_UTIL_PROFILE_SOURCE_DATA_STACKS_H

#include <linux/types.h>

/* @stacks is an idmap: set it up with idmap__init(), and free it with idmap__purge(). */
struct hashmap;

/* Store @nr frames, and their id in *@id, which is 0 if there are none.  0 or -ENOMEM. */
int data_stacks__add(struct hashmap *stacks, const u64 *ips, unsigned int nr, __u64 *id);

/* Point *@ips at the frames of @id and return their number, which is 0 for an unknown id. */
unsigned int data_stacks__find(const struct hashmap *stacks, u64 id, const u64 **ips);

#endif /* PERF_UTIL_PROFILE_SOURCE_DATA_STACKS_H */
