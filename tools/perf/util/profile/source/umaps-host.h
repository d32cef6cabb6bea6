/* SPDX-License-Identifier: GPL-2.0 */
/* Feeding struct umaps with the mappings of this host's processes. */
#ifndef PERF_UTIL_PROFILE_SOURCE_UMAPS_HOST_H
#define PERF_UTIL_PROFILE_SOURCE_UMAPS_HOST_H

#include <stdbool.h>
#include <sys/types.h>

struct umaps;
struct umaps_host;

/*
 * Times are those of bpf_ktime_get_ns().  Without @follow, it knows only the processes that
 * are given to umaps_host__read().  Says why if it fails.
 */
struct umaps_host *umaps_host__new(struct umaps *umaps, bool follow);
void umaps_host__delete(struct umaps_host *host);

/* Take in the mappings that the thread @tid of the process @pid has now, if it still exists. */
void umaps_host__read(struct umaps_host *host, pid_t pid, pid_t tid);

/* Take in the records since the last call.  Returns 0 or a negative errno. */
int umaps_host__poll(struct umaps_host *host);
/* If records were lost, read /proc again and return 1; else 0, or a negative errno. */
int umaps_host__recover(struct umaps_host *host);

#endif /* PERF_UTIL_PROFILE_SOURCE_UMAPS_HOST_H */
