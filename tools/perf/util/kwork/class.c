// SPDX-License-Identifier: GPL-2.0
/* The classes of work that perf kwork report and latency know, one row each. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <linux/build_bug.h>
#include <linux/compiler.h>
#include "util/debug.h"
#include "util/kwork/class.h"
#include "util/profile/profile.h"
#include "util/profile/source/work-name.h"

static_assert(KWORK_NR_CLASSES < 30, "a u32 has a bit for each class, for -k sched and for -k all");
static_assert(KWORK_NR_EVENTS < 64, "a u64 has a bit for each event");

/* No function lies at so low an address. */
#define MAX_IRQ	0xffffff

static void irq__format(const struct kwork_key *key, struct ksyms *ksyms __maybe_unused, char *buf)
{
	work_name__irq(key->handler, key->id, key->unhandled, buf, WORK_NAME_LEN);
}

static void irq__alias(const struct kwork_key *key, const char *name __maybe_unused, char *buf)
{
	work_name__irq(key->handler, key->id, /*unhandled=*/false, buf, WORK_NAME_LEN);
}

static void softirq__format(const struct kwork_key *key, struct ksyms *ksyms __maybe_unused,
			    char *buf)
{
	work_name__softirq(key->id, buf, WORK_NAME_LEN);
}

static void softirq__alias(const struct kwork_key *key, const char *name, char *buf)
{
	snprintf(buf, WORK_NAME_LEN, "%s:%u", name, (u32)key->id);
}

/* For a class whose id is the address of a function, or 0 if the events do not give it. */
static void function__format(const struct kwork_key *key, struct ksyms *ksyms, char *buf)
{
	if (key->id)
		work_name__function(ksyms, key->id, buf, WORK_NAME_LEN);
	else
		snprintf(buf, WORK_NAME_LEN, PROFILE_UNKNOWN);
}

static void vector__format(const struct kwork_key *key, struct ksyms *ksyms __maybe_unused,
			   char *buf)
{
	static const char *const names[] = {
		[KWORK_VECTOR_LOCAL_TIMER]		= "local_timer",
		[KWORK_VECTOR_RESCHEDULE]		= "reschedule",
		[KWORK_VECTOR_CALL_FUNCTION]		= "call_function",
		[KWORK_VECTOR_CALL_FUNCTION_SINGLE]	= "call_function_single",
		[KWORK_VECTOR_IRQ_WORK]			= "irq_work",
	};

	snprintf(buf, WORK_NAME_LEN, "%s", key->id ? names[key->id] : PROFILE_UNKNOWN);
}

/* perf.data does not name the function, but only the backlog is polled without a device. */
static void napi__format(const struct kwork_key *key, struct ksyms *ksyms, char *buf)
{
	size_t len;

	if (!key->id && !*key->handler)
		snprintf(buf, WORK_NAME_LEN, "process_backlog");
	else
		function__format(key, ksyms, buf);
	len = strlen(buf);
	if (*key->handler)
		snprintf(buf + len, WORK_NAME_LEN - len, ":%s", key->handler);
}

static void napi__alias(const struct kwork_key *key __maybe_unused, const char *name, char *buf)
{
	snprintf(buf, WORK_NAME_LEN, "%.*s", (int)strcspn(name, ":"), name);
}

/* perf.data does not name the function, so there the id is the irq. */
static void irq_thread__format(const struct kwork_key *key, struct ksyms *ksyms, char *buf)
{
	if (key->id <= MAX_IRQ)
		snprintf(buf, WORK_NAME_LEN, "irq/%u", (u32)key->id);
	else
		function__format(key, ksyms, buf);
}

const struct kwork_class_desc kwork_classes[KWORK_NR_CLASSES] = {
	[KWORK_IRQ] = {
		.name		= "irq",
		.prefix		= "",
		.start		= KWORK_IRQ_ENTRY,
		.end		= KWORK_IRQ_EXIT,
		.no_latency	= "Interrupts have no latency: no event tells when one was raised.",
		.interrupts	= true,
		.format		= irq__format,
		.alias		= irq__alias,
	},
	[KWORK_SOFTIRQ] = {
		.name		= "softirq",
		.prefix		= "(s)",
		.queue		= KWORK_SOFTIRQ_RAISE,
		.start		= KWORK_SOFTIRQ_ENTRY,
		.end		= KWORK_SOFTIRQ_EXIT,
		.interrupts	= true,
		.format		= softirq__format,
		.alias		= softirq__alias,
		.number		= work_name__vector,
	},
	[KWORK_WORKQUEUE] = {
		.name		= "workqueue",
		.prefix		= "(w)",
		.queue		= KWORK_ITEM_QUEUE,
		.start		= KWORK_ITEM_START,
		.end		= KWORK_ITEM_END,
		.runs_in	= KWORK_CLASS(KWORK_SOFTIRQ),	/* the items of a BH workqueue */
		.has_workqueue	= true,
		.by_function	= true,
		.format		= function__format,
	},
	[KWORK_TIMER] = {
		.name		= "timer",
		.prefix		= "(t)",
		.queue		= KWORK_TIMER_START,
		.start		= KWORK_TIMER_ENTRY,
		.end		= KWORK_TIMER_EXIT,
		.needs		= "the tracepoints timer:timer_*",
		.levels		= KWORK_LEVEL(KWORK_LEVEL_CALLBACK),
		.by_function	= true,
		.format		= function__format,
	},
	[KWORK_HRTIMER] = {
		.name		= "hrtimer",
		.prefix		= "(ht)",
		.queue		= KWORK_HRTIMER_START,
		.start		= KWORK_HRTIMER_ENTRY,
		.end		= KWORK_HRTIMER_EXIT,
		.needs		= "the tracepoints timer:hrtimer_*",
		.levels		= KWORK_LEVEL(KWORK_LEVEL_HRTIMER) |
				  KWORK_LEVEL(KWORK_LEVEL_CALLBACK),
		.by_function	= true,
		.format		= function__format,
	},
	[KWORK_TASKLET] = {
		.name		= "tasklet",
		.prefix		= "(tl)",
		.start		= KWORK_TASKLET_ENTRY,
		.end		= KWORK_TASKLET_EXIT,
		.no_latency	= "Tasklets have no latency: see the softirqs TASKLET and HI.",
		.needs		= "the tracepoints irq:tasklet_* of Linux 6.4",
		.levels		= KWORK_LEVEL(KWORK_LEVEL_CALLBACK),
		.by_function	= true,
		.format		= function__format,
	},
	[KWORK_IPI] = {
		.name		= "ipi",
		.prefix		= "(ipi)",
		.queue		= KWORK_CALL_QUEUE,
		.start		= KWORK_CALL_ENTRY,
		.end		= KWORK_CALL_EXIT,
		.needs		= "the tracepoints csd:* of Linux 6.5",
		.levels		= KWORK_LEVEL(KWORK_LEVEL_CALL),
		.by_function	= true,
		.format		= function__format,
	},
	[KWORK_VECTOR] = {
		.name		= "vector",
		.prefix		= "(v)",
		.start		= KWORK_LOCAL_TIMER_ENTRY,
		.end		= KWORK_LOCAL_TIMER_EXIT,
		.no_latency	= "Vectors have no latency: see the classes hrtimer and ipi.",
		.optional	= KWORK_EVENTS(KWORK_RESCHEDULE_ENTRY, KWORK_IRQ_WORK_EXIT),
		.needs		= "the tracepoints irq_vectors:* of x86",
		.levels		= KWORK_LEVEL(KWORK_LEVEL_VECTOR),
		.format		= vector__format,
	},
	[KWORK_NAPI] = {
		.name		= "napi",
		.prefix		= "(n)",
		.start		= KWORK_SOFTIRQ_ENTRY,
		.end		= KWORK_NAPI_POLL,
		.no_latency	= "NAPI polls have no latency: see the softirq NET_RX.",
		.also		= KWORK_EVENT(KWORK_SOFTIRQ_EXIT),
		.needs		= "the tracepoint napi:napi_poll",
		.format		= napi__format,
		.alias		= napi__alias,
	},
	[KWORK_KTHREAD] = {
		.name		= "kthread",
		.prefix		= "(k)",
		.queue		= KWORK_KTHREAD_QUEUE,
		.start		= KWORK_KTHREAD_START,
		.end		= KWORK_KTHREAD_END,
		.needs		= "the tracepoints sched:sched_kthread_work_*",
		.levels		= KWORK_LEVEL(KWORK_LEVEL_THREAD),
		.by_function	= true,
		.format		= function__format,
	},
	[KWORK_IRQ_THREAD] = {
		.name		= "irq-thread",
		.prefix		= "(it)",
		.queue		= KWORK_IRQ_EXIT,
		.start		= KWORK_SCHED_SWITCH,
		.end		= KWORK_SCHED_SWITCH,
		.also		= KWORK_EVENT(KWORK_IRQ_EXIT) | KWORK_EVENT(KWORK_SCHED_WAKING),
		.needs		= "the tracepoints sched:sched_{switch,waking}",
		.levels		= KWORK_LEVEL(KWORK_LEVEL_THREAD),
		.by_function	= true,
		.format		= irq_thread__format,
	},
};

const struct kwork_class_desc *kwork_class__find(const char *name)
{
	for (int class = 0; class < KWORK_NR_CLASSES; class++) {
		if (!strcmp(name, kwork_classes[class].name))
			return &kwork_classes[class];
	}
	return NULL;
}

u32 kwork_class__by_function(void)
{
	u32 classes = 0;

	for (int class = 0; class < KWORK_NR_CLASSES; class++)
		classes |= kwork_classes[class].by_function ? KWORK_CLASS(class) : 0;
	return classes;
}

u32 kwork_class__timed(bool latency)
{
	u32 classes = 0;

	for (int class = 0; class < KWORK_NR_CLASSES; class++) {
		if (!latency || !kwork_classes[class].no_latency)
			classes |= KWORK_CLASS(class);
	}
	return classes;
}

u64 kwork_class__events(enum kwork_class class, bool latency, bool origin)
{
	const struct kwork_class_desc *desc = &kwork_classes[class];
	u64 events = KWORK_EVENT(desc->start) | desc->also;

	if (!latency)
		events |= KWORK_EVENT(desc->end);
	if (!desc->no_latency && (latency || origin))
		events |= KWORK_EVENT(desc->queue);
	return events;
}

u32 kwork_class__levels(u32 classes)
{
	u32 levels = KWORK_LEVEL(KWORK_LEVEL_ITEM) | KWORK_LEVEL(KWORK_LEVEL_SOFTIRQ) |
		     KWORK_LEVEL(KWORK_LEVEL_NESTED_ITEM);

	for (int class = 0; class < KWORK_NR_CLASSES; class++) {
		if (classes & KWORK_CLASS(class))
			levels |= kwork_classes[class].levels;
	}
	return levels;
}

int kwork_class__refuse(enum kwork_class class)
{
	pr_err("This kernel lacks the class %s, which needs %s.\n"
	       "Leave it out, or use -k all for the classes that the kernel has.\n",
	       kwork_classes[class].name, kwork_classes[class].needs ?: "its tracepoints");
	return -EINVAL;
}
