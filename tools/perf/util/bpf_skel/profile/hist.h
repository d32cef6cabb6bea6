/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * The histogram's scale, for BPF and user space alike: one bucket for each
 * value below 8, then eight for each power of two.  No bucket is wider than an
 * eighth of its start, so its middle is within 6.25% of any value in it.
 */
#ifndef UTIL_BPF_SKEL_PROFILE_HIST_H
#define UTIL_BPF_SKEL_PROFILE_HIST_H

#define PROFILE_HIST_SHIFT	3
#define PROFILE_HIST_STEPS	(1 << PROFILE_HIST_SHIFT)
#define PROFILE_HIST_BUCKETS	((64 - PROFILE_HIST_SHIFT + 1) * PROFILE_HIST_STEPS)

/* The bucket of @ns.  It has no branch, which spares the verifier 64 paths. */
static inline __u32 profile_hist__bucket(__u64 ns)
{
	__u64 rest = ns >> (PROFILE_HIST_SHIFT + 1);
	__u64 octave;

	/* Count the bits of @rest: fill them all in, then add them up. */
	rest |= rest >> 1;
	rest |= rest >> 2;
	rest |= rest >> 4;
	rest |= rest >> 8;
	rest |= rest >> 16;
	rest |= rest >> 32;
	rest -= (rest >> 1) & 0x5555555555555555ULL;
	rest = (rest & 0x3333333333333333ULL) + ((rest >> 2) & 0x3333333333333333ULL);
	rest = (rest + (rest >> 4)) & 0x0f0f0f0f0f0f0f0fULL;
	octave = (rest * 0x0101010101010101ULL) >> 56;

	return octave * PROFILE_HIST_STEPS + (ns >> (octave & 63));
}

/* The smallest value of @bucket; the bucket ends where the next one starts. */
static inline __u64 profile_hist__start(__u32 bucket)
{
	__u32 octave = bucket / PROFILE_HIST_STEPS;

	if (!octave)
		return bucket;
	return (__u64)(PROFILE_HIST_STEPS + bucket % PROFILE_HIST_STEPS) << (octave - 1);
}

#endif /* UTIL_BPF_SKEL_PROFILE_HIST_H */
