// SPDX-License-Identifier: GPL-2.0
/*
 * A worker clears an item's PENDING bit just before workqueue_execute_start, and the item
 * can be queued again in between. Probes before and after perf's keep that window open.
 */
#include <linux/slab.h>
#include <linux/tracepoint.h>
#include <linux/workqueue.h>
#include "kwait.h"

struct kwait_requeue {
	struct kwait		*kwait;
	struct delayed_work	item;
	bool			rearm;		/* the start probe arms the item's timer */
	bool			taken;		/* the worker is in the start probe */
	bool			stalled;	/* the queuer is in the queue probe */
	int			runs;
	u64			began[2];
};

static void kwait_requeue_run(struct work_struct *work)
{
	struct kwait_requeue *race = container_of(work, struct kwait_requeue, item.work);

	race->began[race->runs++] = ktime_get_ns();
}

static void kwait_work_overtaken(struct work_struct *work)
{
	kwait_requeue_run(work);
}

static void kwait_work_rearmed(struct work_struct *work)
{
	kwait_requeue_run(work);
}

static void kwait_before_start(void *data, struct work_struct *work)
{
	struct kwait_requeue *race = data;

	if (work != &race->item.work || race->taken)
		return;
	WRITE_ONCE(race->taken, true);
	if (race->rearm)
		queue_delayed_work_on(1, system_highpri_wq, &race->item, 3600 * HZ);
	else
		kwait_until(READ_ONCE(race->stalled));
}

/* This is what a host does to a queuer when it takes its virtual CPU away. */
static void kwait_after_queue(void *data, int cpu, void *pwq, struct work_struct *work)
{
	struct kwait_requeue *race = data;

	if (work != &race->item.work || !READ_ONCE(race->taken))
		return;
	WRITE_ONCE(race->stalled, true);
	kwait_spin_ms(KWAIT_HOLD_MS);
}

static u64 kwait_requeue_now(struct kwait_requeue *race)
{
	u64 asked = ktime_get_ns();

	WARN_ON(!queue_delayed_work_on(1, system_highpri_wq, &race->item, 0));
	return asked;
}

/* At the first start, the second queueing has fired its event and is not yet on a list. */
static void kwait_overtake(void *arg)
{
	struct kwait_requeue *race = arg;
	u64 first, second;

	INIT_DELAYED_WORK(&race->item, kwait_work_overtaken);
	first = kwait_requeue_now(race);
	kwait_until(READ_ONCE(race->taken));
	kwait_spin_ms(KWAIT_HOLD_MS);
	second = kwait_requeue_now(race);
	flush_work(&race->item.work);
	kwait_note(race->kwait, "overtaken delay", KWAIT_HOLD_MS * NSEC_PER_MSEC,
		   race->began[0] - first);
	kwait_note(race->kwait, "overtaken delay", KWAIT_HOLD_MS * NSEC_PER_MSEC,
		   race->began[1] - second);
}

/* The item looks the same at this start, but the first of its two queueings was cancelled. */
static void kwait_rearm(void *arg)
{
	struct kwait_requeue *race = arg;
	u64 asked;

	INIT_DELAYED_WORK(&race->item, kwait_work_rearmed);
	race->rearm = true;
	preempt_disable();
	kwait_requeue_now(race);
	WARN_ON(!cancel_delayed_work(&race->item));
	kwait_spin_ms(KWAIT_HOLD_MS);
	asked = kwait_requeue_now(race);
	preempt_enable();
	flush_work(&race->item.work);
	WARN_ON(!cancel_delayed_work_sync(&race->item));
	kwait_note(race->kwait, "rearmed delay", 0, race->began[0] - asked);
}

int kwait_requeue(struct kwait *kwait)
{
	struct kwait_requeue *race = kzalloc(sizeof(*race), GFP_KERNEL | __GFP_NOFAIL);
	struct tracepoint *start = kwait_tracepoint("workqueue_execute_start");
	struct tracepoint *queue = kwait_tracepoint("workqueue_queue_work");

	WARN_ON(tracepoint_probe_register_prio(start, kwait_before_start, race,
					       TRACEPOINT_DEFAULT_PRIO + 1));
	WARN_ON(tracepoint_probe_register_prio(queue, kwait_after_queue, race,
					       TRACEPOINT_DEFAULT_PRIO - 1));

	race->kwait = kwait;
	kwait_join(kwait_spawn(kwait_overtake, race, 0, "queue", "overtaken"));
	*race = (struct kwait_requeue){ .kwait = kwait };
	kwait_join(kwait_spawn(kwait_rearm, race, 1, "queue", "rearmed"));

	tracepoint_probe_unregister(queue, kwait_after_queue, race);
	tracepoint_probe_unregister(start, kwait_before_start, race);
	tracepoint_synchronize_unregister();
	kfree(race);
	return 0;
}
