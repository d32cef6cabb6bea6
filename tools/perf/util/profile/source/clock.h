/* SPDX-License-Identifier: GPL-2.0 */
/* The clock that the BPF programs use, read from user space. */
#ifndef PERF_UTIL_PROFILE_SOURCE_CLOCK_H
#define PERF_UTIL_PROFILE_SOURCE_CLOCK_H

#include <linux/types.h>

/*
 * The time as bpf_ktime_get_ns() has it: CLOCK_MONOTONIC without the offset of
 * perf's time namespace.  Use it for every time that meets one from BPF.
 */
u64 profile_clock__now(void);

#endif /* PERF_UTIL_PROFILE_SOURCE_CLOCK_H */
