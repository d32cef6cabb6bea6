/* SPDX-License-Identifier: GPL-2.0 */
/* From the keys of both sources to the named rows of a profile. */
#ifndef PERF_UTIL_KWORK_ROWS_H
#define PERF_UTIL_KWORK_ROWS_H

#include "util/kwork/options.h"

struct ksyms;
struct kwork_pending;
struct profile_row;

struct kwork_rows {
	const struct kwork_opts	*opts;
	struct ksyms		*ksyms;
	/* The frames of a kwork_origin's stack, and their number. */
	unsigned int		(*stack)(struct kwork_rows *rows, u64 id, const u64 **ips);
	/* The path of a kwork_origin's cgroup, in @buf or elsewhere. */
	const char		*(*cgroup)(struct kwork_rows *rows, u64 id, char *buf, size_t size);
	bool			has_part;	/* net or throttled is measured */
	bool			has_cpu_time;

	u32			absent;		/* classes of -k all that the source lacks */
	u64			untimed_polls;	/* in this interval */

	bool			matched;	/* by -n, since the start */
	struct kwork_pending	*pending;
	size_t			nr_pending;
};

/* Whether an event of @ns passes the filters other than -k and -n. */
bool kwork_rows__selects(const struct kwork_rows *rows, const struct kwork_key *key, u64 ns);

/* These return 0 or a negative errno, having said why.  Rows that -k or -n reject are dropped. */

/* A row from the kernel's table.  A NULL @key means "(other)". */
int kwork_rows__add(struct kwork_rows *rows, struct profile *profile, const struct kwork_key *key,
		    const struct profile_stat *stat, const u64 *hist, unsigned int nr_buckets);
/* A row, or a log's event, from perf.data. */
int kwork_rows__add_row(struct kwork_rows *rows, struct profile *profile,
			const struct kwork_key *key, const struct profile_row *row);
/* What is still pending at @now_ns. */
int kwork_rows__add_queueing(struct kwork_rows *rows, struct profile *profile, u64 item,
			     const struct kwork_queueing *queueing,
			     const struct kwork_origin *origin, enum kwork_state state, u64 now_ns);
int kwork_rows__add_run(struct kwork_rows *rows, struct profile *profile,
			const struct kwork_run *run, u64 now_ns);
int kwork_rows__add_raise(struct kwork_rows *rows, struct profile *profile, int cpu, u32 vector,
			  const struct kwork_raise *raise, u64 now_ns);
/* An item from before the trace: @since_ns at the latest.  @workers describes its pool's. */
int kwork_rows__add_older(struct kwork_rows *rows, struct profile *profile,
			  const struct kwork_key *key, enum kwork_state state, u64 since_ns,
			  u64 now_ns, s32 tid, const char *workers);

/* An interval ends, or if @last the trace: list the pending items, and add the notes. */
int kwork_rows__finish(struct kwork_rows *rows, struct profile *profile, bool last);
void kwork_rows__exit(struct kwork_rows *rows);

#endif /* PERF_UTIL_KWORK_ROWS_H */
