// SPDX-License-Identifier: GPL-2.0
/* Pairing the queue and start events of work items in perf.data; queue.h has the problem. */
#include <errno.h>
#include <stdlib.h>
#include <linux/zalloc.h>
#include "util/kwork/queue.h"
#include "util/profile/array.h"
#include "util/profile/idmap.h"
#include "util/bpf_skel/kwork/rules.h"

struct kwork_pair {
	struct kwork_queue_event	event;
	struct kwork_start		start;
};

struct kwork_item {
	struct kwork_queue_event	newer;
	struct kwork_queue_event	older;
	/* While this exists, each held start may belong to the queue event before its own. */
	struct kwork_queue_event	unpaired;
	struct kwork_pair		*held;
	size_t				nr_held;
	struct kwork_item		*next_spare;
};

static bool kwork_queue_event__exists(const struct kwork_queue_event *event)
{
	return event->queueing.queued_ns;
}

static void kwork_queue_event__drop(struct kwork_queue_event *event)
{
	event->queueing.queued_ns = 0;
}

void kwork_queue__init(struct kwork_queue *queue)
{
	idmap__init(&queue->items);
	queue->spare = NULL;
	queue->nr_held = 0;
}

void kwork_queue__clear(struct kwork_queue *queue)
{
	struct hashmap_entry *entry;
	size_t bucket;

	idmap__for_each(&queue->items, entry, bucket)
		free(((struct kwork_item *)entry->pvalue)->held);
	idmap__purge(&queue->items);
	queue->nr_held = 0;

	while (queue->spare) {
		struct kwork_item *item = queue->spare;

		queue->spare = item->next_spare;
		free(item);
	}
}

/* A spare item has no queue event and no held start, like a new one. */
static struct kwork_item *kwork_queue__findnew(struct kwork_queue *queue, u64 addr)
{
	struct kwork_item *item;

	if (!queue->spare)
		return idmap__findnew(&queue->items, addr, sizeof(*item));
	if (hashmap__find(&queue->items, addr, &item))
		return item;
	item = queue->spare;
	if (hashmap__add(&queue->items, addr, item))
		return NULL;
	queue->spare = item->next_spare;
	return item;
}

int kwork_queue__add(struct kwork_queue *queue, u64 addr, const struct kwork_queue_event *event)
{
	struct kwork_item *item = kwork_queue__findnew(queue, addr);

	if (!item)
		return -ENOMEM;
	item->older = item->newer;
	item->newer = *event;
	return 0;
}

void kwork_queue__activate(struct kwork_queue *queue, u64 addr, u64 time_ns)
{
	struct kwork_item *item;

	if (hashmap__find(&queue->items, addr, &item))
		item->newer.queueing.active_ns = time_ns;
}

/* Pair the held starts.  One queue event stays unpaired, so that no later start lacks one. */
static int kwork_item__release(struct kwork_item *item, struct kwork_queue *queue, bool overtaken)
{
	int err = 0;

	for (size_t i = 0; i < item->nr_held && !err; i++) {
		struct kwork_pair *pair = &item->held[i];

		err = queue->paired(queue->data, overtaken ? &item->unpaired : &pair->event,
				    &pair->start);
		item->unpaired = pair->event;
	}
	queue->nr_held -= item->nr_held;
	item->nr_held = 0;
	zfree(&item->held);
	return err;
}

static int kwork_item__hold(struct kwork_item *item, struct kwork_queue *queue,
			    const struct kwork_start *start)
{
	struct kwork_pair *pair = profile_array__add(item->held, item->nr_held);

	if (!pair)
		return -ENOMEM;
	*pair = (struct kwork_pair){ item->newer, *start };
	queue->nr_held++;

	if (!queue->max_held)
		return kwork_item__release(item, queue, /*overtaken=*/false);
	return queue->nr_held > queue->max_held ? kwork_queue__flush(queue) : 0;
}

static int kwork_item__start(struct kwork_item *item, struct kwork_queue *queue,
			     const struct kwork_start *start)
{
	bool queued = kwork_rules__pick(item->newer.queueing.queued_ns,
					item->older.queueing.queued_ns,
					start->time_ns, /*requeued=*/false) == KWORK_NEWER;
	struct kwork_queue_event *own = queued ? &item->newer : &item->unpaired;
	bool fits = kwork_queue_event__exists(own) &&
		    kwork_rules__fits(&own->queueing, start->func);
	int err;

	if (!queued || !fits) {
		err = kwork_item__release(item, queue, /*overtaken=*/fits);
		if (!err && fits)
			err = queue->paired(queue->data, &item->unpaired, start);
		kwork_queue_event__drop(&item->unpaired);
		return err;
	}

	if (kwork_queue_event__exists(&item->older)) {
		err = kwork_item__release(item, queue, /*overtaken=*/false);
		if (err)
			return err;
		item->unpaired = item->older;
	}
	if (kwork_queue_event__exists(&item->unpaired))
		return kwork_item__hold(item, queue, start);
	return queue->paired(queue->data, &item->newer, start);
}

int kwork_queue__start(struct kwork_queue *queue, const struct kwork_start *start)
{
	struct kwork_item *item;
	int err;

	if (!hashmap__find(&queue->items, start->item, &item))
		return 0;

	err = kwork_item__start(item, queue, start);
	kwork_queue_event__drop(&item->newer);
	kwork_queue_event__drop(&item->older);
	if (!kwork_queue_event__exists(&item->unpaired)) {
		hashmap__delete(&queue->items, start->item, NULL, NULL);
		item->next_spare = queue->spare;
		queue->spare = item;
	}
	return err;
}

int kwork_queue__flush(struct kwork_queue *queue)
{
	struct hashmap_entry *entry;
	size_t bucket;
	int err = 0;

	idmap__for_each(&queue->items, entry, bucket)
		err = err ?: kwork_item__release(entry->pvalue, queue, /*overtaken=*/false);
	return err;
}

int kwork_queue__for_each(struct kwork_queue *queue,
			  int (*fn)(void *data, u64 item, const struct kwork_queue_event *event))
{
	struct hashmap_entry *entry;
	size_t bucket;
	int err = 0;

	idmap__for_each(&queue->items, entry, bucket) {
		const struct kwork_item *item = entry->pvalue;

		if (!err && kwork_queue_event__exists(&item->newer))
			err = fn(queue->data, entry->key, &item->newer);
	}
	return err;
}
