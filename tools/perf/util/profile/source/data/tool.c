// SPDX-License-Identifier: GPL-2.0
/* The callbacks that every reading of perf.data needs. */
#include <linux/kernel.h>
#include "util/event.h"
#include "util/header.h"
#include "util/profile/source/data/tool.h"
#include "util/sample.h"
#include "util/session.h"

static int data_tool__sample(const struct perf_tool *tool, union perf_event *event __maybe_unused,
			     struct perf_sample *sample, struct machine *machine __maybe_unused)
{
	struct data_tool *data = container_of(tool, struct data_tool, tool);

	return data->sample(data, sample->evsel, sample);
}

void data_tool__init(struct data_tool *tool)
{
	perf_tool__init(&tool->tool, /*ordered_events=*/true);
	tool->tool.sample = data_tool__sample;
	tool->tool.feature = perf_event__process_feature;
	tool->tool.attr = perf_event__process_attr;
	tool->tool.event_update = perf_event__process_event_update;
	tool->tool.id_index = perf_event__process_id_index;
	tool->tool.build_id = perf_event__process_build_id;
	tool->tool.tracing_data = perf_event__process_tracing_data;
}
