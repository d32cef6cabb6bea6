/* SPDX-License-Identifier: GPL-2.0 */
/* Finding out how this kernel gets from an address to its slab cache. */
#ifndef PERF_UTIL_LOCK_NAMES_SLAB_H
#define PERF_UTIL_LOCK_NAMES_SLAB_H

#include <linux/types.h>

struct lock_kmem;
struct lock_slab_layout;
struct kbtf;

/*
 * Fill @layout, for a machine whose memory spans @pages pages, and set @cache to
 * some struct kmem_cache.  Returns NULL, or else why not and leaves @layout zero.
 */
const char *lock_slab__calibrate(struct lock_slab_layout *layout, struct lock_kmem *kmem,
				 struct kbtf *types, u64 pages, u64 *cache);

/* The same, given @page, the address of any struct page. */
const char *lock_slab__calibrate_at(struct lock_slab_layout *layout, struct lock_kmem *kmem,
				    struct kbtf *types, u64 pages, u64 page, u64 *cache);

#endif /* PERF_UTIL_LOCK_NAMES_SLAB_H */
