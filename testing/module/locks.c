// SPDX-License-Identifier: GPL-2.0
/* A wait for each type of lock. All the locks lie in one object of a slab cache. */
#include <linux/mutex.h>
#include <linux/percpu-rwsem.h>
#include <linux/rtmutex.h>
#include <linux/rwsem.h>
#include <linux/semaphore.h>
#include <linux/slab.h>
#include "kwait.h"

struct kwait_slot {
	long		before;
	struct mutex	lock;
};

struct kwait_object {
	long				before[3];
	raw_spinlock_t			raw;
	union {
		long			not_a_lock;
		spinlock_t		spin;
	};
	rwlock_t			rwlock;
	struct mutex			mutex;
	struct rw_semaphore		rwsem;
	struct percpu_rw_semaphore	percpu;
	struct semaphore		sem;
	struct rt_mutex			rtmutex;
	struct kwait_slot		slots[3];
};

#define KWAIT_OP(name, op)							\
static void kwait_##name(void *lock)						\
{										\
	op(lock);								\
}

KWAIT_OP(raw_lock, kwait_raw_hold)
KWAIT_OP(raw_unlock, kwait_raw_release)
KWAIT_OP(plain_lock, raw_spin_lock)
KWAIT_OP(plain_unlock, raw_spin_unlock)
KWAIT_OP(read_lock, read_lock)
KWAIT_OP(read_unlock, read_unlock)
KWAIT_OP(write_lock, write_lock)
KWAIT_OP(write_unlock, write_unlock)
KWAIT_OP(down_write, down_write)
KWAIT_OP(up_write, up_write)
KWAIT_OP(percpu_down, percpu_down_write)
KWAIT_OP(percpu_up, percpu_up_write)
KWAIT_OP(down, down)
KWAIT_OP(up, up)
KWAIT_OP(rt_lock, rt_mutex_lock)
KWAIT_OP(rt_unlock, rt_mutex_unlock)

void kwait_mutex_hold(void *lock)
{
	mutex_lock(lock);
}

void kwait_mutex_release(void *lock)
{
	mutex_unlock(lock);
}

static bool kwait_raw_spinning(void *lock)
{
	return kwait_raw_queued(lock);
}

/* For a waiter that leaves no mark on the lock. */
static bool kwait_surely_spinning(void *lock)
{
	return true;
}

#ifdef CONFIG_PREEMPT_RT
/* These locks sleep here, yet their holders must not. */
KWAIT_OP(spin_lock, spin_lock)
KWAIT_OP(spin_unlock, spin_unlock)

static bool kwait_spin_spinning(void *lock)
{
	return READ_ONCE(((spinlock_t *)lock)->lock.waiters.rb_leftmost);
}

static bool kwait_reader_spinning(void *lock)
{
	return READ_ONCE(((rwlock_t *)lock)->rwbase.rtmutex.waiters.rb_leftmost);
}

static bool kwait_writer_spinning(void *lock)
{
	struct task_struct *writer = READ_ONCE(((rwlock_t *)lock)->rwbase.rtmutex.owner);

	return writer && kwait_asleep(writer);
}
#else
#define kwait_spin_lock		kwait_raw_lock
#define kwait_spin_unlock	kwait_raw_unlock
#define kwait_spin_spinning	kwait_raw_spinning
#define kwait_writer_spinning	kwait_reader_spinning

static bool kwait_reader_spinning(void *lock)
{
	return arch_spin_is_locked(&((rwlock_t *)lock)->raw_lock.wait_lock);
}
#endif

KWAIT_WAITER(raw, raw_spin_lock, raw_spin_unlock)
KWAIT_WAITER(lone, raw_spin_lock, raw_spin_unlock)
KWAIT_WAITER(spin, spin_lock, spin_unlock)
KWAIT_WAITER(rwlock_r, read_lock, read_unlock)
KWAIT_WAITER(rwlock_w, write_lock, write_unlock)
KWAIT_WAITER(mutex, mutex_lock, mutex_unlock)
KWAIT_WAITER(rwsem_r, down_read, up_read)
KWAIT_WAITER(rwsem_w, down_write, up_write)
KWAIT_WAITER(percpu_r, percpu_down_read, percpu_up_read)
KWAIT_WAITER(percpu_w, percpu_down_write, percpu_up_write)
KWAIT_WAITER(sem, down, up)
KWAIT_WAITER(rtmutex, rt_mutex_lock, rt_mutex_unlock)

/* As aio_read_events() does, in the condition of a wait_event(). */
static __always_inline void kwait_lock_prepared(struct mutex *lock)
{
	set_current_state(TASK_INTERRUPTIBLE);
	sched_annotate_sleep();
	mutex_lock(lock);
	__set_current_state(TASK_RUNNING);
}

KWAIT_WAITER(prepared, kwait_lock_prepared, mutex_unlock)

static noinline u64 kwait_wait_signal(void *lock)
{
	WARN_ON(mutex_lock_interruptible(lock) != -EINTR);
	return ktime_get_ns();
}

#define KWAIT_DUEL(what, member, take, drop, ...) {				\
	offsetof(struct kwait_object, member),					\
	{ .name = #what, .wait = kwait_wait_##what,				\
	  .hold = kwait_##take, .release = kwait_##drop, __VA_ARGS__ }		\
}

static const struct {
	size_t			offset;
	struct kwait_duel	duel;
} kwait_types[] = {
	KWAIT_DUEL(raw, raw, raw_lock, raw_unlock, .spinning = kwait_raw_spinning),
	KWAIT_DUEL(spin, spin, spin_lock, spin_unlock, .spinning = kwait_spin_spinning),
	KWAIT_DUEL(rwlock_r, rwlock, write_lock, write_unlock, .spinning = kwait_reader_spinning),
	KWAIT_DUEL(rwlock_w, rwlock, read_lock, read_unlock, .spinning = kwait_writer_spinning),
	KWAIT_DUEL(mutex, mutex, mutex_hold, mutex_release),
	KWAIT_DUEL(prepared, mutex, mutex_hold, mutex_release),
	KWAIT_DUEL(rwsem_r, rwsem, down_write, up_write),
	KWAIT_DUEL(rwsem_w, rwsem, down_write, up_write),
	KWAIT_DUEL(percpu_r, percpu, percpu_down, percpu_up),
	KWAIT_DUEL(percpu_w, percpu, percpu_down, percpu_up),
	KWAIT_DUEL(sem, sem, down, up),
	KWAIT_DUEL(rtmutex, rtmutex, rt_lock, rt_unlock),
	KWAIT_DUEL(signal, slots[2].lock, mutex_hold, mutex_release, .interrupt = true),
};

int kwait_locks(struct kwait *kwait)
{
	void *object = kwait->object;
	int i;

	for (i = 0; i < ARRAY_SIZE(kwait_types); i++)
		kwait_duel(kwait, &kwait_types[i].duel, object + kwait_types[i].offset);
	return 0;
}

static u64 kwait_lone_ticks;

static u64 kwait_count_ticks(void *lock)
{
	u64 got;

	kwait_ticks_start();
	got = kwait_wait_lone(lock);
	kwait_lone_ticks += kwait_ticks_stop();
	return got;
}

/* Spinning that fires no event: on the pending bit, or in virt_spin_lock(). */
int kwait_lone_spinner(struct kwait *kwait)
{
	static const struct kwait_duel lone = {
		.name		= "lone",
		.hold		= kwait_plain_lock,
		.release	= kwait_plain_unlock,
		.wait		= kwait_count_ticks,
		.spinning	= kwait_surely_spinning,
	};

	kwait_lone_ticks = 0;
	kwait_duel(kwait, &lone, &kwait->object->raw);
	kwait_note(kwait, "lone ticks", kwait_lone_ticks * NSEC_PER_MSEC, 0);
	return 0;
}

int kwait_object_init(struct kwait *kwait)
{
	struct kmem_cache *cache = KMEM_CACHE(kwait_object, SLAB_PANIC | SLAB_TYPESAFE_BY_RCU);
	struct kwait_object *object = kmem_cache_zalloc(cache, GFP_KERNEL);

	if (!object)
		return -ENOMEM;
	raw_spin_lock_init(&object->raw);
	spin_lock_init(&object->spin);
	rwlock_init(&object->rwlock);
	mutex_init(&object->mutex);
	init_rwsem(&object->rwsem);
	sema_init(&object->sem, 1);
	rt_mutex_init(&object->rtmutex);
	mutex_init(&object->slots[2].lock);
	kwait->object = object;
	return percpu_init_rwsem(&object->percpu);
}
