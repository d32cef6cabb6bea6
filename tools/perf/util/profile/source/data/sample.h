/* SPDX-License-Identifier: GPL-2.0 */
/* A tracepoint sample of perf.data, with the fields that a command has asked for. */
#ifndef PERF_UTIL_PROFILE_SOURCE_DATA_SAMPLE_H
#define PERF_UTIL_PROFILE_SOURCE_DATA_SAMPLE_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

#define DATA_MAX_FIELDS	4

struct data_binding;
struct evsel;
struct perf_sample;
struct tep_format_field;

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

/* Copy the text field number @field into @buf, and return that. */
const char *data_sample__text(const struct data_sample *sample, unsigned int field,
			      char *buf, size_t size);
/* Store up to @max frames, innermost first, and return how many. */
unsigned int data_sample__kernel_stack(const struct data_sample *sample, u64 *ips,
				       unsigned int max);
unsigned int data_sample__user_stack(const struct data_sample *sample, u64 *ips,
				     unsigned int max);

/* For reader.c: where one perf.data file has the fields of one event in its raw samples. */
struct data_binding {
	const struct data_event	*event;
	struct evsel		*evsel;	/* NULL if it was not recorded */
	struct tep_format_field	*fields[DATA_MAX_FIELDS];
	struct tep_format_field	*flags;
	struct tep_format_field	*pid;
	u32			min_size;
	bool			ignored;	/* only the time of its samples counts */
};

int data_binding__init(struct data_binding *binding, const struct data_event *event,
		       struct evsel *evsel, const char *path);

/* Returns false if @raw is too short for its format. */
bool data_sample__init(struct data_sample *sample, const struct data_binding *binding,
		       struct perf_sample *raw);

#endif /* PERF_UTIL_PROFILE_SOURCE_DATA_SAMPLE_H */
