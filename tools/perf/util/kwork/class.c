// SPDX-License-Identifier: GPL-2.0
/* The classes of work that perf kwork report and latency know, one row each. */
#include <stdio.h>
#include <string.h>
#include <linux/build_bug.h>
#include <linux/compiler.h>
#include "util/kwork/class.h"
#include "util/profile/profile.h"
#include "util/profile/source/work-name.h"

static_assert(KWORK_NR_CLASSES < 31, "a u32 has a bit for each class, and one for -k sched");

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
		.format		= function__format,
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

u32 kwork_class__timed(bool latency)
{
	u32 classes = 0;

	for (int class = 0; class < KWORK_NR_CLASSES; class++) {
		if (!latency || !kwork_classes[class].no_latency)
			classes |= KWORK_CLASS(class);
	}
	return classes;
}
