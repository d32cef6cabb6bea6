/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Work items in perf.data between their queue and start events.
 * (BPF reads work->data at the start, and has no such doubt.)
 *
 * "queue, queue, start" means either that the first queueing was cancelled, or
 * that the second overtook the start event.  A recording does not say which,
 * until a start comes that has no queueing left: then it was the latter.  So
 * the starts since the doubt arose are held back, and paired once it is settled.
 */
#ifndef PERF_UTIL_KWORK_QUEUE_H
#define PERF_UTIL_KWORK_QUEUE_H

#include <stdbool.h>
#include <linux/types.h>
#include "util/bpf_skel/kwork/maps.h"
#include "util/hashmap.h"
#include "util/profile/profile.h"

struct kwork_queue_event {
	struct kwork_queueing	queueing;
	struct kwork_origin	origin;
};

struct kwork_start {
	u64	time_ns;
	u64	item;
	u64	func;
	s32	cpu;
	s32	tid;
	char	comm[PROFILE_COMM_LEN];
};

struct kwork_item;

struct kwork_queue {
	struct hashmap	items;
	struct kwork_item *spare;	/* a list of those that have left @items */
	size_t		nr_held;
	size_t		max_held;	/* beyond it, the first queueing counts as cancelled */
	int		(*paired)(void *data, const struct kwork_queue_event *event,
				  const struct kwork_start *start);
	void		*data;
};

/* The caller sets the last three members. */
void kwork_queue__init(struct kwork_queue *queue);
/* Forget all items, with any starts that are held back. */
void kwork_queue__clear(struct kwork_queue *queue);

/* These return -ENOMEM or the callback's error. */
int kwork_queue__add(struct kwork_queue *queue, u64 item, const struct kwork_queue_event *event);
void kwork_queue__activate(struct kwork_queue *queue, u64 item, u64 time_ns);
int kwork_queue__start(struct kwork_queue *queue, const struct kwork_start *start);
/* Pair the starts that are held back. */
int kwork_queue__flush(struct kwork_queue *queue);
/* Call @fn for each item that is queued, or was cancelled. */
int kwork_queue__for_each(struct kwork_queue *queue,
			  int (*fn)(void *data, u64 item, const struct kwork_queue_event *event));

#endif /* PERF_UTIL_KWORK_QUEUE_H */
