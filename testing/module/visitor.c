// SPDX-License-Identifier: GPL-2.0
/*
 * A module of its own that can be unloaded. Writing to its parameter "run" makes a
 * work item wait for a global lock and for one in a kmalloc object. build-module
 * makes a second version, which has "kwait_later" in its names for "kwait_first".
 */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/workqueue.h>
#include "kwait.h"

struct kwait_first {
	char			before[392];
	struct mutex		lock;
	struct work_struct	work;
	struct task_struct	*waiter;	/* for the global lock, then for @lock */
};

static DEFINE_MUTEX(kwait_first_lock);

static noinline void kwait_first_wait(struct kwait_first *object, bool global)
{
	struct mutex *lock = global ? &kwait_first_lock : &object->lock;

	WRITE_ONCE(object->waiter, current);
	mutex_lock(lock);
	mutex_unlock(lock);
}

static void kwait_first_work(struct work_struct *work)
{
	struct kwait_first *object = container_of(work, struct kwait_first, work);

	kwait_first_wait(object, true);
	kwait_first_wait(object, false);
}

static void kwait_first_release(struct kwait_first *object, struct mutex *lock)
{
	while (!READ_ONCE(object->waiter) || !kwait_asleep(object->waiter))
		msleep(20);
	WRITE_ONCE(object->waiter, NULL);
	mutex_unlock(lock);
}

static int kwait_first_run(const char *value, const struct kernel_param *param)
{
	struct kwait_first *object = kzalloc(sizeof(*object), GFP_KERNEL | __GFP_NOFAIL);

	mutex_init(&object->lock);
	INIT_WORK(&object->work, kwait_first_work);
	mutex_lock(&kwait_first_lock);
	mutex_lock(&object->lock);
	schedule_work(&object->work);
	kwait_first_release(object, &kwait_first_lock);
	kwait_first_release(object, &object->lock);
	flush_work(&object->work);
	kfree(object);
	return 0;
}
module_param_call(run, kwait_first_run, NULL, NULL, 0200);

MODULE_DESCRIPTION("Names that come and go, for perf lock contention and perf kwork");
MODULE_LICENSE("GPL");
