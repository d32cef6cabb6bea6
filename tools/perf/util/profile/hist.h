/* SPDX-License-Identifier: GPL-2.0 */
/* A histogram on the scale that BPF uses too.  It stores only the buckets in use. */
#ifndef PERF_UTIL_PROFILE_HIST_H
#define PERF_UTIL_PROFILE_HIST_H

#include <linux/types.h>
#include "util/bpf_skel/profile/hist.h"

struct profile_hist_bucket {
	u64	count;
	u32	index;
};

struct profile_hist {
	struct profile_hist_bucket	*buckets;	/* sorted by index */
	size_t				nr;
};

int profile_hist__add(struct profile_hist *hist, u32 index, u64 count);
void profile_hist__exit(struct profile_hist *hist);
u64 profile_hist__count(const struct profile_hist *hist);
/* The first value past bucket @index. */
u64 profile_hist__end(u32 index);
/* The value that @permille of the events do not exceed, if they lie from @min to @max. */
u64 profile_hist__quantile(const struct profile_hist *hist, unsigned int permille,
			   u64 min, u64 max);

#endif /* PERF_UTIL_PROFILE_HIST_H */
