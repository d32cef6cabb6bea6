/* SPDX-License-Identifier: GPL-2.0 */
/* A perf_tool that reads the header of a file or a pipe, and its samples in the order of time. */
#ifndef PERF_UTIL_PROFILE_SOURCE_DATA_TOOL_H
#define PERF_UTIL_PROFILE_SOURCE_DATA_TOOL_H

#include "util/tool.h"

struct evsel;
struct perf_sample;

struct data_tool {
	struct perf_tool tool;
	int (*sample)(struct data_tool *tool, struct evsel *evsel, struct perf_sample *sample);
};

/* The caller sets @tool->sample, and further callbacks in @tool->tool. */
void data_tool__init(struct data_tool *tool);

#endif /* PERF_UTIL_PROFILE_SOURCE_DATA_TOOL_H */
