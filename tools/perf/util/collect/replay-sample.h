/* SPDX-License-Identifier: GPL-2.0 */
/* From perf's samples to replay_samples; private to replay.c. */
#ifndef PERF_UTIL_COLLECT_REPLAY_SAMPLE_H
#define PERF_UTIL_COLLECT_REPLAY_SAMPLE_H

#include "util/collect/replay.h"

struct evsel;
struct tep_format_field;

/* Where one recording keeps the fields of one event. */
struct replay_binding {
	const struct replay_event	*event;
	struct evsel			*evsel;		/* NULL if it was not recorded */
	struct tep_format_field		*fields[REPLAY_MAX_FIELDS];
	struct tep_format_field		*flags;
	struct tep_format_field		*pid;
	u32				min_size;
};

int replay_binding__init(struct replay_binding *binding, const struct replay_event *event,
			 struct evsel *evsel, const char *path);

/* Returns false if @raw is too short for its format. */
bool replay_sample__init(struct replay_sample *sample, const struct replay_binding *binding,
			 struct perf_sample *raw);

#endif /* PERF_UTIL_COLLECT_REPLAY_SAMPLE_H */
