// SPDX-License-Identifier: GPL-2.0
/* util/profile/compat.h for Linux 6.12 and its successors.  util/Build probes for each API. */
#include <elf.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/header.h"
#include "util/machine.h"
#include "util/mmap.h"
#include "util/profile/compat.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/symbol.h"

static int compat_tool__sample(const struct perf_tool *tool, union perf_event *event __maybe_unused,
			       struct perf_sample *sample,
#ifdef HAVE_SAMPLE_STUB_EVSEL
			       struct evsel *evsel,
#endif
			       struct machine *machine __maybe_unused)
{
	struct compat_tool *compat = container_of(tool, struct compat_tool, tool);
#ifndef HAVE_SAMPLE_STUB_EVSEL
	struct evsel *evsel = sample->evsel;
#endif

	return compat->sample(compat, evsel, sample);
}

/* Some trees fail on the empty feature that ends a pipe's header, and on those of a newer perf. */
#ifdef HAVE_FEATURE_TOOL
static int compat_tool__feature(const struct perf_tool *tool, struct perf_session *session,
				union perf_event *event)
{
	return perf_event__process_feature(tool, session, event);
}
#else
static int compat_tool__feature(struct perf_session *session, union perf_event *event)
{
	if (event->feat.feat_id >= HEADER_LAST_FEATURE || event->header.size <= sizeof(event->feat))
		return 0;
	return perf_event__process_feature(session, event);
}
#endif

void compat_tool__init(struct compat_tool *tool)
{
	perf_tool__init(&tool->tool, /*ordered_events=*/true);
	tool->tool.sample = compat_tool__sample;
	tool->tool.feature = compat_tool__feature;
	tool->tool.attr = perf_event__process_attr;
	tool->tool.event_update = perf_event__process_event_update;
	tool->tool.id_index = perf_event__process_id_index;
	tool->tool.build_id = perf_event__process_build_id;
#ifdef HAVE_LIBTRACEEVENT
	tool->tool.tracing_data = perf_event__process_tracing_data;
#endif
}

struct tep_event *compat__tp_format(struct evsel *evsel __maybe_unused)
{
#ifndef HAVE_LIBTRACEEVENT
	return NULL;
#elif defined(HAVE_EVSEL_TP_FORMAT)
	return evsel__tp_format(evsel);
#else
	return evsel->tp_format;
#endif
}

struct machine *compat__machine_new_host(struct perf_env *env __maybe_unused)
{
#ifdef HAVE_HOST_ENV
	return machine__new_host(env);
#else
	return machine__new_host();
#endif
}

bool compat_symbol__is_function(const struct symbol *sym)
{
#ifdef HAVE_SYMBOL_TYPE
	return symbol__type(sym) == STT_FUNC;
#else
	return sym->type == STT_FUNC;
#endif
}

bool compat_symbol__is_variable(const struct symbol *sym)
{
#ifdef HAVE_SYMBOL_TYPE
	return symbol__type(sym) == STT_OBJECT;
#else
	return sym->type == STT_OBJECT;
#endif
}

void compat__sample_init(struct perf_sample *sample)
{
#ifdef HAVE_SAMPLE_INIT
	perf_sample__init(sample, /*all=*/true);
#else
	memset(sample, 0, sizeof(*sample));
#endif
}

void compat__sample_exit(struct perf_sample *sample __maybe_unused)
{
#ifdef HAVE_SAMPLE_INIT
	perf_sample__exit(sample);
#endif
}

void compat_evlist__delete(struct evlist *evlist)
{
#ifdef HAVE_EVLIST_PUT
	evlist__put(evlist);
#else
	evlist__delete(evlist);
#endif
}

#ifdef HAVE_EVLIST_ACCESSORS
pid_t compat_evlist__workload_pid(struct evlist *evlist)
{
	return evlist__workload_pid(evlist);
}

int compat_evlist__map(struct evlist *evlist, unsigned int pages)
{
	return evlist__do_mmap(evlist, pages);
}

struct mmap *compat_evlist__ring(struct evlist *evlist, int index)
{
	return index < evlist__core(evlist)->nr_mmaps ? &evlist__mmap(evlist)[index] : NULL;
}
#else
pid_t compat_evlist__workload_pid(struct evlist *evlist)
{
	return evlist->workload.pid;
}

int compat_evlist__map(struct evlist *evlist, unsigned int pages)
{
	return evlist__mmap(evlist, pages);
}

struct mmap *compat_evlist__ring(struct evlist *evlist, int index)
{
	return index < evlist->core.nr_mmaps ? &evlist->mmap[index] : NULL;
}
#endif
