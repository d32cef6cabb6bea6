/* SPDX-License-Identifier: GPL-2.0 */
/* What the running kernel's BTF tells. */
#ifndef PERF_UTIL_PROFILE_SOURCE_BPF_BTF_H
#define PERF_UTIL_PROFILE_SOURCE_BPF_BTF_H

#include <stdbool.h>
#include <linux/types.h>

struct btf;
struct profile_config;

/* The kernel's BTF, or NULL.  It is parsed once, and kept until profile_bpf__drop_btf(). */
struct btf *profile_bpf__btf(void);
void profile_bpf__drop_btf(void);

/* Whether the kernel has the tracepoint @name ("contended_release"), tracefs or not. */
bool profile_bpf__has_tracepoint(const char *name);
/* The value of profile_config.word_type */
u32 profile_bpf__word_type(void);
/* Does the struct @name have @member? */
bool profile_bpf__has_member(const char *name, const char *member);
/* Set preempt_offset and interrupt_bits, if the preempt count is a per-CPU variable in BTF. */
void profile_bpf__find_preempt_count(struct profile_config *config);

#endif /* PERF_UTIL_PROFILE_SOURCE_BPF_BTF_H */
