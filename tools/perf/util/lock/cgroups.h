/* SPDX-License-Identifier: GPL-2.0 */
/* Cgroup paths, in the hierarchy that has the perf_event controller. */
#ifndef PERF_UTIL_LOCK_CGROUPS_H
#define PERF_UTIL_LOCK_CGROUPS_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

struct lock_cgroup;

struct lock_cgroups {
	char	mount[256];	/* "" if the hierarchy is not mounted here */
	u64	root_id;	/* of the mount's root, or 0 */
	bool	v1;
};

void lock_cgroups__init(struct lock_cgroups *cgroups);

/* The id of the cgroup that the user calls @name, or 0 after an error message. */
u64 lock_cgroups__id(const struct lock_cgroups *cgroups, const char *name);

/* Write the path of cgroup @id, whose levels come from @level(), and return @buf. */
const char *lock_cgroups__path(const struct lock_cgroups *cgroups, u64 id,
			       const struct lock_cgroup *(*level)(void *data, u64 id), void *data,
			       char *buf, size_t size);

/* Is the cgroup @path the one that the user calls @name, or below it? */
bool lock_cgroup__within(const char *path, const char *name);

#endif /* PERF_UTIL_LOCK_CGROUPS_H */
