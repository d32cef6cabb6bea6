// SPDX-License-Identifier: GPL-2.0
/*
 * Work items with a known delay and runtime. kwait_work_NAME() is the function
 * that perf must report, and its answers are "NAME delay" and "NAME run".
 */
#include <linux/delay.h>
#include <linux/slab.h>
#include <linux/workqueue.h>
#include "kwait.h"

#ifdef HAVE_WQ_PERCPU
#define KWAIT_WQ_FLAGS	WQ_PERCPU
#else
#define KWAIT_WQ_FLAGS	0
#endif

#define KWAIT_FLOOD	170000

struct kwait_item {
	struct work_struct	work;
	struct completion	*gate;		/* if set, it runs until this opens */
	u64			asked, queued;	/* around queue_work() */
	u64			free;		/* it cannot have started before */
	u64			began, ended, flushed;
};

struct kwait_backlog {
	struct workqueue_struct	*wq;
	struct completion	gate;
	struct kwait_item	running, queued, dropped;
};

static void kwait_item_run(struct work_struct *work)
{
	struct kwait_item *item = container_of(work, struct kwait_item, work);

	WRITE_ONCE(item->began, ktime_get_ns());
	if (item->gate)
		wait_for_completion(item->gate);
	else if (in_task())
		msleep(KWAIT_HOLD_MS);
	else
		kwait_spin_ms(KWAIT_HOLD_MS);
	item->ended = ktime_get_ns();
}

#define KWAIT_WORK(name)							\
static __maybe_unused void kwait_work_##name(struct work_struct *work)		\
{										\
	kwait_item_run(work);							\
}

KWAIT_WORK(late)
KWAIT_WORK(bh)
KWAIT_WORK(blocker)
KWAIT_WORK(throttled)
KWAIT_WORK(requeued)
KWAIT_WORK(cancelled)
KWAIT_WORK(running)
KWAIT_WORK(queued)

static noinline void kwait_queue(struct workqueue_struct *wq, struct kwait_item *item,
				 work_func_t fn)
{
	INIT_WORK(&item->work, fn);
	item->began = 0;
	item->asked = ktime_get_ns();
	queue_work_on(1, wq, &item->work);
	item->queued = ktime_get_ns();
}

static void kwait_finish(struct kwait *kwait, struct kwait_item *item, const char *what)
{
	char name[32];

	flush_work(&item->work);
	item->flushed = ktime_get_ns();
	snprintf(name, sizeof(name), "%s delay", what);
	kwait_note(kwait, name, item->free - item->queued, item->began - item->asked);
	snprintf(name, sizeof(name), "%s run", what);
	kwait_note(kwait, name, item->ended - item->began, item->flushed - item->free);
}

/* Start an item that takes the queue's only slot until the gate opens. */
static void kwait_block(struct kwait_backlog *backlog, work_func_t fn)
{
	init_completion(&backlog->gate);
	backlog->running.gate = &backlog->gate;
	kwait_queue(backlog->wq, &backlog->running, fn);
	while (!READ_ONCE(backlog->running.began))
		usleep_range(500, 1000);
}

/* Late because its CPU is busy, and not because of max_active. */
static void kwait_late(struct kwait *kwait, struct kwait_backlog *backlog)
{
	preempt_disable();
	kwait_queue(backlog->wq, &backlog->queued, kwait_work_late);
	kwait_spin_ms(KWAIT_HOLD_MS);
	backlog->queued.free = ktime_get_ns();
	preempt_enable();
	kwait_finish(kwait, &backlog->queued, "late");
}

static void kwait_bh(struct kwait *kwait, struct kwait_item *item)
{
#ifdef HAVE_WQ_BH
	local_bh_disable();
	kwait_queue(system_bh_wq, item, kwait_work_bh);
	kwait_spin_ms(KWAIT_HOLD_MS);
	item->free = ktime_get_ns();
	local_bh_enable();
	kwait_finish(kwait, item, "bh");
#endif
}

/* With @requeue, the item is first queued and cancelled: that time must not count. */
static void kwait_throttled(struct kwait *kwait, struct kwait_backlog *backlog, bool requeue)
{
	work_func_t fn = requeue ? kwait_work_requeued : kwait_work_throttled;
	struct kwait_item *item = &backlog->queued;

	kwait_block(backlog, kwait_work_blocker);
	if (requeue) {
		kwait_queue(backlog->wq, item, fn);
		WARN_ON(!cancel_work_sync(&item->work));
		msleep(KWAIT_HOLD_MS);
	}
	kwait_queue(backlog->wq, item, fn);
	msleep(KWAIT_HOLD_MS);
	item->free = ktime_get_ns();
	complete(&backlog->gate);
	kwait_finish(kwait, item, requeue ? "requeued" : "throttled");
}

static struct kwait_backlog *kwait_backlog_new(void)
{
	struct kwait_backlog *backlog = kzalloc(sizeof(*backlog), GFP_KERNEL | __GFP_NOFAIL);

	backlog->wq = alloc_workqueue("kwait_queue", KWAIT_WQ_FLAGS, 1);
	if (!backlog->wq)
		panic("kwait: no workqueue");
	return backlog;
}

static void kwait_backlog_delete(struct kwait_backlog *backlog)
{
	destroy_workqueue(backlog->wq);
	kfree(backlog);
}

static void kwait_queuer(void *arg)
{
	struct kwait_backlog *backlog = kwait_backlog_new();
	struct kwait *kwait = arg;
	int i;

	for (i = 0; i < KWAIT_ROUNDS; i++) {
		kwait_late(kwait, backlog);
		kwait_bh(kwait, &backlog->queued);
		kwait_throttled(kwait, backlog, false);
		kwait_throttled(kwait, backlog, true);
	}
	kwait_backlog_delete(backlog);
}

int kwait_work(struct kwait *kwait)
{
	kwait_join(kwait_spawn(kwait_queuer, kwait, 1, "queue", "work"));
	return 0;
}

static void kwait_work_flood(struct work_struct *work)
{
}

/* Queue more items at once than perf has slots for at the default -M. */
int kwait_flood(struct kwait *kwait)
{
	struct work_struct *works = kvcalloc(KWAIT_FLOOD, sizeof(*works), GFP_KERNEL);
	struct kwait_backlog *backlog;
	int i;

	if (!works)
		return -ENOMEM;
	backlog = kwait_backlog_new();
	kwait_block(backlog, kwait_work_blocker);
	for (i = 0; i < KWAIT_FLOOD; i++) {
		INIT_WORK(&works[i], kwait_work_flood);
		queue_work_on(1, backlog->wq, &works[i]);
		kwait_note(kwait, "flood", 0, 0);
		cond_resched();
	}
	complete(&backlog->gate);
	kwait_backlog_delete(backlog);
	kvfree(works);
	return 0;
}

/* Leave one item running, one queued behind it, and one cancelled. */
int kwait_backlog(struct kwait *kwait)
{
	struct kwait_backlog *backlog;

	if (kwait->backlog)
		return -EBUSY;
	backlog = kwait_backlog_new();
	kwait_block(backlog, kwait_work_running);
	kwait_queue(backlog->wq, &backlog->queued, kwait_work_queued);
	kwait_queue(backlog->wq, &backlog->dropped, kwait_work_cancelled);
	WARN_ON(!cancel_work_sync(&backlog->dropped.work));
	kwait->backlog = backlog;
	return 0;
}

int kwait_backlog_end(struct kwait *kwait)
{
	if (!kwait->backlog)
		return 0;
	complete(&kwait->backlog->gate);
	kwait_backlog_delete(kwait->backlog);
	kwait->backlog = NULL;
	return 0;
}
