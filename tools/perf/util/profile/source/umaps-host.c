// SPDX-License-Identifier: GPL-2.0
/* The mappings of this host's processes: from /proc at first, then from side-band records. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <time.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include <perf/mmap.h>
#include "util/debug.h"
#include "util/env.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/machine.h"
#include "util/mmap.h"
#include "util/ordered-events.h"
#include "util/profile/source/clock.h"
#include "util/profile/source/umaps-host.h"
#include "util/profile/source/umaps.h"
#include "util/symbol.h"
#include "util/symbol_conf.h"
#include "util/synthetic-events.h"
#include "util/tool.h"

/* Enough for 3,000 new processes a second on each CPU */
#define RING_PAGES	64
/* The longest record, with its time and the LOST record that may precede it */
#define MAX_RECORD	(sizeof(struct perf_record_mmap2) + 64)

struct umaps_host {
	struct umaps		*umaps;
	struct evlist		*evlist;
	struct ordered_events	events;
	u64			wall_offset;	/* from a record's time to CLOCK_REALTIME */
	u64			lost_after;	/* 0 if no record is missing */

	/* For reading /proc */
	struct perf_tool	tool;
	struct machine		machine;
	struct perf_env		env;
	bool			has_machine;
	bool			rescan;
};

static u64 wall_clock(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

static int umaps_host__deliver(struct ordered_events *events, struct ordered_event *queued)
{
	struct umaps_host *host = container_of(events, struct umaps_host, events);

	return umaps__process(host->umaps, queued->event, queued->timestamp,
			      queued->timestamp + host->wall_offset);
}

static void umaps_host__lose(struct umaps_host *host, u64 after)
{
	if (after && (!host->lost_after || after < host->lost_after))
		host->lost_after = after;
}

/*
 * The kernel writes PERF_RECORD_LOST only with the next record that fits, which
 * on a quiet CPU comes much later.  So a full ring counts as a loss at once.
 */
static int umaps_host__read_ring(struct umaps_host *host, struct perf_mmap *ring)
{
	union perf_event *event;
	u64 time, last = 0;
	bool full;
	int err = 0;

	if (perf_mmap__read_init(ring) < 0)
		return 0;
	full = ring->end - ring->start + MAX_RECORD > (u64)ring->mask;

	while (!err && (event = perf_mmap__read_event(ring))) {
		if (event->header.type == PERF_RECORD_LOST) {
			umaps_host__lose(host, last);
		} else if (!evlist__parse_sample_timestamp(host->evlist, event, &time) && time) {
			err = ordered_events__queue(&host->events, event, time, 0, NULL);
			last = time;
		}
		perf_mmap__consume(ring);
		if (full && ring->start >= ring->end) {
			umaps_host__lose(host, last);
			full = false;
		}
	}
	perf_mmap__read_done(ring);
	return err;
}

int umaps_host__poll(struct umaps_host *host)
{
	int err = 0;

	host->wall_offset = wall_clock() - profile_clock__now();
	/* A round delivers, in order, what the round before it has read. */
	for (int round = 0; round < 2 && !err; round++) {
		for (int i = 0; !err && i < evlist__core(host->evlist)->nr_mmaps; i++)
			err = umaps_host__read_ring(host, &evlist__mmap(host->evlist)[i].core);
		err = err ?: ordered_events__flush(&host->events, OE_FLUSH__ROUND);
	}
	return err;
}

static int umaps_host__scanned(const struct perf_tool *tool, union perf_event *event,
			       struct perf_sample *sample __maybe_unused,
			       struct machine *machine __maybe_unused)
{
	struct umaps_host *host = container_of(tool, struct umaps_host, tool);
	u64 time = host->rescan ? profile_clock__now() : 0;

	return umaps__process(host->umaps, event, time, wall_clock());
}

/* Whatever changes while /proc is read is in the rings. */
static int umaps_host__scan(struct umaps_host *host)
{
	int err = perf_event__synthesize_threads(&host->tool, umaps_host__scanned, &host->machine,
						 /*needs_mmap=*/true, /*mmap_data=*/false,
						 /*nr_threads_synthesize=*/1);

	host->rescan = true;
	return err ? -EIO : 0;
}

void umaps_host__read(struct umaps_host *host, pid_t pid, pid_t tid)
{
	union perf_event event = {};

	perf_event__synthesize_mmap_events(&host->tool, &event, tid, pid, umaps_host__scanned,
					   &host->machine, /*mmap_data=*/false);
}

int umaps_host__recover(struct umaps_host *host)
{
	if (!host->lost_after)
		return 0;

	umaps__records_lost(host->umaps, host->lost_after);
	host->lost_after = 0;
	return umaps_host__scan(host) ?: 1;
}

static int umaps_host__listen(struct umaps_host *host)
{
	struct perf_event_attr *attr;
	int err = evlist__add_dummy(host->evlist);

	if (err)
		return err;

	attr = &evlist__first(host->evlist)->core.attr;
	attr->mmap = 1;
	attr->mmap2 = 1;
	attr->task = 1;
	attr->comm = 1;
	attr->comm_exec = 1;
	attr->sample_id_all = 1;
	attr->use_clockid = 1;
	attr->clockid = CLOCK_MONOTONIC;
	evsel__set_sample_bit(evlist__first(host->evlist), TIME);

	/* Without maps of CPUs and threads, this opens it for the whole system. */
	err = evlist__open(host->evlist);
	if (!err && evlist__do_mmap(host->evlist, RING_PAGES) < 0)
		err = -errno;
	return err ?: umaps_host__scan(host);
}

struct umaps_host *umaps_host__new(struct umaps *umaps, bool follow)
{
	struct umaps_host *host = zalloc(sizeof(*host));
	char buf[STRERR_BUFSIZE];
	int err = -ENOMEM;

	if (host) {
		/* Mappings that are read from /proc are to have their inode, not a build id. */
		symbol_conf.no_buildid_mmap2 = true;
		host->umaps = umaps;
		perf_env__init(&host->env);
		ordered_events__init(&host->events, umaps_host__deliver, NULL);
		ordered_events__set_copy_on_queue(&host->events, true);
		host->has_machine = !machine__init(&host->machine, "", HOST_KERNEL_ID);
		host->machine.env = &host->env;
		host->evlist = evlist__new();
		if (host->has_machine && host->evlist)
			err = follow ? umaps_host__listen(host) : 0;
	}
	if (!err)
		return host;

	pr_err("Cannot follow the mappings of processes for user stacks: %s.\n",
	       str_error_r(-err, buf, sizeof(buf)));
	if (err == -EACCES || err == -EPERM)
		pr_err("That needs root or CAP_PERFMON, and kernel.perf_event_mlock_kb of at least 516.\n");
	umaps_host__delete(host);
	return NULL;
}

void umaps_host__delete(struct umaps_host *host)
{
	if (!host)
		return;
	if (host->evlist)
		evlist__put(host->evlist);
	ordered_events__free(&host->events);
	if (host->has_machine)
		machine__exit(&host->machine);
	perf_env__exit(&host->env);
	free(host);
}
