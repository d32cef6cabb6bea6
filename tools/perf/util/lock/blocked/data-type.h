/* SPDX-License-Identifier: GPL-2.0 */
/* The type of a sleep in perf.data, from its stack. */
#ifndef PERF_UTIL_LOCK_BLOCKED_DATA_TYPE_H
#define PERF_UTIL_LOCK_BLOCKED_DATA_TYPE_H

#include <stdbool.h>
#include <linux/types.h>

struct hashmap;
struct ksyms;

/*
 * The enum lock_wait_type of a sleep with the @nr frames at @ips, or -ENOMEM.  Any futex but
 * a PI one is futex:wait here.  @cache is an idmap without values to free.
 */
int lock_blocked_data__type(struct hashmap *cache, struct ksyms *ksyms, const u64 *ips,
			    unsigned int nr, bool interruptible);

#endif /* PERF_UTIL_LOCK_BLOCKED_DATA_TYPE_H */
