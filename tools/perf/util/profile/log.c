// SPDX-License-Identifier: GPL-2.0
/* What a log of single events needs beyond a table. */
#include <string.h>
#include <linux/kernel.h>
#include "util/profile/log.h"

/* The shares of an event follow each other, but for the events of programs that interrupt. */
#define MAX_SHARE_DISTANCE	64

/* The share before row @i that belongs to the same event, or NULL. */
static struct profile_row *share_before(struct profile *log, size_t *i)
{
	const struct profile_worst *next = &log->rows[*i]->stat.worst;

	for (size_t j = *i; j-- > 0 && *i - j <= MAX_SHARE_DISTANCE;) {
		struct profile_row *row = log->rows[j];

		if (row->stat.worst.tid != next->tid)
			continue;
		if (row->stat.count || row->stat.worst.start_ns > next->start_ns) {
			/* A spinlock's wait in an interrupt, or the task's last event */
			if (row->stat.worst.start_ns < next->start_ns)
				return NULL;
		} else if (profile_row__is_share(row)) {
			*i = j;
			return row;
		}
	}
	return NULL;
}

static int join_event(struct profile *log, size_t i)
{
	struct profile_row *event = log->rows[i], *share = share_before(log, &i), *longest;

	if (!share)
		return 0;

	longest = profile__findnew(log, event->key);
	if (!longest)
		return profile__no_memory();
	longest->stat.total_ns = event->stat.total_ns;
	longest->stat.worst = event->stat.worst;

	for (; share; share = share_before(log, &i)) {
		event->stat.worst.start_ns = share->stat.worst.start_ns;
		event->stat.total_ns += share->stat.total_ns;
		if (share->stat.total_ns > longest->stat.total_ns)
			longest = share;
	}
	event->stat.min_ns = event->stat.total_ns;
	event->stat.max_ns = event->stat.total_ns;
	event->has_shares = true;
	memcpy(event->key, longest->key, log->schema->nr_members * sizeof(*event->key));
	return 0;
}

int profile_log__join_shares(struct profile *log)
{
	int err = 0;

	/* From the end, so that each search finds earlier events as the source has left them. */
	for (size_t i = log->nr_rows; !err && i-- > 0;) {
		if (log->rows[i]->stat.count)
			err = join_event(log, i);
	}
	return err;
}

bool profile_log__reached(const struct profile *log, u64 ns, u64 since_ns)
{
	for (size_t i = 0; i < log->nr_rows; i++) {
		const struct profile_row *row = log->rows[i];

		if (!profile_row__is_share(row) && profile_row__duration(row) >= ns &&
		    row->stat.worst.start_ns + ns > since_ns)
			return true;
	}
	return false;
}
