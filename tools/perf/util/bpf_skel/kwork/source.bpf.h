/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* The BPF side of handlers.h.  A struct kwork_source is the program's context. */
#ifndef UTIL_BPF_SKEL_KWORK_SOURCE_BPF_H
#define UTIL_BPF_SKEL_KWORK_SOURCE_BPF_H

#include "base.bpf.h"
#include "cpu-time.bpf.h"
#include "handlers.h"

PROFILE_ARRAY(kwork_runs, struct kwork_run);
PROFILE_PERCPU_ARRAY(kwork_cpu_runs, struct kwork_run, KWORK_NR_LEVELS);
PROFILE_PERCPU_ARRAY(kwork_irqs, struct profile_nest, 1);

static __always_inline struct kwork_run *kwork_run__at(int slot)
{
	return slot < 0 ? NULL : profile_at(&kwork_runs, slot);
}

/* The item that @task executes as a worker, or 0.  A BH item on top of it does not count. */
static __always_inline __u64 kwork_run__own_item(__u64 task)
{
	struct worker___kwork *worker = profile_worker__of(task);

	return worker ? (__u64)BPF_CORE_READ(worker, current_work) : 0;
}

static __always_inline const __volatile__ struct kwork_config *
kwork_source__config(struct kwork_source *src)
{
	return &kwork_config;
}

static __always_inline bool kwork_source__tracing(struct kwork_source *src)
{
	return kwork__tracing();
}

static __always_inline __u64 kwork_source__now(struct kwork_source *src)
{
	return bpf_ktime_get_ns();
}

static __always_inline __s32 kwork_source__cpu(struct kwork_source *src)
{
	return bpf_get_smp_processor_id();
}

static __always_inline __u64 kwork_source__task(struct kwork_source *src, __s32 *tid)
{
	struct task_struct *current;

	if (!tid)
		return bpf_get_current_task();
	current = bpf_get_current_task_btf();
	*tid = profile_task__tid(current);
	return profile_address(current);
}

static __always_inline __u32 kwork_source__switches(struct kwork_source *src)
{
	return kwork_task__switches((void *)bpf_get_current_task_btf());
}

static __always_inline __u64 kwork_source__off_cpu(struct kwork_source *src)
{
	return kwork_task__off_cpu((void *)bpf_get_current_task_btf());
}

static __always_inline bool kwork_source__is_bh_item(struct kwork_source *src, __u64 task,
						     __u64 item, bool busy)
{
	return busy && kwork_run__own_item(task) != item;
}

static __always_inline struct kwork_run *kwork_source__find(struct kwork_source *src, __u64 id,
							    long *slot)
{
	*slot = profile_slots__find(kwork_config.runs, id);
	return kwork_run__at(*slot);
}

static __always_inline struct kwork_run *kwork_source__claim(struct kwork_source *src, __u64 id)
{
	struct kwork_run *run = kwork_run__at(profile_slots__claim(kwork_config.runs, id));

	if (!run)
		profile_lose(KWORK_LOST_RUNNING);
	return run;
}

static __always_inline void kwork_source__release(struct kwork_source *src, long slot)
{
	profile_slots__release(kwork_config.runs, slot);
}

/*
 * Except on PREEMPT_RT, what runs in an interrupt or softirq keeps its CPU to the end.  Only
 * the runs in slots are listed as pending, so a softirq that is counted gets one anyway.
 */
static __always_inline bool kwork_source__by_cpu(struct kwork_source *src, enum kwork_level level)
{
	if (level == KWORK_LEVEL_ITEM || level == KWORK_LEVEL_NESTED_ITEM ||
	    level == KWORK_LEVEL_THREAD ||
	    bpf_core_field_exists(struct task_struct___profile, softirq_disable_cnt))
		return false;
	return level != KWORK_LEVEL_SOFTIRQ || !(kwork_config.classes & KWORK_CLASS(KWORK_SOFTIRQ));
}

static __always_inline struct kwork_run *kwork_source__cpu_run(struct kwork_source *src,
							       enum kwork_level level)
{
	return profile_at(&kwork_cpu_runs, level);
}

__noinline int kwork_run__charge_current(__u64 start_ns, __u64 ns)
{
	if (kwork_config.net)
		kwork_run__charge(NULL, start_ns, ns);
	return 0;
}

static __always_inline void kwork_source__charge(struct kwork_source *src, __u64 start_ns, __u64 ns)
{
	kwork_run__charge_current(start_ns, ns);
}

static __always_inline struct profile_nest *kwork_source__irqs(struct kwork_source *src)
{
	return profile_at(&kwork_irqs, 0);
}

static __always_inline void kwork_source__raiser(struct kwork_source *src,
						 struct kwork_origin *origin)
{
	kwork_origin__take(origin, src, KWORK_CONTEXT_RAISE);
}

static __always_inline void kwork_source__irq_name(struct kwork_source *src, void *action,
						   struct kwork_key *key)
{
	bpf_probe_read_kernel_str(key->handler, sizeof(key->handler),
				  ((struct irqaction___kwork *)action)->name);
}

static __always_inline bool kwork_source__wants(struct kwork_source *src,
						const struct kwork_key *key)
{
	if (key->class == KWORK_IRQ)
		return (*(__u64 *)key->handler & kwork_config.handler_prefix[0]) ==
		       kwork_config.handler_prefix[1];
	if (!(kwork_config.classes & KWORK_CLASS(key->class)))
		return false;
	if (key->class == KWORK_SOFTIRQ)
		return kwork_config.vectors & (1 << key->id % KWORK_MAX_VECTORS);
	return key->class == KWORK_VECTOR || key->class == KWORK_NAPI ||
	       kwork__wants_func(key->id);
}

static __always_inline void kwork_source__record_run(struct kwork_source *src,
						     struct kwork_key *key, __u64 start_ns,
						     __u64 end_ns, __u64 part_ns, __u64 off_cpu_ns)
{
	kwork__record_run(key, start_ns, end_ns, part_ns, off_cpu_ns);
}

/* Is the run in @slot still going on?  The kernel may have skipped its end, so ask the worker. */
static __always_inline enum kwork_state kwork_run__check(__u32 slot)
{
	__u64 task = profile_slots__key(kwork_config.runs, slot) & ~KWORK_LEVEL_MASK;
	struct kwork_run *run = kwork_run__at(slot);

	if (!run || !task)
		return KWORK_GONE;
	if (run->class != KWORK_WORKQUEUE || kwork_run__own_item(task) == run->item ||
	    PEEK(run->seen) == KWORK_SEEN_AFTER_TRACE)
		return KWORK_RUNNING;
	return KWORK_GONE;
}

#endif /* UTIL_BPF_SKEL_KWORK_SOURCE_BPF_H */
