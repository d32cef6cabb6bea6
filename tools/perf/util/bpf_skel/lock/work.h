/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* The word for --group-by work: 0, a work function's address, or one of these plus a number. */
#ifndef UTIL_BPF_SKEL_LOCK_WORK_H
#define UTIL_BPF_SKEL_LOCK_WORK_H

#define LOCK_WORK_SOFTIRQ	(1ULL << 32)
#define LOCK_WORK_IRQ		(2ULL << 32)

#endif /* UTIL_BPF_SKEL_LOCK_WORK_H */
