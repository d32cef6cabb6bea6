/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that lock naming knows about architectures.  The direct map and the array of
 * struct page are found by experiment instead, and checked (see slab.c).
 */
#ifndef PERF_UTIL_LOCK_NAMES_ARCH_H
#define PERF_UTIL_LOCK_NAMES_ARCH_H

#include <stdbool.h>
#include <linux/types.h>

/* The direct map and the array of struct page both start at a multiple of this. */
#define LOCK_ARCH_MAP_ALIGN	(1ULL << 30)

/* Does code.c know this architecture's instructions? */
#ifdef __x86_64__
#define LOCK_ARCH_READS_CODE	true
#else
#define LOCK_ARCH_READS_CODE	false
#endif

/* The addresses of the kernel's image and of its modules. */
struct lock_image {
	u64	start;
	u64	size;
	u64	memory;		/* how much of it, from @start, holds no device */
	bool	exact;		/* nothing that was allocated lies in between */
};

/* @inside is some address in the image, or 0 if none is known. */
static inline struct lock_image lock_arch__image(u64 inside)
{
	const u64 reach = 1ULL << 31;

#ifdef __x86_64__
	(void)inside;
	/* The last 32 MiB are for the fixmap, which has the APICs. */
	return (struct lock_image){
		.start = -reach, .size = reach - 1, .memory = reach - (32 << 20), .exact = true,
	};
#else
	/* Modules are within reach of a 32-bit offset, as on arm64, or their locks get no name. */
	if (inside < reach)
		return (struct lock_image){ .size = inside ? inside + reach : 0 };
	return (struct lock_image){ .start = inside - reach, .size = 2 * reach };
#endif
}

#endif /* PERF_UTIL_LOCK_NAMES_ARCH_H */
