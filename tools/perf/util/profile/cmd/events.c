// SPDX-License-Identifier: GPL-2.0
/* Takes single events to the output, or with --trigger to the flight recorder's files. */
#include <stdlib.h>
#include "util/profile/cmd/events.h"
#include "util/profile/cmd/plan.h"
#include "util/profile/format/formats.h"
#include "util/profile/idmap.h"
#include "util/profile/log.h"

struct sieve {
	struct hashmap	*reported;
	struct hashmap	open;
	bool		timeline;
	bool		failed;
};

void profile_events__init(struct profile_events *events, const struct profile_plan *plan)
{
	*events = (struct profile_events) {
		.plan		= plan,
		.recorder	= { .output = plan->output, .keep_ns = plan->keep_ns, .fd = -1 },
	};
	idmap__init(&events->open);
}

void profile_events__exit(struct profile_events *events)
{
	hashmap__clear(&events->open);
	profile_recorder__exit(&events->recorder);
}

/* A source adds a pending event at the end of each interval.  It is news only once. */
static bool is_news(const struct profile_row *row, void *arg)
{
	u64 start_ns = row->stat.worst.start_ns;
	struct sieve *sieve = arg;

	if (profile_row__is_share(row))
		return sieve->timeline;
	/* A timeline draws an event that the end of the trace has cut short. */
	if (!row->stat.pending || !start_ns || (sieve->timeline && row->stat.count))
		return true;

	sieve->failed |= hashmap__set(&sieve->open, start_ns, 0, NULL, NULL) != 0;
	return !hashmap__find(sieve->reported, start_ns, NULL);
}

static int keep_news(struct profile_events *events, struct profile *log)
{
	struct sieve sieve = {
		.reported	= &events->open,
		.timeline	= events->plan->print.format->flags & PROFILE_FORMAT_TIMELINE,
	};

	idmap__init(&sieve.open);
	profile__keep_rows(log, is_news, &sieve);
	hashmap__clear(&events->open);
	events->open = sieve.open;
	return sieve.failed ? profile__no_memory() : 0;
}

int profile_events__add(struct profile_events *events, struct profile *log,
			struct profile_output *output, bool last)
{
	const struct profile_plan *plan = events->plan;
	struct profile_facts *facts = &log->facts;
	u64 trigger_ns = plan->source.trigger_ns;
	char *data = NULL;
	size_t len;
	bool spike;
	int err = profile_log__join_shares(log);

	if (!err && plan->where.nr && plan->source.source != PROFILE_FROM_SAVED)
		err = profile_where__apply(&plan->where, log);
	spike = trigger_ns &&
		profile_log__reached(log, trigger_ns, facts->start_ns - facts->clock_offset);
	/* The lists would only repeat the events that are open. */
	if (!spike && plan->source.source != PROFILE_FROM_SAVED && !(last && plan->final_lists))
		profile__clear_lists(log);
	err = err ?: keep_news(events, log);

	/* Any part may become the first of a file of the recorder. */
	log->log_begins = facts->interval <= 1 || (trigger_ns && log->nr_rows);
	log->log_ends = last;
	log->log_widths = events->widths;
	err = err ?: profile__render(&plan->print, log, NULL, &data, &len);
	if (!err && trigger_ns)
		return profile_recorder__add(&events->recorder, data, len,
					     facts->start_ns + facts->duration_ns, spike);
	if (!err && (len || log->log_begins))
		err = profile_output__write(output, data, len, /*append=*/true);
	free(data);
	return err;
}
