/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* The filters of perf kwork, and its way into the table. */
#ifndef UTIL_BPF_SKEL_KWORK_BASE_BPF_H
#define UTIL_BPF_SKEL_KWORK_BASE_BPF_H

#include "kernel.bpf.h"
#include "rules.h"

/* Each class is a context for adding to the table.  Most classes take stacks in it too. */
#define KWORK_CONTEXT_QUEUE	KWORK_NR_CLASSES
#define KWORK_CONTEXT_RAISE	(KWORK_NR_CLASSES + 1)

#define PROFILE_KEY		struct kwork_key
#define PROFILE_CELL_PARTS	2	/* net or throttled; off the CPU */
#define PROFILE_CONTEXTS	(KWORK_CONTEXT_RAISE + 1)
#define PROFILE_LOST_REASONS	KWORK_NR_LOST

#include "../profile/interrupt.bpf.h"
#include "../profile/stack.bpf.h"
#include "../profile/table.bpf.h"
#include "../profile/target.bpf.h"

const __volatile__ struct kwork_config kwork_config;

PROFILE_PERCPU_ARRAY(kwork_lasts, struct profile_last, KWORK_NR_CLASSES);

static __always_inline bool kwork__tracing(void)
{
	return PEEK(profile_control.enabled);
}

static __always_inline bool kwork__wants_func(__u64 func)
{
	return !kwork_config.func_range[1] ||
	       (func >= kwork_config.func_range[0] && func <= kwork_config.func_range[1]);
}

/* As kwork__record(), for a run whose task was off the CPU for @off_cpu_ns. */
static __always_inline void kwork__record_run(struct kwork_key *key, __u64 start_ns, __u64 end_ns,
					      __u64 part_ns, __u64 off_cpu_ns)
{
	__u32 class = key->class, generation, cell;
	struct profile_event event = {};
	struct profile_last *last;

	event.ns = end_ns > start_ns ? end_ns - start_ns : 0;
	event.start_ns = start_ns;
	event.part_ns[0] = part_ns;
	event.part_ns[1] = off_cpu_ns;
	event.how = PROFILE_WHOLE;
	if (event.ns < kwork_config.min_ns || start_ns < kwork_config.from_ns ||
	    (kwork_config.to_ns && end_ns > kwork_config.to_ns) || !profile_cpu__selected(key->cpu))
		return;
	if (kwork_config.selects && !key->origin.selected)
		return;

	if (!kwork_config.by_cpu)
		key->cpu = 0;
	generation = profile_generation();
	if (profile_config.nr_records) {
		profile_log__add((void *)key, generation, &event);
		return;
	}

	/* Timers, calls and polls come in storms of one function. */
	last = class > KWORK_WORKQUEUE ? profile_at(&kwork_lasts, class) : NULL;
	if (last)
		cell = profile_table__find_again(last, (void *)key, generation, class);
	else
		cell = profile_table__find((void *)key, generation, class);
	profile_table__add(cell, generation, &event);
}

/* Count what lasted from @start_ns to @end_ns, of which @part_ns is net or throttled. */
static __always_inline void kwork__record(struct kwork_key *key, __u64 start_ns, __u64 end_ns,
					  __u64 part_ns)
{
	kwork__record_run(key, start_ns, end_ns, part_ns, 0);
}

/* Note who is running, as far as the keys and the filters ask for it. */
static __always_inline void kwork_origin__take(struct kwork_origin *origin, void *ctx,
					       __u32 context)
{
	struct task_struct *task = bpf_get_current_task_btf();

	__builtin_memset(origin, 0, sizeof(*origin));
	if (kwork_config.needs_task && profile_task__in_interrupt(task, ctx)) {
		origin->pid = KWORK_PID_INTERRUPT;
	} else if (kwork_config.needs_task && profile_target__selects(task)) {
		origin->selected = 1;
		if (kwork_config.by_queuer) {
			origin->pid = profile_task__pid(task);
			profile_task__comm(profile_task__leader(task), origin->comm);
		}
		if (kwork_config.by_cgroup)
			origin->cgroup = profile_cgroup__key(context);
	}
	if (kwork_config.by_stack && (!kwork_config.selects || origin->selected))
		origin->stack = profile_stack__kernel(ctx, context);
}

#endif /* UTIL_BPF_SKEL_KWORK_BASE_BPF_H */
