/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* Whether the current task is only a bystander of an interrupt. */
#ifndef UTIL_BPF_SKEL_PROFILE_INTERRUPT_BPF_H
#define UTIL_BPF_SKEL_PROFILE_INTERRUPT_BPF_H

#include "task.bpf.h"

struct pcpu_hot___profile {
	int preempt_count;
} __core;

/*
 * Is the CPU in a hard interrupt or serving a softirq?  On x86 the stack does not
 * tell: an interrupt from user mode stays on the task's, and goes on to deliver
 * the task's signals there.  So ask the preempt count, as a recorded event does.
 */
static __always_inline bool profile_task__in_interrupt(struct task_struct *task, void *ctx)
{
	struct task_struct___profile *current = (void *)task;
	__u32 count;
	__u64 addr;

	if (!profile_config.interrupt_bits)
		return profile_task__interrupted(task, profile_address(ctx));

	addr = profile_address(current->se.cfs_rq->rq) + profile_config.preempt_offset;
	if (bpf_core_field_exists(struct pcpu_hot___profile, preempt_count))
		addr += bpf_core_field_offset(struct pcpu_hot___profile, preempt_count);
	/* Only x86 has such a variable, so the count is in the word's low half. */
	count = profile_read_word(addr);

	/* PREEMPT_RT keeps the softirq count in the task. */
	if (bpf_core_field_exists(current->softirq_disable_cnt))
		count |= current->softirq_disable_cnt;
	return count & profile_config.interrupt_bits;
}

#endif /* UTIL_BPF_SKEL_PROFILE_INTERRUPT_BPF_H */
