// SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause)
/*
 * The programs of perf lock contention.  The end runs with the lock held, so the
 * begin does all that can be done early, and only then reads the clock.
 */
#include "lock/base.bpf.h"
#include "lock/names/identify.bpf.h"
#include "lock/stack_cache.bpf.h"
#include "lock/waiter.bpf.h"
#include "lock/waits.bpf.h"
#include "lock/flush.bpf.h"
#include "lock/hidden.bpf.h"
#include "lock/owner/stack.bpf.h"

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
	event->mark = (__u64)event->tid << 32 | (__u32)(state->nvcsw + state->nivcsw);
	event->interrupt = profile_task__interrupted(task, ctx_addr);
}

/* --sample: chance, not a counter, which could fall into step with the load. */
static __always_inline bool lock_wait__sampled(struct lock_cpu *cpu)
{
	if (!lock_config.sample)
		return true;

	cpu->random = cpu->random * 1664525 + 1013904223;
	return !((__u64)cpu->random * lock_config.sample >> 32);
}

/* These two are for a CPU or a task that has a wait open. */
__noinline int lock_begin__spin(const struct lock_event *event)
{
	struct lock_cpu *cpu = profile_at(&lock_cpus, 0);

	return cpu && event && lock_rules__begin_spin(NULL, &cpu->spins, event);
}

/* Returns -1 unless it is a new wait; else 1 if it lies inside another, or 0. */
__noinline int lock_begin__sleep(const struct lock_event *event)
{
	struct lock_cpu *cpu = profile_at(&lock_cpus, 0);
	struct lock_wait *wait;

	if (!cpu || !event)
		return -1;
	if (lock_rules__begin_sleep(NULL, &cpu->spins, event, &wait))
		return wait ? 1 : 0;

	wait = lock_store__find(NULL, event->tid, 0);
	if (!wait || wait->lock != event->lock)
		return -1;

	wait->switches = event->mark;
	/* A mutex's waiter that goes (back) to sleep may have a new owner to wait for. */
	if (lock_config.history_slots && !(event->flags & LOCK_F_SPIN) && wait->has_history)
		lock_owner__join(wait);
	return -1;
}

static __always_inline void lock_begin__start(struct lock_cpu *cpu, struct lock_wait *wait)
{
	/* With owners the end decides on the rows; under --min-time most waits get none. */
	wait->cell = 0;
	if (!lock_config.history_slots && !lock_config.min_ns) {
		wait->generation = profile_generation();
		wait->cell = profile_table__find_again(&cpu->last, lock_key__words(&wait->key),
						       wait->generation, LOCK_CONTEXT_END);
	}
	if (lock_config.history_slots)
		lock_owner__join(wait);

	lock_wait__start(wait, bpf_ktime_get_ns());
}

static __always_inline void lock_begin__select(void *ctx, struct lock_cpu *cpu,
					       struct task_struct *task,
					       const struct lock_event *event, int nested)
{
	struct lock_ident ident = {};
	struct lock_wait *wait;
	__u32 verdict;

	if (!lock_waiter__selected(task, event->flags) || !lock_wait__sampled(cpu))
		return;

	verdict = lock_identify(event->lock, event->flags, task, &ident);
	if (verdict & LOCK_IDENT_UNWANTED)
		return;

	if (lock_flags__spin(event->flags)) {
		wait = lock_spins__at(&cpu->spins, cpu->spins.depth - 1);
	} else {
		wait = nested ? lock_store__find(NULL, event->tid, 0) : NULL;
		wait = lock_rules__open_sleep(NULL, event, wait);
		/* The rules need no mark in a wait that may sleep; the flush needs the task. */
		if (wait) {
			wait->mark = profile_address(task);
			wait->switches = event->mark;
			wait->outlasted = false;
		}
	}
	if (!wait)
		return;

	lock_waiter__describe(ctx, task, event->flags, event->interrupt, LOCK_CONTEXT_BEGIN,
			      &wait->key);
	wait->key.addr = lock_config.by_addr ? event->lock : 0;
	wait->key.ident = ident;
	if (lock_config.depth || (verdict & LOCK_IDENT_NEEDS_STACK))
		lock_stack_cache__get(ctx, task, event->lock, verdict & LOCK_IDENT_NEEDS_STACK,
				      &wait->key);

	lock_begin__start(cpu, wait);
}

SEC("tp_btf/contention_begin")
int contention_begin(__u64 *ctx)
{
	struct lock_cpu *cpu = profile_at(&lock_cpus, 0);
	struct task_struct *task = bpf_get_current_task_btf();
	struct lock_event event = { .flags = ctx[1] & LOCK_F_ALL };
	bool spins = lock_flags__spin(event.flags);
	int nested;

	if (!cpu || !profile_control.enabled)
		return 0;

	/*
	 * We have interrupted or preempted the end.  The kernel will skip a spinning
	 * wait's, and count it.  Any other wait may end later, and its begin has to
	 * throw out the task's previous wait, whose end may just have been skipped.
	 */
	if (spins && PEEK(cpu->busy))
		return 0;

	lock_event__init(&event, task, ctx[0], profile_address(ctx));

	/* A begin that may sleep can be preempted, and must not hold up the ends of others. */
	if (spins) {
		POKE(cpu->busy, true);
		nested = cpu->spins.depth ? lock_begin__spin(&event) - 1 :
			 lock_rules__begin_spin(NULL, &cpu->spins, &event) ? 0 : -1;
	} else if (cpu->spins.depth || lock_store__find(NULL, event.tid, 0)) {
		nested = lock_begin__sleep(&event);
	} else {
		nested = lock_rules__is_first(NULL, &event) ? 0 : -1;
	}

	if (nested >= 0)
		lock_begin__select(ctx, cpu, task, &event, nested);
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

/* Count @wait, which has ended at @now, in any case; returns whether it was long enough. */
__noinline int lock_end__enter(struct lock_wait *wait, __u64 now, int acquired)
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
		entry->how |= PROFILE_PENDING;
	}
	return lock_wait__enter(wait, entry, acquired);
}

/* Count @wait, which has ended at @now.  Returns what the wait around it must leave out. */
static __always_inline __u64 lock_end__count(struct lock_wait *wait, __u64 now, bool acquired)
{
	__u32 generation = profile_generation();
	struct profile_event event = {};

	if (!wait->start_ns)
		return wait->nested_ns;

	event.how = PROFILE_WHOLE;
	event.start_ns = wait->start_ns;
	event.ns = lock_wait__time(wait, now, lock_config.exclusive, lock_config.mutex_spin_only,
				   &event.part_ns[LOCK_PART_SPIN]);

	/* The usual case: the begin has found the cell, while the lock was not yet ours. */
	if (wait->cell && wait->generation == generation && !profile_control.stop_ns)
		profile_table__add(wait->cell, generation, &event);
	else if ((!lock_config.history_slots && event.ns < lock_config.min_ns) ||
		 !lock_end__enter(wait, now, acquired))
		return wait->nested_ns;

	if (lock_config.has_delays && acquired && !profile_control.stop_ns)
		lock_delay__inject(wait->lock);
	return now - event.start_ns;
}

SEC("tp_btf/contention_end")
int contention_end(__u64 *ctx)
{
	__u64 now = bpf_ktime_get_ns();
	struct lock_cpu *cpu = profile_at(&lock_cpus, 0);
	struct lock_event event = {};
	struct lock_wait *wait;
	__u64 counted;

	/* If we have interrupted the begin, the kernel has skipped this wait's, and counted it. */
	if (!cpu || PEEK(cpu->busy))
		return 0;

	POKE(cpu->busy, true);
	lock_event__init(&event, bpf_get_current_task_btf(), ctx[0], profile_address(ctx));

	wait = cpu->spins.depth ? lock_rules__end_spin(NULL, &cpu->spins, &event) : NULL;
	if (!wait && !event.interrupt) {
		/* After the stop, the waits that may sleep belong to the flush. */
		if (profile_control.stop_ns)
			lock_waits__outlast(event.tid, event.lock);
		else
			wait = lock_rules__end_sleep(NULL, &event);
	}
	if (wait) {
		counted = lock_end__count(wait, now, !(int)ctx[1]);
		lock_rules__close(NULL, &cpu->spins, wait, event.tid,
				  lock_config.exclusive ? counted : 0);
	}
	POKE(cpu->busy, false);
	return 0;
}

SEC("perf_event")
int lock_sample(void *ctx)
{
	struct task_struct *task = bpf_get_current_task_btf();

	if (!profile_control.enabled)
		return 0;

	if (lock_config.by_owner_stack)
		lock_holder__sample(ctx, task);
	if (lock_config.hidden_ns)
		lock_hidden__sample(ctx, task);
	return 0;
}

struct lock_ident lock_query_ident;

/* For --stuck: do -L and -G select a wait, given as lock, flags and task?  Which lock is it? */
SEC("raw_tp")
int lock_query(__u64 *ctx)
{
	struct lock_ident ident = {};
	__u32 verdict = lock_identify_afresh(ctx[0], ctx[1], &ident);

	lock_query_ident = ident;
	return !(verdict & LOCK_IDENT_UNWANTED) &&
	       (!profile_config.has_cgroups || profile_cgroup__selected(profile_cgroup__of(ctx[2])));
}

/* Is the kernel's 32-bit word at the given address other than 0? */
SEC("raw_tp")
int lock_peek(__u64 *ctx)
{
	return (__u32)profile_read_word(ctx[0]) != 0;
}

char LICENSE[] SEC("license") = "Dual BSD/GPL";
