// SPDX-License-Identifier: GPL-2.0
/* From the classes that are traced to their events, and from those to BPF programs. */
#include <bpf/libbpf.h>
#include "util/kwork/bpf-programs.h"
#include "util/kwork/class.h"
#include "util/kwork/host.h"

static const struct {
	const char	*name;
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
};

static void kwork_programs__events(const struct kwork_config *config, bool throttled, bool *wanted)
{
	for (int class = 0; class < KWORK_NR_CLASSES; class++) {
		const struct kwork_class_desc *desc = &kwork_classes[class];
		bool counted = config->classes & KWORK_CLASS(class);
		bool nested = desc->interrupts || (desc->runs_in & config->classes);

		if (!counted && !(config->net && nested))
			continue;
		wanted[desc->start] = true;
		if (!config->latency)
			wanted[desc->end] = true;
		if (counted && !desc->no_latency && (config->latency || config->by_origin))
			wanted[desc->queue] = true;
	}
	wanted[KWORK_ITEM_ACTIVATE] = throttled && wanted[KWORK_ITEM_QUEUE];
}

void kwork_programs__select(struct bpf_object *obj, const struct kwork_config *config,
			    bool throttled)
{
	bool wanted[KWORK_NR_EVENTS] = {}, use_atomic = false;

	kwork_programs__events(config, throttled, wanted);
	for (int event = 0; event < KWORK_NR_EVENTS; event++)
		use_atomic |= wanted[event] && kwork_programs[event].atomic;
	use_atomic = use_atomic && kwork_host__preempts_programs() && kwork_host__has_tracefs();

	for (int event = 0; event < KWORK_NR_EVENTS; event++) {
		const char *name = kwork_programs[event].name;
		const char *atomic = kwork_programs[event].atomic;

		if (!name)
			continue;
		bpf_program__set_autoload(bpf_object__find_program_by_name(obj, name),
					  wanted[event] && !(atomic && use_atomic));
		if (atomic)
			bpf_program__set_autoload(bpf_object__find_program_by_name(obj, atomic),
						  wanted[event] && use_atomic);
	}
}
