/* SPDX-License-Identifier: GPL-2.0 */
/* Stands in for util/profile/compat.h in trees older than mainline; see util/profile-compat.c. */
#ifndef PERF_UTIL_PROFILE_COMPAT_H
#define PERF_UTIL_PROFILE_COMPAT_H

#include <sys/types.h>
#include "util/tool.h"

struct evlist;
struct evsel;
struct machine;
struct mmap;
struct perf_env;
struct perf_sample;
struct symbol;
struct tep_event;

/* A perf_tool whose sample callback has the same arguments everywhere. */
struct compat_tool {
	struct perf_tool tool;
	int (*sample)(struct compat_tool *tool, struct evsel *evsel, struct perf_sample *sample);
};

/* Set up @tool->tool for ordered events and a pipe's header, and with @tool->sample. */
void compat_tool__init(struct compat_tool *tool);

/* The format of a tracepoint, or NULL. */
struct tep_event *compat__tp_format(struct evsel *evsel);

struct machine *compat__machine_new_host(struct perf_env *env);

bool compat_symbol__is_function(const struct symbol *sym);
bool compat_symbol__is_variable(const struct symbol *sym);
#define compat__synthesize_inodes()	do { } while (0)

void compat__sample_init(struct perf_sample *sample);
void compat__sample_exit(struct perf_sample *sample);

void compat_evlist__delete(struct evlist *evlist);
pid_t compat_evlist__workload_pid(struct evlist *evlist);
int compat_evlist__map(struct evlist *evlist, unsigned int pages);
/* The ring buffer number @index, or NULL past the last. */
struct mmap *compat_evlist__ring(struct evlist *evlist, int index);

#endif /* PERF_UTIL_PROFILE_COMPAT_H */
