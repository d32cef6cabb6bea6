// SPDX-License-Identifier: GPL-2.0
/* The callbacks that every reading of perf.data needs, with the arguments of an older perf. */
#include <linux/kernel.h>
#include "util/event.h"
#include "util/header.h"
#include "util/profile/source/data/tool.h"
#include "util/sample.h"
#include "util/session.h"

static int data_tool__sample(const struct perf_tool *tool, union perf_event *event __maybe_unused,
			     struct perf_sample *sample,
#ifdef HAVE_SAMPLE_STUB_EVSEL
			     struct evsel *evsel,
#endif
			     struct machine *machine __maybe_unused)
{
	struct data_tool *data = container_of(tool, struct data_tool, tool);
#ifndef HAVE_SAMPLE_STUB_EVSEL
	struct evsel *evsel = sample->evsel;
#endif

	return data->sample(data, evsel, sample);
}

/* Some trees fail on the empty feature that ends a pipe's header, and on those of a newer perf. */
#ifdef HAVE_FEATURE_TOOL
#define data_tool__feature	perf_event__process_feature
#else
static int data_tool__feature(struct perf_session *session, union perf_event *event)
{
	if (event->feat.feat_id >= HEADER_LAST_FEATURE || event->header.size <= sizeof(event->feat))
		return 0;
	return perf_event__process_feature(session, event);
}
#endif

void data_tool__init(struct data_tool *tool)
{
	perf_tool__init(&tool->tool, /*ordered_events=*/true);
	tool->tool.sample = data_tool__sample;
	tool->tool.feature = data_tool__feature;
	tool->tool.attr = perf_event__process_attr;
	tool->tool.event_update = perf_event__process_event_update;
	tool->tool.id_index = perf_event__process_id_index;
	tool->tool.build_id = perf_event__process_build_id;
	tool->tool.tracing_data = perf_event__process_tracing_data;
}
