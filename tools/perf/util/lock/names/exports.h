/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's table of exported symbols, which has variables even where kallsyms has none. */
#ifndef PERF_UTIL_LOCK_NAMES_EXPORTS_H
#define PERF_UTIL_LOCK_NAMES_EXPORTS_H

#include <linux/types.h>

struct lock_kmem;
struct kbtf;

/* Call @fn for each symbol until it returns other than 0, and return that. */
int lock_exports__for_each(struct lock_kmem *kmem, struct kbtf *types,
			   int (*fn)(const char *name, u64 addr, void *arg), void *arg);
/* 0 if @name is not exported. */
u64 lock_exports__address(struct lock_kmem *kmem, struct kbtf *types, const char *name);

#endif /* PERF_UTIL_LOCK_NAMES_EXPORTS_H */
