// SPDX-License-Identifier: GPL-2.0
/* The call chains of a perf.data file, each stored once under an id that fits into a key. */
#include <errno.h>
#include <string.h>
#include <linux/types.h>
#include "util/bpf_skel/profile/maps.h"
#include "util/profile/idmap.h"
#include "util/profile/source/data/stacks.h"

struct data_stack {
	unsigned int	nr;
	u64		ips[];
};

int data_stacks__add(struct hashmap *stacks, const u64 *ips, unsigned int nr, __u64 *id)
{
	struct data_stack *stack;
	u64 hash = nr;

	*id = 0;
	if (!nr)
		return 0;

	for (unsigned int i = 0; i < nr; i++)
		hash = profile_mix(hash, ips[i]);

	/* Ids are odd, so never 0.  Stacks with the same hash take the next free ones. */
	for (*id = hash | 1; hashmap__find(stacks, *id, &stack); *id += 2) {
		if (stack->nr == nr && !memcmp(stack->ips, ips, nr * sizeof(*ips)))
			return 0;
	}

	stack = idmap__findnew(stacks, *id, sizeof(*stack) + nr * sizeof(*ips));
	if (!stack)
		return -ENOMEM;

	stack->nr = nr;
	memcpy(stack->ips, ips, nr * sizeof(*ips));
	return 0;
}

unsigned int data_stacks__find(const struct hashmap *stacks, u64 id, const u64 **ips)
{
	struct data_stack *stack;

	*ips = NULL;
	if (!hashmap__find(stacks, id, &stack))
		return 0;

	*ips = stack->ips;
	return stack->nr;
}
