// SPDX-License-Identifier: GPL-2.0
/* Timers, cross-CPU calls, polls, kthread work and an irq thread with a known delay and runtime. */
#include <linux/delay.h>
#include <linux/etherdevice.h>
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/irq_work.h>
#include <linux/kthread.h>
#include <linux/netdevice.h>
#include "kwait.h"

#define KWAIT_RUN_MS	20
/* The second level of the timer wheel begins at 63 jiffies, and rounds up to the next 8. */
#define WHEEL_LEVEL	64
#define WHEEL_STEP	8

struct kwait_run {
	u64	began, ended;
};

/* One load at a time.  @blocker holds up @run where both use the same CPU or thread. */
static struct {
	struct kwait_run	blocker, run;
	unsigned long		jiffies;
} kwait_seen;

static __always_inline void kwait_run(struct kwait_run *run)
{
	WRITE_ONCE(run->began, ktime_get_ns());
	kwait_spin_ms(KWAIT_RUN_MS);
	WRITE_ONCE(run->ended, ktime_get_ns());
}

static u64 kwait_begin(void)
{
	memset(&kwait_seen, 0, sizeof(kwait_seen));
	return ktime_get_ns();
}

static u64 kwait_after(u64 later, u64 earlier)
{
	return later > earlier ? later - earlier : 0;
}

/* The caller knows that the run began after @since, and that it is over now. */
static void kwait_note_run(struct kwait *kwait, const char *name, u64 since)
{
	kwait_note(kwait, name, kwait_seen.run.ended - kwait_seen.run.began,
		   ktime_get_ns() - since);
}

/* On PREEMPT_RT, the caller may have preempted one on its CPU. */
static void kwait_await_softirq(void)
{
	local_bh_disable();
	local_bh_enable();
}

static void kwait_timer_fn(struct timer_list *timer)
{
	kwait_seen.jiffies = jiffies;
	kwait_run(&kwait_seen.run);
}

/* The wheel rounds this timer up by a whole step, and then softirqs are off. */
static void kwait_late_timer(struct kwait *kwait)
{
	static struct timer_list timer;
	unsigned long due, held;
	u64 free;

	kwait_begin();
	timer_setup(&timer, kwait_timer_fn, TIMER_PINNED);
	local_bh_disable();
	due = round_up(jiffies + WHEEL_LEVEL + WHEEL_STEP, WHEEL_STEP) + WHEEL_STEP;
	mod_timer(&timer, due - WHEEL_STEP);
	kwait_until(time_after(jiffies, due + 2));
	held = jiffies;
	free = ktime_get_ns();
	local_bh_enable();
	while (!READ_ONCE(kwait_seen.run.ended))
		schedule_timeout_uninterruptible(1);
	kwait_await_softirq();

	kwait_note_run(kwait, "timer run", free);
	kwait_note(kwait, "timer delay", (held - due) * TICK_NSEC,
		   (kwait_seen.jiffies - due) * TICK_NSEC);
}

static enum hrtimer_restart kwait_hrtimer_fn(struct hrtimer *timer)
{
	kwait_run(&kwait_seen.run);
	return HRTIMER_NORESTART;
}

static enum hrtimer_restart kwait_overdue_fn(struct hrtimer *timer)
{
	WRITE_ONCE(kwait_seen.run.began, ktime_get_ns());
	return HRTIMER_NORESTART;
}

static void kwait_hrtimer_setup(struct hrtimer *timer, enum hrtimer_restart (*fn)(struct hrtimer *),
				clockid_t clock, enum hrtimer_mode mode)
{
#ifdef HAVE_hrtimer_setup
	hrtimer_setup(timer, fn, clock, mode);
#else
	hrtimer_init(timer, clock, mode);
	timer->function = fn;
#endif
}

/* A soft hrtimer for a time in 1970 is not decades late. */
static void kwait_overdue_hrtimer(struct kwait *kwait)
{
	const enum hrtimer_mode mode = HRTIMER_MODE_ABS_PINNED_SOFT;
	static struct hrtimer timer;
	u64 asked = kwait_begin();

	kwait_hrtimer_setup(&timer, kwait_overdue_fn, CLOCK_REALTIME, mode);
	hrtimer_start(&timer, NSEC_PER_SEC, mode);
	while (!READ_ONCE(kwait_seen.run.began))
		schedule_timeout_uninterruptible(1);
	kwait_await_softirq();
	kwait_note(kwait, "overdue run", 0, ktime_get_ns() - asked);
	kwait_note(kwait, "overdue delay", 0, kwait_seen.run.began - asked);
}

/* Interrupts are off until well after the end of its slack. */
static void kwait_late_hrtimer(struct kwait *kwait)
{
	const enum hrtimer_mode mode = HRTIMER_MODE_REL_PINNED_HARD;
	static struct hrtimer timer;
	u64 due, free;

	kwait_begin();
	kwait_hrtimer_setup(&timer, kwait_hrtimer_fn, CLOCK_MONOTONIC, mode);
	local_irq_disable();
	hrtimer_start_range_ns(&timer, NSEC_PER_MSEC, KWAIT_HOLD_MS * NSEC_PER_MSEC, mode);
	due = hrtimer_get_expires(&timer);
	kwait_spin_ms(KWAIT_HOLD_MS + KWAIT_RUN_MS);
	free = ktime_get_ns();
	local_irq_enable();
	kwait_until(READ_ONCE(kwait_seen.run.ended));

	kwait_note_run(kwait, "hrtimer run", free);
	kwait_note(kwait, "hrtimer delay", free - due, kwait_seen.run.began - due);
}

static void kwait_call_blocker(void *arg)
{
	kwait_run(&kwait_seen.blocker);
}

static void kwait_call_fn(void *arg)
{
	kwait_run(&kwait_seen.run);
}

static void kwait_call_last(void *arg)
{
}

/* CPU 0 takes calls in order.  The one for this CPU is no cross-CPU call. */
static void kwait_late_call(struct kwait *kwait)
{
	static call_single_data_t blocker, call;
	u64 asked, queued;

	kwait_begin();
	INIT_CSD(&blocker, kwait_call_blocker, NULL);
	INIT_CSD(&call, kwait_call_fn, NULL);
	WARN_ON(smp_call_function_single_async(0, &blocker));
	kwait_until(READ_ONCE(kwait_seen.blocker.began));
	asked = ktime_get_ns();
	WARN_ON(smp_call_function_single_async(0, &call));
	queued = ktime_get_ns();
	kwait_until(READ_ONCE(kwait_seen.run.began));
	smp_call_function_single(0, kwait_call_last, NULL, true);

	kwait_note_run(kwait, "call run", kwait_seen.blocker.ended);
	kwait_note(kwait, "call delay", kwait_after(kwait_seen.blocker.ended, queued),
		   kwait_seen.run.began - asked);
	smp_call_function_single(1, kwait_call_fn, NULL, true);
}

static void kwait_kthread_blocker(struct kthread_work *work)
{
	kwait_run(&kwait_seen.blocker);
}

static void kwait_kthread_fn(struct kthread_work *work)
{
	kwait_run(&kwait_seen.run);
}

static void kwait_delayed_kthread(struct kthread_work *work)
{
	WRITE_ONCE(kwait_seen.run.ended, 1);
}

static void kwait_delayed_work(struct work_struct *work)
{
	WRITE_ONCE(kwait_seen.blocker.ended, 1);
}

static void kwait_late_kthread(struct kwait *kwait, struct kthread_worker *worker)
{
	static struct kthread_work blocker, work;
	u64 asked = kwait_begin(), queued;

	kthread_init_work(&blocker, kwait_kthread_blocker);
	kthread_init_work(&work, kwait_kthread_fn);
	kthread_queue_work(worker, &blocker);
	kthread_queue_work(worker, &work);
	queued = ktime_get_ns();
	kthread_flush_worker(worker);

	kwait_note_run(kwait, "kthread run", kwait_seen.blocker.ended);
	kwait_note(kwait, "kthread delay", kwait_after(kwait_seen.blocker.ended, queued),
		   kwait_seen.run.began - asked);
}

/* Flushing would queue them at once, so wait for their timers. */
static noinline void kwait_queue_delayed(struct kthread_worker *worker)
{
	static struct kthread_delayed_work kthread_work;
	static struct delayed_work work;

	kwait_begin();
	kthread_init_delayed_work(&kthread_work, kwait_delayed_kthread);
	INIT_DELAYED_WORK(&work, kwait_delayed_work);
	kthread_queue_delayed_work(worker, &kthread_work, 2);
	queue_delayed_work(system_highpri_wq, &work, 2);
	while (!READ_ONCE(kwait_seen.run.ended) || !READ_ONCE(kwait_seen.blocker.ended))
		schedule_timeout_uninterruptible(1);
	flush_delayed_work(&work);
}

static int kwait_poll_blocker(struct napi_struct *napi, int budget)
{
	kwait_run(&kwait_seen.blocker);
	napi_complete(napi);
	return 0;
}

static int kwait_poll_fn(struct napi_struct *napi, int budget)
{
	kwait_run(&kwait_seen.run);
	napi_complete(napi);
	return 0;
}

/* Two polls in a row, of a device that is never registered */
static void kwait_polls(struct kwait *kwait)
{
	struct net_device *dev = alloc_netdev(0, "kwait0", NET_NAME_UNKNOWN, ether_setup);
	static struct napi_struct napis[2];
	int i;

	if (WARN_ON(!dev))
		return;
	kwait_begin();
	memset(napis, 0, sizeof(napis));
	for (i = 0; i < ARRAY_SIZE(napis); i++) {
		netif_napi_add(dev, &napis[i], i ? kwait_poll_fn : kwait_poll_blocker);
		napi_enable(&napis[i]);
	}
	local_bh_disable();
	napi_schedule(&napis[0]);
	napi_schedule(&napis[1]);
	local_bh_enable();
	while (!READ_ONCE(kwait_seen.run.ended))
		schedule_timeout_uninterruptible(1);
	kwait_await_softirq();
	kwait_note_run(kwait, "poll run", kwait_seen.blocker.ended);

	for (i = 0; i < ARRAY_SIZE(napis); i++) {
		napi_disable(&napis[i]);
		netif_napi_del(&napis[i]);
	}
	free_netdev(dev);
}

static struct {
	int			irq;
	struct irq_work		raise;
	struct task_struct	*thread;
	struct completion	done;
} kwait_threaded;

/* Like a handler that talks to a slow bus, it sleeps. */
static irqreturn_t kwait_irq_thread_fn(int irq, void *arg)
{
	kwait_threaded.thread = current;
	kwait_run(&kwait_seen.run);
	msleep(KWAIT_RUN_MS);
	kwait_seen.run.ended = ktime_get_ns();
	complete(&kwait_threaded.done);
	return IRQ_HANDLED;
}

static irqreturn_t kwait_irq_primary(int irq, void *arg)
{
	return IRQ_WAKE_THREAD;
}

static void kwait_raise_threaded(struct irq_work *raise)
{
	generic_handle_irq(kwait_threaded.irq);
}

static void kwait_irq_thread(struct kwait *kwait)
{
	int i, irq = irq_alloc_desc_from(1, NUMA_NO_NODE);

	if (WARN_ON(irq < 0))
		return;
	irq_set_chip_and_handler(irq, &dummy_irq_chip, handle_simple_irq);
	irq_clear_status_flags(irq, IRQ_NOREQUEST);
	kwait_threaded.irq = irq;
	init_completion(&kwait_threaded.done);
	kwait_threaded.raise = IRQ_WORK_INIT_HARD(kwait_raise_threaded);
	if (WARN_ON(request_threaded_irq(irq, kwait_irq_primary, kwait_irq_thread_fn,
					 IRQF_NO_THREAD, "kwait_threaded", NULL)))
		return;

	/* A thread that has yet to go to sleep is not woken, so the first round does not count. */
	for (i = 0; i <= KWAIT_ROUNDS; i++) {
		u64 asked = kwait_begin();

		if (i)
			irq_work_queue(&kwait_threaded.raise);
		else
			irq_wake_thread(irq, NULL);
		wait_for_completion(&kwait_threaded.done);
		while (!kwait_asleep(kwait_threaded.thread))
			schedule_timeout_uninterruptible(1);
		if (!i)
			continue;
		kwait_note_run(kwait, "irq thread run", asked);
		kwait_note(kwait, "irq thread delay", 0, kwait_seen.run.began - asked);
	}
	free_irq(irq, NULL);
	irq_free_desc(irq);
}

static void kwait_callbacks_thread(void *kwait)
{
	struct kthread_worker *worker = kthread_create_worker(0, "kwait_worker");

	if (WARN_ON(IS_ERR(worker)))
		return;
	/* Newer kernels leave that to the caller. */
	wake_up_process(worker->task);

	kwait_late_timer(kwait);
	kwait_late_hrtimer(kwait);
	kwait_overdue_hrtimer(kwait);
	kwait_late_call(kwait);
	kwait_late_kthread(kwait, worker);
	kwait_queue_delayed(worker);
	kwait_polls(kwait);
	kwait_irq_thread(kwait);
	kthread_destroy_worker(worker);
}

int kwait_callbacks(struct kwait *kwait)
{
	kwait_join(kwait_spawn(kwait_callbacks_thread, kwait, 1, "queue", "callback"));
	return 0;
}
