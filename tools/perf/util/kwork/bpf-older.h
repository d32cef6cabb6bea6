/* SPDX-License-Identifier: GPL-2.0 */
/* The work items that were queued or running before the trace began. */
#ifndef PERF_UTIL_KWORK_BPF_OLDER_H
#define PERF_UTIL_KWORK_BPF_OLDER_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>
#include "util/bpf_skel/kwork/walk.h"

struct kwork_bpf;
struct kwork_older_item;

struct kwork_older {
	struct kwork_older_item	*items;		/* those that were pending at the last check */
	size_t			nr;
	bool			searched;
	const char		*note;		/* why some may be missing, or NULL */
};

/* Before the load */
void kwork_older__configure(struct kwork_bpf *kwork);
/* These return 0 or a negative errno.  The first call of either searches for the items. */
int kwork_older__poll(struct kwork_bpf *kwork);
/* List those that are still pending at @now_ns, in a trace that began at @start_ns. */
int kwork_older__add_pending(struct kwork_bpf *kwork, u64 start_ns, u64 now_ns);

#endif /* PERF_UTIL_KWORK_BPF_OLDER_H */
