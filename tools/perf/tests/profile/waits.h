/* SPDX-License-Identifier: GPL-2.0 */
/* Lock waits to fill a table with, for the unit tests of util/profile. */
#ifndef PERF_TESTS_PROFILE_WAITS_H
#define PERF_TESTS_PROFILE_WAITS_H

#include "util/lock/schema.h"
#include "util/profile/table.h"
#include "rig.h"

#define KEY(name)	PROFILE_KEY(LOCK_KEY_##name)

/* A lock wait whose keys follow from three small numbers. */
struct rig_wait {
	unsigned int	site;
	unsigned int	lock;
	unsigned int	thread;
	u64		start_ns;
	u64		ns;
};

struct rig_wait rig__random_wait(struct rig *rig);
int rig__add_wait(struct profile *profile, const struct rig_wait *wait);

#endif /* PERF_TESTS_PROFILE_WAITS_H */
