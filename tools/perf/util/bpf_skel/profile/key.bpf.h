/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* A row's key.  The verifier removes the code for each word that is not in use. */
#ifndef UTIL_BPF_SKEL_PROFILE_KEY_BPF_H
#define UTIL_BPF_SKEL_PROFILE_KEY_BPF_H

#include "sizes.bpf.h"

/* A PROFILE_KEY, as the table sees it */
struct profile_words {
	__u64	word[PROFILE_KEY_WORDS];
};

static __always_inline __u64 profile_words__hash(const struct profile_words *key)
{
	__u32 words = profile_config.key_words;
	__u64 hash = 1;

#pragma unroll
	for (int i = 0; i < PROFILE_KEY_WORDS; i++) {
		if (words & 1U << i)
			hash = profile_mix(hash, key->word[i]);
	}
	return hash;
}

static __always_inline bool profile_words__equal(const struct profile_words *a,
						 const struct profile_words *b)
{
	__u32 words = profile_config.key_words;
	__u64 difference = 0;

#pragma unroll
	for (int i = 0; i < PROFILE_KEY_WORDS; i++) {
		if (words & 1U << i)
			difference |= a->word[i] ^ b->word[i];
	}
	return !difference;
}

static __always_inline void profile_words__copy(struct profile_words *to,
						const struct profile_words *from)
{
	__u32 words = profile_config.key_words;

#pragma unroll
	for (int i = 0; i < PROFILE_KEY_WORDS; i++) {
		if (words & 1U << i)
			to->word[i] = from->word[i];
	}
}

#endif /* UTIL_BPF_SKEL_PROFILE_KEY_BPF_H */
