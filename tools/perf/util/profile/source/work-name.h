/* SPDX-License-Identifier: GPL-2.0 */
/* What interrupt handlers, softirqs and work items are called. */
#ifndef PERF_UTIL_PROFILE_SOURCE_WORK_NAME_H
#define PERF_UTIL_PROFILE_SOURCE_WORK_NAME_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

#define WORK_NAME_LEN	256

struct ksyms;

/* "NET_RX"; "flush_to_ldisc"; "eth0:36" or "eth0:36 (IRQ_NONE)".  Each returns @buf. */
const char *work_name__softirq(u32 vector, char *buf, size_t size);
const char *work_name__function(struct ksyms *ksyms, u64 func, char *buf, size_t size);
const char *work_name__irq(const char *handler, u32 irq, bool unhandled, char *buf, size_t size);

/* The vector of the softirq called @name, or -1. */
int work_name__vector(const char *name);

#endif /* PERF_UTIL_PROFILE_SOURCE_WORK_NAME_H */
