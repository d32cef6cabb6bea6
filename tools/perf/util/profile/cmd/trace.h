/* SPDX-License-Identifier: GPL-2.0 */
/* Tracing the running kernel, until a signal, --duration or the workload's exit ends it. */
#ifndef PERF_UTIL_PROFILE_CMD_TRACE_H
#define PERF_UTIL_PROFILE_CMD_TRACE_H

struct profile_bpf_source;
struct profile_interval;
struct profile_output;
struct profile_plan;

/* @output is where the reports go.  Returns a negative errno, or the workload's exit status. */
int profile__trace(const struct profile_plan *plan, struct profile_bpf_source *source,
		   struct profile_interval *interval, const struct profile_output *output);

#endif /* PERF_UTIL_PROFILE_CMD_TRACE_H */
