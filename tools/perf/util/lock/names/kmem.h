/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the running kernel's data structures, which needs no /proc/kcore. */
#ifndef PERF_UTIL_LOCK_NAMES_KMEM_H
#define PERF_UTIL_LOCK_NAMES_KMEM_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

struct kbtf;

/* Those that return an address return 0 if they cannot. */
struct lock_kmem {
	bool	(*read)(struct lock_kmem *kmem, u64 addr, void *buf, size_t size);
	/* One symbol, without the cost of loading them all. */
	u64	(*symbol)(struct lock_kmem *kmem, const char *name);
	/* Where @cpu's copy of some per-CPU variable is; the same variable for all. */
	u64	(*percpu_anchor)(struct lock_kmem *kmem, int cpu);
	u64	task;		/* the thread that opened it */
};

/* NULL, with errno set, if BPF cannot read the kernel's memory. */
struct lock_kmem *lock_kmem__open(void);
void lock_kmem__close(struct lock_kmem *kmem);

/* These give 0 for what cannot be read. */
u64 lock_kmem__u64(struct lock_kmem *kmem, u64 addr);
u32 lock_kmem__u32(struct lock_kmem *kmem, u64 addr);
bool lock_kmem__string(struct lock_kmem *kmem, u64 addr, char *buf, size_t size);

/* The address of the member at @path of the @type at @addr, and the word that it holds. */
u64 lock_kmem__member(struct lock_kmem *kmem, struct kbtf *types, u64 addr,
		      const char *type, const char *path);
u64 lock_kmem__get(struct lock_kmem *kmem, struct kbtf *types, u64 addr,
		   const char *type, const char *path);

#endif /* PERF_UTIL_LOCK_NAMES_KMEM_H */
