/* SPDX-License-Identifier: GPL-2.0 */
/* The table of the classes of work: what -k selects, and the events that time each. */
#ifndef PERF_UTIL_KWORK_CLASS_H
#define PERF_UTIL_KWORK_CLASS_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>
#include "util/bpf_skel/kwork/maps.h"

#define KWORK_ALL_CLASSES	(KWORK_CLASS(KWORK_NR_CLASSES) - 1)
#define KWORK_DEFAULT_CLASSES	(KWORK_CLASS(KWORK_WORKQUEUE + 1) - 1)

/* For a class that -k all leaves out, with its name and what it needs */
#define KWORK_ABSENT_NOTE	"The class %s is left out: it needs %s."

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
	KWORK_TIMER_START,
	KWORK_TIMER_ENTRY,
	KWORK_TIMER_EXIT,
	KWORK_HRTIMER_START,
	KWORK_HRTIMER_ENTRY,
	KWORK_HRTIMER_EXIT,
	KWORK_TASKLET_ENTRY,
	KWORK_TASKLET_EXIT,
	KWORK_CALL_QUEUE,
	KWORK_CALL_ENTRY,
	KWORK_CALL_EXIT,
	KWORK_LOCAL_TIMER_ENTRY,
	KWORK_LOCAL_TIMER_EXIT,
	KWORK_RESCHEDULE_ENTRY,
	KWORK_RESCHEDULE_EXIT,
	KWORK_CALL_FUNCTION_ENTRY,
	KWORK_CALL_FUNCTION_EXIT,
	KWORK_CALL_FUNCTION_SINGLE_ENTRY,
	KWORK_CALL_FUNCTION_SINGLE_EXIT,
	KWORK_IRQ_WORK_ENTRY,
	KWORK_IRQ_WORK_EXIT,
	KWORK_NAPI_POLL,
	KWORK_KTHREAD_QUEUE,
	KWORK_KTHREAD_START,
	KWORK_KTHREAD_END,
	KWORK_SCHED_WAKING,
	KWORK_NR_EVENTS,
};

#define KWORK_EVENT(event)		(1ULL << (event))
#define KWORK_EVENTS(first, last)	(2 * KWORK_EVENT(last) - KWORK_EVENT(first))

struct kwork_class_desc {
	const char		*name;		/* in -k, and the value of "class" */
	const char		*prefix;	/* before a name, in the text table and in -n */

	/* The latency lasts from @queue to @start, and the runtime from there to @end. */
	enum kwork_event	queue;
	enum kwork_event	start;
	enum kwork_event	end;
	const char		*no_latency;	/* if there is no @queue: the note that says so */
	u64			also;		/* further events that it needs */
	u64			optional;	/* and those that it uses if they are there */
	const char		*needs;		/* its events, for the user of a kernel without */
	u32			levels;		/* of its runs */

	bool			interrupts;	/* any other class, so -F net always traces it */
	u32			runs_in;	/* or: -F net traces it along with these classes */
	bool			has_workqueue;
	bool			by_function;	/* -n can only match the symbol of its id */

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
/* The classes whose rows are called after a function */
u32 kwork_class__by_function(void);
/* The events without which @class has no latency, or else no runtime; with @origin, no queuer. */
u64 kwork_class__events(enum kwork_class class, bool latency, bool origin);
/* The levels at which @classes have runs, and with them the default classes. */
u32 kwork_class__levels(u32 classes);
/* Say that the running kernel lacks @class, and return -EINVAL. */
int kwork_class__refuse(enum kwork_class class);

#endif /* PERF_UTIL_KWORK_CLASS_H */
