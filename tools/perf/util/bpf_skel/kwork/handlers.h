/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * What the events of interrupt handlers, softirqs and work items do.  This is
 * compiled twice: into the BPF programs by source.bpf.h, and for perf.data by
 * kwork/data-events.c.  Each of those defines the kwork_source__ functions.
 *
 * A run, which is one execution of a work item, softirq or callback, belongs to a task,
 * not to a CPU or an address: an item may sleep, migrate and free itself, and on
 * PREEMPT_RT a softirq may sleep.  A run's id is its task's plus its kwork_level.
 */
#ifndef UTIL_BPF_SKEL_KWORK_HANDLERS_H
#define UTIL_BPF_SKEL_KWORK_HANDLERS_H

#include "rules.h"

#ifndef __bpf__
#include <linux/compiler.h>
#define PEEK(x)		READ_ONCE(x)
#define POKE(x, value)	WRITE_ONCE(x, value)
#endif

#define KWORK_NET_RX		3
/* A task_struct is aligned to a cache line, so these bits of its address are free. */
#define KWORK_LEVEL_MASK	15ULL

_Static_assert(KWORK_NR_LEVELS - 1 <= KWORK_LEVEL_MASK, "a level fits below a task's id");

/* The event that is being handled: a program's context, or a sample. */
struct kwork_source;

static inline const __volatile__ struct kwork_config *kwork_source__config(struct kwork_source *s);
/* False once the trace has ended, while what is still pending is being listed. */
static inline bool kwork_source__tracing(struct kwork_source *src);
static inline __u64 kwork_source__now(struct kwork_source *src);
static inline __s32 kwork_source__cpu(struct kwork_source *src);
/* An id of the current task, with no bit in KWORK_LEVEL_MASK.  @tid may be NULL. */
static inline __u64 kwork_source__task(struct kwork_source *src, __s32 *tid);
/* The current task's context switches and its time off the CPU, each since any fixed point. */
static inline __u32 kwork_source__switches(struct kwork_source *src);
static inline __u64 kwork_source__off_cpu(struct kwork_source *src);
/* Does @item start in a softirq that interrupted @task?  @busy: @task has a run of an item. */
static inline bool kwork_source__is_bh_item(struct kwork_source *src, __u64 task, __u64 item,
					    bool busy);

/* The run with @id, or NULL; a new one, or NULL after counting the loss; and freeing one. */
static inline struct kwork_run *kwork_source__find(struct kwork_source *src, __u64 id, long *slot);
static inline struct kwork_run *kwork_source__claim(struct kwork_source *src, __u64 id);
static inline void kwork_source__release(struct kwork_source *src, long slot);
/* Whether runs at @level are kept for each CPU instead, which is cheaper; and this CPU's. */
static inline bool kwork_source__by_cpu(struct kwork_source *src, enum kwork_level level);
static inline struct kwork_run *kwork_source__cpu_run(struct kwork_source *src,
						      enum kwork_level level);
/* Calls kwork_run__charge(), of which BPF wants a single copy. */
static inline void kwork_source__charge(struct kwork_source *src, __u64 start_ns, __u64 ns);

/* The handlers that this CPU is in, or NULL. */
static inline struct profile_nest *kwork_source__irqs(struct kwork_source *src);

/* Note who raises a softirq. */
static inline void kwork_source__raiser(struct kwork_source *src, struct kwork_origin *origin);
/* Put the name of the handler that has just returned into @key. */
static inline void kwork_source__irq_name(struct kwork_source *src, void *action,
					  struct kwork_key *key);
/* False if @key is certain to be rejected by -k or -n. */
static inline bool kwork_source__wants(struct kwork_source *src, const struct kwork_key *key);
/* Count what lasted from @start_ns to @end_ns, of which @part_ns is net or throttled. */
static inline void kwork_source__record_run(struct kwork_source *src, struct kwork_key *key,
					    __u64 start_ns, __u64 end_ns, __u64 part_ns,
					    __u64 off_cpu_ns);

/* The same for a delay, or for a handler that cannot leave the CPU. */
static __always_inline void kwork_source__record(struct kwork_source *src, struct kwork_key *key,
						 __u64 start_ns, __u64 end_ns, __u64 part_ns)
{
	kwork_source__record_run(src, key, start_ns, end_ns, part_ns, 0);
}

/* The run of @task at @level, or NULL. */
static __always_inline struct kwork_run *kwork_run__find(struct kwork_source *src, __u64 task,
							 enum kwork_level level, long *slot)
{
	struct kwork_run *run;

	if (!kwork_source__by_cpu(src, level))
		return kwork_source__find(src, task + level, slot);
	run = kwork_source__cpu_run(src, level);
	return run && run->start_ns ? run : NULL;
}

/* The run of @key for @task, yet without its times.  One whose end was missed is replaced. */
static __always_inline struct kwork_run *
kwork_run__prepare(struct kwork_source *src, const struct kwork_key *key, enum kwork_level level,
		   __u64 task, __s32 tid)
{
	struct kwork_run *run;
	long slot;

	if (kwork_source__by_cpu(src, level))
		run = kwork_source__cpu_run(src, level);
	else
		run = kwork_source__find(src, task + level, &slot);
	if (level == KWORK_LEVEL_ITEM && kwork_source__is_bh_item(src, task, key->item, run)) {
		level = KWORK_LEVEL_NESTED_ITEM;
		run = kwork_source__find(src, task + level, &slot);
	}
	if (!run && !kwork_source__by_cpu(src, level))
		run = kwork_source__claim(src, task + level);
	if (!run)
		return NULL;

	run->nested_ns = 0;
	run->class = key->class;
	run->id = key->id;
	run->item = key->item;
	run->cpu = kwork_source__cpu(src);
	run->tid = tid;
	run->seen = KWORK_SEEN_NOTHING;
	if (kwork_source__config(src)->by_origin)
		run->origin = key->origin;
	return run;
}

/* The current task starts what @key describes. */
static __always_inline void kwork_run__open(struct kwork_source *src, const struct kwork_key *key,
					    enum kwork_level level)
{
	__s32 tid = 0;
	__u64 task = kwork_source__by_cpu(src, level) ? 0 : kwork_source__task(src, &tid);
	struct kwork_run *run = kwork_run__prepare(src, key, level, task, tid);

	if (!run)
		return;
	if (kwork_source__config(src)->cpu_time) {
		run->switches = kwork_source__switches(src);
		run->off_cpu_ns = kwork_source__off_cpu(src);
	}
	POKE(run->start_ns, kwork_source__now(src));
}

/* Something that interrupted the current task from @start_ns on took @ns. */
static __always_inline void kwork_run__charge(struct kwork_source *src, __u64 start_ns, __u64 ns)
{
	__u64 best_ns = 0, task = kwork_source__task(src, NULL);
	struct kwork_run *innermost = NULL;
	long slot;

#ifdef __bpf__
#pragma unroll
#endif
	for (int level = 0; level < KWORK_NR_LEVELS; level++) {
		struct kwork_run *run;

		if (!(kwork_source__config(src)->levels & KWORK_LEVEL(level)))
			continue;
		run = kwork_run__find(src, task, level, &slot);
		if (run && kwork_rules__encloses(run->start_ns, best_ns, start_ns)) {
			best_ns = run->start_ns;
			innermost = run;
		}
	}
	if (innermost)
		__sync_fetch_and_add(&innermost->nested_ns, ns);
}

/*
 * Except on x86, hrtimers and cross-CPU calls run inside an interrupt handler.  It is charged
 * the @net_ns only: whatever is nested in the run has charged the handler itself.
 */
static __always_inline void kwork_irq__charge(struct kwork_source *src, __u64 start_ns,
					      __u64 net_ns)
{
	struct profile_nest *nest = kwork_source__irqs(src);
	struct profile_handler *handler = nest ? profile_nest__at(nest, nest->depth - 1) : NULL;

	if (handler && handler->start_ns <= start_ns)
		handler->nested_ns += net_ns;
}

/*
 * The current task ends the run of @id and @item, which may be freed by now.
 * @id is 0 if the event does not name the function.
 */
static __always_inline void kwork_run__close(struct kwork_source *src, enum kwork_class class,
					     enum kwork_level level, __u64 id, __u64 item)
{
	__u64 task = kwork_source__by_cpu(src, level) ? 0 : kwork_source__task(src, NULL);
	__u64 start_ns, end_ns, nested_ns, net_ns = 0;
	struct kwork_key key = {};
	struct kwork_run *run;
	__u64 off_cpu_ns = 0;
	long slot = 0;

	run = kwork_run__find(src, task, level, &slot);
	if (level == KWORK_LEVEL_ITEM && (!run || run->item != item))
		run = kwork_source__find(src, task + KWORK_LEVEL_NESTED_ITEM, &slot);
	if (level == KWORK_LEVEL_HRTIMER && (!run || run->item != item))
		run = kwork_run__find(src, task, KWORK_LEVEL_CALLBACK, &slot);
	if (!run || run->item != item || (run->id != id && (id || level == KWORK_LEVEL_SOFTIRQ)))
		return;
	if (!kwork_source__tracing(src)) {
		run->seen = KWORK_SEEN_AFTER_TRACE;
		return;
	}

	nested_ns = PEEK(run->nested_ns);
	end_ns = kwork_source__now(src);
	start_ns = run->start_ns;
	POKE(run->start_ns, 0);
	key.id = run->id;
	key.cpu = run->cpu;
	key.class = class;
	key.item = item;
	if (kwork_source__config(src)->by_origin)
		key.origin = run->origin;
	if (kwork_source__config(src)->cpu_time && run->switches != kwork_source__switches(src))
		off_cpu_ns = kwork_rules__off_cpu(end_ns - start_ns, run->off_cpu_ns,
						  kwork_source__off_cpu(src));
	if (!kwork_source__by_cpu(src, level))
		kwork_source__release(src, slot);

	if (kwork_source__config(src)->net) {
		kwork_source__charge(src, start_ns, end_ns - start_ns);
		if (kwork_source__config(src)->followed & KWORK_THREAD_CLASSES)
			nested_ns += off_cpu_ns;
		net_ns = kwork_rules__net(end_ns - start_ns, nested_ns);
		if (level == KWORK_LEVEL_HRTIMER || level == KWORK_LEVEL_CALL)
			kwork_irq__charge(src, start_ns, net_ns);
	}
	if (kwork_source__wants(src, &key))
		kwork_source__record_run(src, &key, start_ns, end_ns, net_ns, off_cpu_ns);
}

/* irq_handler_exit; irq_handler_entry is profile_nest__enter(). */
static __always_inline void kwork_irq__exit(struct kwork_source *src, struct profile_nest *nest,
					    __s64 irq, void *action, int result)
{
	__u64 start_ns, net_ns = 0, end_ns = kwork_source__now(src);
	struct profile_handler *handler = profile_nest__exit(nest, irq, end_ns);
	struct kwork_key key = {};

	if (!handler || !kwork_source__tracing(src))
		return;
	start_ns = handler->start_ns;

	/* The handlers that this one called have charged their own time. */
	if (kwork_source__config(src)->net) {
		net_ns = kwork_rules__net(end_ns - start_ns, handler->nested_ns);
		kwork_source__charge(src, start_ns, net_ns);
	}
	if (!(kwork_source__config(src)->classes & KWORK_CLASS(KWORK_IRQ)))
		return;

	key.id = irq;
	key.cpu = kwork_source__cpu(src);
	key.class = KWORK_IRQ;
	key.unhandled = result == KWORK_IRQ_NONE;
	kwork_source__irq_name(src, action, &key);
	if (kwork_source__wants(src, &key))
		kwork_source__record(src, &key, start_ns, end_ns, net_ns);
}

/* The clock is read last, so that the time for taking a stack is not part of the delay. */
static __always_inline void kwork_softirq__raise(struct kwork_source *src,
						 struct kwork_raise *raise)
{
	if (kwork_source__config(src)->by_origin && !raise->first_ns)
		kwork_source__raiser(src, &raise->origin);
	kwork_rules__raise(raise, kwork_source__now(src));
}

/* @raise is NULL if the raises of @vector are not followed. */
static __always_inline void kwork_softirq__entry(struct kwork_source *src, __u64 vector,
						 struct kwork_raise *raise)
{
	struct kwork_key key = {};
	__u64 raised_ns = 0;

	key.id = vector;
	key.class = KWORK_SOFTIRQ;
	if (raise) {
		if (kwork_source__config(src)->by_origin && PEEK(raise->first_ns))
			key.origin = raise->origin;
		raised_ns = kwork_rules__enter(raise);
	}

	if (!kwork_source__config(src)->latency) {
		kwork_run__open(src, &key, KWORK_LEVEL_SOFTIRQ);
	} else if (raised_ns) {
		key.cpu = kwork_source__cpu(src);
		kwork_source__record(src, &key, raised_ns, kwork_source__now(src), 0);
	}
}

static __always_inline void kwork_softirq__exit(struct kwork_source *src, __u64 vector)
{
	kwork_run__close(src, KWORK_SOFTIRQ, KWORK_LEVEL_SOFTIRQ, vector, 0);
}

/*
 * napi_poll fires after the poll, which began when NET_RX did, or when the poll before it ended.
 * Returns false for a poll outside NET_RX.  One without a @budget is netpoll's, for sending.
 */
static __always_inline bool kwork_napi__poll(struct kwork_source *src, struct kwork_polls *polls,
					     struct kwork_key *key, int budget)
{
	__u64 start_ns, end_ns, nested_ns, net_ns = 0, task = 0;
	struct kwork_run *run;
	long slot;

	if (!kwork_source__by_cpu(src, KWORK_LEVEL_SOFTIRQ))
		task = kwork_source__task(src, NULL);
	run = kwork_run__find(src, task, KWORK_LEVEL_SOFTIRQ, &slot);
	if (!run || run->id != KWORK_NET_RX || !budget)
		return !budget;

	if (polls->softirq_ns != run->start_ns)
		*polls = (struct kwork_polls){ run->start_ns, run->start_ns, 0 };
	nested_ns = PEEK(run->nested_ns);
	end_ns = kwork_source__now(src);
	start_ns = polls->end_ns;
	polls->end_ns = end_ns;
	if (kwork_source__config(src)->net && end_ns > start_ns) {
		net_ns = kwork_rules__net(end_ns - start_ns, nested_ns - polls->nested_ns);
		__sync_fetch_and_add(&run->nested_ns, net_ns);
		polls->nested_ns = nested_ns + net_ns;
	}

	key->cpu = kwork_source__cpu(src);
	key->class = KWORK_NAPI;
	if (kwork_source__wants(src, key))
		kwork_source__record(src, key, start_ns, end_ns, net_ns);
	return true;
}

static __always_inline void kwork_item__end(struct kwork_source *src, __u64 item, __u64 func)
{
	kwork_run__close(src, KWORK_WORKQUEUE, KWORK_LEVEL_ITEM, func, item);
}

#endif /* UTIL_BPF_SKEL_KWORK_HANDLERS_H */
