/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the heaviest causes of the target's waiting, and follows them from owner to owner. */
#ifndef PERF_UTIL_LOCK_WHY_CAUSES_H
#define PERF_UTIL_LOCK_WHY_CAUSES_H

#include "util/lock/why/blame.h"

struct lock_why_opts;

/*
 * Fill @profile's list of causes.  @waits are the target's; their owners are looked up in the
 * rows of @profile.  Notes that bear on none of the causes are dropped.
 */
int why_causes__find(struct profile *profile, const struct lock_why_opts *opts,
		     struct why_blames waits);

#endif /* PERF_UTIL_LOCK_WHY_CAUSES_H */
