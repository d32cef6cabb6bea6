// SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause)
/*
 * perf kwork report and latency.  User space loads only the programs that its
 * options need.  Raw tracepoints leave the events to other tracers.
 */
#include "kwork/queue.bpf.h"
#include "kwork/source.bpf.h"
#include "kwork/threads.bpf.h"
#include "kwork/timers.bpf.h"
#include "kwork/walk.bpf.h"

PROFILE_ARRAY(kwork_raises, struct kwork_raise);

SEC("tp_btf/irq_handler_entry")
int BPF_PROG(kwork_irq_entry, int irq)
{
	struct profile_nest *nest = profile_at(&kwork_irqs, 0);

	if (nest && kwork__tracing() && !profile_nest__enter(nest, irq, bpf_ktime_get_ns()))
		profile_lose(KWORK_LOST_NESTED);
	return 0;
}

SEC("tp_btf/irq_handler_exit")
int BPF_PROG(kwork_irq_exit, int irq, struct irqaction___kwork *action, int result)
{
	struct profile_nest *nest = profile_at(&kwork_irqs, 0);

	if (nest)
		kwork_irq__exit((void *)ctx, nest, irq, action, result);
	kwork_irq_thread__wake(ctx, action, result);
	return 0;
}

static __always_inline struct kwork_raise *kwork_raise__of(__u32 vector)
{
	if (vector >= KWORK_MAX_VECTORS || !(kwork_config.classes & KWORK_CLASS(KWORK_SOFTIRQ)) ||
	    !(kwork_config.vectors & (1 << vector)))
		return NULL;
	return profile_at(&kwork_raises, bpf_get_smp_processor_id() * KWORK_MAX_VECTORS + vector);
}

SEC("tp_btf/softirq_raise")
int BPF_PROG(kwork_softirq_raise, unsigned int vector)
{
	struct kwork_raise *raise = kwork_raise__of(vector);

	if (raise && kwork__tracing())
		kwork_softirq__raise((void *)ctx, raise);
	return 0;
}

SEC("tp_btf/softirq_entry")
int BPF_PROG(kwork_softirq_entry, unsigned int vector)
{
	bool follows_raises;

	if (!kwork__tracing())
		return 0;
	follows_raises = kwork_config.latency || kwork_config.by_origin;
	kwork_softirq__entry((void *)ctx, vector, follows_raises ? kwork_raise__of(vector) : NULL);
	return 0;
}

SEC("tp_btf/softirq_exit")
int BPF_PROG(kwork_softirq_exit, unsigned int vector)
{
	kwork_softirq__exit((void *)ctx, vector);
	return 0;
}

SEC("tp_btf/workqueue_queue_work")
int BPF_PROG(kwork_item_queue, int cpu, struct pool_workqueue___kwork *pwq,
	     struct work_struct___kwork *work)
{
	__u64 func = profile_address(work->func);
	__u64 item = profile_address(work);

	if (!kwork__tracing())
		kwork_queue__after_trace(item, 0);
	else if (kwork__wants_func(func))
		kwork_queue__add(ctx, pwq, item, func);
	return 0;
}

SEC("tp_btf/workqueue_activate_work")
int BPF_PROG(kwork_item_activate, struct work_struct___kwork *work)
{
	struct kwork_queueing *queueing;

	/* An item that max_active does not hold back gets here before it is put on any list. */
	if (!(work->data.counter & KWORK_DATA_PWQ))
		return 0;

	queueing = kwork_queue__newest(profile_address(work));
	if (queueing)
		queueing->active_ns = bpf_ktime_get_ns();
	return 0;
}

/* @typed is the item once more, or NULL if the program has no pointer that it may follow. */
static __always_inline void kwork_item__start(void *ctx, __u64 item, __u64 func,
					      struct work_struct___kwork *typed)
{
	struct kwork_queueing queueing = {};
	struct kwork_key key = {};
	bool queued = false;
	__u64 now_ns = 0;

	key.id = func;
	key.class = KWORK_WORKQUEUE;
	key.item = item;
	if (!kwork__tracing()) {
		if (kwork_config.queueings)
			kwork_queue__after_trace(item, func);
		return;
	}

	if (kwork_config.queueings && kwork__wants_func(key.id) && kwork_queue__has(item)) {
		__u64 data;

		now_ns = bpf_ktime_get_ns();
		data = typed ? PEEK(typed->data.counter) : kwork_queue__data(item);
		queued = kwork_queue__take(&key, data, now_ns, &queueing);
	}

	if (!kwork_config.latency) {
		kwork_run__open(ctx, &key, KWORK_LEVEL_ITEM);
	} else if (queued) {
		key.cpu = bpf_get_smp_processor_id();
		kwork__record(&key, queueing.queued_ns, now_ns,
			      kwork_rules__throttled(&queueing, now_ns));
	}
}

SEC("tp_btf/workqueue_execute_start")
int BPF_PROG(kwork_item_start, struct work_struct___kwork *work)
{
	if (work)
		kwork_item__start(ctx, profile_address(work), profile_address(work->func), work);
	return 0;
}

/* Older verifiers do not let a tp_btf program read a pointer to a function. */
SEC("raw_tp/workqueue_execute_end")
int BPF_PROG(kwork_item_end, __u64 work, __u64 func)
{
	kwork_item__end((void *)ctx, work, func);
	return 0;
}

/*
 * While a raw tracepoint's program is preempted, the kernel skips that program on
 * its CPU.  These two replace the two above where that can happen: they run with
 * preemption off, but need tracefs.  Returning 1 passes the event on to other tracers.
 */
SEC("tracepoint/workqueue/workqueue_execute_start")
int kwork_item_start_atomic(struct trace_event_raw_workqueue_execute_start *event)
{
	kwork_item__start(event, (__u64)event->work, (__u64)event->function, NULL);
	return 1;
}

SEC("tracepoint/workqueue/workqueue_execute_end")
int kwork_item_end_atomic(struct trace_event_raw_workqueue_execute_end *event)
{
	kwork_item__end((void *)event, (__u64)event->work, (__u64)event->function);
	return 1;
}

/* User space runs these to learn whether what is in a slot is really pending. */
SEC("raw_tp")
int BPF_PROG(kwork_check_queueing, __u32 slot, __u64 queued_ns, __u64 reap)
{
	return kwork_queue__check(slot, queued_ns, reap);
}

SEC("raw_tp")
int BPF_PROG(kwork_check_run, __u32 slot)
{
	return kwork_run__check(slot);
}

char LICENSE[] SEC("license") = "Dual BSD/GPL";
