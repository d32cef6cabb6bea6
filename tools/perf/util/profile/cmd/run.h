/* SPDX-License-Identifier: GPL-2.0 */
/* The way from a plan to a printed report. */
#ifndef PERF_UTIL_PROFILE_CMD_RUN_H
#define PERF_UTIL_PROFILE_CMD_RUN_H

#include "util/profile/cmd/plan.h"

/*
 * Fill the table from the source that @plan names, and print it.  @bpf is NULL
 * in a build without BPF.  Returns perf's exit status: the workload's if there
 * is one, and not 0 after any failure.
 */
int profile__run(const struct profile_plan *plan, struct profile_bpf_source *bpf,
		 struct profile_data_source *data);

#endif /* PERF_UTIL_PROFILE_CMD_RUN_H */
