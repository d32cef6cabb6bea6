/* SPDX-License-Identifier: GPL-2.0 */
/* The frames that tracing itself puts on top of a stack; their number varies. */
#ifndef PERF_UTIL_PROFILE_SOURCE_FRAMES_H
#define PERF_UTIL_PROFILE_SOURCE_FRAMES_H

#include <linux/kernel.h>
#include <linux/string.h>
#include "util/profile/source/ksyms.h"

static inline bool profile_frames__is_tracer(const char *function)
{
	static const char *const prefixes[] = {
		"bpf_prog_", "bpf_trace_run", "__bpf_trace_", "perf_trace_", "__traceiter_",
		"trace_",
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (strstarts(function, prefixes[i]))
			return true;
	}
	return false;
}

/* How many of the @nr frames at the start of @ips belong to the tracepoint and to BPF. */
static inline unsigned int profile_frames__of_tracer(struct ksyms *ksyms, const u64 *ips,
						     unsigned int nr)
{
	unsigned int count = 0;

	/* A BPF program may have no symbol, so look past two frames that have none. */
	for (unsigned int i = 0; i < nr && i <= count + 2; i++) {
		const char *function = ksyms__function(ksyms, ips[i]);

		if (function && !profile_frames__is_tracer(function))
			break;
		if (function)
			count = i + 1;
	}
	return count;
}

#endif /* PERF_UTIL_PROFILE_SOURCE_FRAMES_H */
