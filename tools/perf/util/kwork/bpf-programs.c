// SPDX-License-Identifier: GPL-2.0
/* From the classes that are traced to their events, and from those to BPF programs. */
#include <string.h>
#include <bpf/libbpf.h>
#include "util/kwork/bpf-programs.h"
#include "util/kwork/class.h"
#include "util/kwork/host.h"
#include "util/profile/source/bpf/btf.h"

#define VECTOR(NAME, _name)						\
	[KWORK_##NAME##_ENTRY]	= { .name = "kwork_" _name "_entry" },	\
	[KWORK_##NAME##_EXIT]	= { .name = "kwork_" _name "_exit" }

static const struct {
	const char	*name;		/* NULL if only perf.data needs the event */
	const char	*atomic;	/* replaces it where the kernel can preempt it */
} kwork_programs[KWORK_NR_EVENTS] = {
	[KWORK_IRQ_ENTRY]	= { .name = "kwork_irq_entry" },
	[KWORK_IRQ_EXIT]	= { .name = "kwork_irq_exit" },
	[KWORK_SOFTIRQ_RAISE]	= { .name = "kwork_softirq_raise" },
	[KWORK_SOFTIRQ_ENTRY]	= { .name = "kwork_softirq_entry" },
	[KWORK_SOFTIRQ_EXIT]	= { .name = "kwork_softirq_exit" },
	[KWORK_ITEM_QUEUE]	= { .name = "kwork_item_queue" },
	[KWORK_ITEM_ACTIVATE]	= { .name = "kwork_item_activate" },
	[KWORK_ITEM_START]	= { .name = "kwork_item_start",
				    .atomic = "kwork_item_start_atomic" },
	[KWORK_ITEM_END]	= { .name = "kwork_item_end", .atomic = "kwork_item_end_atomic" },
	[KWORK_TIMER_START]	= { .name = "kwork_timer_start" },
	[KWORK_TIMER_ENTRY]	= { .name = "kwork_timer_entry" },
	[KWORK_TIMER_EXIT]	= { .name = "kwork_timer_exit" },
	[KWORK_HRTIMER_START]	= { .name = "kwork_hrtimer_start" },
	[KWORK_HRTIMER_ENTRY]	= { .name = "kwork_hrtimer_entry" },
	[KWORK_HRTIMER_EXIT]	= { .name = "kwork_hrtimer_exit" },
	[KWORK_TASKLET_ENTRY]	= { .name = "kwork_tasklet_entry" },
	[KWORK_TASKLET_EXIT]	= { .name = "kwork_tasklet_exit" },
	[KWORK_CALL_QUEUE]	= { .name = "kwork_call_queue" },
	[KWORK_CALL_ENTRY]	= { .name = "kwork_call_entry" },
	[KWORK_CALL_EXIT]	= { .name = "kwork_call_exit" },
	[KWORK_NAPI_POLL]	= { .name = "kwork_napi_poll" },
	[KWORK_KTHREAD_QUEUE]	= { .name = "kwork_kthread_queue" },
	[KWORK_KTHREAD_START]	= { .name = "kwork_kthread_start" },
	[KWORK_KTHREAD_END]	= { .name = "kwork_kthread_end" },
	[KWORK_SCHED_SWITCH]	= { .name = "kwork_sched_switch" },
	VECTOR(LOCAL_TIMER, "local_timer"),
	VECTOR(RESCHEDULE, "reschedule"),
	VECTOR(CALL_FUNCTION, "call_function"),
	VECTOR(CALL_FUNCTION_SINGLE, "call_function_single"),
	VECTOR(IRQ_WORK, "irq_work"),
};

u64 kwork_programs__available(struct bpf_object *obj, u32 classes)
{
	u64 events = ~0ULL;

	/* Every kernel has the events of the default classes, and each search takes time. */
	if (!(classes & ~KWORK_DEFAULT_CLASSES))
		return events;

	for (int event = 0; event < KWORK_NR_EVENTS; event++) {
		const char *section, *name = kwork_programs[event].name;

		if (!name)
			continue;
		section = bpf_program__section_name(bpf_object__find_program_by_name(obj, name));
		if (!profile_bpf__has_tracepoint(strchr(section, '/') + 1))
			events &= ~KWORK_EVENT(event);
	}
	return events;
}

u64 kwork_programs__events(const struct kwork_config *config, bool throttled)
{
	u64 events = 0;

	for (int class = 0; class < KWORK_NR_CLASSES; class++) {
		const struct kwork_class_desc *desc = &kwork_classes[class];
		bool counted = config->classes & KWORK_CLASS(class);
		bool nested = desc->interrupts || (desc->runs_in & config->classes) ||
			      (config->followed & ~KWORK_DEFAULT_CLASSES & KWORK_CLASS(class));

		if (counted || (config->net && nested))
			events |= desc->optional |
				  kwork_class__events(class, config->latency,
						      counted && config->by_origin);
	}
	if (throttled && (events & KWORK_EVENT(KWORK_ITEM_QUEUE)))
		events |= KWORK_EVENT(KWORK_ITEM_ACTIVATE);

	/* A timer's lateness needs no arming, but the queuer of delayed work does. */
	if (!config->by_origin)
		events &= ~KWORK_EVENT(KWORK_TIMER_START);
	else if (events & (KWORK_EVENT(KWORK_ITEM_QUEUE) | KWORK_EVENT(KWORK_KTHREAD_QUEUE) |
			   KWORK_EVENT(KWORK_TIMER_START)))
		events |= KWORK_EVENTS(KWORK_TIMER_START, KWORK_TIMER_EXIT);
	return events;
}

void kwork_programs__select(struct bpf_object *obj, u64 events)
{
	bool use_atomic = false;

	for (int event = 0; event < KWORK_NR_EVENTS; event++)
		use_atomic |= (events & KWORK_EVENT(event)) && kwork_programs[event].atomic;
	use_atomic = use_atomic && kwork_host__preempts_programs() && kwork_host__has_tracefs();

	for (int event = 0; event < KWORK_NR_EVENTS; event++) {
		const char *name = kwork_programs[event].name;
		const char *atomic = kwork_programs[event].atomic;
		bool wanted = events & KWORK_EVENT(event);

		if (name)
			bpf_program__set_autoload(bpf_object__find_program_by_name(obj, name),
						  wanted && !(atomic && use_atomic));
		if (atomic)
			bpf_program__set_autoload(bpf_object__find_program_by_name(obj, atomic),
						  wanted && use_atomic);
	}
}
