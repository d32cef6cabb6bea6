/* SPDX-License-Identifier: GPL-2.0 */
/* The CPUs that -C names. */
#ifndef PERF_UTIL_PROFILE_SOURCE_CPUS_H
#define PERF_UTIL_PROFILE_SOURCE_CPUS_H

#include <stdbool.h>
#include <linux/types.h>
#include "util/bpf_skel/profile/cpus.h"

struct profile;

struct profile_cpus {
	const char	*list;		/* as typed; NULL stands for all CPUs */
	int		first;
	int		last;
	u8		bits[PROFILE_MAX_CPUS / 8];
};

static inline bool profile_cpus__has(const struct profile_cpus *cpus, int cpu)
{
	return !cpus->list || profile_cpu_mask__has(cpus->bits, cpu);
}

/* Those that fail say why, and return a negative errno. */
int profile_cpus__parse(struct profile_cpus *cpus);
/* @machine has @nr CPUs.  It is an error if none of them is named, and a note if others are. */
int profile_cpus__check(const struct profile_cpus *cpus, int nr, const char *machine,
			struct profile *profile);

#endif /* PERF_UTIL_PROFILE_SOURCE_CPUS_H */
