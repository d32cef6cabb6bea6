/* SPDX-License-Identifier: GPL-2.0 */
/* The addresses of global locks, from the instructions of the functions that take them. */
#ifndef PERF_UTIL_LOCK_NAMES_CODE_H
#define PERF_UTIL_LOCK_NAMES_CODE_H

struct kbtf;
struct ksyms;
struct lock_globals;
struct lock_kmem;

/* Add those of lock_cores[] that can be found.  This leaves @globals unsorted. */
int lock_code__add_globals(struct lock_kmem *kmem, struct kbtf *types, struct ksyms *ksyms,
			   struct lock_globals *globals);
/* Tell the seqlocks among @globals where their spinlock is. */
void lock_code__mark_seqlocks(struct kbtf *types, struct lock_globals *globals);

#endif /* PERF_UTIL_LOCK_NAMES_CODE_H */
