/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* The program that samples of the CPU clock run. */
#ifndef UTIL_BPF_SKEL_LOCK_SAMPLE_BPF_H
#define UTIL_BPF_SKEL_LOCK_SAMPLE_BPF_H

#include "hidden.bpf.h"
#include "owner/stack.bpf.h"

SEC("perf_event")
int lock_sample(void *ctx)
{
	struct task_struct *task = bpf_get_current_task_btf();

	if (!profile_control.enabled)
		return 0;

	if (lock_config.by_owner_stack || lock_config.by_owner_ustack)
		lock_holder__sample(ctx, task);
	if (lock_config.hidden_ns)
		lock_hidden__sample(ctx, task);
	return 0;
}

#endif /* UTIL_BPF_SKEL_LOCK_SAMPLE_BPF_H */
