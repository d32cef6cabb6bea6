/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * The kernel's task and scheduler types, as far as the programs read them.
 * perf's vmlinux.h declares few members, so these are CO-RE flavours: libbpf
 * drops the ___profile and finds each member by name in the running kernel.
 * Order does not matter, and a member that the kernel lacks does no harm as
 * long as bpf_core_field_exists() guards its use.
 */
#ifndef UTIL_BPF_SKEL_PROFILE_KERNEL_BPF_H
#define UTIL_BPF_SKEL_PROFILE_KERNEL_BPF_H

#include "vmlinux.h"

#define __core		__attribute__((preserve_access_index))

struct ns_common___profile {
	unsigned int inum;
} __core;

struct pid_namespace___profile {
	struct ns_common___profile ns;
} __core;

struct upid___profile {
	int nr;
	struct pid_namespace___profile *ns;
} __core;

struct pid___profile {
	unsigned int level;
	struct upid___profile numbers[1];
} __core;

struct rq___profile {
	__u64 clock;
	__u64 clock_task;
} __core;

struct cfs_rq___profile {
	struct rq___profile *rq;
} __core;

struct sched_entity___profile {
	__u64 exec_start;
	__u64 sum_exec_runtime;
	struct cfs_rq___profile *cfs_rq;
} __core;

struct rt_mutex_waiter___profile {
	void *lock;
} __core;

struct task_struct___profile {
	struct {
		__u32 cpu;
	} __core thread_info;
	unsigned int __state;
	void *stack;
	unsigned int flags;
	int on_cpu;
	struct sched_entity___profile se;
	int exit_state;
	struct task_struct *group_leader;
	struct pid___profile *thread_pid;
	void *worker_private;
	unsigned long nvcsw;
	unsigned long nivcsw;
	__u64 start_time;
	__u64 self_exec_id;
	struct rt_mutex_waiter___profile *pi_blocked_on;
	void *blocked_on;
	unsigned long blocker;
	int softirq_disable_cnt;		/* PREEMPT_RT */
	struct {
		unsigned long sp;		/* x86 */
		struct {
			unsigned long sp;
		} __core cpu_context;		/* arm64 */
	} __core thread;
} __core;

#endif /* UTIL_BPF_SKEL_PROFILE_KERNEL_BPF_H */
