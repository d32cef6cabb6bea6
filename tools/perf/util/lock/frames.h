/* SPDX-License-Identifier: GPL-2.0 */
/* Which frames of a kernel stack are the locking code's, and which is its caller. */
#ifndef PERF_UTIL_LOCK_FRAMES_H
#define PERF_UTIL_LOCK_FRAMES_H

#include <stdbool.h>
#include <linux/types.h>

struct ksyms;
struct strlist;

/* What a function of the locking code does */
enum lock_role {
	LOCK_ROLE_NONE,
	LOCK_ROLE_OTHER,
	LOCK_ROLE_SPINS,		/* only its caller tells for which lock */
	LOCK_ROLE_SPINS_FOR_RWSEM,
	LOCK_ROLE_SPINS_FOR_SPINLOCK,
};

/* The role of @function by its name.  Most of the locking code is known by its section instead. */
enum lock_role lock_frames__role(const char *function);

/*
 * How many frames of a waiter's raw stack come before the locking code, as the BPF
 * programs count them.  If no locking code is in sight, the frames of the tracepoint and
 * BPF.
 */
unsigned int lock_frames__before_locking(struct ksyms *ksyms, const u64 *ips, unsigned int nr);

/* How many frames at the start of @ips are the locking code's; never all of them. */
unsigned int lock_frames__of_locking(struct ksyms *ksyms, const u64 *ips, unsigned int nr);

/* Does the name of any frame contain one of @words? */
bool lock_frames__match(struct ksyms *ksyms, const u64 *ips, unsigned int nr,
			struct strlist *words);
/* Fail with a message if one of @words is part of no kernel function's name. */
int lock_frames__check_words(struct ksyms *ksyms, struct strlist *words);

#endif /* PERF_UTIL_LOCK_FRAMES_H */
