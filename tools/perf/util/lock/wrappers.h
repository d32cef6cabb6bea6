/* SPDX-License-Identifier: GPL-2.0 */
/* Wrappers: functions outside the locking code whose job is to take a lock for their caller. */
#ifndef PERF_UTIL_LOCK_WRAPPERS_H
#define PERF_UTIL_LOCK_WRAPPERS_H

#include <stdbool.h>
#include <linux/types.h>

struct ksyms;
struct profile_stack;

/* @function may have a compiler's suffix and an offset. */
bool lock_wrappers__has(const char *function);

/* The index of the caller in a stack that begins after the locking code. */
unsigned int lock_wrappers__skip(struct ksyms *ksyms, const u64 *ips, unsigned int nr);
unsigned int lock_wrappers__skip_named(const struct profile_stack *stack);

#endif /* PERF_UTIL_LOCK_WRAPPERS_H */
