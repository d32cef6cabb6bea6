/* SPDX-License-Identifier: GPL-2.0 */
/* Reading tracepoint samples from perf.data, a file or a pipe, in the order of time. */
#ifndef PERF_UTIL_PROFILE_SOURCE_DATA_READER_H
#define PERF_UTIL_PROFILE_SOURCE_DATA_READER_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

#define DATA_MAX_FIELDS	4

struct ksyms;
struct perf_sample;
struct profile_run;
struct data_reader;
struct data_binding;
struct usyms;

enum data_context {
	DATA_TASK,
	DATA_SOFTIRQ,
	DATA_HARDIRQ,
	DATA_NMI,
};

struct data_sample {
	unsigned int			event;		/* an index into the client's events */
	u64				time;
	s32				cpu;		/* -1 if not recorded */
	s32				pid;
	s32				tid;
	s32				host_tid;	/* outside any PID namespace; 0 is idle */
	enum data_context		context;
	u64				field[DATA_MAX_FIELDS];	/* 0 for a text */
	const struct data_binding	*binding;
	struct perf_sample		*raw;
};

struct data_event {
	const char	*name;				/* "lock:contention_begin" */
	const char	*fields[DATA_MAX_FIELDS];	/* "?name" may be absent: it reads as 0 */
	bool		required;
	int		(*handle)(void *data, const struct data_sample *sample);
};

/* All functions here return 0 or a negative errno, having said why. */
struct data_client {
	const struct data_event	*events;
	unsigned int			nr_events;
	const char			*recorder;	/* for advice: "perf lock record" */
	bool				force;
	u64				from_ns;	/* if not 0, ignore samples before ... */
	u64				to_ns;		/* ... and after */
	void				*data;		/* for the callbacks and handlers */
	/* The events are known, and no sample has come yet. */
	int				(*begin)(void *data, struct data_reader *replay);
	/* Samples are missing here: whatever is open must not be paired with what follows. */
	int				(*lost)(void *data);
	/* After the last sample, while there still are symbols: add what is open. */
	int				(*end)(void *data);
};

/*
 * Read @path for a profile_data_source.  This advances @run, and tells its profile
 * of the origin, lost samples, a cut stream and missing kernel symbols.
 */
int data_reader__run(const struct data_client *client, const char *path, struct profile_run *run);

/* From begin() to end().  @event is an index into the client's events. */
bool data_reader__has(const struct data_reader *replay, unsigned int event);
bool data_reader__has_stacks(const struct data_reader *replay, unsigned int event);
bool data_reader__has_cgroups(const struct data_reader *replay, unsigned int event);
/* False after perf record -C, if that left CPUs out. */
bool data_reader__has_all_cpus(const struct data_reader *replay, unsigned int event);
struct ksyms *data_reader__ksyms(struct data_reader *replay);
struct usyms *data_reader__usyms(struct data_reader *replay);

/* A thread's name as of now, or ":TID".  The text lasts until the handler returns. */
const char *data_reader__comm(struct data_reader *replay, s32 pid, s32 tid);
/* The path of the sample's cgroup, or NULL. */
const char *data_reader__cgroup(struct data_reader *replay, const struct data_sample *sample);

/* Copy the text field number @field into @buf, and return that. */
const char *data_sample__text(const struct data_sample *sample, unsigned int field,
			      char *buf, size_t size);
/* Store up to @max frames, innermost first, and return how many. */
unsigned int data_sample__kernel_stack(const struct data_sample *sample, u64 *ips,
				       unsigned int max);
unsigned int data_sample__user_stack(const struct data_sample *sample, u64 *ips,
				     unsigned int max);

#endif /* PERF_UTIL_PROFILE_SOURCE_DATA_READER_H */
