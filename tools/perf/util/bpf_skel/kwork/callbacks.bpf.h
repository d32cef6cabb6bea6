/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * The programs for tasklets, cross-CPU calls, x86's vectors and NAPI polls.  Those with
 * a function among their arguments are raw: older verifiers let no tp_btf program read one.
 */
#ifndef UTIL_BPF_SKEL_KWORK_CALLBACKS_BPF_H
#define UTIL_BPF_SKEL_KWORK_CALLBACKS_BPF_H

#include "armings.bpf.h"
#include "source.bpf.h"

struct net_device___kwork {
	char name[16];
} __core;

struct napi_struct___kwork {
	void *poll;
	struct net_device___kwork *dev;
} __core;

PROFILE_PERCPU_ARRAY(kwork_polls, struct kwork_polls, 1);

/* Count the delay of @key, which starts at @now_ns and was due at @due_ns. */
static __always_inline void kwork_callback__late(struct kwork_key *key, __u64 due_ns, __u64 now_ns)
{
	key->cpu = bpf_get_smp_processor_id();
	if (kwork_source__wants(NULL, key))
		kwork__record(key, due_ns < now_ns ? due_ns : now_ns, now_ns, 0);
}

/* @func starts for @item, whose delay counts from its queueing. */
static __always_inline void kwork_callback__start(void *ctx, enum kwork_class class,
						  enum kwork_level level, __u64 item, __u64 func)
{
	struct kwork_key key = {};
	__u64 queued_ns;

	if (!kwork__tracing())
		return;
	key.id = func;
	key.class = class;
	key.item = item;
	queued_ns = kwork_armings__get(item, &key.origin);

	if (!kwork_config.latency)
		kwork_run__open(ctx, &key, level);
	else if (queued_ns)
		kwork_callback__late(&key, queued_ns, bpf_ktime_get_ns());
}

/* The current task starts something that no event has queued. */
static __always_inline void kwork_callback__open(void *ctx, enum kwork_class class,
						 enum kwork_level level, __u64 item, __u64 id)
{
	struct kwork_key key = {};

	key.id = id;
	key.class = class;
	key.item = item;
	if (kwork__tracing())
		kwork_run__open(ctx, &key, level);
}

SEC("raw_tp/tasklet_entry")
int BPF_PROG(kwork_tasklet_entry, __u64 tasklet, __u64 func)
{
	kwork_callback__open(ctx, KWORK_TASKLET, KWORK_LEVEL_CALLBACK, tasklet, func);
	return 0;
}

SEC("raw_tp/tasklet_exit")
int BPF_PROG(kwork_tasklet_exit, __u64 tasklet, __u64 func)
{
	kwork_run__close((void *)ctx, KWORK_TASKLET, KWORK_LEVEL_CALLBACK, func, tasklet);
	return 0;
}

SEC("raw_tp/csd_queue_cpu")
int BPF_PROG(kwork_call_queue, __u32 cpu, __u64 callsite, __u64 func, __u64 csd)
{
	if (kwork__tracing() && kwork__wants_func(func))
		kwork_armings__add(ctx, csd, KWORK_IPI);
	return 0;
}

/* Without a csd, the sender itself calls the function for its own CPU. */
SEC("raw_tp/csd_function_entry")
int BPF_PROG(kwork_call_entry, __u64 func, __u64 csd)
{
	if (csd)
		kwork_callback__start(ctx, KWORK_IPI, KWORK_LEVEL_CALL, csd, func);
	return 0;
}

SEC("raw_tp/csd_function_exit")
int BPF_PROG(kwork_call_exit, __u64 func, __u64 csd)
{
	if (csd)
		kwork_run__close((void *)ctx, KWORK_IPI, KWORK_LEVEL_CALL, func, csd);
	return 0;
}

/* No vector interrupts another, so all these programs can add to the table as one context. */
#define KWORK_VECTOR_PROGRAMS(name, NAME)							\
SEC("raw_tp/" #name "_entry")									\
int kwork_##name##_entry(void *ctx)								\
{												\
	kwork_callback__open(ctx, KWORK_VECTOR, KWORK_LEVEL_VECTOR, 0, KWORK_VECTOR_##NAME);	\
	return 0;										\
}												\
SEC("raw_tp/" #name "_exit")									\
int kwork_##name##_exit(void *ctx)								\
{												\
	kwork_run__close(ctx, KWORK_VECTOR, KWORK_LEVEL_VECTOR, KWORK_VECTOR_##NAME, 0);	\
	return 0;										\
}

KWORK_VECTOR_PROGRAMS(local_timer, LOCAL_TIMER)
KWORK_VECTOR_PROGRAMS(reschedule, RESCHEDULE)
KWORK_VECTOR_PROGRAMS(call_function, CALL_FUNCTION)
KWORK_VECTOR_PROGRAMS(call_function_single, CALL_FUNCTION_SINGLE)
KWORK_VECTOR_PROGRAMS(irq_work, IRQ_WORK)

SEC("tp_btf/napi_poll")
int BPF_PROG(kwork_napi_poll, struct napi_struct___kwork *napi, int work, int budget)
{
	struct kwork_polls *polls = profile_at(&kwork_polls, 0);
	struct net_device___kwork *dev = napi->dev;
	struct kwork_key key = {};

	if (!polls || !kwork__tracing())
		return 0;
	key.id = profile_address(napi->poll);
	key.item = profile_address(napi);
	if (dev) {
		*(__u64 *)&key.handler[0] = *(__u64 *)&dev->name[0];
		*(__u64 *)&key.handler[8] = *(__u64 *)&dev->name[8];
	}
	if (!kwork_napi__poll((void *)ctx, polls, &key, budget))
		profile_lose(KWORK_LOST_POLL);
	return 0;
}

#endif /* UTIL_BPF_SKEL_KWORK_CALLBACKS_BPF_H */
