// SPDX-License-Identifier: GPL-2.0
/* Waits for locks in each kind of place: kmalloc, variables, run queues and zones. */
#include <linux/fs.h>
#include <linux/mmzone.h>
#include <linux/module.h>
#include <linux/percpu.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>
#include "kwait.h"

/* Only the parameter of the function that waits tells this type. */
struct kwait_typed {
	char		before[328];
	struct mutex	lock;
};

/* Alike in all but name, and the function that waits takes both. */
struct kwait_castor {
	char		before[648];
	struct mutex	castor_lock;
};

struct kwait_pollux {
	char		before[648];
	struct mutex	pollux_lock;
};

struct kwait_pair {
	long		before[2];
	struct mutex	lock;
};

static DEFINE_MUTEX(kwait_global_lock);
static struct kwait_pair kwait_global_pair;
static DEFINE_PER_CPU(struct mutex, kwait_percpu_lock);

static unsigned long runqueues;
module_param(runqueues, ulong, 0600);
MODULE_PARM_DESC(runqueues, "The address of the symbol runqueues, which is not exported");

KWAIT_WAITER(global, mutex_lock, mutex_unlock)
KWAIT_WAITER(member, mutex_lock, mutex_unlock)
KWAIT_WAITER(blind, mutex_lock, mutex_unlock)
KWAIT_WAITER(proven, mutex_lock, mutex_unlock)
KWAIT_WAITER(mapped, mutex_lock, mutex_unlock)
KWAIT_WAITER(cpu, mutex_lock, mutex_unlock)

static noinline u64 kwait_wait_typed(struct kwait_typed *typed)
{
	u64 now;

	mutex_lock(&typed->lock);
	now = ktime_get_ns();
	mutex_unlock(&typed->lock);
	return now;
}

static noinline u64 kwait_wait_twin(struct kwait_castor *castor, struct kwait_pollux *pollux)
{
	struct mutex *lock = castor ? &castor->castor_lock : &pollux->pollux_lock;
	u64 now;

	mutex_lock(lock);
	now = ktime_get_ns();
	mutex_unlock(lock);
	return now;
}

static u64 kwait_enter_typed(void *lock)
{
	return kwait_wait_typed(container_of(lock, struct kwait_typed, lock));
}

static u64 kwait_enter_twin(void *lock)
{
	return kwait_wait_twin(NULL, container_of(lock, struct kwait_pollux, pollux_lock));
}

static void kwait_mutex_duel(struct kwait *kwait, const char *name, u64 (*wait)(void *),
			     struct mutex *lock)
{
	const struct kwait_duel duel = {
		.name		= name,
		.hold		= kwait_mutex_hold,
		.release	= kwait_mutex_release,
		.wait		= wait,
	};

	mutex_init(lock);
	kwait_duel(kwait, &duel, lock);
}

int kwait_globals(struct kwait *kwait)
{
	kwait_mutex_duel(kwait, "global", kwait_wait_global, &kwait_global_lock);
	kwait_mutex_duel(kwait, "member", kwait_wait_member, &kwait_global_pair.lock);
	return 0;
}

/* perf knows a superblock by the root that points back to it. */
static void kwait_super_duel(struct kwait *kwait, const char *name, u64 (*wait)(void *),
			     struct dentry *root)
{
	struct super_block *sb = kzalloc(sizeof(*sb), GFP_KERNEL | __GFP_NOFAIL);

	sb->s_root = root;
	root->d_sb = sb;
	kwait_mutex_duel(kwait, name, wait, &sb->s_sync_lock);
	kfree(sb);
	kvfree(root);
}

int kwait_names(struct kwait *kwait)
{
	struct kwait_typed *typed = kzalloc(sizeof(*typed), GFP_KERNEL | __GFP_NOFAIL);
	struct kwait_pollux *pollux = kzalloc(sizeof(*pollux), GFP_KERNEL | __GFP_NOFAIL);

	kwait_mutex_duel(kwait, "typed", kwait_enter_typed, &typed->lock);
	kwait_mutex_duel(kwait, "twin", kwait_enter_twin, &pollux->pollux_lock);
	kwait_mutex_duel(kwait, "blind", kwait_wait_blind, &pollux->pollux_lock);
	kwait_mutex_duel(kwait, "cpu", kwait_wait_cpu, per_cpu_ptr(&kwait_percpu_lock, 1));
	kfree(pollux);
	kfree(typed);

	/* The second root lies among the mappings of devices, where perf must not read. */
	kwait_super_duel(kwait, "proven", kwait_wait_proven,
			 kzalloc(sizeof(struct dentry), GFP_KERNEL | __GFP_NOFAIL));
	kwait_super_duel(kwait, "mapped", kwait_wait_mapped,
			 __vmalloc(sizeof(struct dentry), GFP_KERNEL | __GFP_NOFAIL));
	return 0;
}

/* Take a lock of the kernel's by the slow path, as if others were waiting for it. */
static noinline void kwait_wait_core(struct kwait *kwait, const char *name, void *lock)
{
	unsigned long flags;

	local_irq_save(flags);
	queued_spin_lock_slowpath(lock, _Q_LOCKED_VAL | _Q_PENDING_VAL);
	queued_spin_unlock(lock);
	local_irq_restore(flags);
	kwait_note(kwait, name, 0, 0)->addr = lock;
}

int kwait_core_locks(struct kwait *kwait)
{
	char __percpu *rq_lock = (char __percpu *)(runqueues + RQ_LOCK_OFFSET);
	char name[32];
	int cpu, node, i;

	if (!runqueues)
		return -EINVAL;
	for_each_online_cpu(cpu) {
		snprintf(name, sizeof(name), "rq %d", cpu);
		kwait_wait_core(kwait, name, per_cpu_ptr(rq_lock, cpu));
	}
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		return 0;	/* a zone's lock is no queued spinlock there */

	for_each_online_node(node) {
		for (i = 0; i < MAX_NR_ZONES; i++) {
			struct zone *zone = &NODE_DATA(node)->node_zones[i];

			if (!populated_zone(zone))
				continue;
			snprintf(name, sizeof(name), "zone %d %s", node, zone->name);
			kwait_wait_core(kwait, name, &zone->lock);
		}
	}
	return 0;
}
