// SPDX-License-Identifier: GPL-2.0
/* User symbols through perf's threads and maps, which side-band records keep up to date. */
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include <perf/mmap.h>
#include "util/addr_location.h"
#include "util/collect/compat.h"
#include "util/collect/hush.h"
#include "util/collect/ksyms.h"
#include "util/collect/usyms.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/env.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/mmap.h"
#include "util/ordered-events.h"
#include "util/profile/profile.h"
#include "util/sample.h"
#include "util/symbol.h"
#include "util/synthetic-events.h"
#include "util/target.h"
#include "util/thread.h"
#include "util/util.h"

/* Enough for 3,000 new processes a second on each CPU */
#define USYMS_RING_PAGES	64
/* Processes that keep their symbols after they have exited */
#define USYMS_MAX_EXITED	8192
#define USYMS_NAME_LEN		1024

#define USYMS_LOST_NOTE \
	"Processes made mappings faster than perf could follow: some user frames may lack names."

struct usyms {
	struct machine		*machine;

	/* The rest is for the live host. */
	struct evlist		*evlist;
	struct perf_env		env;
	struct ordered_events	events;
	bool			lost;
	unsigned int		next_exited;
	pid_t			exited[USYMS_MAX_EXITED];
};

static void usyms__forget(struct usyms *usyms, pid_t pid)
{
	struct thread *thread = machine__find_thread(usyms->machine, pid, pid);

	if (thread)
		machine__remove_thread(usyms->machine, thread);
	thread__put(thread);
}

static void usyms__exited(struct usyms *usyms, pid_t pid)
{
	pid_t *oldest = &usyms->exited[usyms->next_exited++ % USYMS_MAX_EXITED];

	/* The id may have a new owner by now, or other threads may have outlived the first. */
	if (*oldest && kill(*oldest, 0) && errno == ESRCH)
		usyms__forget(usyms, *oldest);
	*oldest = pid;
}

/* Threads share their process's maps, so each record is taken to be the main thread's. */
static int usyms__deliver(struct ordered_events *events, struct ordered_event *queued)
{
	struct usyms *usyms = container_of(events, struct usyms, events);
	struct perf_sample sample = { .cpumode = PERF_RECORD_MISC_USER, .time = queued->timestamp };
	union perf_event *event = queued->event;

	if (event->header.type == PERF_RECORD_MMAP2 && (s32)event->mmap2.pid > 0) {
		event->mmap2.tid = event->mmap2.pid;
		machine__process_mmap2_event(usyms->machine, event, &sample);
	} else if (event->header.type == PERF_RECORD_FORK && (s32)event->fork.pid > 0 &&
		   event->fork.pid == event->fork.tid) {
		event->fork.ptid = event->fork.ppid;
		machine__process_fork_event(usyms->machine, event, &sample);
	} else if (event->header.type == PERF_RECORD_EXIT && (s32)event->fork.pid > 0 &&
		   event->fork.pid == event->fork.tid) {
		usyms__exited(usyms, event->fork.pid);
	}
	return 0;
}

static int usyms__read_ring(struct usyms *usyms, struct perf_mmap *ring)
{
	union perf_event *event;
	int err = 0;

	if (perf_mmap__read_init(ring) < 0)
		return 0;

	while (!err && (event = perf_mmap__read_event(ring))) {
		u64 time;

		if (event->header.type == PERF_RECORD_LOST)
			usyms->lost = true;
		else if (!evlist__parse_sample_timestamp(usyms->evlist, event, &time) && time)
			err = ordered_events__queue(&usyms->events, event, time, 0, NULL);
		perf_mmap__consume(ring);
	}
	perf_mmap__read_done(ring);
	return err;
}

int usyms__poll(struct usyms *usyms)
{
	int level = hush__begin();
	struct mmap *ring;
	int err = 0;

	/* A round delivers, in order, what the round before it has read. */
	for (int round = 0; usyms->evlist && round < 2 && !err; round++) {
		for (int i = 0; !err && (ring = compat_evlist__ring(usyms->evlist, i)); i++)
			err = usyms__read_ring(usyms, &ring->core);
		err = err ?: ordered_events__flush(&usyms->events, OE_FLUSH__ROUND);
	}
	hush__end(level);
	if (err)
		pr_err("Not enough memory to follow the mappings of processes\n");
	return err;
}

static int usyms__listen(struct usyms *usyms)
{
	struct target target = { .system_wide = true };
	struct perf_event_attr *attr;
	int err = evlist__add_dummy(usyms->evlist);

	if (err)
		return err;

	attr = &evlist__first(usyms->evlist)->core.attr;
	attr->mmap = 1;
	attr->mmap2 = 1;
	attr->task = 1;
	attr->sample_id_all = 1;
	evsel__set_sample_bit(evlist__first(usyms->evlist), TIME);

	/* Without maps of CPUs and threads, this opens it for the whole system. */
	err = evlist__open(usyms->evlist);
	if (!err && compat_evlist__map(usyms->evlist, USYMS_RING_PAGES) < 0)
		err = -errno;
	if (err)
		return err;

	/* Whatever changes while /proc is read is in the rings. */
	err = machine__synthesize_threads(usyms->machine, &target, NULL, /*needs_mmap=*/true,
					  /*data_mmap=*/false, /*nr_threads_synthesize=*/1);
	return err ? -EIO : 0;
}

static int usyms__init_live(struct usyms *usyms)
{
	char buf[STRERR_BUFSIZE];
	int level, err = -ENOMEM;

	usyms->evlist = evlist__new();
	if (!usyms->evlist)
		goto fail;
	perf_env__init(&usyms->env);
	ordered_events__init(&usyms->events, usyms__deliver, NULL);
	ordered_events__set_copy_on_queue(&usyms->events, true);

	usyms->machine = zalloc(sizeof(*usyms->machine));
	if (!usyms->machine || machine__init(usyms->machine, "", HOST_KERNEL_ID)) {
		zfree(&usyms->machine);
		goto fail;
	}
	usyms->machine->env = &usyms->env;

	level = hush__begin();
	err = symbol__init(NULL) ? -ENOMEM : usyms__listen(usyms);
	hush__end(level);
	if (!err)
		return 0;
fail:
	pr_err("Cannot follow the mappings of processes for user stacks: %s.\n"
	       "That needs root or CAP_PERFMON, and kernel.perf_event_mlock_kb of at least 516.\n",
	       str_error_r(-err, buf, sizeof(buf)));
	return err;
}

struct usyms *usyms__new(struct machine *machine)
{
	struct usyms *usyms = zalloc(sizeof(*usyms));

	if (!usyms) {
		pr_err("Not enough memory for user symbols\n");
		return NULL;
	}
	usyms->machine = machine;
	if (!machine && usyms__init_live(usyms)) {
		usyms__delete(usyms);
		return NULL;
	}
	return usyms;
}

void usyms__delete(struct usyms *usyms)
{
	if (usyms && usyms->evlist) {
		compat_evlist__delete(usyms->evlist);
		ordered_events__free(&usyms->events);
		machine__delete(usyms->machine);
		perf_env__exit(&usyms->env);
	}
	free(usyms);
}

/* @back is 1 for a return address, which may lie just past the end of its function. */
static void usyms__name(struct thread *thread, u64 ip, u64 back, char *buf, size_t size)
{
	int level = hush__begin();
	struct addr_location al;

	addr_location__init(&al);
	if (thread)
		thread__find_symbol(thread, PERF_RECORD_MISC_USER, ip - back, &al);
	hush__end(level);

	if (al.sym)
		snprintf(buf, size, "%s+%#" PRIx64, al.sym->name, al.addr + back - al.sym->start);
	else if (al.map)
		snprintf(buf, size, "%s+%#" PRIx64, dso__short_name(map__dso(al.map)),
			 al.addr + back);
	else
		snprintf(buf, size, "%#" PRIx64, ip);
	addr_location__exit(&al);
}

const struct profile_stack *usyms__stack(struct usyms *usyms, struct profile *profile, s32 pid,
					 const u64 *ips, unsigned int nr)
{
	struct profile_frame *frames;
	const struct profile_stack *stack;
	char name[USYMS_NAME_LEN];
	struct thread *thread;

	if (!nr)
		return ksyms__stack(NULL, profile, NULL, 0);
	if (usyms->lost && profile__note(profile, USYMS_LOST_NOTE))
		return NULL;

	frames = calloc(nr, sizeof(*frames));
	if (!frames)
		return NULL;

	thread = pid > 0 ? machine__find_thread(usyms->machine, pid, pid) : NULL;
	for (unsigned int i = 0; i < nr; i++) {
		usyms__name(thread, ips[i], i > 0, name, sizeof(name));
		frames[i] = (struct profile_frame){ ips[i], profile__text(profile, name) };
	}
	thread__put(thread);

	stack = profile__stack(profile, frames, nr);
	free(frames);
	return stack;
}
