/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the test module share. */
#ifndef KWAIT_H
#define KWAIT_H

#include <linux/ktime.h>
#include <linux/sched.h>
#include <linux/spinlock.h>

#define KWAIT_ROUNDS	2
#define KWAIT_HOLD_MS	100
#define KWAIT_ANSWERS	160

/*
 * The module cannot read its clock at the very tracepoint, so it reads it on
 * both sides. The true total lies between @low_ns and @high_ns, however slow
 * or disturbed the machine is.
 */
struct kwait_answer {
	char		name[32];
	const void	*addr;
	u64		count;
	u64		low_ns;
	u64		high_ns;
	u64		wake_ns;	/* the least time from a release to the waiter's return */
};

struct kwait {
	struct kwait_answer	answers[KWAIT_ANSWERS];
	int			nr_answers;
	struct kwait_deadlock	*deadlock;	/* loads that outlast their command */
	struct kwait_backlog	*backlog;
	struct kwait_lost	*lost;
	struct kwait_object	*object;
};

/* Add one event to the answer called @name. */
struct kwait_answer *kwait_note(struct kwait *kwait, const char *name, u64 low_ns, u64 high_ns);

/* Run @fn in a new thread on @cpu. kwait_join() waits for its return. */
struct task_struct *kwait_spawn(void (*fn)(void *), void *arg, int cpu, const char *role,
				const char *name);
void kwait_join(struct task_struct *task);

/* A tracepoint that the kernel does not export. */
struct tracepoint *kwait_tracepoint(const char *name);

static inline void kwait_spin_ms(unsigned int ms)
{
	u64 end = ktime_get_ns() + ms * NSEC_PER_MSEC;

	while (ktime_get_ns() < end)
		barrier();
}

/* Spin until @cond holds. A load that goes wrong warns, which fails the guest. */
#define kwait_until(cond)							\
do {										\
	u64 deadline = ktime_get_ns() + 15 * NSEC_PER_SEC;			\
										\
	while (!(cond) && !WARN_ON(ktime_get_ns() > deadline))			\
		cpu_relax();							\
} while (0)

static inline bool kwait_asleep(struct task_struct *task)
{
	return !task_is_running(task) && !READ_ONCE(task->on_cpu);
}

/*
 * The first waiter on a queued spinlock spins on the pending bit and fires no
 * event. A holder that sets the bit itself sends every waiter to the queue.
 */
static inline void kwait_raw_hold(raw_spinlock_t *lock)
{
	raw_spin_lock(lock);
	atomic_or(_Q_PENDING_VAL, &lock->raw_lock.val);
}

static inline void kwait_raw_release(raw_spinlock_t *lock)
{
	atomic_andnot(_Q_PENDING_VAL, &lock->raw_lock.val);
	raw_spin_unlock(lock);
}

static inline bool kwait_raw_queued(raw_spinlock_t *lock)
{
	return atomic_read(&lock->raw_lock.val) & _Q_TAIL_MASK;
}

/* One thread holds a lock while another waits for it. */
struct kwait_duel {
	const char	*name;
	void		(*hold)(void *lock);
	void		(*release)(void *lock);
	u64		(*wait)(void *lock);	/* returns the time at which the wait ended */
	bool		(*spinning)(void *lock);	/* has the wait begun? NULL if both sleep */
	bool		interrupt;		/* a signal ends the wait */
};

void kwait_duel(struct kwait *kwait, const struct kwait_duel *duel, void *lock);

/* Define kwait_wait_NAME(), the caller that perf must report. */
#define KWAIT_WAITER(name, take, drop)						\
static noinline u64 kwait_wait_##name(void *lock)				\
{										\
	u64 now;								\
										\
	take(lock);								\
	now = ktime_get_ns();							\
	drop(lock);								\
	return now;								\
}

/*
 * Count the timer interrupts that the current task takes between these two, at
 * least KWAIT_TICK_NS apart. One task at a time, bound to its CPU.
 */
#define KWAIT_TICK_NS	1010000

void kwait_ticks_start(void);
u64 kwait_ticks_stop(void);

void kwait_mutex_hold(void *lock);
void kwait_mutex_release(void *lock);

int kwait_object_init(struct kwait *kwait);

/* The commands of /proc/kwait */
int kwait_locks(struct kwait *kwait);
int kwait_lone_spinner(struct kwait *kwait);
int kwait_names(struct kwait *kwait);
int kwait_globals(struct kwait *kwait);
int kwait_core_locks(struct kwait *kwait);
int kwait_nested(struct kwait *kwait);
int kwait_idle(struct kwait *kwait);
int kwait_cascade(struct kwait *kwait);
int kwait_lost(struct kwait *kwait);
int kwait_lost_end(struct kwait *kwait);
int kwait_deadlock(struct kwait *kwait);
int kwait_deadlock_end(struct kwait *kwait);
int kwait_stall(struct kwait *kwait);
int kwait_stall_end(struct kwait *kwait);
int kwait_work(struct kwait *kwait);
int kwait_requeue(struct kwait *kwait);
int kwait_flood(struct kwait *kwait);
int kwait_backlog(struct kwait *kwait);
int kwait_backlog_end(struct kwait *kwait);
int kwait_tasklet(struct kwait *kwait);
int kwait_irq(struct kwait *kwait);
int kwait_callbacks(struct kwait *kwait);

#endif /* KWAIT_H */
