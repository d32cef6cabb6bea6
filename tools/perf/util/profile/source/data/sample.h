/* SPDX-License-Identifier: GPL-2.0 */
/* From perf's samples to data_samples; private to replay.c. */
#ifndef PERF_UTIL_PROFILE_SOURCE_DATA_SAMPLE_H
#define PERF_UTIL_PROFILE_SOURCE_DATA_SAMPLE_H

#include "util/profile/source/data/reader.h"

struct evsel;
struct tep_format_field;

/* Where one recording keeps the fields of one event. */
struct data_binding {
	const struct data_event	*event;
	struct evsel			*evsel;		/* NULL if it was not recorded */
	struct tep_format_field		*fields[DATA_MAX_FIELDS];
	struct tep_format_field		*flags;
	struct tep_format_field		*pid;
	u32				min_size;
};

int data_binding__init(struct data_binding *binding, const struct data_event *event,
		       struct evsel *evsel, const char *path);

/* Returns false if @raw is too short for its format. */
bool data_sample__init(struct data_sample *sample, const struct data_binding *binding,
		       struct perf_sample *raw);

#endif /* PERF_UTIL_PROFILE_SOURCE_DATA_SAMPLE_H */
