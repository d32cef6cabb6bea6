// SPDX-License-Identifier: GPL-2.0
/*
 * Spinlock waits in an interrupt: on top of another wait, on two idle CPUs at
 * once, and in a handler that another handler calls.
 */
#include <linux/delay.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include "kwait.h"

struct kwait_spinner {
	call_single_data_t	call;
	raw_spinlock_t		lock;
	atomic_t		done;
	u64			asked, seen, released, got;
};

struct kwait_spinners {
	struct kwait		*kwait;
	struct kwait_spinner	first, second;
};

#define KWAIT_SPINNER(name, only_if)						\
static noinline void kwait_wait_##name(void *arg)				\
{										\
	struct kwait_spinner *spinner = arg;					\
										\
	if (only_if) {								\
		spinner->asked = ktime_get_ns();				\
		raw_spin_lock(&spinner->lock);					\
		spinner->got = ktime_get_ns();					\
		raw_spin_unlock(&spinner->lock);				\
	}									\
	atomic_set_release(&spinner->done, 1);					\
}

KWAIT_SPINNER(outer, true)
KWAIT_SPINNER(inner, true)
KWAIT_SPINNER(idle, is_idle_task(current))
KWAIT_SPINNER(child, true)
KWAIT_SPINNER(parent, true)

static bool kwait_done(struct kwait_spinner *spinner)
{
	return atomic_read_acquire(&spinner->done);
}

/* Run @fn in an interrupt on @cpu, and tell whether it spins on the lock that the caller holds. */
static bool kwait_interrupt(struct kwait_spinner *spinner, int cpu, smp_call_func_t fn)
{
	INIT_CSD(&spinner->call, fn, spinner);
	atomic_set(&spinner->done, 0);
	WARN_ON(smp_call_function_single_async(cpu, &spinner->call));
	kwait_until(kwait_done(spinner) || kwait_raw_queued(&spinner->lock));
	spinner->seen = ktime_get_ns();
	return !kwait_done(spinner);
}

static void kwait_let_go(struct kwait_spinner *spinner)
{
	spinner->released = ktime_get_ns();
	kwait_raw_release(&spinner->lock);
	kwait_until(kwait_done(spinner));
}

static void kwait_note_spinner(struct kwait *kwait, const char *name, struct kwait_spinner *spinner)
{
	kwait_note(kwait, name, spinner->released - spinner->seen, spinner->got - spinner->asked);
}

static void kwait_outer_thread(void *arg)
{
	struct kwait_spinner *outer = arg;

	kwait_until(atomic_read(&outer->lock.raw_lock.val) & _Q_PENDING_VAL);
	kwait_wait_outer(outer);
}

static void kwait_nested_holder(void *arg)
{
	struct kwait_spinners *both = arg;
	struct kwait_spinner *outer = &both->first, *inner = &both->second;
	struct task_struct *waiter = kwait_spawn(kwait_outer_thread, outer, 1, "wait", "outer");

	kwait_raw_hold(&inner->lock);
	kwait_raw_hold(&outer->lock);
	kwait_until(kwait_raw_queued(&outer->lock));
	outer->seen = ktime_get_ns();

	kwait_interrupt(inner, 1, kwait_wait_inner);
	kwait_spin_ms(KWAIT_HOLD_MS);
	kwait_let_go(inner);
	kwait_spin_ms(KWAIT_HOLD_MS / 2);
	kwait_let_go(outer);

	kwait_join(waiter);
	kwait_note_spinner(both->kwait, "outer", outer);
	kwait_note_spinner(both->kwait, "inner", inner);
}

/* Have @cpu spin on the lock if it is idle, and else leave the lock free. */
static bool kwait_catch_idle(struct kwait_spinner *spinner, int cpu)
{
	kwait_raw_hold(&spinner->lock);
	if (kwait_interrupt(spinner, cpu, kwait_wait_idle))
		return true;
	kwait_raw_release(&spinner->lock);
	return false;
}

/*
 * Two waits that overlap, both by a task whose id is 0. A busy second CPU may
 * be waiting for the first, so that one is let go before the next try.
 */
static void kwait_idle_holder(void *arg)
{
	struct kwait_spinners *both = arg;
	bool overlap = false;

	while (!overlap) {
		msleep(20);
		if (!kwait_catch_idle(&both->first, 1))
			continue;
		kwait_spin_ms(KWAIT_HOLD_MS);
		overlap = kwait_catch_idle(&both->second, 2);
		kwait_let_go(&both->first);
		kwait_note_spinner(both->kwait, "idle", &both->first);
	}
	kwait_spin_ms(KWAIT_HOLD_MS);
	kwait_let_go(&both->second);
	kwait_note_spinner(both->kwait, "idle", &both->second);
}

/* The lines stay, since perf looks up their names after the load. */
static struct {
	int			parent_irq, child_irq;
	struct kwait_spinners	*both;
	u64			calling, called;	/* around the child's handler */
} kwait_cascade_lines;

static irqreturn_t kwait_irq_child(int irq, void *arg)
{
	kwait_wait_child(&kwait_cascade_lines.both->first);
	return IRQ_HANDLED;
}

static irqreturn_t kwait_irq_parent(int irq, void *arg)
{
	kwait_cascade_lines.calling = ktime_get_ns();
	generic_handle_irq(kwait_cascade_lines.child_irq);
	kwait_cascade_lines.called = ktime_get_ns();
	kwait_wait_parent(&kwait_cascade_lines.both->second);
	return IRQ_HANDLED;
}

static void kwait_raise_parent(void *arg)
{
	u64 calling, called, before = ktime_get_ns(), all;
	struct kwait_spinners *both = arg;
	struct kwait_spinner *child = &both->first, *parent = &both->second;

	generic_handle_irq(kwait_cascade_lines.parent_irq);
	all = ktime_get_ns() - before;
	calling = kwait_cascade_lines.calling;
	called = kwait_cascade_lines.called;

	kwait_note(both->kwait, "child run", child->got - child->asked, called - calling);
	kwait_note(both->kwait, "parent run", parent->got - calling, all);
	kwait_note(both->kwait, "parent net", parent->got - called,
		   all - (child->got - child->asked));
}

static void kwait_keep_waiting(struct kwait_spinner *spinner)
{
	kwait_until(kwait_raw_queued(&spinner->lock));
	spinner->seen = ktime_get_ns();
	kwait_spin_ms(KWAIT_HOLD_MS);
	kwait_let_go(spinner);
}

static void kwait_nothing(void *arg)
{
}

/* The child's handler waits for one lock and, after it has returned, the parent's for another. */
static void kwait_cascade_holder(void *arg)
{
	struct kwait_spinners *both = arg;
	struct kwait_spinner *child = &both->first, *parent = &both->second;

	kwait_cascade_lines.both = both;
	kwait_raw_hold(&parent->lock);
	kwait_raw_hold(&child->lock);
	INIT_CSD(&parent->call, kwait_raise_parent, both);
	WARN_ON(smp_call_function_single_async(1, &parent->call));

	kwait_keep_waiting(child);
	kwait_keep_waiting(parent);

	/* CPU 1 takes calls in order, so this waits for the end of the first. */
	smp_call_function_single(1, kwait_nothing, NULL, true);
	kwait_note_spinner(both->kwait, "child", child);
	kwait_note_spinner(both->kwait, "parent", parent);
}

static int kwait_run_holder(struct kwait *kwait, void (*holder)(void *), const char *name)
{
	struct kwait_spinners *both = kzalloc(sizeof(*both), GFP_KERNEL);

	if (!both)
		return -ENOMEM;
	both->kwait = kwait;
	raw_spin_lock_init(&both->first.lock);
	raw_spin_lock_init(&both->second.lock);
	kwait_join(kwait_spawn(holder, both, 0, "hold", name));
	kfree(both);
	return 0;
}

int kwait_nested(struct kwait *kwait)
{
	return kwait_run_holder(kwait, kwait_nested_holder, "nested");
}

int kwait_idle(struct kwait *kwait)
{
	return kwait_run_holder(kwait, kwait_idle_holder, "idle");
}

static int kwait_add_line(int *line, irq_handler_t handler, const char *name)
{
	int irq, err;

	if (*line)
		return 0;
	irq = irq_alloc_desc_from(1, NUMA_NO_NODE);
	if (irq < 0)
		return irq;
	irq_set_chip_and_handler(irq, &dummy_irq_chip, handle_simple_irq);
	irq_clear_status_flags(irq, IRQ_NOREQUEST);
	err = request_irq(irq, handler, IRQF_NO_THREAD, name, NULL);
	if (err)
		irq_free_desc(irq);
	else
		*line = irq;
	return err;
}

int kwait_cascade(struct kwait *kwait)
{
	return kwait_add_line(&kwait_cascade_lines.parent_irq, kwait_irq_parent, "kwait_parent") ?:
	       kwait_add_line(&kwait_cascade_lines.child_irq, kwait_irq_child, "kwait_child") ?:
	       kwait_run_holder(kwait, kwait_cascade_holder, "cascade");
}
