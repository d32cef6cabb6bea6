/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the holders of the futexes that threads have slept on since before the trace. */
#ifndef PERF_UTIL_LOCK_WHY_HOLDERS_H
#define PERF_UTIL_LOCK_WHY_HOLDERS_H

struct profile;

/* Move those waits to rows with their owner, and leave their old rows empty. */
int why_holders__find(struct profile *profile);

#endif /* PERF_UTIL_LOCK_WHY_HOLDERS_H */
