/* SPDX-License-Identifier: GPL-2.0 */
/* Which of the programs of kwork_trace.bpf.c a trace needs. */
#ifndef PERF_UTIL_KWORK_BPF_PROGRAMS_H
#define PERF_UTIL_KWORK_BPF_PROGRAMS_H

#include <stdbool.h>
#include <linux/types.h>

struct bpf_object;
struct kwork_config;

/* The mask of the events that the running kernel has, as far as @classes need them. */
u64 kwork_programs__available(struct bpf_object *obj, u32 classes);
/* The events that @config needs.  @throttled: the time behind max_active is measured. */
u64 kwork_programs__events(const struct kwork_config *config, bool throttled);
/* Load the programs of @events, and no others. */
void kwork_programs__select(struct bpf_object *obj, u64 events);

#endif /* PERF_UTIL_KWORK_BPF_PROGRAMS_H */
