/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * --hidden-spin: estimate from samples the spinning that fires no tracepoint, such as
 * an rwsem's optimistic spinning.
 */
#ifndef UTIL_BPF_SKEL_LOCK_HIDDEN_BPF_H
#define UTIL_BPF_SKEL_LOCK_HIDDEN_BPF_H

#include "stack.bpf.h"
#include "waiter.bpf.h"
#include "waits.bpf.h"

/* osq_wait_next() in osq_lock() in rwsem_optimistic_spin() in the slow path */
#define LOCK_HIDDEN_FRAMES	4
#define LOCK_HIDDEN_NONE	-1
#define LOCK_HIDDEN_HELPER	-2

/* The type of lock that a task at @ip spins for; LOCK_HIDDEN_HELPER if only its caller tells. */
__noinline int lock_hidden__classify(__u64 ip)
{
	for (int i = 0; i < LOCK_MAX_SPINNERS; i++) {
		const __volatile__ struct lock_spinner *spinner = &lock_config.spinners[i];

		if (lock_range__has(&spinner->text, ip))
			return spinner->has_type ? spinner->type : LOCK_HIDDEN_HELPER;
	}
	return LOCK_HIDDEN_NONE;
}

/* The type of lock that the sampled task spins for without a begin, or a negative number */
__noinline int lock_hidden__type(__u32 nr)
{
	struct profile_trace *trace = profile_trace(LOCK_CONTEXT_SAMPLE);
	struct lock_cpu *cpu = profile_at(&lock_cpus, 0);
	int type = LOCK_HIDDEN_HELPER;

	if (!trace || !cpu)
		return LOCK_HIDDEN_NONE;

	for (int i = 0; i < LOCK_HIDDEN_FRAMES && i < nr && type == LOCK_HIDDEN_HELPER; i++)
		type = lock_hidden__classify(trace->ip[i]);

	/* A wait that has fired contention_begin is being timed already. */
	if (cpu->spins.depth || cpu->busy ||
	    (type != LOCK_F_SPIN && lock_store__find(NULL, bpf_get_current_pid_tgid(), 0)))
		return LOCK_HIDDEN_NONE;
	return type;
}

__noinline int lock_hidden__record(struct lock_key *key)
{
	struct profile_event event = {
		.ns				= lock_config.hidden_ns,
		.part_ns[LOCK_PART_SPIN]	= lock_config.hidden_ns,
		.part_ns[LOCK_PART_HIDDEN]	= lock_config.hidden_ns,
	};
	__u32 generation = profile_generation();

	if (!key)
		return 0;

	if (lock_config.whole_rows)
		lock_key__record(key, generation, PROFILE_NO_CONTEXT, &event);
	if (lock_config.share_rows) {
		lock_owner__set_key(key, NULL, 0);
		lock_key__record(key, generation, PROFILE_NO_CONTEXT, &event);
	}
	return 0;
}

static __always_inline void lock_hidden__sample(void *ctx, struct task_struct *task)
{
	struct lock_unwind walk = {
		.context	= LOCK_CONTEXT_SAMPLE,
		.trim	= lock_config.lock_text[0].size != 0,
		.want	= lock_config.depth,
	};
	struct lock_key key = {};
	int type;

	type = lock_hidden__type(profile_stack__unwind(ctx, LOCK_CONTEXT_SAMPLE,
						       LOCK_HIDDEN_FRAMES, 0));
	if (type < 0 || !lock_waiter__selected(task, type))
		return;

	lock_waiter__describe(ctx, task, type, false, LOCK_CONTEXT_SAMPLE, &key);
	if (lock_config.depth) {
		lock_unwind__scan(&walk, 0, profile_stack__unwind(ctx, LOCK_CONTEXT_SAMPLE,
								  profile_stack__room(), 0));
		lock_unwind__save(&walk, LOCK_CONTEXT_SAMPLE, &key);
	}
	lock_hidden__record(&key);
}

#endif /* UTIL_BPF_SKEL_LOCK_HIDDEN_BPF_H */
