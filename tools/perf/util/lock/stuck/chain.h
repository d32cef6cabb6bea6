/* SPDX-License-Identifier: GPL-2.0 */
/* Who waits for whom: each task waits for at most one other. */
#ifndef PERF_UTIL_LOCK_STUCK_CHAIN_H
#define PERF_UTIL_LOCK_STUCK_CHAIN_H

#include <stdbool.h>
#include <stddef.h>

struct stuck_link {
	struct stuck_link	*owner;		/* the caller sets it, or leaves it NULL */
	bool			in_cycle;
	bool			leads_cycle;	/* one member of each cycle has it */
	size_t			walk;
};

/* Mark the cycles among @nr links that are zero but for their owners. */
void stuck_link__find_cycles(struct stuck_link *links, size_t nr);

#endif /* PERF_UTIL_LOCK_STUCK_CHAIN_H */
