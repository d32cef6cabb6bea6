/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * The sizes that each command chooses for itself, by defining these before it
 * includes table.bpf.h, stack.bpf.h or cgroup.bpf.h:
 *
 *	PROFILE_KEY		the type of a row's key
 *	PROFILE_CELL_PARTS	the number of parts of an event's time
 *	PROFILE_CONTEXTS	the number of contexts; see maps.h
 *	PROFILE_LOST_REASONS	the number of reasons for profile_lose()
 */
#ifndef UTIL_BPF_SKEL_PROFILE_SIZES_BPF_H
#define UTIL_BPF_SKEL_PROFILE_SIZES_BPF_H

#include "base.bpf.h"

#define PROFILE_KEY_WORDS	(sizeof(PROFILE_KEY) / sizeof(__u64))

_Static_assert(sizeof(PROFILE_KEY) % sizeof(__u64) == 0, "a key is hashed word by word");
_Static_assert(PROFILE_KEY_WORDS <= 8 * sizeof(profile_config.key_words),
	       "profile_config.key_words needs a bit for each word of the key");
_Static_assert(PROFILE_CONTEXTS <= PROFILE_MAX_CONTEXTS, "a context equals PROFILE_NO_CONTEXT");

const __volatile__ struct profile_sizes profile_sizes = {
	.key_words	= PROFILE_KEY_WORDS,
	.parts		= PROFILE_CELL_PARTS,
	.contexts	= PROFILE_CONTEXTS,
	.lost_reasons	= PROFILE_LOST_REASONS,
};

#endif /* UTIL_BPF_SKEL_PROFILE_SIZES_BPF_H */
