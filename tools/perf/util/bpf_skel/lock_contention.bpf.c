// SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause)
/*
 * The BPF programs of perf lock contention.  contention_end fires with the lock held,
 * where any delay lengthens the waits of others.  So contention_begin does all that can
 * be done early, and only then reads the clock.
 */
#include "lock/base.bpf.h"
#include "lock/names/identify.bpf.h"
#include "lock/stack.bpf.h"
#include "lock/stack_cache.bpf.h"
#include "lock/waiter.bpf.h"
#include "lock/waits.bpf.h"
#include "lock/flush.bpf.h"
#include "lock/owner/stack.bpf.h"
#include "lock/sample.bpf.h"
#include "lock/query.bpf.h"
#include "lock/blocked/sched.bpf.h"
#include "lock/stalls.bpf.h"

#define LOCK_DELAY_MAX_LOOPS	(1 << 23)

/* -J: nanoseconds by lock address */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 1);
	__type(key, __u64);
	__type(value, __u64);
} lock_delays SEC(".maps");

static __always_inline void lock_event__init(struct lock_event *event, struct task_struct *task,
					     __u64 lock, __u64 ctx_addr)
{
	struct task_struct___profile *state = (void *)task;

	event->lock = lock;
	event->tid = task->pid;
	event->switch_id = (__u64)event->tid << 32 | (__u32)(state->nvcsw + state->nivcsw);
	event->interrupt = profile_task__interrupted(task, ctx_addr);
}

/* --sample picks waits at random: a counter could fall into step with the load. */
static __always_inline bool lock_wait__sampled(struct lock_cpu *cpu)
{
	if (!lock_config.sample)
		return true;

	cpu->random = cpu->random * 1664525 + 1013904223;
	return !((__u64)cpu->random * lock_config.sample >> 32);
}

/*
 * lock_rules__begin() for a CPU or a task that has a wait open.  That is rare, so these
 * two are global functions, which are verified once and stay out of the fast path.  They
 * return an enum lock_begin.
 */
__noinline int lock_begin__spin(const struct lock_event *event)
{
	struct lock_cpu *cpu = profile_at(&lock_cpus, 0);

	return cpu && event ? lock_rules__begin_spin(NULL, &cpu->spins, event) : LOCK_BEGIN_NONE;
}

__noinline int lock_begin__sleep(const struct lock_event *event)
{
	struct lock_cpu *cpu = profile_at(&lock_cpus, 0);
	enum lock_begin begin;
	struct lock_wait *wait;

	if (!cpu || !event)
		return LOCK_BEGIN_NONE;

	begin = lock_rules__begin_sleep(NULL, &cpu->spins, event);
	if (begin != LOCK_BEGIN_NONE)
		return begin;

	wait = lock_store__find(NULL, event->tid, 0);
	if (!wait || wait->lock != event->lock)
		return LOCK_BEGIN_NONE;

	/* The low bits of switch_id count the task's context switches. */
	wait->bpf.switches = event->switch_id;
	return LOCK_BEGIN_NONE;
}

/* A mutex's waiter that goes (back) to sleep may have a new owner to wait for. */
static __always_inline void lock_begin__rejoin(const struct lock_event *event)
{
	struct lock_wait *wait = lock_store__find(NULL, event->tid, 0);

	if (wait && wait->lock == event->lock && wait->has_history)
		lock_owner__join(wait);
}

static __always_inline void lock_begin__start(struct lock_cpu *cpu, struct lock_wait *wait)
{
	/* Find the row now, unless it depends on the owners or --min-time may drop the wait. */
	wait->bpf.cell = 0;
	if (!lock_config.history_slots && !lock_config.min_ns && !profile_config.nr_records) {
		wait->bpf.generation = profile_generation();
		wait->bpf.cell = profile_table__find_again(&cpu->last, lock_key__words(&wait->key),
							   wait->bpf.generation, LOCK_CONTEXT_END);
	}
	if (lock_config.history_slots)
		lock_owner__join(wait);

	lock_wait__start(wait, bpf_ktime_get_ns());
}

static __always_inline void lock_begin__select(void *ctx, struct lock_cpu *cpu,
					       struct task_struct *task,
					       const struct lock_event *event,
					       enum lock_begin begin)
{
	struct lock_ident ident = {};
	struct lock_wait *wait;
	__u32 ident_flags = 0;
	bool for_name;

	if (!lock_waiter__selected(task, event->flags) || !lock_wait__sampled(cpu))
		return;

	if (lock_name_cfg.enabled)
		ident_flags = lock_identify(event->lock, event->flags, task, &ident);
	if (ident_flags & LOCK_IDENT_UNWANTED)
		return;

	wait = lock_rules__open(NULL, &cpu->spins, event, begin);
	if (!wait)
		return;

	/* lock_flush asks the task whether it is still waiting. */
	if (!lock_flags__spin(event->flags)) {
		wait->task = profile_address(task);
		wait->bpf.switches = event->switch_id;
		wait->bpf.ended_late = false;
	}

	lock_waiter__describe(ctx, task, event->flags, event->interrupt, LOCK_CONTEXT_BEGIN,
			      &wait->key);
	if (lock_config.share_rows) {
		wait->process = lock_holder__process(profile_address(task), LOCK_CONTEXT_BEGIN);
		wait->ustack = lock_holder__ustack(ctx, LOCK_CONTEXT_BEGIN);
	}
	wait->key.addr = lock_config.by_addr ? event->lock : 0;
	wait->key.ident = ident;
	for_name = ident_flags & LOCK_IDENT_NEEDS_STACK;
	if (!lock_config.unwinder && (lock_config.depth || for_name))
		lock_stack__by_kernel(ctx, for_name, &wait->key);
	if (lock_config.unwinder && (lock_config.depth || for_name))
		lock_stack_cache__get(ctx, task, event->lock, for_name, &wait->key);

	lock_begin__start(cpu, wait);
}

SEC("tp_btf/contention_begin")
int contention_begin(__u64 *ctx)
{
	struct lock_cpu *cpu = profile_at(&lock_cpus, 0);
	struct task_struct *task = bpf_get_current_task_btf();
	struct lock_event event = { .flags = ctx[1] & LOCK_F_ALL };
	bool spins = lock_flags__spin(event.flags);
	enum lock_begin begin;

	if (!cpu || !profile_control.enabled)
		return 0;

	/*
	 * If the CPU is busy, we have interrupted or preempted contention_end.  The
	 * kernel does not run a program that is already running on the CPU, so it will
	 * skip the end of this spinning wait, and count a recursion miss.  A wait that
	 * may sleep can end later, and its begin has to throw out the task's previous
	 * wait, whose end may just have been skipped.
	 */
	if (spins && PEEK(cpu->busy))
		return 0;

	lock_event__init(&event, task, ctx[0], profile_address(ctx));

	/* The begin of a wait that may sleep can be preempted, so it must not set cpu->busy. */
	if (spins) {
		POKE(cpu->busy, true);
		begin = cpu->spins.depth ? lock_begin__spin(&event) :
			lock_rules__begin_spin(NULL, &cpu->spins, &event);
	} else if (cpu->spins.depth || lock_store__find(NULL, event.tid, 0)) {
		begin = lock_begin__sleep(&event);
		if (lock_config.history_slots && begin == LOCK_BEGIN_NONE &&
		    !(event.flags & LOCK_F_SPIN))
			lock_begin__rejoin(&event);
	} else {
		begin = lock_rules__begin_first(NULL, &event);
	}

	if (begin != LOCK_BEGIN_NONE)
		lock_begin__select(ctx, cpu, task, &event, begin);
	if (spins)
		POKE(cpu->busy, false);
	return 0;
}

static long lock_delay__wait(__u32 nr, __u64 *until)
{
	return bpf_ktime_get_ns() >= *until;
}

__noinline int lock_delay__inject(__u64 lock)
{
	__u64 *ns = lock_config.has_delays ? bpf_map_lookup_elem(&lock_delays, &lock) : NULL;
	__u64 until;

	if (ns) {
		until = bpf_ktime_get_ns() + *ns;
		bpf_loop(LOCK_DELAY_MAX_LOOPS, lock_delay__wait, &until, 0);
	}
	return 0;
}

/* The slow path of lock_end__count().  Returns whether @wait lasted --min-time. */
__noinline int lock_end__record(struct lock_wait *wait, __u64 now, int acquired)
{
	struct lock_entry *entry = profile_at(&lock_entries, 0);
	__u64 stop = profile_control.stop_ns;

	if (!wait || !entry)
		return false;

	entry->split.end_ns = now;
	entry->how = PROFILE_WHOLE;
	entry->generation = profile_generation();
	entry->context = LOCK_CONTEXT_END;
	if (stop && stop < now) {
		entry->split.end_ns = stop > wait->start_ns ? stop : wait->start_ns;
		entry->how |= PROFILE_OPEN;
	}
	return lock_wait__record(wait, entry, acquired);
}

/* Record @wait, which has ended at @now.  Returns whether it was counted. */
static __always_inline bool lock_end__count(struct lock_wait *wait, __u64 now, bool acquired)
{
	__u32 generation = profile_generation();
	struct profile_event event = {};

	if (!wait->start_ns)
		return false;

	event.how = PROFILE_WHOLE;
	event.start_ns = wait->start_ns;
	event.ns = lock_wait__time(wait, now, lock_config.exclusive, lock_config.mutex_spin_only,
				   &event.part_ns[LOCK_PART_SPIN]);

	/* The usual case: contention_begin has found the row, before the task had the lock. */
	if (wait->bpf.cell && wait->bpf.generation == generation && !profile_control.stop_ns)
		profile_table__add(wait->bpf.cell, generation, &event);
	else if ((!lock_config.history_slots && event.ns < lock_config.min_ns) ||
		 !lock_end__record(wait, now, acquired))
		return false;

	if (lock_config.has_delays && acquired && !profile_control.stop_ns)
		lock_delay__inject(wait->lock);
	return true;
}

SEC("tp_btf/contention_end")
int contention_end(__u64 *ctx)
{
	__u64 now = bpf_ktime_get_ns();
	struct lock_cpu *cpu = profile_at(&lock_cpus, 0);
	struct lock_event event = {};
	struct lock_wait *wait;

	/* If we have interrupted contention_begin, the kernel has skipped it for this wait. */
	if (!cpu || PEEK(cpu->busy))
		return 0;

	POKE(cpu->busy, true);
	lock_event__init(&event, bpf_get_current_task_btf(), ctx[0], profile_address(ctx));

	wait = cpu->spins.depth ? lock_rules__end_spin(NULL, &cpu->spins, &event) : NULL;
	if (!wait && !event.interrupt) {
		/* Once tracing has stopped, lock_flush counts the waits that may sleep. */
		if (profile_control.stop_ns)
			lock_waits__end_late(event.tid, event.lock);
		else
			wait = lock_rules__end_sleep(NULL, &event);
	}
	if (wait) {
		bool counted = lock_end__count(wait, now, !(int)ctx[1]);

		lock_rules__close(NULL, &cpu->spins, wait, event.tid, lock_config.exclusive,
				  counted ? now : 0);
	}
	POKE(cpu->busy, false);
	return 0;
}

/* Is the kernel's 32-bit word at the given address other than 0? */
SEC("raw_tp")
int lock_peek(__u64 *ctx)
{
	return (__u32)profile_read_word(ctx[0]) != 0;
}

char LICENSE[] SEC("license") = "Dual BSD/GPL";
