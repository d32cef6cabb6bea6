/* SPDX-License-Identifier: GPL-2.0 */
/* What the kernel stack of a blocked wait tells. */
#ifndef PERF_UTIL_LOCK_BLOCKED_FRAMES_H
#define PERF_UTIL_LOCK_BLOCKED_FRAMES_H

#include <linux/types.h>

struct ksyms;
struct lock_key;

/* Frames that the two functions below may look at before the caller */
#define LOCK_BLOCKED_LEAD	6

/* The type of a wait that its source took for @type.  @ips starts after the scheduler's code. */
u32 lock_blocked__type(struct ksyms *ksyms, u32 type, const u64 *ips, unsigned int nr);

/* How many frames at the start of @ips only do the waiting; never all of them. */
unsigned int lock_blocked__waiting_frames(struct ksyms *ksyms, const u64 *ips, unsigned int nr);

/* What stands in place of the stack if @key is meant to have none, or NULL. */
const char *lock_blocked__caller(const struct lock_key *key);

#endif /* PERF_UTIL_LOCK_BLOCKED_FRAMES_H */
