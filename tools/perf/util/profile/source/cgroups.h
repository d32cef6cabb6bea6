/* SPDX-License-Identifier: GPL-2.0 */
/* Cgroup paths, in the hierarchy that has the perf_event controller. */
#ifndef PERF_UTIL_PROFILE_SOURCE_CGROUPS_H
#define PERF_UTIL_PROFILE_SOURCE_CGROUPS_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

struct profile_cgroup;
struct strlist;

struct profile_cgroups {
	char	mount[256];	/* "" if the hierarchy is not mounted here */
	u64	root_id;	/* of the mount's root, or 0 */
	bool	v1;
};

void profile_cgroups__init(struct profile_cgroups *cgroups);

/* The id of the cgroup that the user calls @name, or 0 after an error message. */
u64 profile_cgroups__id(const struct profile_cgroups *cgroups, const char *name);

/* Write the path of cgroup @id, whose levels come from @level(), and return @buf. */
const char *profile_cgroups__path(const struct profile_cgroups *cgroups, u64 id,
				  const struct profile_cgroup *(*level)(void *data, u64 id),
				  void *data, char *buf, size_t size);

/* Is the cgroup @path the one that the user calls @name, or below it? */
bool profile_cgroup__within(const char *path, const char *name);
/* The same for any of @names.  @path may be NULL. */
bool profile_cgroup__among(const char *path, struct strlist *names);

#endif /* PERF_UTIL_PROFILE_SOURCE_CGROUPS_H */
