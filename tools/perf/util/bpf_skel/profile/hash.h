/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* The hash function for keys, stacks and addresses, in BPF and user space alike. */
#ifndef UTIL_BPF_SKEL_PROFILE_HASH_H
#define UTIL_BPF_SKEL_PROFILE_HASH_H

/* 2^64 divided by the golden ratio.  The upper bits of a product with it are well mixed. */
#define PROFILE_HASH_FACTOR	0x9e3779b97f4a7c15ULL

/* Fold @word into @hash.  For a given @hash, no two words have the same result. */
static inline __u64 profile_mix(__u64 hash, __u64 word)
{
	hash = (hash ^ word) * PROFILE_HASH_FACTOR;
	return hash ^ (hash >> 29);
}

#endif /* UTIL_BPF_SKEL_PROFILE_HASH_H */
