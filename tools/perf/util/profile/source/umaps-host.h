/* SPDX-License-Identifier: GPL-2.0 */
/* Feeding struct umaps with the mappings of this host's processes. */
#ifndef PERF_UTIL_PROFILE_SOURCE_UMAPS_HOST_H
#define PERF_UTIL_PROFILE_SOURCE_UMAPS_HOST_H

#include <stdbool.h>

struct umaps;
struct umaps_host;

/* Times are those of bpf_ktime_get_ns().  Says why if it fails. */
struct umaps_host *umaps_host__new(struct umaps *umaps);
void umaps_host__delete(struct umaps_host *host);

/* Take in the records since the last call.  Returns 0 or a negative errno. */
int umaps_host__poll(struct umaps_host *host);
/* If records were lost, read /proc again and return 1; else 0, or a negative errno. */
int umaps_host__recover(struct umaps_host *host);

#endif /* PERF_UTIL_PROFILE_SOURCE_UMAPS_HOST_H */
