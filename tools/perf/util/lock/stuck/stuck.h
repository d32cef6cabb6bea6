/* SPDX-License-Identifier: GPL-2.0 */
/* perf lock contention --stuck: who still waits when the trace ends, and for whom. */
#ifndef PERF_UTIL_LOCK_STUCK_STUCK_H
#define PERF_UTIL_LOCK_STUCK_STUCK_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

struct ksyms;
struct lock_name;
struct lock_name_config;
struct lock_stuck_task;
struct profile;

/* A wait that the trace saw begin, but not end.  Ids are those of perf's PID namespace. */
struct lock_stuck_wait {
	u64		addr;
	u32		flags;		/* of lock:contention_begin */
	s32		tid;
	s32		owner_tid;	/* -1 if not known; used where the lock names no owner */
	u64		start_ns;
	const char	*comm;		/* may be NULL; used if the task is gone */
	const struct lock_name *name;
	const u64	*stack;		/* from the caller outwards; used if the task runs */
	unsigned int	nr_frames;
};

/* A wait that was found by looking at its task. */
struct lock_stuck_query {
	u64		addr;		/* 0 if the lock is not known */
	u32		flags;
	u32		type;		/* enum lock_wait_type */
	/* Set if it is not for a kernel lock; @addr and @flags are then 0. */
	const struct lock_stuck_task *blocked;
	s32		tid, pid;	/* in perf's PID namespace */
	s32		host_tid, host_pid;
	u32		cpu;		/* where it last ran */
	u64		task;		/* the address of its task_struct */
	const u64	*stack;		/* from the caller outwards */
	unsigned int	nr_frames;
};

struct lock_stuck_input {
	const struct lock_stuck_wait	*waits;		/* of nested waits, the oldest is listed */
	size_t				nr_waits;
	/* @waits has every selected wait that began in the trace and is open: none was lost. */
	bool				complete;
	u64				start_ns;	/* of the whole trace, on CLOCK_MONOTONIC */
	u64				end_ns;
	struct ksyms			*ksyms;
	const struct lock_name_config	*layout;	/* which addresses are safe to read */
	unsigned int			max_stack;	/* frames to show; 0 for the default */

	/* How many frames at the start of @ips belong to the locking code. */
	unsigned int (*lock_frames)(struct ksyms *ksyms, const u64 *ips, unsigned int nr);
	/* The name of a type of wait, such as "rwsem:W". */
	const char *(*type_name)(u32 type);
	/* Do the target and the filters select it?  Owners of selected waits are listed anyway. */
	bool (*selects)(void *data, const struct lock_stuck_query *query);
	/* Fill in @name, which comes zeroed.  Not called for an unknown kernel lock. */
	void (*name)(void *data, const struct lock_stuck_query *query, struct lock_name *name);
	void				*data;
};

/*
 * Look at all tasks, and add the lists "stuck" and "deadlocks" to @profile.  Call it soon
 * after tracing has stopped.  Returns 0 or a negative errno, having said why.
 */
int lock_stuck__report(struct profile *profile, const struct lock_stuck_input *input);

#endif /* PERF_UTIL_LOCK_STUCK_STUCK_H */
