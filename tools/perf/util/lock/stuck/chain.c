// SPDX-License-Identifier: GPL-2.0
#include <linux/compiler.h>
#include "util/hashmap.h"
#include "util/lock/stuck/chain.h"

static size_t hash_number(long key, void *ctx __maybe_unused)
{
	return key;
}

static bool same_number(long a, long b, void *ctx __maybe_unused)
{
	return a == b;
}

void stuck_index__init(struct hashmap *index)
{
	hashmap__init(index, hash_number, same_number, NULL);
}

void stuck_link__find_cycles(struct stuck_link *links, size_t nr)
{
	for (size_t walk = 1; walk <= nr; walk++) {
		struct stuck_link *link = &links[walk - 1];

		for (; link && !link->walk; link = link->owner)
			link->walk = walk;
		/* A walk that meets an earlier one has found nothing new. */
		if (!link || link->walk != walk)
			continue;
		link->leads_cycle = true;
		for (; !link->in_cycle; link = link->owner)
			link->in_cycle = true;
	}
}
