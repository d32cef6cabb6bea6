/* SPDX-License-Identifier: GPL-2.0 */
/* perf kwork's source for the running kernel: the user's side of kwork_trace.bpf.c. */
#ifndef PERF_UTIL_KWORK_BPF_H
#define PERF_UTIL_KWORK_BPF_H

#include "util/bpf_skel/kwork/walk.h"
#include "util/kwork/rows.h"

struct profile_bpf;
struct kwork_trace_bpf;
struct kwork_older_item;

/* The work items that were queued or running before the trace began */
struct kwork_older {
	struct kwork_older_item	*items;		/* those that were pending at the last check */
	size_t			nr;
	bool			searched;
	const char		*note;		/* why some may be missing, or NULL */
};

struct kwork_bpf {
	struct kwork_rows	rows;
	struct kwork_trace_bpf	*skel;
	struct profile_bpf	*bpf;
	struct profile		*profile;	/* the one that is being filled */
	unsigned int		nr_polls;
	u64			available;	/* the events that the kernel has */
	struct kwork_older	older;

	/* Mapped arrays; NULL if they are not needed. */
	struct kwork_queueing	*queueings;
	struct kwork_origin	*origins;
	struct kwork_run	*runs;
	struct kwork_raise	*raises;
};

#ifdef HAVE_BPF_SKEL
struct profile_bpf_source *kwork_bpf__init(struct kwork_bpf *kwork, struct kwork_opts *opts);
void kwork_bpf__exit(struct kwork_bpf *kwork);

/* In kwork/bpf-pending.c */
int kwork_bpf__add_pending(struct kwork_bpf *kwork, u64 now_ns);
/* Free the queueings of cancelled items. */
int kwork_bpf__reap(struct kwork_bpf *kwork);

/* In kwork/bpf-older.c.  The first call of either of the last two searches for the items. */
void kwork_older__configure(struct kwork_bpf *kwork);
int kwork_older__poll(struct kwork_bpf *kwork);
/* List those that are still pending at @now_ns, in a trace that began at @start_ns. */
int kwork_older__add_pending(struct kwork_bpf *kwork, u64 start_ns, u64 now_ns);
#else
static inline struct profile_bpf_source *
kwork_bpf__init(struct kwork_bpf *kwork __maybe_unused,
		struct kwork_opts *opts __maybe_unused)
{
	return NULL;
}

static inline void kwork_bpf__exit(struct kwork_bpf *kwork __maybe_unused)
{
}
#endif

#endif /* PERF_UTIL_KWORK_BPF_H */
