/* SPDX-License-Identifier: GPL-2.0 */
/* The calls into perf that change often, in one file, so that a backport replaces only this. */
#ifndef PERF_UTIL_PROFILE_COMPAT_H
#define PERF_UTIL_PROFILE_COMPAT_H

#include <elf.h>
#include <linux/kernel.h>
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/header.h"
#include "util/machine.h"
#include "util/mmap.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/symbol.h"
#include "util/tool.h"

/* A perf_tool whose sample callback is handed the sample's event. */
struct compat_tool {
	struct perf_tool tool;
	int (*sample)(struct compat_tool *tool, struct evsel *evsel, struct perf_sample *sample);
};

static inline int compat_tool__sample(const struct perf_tool *tool,
				      union perf_event *event __maybe_unused,
				      struct perf_sample *sample,
				      struct machine *machine __maybe_unused)
{
	struct compat_tool *compat = container_of(tool, struct compat_tool, tool);

	return compat->sample(compat, sample->evsel, sample);
}

/* Set up @tool->tool to order events, to read a pipe's header, and to call @tool->sample. */
static inline void compat_tool__init(struct compat_tool *tool)
{
	perf_tool__init(&tool->tool, /*ordered_events=*/true);
	tool->tool.sample = compat_tool__sample;
	tool->tool.feature = perf_event__process_feature;
	tool->tool.attr = perf_event__process_attr;
	tool->tool.event_update = perf_event__process_event_update;
	tool->tool.id_index = perf_event__process_id_index;
	tool->tool.build_id = perf_event__process_build_id;
#ifdef HAVE_LIBTRACEEVENT
	tool->tool.tracing_data = perf_event__process_tracing_data;
#endif
}

#define compat__tp_format(evsel)		evsel__tp_format(evsel)
#define compat__machine_new_host(env)		machine__new_host(env)
#define compat_symbol__is_function(sym)		(symbol__type(sym) == STT_FUNC)
#define compat_symbol__is_variable(sym)		(symbol__type(sym) == STT_OBJECT)
/* Have mappings that are read from /proc identified by their inode, not their build id. */
#define compat__synthesize_inodes()		(symbol_conf.no_buildid_mmap2 = true)
#define compat__sample_init(sample)		perf_sample__init(sample, /*all=*/true)
#define compat__sample_exit(sample)		perf_sample__exit(sample)
#define compat_evlist__delete(evlist)		evlist__put(evlist)
#define compat_evlist__workload_pid(evlist)	evlist__workload_pid(evlist)
#define compat_evlist__map(evlist, pages)	evlist__do_mmap(evlist, pages)

/* The ring buffer number @index, or NULL past the last. */
static inline struct mmap *compat_evlist__ring(struct evlist *evlist, int index)
{
	return index < evlist__core(evlist)->nr_mmaps ? &evlist__mmap(evlist)[index] : NULL;
}

#endif /* PERF_UTIL_PROFILE_COMPAT_H */
