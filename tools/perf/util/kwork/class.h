/* SPDX-License-Identifier: GPL-2.0 */
/* The table of the classes of work: what -k selects, and the events that time each. */
#ifndef PERF_UTIL_KWORK_CLASS_H
#define PERF_UTIL_KWORK_CLASS_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>
#include "util/bpf_skel/kwork/maps.h"

#define KWORK_ALL_CLASSES	(KWORK_CLASS(KWORK_NR_CLASSES) - 1)

struct ksyms;

/* The tracepoints.  Each has a program in bpf-programs.c and a handler in data-events.c. */
enum kwork_event {
	KWORK_IRQ_ENTRY,
	KWORK_IRQ_EXIT,
	KWORK_SOFTIRQ_RAISE,
	KWORK_SOFTIRQ_ENTRY,
	KWORK_SOFTIRQ_EXIT,
	KWORK_ITEM_QUEUE,
	KWORK_ITEM_ACTIVATE,
	KWORK_ITEM_START,
	KWORK_ITEM_END,
	KWORK_SCHED_SWITCH,
	KWORK_NR_EVENTS,
};

struct kwork_class_desc {
	const char		*name;		/* in -k, and the value of "class" */
	const char		*prefix;	/* before a name, in the text table and in -n */

	/* The latency lasts from @queue to @start, and the runtime from there to @end. */
	enum kwork_event	queue;
	enum kwork_event	start;
	enum kwork_event	end;
	const char		*no_latency;	/* if there is no @queue: the note that says so */

	bool			interrupts;	/* any other class, so -F net always traces it */
	u32			runs_in;	/* or: -F net traces it along with these classes */
	bool			has_workqueue;

	/* These write up to WORK_NAME_LEN bytes to @buf.  The name of a row: */
	void			(*format)(const struct kwork_key *key, struct ksyms *ksyms,
					  char *buf);
	/* Optional: a second name that -n accepts for the row called @name. */
	void			(*alias)(const struct kwork_key *key, const char *name, char *buf);
	/* Optional: the number that the text table shows after @name, or -1. */
	int			(*number)(const char *name);
};

extern const struct kwork_class_desc kwork_classes[KWORK_NR_CLASSES];

/* The class called @name, or NULL. */
const struct kwork_class_desc *kwork_class__find(const char *name);
/* The mask of the classes that have a latency, or else a runtime. */
u32 kwork_class__timed(bool latency);

#endif /* PERF_UTIL_KWORK_CLASS_H */
