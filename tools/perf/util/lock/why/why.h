/* SPDX-License-Identifier: GPL-2.0 */
/* --why: where the target's time went, and the causes of its waiting. */
#ifndef PERF_UTIL_LOCK_WHY_WHY_H
#define PERF_UTIL_LOCK_WHY_WHY_H

#include "util/lock/why/options.h"
#include "util/profile/profile.h"

/* Whether the row with @key is one of the target's. */
typedef bool (*lock_why_select_t)(const union profile_value *key, void *arg);

/*
 * @profile has the waits of all tasks, and their CPU time in rows of the type "cpu".  Add the
 * target's budget and the causes, and keep only the rows of the target's waits.
 */
int lock_why__explain(struct profile *profile, const struct lock_why_opts *opts,
		      lock_why_select_t selects, void *arg);

#endif /* PERF_UTIL_LOCK_WHY_WHY_H */
