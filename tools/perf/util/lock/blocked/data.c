// SPDX-License-Identifier: GPL-2.0
/*
 * Blocked waits from perf.data.  As in bpf_skel/lock/blocked/sched.bpf.h, a thread's context
 * switches divide its life.  But a sample describes only the task that is running, so all
 * that is known of a waiter comes from its switch-out.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "util/bpf_skel/lock/blocked/futex.h"
#include "util/bpf_skel/lock/blocked/split.h"
#include "util/bpf_skel/profile/cpus.h"
#include "util/debug.h"
#include "util/lock/blocked/data-type.h"
#include "util/lock/data.h"
#include "util/lock/frames.h"
#include "util/profile/source/data/stacks.h"

/* In sched_switch's prev_state.  Without any of them, the task is still runnable. */
#define STATE_INTERRUPTIBLE	0x01
#define STATE_UNINTERRUPTIBLE	0x02
#define STATE_DEAD		0x30
#define STATE_ASLEEP		0xff

/* The result of a request for a file lock that is going to sleep */
#define FILE_LOCK_DEFERRED	1

/* The most frames between the tracepoint and the caller */
#define SLEEP_LEAD		(2 * PROFILE_TRACE_LEAD)

enum blocked_event {
	EVENT_SWITCH,
	EVENT_WAKING,
	EVENT_NEW,
	EVENT_FUTEX,
	EVENT_SEMOP,
	EVENT_SEMTIMEDOP,
	EVENT_FLOCK,
	EVENT_POSIX_LOCK,
	NR_EVENTS,
};

_Static_assert(NR_EVENTS == LOCK_BLOCKED_NR_EVENTS, "lock/data.h has room for other events");

enum thread_phase {
	THREAD_UNSEEN,
	THREAD_RUNNING,
	THREAD_PREEMPTED,
	THREAD_ASLEEP,
};

struct blocked_owner {
	struct lock_holder	holder;
	__u64			stack;
};

/* A wait for a CPU */
struct blocked_delay {
	u64			start_ns;
	u64			ns;
	s32			cpu;		/* -1 while it has not got one */
	bool			preempted;
	struct blocked_owner	owner;
};

struct blocked_thread {
	enum thread_phase	phase;
	u64			since_ns;
	u64			woken_ns;	/* 0 unless woken since its last switch-in */
	struct blocked_owner	waker;

	/* From its last switch-out */
	bool			selected;
	struct lock_key		key;		/* with the type, lock and stack of its sleep */
	/* One that ended before its first switch-out, and so could not be recorded yet */
	struct blocked_delay	first_delay;

	/* The kernel lock that it waits for, and waits for a spinlock at the same address */
	u64			lock;
	unsigned int		inner_waits;

	/* From the last events that come before a sleep of those types */
	struct blocked_call	futex;
	bool			has_semaphore;
	u32			semaphore;
	u64			file_lock_flags;
};

struct lock_blocked_data {
	struct hashmap	threads;	/* by their tid outside any PID namespace */
	struct hashmap	type_cache;
	u64		cpu_ns, stall_ns, idle_ns;
	u64		seen_types;	/* in this interval */
	bool		lacks_events;	/* the same */
	u8		cpus[PROFILE_MAX_CPUS / 8];	/* on which a switch was recorded */
};

static struct blocked_thread *findnew_thread(struct lock_data *lock, u64 host_tid)
{
	return idmap__findnew(&lock->blocked->threads, (u32)host_tid,
			      sizeof(struct blocked_thread));
}

static bool wants(const struct lock_data *lock, u64 types)
{
	return lock->opts->types.mask & types;
}

/* A wait that is not @counted is open at the end of an interval, and only noted. */
static int add_wait(struct lock_data *lock, const struct lock_key *key,
		    const struct blocked_owner *owner, u64 start_ns, u64 ns, bool counted,
		    bool pending)
{
	static const u64 no_parts[LOCK_NR_PARTS];
	const struct lock_opts *opts = lock->opts;
	struct lock_wait wait = { .key = *key };
	struct profile_stat stat = { .worst.start_ns = start_ns };
	int err = 0;

	if (!ns || ns < opts->profile.min_time_ns || !wants(lock, 1ULL << key->type) ||
	    (!counted && !pending))
		return 0;

	if (counted)
		lock_data__stat(&wait, start_ns, ns, no_parts, &stat);
	else
		stat.age_ns = ns;
	stat.count = counted;
	stat.pending = pending;
	lock->blocked->seen_types |= 1ULL << key->type;

	if (opts->whole_rows)
		err = lock_data__add(lock, &wait.key, &stat);
	if (err || !opts->share_rows)
		return err;

	lock_key__set_owner(&wait.key, owner ? &owner->holder : NULL, owner ? owner->stack : 0,
			    opts->keys & LOCK_KEY(OWNER), opts->keys & LOCK_KEY(OWNER_STACK));
	return lock_data__add(lock, &wait.key, &stat);
}

/* The key of @thread for a @type that is no sleep */
static struct lock_key runnable_key(const struct blocked_thread *thread, enum lock_wait_type type)
{
	struct lock_key key = thread->key;

	key.type = type;
	key.flags = 0;
	key.stack = 0;
	key.addr = 0;
	memset(&key.ident, 0, sizeof(key.ident));
	return key;
}

static int add_delay(struct lock_data *lock, const struct blocked_thread *thread,
		     const struct blocked_delay *delay, bool counted, bool pending)
{
	struct lock_key key = runnable_key(thread, LOCK_TYPE_RUNQUEUE);

	if (lock->opts->depth)
		key.stack = delay->preempted ? BLOCKED_CALLER_PREEMPTED : BLOCKED_CALLER_WAKEUP;
	if (lock_opts__names_locks(lock->opts))
		key.ident.object = delay->cpu + 1LL;
	if (counted)
		lock->blocked->stall_ns += delay->ns;
	return add_wait(lock, &key, &delay->owner, delay->start_ns, delay->ns, counted, pending);
}

/*
 * @thread has been off its CPU until @now.  @delay says where it got one, and from whom.
 * If it is still waiting, its last wait is pending, and its waits may be @counted.
 */
static int add_off_cpu(struct lock_data *lock, const struct blocked_thread *thread,
		       struct blocked_delay *delay, u64 now, bool counted)
{
	struct lock_blocked_data *blocked = lock->blocked;
	u64 off_ns = now - min(now, thread->since_ns);
	bool open = delay->cpu < 0;
	/* A waking often comes before the switch-out.  Only the switch-in shows that it held. */
	bool woken = thread->woken_ns > (open ? thread->since_ns : 0);
	/* A signal can cancel a sleep, and Linux 6.1 then still reports its state. */
	bool slept = thread->phase == THREAD_ASLEEP && (woken || open);
	struct blocked_split split;
	int err;

	if (!thread->selected)
		return 0;
	/* The kernel lock's wait has this time already. */
	if (thread->lock) {
		blocked->stall_ns += counted ? off_ns : 0;
		return 0;
	}

	blocked_split(&split, off_ns, slept,
		      !slept ? off_ns : woken ? now - min(now, thread->woken_ns) : 0, 0);
	if (counted && (LOCK_TYPES_IDLE >> thread->key.type & 1))
		blocked->idle_ns += split.sleep_ns;
	else if (counted)
		blocked->stall_ns += split.sleep_ns;

	err = add_wait(lock, &thread->key, woken ? &thread->waker : NULL, thread->since_ns,
		       split.sleep_ns, counted, open && !split.runqueue_ns);
	delay->start_ns = thread->since_ns + split.sleep_ns;
	delay->ns = split.runqueue_ns;
	delay->preempted = thread->phase == THREAD_PREEMPTED;
	return err ?: add_delay(lock, thread, delay, counted, open);
}

static int add_on_cpu(struct lock_data *lock, const struct blocked_thread *thread, u64 now)
{
	struct lock_key key = runnable_key(thread, LOCK_TYPE_CPU);
	u64 ns = now - min(now, thread->since_ns);

	if (!thread->selected)
		return 0;
	lock->blocked->cpu_ns += ns;
	return add_wait(lock, &key, NULL, thread->since_ns, ns, true, false);
}

/* The task of @sample as an owner, without a kernel stack */
static int describe_owner(struct lock_data *lock, const struct data_sample *sample,
			  struct blocked_owner *owner)
{
	*owner = (struct blocked_owner) {
		.holder = { .id = sample->host_tid + 1, .tid = sample->tid },
	};
	lock_data__comm(lock, sample->pid, sample->tid, owner->holder.comm);
	return lock_data__holder(lock, sample, &owner->holder.process, &owner->holder.ustack);
}

/* In an interrupt, the task of @sample is a bystander. */
static int describe_waker(struct lock_data *lock, const struct data_sample *sample,
			  struct blocked_owner *owner)
{
	u64 work = lock->work ? lock_work_data__now(lock->work, sample) : 0;
	bool interrupt = sample->context != DATA_TASK || !sample->host_tid;
	u64 ips[LOCK_MAX_STACK + PROFILE_TRACE_LEAD];
	unsigned int nr = 0;
	int err = 0;

	if (interrupt) {
		*owner = (struct blocked_owner) {
			.holder = { .id = ~0U, .tid = -1, .process = LOCK_PROCESS_INTERRUPT },
		};
	} else {
		err = describe_owner(lock, sample, owner);
	}
	if (interrupt || work) {
		owner->holder.comm[0] = BLOCKED_OWNER_WORK;
		owner->holder.comm[1] = work;
	}

	if (lock->opts->keys & LOCK_KEY(OWNER_STACK)) {
		nr = data_sample__kernel_stack(sample, ips,
					       lock->opts->other_depth + PROFILE_TRACE_LEAD);
	}
	if (!err && data_stacks__add(&lock->stacks, ips, nr, &owner->stack))
		err = lock_out_of_memory();
	return err;
}

/* Complete the key of a sleep from the events that came before it. */
static void describe_lock(struct lock_data *lock, struct blocked_thread *thread, s32 pid)
{
	struct lock_key *key = &thread->key;
	struct blocked_wait wait = {};
	u64 loc = 0;

	if (lock_type__is_futex(key->type) && thread->futex.args[0]) {
		blocked_futex__describe(&thread->futex, NULL, &wait);
		key->type = wait.type;
		loc = wait.addr;
	} else if (key->type == LOCK_TYPE_SYSV_SEM) {
		loc = thread->has_semaphore ? thread->semaphore : BLOCKED_NO_SEMAPHORE;
	} else if (key->type == LOCK_TYPE_FLOCK) {
		loc = thread->file_lock_flags;
	}

	if (!lock_opts__names_locks(lock->opts))
		return;
	key->addr = wait.addr;
	key->ident.loc = loc;
	if (lock_type__is_futex(key->type) || key->type == LOCK_TYPE_VMA)
		key->ident.object = (u32)pid;
}

static int describe_sleep(struct lock_data *lock, const struct data_sample *sample,
			  struct blocked_thread *thread, u64 state)
{
	u64 ips[LOCK_MAX_STACK + SLEEP_LEAD];
	unsigned int nr = data_sample__kernel_stack(sample, ips, lock->opts->depth + SLEEP_LEAD);
	struct lock_key *key = &thread->key;
	int type = LOCK_TYPE_IDLE;
	unsigned int skip = 0;

	if (state & (STATE_INTERRUPTIBLE | STATE_UNINTERRUPTIBLE)) {
		type = lock_blocked_data__type(&lock->blocked->type_cache, lock->rows.ksyms, ips,
					       nr, state & STATE_INTERRUPTIBLE);
	}
	if (type < 0)
		return lock_out_of_memory();

	key->type = type;
	describe_lock(lock, thread, sample->pid);
	key->flags = LOCK_KEY_HAS_FRAMES;
	/* --stack-skip counts the frames of a lock's tracepoint, not those of this one. */
	if (lock->opts->stack_skip >= 0)
		skip = lock_frames__before_locking(lock->rows.ksyms, ips, nr);
	if (data_stacks__add(&lock->stacks, ips + skip, nr - skip, &key->stack))
		return lock_out_of_memory();
	return 0;
}

/*
 * @thread is running, yet the recording lacks its switch-in.  Its sleep lasted up to its waking;
 * how long it then waited for a CPU is not known.  CPUs begin to record one after the other, so
 * before a CPU's first switch nothing is amiss.
 */
static int add_missed_switch_in(struct lock_data *lock, struct blocked_thread *thread, s32 cpu)
{
	u64 woken_ns = max(thread->woken_ns, thread->since_ns);
	struct blocked_delay delay = {};
	int err = add_off_cpu(lock, thread, &delay, woken_ns, true);

	if (thread->selected && profile_cpu_mask__has(lock->blocked->cpus, cpu))
		lock->blocked->lacks_events = true;
	thread->phase = THREAD_RUNNING;
	thread->since_ns = woken_ns;
	thread->woken_ns = 0;
	return err;
}

static int switch_out(struct lock_data *lock, const struct data_sample *sample, u64 state)
{
	struct blocked_thread *thread = findnew_thread(lock, sample->host_tid);
	int err = 0;

	if (!thread)
		return lock_out_of_memory();

	if (thread->phase > THREAD_RUNNING)
		err = add_missed_switch_in(lock, thread, sample->cpu);

	/* A task that has exited may have lost its ids and its cgroup. */
	if (!err && (!(state & STATE_DEAD) || !thread->key.type)) {
		thread->selected = lock_data__selects_task(lock, sample);
		thread->key = (struct lock_key) { .type = LOCK_TYPE_IDLE };
		if (thread->selected)
			err = lock_data__describe_task(lock, sample, &thread->key);
	}
	if (!err && thread->selected && thread->first_delay.ns)
		err = add_delay(lock, thread, &thread->first_delay, true, false);
	if (!err && thread->phase == THREAD_RUNNING)
		err = add_on_cpu(lock, thread, sample->time);

	if (state & STATE_DEAD) {
		hashmap__delete(&lock->blocked->threads, (u32)sample->host_tid, NULL, NULL);
		free(thread);
		return err;
	}

	thread->first_delay.ns = 0;
	thread->since_ns = sample->time;
	thread->phase = state & STATE_ASLEEP ? THREAD_ASLEEP : THREAD_PREEMPTED;
	if (err || thread->phase != THREAD_ASLEEP || !thread->selected || thread->lock)
		return err;
	return describe_sleep(lock, sample, thread, state);
}

static int switch_in(struct lock_data *lock, const struct data_sample *sample, u64 host_tid)
{
	struct blocked_thread *thread = findnew_thread(lock, host_tid);
	struct blocked_delay delay = { .cpu = max(sample->cpu, 0) };
	int err = 0;

	if (!thread)
		return lock_out_of_memory();

	if (lock->opts->share_rows)
		err = describe_owner(lock, sample, &delay.owner);

	/* A runnable thread does not wait for an idle CPU, so the recording lacks its waking. */
	if (thread->phase == THREAD_ASLEEP && !thread->woken_ns && !sample->host_tid) {
		thread->woken_ns = sample->time;
		thread->waker = (struct blocked_owner) {};
		lock->blocked->lacks_events |= thread->selected;
	}

	if (thread->phase == THREAD_UNSEEN && thread->woken_ns) {
		delay.start_ns = min(thread->woken_ns, sample->time);
		delay.ns = sample->time - delay.start_ns;
		thread->first_delay = delay;
	} else if (!err && thread->phase > THREAD_RUNNING) {
		err = add_off_cpu(lock, thread, &delay, sample->time, true);
	}
	thread->phase = THREAD_RUNNING;
	thread->since_ns = sample->time;
	thread->woken_ns = 0;
	return err;
}

/* The idle tasks share the tid 0, and wait for nothing. */
static int handle_switch(void *data, const struct data_sample *sample)
{
	u64 state = sample->field[0], next = sample->field[1];
	struct lock_data *lock = data;
	int err = next ? switch_in(lock, sample, next) : 0;

	if (!err && sample->host_tid)
		err = switch_out(lock, sample, state);
	profile_cpu_mask__add(lock->blocked->cpus, sample->cpu);
	return err;
}

static int handle_waking(void *data, const struct data_sample *sample)
{
	struct blocked_thread *thread = findnew_thread(data, sample->field[0]);
	struct lock_data *lock = data;

	if (!thread)
		return lock_out_of_memory();

	thread->woken_ns = sample->time;
	return lock->opts->share_rows ? describe_waker(lock, sample, &thread->waker) : 0;
}

static int handle_new(void *data, const struct data_sample *sample)
{
	struct blocked_thread *thread = findnew_thread(data, sample->field[0]);

	if (!thread)
		return lock_out_of_memory();

	*thread = (struct blocked_thread) { .woken_ns = sample->time };
	return 0;
}

static int handle_call(void *data, const struct data_sample *sample)
{
	struct blocked_thread *thread = findnew_thread(data, sample->host_tid);
	const u64 *field = sample->field;

	if (!thread)
		return lock_out_of_memory();

	switch (sample->event - LOCK_EVENT_BLOCKED) {
	case EVENT_FUTEX:
		memcpy(thread->futex.args, field, sizeof(thread->futex.args));
		break;
	case EVENT_SEMOP:
	case EVENT_SEMTIMEDOP:
		thread->has_semaphore = true;
		thread->semaphore = field[0];
		break;
	default:
		if (field[0] == FILE_LOCK_DEFERRED)
			thread->file_lock_flags = field[1] | field[2];
	}
	return 0;
}

void lock_blocked_data__add_events(const struct lock_data *lock, struct data_client *client,
				   struct data_event *events)
{
	/* Linux 6.9 renamed a file lock's fl_flags. */
	static const struct data_event all[NR_EVENTS] = {
		[EVENT_SWITCH]	   = { "sched:sched_switch", { "prev_state", "next_pid" },
				       true, handle_switch },
		[EVENT_WAKING]	   = { "sched:sched_waking", { "pid" }, true, handle_waking },
		[EVENT_NEW]	   = { "sched:sched_wakeup_new", { "pid" }, true, handle_new },
		[EVENT_FUTEX]	   = { "syscalls:sys_enter_futex", { "uaddr", "op", "val" },
				       false, handle_call },
		[EVENT_SEMOP]	   = { "syscalls:sys_enter_semop", { "semid" },
				       false, handle_call },
		[EVENT_SEMTIMEDOP] = { "syscalls:sys_enter_semtimedop", { "semid" },
				       false, handle_call },
		[EVENT_FLOCK]	   = { "filelock:flock_lock_inode",
				       { "ret", "?flags", "?fl_flags" }, false, handle_call },
		[EVENT_POSIX_LOCK] = { "filelock:posix_lock_inode",
				       { "ret", "?flags", "?fl_flags" }, false, handle_call },
	};

	if (!wants(lock, LOCK_TYPES_BLOCKED))
		return;
	memcpy(events + LOCK_EVENT_BLOCKED, all, sizeof(all));
	client->nr_events = LOCK_NR_EVENTS;
	client->recorder = "perf lock record -Y all";
}

int lock_blocked_data__contention(struct lock_data *lock, const struct data_sample *sample)
{
	struct blocked_thread *thread;
	u64 addr = sample->field[0];

	if (!lock->blocked || !sample->host_tid || sample->context > DATA_SOFTIRQ)
		return 0;

	thread = findnew_thread(lock, sample->host_tid);
	if (!thread)
		return lock_out_of_memory();

	/* The spinlock in a semaphore has the semaphore's address. */
	if (sample->event == LOCK_EVENT_BEGIN && lock_flags__spin(sample->field[1]))
		thread->inner_waits += thread->lock == addr;
	else if (sample->event == LOCK_EVENT_BEGIN)
		thread->lock = thread->lock ?: addr;
	else if (thread->lock == addr && thread->inner_waits)
		thread->inner_waits--;
	else if (thread->lock == addr)
		thread->lock = 0;
	return 0;
}

/* Without them, a waker in any interrupt is "(interrupt)". */
static bool has_work_events(const struct lock_data *lock)
{
	for (unsigned int i = 0; i < LOCK_WORK_NR_EVENTS; i++) {
		if (!data_reader__has(lock->reader, LOCK_EVENT_WORK + i))
			return false;
	}
	return true;
}

int lock_blocked_data__init(struct lock_data *lock)
{
	const unsigned int event = LOCK_EVENT_BLOCKED + EVENT_SWITCH;
	const char *problem = NULL;

	if (!wants(lock, LOCK_TYPES_BLOCKED))
		return 0;

	if (!data_reader__has_all_cpus(lock->reader, event) ||
	    !data_reader__has_all_tasks(lock->reader, event))
		problem = "the context switches of all tasks on all CPUs";
	else if (!data_reader__has_stacks(lock->reader, event))
		problem = "the call chains of context switches";
	if (problem) {
		pr_err("-Y needs %s. Use -b, or 'perf lock record -Y'.\n", problem);
		return -EINVAL;
	}

	if (!lock->work && lock->opts->share_rows && has_work_events(lock)) {
		lock->work = lock_work_data__new(lock->reader, LOCK_EVENT_WORK);
		if (!lock->work)
			return -ENOMEM;
	}

	lock->blocked = zalloc(sizeof(*lock->blocked));
	if (!lock->blocked)
		return lock_out_of_memory();
	idmap__init(&lock->blocked->threads);
	idmap__init(&lock->blocked->type_cache);
	return 0;
}

void lock_blocked_data__lost(struct lock_data *lock)
{
	if (lock->blocked)
		idmap__purge(&lock->blocked->threads);
}

void lock_blocked_data__exit(struct lock_data *lock)
{
	if (!lock->blocked)
		return;
	idmap__purge(&lock->blocked->threads);
	hashmap__clear(&lock->blocked->type_cache);
	zfree(&lock->blocked);
}

static int finish(struct lock_data *lock, struct profile *profile, u64 now, bool last)
{
	struct lock_blocked_data *blocked = lock->blocked;
	const unsigned int futex_event = LOCK_EVENT_BLOCKED + EVENT_FUTEX;
	struct hashmap_entry *entry;
	int err = 0;
	size_t i;

	if (!blocked)
		return 0;

	idmap__for_each(&blocked->threads, entry, i) {
		struct blocked_thread *thread = entry->pvalue;
		struct blocked_delay delay = { .cpu = -1 };

		if (!err && thread->phase > THREAD_RUNNING)
			err = add_off_cpu(lock, thread, &delay, now, last);
		else if (!err && thread->phase == THREAD_RUNNING && last)
			err = add_on_cpu(lock, thread, now);
	}

	if (lock_type_filter__is_all(&lock->opts->types))
		profile__set_budget(profile, blocked->cpu_ns, blocked->stall_ns, blocked->idle_ns);
	err = err ?: lock_blocked_data__note(lock, profile, blocked->seen_types,
					     data_reader__has(lock->reader, futex_event),
					     blocked->lacks_events);
	blocked->cpu_ns = 0;
	blocked->stall_ns = 0;
	blocked->idle_ns = 0;
	blocked->seen_types = 0;
	blocked->lacks_events = false;
	return err;
}

int lock_blocked_data__boundary(struct lock_data *lock, struct profile *profile, u64 now)
{
	return finish(lock, profile, now, false);
}

int lock_blocked_data__end(struct lock_data *lock)
{
	return finish(lock, profile_run__profile(lock->run), profile_run__now(lock->run), true);
}
