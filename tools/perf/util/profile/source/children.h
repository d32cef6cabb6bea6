/* SPDX-License-Identifier: GPL-2.0 */
/* The descendants that the processes of -p have now. */
#ifndef PERF_UTIL_PROFILE_SOURCE_CHILDREN_H
#define PERF_UTIL_PROFILE_SOURCE_CHILDREN_H

#include <sys/types.h>

struct profile_target;

/*
 * Call @fn, unless it is NULL, for each descendant that -p does not name itself.  perf and
 * its command are left out.  Returns how many there are, -ENOMEM, or -ENOENT if /proc does
 * not show perf's PID namespace.
 */
int profile_target__descendants(const struct profile_target *target,
				void (*fn)(pid_t pid, void *arg), void *arg);

#endif /* PERF_UTIL_PROFILE_SOURCE_CHILDREN_H */
