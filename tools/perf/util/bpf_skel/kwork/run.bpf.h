/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * Work items and softirqs between start and end.  They belong to a task, not to
 * a CPU or an address: an item may sleep, migrate and free itself, and on
 * PREEMPT_RT a softirq may sleep.  A run's key is its task's address plus its level.
 */
#ifndef UTIL_BPF_SKEL_KWORK_RUN_BPF_H
#define UTIL_BPF_SKEL_KWORK_RUN_BPF_H

#include "base.bpf.h"

#define KWORK_LEVEL_MASK	3ULL

PROFILE_ARRAY(kwork_runs, struct kwork_run);

static __always_inline int kwork_run__slot(__u64 task, __u32 level)
{
	return profile_slots__find(kwork_config.runs, task + level);
}

static __always_inline struct kwork_run *kwork_run__at(int slot)
{
	return slot < 0 ? NULL : profile_at(&kwork_runs, slot);
}

static __always_inline __u64 kwork_run__own_item(__u64 task)
{
	struct worker___kwork *worker = kwork_kernel__worker(task);

	return worker ? (__u64)BPF_CORE_READ(worker, current_work) : 0;
}

/* The current task starts what @key describes.  A run whose end was missed is replaced. */
static __always_inline void kwork_run__open(const struct kwork_key *key)
{
	struct task_struct *current = bpf_get_current_task_btf();
	__u64 task = profile_address(current);
	struct kwork_run *run;
	__u32 level;
	int slot;

	level = key->item ? KWORK_LEVEL_ITEM : KWORK_LEVEL_SOFTIRQ;
	slot = kwork_run__slot(task, level);
	if (slot >= 0 && key->item && kwork_run__own_item(task) != key->item) {
		level = KWORK_LEVEL_NESTED_ITEM;
		slot = kwork_run__slot(task, level);
	}
	if (slot < 0)
		slot = profile_slots__claim(kwork_config.runs, task + level);

	run = kwork_run__at(slot);
	if (!run) {
		profile_lose(KWORK_LOST_RUNNING);
		return;
	}

	run->nested_ns = 0;
	run->class = key->class;
	run->id = key->id;
	run->item = key->item;
	run->cpu = bpf_get_smp_processor_id();
	run->tid = profile_task__tid(current);
	run->seen = KWORK_SEEN_NOTHING;
	if (kwork_config.by_origin)
		run->origin = key->origin;
	POKE(run->start_ns, bpf_ktime_get_ns());
}

/* Something that interrupted the current task from @start_ns on took @ns. */
__noinline int kwork_run__charge(__u64 start_ns, __u64 ns)
{
	__u64 task = bpf_get_current_task();
	struct kwork_run *innermost = NULL;
	__u64 best_ns = 0;

	if (!kwork_config.net)
		return 0;

#pragma unroll
	for (int level = 0; level < KWORK_NR_LEVELS; level++) {
		struct kwork_run *run = kwork_run__at(kwork_run__slot(task, level));

		if (run && kwork_rules__encloses(run->start_ns, best_ns, start_ns)) {
			best_ns = run->start_ns;
			innermost = run;
		}
	}
	if (innermost)
		__sync_fetch_and_add(&innermost->nested_ns, ns);
	return 0;
}

static __always_inline bool kwork_run__is_wanted(const struct kwork_key *key)
{
	if (!(kwork_config.classes & KWORK_CLASS(key->class)))
		return false;
	if (key->class == KWORK_SOFTIRQ)
		return kwork_config.vectors & (1 << key->id % KWORK_MAX_VECTORS);
	return kwork__wants_func(key->id);
}

/* The current task ends the item at @item, which may be freed by now, or else the softirq. */
static __always_inline void kwork_run__close(__u64 id, __u64 item, enum kwork_class class)
{
	__u64 start_ns, end_ns, nested_ns, net_ns = 0, task = bpf_get_current_task();
	struct kwork_key key = {};
	struct kwork_run *run;
	int slot;

	slot = kwork_run__slot(task,
			       class == KWORK_SOFTIRQ ? KWORK_LEVEL_SOFTIRQ : KWORK_LEVEL_ITEM);
	run = kwork_run__at(slot);
	if (class == KWORK_WORKQUEUE && (!run || run->item != item)) {
		slot = kwork_run__slot(task, KWORK_LEVEL_NESTED_ITEM);
		run = kwork_run__at(slot);
	}
	if (!run || run->item != item || run->id != id)
		return;
	if (!kwork__tracing()) {
		run->seen = KWORK_SEEN_AFTER_TRACE;
		return;
	}

	nested_ns = PEEK(run->nested_ns);
	end_ns = bpf_ktime_get_ns();
	start_ns = run->start_ns;
	POKE(run->start_ns, 0);
	key.id = id;
	key.cpu = run->cpu;
	key.class = class;
	key.item = item;
	if (kwork_config.by_origin)
		key.origin = run->origin;
	profile_slots__release(kwork_config.runs, slot);

	if (kwork_config.net) {
		kwork_run__charge(start_ns, end_ns - start_ns);
		net_ns = kwork_rules__net(end_ns - start_ns, nested_ns);
	}
	if (kwork_run__is_wanted(&key))
		kwork__record(&key, start_ns, end_ns, net_ns);
}

/* The kernel may have skipped the end program, so ask the worker. */
static __always_inline enum kwork_state kwork_run__check(__u32 slot)
{
	__u64 task = profile_slots__key(kwork_config.runs, slot) & ~KWORK_LEVEL_MASK;
	struct kwork_run *run = kwork_run__at(slot);

	if (!run || !task)
		return KWORK_GONE;
	if (!run->item || kwork_run__own_item(task) == run->item ||
	    PEEK(run->seen) == KWORK_SEEN_AFTER_TRACE)
		return KWORK_RUNNING;
	return KWORK_GONE;
}

#endif /* UTIL_BPF_SKEL_KWORK_RUN_BPF_H */
