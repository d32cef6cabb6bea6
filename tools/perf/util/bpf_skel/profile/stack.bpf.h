/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* Stacks from the kernel's unwinder, interned under an id.  The id 0 means "no stack". */
#ifndef UTIL_BPF_SKEL_PROFILE_STACK_BPF_H
#define UTIL_BPF_SKEL_PROFILE_STACK_BPF_H

#include "interned.bpf.h"
#include "sizes.bpf.h"
#include "task.bpf.h"

struct profile_trace {
	/* Twice the size, so that the verifier accepts any start with any length */
	__u64	ip[2 * PROFILE_TRACE_MAX];
};

PROFILE_PERCPU_ARRAY(profile_traces, struct profile_trace, PROFILE_CONTEXTS);

/* The scratch space of @context, or NULL if stacks are off. */
static __always_inline struct profile_trace *profile_trace(__u32 context)
{
	return profile_config.max_stack ? profile_at(&profile_traces, context) : NULL;
}

static __always_inline __u32 profile_stack__room(void)
{
	return profile_config.max_stack + PROFILE_TRACE_LEAD;
}

/* The id of *@nr frames.  The count is in memory, so that the verifier merges the loop's states. */
static __always_inline __u64 profile_stack__id(__u64 hash, const __u64 *ip, __u64 *nr)
{
	for (__u32 i = 0; i < profile_stack__room() && i < PEEK(*nr); i++)
		hash = profile_mix(hash, ip[i]);
	return hash | 1;
}

/* Store @nr frames of the trace of @context, beginning with @first, and return their id. */
__noinline int profile_stack__store(__u32 context, __u64 first, __u64 nr, __u64 *id)
{
	struct profile_trace *trace = profile_trace(context);
	__u64 hash, *ip;

	if (!trace || !id || !nr || nr > profile_stack__room())
		return 0;

	ip = trace->ip + first % PROFILE_TRACE_MAX;
	*id = nr;
	hash = profile_stack__id(0x737461636bULL, ip, id);
	*id = profile_interned__save(hash, ip, PEEK(*id) * sizeof(*ip));
	return 0;
}

static __always_inline __u64 profile_stack__save(__u32 context, __u64 first, __s64 nr)
{
	__u64 id = 0;

	if (nr > 0)
		profile_stack__store(context, first, nr, &id);
	return id;
}

/* Fill the trace of @context with up to @depth frames, and return their number. */
static __always_inline __u32 profile_stack__unwind(void *ctx, __u32 context, __u32 depth,
						   __u64 flags)
{
	struct profile_trace *trace = profile_trace(context);
	long size = trace ? bpf_get_stack(ctx, trace->ip, depth * sizeof(__u64), flags) : 0;

	return size > 0 ? (__u64)size / sizeof(__u64) : 0;
}

/* The current kernel stack, with the frames of BPF on top; user space takes them off. */
static __always_inline __u64 profile_stack__kernel(void *ctx, __u32 context)
{
	return profile_stack__save(context, 0,
				   profile_stack__unwind(ctx, context, profile_stack__room(), 0));
}

/*
 * Intern the user stack in the trace of @context.  *@id is the number of frames on
 * entry, and the id on return.  The time is stored after the frames, for user space
 * to pick the mappings by.  An address means something else after exec() and in the
 * next process with this pid, so those get another id.  So does each interval, to
 * keep the time recent.
 */
__noinline int profile_stack__store_user(__u32 context, __u64 *id)
{
	struct task_struct___profile *task = (void *)bpf_get_current_task_btf();
	struct profile_trace *trace = profile_trace(context);
	struct task_struct___profile *leader;
	__u64 hash;

	if (!trace || !id)
		return 0;

	hash = profile_mix(PEEK(profile_control.generation), task->self_exec_id << 32);
	leader = (void *)task->group_leader;
	hash = profile_mix(hash, leader->start_time);
	hash = profile_stack__id(hash, trace->ip, id);
	if (!profile_interned__known(hash)) {
		trace->ip[PEEK(*id) % PROFILE_TRACE_MAX] = bpf_ktime_get_ns();
		hash = profile_interned__save(hash, trace->ip, (PEEK(*id) + 1) * sizeof(__u64));
	}
	*id = hash;
	return 0;
}

static __always_inline __u64 profile_stack__user(void *ctx, __u32 context)
{
	__u64 id = profile_stack__unwind(ctx, context, profile_config.max_stack, BPF_F_USER_STACK);

	if (id)
		profile_stack__store_user(context, &id);
	return id;
}

/*
 * The stack of another task.  Some unwinders walk that of a running task from
 * its last context switch, with a result that looks valid and is wrong.
 */
static __always_inline __u64 profile_stack__of_task(struct task_struct *task, __u32 context)
{
	struct profile_trace *trace = profile_trace(context);
	long size;

	if (!trace || profile_task__on_cpu(task))
		return 0;

	size = bpf_get_task_stack(task, trace->ip, profile_config.max_stack * sizeof(__u64), 0);
	if (size <= 0 || profile_task__on_cpu(task))
		return 0;

	return profile_stack__save(context, 0, (__u64)size / sizeof(__u64));
}

#endif /* UTIL_BPF_SKEL_PROFILE_STACK_BPF_H */
