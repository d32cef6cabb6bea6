/* SPDX-License-Identifier: GPL-2.0 */
/* The names of the types of waits, and the filter -Y. */
#ifndef PERF_UTIL_LOCK_TYPES_H
#define PERF_UTIL_LOCK_TYPES_H

#include <stdbool.h>
#include <linux/types.h>
#include "util/bpf_skel/lock/flags.h"

/* What -Y selects.  All zeros selects every kernel lock, and no blocked wait. */
struct lock_type_filter {
	u64	mask;		/* a bit for each enum lock_wait_type */
	bool	mutex_sleep;	/* "mutex" was named, not only its spinning */
};

/* The name of @type with the access, "rwsem:W", and without, "rwsem" */
const char *lock_wait_type__name(enum lock_wait_type type);
const char *lock_wait_type__kind(enum lock_wait_type type);

/* The name of the type of a contention_begin with @flags */
static inline const char *lock_flags__name(u32 flags)
{
	return lock_wait_type__name(lock_flags__type(flags));
}

/* Add the types in @list, separated by commas or blanks. */
int lock_type_filter__parse(struct lock_type_filter *filter, const char *list);
/* Does @filter select a contention_begin with @flags? */
bool lock_type_filter__selects(const struct lock_type_filter *filter, u32 flags);

/* Does it select every wait, as "all" does? */
bool lock_type_filter__is_all(const struct lock_type_filter *filter);

/* Does it select a wait that only the scheduler's events show? */
static inline bool lock_type_filter__has_blocked(const struct lock_type_filter *filter)
{
	return filter->mask & LOCK_TYPES_BLOCKED;
}

static inline bool lock_type_filter__mutex_spin_only(const struct lock_type_filter *filter)
{
	return filter->mask && !filter->mutex_sleep;
}

#endif /* PERF_UTIL_LOCK_TYPES_H */
