// SPDX-License-Identifier: GPL-2.0
/* Finding the cycles among tasks that each wait for at most one other: those are deadlocks. */
#include "util/lock/stuck/chain.h"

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
