/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's functions by which bpf_skel/lock/blocked/waiter.bpf.h recognizes a waiter. */
#ifndef PERF_UTIL_LOCK_BLOCKED_SYMBOLS_H
#define PERF_UTIL_LOCK_BLOCKED_SYMBOLS_H

#include <stdbool.h>
#include <linux/types.h>
#include "util/bpf_skel/lock/blocked/wait.h"

/* The module whose types the programs read */
#define LOCK_BLOCKED_MODULE	"jbd2"

/* False if the kernel hides its addresses. */
bool lock_blocked__symbols(struct blocked_symbols *symbols);

#endif /* PERF_UTIL_LOCK_BLOCKED_SYMBOLS_H */
