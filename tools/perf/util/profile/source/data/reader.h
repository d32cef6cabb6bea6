/* SPDX-License-Identifier: GPL-2.0 */
/* Reading tracepoint samples from perf.data, a file or a pipe, in the order of time. */
#ifndef PERF_UTIL_PROFILE_SOURCE_DATA_READER_H
#define PERF_UTIL_PROFILE_SOURCE_DATA_READER_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>
#include "util/profile/source/data/sample.h"

struct ksyms;
struct profile_run;
struct data_reader;
struct usyms;

/* All functions here return 0 or a negative errno, having said why. */
struct data_client {
	const struct data_event	*events;
	unsigned int		nr_events;
	const char		*recorder;	/* for advice: "perf lock record" */
	bool			force;
	u64			from_ns;	/* if not 0, ignore samples before ... */
	u64			to_ns;		/* ... and after */
	void			*data;		/* for the callbacks and handlers */
	/* The events are known, and no sample has come yet. */
	int			(*begin)(void *data, struct data_reader *reader);
	/* Samples are missing here: whatever is open must not be paired with what follows. */
	int			(*lost)(void *data);
	/* After the last sample, while there still are symbols: add what is open. */
	int			(*end)(void *data);
};

/*
 * Read @path for a profile_data_source.  This advances @run, and tells its profile
 * of the origin, lost samples, a cut stream and missing kernel symbols.
 */
int data_reader__run(const struct data_client *client, const char *path, struct profile_run *run);

/* From begin() to end().  @event is an index into the client's events. */
bool data_reader__has(const struct data_reader *reader, unsigned int event);
bool data_reader__has_stacks(const struct data_reader *reader, unsigned int event);
bool data_reader__has_cgroups(const struct data_reader *reader, unsigned int event);
/* False after perf record -C, if that left CPUs out. */
bool data_reader__has_all_cpus(const struct data_reader *reader, unsigned int event);
/* False if perf record followed a command, processes or threads. */
bool data_reader__has_all_tasks(const struct data_reader *reader, unsigned int event);
struct ksyms *data_reader__ksyms(struct data_reader *reader);
/* From begin(): have the kernel's symbols read while the samples are. */
void data_reader__want_symbols(struct data_reader *reader);
/* From begin(): the handler of @event will have nothing to do, so its samples need no parsing. */
void data_reader__ignore(struct data_reader *reader, unsigned int event);
struct usyms *data_reader__usyms(struct data_reader *reader);

/* A thread's name as of now, or ":TID", padded to PROFILE_COMM_LEN.  The next call replaces it. */
const char *data_reader__comm(struct data_reader *reader, s32 pid, s32 tid);
/* The path of the sample's cgroup, or NULL. */
const char *data_reader__cgroup(struct data_reader *reader, const struct data_sample *sample);

#endif /* PERF_UTIL_PROFILE_SOURCE_DATA_READER_H */
