/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A log is a profile whose rows never merge: each is one event, which began at
 * stat.worst.start_ns.  A row that is neither counted nor pending is a share of an event.
 */
#ifndef PERF_UTIL_PROFILE_LOG_H
#define PERF_UTIL_PROFILE_LOG_H

#include "util/profile/table.h"

static inline bool profile_row__is_share(const struct profile_row *row)
{
	return !row->stat.count && !row->stat.pending;
}

/* How long the event lasted, or has lasted so far if it is pending. */
static inline u64 profile_row__duration(const struct profile_row *row)
{
	return row->stat.total_ns ?: row->stat.age_ns;
}

/*
 * A source counts an event with its last share.  Make that row the whole event, with the
 * key of its longest share, and keep the last share in a new row.  Returns 0 or -errno.
 */
int profile_log__join_shares(struct profile *log);

/* Has an event reached the length @ns after @since_ns, on the source's clock? */
bool profile_log__reached(const struct profile *log, u64 ns, u64 since_ns);

#endif /* PERF_UTIL_PROFILE_LOG_H */
