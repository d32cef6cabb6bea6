/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* A bitmap of CPUs, such as those that -C selects, in BPF and user space alike. */
#ifndef UTIL_BPF_SKEL_PROFILE_CPUS_H
#define UTIL_BPF_SKEL_PROFILE_CPUS_H

/* The largest NR_CPUS of any architecture */
#define PROFILE_MAX_CPUS	8192

/* @mask is volatile because the BPF programs have it among their constants. */
static inline bool profile_cpu_mask__has(const __volatile__ __u8 *mask, __u64 cpu)
{
	return cpu < PROFILE_MAX_CPUS && (mask[cpu / 8] & (1 << cpu % 8));
}

static inline void profile_cpu_mask__add(__u8 *mask, __u64 cpu)
{
	if (cpu < PROFILE_MAX_CPUS)
		mask[cpu / 8] |= 1 << cpu % 8;
}

#endif /* UTIL_BPF_SKEL_PROFILE_CPUS_H */
