// SPDX-License-Identifier: GPL-2.0
/* A saved log of single events, which is read a line at a time. */
#include <errno.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/profile/idmap.h"
#include "util/profile/log.h"
#include "util/profile/source/saved/events.h"
#include "util/profile/source/source.h"

struct selection {
	const struct profile_source_opts	*opts;
	u64					first_ns;
	struct hashmap				ended;	/* the starts of the events that ended */
};

/* The log lasts from the start of its earliest line to the end of its latest. */
static int add_facts(struct profile *log, const struct profile *line)
{
	struct profile_facts *facts = &log->facts;
	u64 end_ns = max(facts->start_ns + facts->duration_ns,
			 line->facts.start_ns + line->facts.duration_ns);
	int err = 0;

	if (line->nr_rows) {
		const struct profile_row *row = line->rows[0];

		facts->start_ns = min(facts->start_ns, line->facts.start_ns);
		err = profile__add_to_row(log, profile__import_key(log, row, 0), row,
					  row->worst_wall_ns);
	} else {
		err = profile__merge(log, line, 0);
	}
	facts->duration_ns = end_ns - facts->start_ns;
	return err;
}

int profile_saved__add_line(struct profile **log, struct profile *line, const char *name)
{
	int err = -EINVAL;

	if (!*log) {
		*log = line;
		line->facts.interval = 0;
		return 0;
	}
	if (line->keys == (*log)->keys)
		err = add_facts(*log, line);
	else
		pr_err("The events in %s have different keys. Split the file.\n", name);
	profile__delete(line);
	return err;
}

static bool is_selected(const struct profile_row *row, void *arg)
{
	const struct selection *selection = arg;
	const struct profile_source_opts *opts = selection->opts;
	u64 start_ns = row->worst_wall_ns, ns = profile_row__duration(row);

	/* A table must not count an event as pending that a later line ends. */
	if (!(opts && opts->log) && row->stat.pending &&
	    hashmap__find(&selection->ended, row->stat.worst.start_ns, NULL))
		return false;
	return !opts || (ns >= opts->min_time_ns &&
			 (!opts->span.text ||
			  profile_span__has_interval(&opts->span, start_ns,
						     start_ns - selection->first_ns, ns)));
}

int profile_saved__end_log(struct profile *log, const struct profile_source_opts *opts)
{
	struct selection selection = { .opts = opts, .first_ns = log->facts.start_ns };
	int err = 0;

	idmap__init(&selection.ended);
	for (size_t i = 0; !err && i < log->nr_rows; i++) {
		const struct profile_stat *stat = &log->rows[i]->stat;

		if (!stat->pending && stat->worst.start_ns &&
		    hashmap__set(&selection.ended, stat->worst.start_ns, 0, NULL, NULL))
			err = profile__no_memory();
	}
	profile__keep_rows(log, is_selected, &selection);
	hashmap__clear(&selection.ended);
	return err;
}

int profile_saved__sum_log(struct profile **log)
{
	struct profile *events = *log;
	int err;

	for (size_t i = 0; i < events->nr_rows; i++) {
		struct profile_row *row = events->rows[i];

		if (row->stat.count &&
		    profile_hist__add(&row->hist, profile_hist__bucket(row->stat.total_ns), 1))
			return profile__no_memory();
	}
	*log = profile__new(events->schema, events->keys);
	err = *log ? profile__merge(*log, events, 0) : profile__no_memory();
	/* A page is read by people who did not make the log. */
	if (!err && events->points.wanted)
		err = profile__note(*log,
				    "This is the sum of a log of single events. It lacks those below the log's --min-time, usually 10 ms.");
	profile__delete(events);
	return err;
}
