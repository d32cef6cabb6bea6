/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* Count a thread's time off the CPU in its budget, and record its waits in the table. */
#ifndef UTIL_BPF_SKEL_LOCK_BLOCKED_RECORD_BPF_H
#define UTIL_BPF_SKEL_LOCK_BLOCKED_RECORD_BPF_H

#include "object.bpf.h"
#include "owner.bpf.h"

/* Linux 6.1 has only the second.  Both clocks include the throttling of ancestors. */
#define blocked_throttled_ns(read, cfs_rq)						\
	(bpf_core_field_exists(struct cfs_rq___blocked, throttled_clock_self_time) ?	\
	 read(cfs_rq, throttled_clock_self_time) : read(cfs_rq, throttled_clock_pelt_time))
#define blocked_load(pointer, member)	((pointer)->member)

static __always_inline bool blocked_kernel__has_quota(void)
{
	return bpf_core_field_exists(struct cfs_rq___blocked, throttled_clock_pelt_time);
}

static __always_inline bool blocked_kernel__has_run_delay(void)
{
	return bpf_core_field_exists(struct task_struct___blocked, sched_info.run_delay) &&
	       bpf_core_field_exists(struct task_struct___blocked, se.cfs_rq);
}

/* @task waits for a CPU from now on. */
static __always_inline void blocked_quota__begin(void *task, struct blocked_task *state)
{
	struct cfs_rq___blocked *cfs_rq;

	if (!blocked_kernel__has_quota())
		return;

	cfs_rq = blocked_kernel__task(task)->se.cfs_rq;
	state->cfs_rq = profile_address(cfs_rq);
	state->throttled_ns = blocked_throttled_ns(blocked_load, cfs_rq);
}

static __always_inline __u64 blocked_quota__end(const struct blocked_task *state)
{
	struct cfs_rq___blocked *cfs_rq = (void *)state->cfs_rq;
	__s64 ns;

	if (!blocked_kernel__has_quota() || !cfs_rq)
		return 0;

	ns = blocked_throttled_ns(profile_read, cfs_rq) - state->throttled_ns;
	return ns > 0 ? ns : 0;
}

/* How long @task has been on run queues since its switch-out, as schedstat will count it */
static __always_inline __u64 blocked_task__queued_ns(void *task, const struct blocked_task *state,
						     __u64 now)
{
	struct task_struct___blocked *next = task;
	__u64 queued;
	__s64 ns;

	if (!blocked_kernel__has_run_delay()) {
		if (state->phase != BLOCKED_ASLEEP)
			return blocked_task__age(state, now);
		return state->woken ? now - state->woken_ns : 0;
	}

	queued = next->sched_info.last_queued;
	ns = queued ? next->se.cfs_rq->rq->clock - queued : 0;
	return next->sched_info.run_delay - state->run_delay + (ns > 0 ? ns : 0);
}

/* Record @entry's key and event, for its owner too.  @context is that of the table's cells. */
static __always_inline void blocked_entry__record(struct blocked_entry *entry, __u32 context)
{
	struct lock_key *key = &entry->key;

	if (lock_config.whole_rows)
		lock_key__record(key, entry->generation, context, &entry->event);
	if (!lock_config.share_rows)
		return;

	lock_owner__set_key(key, &entry->owner.holder, entry->owner.stack);
	lock_key__record(key, entry->generation, context, &entry->event);
	if (lock_config.whole_rows) {
		lock_owner__set_key(key, NULL, 0);
		key->owner_tid = 0;
	}
}

/* The same for what is rare, which thus costs the verifier and the instruction cache less. */
__noinline int blocked_entry__record_rare(struct blocked_entry *entry)
{
	if (entry)
		blocked_entry__record(entry, PROFILE_NO_CONTEXT);
	return 0;
}

static __always_inline bool blocked_wait__selected(__u32 type, __u64 ns)
{
	return ns && (blocked_config.types >> (type & 63) & 1) && ns >= lock_config.min_ns &&
	       (!lock_config.sample || !(bpf_get_prandom_u32() % lock_config.sample));
}

/* Set up @entry for a wait of @task, without its lock, stack and owner. */
static __always_inline void blocked_entry__init(struct blocked_entry *entry,
						struct task_struct *task,
						const struct blocked_task *state, __u32 type,
						__u64 start_ns, __u64 ns, __u32 how)
{
	struct profile_event *event = &entry->event;
	struct lock_key *key = &entry->key;

	/* An interval's end only notes a wait; it is counted in the interval in which it ends. */
	event->how = how;
	event->ns = how & PROFILE_TIMED ? ns : 0;
	event->start_ns = start_ns;
	event->tid = profile_config.pid_ns ? state->tid : task->pid;
	profile_task__comm(task, event->comm);

	/* The members that no chosen key needs stay 0. */
	key->type = type;
	key->flags = 0;
	key->stack = 0;
	if (blocked_config.names) {
		key->addr = 0;
		key->ident.loc = 0;
		key->ident.object = 0;
	}
	if (lock_config.by_cpu)
		key->cpu = state->cpu;
	if (lock_config.by_pid)
		key->pid = profile_config.pid_ns ? state->pid : task->tgid;
	if (lock_config.by_thread) {
		key->tid = event->tid;
		profile_task__comm(task, key->thread);
	}
	if (lock_config.by_process)
		profile_task__comm(profile_task__leader(task), key->process);
	if (lock_config.by_cgroup)
		key->cgroup = state->cgroup;
	if (lock_config.by_work)
		key->work = state->work;
	if (lock_config.by_ustack)
		key->ustack = state->ustack;
	entry->owner.holder.id = 0;
}

/* Until it runs again, a task has the stack that it slept with. */
static __always_inline void blocked_entry__set_stack(struct blocked_entry *entry,
						     struct task_struct *task, __u64 ns,
						     enum lock_context context)
{
	struct lock_key *key = &entry->key;
	struct profile_trace *trace;
	long size = 0;

	/* User space looks for the type of these in the stack. */
	if (!lock_config.depth && key->type != LOCK_TYPE_SLEEP && key->type != LOCK_TYPE_IO)
		return;

	key->stack = BLOCKED_CALLER_SHORT;
	trace = ns >= blocked_config.long_ns ? profile_trace(context) : NULL;
	if (!trace)
		return;

	if (context != LOCK_CONTEXT_TASKS || !blocked_kernel__on_cpu(task))
		size = bpf_get_task_stack(task, trace->ip, blocked_config.frames * sizeof(long), 0);
	if (context == LOCK_CONTEXT_TASKS && blocked_kernel__on_cpu(task))
		size = 0;
	key->stack = size > 0 ? profile_stack__save(context, 0, (__u64)size / sizeof(__u64)) : 0;
	key->flags = LOCK_KEY_HAS_FRAMES;
}

static __always_inline void blocked_record__sleep(struct blocked_entry *entry,
						  struct task_struct *task,
						  const struct blocked_task *state, __u64 start_ns,
						  __u32 how, enum lock_context context)
{
	__u64 ns = entry->split.sleep_ns;

	blocked_entry__init(entry, task, state, state->type, start_ns, ns, how);
	if (blocked_config.names) {
		entry->key.ident = state->ident;
		entry->key.addr = state->addr;
	}
	if (lock_config.share_rows)
		blocked_owner__choose(&entry->owner, state);
	blocked_entry__set_stack(entry, task, ns, context);
	if (context == LOCK_CONTEXT_BLOCKED)
		blocked_entry__record(entry, context);
	else
		blocked_entry__record_rare(entry);
}

/* A wait for a CPU or for the quota.  In sched_switch, the current task has had the CPU. */
static __always_inline void blocked_record__delay(struct blocked_entry *entry,
						  struct task_struct *task,
						  const struct blocked_task *state, __u32 type,
						  __u64 start_ns, __u64 ns, __u32 how,
						  enum lock_context context)
{
	blocked_entry__init(entry, task, state, type, start_ns, ns, how);
	if (lock_config.depth) {
		entry->key.stack = state->phase == BLOCKED_PREEMPTED ? BLOCKED_CALLER_PREEMPTED :
								       BLOCKED_CALLER_WAKEUP;
	}

	if (type == LOCK_TYPE_QUOTA) {
		blocked_object__quota(entry, state->cfs_rq, profile_address(task));
	} else {
		if (blocked_config.names)
			entry->key.ident.object = blocked_kernel__cpu(task) + 1;
		if (lock_config.share_rows && context == LOCK_CONTEXT_BLOCKED) {
			blocked_owner__set_current(&entry->owner);
			entry->owner.holder.ustack = entry->prev_ustack;
		}
	}
	if (context == LOCK_CONTEXT_BLOCKED && type == LOCK_TYPE_RUNQUEUE)
		blocked_entry__record(entry, context);
	else
		blocked_entry__record_rare(entry);
}

/*
 * @task has been off its CPU up to @now.  Count that time up to @end_ns, which is earlier
 * if the trace or the interval has ended.  @open_how is for the wait that is open then.
 */
static __always_inline void blocked_record__off_cpu(struct blocked_entry *entry,
						    struct task_struct *task,
						    struct blocked_task *state, __u64 now,
						    __u64 end_ns, __u32 open_how,
						    enum lock_context context)
{
	__u64 off_ns = blocked_task__age(state, now), ns = blocked_task__age(state, end_ns);
	__u32 ended_how = open_how & PROFILE_TIMED ? PROFILE_WHOLE : 0;
	struct blocked_split *split = &entry->split;
	__u64 start_ns = now - off_ns, queued_ns, throttled_ns = 0;
	bool slept;

	state->since_ns = end_ns;
	if (!state->selected)
		return;
	/* The kernel lock's wait has this time already. */
	if (state->lock) {
		state->budget_ns[BLOCKED_BUDGET_STALL] += ns;
		return;
	}

	queued_ns = blocked_task__queued_ns(task, state, now);
	/*
	 * A signal can cancel a sleep, and Linux 6.1 then still reports its state.  But such a
	 * thread stays on the run queue; one that has left it was woken without an event.
	 */
	slept = state->phase == BLOCKED_ASLEEP &&
		(state->woken || context == LOCK_CONTEXT_TASKS ||
		 (blocked_kernel__has_run_delay() && off_ns > queued_ns + BLOCKED_SKEW_NS));
	if ((slept ? queued_ns : off_ns) > BLOCKED_SKEW_NS)
		throttled_ns = blocked_quota__end(state);
	blocked_split(split, off_ns, slept, queued_ns, throttled_ns);
	if (ns < off_ns)
		blocked_split__cut(split, ns);

	state->budget_ns[BLOCKED_BUDGET_CPU] += split->cpu_ns;
	state->budget_ns[BLOCKED_BUDGET_STALL] += split->quota_ns + split->runqueue_ns;
	if (LOCK_TYPES_IDLE >> (state->type & 63) & 1)
		state->budget_ns[BLOCKED_BUDGET_IDLE] += split->sleep_ns;
	else
		state->budget_ns[BLOCKED_BUDGET_STALL] += split->sleep_ns;

	if (blocked_wait__selected(state->type, split->sleep_ns)) {
		blocked_record__sleep(entry, task, state, start_ns,
				      split->sleep_ns == ns ? open_how : ended_how, context);
	}
	start_ns += split->sleep_ns;
	if (blocked_wait__selected(LOCK_TYPE_QUOTA, split->quota_ns)) {
		blocked_record__delay(entry, task, state, LOCK_TYPE_QUOTA, start_ns,
				      split->quota_ns, split->runqueue_ns ? ended_how : open_how,
				      context);
	}
	start_ns += split->quota_ns;
	if (blocked_wait__selected(LOCK_TYPE_RUNQUEUE, split->runqueue_ns)) {
		blocked_record__delay(entry, task, state, LOCK_TYPE_RUNQUEUE, start_ns,
				      split->runqueue_ns, open_how, context);
	}
}

static __always_inline void blocked_record__on_cpu(struct blocked_task *state, __u64 now)
{
	__u64 ns = blocked_task__age(state, now);

	state->since_ns = now;
	if (state->selected)
		state->budget_ns[BLOCKED_BUDGET_CPU] += ns;
}

/* The thread has exited, or the trace has ended. */
static __always_inline void blocked_record__close(struct blocked_entry *entry,
						  struct task_struct *task,
						  const struct blocked_task *state)
{
	__u64 cpu_ns = state->budget_ns[BLOCKED_BUDGET_CPU];

#pragma unroll
	for (int i = 0; i < BLOCKED_NR_BUDGETS; i++)
		__sync_fetch_and_add(&blocked_totals.closed_ns[i], state->budget_ns[i]);

	if ((blocked_config.types & LOCK_TYPE_BIT(CPU)) && cpu_ns) {
		blocked_entry__init(entry, task, state, LOCK_TYPE_CPU, 0, cpu_ns, PROFILE_WHOLE);
		blocked_entry__record_rare(entry);
	}
}

#endif /* UTIL_BPF_SKEL_LOCK_BLOCKED_RECORD_BPF_H */
