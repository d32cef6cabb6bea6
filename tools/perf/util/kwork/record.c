// SPDX-License-Identifier: GPL-2.0
/* perf kwork record: the tracepoints of the classes that builtin-kwork.c has no table for. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/kwork/cmd.h"
#include "util/kwork/data.h"
#include "util/tracepoint.h"

/* builtin-kwork.c records the events of these classes.  Twice would be once too often. */
static const struct {
	const char	*name;
	u64		events;
} builtin_classes[] = {
	{ "irq",	KWORK_EVENTS(KWORK_IRQ_ENTRY, KWORK_IRQ_EXIT) },
	{ "softirq",	KWORK_EVENTS(KWORK_SOFTIRQ_RAISE, KWORK_SOFTIRQ_EXIT) },
	{ "workqueue",	KWORK_EVENTS(KWORK_ITEM_QUEUE, KWORK_ITEM_END) },
	{ "sched",	KWORK_EVENT(KWORK_SCHED_SWITCH) },
};

/* The kernel refuses to sample irq_work_exit, as each sample could raise another irq_work. */
#define UNRECORDABLE	KWORK_EVENTS(KWORK_IRQ_WORK_ENTRY, KWORK_IRQ_WORK_EXIT)

static u64 kwork_record__available(void)
{
	u64 events = 0;

	for (int event = 0; event < KWORK_NR_EVENTS; event++) {
		if (is_valid_tracepoint(kwork_data_events[event].name))
			events |= KWORK_EVENT(event);
	}
	/* Without access to tracefs, let perf record explain. */
	return events ?: ~0ULL;
}

static int kwork_record__events(const struct kwork_filter *filter, u64 *events)
{
	u64 available = kwork_record__available();

	for (int class = 0; class < KWORK_NR_CLASSES; class++) {
		const struct kwork_class_desc *desc = &kwork_classes[class];
		u64 needed = kwork_class__events(class, /*latency=*/false, /*origin=*/true);

		if (!(filter->followed & KWORK_CLASS(class)))
			continue;
		if ((needed & ~available) && (filter->named & KWORK_CLASS(class)))
			return kwork_class__refuse(class);
		if (needed & ~available)
			pr_warning(KWORK_ABSENT_NOTE "\n", desc->name,
				   desc->needs ?: "its tracepoints");
		else
			*events |= needed | (desc->optional & available & ~UNRECORDABLE);
	}
	return 0;
}

int kwork__record_args(const char **classes, int *argc, const char ***argv)
{
	/* Like the arguments that they replace, these last until perf exits. */
	static char builtin_list[sizeof("irq,softirq,workqueue,sched,")];
	static const char **args;
	struct kwork_filter filter = {};
	int nr = 0, len = 0;
	u64 events = 0;

	if (!kwork_filter__extends_builtin(*classes))
		return 0;
	if (kwork_filter__set_classes(&filter, *classes, /*latency=*/false) ||
	    kwork_record__events(&filter, &events))
		return -EINVAL;
	if (filter.sched)
		events |= KWORK_EVENT(KWORK_SCHED_SWITCH);

	for (size_t i = 0; i < ARRAY_SIZE(builtin_classes); i++) {
		if (events & builtin_classes[i].events)
			len += scnprintf(builtin_list + len, sizeof(builtin_list) - len, "%s,",
					 builtin_classes[i].name);
		events &= ~builtin_classes[i].events;
	}

	args = calloc(*argc + 2 * KWORK_NR_EVENTS + 1, sizeof(*args));
	if (!args) {
		pr_err("Out of memory.\n");
		return -ENOMEM;
	}
	args[nr++] = (*argv)[0];
	for (int event = 0; event < KWORK_NR_EVENTS; event++) {
		if (events & KWORK_EVENT(event)) {
			args[nr++] = "-e";
			args[nr++] = kwork_data_events[event].name;
		}
	}
	memcpy(args + nr, *argv + 1, (*argc - 1) * sizeof(*args));

	*classes = builtin_list;
	*argc += nr - 1;
	*argv = args;
	return 0;
}
