/* SPDX-License-Identifier: GPL-2.0 */
/* perf kwork's source for perf.data. */
#ifndef PERF_UTIL_KWORK_DATA_H
#define PERF_UTIL_KWORK_DATA_H

#include "util/kwork/queue.h"
#include "util/kwork/rows.h"
#include "util/profile/source/data/reader.h"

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
	KWORK_NR_EVENTS,
};

struct kwork_data_cpu {
	struct kwork_raise	raises[KWORK_MAX_VECTORS];
	struct kwork_nest	irqs;
	struct kwork_key	irq_keys[KWORK_MAX_NESTING];	/* by level */
	u64			just_queued;	/* by this CPU's last workqueue event */
	s32			just_queued_by;
};

struct kwork_data {
	struct profile_data_source	replayer;
	const struct kwork_opts	*opts;

	/* These last for one file. */
	const char		*path;
	struct profile_run	*run;
	struct data_reader		*replay;
	struct kwork_rows	rows;
	struct kwork_queue	queue;
	bool			has_tickets;	/* raises and queueings matter */
	bool			old_format;	/* activation has to stand in for queueing */
	struct hashmap		cpus;
	struct hashmap		runs;		/* task and level -> kwork_run */
	struct hashmap		stacks;		/* id -> kwork_data_stack */
	struct kwork_origin	started;	/* of the item whose start is being handled */
	u64			boundary_ns;
};

struct kwork_data_stack {
	unsigned int	nr;
	u64		ips[];
};

void kwork_data__init(struct kwork_data *source, const struct kwork_opts *opts);

/* In kwork/data-events.c */
extern const struct data_event kwork_data_events[KWORK_NR_EVENTS];
int kwork_data__paired(void *data, const struct kwork_queueing *queueing,
		       const struct kwork_start *start);

#endif /* PERF_UTIL_KWORK_DATA_H */
