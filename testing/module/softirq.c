// SPDX-License-Identifier: GPL-2.0
/* Tasklets and interrupt handlers with a known delay and runtime. */
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/irq_work.h>
#include <linux/slab.h>
#include "kwait.h"

struct kwait_tasklet {
	struct tasklet_struct	tasklet;
	u64			began, ended;
};

struct kwait_line {
	struct kwait		*kwait;
	int			irq;
	struct irq_work		raise;
	struct work_struct	host;
	u64			began, ended;
};

static void kwait_tasklet_run(struct tasklet_struct *tasklet)
{
	struct kwait_tasklet *times = container_of(tasklet, struct kwait_tasklet, tasklet);

	times->began = ktime_get_ns();
	kwait_spin_ms(KWAIT_HOLD_MS / 2);
	times->ended = ktime_get_ns();
}

/* Raise HI, which nothing else in a guest uses, twice for one run. */
static void kwait_raiser(void *arg)
{
	struct kwait_tasklet first, second;
	u64 asked, raised, free;

	tasklet_setup(&first.tasklet, kwait_tasklet_run);
	tasklet_setup(&second.tasklet, kwait_tasklet_run);

	local_bh_disable();
	asked = ktime_get_ns();
	tasklet_hi_schedule(&first.tasklet);
	raised = ktime_get_ns();
	kwait_spin_ms(KWAIT_HOLD_MS / 2);
	tasklet_hi_schedule(&second.tasklet);
	kwait_spin_ms(KWAIT_HOLD_MS / 2);
	free = ktime_get_ns();
	local_bh_enable();
	tasklet_kill(&first.tasklet);
	tasklet_kill(&second.tasklet);

	kwait_note(arg, "tasklet run", second.ended - first.began, ktime_get_ns() - free);
	kwait_note(arg, "tasklet delay", free - raised, first.began - asked);
}

int kwait_tasklet(struct kwait *kwait)
{
	int i;

	for (i = 0; i < KWAIT_ROUNDS; i++)
		kwait_join(kwait_spawn(kwait_raiser, kwait, 1, "queue", "tasklet"));
	return 0;
}

static irqreturn_t kwait_irq_mine(int irq, void *arg)
{
	struct kwait_line *line = arg;

	line->began = ktime_get_ns();
	kwait_spin_ms(KWAIT_HOLD_MS);
	line->ended = ktime_get_ns();
	return IRQ_HANDLED;
}

static irqreturn_t kwait_irq_other(int irq, void *arg)
{
	return IRQ_NONE;
}

static void kwait_raise(struct irq_work *raise)
{
	struct kwait_line *line = container_of(raise, struct kwait_line, raise);
	u64 before = ktime_get_ns();

	generic_handle_irq(line->irq);
	kwait_note(line->kwait, "irq run", line->ended - line->began, ktime_get_ns() - before);
}

/* A work item that does little but be interrupted. */
static void kwait_work_host(struct work_struct *work)
{
	struct kwait_line *line = container_of(work, struct kwait_line, host);

	irq_work_queue(&line->raise);
	kwait_until(!irq_work_is_busy(&line->raise));
}

/* Two handlers on a line of our own, of which one never claims the interrupt. */
int kwait_irq(struct kwait *kwait)
{
	const unsigned long flags = IRQF_SHARED | IRQF_NO_THREAD;
	struct kwait_line line = { .kwait = kwait, .raise = IRQ_WORK_INIT_HARD(kwait_raise) };
	int i, err;

	line.irq = irq_alloc_desc(NUMA_NO_NODE);
	if (line.irq < 0)
		return line.irq;
	irq_set_chip_and_handler(line.irq, &dummy_irq_chip, handle_simple_irq);
	irq_clear_status_flags(line.irq, IRQ_NOREQUEST);

	err = request_irq(line.irq, kwait_irq_other, flags, "kwait_other", kwait);
	if (err)
		goto free_line;
	err = request_irq(line.irq, kwait_irq_mine, flags, "kwait_mine", &line);
	if (err)
		goto free_other;

	INIT_WORK_ONSTACK(&line.host, kwait_work_host);
	for (i = 0; i < KWAIT_ROUNDS; i++) {
		queue_work_on(1, system_highpri_wq, &line.host);
		flush_work(&line.host);
	}
	destroy_work_on_stack(&line.host);
	free_irq(line.irq, &line);
free_other:
	free_irq(line.irq, kwait);
free_line:
	irq_free_desc(line.irq);
	return err;
}
