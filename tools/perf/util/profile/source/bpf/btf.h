/* SPDX-License-Identifier: GPL-2.0 */
/* What the running kernel's BTF tells. */
#ifndef PERF_UTIL_PROFILE_SOURCE_BPF_BTF_H
#define PERF_UTIL_PROFILE_SOURCE_BPF_BTF_H

#include <stdbool.h>

struct profile_config;

/* Does the struct @name have @member? */
bool profile_bpf__has_member(const char *name, const char *member);
/* Set preempt_offset and interrupt_bits, if the preempt count is a per-CPU variable in BTF. */
void profile_bpf__find_preempt_count(struct profile_config *config);

#endif /* PERF_UTIL_PROFILE_SOURCE_BPF_BTF_H */
