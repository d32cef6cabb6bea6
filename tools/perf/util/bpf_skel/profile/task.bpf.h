/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* A task's name, and its ids as perf's PID namespace sees them. */
#ifndef UTIL_BPF_SKEL_PROFILE_TASK_BPF_H
#define UTIL_BPF_SKEL_PROFILE_TASK_BPF_H

#include "base.bpf.h"

#define PROFILE_MAX_PID_LEVEL	32
/* A stack is a whole number of these. */
#define PROFILE_MIN_PAGE_SIZE	4096

/* From the start of a task's stack to its saved user registers; 0 until it is needed */
__u64 profile_stack_size;

__noinline int profile_task__tid_in_ns(__u64 task)
{
	struct pid___profile *pid;
	unsigned int level;

	pid = profile_read((struct task_struct___profile *)task, thread_pid);
	level = profile_read(pid, level);

	for (unsigned int i = 1; i <= PROFILE_MAX_PID_LEVEL && i <= level; i++) {
		struct upid___profile *upid = (void *)&pid->numbers[0] +
					      i * bpf_core_type_size(struct upid___profile);
		typeof(upid->ns) ns = profile_read(upid, ns);

		if (profile_read(ns, ns.inum) == profile_config.pid_ns)
			return profile_read(upid, nr);
	}
	return -1;
}

/* The tid of the task at @task, which may be a stale pointer; -1 outside the namespace. */
static __always_inline int profile_task__tid_at(__u64 task)
{
	return profile_config.pid_ns ? profile_task__tid_in_ns(task) :
				       profile_read((struct task_struct *)task, pid);
}

static __always_inline void profile_task__comm_at(__u64 task, __u64 *comm)
{
	__u64 at = task + bpf_core_field_offset(((struct task_struct *)0)->comm);

	comm[0] = profile_read_word(at);
	comm[1] = profile_read_word(at + sizeof(__u64));
}

/* A kernel for one CPU has no on_cpu. */
static __always_inline bool profile_task__on_cpu(const void *task)
{
	const struct task_struct___profile *members = task;

	if (!bpf_core_field_exists(members->on_cpu))
		return (__u64)task == bpf_get_current_task();
	return BPF_CORE_READ_BITFIELD_PROBED(members, on_cpu);
}

/* The address in a typed pointer.  Once it has been negated, the verifier takes it for a number. */
static __always_inline __u64 profile_address(const void *pointer)
{
	__u64 addr = (__u64)pointer;

	asm("%0 = -%0; %0 = -%0" : "+r"(addr));
	return addr;
}

/* In the functions below, @task is a pointer whose type the verifier knows. */
static __always_inline int profile_task__tid(struct task_struct *task)
{
	return profile_config.pid_ns ? profile_task__tid_in_ns(profile_address(task)) : task->pid;
}

static __always_inline struct task_struct *profile_task__leader(struct task_struct *task)
{
	return ((struct task_struct___profile *)task)->group_leader;
}

static __always_inline int profile_task__pid(struct task_struct *task)
{
	return profile_config.pid_ns ? profile_task__tid(profile_task__leader(task)) : task->tgid;
}

/*
 * Is the CPU in an interrupt, on top of the current @task?  Interrupts have stacks
 * of their own, so then @ctx_addr, the address of the program's arguments, is not
 * on the task's stack.  On x86 a hard interrupt from user mode stays on the task's
 * stack, and is missed.
 */
static __always_inline bool profile_task__interrupted(struct task_struct *task, __u64 ctx_addr)
{
	__u64 stack = (__u64)((struct task_struct___profile *)task)->stack;

	if (!profile_stack_size)
		profile_stack_size = profile_address((void *)bpf_task_pt_regs(task)) - stack;
	return ctx_addr - stack > profile_stack_size;
}

/* Copy the 16 bytes of the name.  What follows its NUL means nothing. */
static __always_inline void profile_task__comm(struct task_struct *task, __u64 *comm)
{
	comm[0] = *(__u64 *)&task->comm[0];
	comm[1] = *(__u64 *)&task->comm[8];
	/* Older verifiers refuse a load that the compiler has merged with one from a map. */
	barrier();
}

#endif /* UTIL_BPF_SKEL_PROFILE_TASK_BPF_H */
