/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * From an address to its slab cache and the offset in the object.  BPF does this at a
 * wait, and user space first checks the same code on known objects.
 *
 * The including file defines LOCK_SLAB_LOAD(ctx, addr), which gives the 64 bits at @addr
 * or 0.  LOCK_SLAB_PEEK() reads a word that cannot change unless a loaded one does, so
 * that the name cache need not record it.
 */
#ifndef UTIL_BPF_SKEL_LOCK_NAMES_SLAB_H
#define UTIL_BPF_SKEL_LOCK_NAMES_SLAB_H

#include "maps.h"

#ifndef LOCK_SLAB_PEEK
#define LOCK_SLAB_PEEK	LOCK_SLAB_LOAD
#endif

/* No compound page has its head further away than this many bytes of struct page. */
#define LOCK_SLAB_HEAD_MAX	(1ULL << 28)

#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define LOCK_SLAB_U32(word)	((__u32)(word))
#else
#define LOCK_SLAB_U32(word)	((__u32)((word) >> 32))
#endif

/* The location of @addr, or 0 if it is not in a slab.  @cachep gets the struct kmem_cache. */
static __always_inline __u64 lock_slab__loc(const __volatile__ struct lock_slab_layout *layout,
					    void *ctx, __u64 addr, __u64 *cachep)
{
	__s64 index = (__s64)(addr - layout->virt) >> layout->page_shift;
	__u64 page, head, cache, loc;
	__u32 size, offset, pad;

	if ((__u64)index + layout->span >= 2 * layout->span)
		return 0;

	/* A tail page holds its head's address or, in newer kernels, a mask that gives it. */
	page = layout->page + index * layout->page_size;
	head = LOCK_SLAB_LOAD(ctx, page + layout->page_head);
	if (!(head & 1))
		head = page;
	else if (page - (head - 1) < LOCK_SLAB_HEAD_MAX)
		head--;
	else
		head &= page;

	if ((LOCK_SLAB_LOAD(ctx, head + layout->page_type) & layout->slab_mask) !=
	    layout->slab_value)
		return 0;

	cache = LOCK_SLAB_LOAD(ctx, head + layout->slab_cache);
	size = LOCK_SLAB_U32(LOCK_SLAB_PEEK(ctx, cache + layout->cache_size));
	if (!size)
		return 0;
	*cachep = cache;
	loc = lock_loc__of_cache(cache, LOCK_SLAB_LOAD(ctx, cache + layout->cache_name), size);

	/* A KFENCE page looks like a slab of one object, but the object may lie anywhere in it. */
	if (size <= 1U << layout->page_shift &&
	    (LOCK_SLAB_U32(LOCK_SLAB_PEEK(ctx, head + layout->slab_counters)) >> 16 & 0x7fff) == 1)
		return loc | LOCK_OFFSET_ANY;

	offset = (__u32)(page - head) / layout->page_size << layout->page_shift;
	offset += addr & ((1U << layout->page_shift) - 1);
	pad = LOCK_SLAB_U32(LOCK_SLAB_PEEK(ctx, cache + layout->cache_pad));
	offset = offset % size - pad;
	return loc | (offset < LOCK_OFFSET_ANY ? offset : LOCK_OFFSET_ANY);
}

#endif /* UTIL_BPF_SKEL_LOCK_NAMES_SLAB_H */
