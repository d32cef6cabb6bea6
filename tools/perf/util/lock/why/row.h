/* SPDX-License-Identifier: GPL-2.0 */
/* What --why reads of a row. */
#ifndef PERF_UTIL_LOCK_WHY_ROW_H
#define PERF_UTIL_LOCK_WHY_ROW_H

#include <string.h>
#include "util/lock/schema.h"
#include "util/profile/table.h"

#define ROW_TEXT(row, member)	((row)->key[LOCK_M_##member].text)
#define ROW_NUMBER(row, member)	((row)->key[LOCK_M_##member].number)
#define WHY_COMPARE(a, b)	(((a) > (b)) - ((a) < (b)))

static inline bool why_row__is(const struct profile_row *row, const char *type)
{
	return !strcmp(ROW_TEXT(row, TYPE), type);
}

/* A thread pool waits for work in one of these. */
static inline bool why_row__is_idle(const struct profile_row *row)
{
	return why_row__is(row, "idle") || why_row__is(row, "futex:wait");
}

/* The part of a wait that is also in its thread's row of type "cpu" */
static inline u64 why_row__spin_ns(const struct profile_row *row)
{
	return why_row__is(row, "cpu") ? 0 :
	       min(row->stat.part_ns[LOCK_TIME_SPIN], row->stat.total_ns);
}

#endif /* PERF_UTIL_LOCK_WHY_ROW_H */
