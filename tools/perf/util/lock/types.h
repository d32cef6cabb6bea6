/* SPDX-License-Identifier: GPL-2.0 */
/* The names of lock types. */
#ifndef PERF_UTIL_LOCK_TYPES_H
#define PERF_UTIL_LOCK_TYPES_H

#include <stdbool.h>
#include <linux/types.h>

/* What -Y selects.  All zeros selects everything. */
struct lock_types {
	u64	mask;		/* a bit for each lock_flags__type() */
	bool	mutex_sleep;	/* "mutex" was named, not only its spinning */
};

/* The type with the access, "rwsem:W", and without, "rwsem". */
const char *lock_flags__name(u32 flags);
const char *lock_flags__kind(u32 flags);

/* Add the types in @list, separated by commas or blanks. */
int lock_types__parse(struct lock_types *types, const char *list);
bool lock_types__selects(const struct lock_types *types, u32 flags);

static inline bool lock_types__mutex_spin_only(const struct lock_types *types)
{
	return types->mask && !types->mutex_sleep;
}

#endif /* PERF_UTIL_LOCK_TYPES_H */
