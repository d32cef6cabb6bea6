/* SPDX-License-Identifier: GPL-2.0 */
/* Reading tracepoint samples from perf.data, a file or a pipe, in the order of time. */
#ifndef PERF_UTIL_COLLECT_REPLAY_H
#define PERF_UTIL_COLLECT_REPLAY_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

#define REPLAY_MAX_FIELDS	4

struct ksyms;
struct perf_sample;
struct profile_run;
struct replay;
struct replay_binding;
struct usyms;

enum replay_context {
	REPLAY_TASK,
	REPLAY_SOFTIRQ,
	REPLAY_HARDIRQ,
	REPLAY_NMI,
};

struct replay_sample {
	unsigned int			event;		/* an index into the client's events */
	u64				time;
	s32				cpu;		/* -1 if not recorded */
	s32				pid;
	s32				tid;
	s32				host_tid;	/* outside any PID namespace; 0 is idle */
	enum replay_context		context;
	u64				field[REPLAY_MAX_FIELDS];	/* 0 for a text */
	const struct replay_binding	*binding;
	struct perf_sample		*raw;
};

struct replay_event {
	const char	*name;				/* "lock:contention_begin" */
	const char	*fields[REPLAY_MAX_FIELDS];	/* "?name" may be absent: it reads as 0 */
	bool		required;
	int		(*handle)(void *data, const struct replay_sample *sample);
};

/* All functions here return 0 or a negative errno, having said why. */
struct replay_client {
	const struct replay_event	*events;
	unsigned int			nr_events;
	const char			*recorder;	/* for advice: "perf lock record" */
	bool				force;
	u64				from_ns;	/* if not 0, ignore samples before ... */
	u64				to_ns;		/* ... and after */
	void				*data;		/* for the callbacks and handlers */
	/* The events are known, and no sample has come yet. */
	int				(*begin)(void *data, struct replay *replay);
	/* Samples are missing here: whatever is open must not be paired with what follows. */
	int				(*lost)(void *data);
	/* After the last sample, while there still are symbols: add what is open. */
	int				(*end)(void *data);
};

/*
 * Read @path for a profile_replayer.  This advances @run, and tells its profile
 * of the origin, lost samples, a cut stream and missing kernel symbols.
 */
int replay__run(const struct replay_client *client, const char *path, struct profile_run *run);

/* From begin() to end().  @event is an index into the client's events. */
bool replay__has(const struct replay *replay, unsigned int event);
bool replay__has_stacks(const struct replay *replay, unsigned int event);
bool replay__has_cgroups(const struct replay *replay, unsigned int event);
/* False after perf record -C, if that left CPUs out. */
bool replay__has_all_cpus(const struct replay *replay, unsigned int event);
struct ksyms *replay__ksyms(struct replay *replay);
struct usyms *replay__usyms(struct replay *replay);

/* A thread's name as of now, or ":TID".  The text lasts until the handler returns. */
const char *replay__comm(struct replay *replay, s32 pid, s32 tid);
/* The path of the sample's cgroup, or NULL. */
const char *replay__cgroup(struct replay *replay, const struct replay_sample *sample);

/* Copy the text field number @field into @buf, and return that. */
const char *replay_sample__text(const struct replay_sample *sample, unsigned int field,
				char *buf, size_t size);
/* Store up to @max frames, innermost first, and return how many. */
unsigned int replay_sample__kernel_stack(const struct replay_sample *sample, u64 *ips,
					 unsigned int max);
unsigned int replay_sample__user_stack(const struct replay_sample *sample, u64 *ips,
				       unsigned int max);

#endif /* PERF_UTIL_COLLECT_REPLAY_H */
