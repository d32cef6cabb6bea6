/* SPDX-License-Identifier: GPL-2.0 */
/* The table of global locks that can be found without CONFIG_KALLSYMS_ALL. */
#ifndef PERF_UTIL_LOCK_NAMES_CORE_LOCKS_H
#define PERF_UTIL_LOCK_NAMES_CORE_LOCKS_H

#include <stddef.h>

#define LOCK_CORE_FUNCTIONS	3

enum lock_core_type {
	LOCK_CORE_SPINLOCK,
	LOCK_CORE_SEQLOCK,
	LOCK_CORE_RWLOCK,
	LOCK_CORE_MUTEX,
	LOCK_CORE_RWSEM,
	LOCK_CORE_PERCPU_RWSEM,
};

struct lock_core {
	const char		*name;
	enum lock_core_type	type;
	const char		*functions[LOCK_CORE_FUNCTIONS];
};

extern const struct lock_core lock_cores[];
extern const size_t lock_nr_cores;

#endif /* PERF_UTIL_LOCK_NAMES_CORE_LOCKS_H */
