/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * The programs that time blocked waits.  A thread's context switches divide its life, so
 * its time adds up by construction.  Each fact is read at the one event where it is true:
 *
 *	switch-out	the system call of an interruptible sleep, and the lock's holder
 *	waking		the waker, and the waiter on the stack of an uninterruptible sleep
 *	switch-in	the lengths of the waits, and the kernel stack of a long sleep
 *
 * A thread that is seen for the first time has been as it is since the trace began.
 */
#ifndef UTIL_BPF_SKEL_LOCK_BLOCKED_SCHED_BPF_H
#define UTIL_BPF_SKEL_LOCK_BLOCKED_SCHED_BPF_H

#include "record.bpf.h"

struct bpf_iter__task___blocked {
	struct task_struct *task;
} __core;

/* The spinlock that each CPU waits for.  The one in a semaphore has the semaphore's address. */
PROFILE_PERCPU_ARRAY(blocked_spinning, __u64, 1);

/* Apply -C and -G, and note the parts of the key that @task will not have later. */
static __always_inline void blocked_task__describe(struct task_struct *task,
						   struct blocked_task *state,
						   enum lock_context context)
{
	__u64 cgroup = 0;

	if (profile_config.has_cgroups || lock_config.by_cgroup)
		cgroup = profile_cgroup__of(profile_address(task));
	if (profile_config.has_cpus || lock_config.by_cpu)
		state->cpu = blocked_kernel__cpu(task);

	state->selected = profile_cpu__selected(state->cpu) &&
			  (!profile_config.has_cgroups || profile_cgroup__selected(cgroup));
	if (lock_config.by_cgroup && state->selected)
		state->cgroup = profile_cgroup__intern(cgroup, context);

	/* A task that has exited may lose its ids before its last switch. */
	if (profile_config.pid_ns && !((struct task_struct___profile *)task)->exit_state) {
		state->tid = profile_task__tid(task);
		state->pid = profile_task__pid(task);
	}
}

/* @task is off its CPU in @task_state.  @ctx is NULL unless it is leaving it just now. */
static __always_inline void blocked_task__leave(struct blocked_entry *entry, void *ctx,
						struct task_struct *task,
						struct blocked_task *state, unsigned int task_state)
{
	__u32 wants = (lock_config.share_rows ? BLOCKED_WANT_HOLDER : 0) |
		      (blocked_config.names ? BLOCKED_WANT_SHARED : 0);

	if (blocked_kernel__has_run_delay())
		state->run_delay = blocked_kernel__task(task)->sched_info.run_delay;
	blocked_quota__begin(task, state);

	state->phase = task_state ? BLOCKED_ASLEEP : BLOCKED_PREEMPTED;
	if (!task_state || !state->selected || state->lock)
		return;

	if (task_state & BLOCKED_TASK_INTERRUPTIBLE) {
		blocked_syscall__describe(task, ctx, wants, &entry->scratch, &entry->wait);
		blocked_object__set(entry, task, state);
		if (lock_config.share_rows)
			blocked_owner__set_holder(state, task, &entry->wait, entry->context);
		state->device = 0;
		return;
	}

	state->type = blocked_state__is_uninterruptible(task_state) ? LOCK_TYPE_SLEEP :
								      LOCK_TYPE_IDLE;
	state->addr = 0;
	state->ident.loc = 0;
	state->ident.object = 0;
	state->holder.holder.id = 0;
}

static __always_inline bool blocked_task__needs_waiter(const struct blocked_task *state)
{
	return state->phase == BLOCKED_ASLEEP && state->type == LOCK_TYPE_SLEEP &&
	       state->selected && !state->lock &&
	       (blocked_config.types & LOCK_TYPES_UNINTERRUPTIBLE);
}

/* Does the work item run with which flush_work() learns that it is done? */
static __always_inline bool blocked_waker__ends_flush(void *ctx)
{
	struct task_struct *task = bpf_get_current_task_btf();

	if (!(blocked_kernel__task(task)->flags & PROFILE_PF_WQ_WORKER) ||
	    profile_task__interrupted(task, profile_address(ctx)))
		return false;
	return (__u64)BPF_CORE_READ(profile_worker__of(profile_address(task)), current_func) ==
	       blocked_symbols.wq_barrier_func;
}

SEC("tp_btf/sched_waking")
int blocked_waking(__u64 *ctx)
{
	struct task_struct *task = (void *)ctx[0];
	struct blocked_entry *entry;
	struct blocked_task *state;

	state = profile_control.start_ns ? blocked_task__findnew(task) : NULL;
	if (!state || state->closed)
		return 0;

	/* While it is on its CPU, its switch-out may be running, and its stack is in use. */
	if (!blocked_kernel__on_cpu(task)) {
		entry = blocked_entry(LOCK_CONTEXT_BLOCKED);
		/* A task can be preempted on its way to sleep. */
		if (!entry || state->phase == BLOCKED_PREEMPTED)
			return 0;

		if (state->phase == BLOCKED_UNSEEN) {
			blocked_task__describe(task, state, LOCK_CONTEXT_BLOCKED);
			blocked_task__leave(entry, NULL, task, state,
					    blocked_kernel__task(task)->__state);
		}
		blocked_quota__begin(task, state);
		if (blocked_task__needs_waiter(state)) {
			blocked_waiter__describe(task, &entry->scratch, &entry->wait);
			if (entry->wait.type == LOCK_TYPE_SLEEP && blocked_waker__ends_flush(ctx))
				entry->wait.type = LOCK_TYPE_FLUSH;
			blocked_object__set(entry, task, state);
		}
	}

	if (lock_config.share_rows) {
		blocked_owner__set_waker(&state->waker, ctx);
		blocked_unlock__save(state);
	}
	if (!blocked_kernel__has_run_delay())
		state->woken_ns = bpf_ktime_get_ns();
	state->woken = true;
	return 0;
}

SEC("tp_btf/sched_wakeup_new")
int BPF_PROG(blocked_new_task, struct task_struct *task)
{
	struct blocked_task *state = profile_control.start_ns ? blocked_task__findnew(task) : NULL;

	if (!state)
		return 0;

	state->since_ns = bpf_ktime_get_ns();
	state->phase = BLOCKED_NEW;
	blocked_task__describe(task, state, LOCK_CONTEXT_BLOCKED);
	blocked_quota__begin(task, state);
	return 0;
}

/*
 * Once tracing has stopped, a thread's next switch counts its time up to the stop, unless
 * the iterator comes first.  So a thread that exits before the iterator runs is not missed.
 */
static __always_inline bool blocked_task__close(struct blocked_task *state)
{
	return !__sync_val_compare_and_swap(&state->closed, 0, 1);
}

static __always_inline void blocked_switch__in(struct blocked_entry *entry,
					       struct task_struct *next, __u64 now, __u64 stop_ns)
{
	struct blocked_task *state = blocked_task__findnew(next);

	if (!state || (stop_ns && !blocked_task__close(state)))
		return;

	if (state->phase == BLOCKED_UNSEEN) {
		blocked_task__describe(next, state, LOCK_CONTEXT_BLOCKED);
		state->phase = BLOCKED_PREEMPTED;
	}
	blocked_record__off_cpu(entry, next, state, now, stop_ns ?: now,
				stop_ns ? PROFILE_WHOLE | PROFILE_OPEN : PROFILE_WHOLE,
				LOCK_CONTEXT_BLOCKED);
	state->phase = BLOCKED_RUNNING;
	state->woken = false;
	if (stop_ns)
		blocked_record__close(entry, next, state);
}

/*
 * The current task is leaving its CPU, and no event has told of its coming: the kernels of some
 * hosted machines hide the switches from the host's agents.  The scheduler has the time.  As for
 * the iterator, the stack of the sleep and the task that ran before are not known.
 */
__noinline int blocked_switch__missed_in(struct blocked_entry *entry, struct blocked_task *state,
					 __u64 now, __u64 stop_ns)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct task_struct___blocked *prev = blocked_kernel__task(task);

	if (!blocked_config.task_slots || !blocked_kernel__has_run_delay() || !entry || !state)
		return 0;

	now -= prev->se.cfs_rq->rq->clock - prev->sched_info.last_arrival;
	blocked_record__off_cpu(entry, task, state, now, stop_ns && stop_ns < now ? stop_ns : now,
				PROFILE_WHOLE, LOCK_CONTEXT_TASKS);
	return 0;
}

static __always_inline void blocked_switch__out(struct blocked_entry *entry, void *ctx,
						struct task_struct *prev, unsigned int task_state,
						__u64 now, __u64 stop_ns)
{
	struct blocked_task *state = blocked_task__findnew(prev);

	if (!state || (stop_ns && !blocked_task__close(state)))
		return;

	if (state->phase > BLOCKED_RUNNING)
		blocked_switch__missed_in(entry, state, now, stop_ns);
	blocked_task__describe(prev, state, LOCK_CONTEXT_BLOCKED);
	blocked_record__on_cpu(state, stop_ns ?: now);
	if (stop_ns || (task_state & BLOCKED_TASK_DEAD)) {
		blocked_record__close(entry, prev, state);
		if (!stop_ns)
			blocked_task__release(prev, state);
		return;
	}

	/* The kernel may have skipped the program at the end of the lock's wait. */
	if (state->lock && state->lock_call != blocked_task__call(prev))
		state->lock = 0;

	if (lock_config.by_work)
		state->work = lock_work__now(false);
	if (lock_config.by_ustack && state->selected)
		state->ustack = profile_stack__user(ctx, LOCK_CONTEXT_BLOCKED);
	blocked_task__leave(entry, ctx, prev, state, task_state);
}

SEC("tp_btf/sched_switch")
int blocked_switch(__u64 *ctx)
{
	struct blocked_entry *entry = blocked_entry(LOCK_CONTEXT_BLOCKED);
	__u64 stop_ns = PEEK(profile_control.stop_ns), now;
	bool preempt = ctx[0];

	if (!entry || !profile_control.start_ns)
		return 0;

	now = bpf_ktime_get_ns();
	entry->generation = profile_generation();
	if (lock_config.by_owner_ustack && (blocked_config.types & LOCK_TYPE_BIT(RUNQUEUE)) &&
	    blocked_task__findnew((void *)ctx[2]))
		entry->prev_ustack = lock_holder__ustack(ctx, LOCK_CONTEXT_BLOCKED);
	if (!blocked_config.misses_switch_in)
		blocked_switch__in(entry, (void *)ctx[2], now, stop_ns);
	blocked_switch__out(entry, ctx, (void *)ctx[1], preempt ? 0 : ctx[3], now, stop_ns);
	return 0;
}

/*
 * At the end of an interval, note the open waits; at the end of the trace, count them.
 * This is the only program that sees a thread which never switches.  The thread may go on
 * meanwhile, so it works on a copy.
 */
SEC("iter/task")
int blocked_visit(struct bpf_iter__task___blocked *ctx)
{
	struct blocked_entry *entry = blocked_entry(LOCK_CONTEXT_TASKS);
	struct task_struct *task = ctx->task;
	bool last = profile_control.stop_ns;
	struct blocked_task *state, *copy;
	unsigned int task_state;

	if (!entry || !task)
		return 0;

	task_state = blocked_kernel__task(task)->__state;
	if (task_state & (BLOCKED_TASK_DEAD | BLOCKED_TASK_NEW))
		return 0;
	state = ((struct task_struct___profile *)task)->exit_state ? blocked_task__find(task) :
								     blocked_task__findnew(task);
	if (!state || (last && !blocked_task__close(state)))
		return 0;

	copy = &entry->copy;
	bpf_probe_read_kernel(copy, sizeof(*copy), state);
	entry->generation = blocked_totals.generation;

	if (copy->phase == BLOCKED_UNSEEN) {
		blocked_task__describe(task, copy, LOCK_CONTEXT_TASKS);
		if (blocked_kernel__on_cpu(task))
			copy->phase = BLOCKED_RUNNING;
		else
			blocked_task__leave(entry, NULL, task, copy, task_state);
	}

	if (copy->phase == BLOCKED_RUNNING) {
		blocked_record__on_cpu(copy, blocked_totals.end_ns);
	} else {
		if (task_state && !blocked_kernel__on_cpu(task)) {
			copy->woken = false;
			if (blocked_task__needs_waiter(copy)) {
				blocked_waiter__describe(task, &entry->scratch, &entry->wait);
				blocked_object__set(entry, task, copy);
			}
		}
		blocked_record__off_cpu(entry, task, copy, bpf_ktime_get_ns(),
					blocked_totals.end_ns,
					last ? PROFILE_WHOLE | PROFILE_OPEN : PROFILE_OPEN,
					LOCK_CONTEXT_TASKS);
	}

	if (last) {
		blocked_record__close(entry, task, copy);
		return 0;
	}
#pragma unroll
	for (int i = 0; i < BLOCKED_NR_BUDGETS; i++)
		blocked_totals.open_ns[i] += copy->budget_ns[i];
	return 0;
}

/*
 * A thread's time off the CPU inside a kernel lock's wait is that lock's, whether or not
 * the filters select the lock.  The end is attached first.
 */
SEC("tp_btf/contention_end")
int blocked_lock_end(__u64 *ctx)
{
	__u64 *spinning = profile_at(&blocked_spinning, 0);
	struct blocked_task *state;
	__u64 lock = ctx[0];

	if (spinning && *spinning == lock) {
		*spinning = 0;
		return 0;
	}

	state = blocked_task__find(bpf_get_current_task_btf());
	if (state && state->lock == lock)
		state->lock = 0;
	return 0;
}

SEC("tp_btf/contention_begin")
int blocked_lock_begin(__u64 *ctx)
{
	struct task_struct *task = bpf_get_current_task_btf();
	__u64 *spinning = profile_at(&blocked_spinning, 0);
	struct blocked_task *state;

	if (!spinning || !profile_control.enabled)
		return 0;

	*spinning = lock_flags__spin(ctx[1]) ? ctx[0] : 0;
	state = lock_flags__spin(ctx[1]) ? NULL : blocked_task__findnew(task);
	if (state) {
		state->lock_call = blocked_task__call(task);
		state->lock = ctx[0];
	}
	return 0;
}

/* A task that waits for I/O has just submitted some. */
SEC("tp_btf/block_bio_queue")
int BPF_PROG(blocked_bio, struct bio___blocked *bio)
{
	struct blocked_task *state = blocked_task__current();

	if (state)
		state->device = blocked_kernel__device_name((void *)profile_address(bio->bi_bdev));
	return 0;
}

SEC("tp_btf/balance_dirty_pages")
int BPF_PROG(blocked_dirty, struct bdi_writeback___blocked *wb)
{
	struct blocked_task *state = blocked_task__current();
	struct backing_dev_info___blocked *bdi = BPF_CORE_READ(wb, bdi);

	if (state) {
		state->device = (__u64)BPF_CORE_READ(bdi, owner, kobj.name) ?:
				(__u64)bdi + blocked_offset(backing_dev_info___blocked, dev_name);
	}
	return 0;
}

#endif /* UTIL_BPF_SKEL_LOCK_BLOCKED_SCHED_BPF_H */
