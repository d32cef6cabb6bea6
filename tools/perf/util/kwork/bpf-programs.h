/* SPDX-License-Identifier: GPL-2.0 */
/* Which of the programs of kwork_trace.bpf.c a trace needs. */
#ifndef PERF_UTIL_KWORK_BPF_PROGRAMS_H
#define PERF_UTIL_KWORK_BPF_PROGRAMS_H

#include <stdbool.h>

struct bpf_object;
struct kwork_config;

/* Set the autoload of the program of each enum kwork_event.  @throttled: measure that time. */
void kwork_programs__select(struct bpf_object *obj, const struct kwork_config *config,
			    bool throttled);

#endif /* PERF_UTIL_KWORK_BPF_PROGRAMS_H */
