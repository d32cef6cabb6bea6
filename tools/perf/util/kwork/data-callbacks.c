// SPDX-License-Identifier: GPL-2.0
/*
 * Timers, tasklets, cross-CPU calls, vectors and threads in perf.data.  These follow the
 * programs in bpf_skel/kwork/, but have to remember what BPF reads from the kernel.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>
#include "util/bpf_skel/kwork/rules.h"
#include "util/debug.h"
#include "util/kwork/data.h"
#include "util/profile/idmap.h"

/* In sched_switch's prev_state: an interruptible sleep, and the two states of a dead task */
#define STATE_WAITS_OR_DEAD	0x31

/* The last arming of a timer, or the last queueing or wakeup of anything else */
struct kwork_arming {
	u64			armed_ns;
	union {
		u64		flags;		/* of a timer */
		s64		expires;	/* of an hrtimer */
		u64		irq;		/* of an irq thread */
	};
	struct kwork_origin	origin;
};

static bool follows(const struct kwork_data *source, enum kwork_class class)
{
	return source->config.followed & KWORK_CLASS(class);
}

static bool needs_armings(const struct kwork_data *source, enum kwork_class class)
{
	return follows(source, class) &&
	       (source->opts->latency || kwork_opts__has_origin(source->opts));
}

/* @detail is the member of the arming's union. */
static int arm(struct kwork_data *source, const struct data_sample *sample, u64 item, u64 detail)
{
	struct kwork_arming *arming;

	/* A CPU that was not recorded may arm it again. */
	if (source->lacks_cpus)
		return 0;
	arming = idmap__findnew(&source->armings, item, sizeof(*arming));
	if (!arming)
		return kwork_data__no_memory();
	arming->armed_ns = sample->time;
	arming->flags = detail;
	return kwork_data__queuer(source, sample, item, &arming->origin);
}

static struct kwork_arming *arming_of(struct kwork_data *source, u64 item)
{
	struct kwork_arming *arming;

	return hashmap__find(&source->armings, item, &arming) ? arming : NULL;
}

/* The key of what starts with @sample, whose first two fields are an item and its function. */
static struct kwork_key key_of(const struct data_sample *sample, enum kwork_class class,
			       const struct kwork_arming *arming)
{
	struct kwork_key key = {
		.id = sample->field[1], .cpu = sample->cpu, .class = class,
		.item = sample->field[0],
	};

	if (arming)
		key.origin = arming->origin;
	return key;
}

static int add_delay_since(struct kwork_data *source, const struct data_sample *sample,
			   const struct kwork_key *key, u64 due_ns)
{
	return kwork_data__add_event(source, sample, key, due_ns, /*part_ns=*/0, /*off_cpu_ns=*/0);
}

static int add_delay(struct kwork_data *source, const struct data_sample *sample,
		     const struct kwork_key *key, u64 late_ns)
{
	return add_delay_since(source, sample, key, sample->time - min(late_ns, sample->time));
}

/* The start of something whose delay counts from its queueing */
static int start(struct kwork_data *source, const struct data_sample *sample,
		 enum kwork_class class, enum kwork_level level)
{
	const struct kwork_arming *arming = arming_of(source, sample->field[0]);
	struct kwork_key key = key_of(sample, class, arming);

	if (!source->opts->latency)
		return kwork_data__open(source, sample, &key, level);
	return arming ? add_delay_since(source, sample, &key, arming->armed_ns) : 0;
}

/* perf.data does not state HZ.  Take the usual value that best fits the jiffies seen so far. */
static u64 tick_ns(const struct kwork_data *source, u64 time_ns, u64 jiffies)
{
	static const unsigned int usual_hz[] = { 100, 250, 300, 1000 };
	double hz = (double)(jiffies - source->first_jiffies) * NSEC_PER_SEC /
		    (time_ns - source->first_jiffies_ns ?: 1);
	size_t i = 0;

	while (i + 1 < ARRAY_SIZE(usual_hz) && hz * hz > usual_hz[i] * usual_hz[i + 1])
		i++;
	return NSEC_PER_SEC / usual_hz[i];
}

int kwork_data__timer_start(void *data, const struct data_sample *sample)
{
	struct kwork_data *source = data;
	u64 flags = sample->field[1];

	if (!source->first_jiffies_ns) {
		source->first_jiffies_ns = sample->time;
		source->first_jiffies = sample->field[2];
	}
	if (needs_armings(source, KWORK_TIMER) ||
	    ((flags & KWORK_TIMER_IRQSAFE) && kwork_opts__has_origin(source->opts)))
		return arm(source, sample, sample->field[0], flags);
	return 0;
}

int kwork_data__timer_entry(void *data, const struct data_sample *sample)
{
	struct kwork_data *source = data;
	const struct kwork_arming *arming = arming_of(source, sample->field[0]);
	struct kwork_data_cpu *cpu = kwork_data__cpu(source, sample);
	struct kwork_key key = key_of(sample, KWORK_TIMER, arming);
	u64 jiffies = sample->field[2];

	if (!cpu)
		return kwork_data__no_memory();
	if (!arming || (arming->flags & KWORK_TIMER_IRQSAFE))
		cpu->expiry = (struct kwork_expiry){ .timer = key.item, .origin = key.origin };

	if (!follows(source, KWORK_TIMER))
		return 0;
	if (!source->opts->latency)
		return kwork_data__open(source, sample, &key, KWORK_LEVEL_CALLBACK);
	if (!arming || (arming->flags & KWORK_TIMER_DEFERRABLE))
		return 0;
	return add_delay(source, sample, &key,
			 kwork_rules__ticks_late(jiffies, sample->field[3]) *
			 tick_ns(source, sample->time, jiffies));
}

int kwork_data__timer_exit(void *data, const struct data_sample *sample)
{
	struct kwork_data_cpu *cpu = kwork_data__cpu(data, sample);

	if (!cpu)
		return kwork_data__no_memory();
	cpu->expiry.timer = 0;
	return kwork_data__close(data, sample, KWORK_TIMER, KWORK_LEVEL_CALLBACK, 0,
				 sample->field[0]);
}

int kwork_data__hrtimer_start(void *data, const struct data_sample *sample)
{
	if (!needs_armings(data, KWORK_HRTIMER))
		return 0;
	return arm(data, sample, sample->field[0], sample->field[1]);
}

int kwork_data__hrtimer_entry(void *data, const struct data_sample *sample)
{
	struct kwork_data *source = data;
	const struct kwork_arming *arming = arming_of(source, sample->field[0]);
	struct kwork_data_cpu *cpu = kwork_data__cpu(source, sample);
	struct kwork_key key = key_of(sample, KWORK_HRTIMER, arming);
	bool hard = sample->context == DATA_HARDIRQ;
	u64 now = sample->field[2];

	if (!cpu)
		return kwork_data__no_memory();
	if (!follows(source, KWORK_HRTIMER))
		return 0;
	if (!source->opts->latency)
		return kwork_data__open(source, sample, &key,
					hard ? KWORK_LEVEL_HRTIMER : KWORK_LEVEL_CALLBACK);

	/* All hrtimers of a batch have the same "now", so add the time since its first. */
	if (cpu->batches[hard].now != now) {
		cpu->batches[hard].now = now;
		cpu->batches[hard].start_ns = sample->time;
	}
	if (!arming)
		return 0;
	now += sample->time - cpu->batches[hard].start_ns;
	return add_delay(source, sample, &key,
			 kwork_rules__hrtimer_late(now, arming->expires,
						   sample->time - arming->armed_ns));
}

int kwork_data__hrtimer_exit(void *data, const struct data_sample *sample)
{
	return kwork_data__close(data, sample, KWORK_HRTIMER, KWORK_LEVEL_HRTIMER, 0,
				 sample->field[0]);
}

int kwork_data__tasklet(void *data, const struct data_sample *sample)
{
	if (!follows(data, KWORK_TASKLET))
		return 0;
	if (sample->event == KWORK_TASKLET_ENTRY)
		return start(data, sample, KWORK_TASKLET, KWORK_LEVEL_CALLBACK);
	return kwork_data__close(data, sample, KWORK_TASKLET, KWORK_LEVEL_CALLBACK,
				 sample->field[1], sample->field[0]);
}

int kwork_data__call(void *data, const struct data_sample *sample)
{
	u64 csd = sample->field[0];

	/* Without a csd, the sender itself calls the function for its own CPU. */
	if (!csd || !follows(data, KWORK_IPI))
		return 0;
	if (sample->event == KWORK_CALL_QUEUE)
		return needs_armings(data, KWORK_IPI) ? arm(data, sample, csd, 0) : 0;
	if (sample->event == KWORK_CALL_ENTRY)
		return start(data, sample, KWORK_IPI, KWORK_LEVEL_CALL);
	return kwork_data__close(data, sample, KWORK_IPI, KWORK_LEVEL_CALL, sample->field[1], csd);
}

int kwork_data__vector(void *data, const struct data_sample *sample)
{
	unsigned int nr = sample->event - KWORK_LOCAL_TIMER_ENTRY;
	struct kwork_key key = { .id = KWORK_VECTOR_LOCAL_TIMER + nr / 2, .class = KWORK_VECTOR };

	if (!follows(data, KWORK_VECTOR))
		return 0;
	if (nr % 2 == 0)
		return kwork_data__open(data, sample, &key, KWORK_LEVEL_VECTOR);
	return kwork_data__close(data, sample, KWORK_VECTOR, KWORK_LEVEL_VECTOR, key.id, 0);
}

int kwork_data__kthread(void *data, const struct data_sample *sample)
{
	u64 work = sample->field[0];

	if (!follows(data, KWORK_KTHREAD))
		return 0;
	if (sample->event == KWORK_KTHREAD_QUEUE)
		return needs_armings(data, KWORK_KTHREAD) ? arm(data, sample, work, 0) : 0;
	if (sample->event == KWORK_KTHREAD_START && !kwork_data__sees_task(data, sample))
		return kwork_data__lose_unbound(data);
	if (sample->event == KWORK_KTHREAD_START)
		return start(data, sample, KWORK_KTHREAD, KWORK_LEVEL_THREAD);
	return kwork_data__close(data, sample, KWORK_KTHREAD, KWORK_LEVEL_THREAD, sample->field[1],
				 work);
}

/* The wakeup that follows a handler's IRQ_WAKE_THREAD tells which thread is the handler's. */
int kwork_data__thread_waking(void *data, const struct data_sample *sample)
{
	struct kwork_data_cpu *cpu = kwork_data__cpu(data, sample);
	char comm[PROFILE_COMM_LEN], prefix[PROFILE_COMM_LEN];

	if (!cpu)
		return kwork_data__no_memory();
	if (!cpu->wakes_thread || !follows(data, KWORK_IRQ_THREAD))
		return 0;
	cpu->wakes_thread = false;

	/* A thread that is awake fires no event, and then this is some later wakeup. */
	scnprintf(prefix, sizeof(prefix), "irq/%u-", cpu->last_irq);
	if (sample->context != DATA_HARDIRQ ||
	    !strstarts(data_sample__text(sample, 1, comm, sizeof(comm)), prefix))
		return 0;
	return arm(data, sample, sample->field[0], cpu->last_irq);
}

static void forget(struct kwork_data *source, u64 item)
{
	struct kwork_arming *arming;

	if (hashmap__delete(&source->armings, item, NULL, &arming))
		free(arming);
}

int kwork_data__thread_switch(void *data, const struct data_sample *sample)
{
	struct kwork_key key = { .cpu = sample->cpu, .class = KWORK_IRQ_THREAD };
	struct data_sample next = *sample;
	struct kwork_data *source = data;
	struct kwork_arming *arming;
	u64 woken_ns;
	int err = 0;

	if (!follows(source, KWORK_IRQ_THREAD))
		return 0;
	if (sample->field[2] & STATE_WAITS_OR_DEAD)
		err = kwork_data__close(source, sample, KWORK_IRQ_THREAD, KWORK_LEVEL_THREAD, 0, 0);
	else
		forget(source, sample->host_tid);

	arming = arming_of(source, sample->field[1]);
	if (err || !arming)
		return err;
	key.id = arming->irq;
	key.origin = arming->origin;
	woken_ns = arming->armed_ns;
	forget(source, sample->field[1]);

	next.host_tid = sample->field[1];
	next.tid = next.host_tid;
	next.pid = next.host_tid;
	if (source->opts->latency)
		return add_delay_since(source, &next, &key, woken_ns);
	return kwork_data__open(source, &next, &key, KWORK_LEVEL_THREAD);
}
