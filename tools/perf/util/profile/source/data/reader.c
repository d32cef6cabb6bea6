// SPDX-License-Identifier: GPL-2.0
/* A perf_session that hands tracepoint samples to a client, and accounts for the missing ones. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <traceevent/event-parse.h>
#include "util/cgroup.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/header.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/profile/profile.h"
#include "util/profile/source/data/file.h"
#include "util/profile/source/data/reader.h"
#include "util/profile/source/data/tool.h"
#include "util/profile/source/ksyms.h"
#include "util/profile/source/source.h"
#include "util/profile/source/usyms.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/symbol.h"
#include "util/thread.h"

#define KTHREADD_PID	2

/* After this many samples, give back the pages of the file that have been read. */
#define DATA_RELEASE_SAMPLES	50000

#define DATA_LOST_ADVICE \
	"perf record could not keep up: give it larger buffers (-m) or a faster disk"
#define DATA_CUT_ADVICE \
	"the stream is truncated, and its last round of events is incomplete: copy or record it again"
#define DATA_DAMAGED_ADVICE	"samples are shorter than their format: the file is damaged"

struct data_reader {
	struct data_tool		tool;
	const struct data_client	*client;
	const char			*path;
	struct profile_run		*run;
	struct perf_session		*session;
	struct ksyms			*ksyms;
	struct usyms			*usyms;
	struct data_binding		*bindings;
	int				error;		/* that has been explained */
	bool				begun;
	bool				over;		/* --duration is */
	bool				host_tids;	/* not a PID namespace's */
	u64				nr_unreleased;
	u64				round_end;	/* the latest time in a finished round */
	u64				nr_lost;	/* in PERF_RECORD_LOST */
	u64				nr_lost_at_end;	/* in perf record's closing tally */
	ordered_events__deliver_t	deliver;	/* the session's own */

	/* The thread whose name was asked for last */
	char				comm[PROFILE_COMM_LEN];	/* empty if there is none */
	s32				comm_pid;
	s32				comm_tid;
};

static struct data_reader *data_reader__of(const struct perf_tool *tool)
{
	return container_of(tool, struct data_reader, tool.tool);
}

bool data_reader__has(const struct data_reader *reader, unsigned int event)
{
	return reader->bindings[event].evsel;
}

bool data_reader__has_stacks(const struct data_reader *reader, unsigned int event)
{
	return data_reader__has(reader,
				event) && evsel__has_callchain(reader->bindings[event].evsel);
}

bool data_reader__has_cgroups(const struct data_reader *reader, unsigned int event)
{
	return data_reader__has(reader, event) &&
	       (reader->bindings[event].evsel->core.attr.sample_type & PERF_SAMPLE_CGROUP);
}

/* An event has an id for each CPU and thread that it was opened on; -C opens it for no thread. */
bool data_reader__has_all_cpus(const struct data_reader *reader, unsigned int event)
{
	const struct evsel *bound = reader->bindings[event].evsel;
	u32 nr_cpus = reader->session->header.env.nr_cpus_online;
	struct evlist *evlist = reader->session->evlist;
	struct perf_sample_id *sid;
	struct evsel *evsel;

	if (!bound || !bound->core.ids)
		return true;

	/* A pipe has no header, but perf record opens its side-band event on all CPUs. */
	evlist__for_each_entry(evlist, evsel) {
		if (evsel__is_dummy_event(evsel) && perf_data__is_pipe(reader->session->data))
			nr_cpus = evsel->core.ids;
	}

	/* With --per-thread an event follows its thread to any CPU. */
	sid = evlist__id2sid(evlist, bound->core.id[0]);
	return bound->core.ids >= nr_cpus || (sid && sid->cpu.cpu == -1);
}

bool data_reader__has_all_tasks(const struct data_reader *reader, unsigned int event)
{
	const struct evsel *bound = reader->bindings[event].evsel;
	struct perf_sample_id *sid;

	if (!bound || !bound->core.ids)
		return true;
	sid = evlist__id2sid(reader->session->evlist, bound->core.id[0]);
	return !sid || sid->tid <= 0;
}

static struct machine *data_reader__machine(struct data_reader *reader)
{
	return &reader->session->machines.host;
}

struct ksyms *data_reader__ksyms(struct data_reader *reader)
{
	return reader->ksyms;
}

/*
 * The thread that reads the symbols has the kernel's maps to itself: the records that change
 * those wait for it.  Build ids and features cannot, but only a pipe needs them as records.
 */
void data_reader__want_symbols(struct data_reader *reader)
{
	struct perf_tool stubs;

	if (perf_data__is_pipe(reader->session->data))
		return;
	perf_tool__init(&stubs, /*ordered_events=*/true);
	reader->tool.tool.build_id = stubs.build_id;
	reader->tool.tool.feature = stubs.feature;
	ksyms__read_ahead(reader->ksyms);
}

void data_reader__ignore(struct data_reader *reader, unsigned int event)
{
	/* If a stream is cut, all samples of its last round are counted as lost. */
	reader->bindings[event].ignored = !perf_data__is_pipe(reader->session->data);
}

struct usyms *data_reader__usyms(struct data_reader *reader)
{
	return reader->usyms;
}

const char *data_reader__comm(struct data_reader *reader, s32 pid, s32 tid)
{
	struct thread *thread;
	const char *comm;

	if (*reader->comm && pid == reader->comm_pid && tid == reader->comm_tid)
		return reader->comm;
	reader->comm_pid = pid;
	reader->comm_tid = tid;

	thread = machine__find_thread(data_reader__machine(reader), pid, tid);
	comm = thread ? thread__comm_str(thread) : NULL;
	/* Newer kernels name a kernel thread in its fork, whose event has no name. */
	if (comm && thread__ppid(thread) == KTHREADD_PID && !strcmp(comm, "kthreadd"))
		comm = NULL;
	memset(reader->comm, 0, sizeof(reader->comm));
	if (comm)
		memcpy(reader->comm, comm, strnlen(comm, sizeof(reader->comm) - 1));
	else
		snprintf(reader->comm, sizeof(reader->comm), ":%d", tid);
	thread__put(thread);
	return reader->comm;
}

const char *data_reader__cgroup(struct data_reader *reader, const struct data_sample *sample)
{
	struct cgroup *cgroup = cgroup__find(&reader->session->header.env, sample->raw->cgroup);

	return cgroup ? cgroup->name : NULL;
}

static struct evsel *data_reader__find_evsel(struct data_reader *reader, const char *name)
{
	struct evsel *evsel;
	char full[128];

	evlist__for_each_entry(reader->session->evlist, evsel) {
		struct tep_event *format;

		if (evsel->core.attr.type != PERF_TYPE_TRACEPOINT ||
		    !reader->session->tevent.pevent)
			continue;
		format = evsel__tp_format(evsel);
		if (!format)
			continue;
		snprintf(full, sizeof(full), "%s:%s", format->system, format->name);
		if (!strcmp(full, name))
			return evsel;
	}
	return NULL;
}

/* A pipe describes its events as it goes, so this waits for the first sample. */
static int data_reader__begin(struct data_reader *reader)
{
	const struct data_client *client = reader->client;
	struct perf_env *env = &reader->session->header.env;

	reader->begun = true;
	for (unsigned int i = 0; i < client->nr_events; i++) {
		const struct data_event *event = &client->events[i];
		struct evsel *evsel = data_reader__find_evsel(reader, event->name);

		if (!evsel && event->required) {
			pr_err("%s has no %s events: record them with '%s'\n",
			       reader->path, event->name, client->recorder);
			return -EINVAL;
		}
		if (!evsel)
			continue;
		if (data_binding__init(&reader->bindings[i], event, evsel, reader->path))
			return -EINVAL;
		evsel->handler = &reader->bindings[i];
	}

	if (profile_run__set_cpus(reader->run, env->nr_cpus_avail))
		return -EINVAL;
	if (symbol__init(env) < 0) {
		pr_err("Cannot set up perf's symbol tables\n");
		return -EINVAL;
	}
	profile__set_origin(profile_run__profile(reader->run), env->hostname, env->os_release);
	if (env->clock.enabled)
		profile_run__set_clock(reader->run, env->clock.clockid_ns, env->clock.tod_ns);
	return client->begin ? client->begin(client->data, reader) : 0;
}

/* Returns 1 if what happens at @time is to be ignored. */
static int data_reader__advance(struct data_reader *reader, u64 time)
{
	const struct data_client *client = reader->client;
	int err = reader->begun ? reader->error : data_reader__begin(reader);

	if (err)
		return err;
	if (reader->over || time < client->from_ns || (client->to_ns && time > client->to_ns))
		return 1;
	err = profile_run__advance(reader->run, time);
	reader->over = err > 0;
	return err;
}

static int data_reader__lose(struct data_reader *reader, const char *reason, u64 count,
			     const char *advice)
{
	int err = profile__lose(profile_run__profile(reader->run), reason, count, advice);

	if (!err && reader->client->lost)
		err = reader->client->lost(reader->client->data);
	return err;
}

static int data_reader__result(struct data_reader *reader, int err)
{
	if (err < 0) {
		reader->error = err;
		/* Stop reading; to fail here would add perf's "failed to process" to the cause. */
		session_done = 1;
	}
	return 0;
}

/*
 * A task still runs after release_task(), and its samples then have -1 for its
 * ids.  The tracepoint's common_pid keeps its tid outside any PID namespace.
 */
static int data_reader__handle(struct data_reader *reader, struct data_sample *sample)
{
	struct thread *thread;

	if (sample->tid > 0) {
		reader->host_tids = sample->tid == sample->host_tid;
	} else if (sample->tid == -1 && sample->host_tid > 0 && reader->host_tids) {
		sample->tid = sample->host_tid;
		thread = machine__find_thread(data_reader__machine(reader), sample->pid,
					      sample->tid);
		if (thread)
			sample->pid = thread__pid(thread);
		thread__put(thread);
	}
	return sample->binding->event->handle(reader->client->data, sample);
}

static int data_reader__sample(struct data_tool *tool, struct evsel *evsel,
			       struct perf_sample *raw)
{
	struct data_reader *reader = data_reader__of(&tool->tool);
	const struct data_binding *binding;
	struct data_sample sample;
	int err = data_reader__advance(reader, raw->time);

	reader->nr_unreleased++;
	profile_run__saw_cpu(reader->run, raw->cpu);
	binding = evsel->handler;
	if (err || !binding)
		return data_reader__result(reader, err);

	sample.event = binding - reader->bindings;
	/* A whole stream ends with a whole round; in part of one, some CPUs are missing. */
	if (reader->round_end && raw->time > reader->round_end &&
	    perf_data__is_pipe(reader->session->data))
		err = data_reader__lose(reader, "truncated", 1, DATA_CUT_ADVICE);
	else if (!data_sample__init(&sample, binding, raw))
		err = data_reader__lose(reader, "damaged", 1, DATA_DAMAGED_ADVICE);
	else
		err = data_reader__handle(reader, &sample);
	return data_reader__result(reader, err);
}

/* A plain sample needs none of the session's work on machines, AUX areas and call chains. */
static int data_reader__deliver(struct ordered_events *events, struct ordered_event *event)
{
	struct perf_session *session = container_of(events, struct perf_session, ordered_events);
	struct data_reader *reader = data_reader__of(session->tool);
	const struct data_binding *binding;
	struct evsel *evsel = NULL;
	struct perf_sample raw;
	int err;

	if (event->event->header.type == PERF_RECORD_SAMPLE)
		evsel = evlist__event2evsel(session->evlist, event->event);
	binding = evsel ? evsel->handler : NULL;
	if (binding && binding->ignored) {
		reader->nr_unreleased++;
		return data_reader__result(reader, data_reader__advance(reader, event->timestamp));
	}
	if (!evsel || (evsel->core.attr.sample_type & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_READ)))
		return reader->deliver(events, event);

	err = evsel__parse_sample(evsel, event->event, &raw) ?:
	      data_reader__sample(&reader->tool, evsel, &raw);
	perf_sample__exit(&raw);
	return err;
}

static int data_reader__kernel_map(const struct perf_tool *tool, union perf_event *event,
				   struct perf_sample *sample, struct machine *machine)
{
	ksyms__await(data_reader__of(tool)->ksyms);
	return machine__process_event(machine, event, sample);
}

/*
 * The session's machine keeps the kernel's maps and the names of threads.  It is
 * not told of exits, because a thread goes on to take locks after that record.
 */
static int data_reader__side_band(const struct perf_tool *tool, union perf_event *event,
				  struct perf_sample *sample, struct machine *machine)
{
	struct data_reader *reader = data_reader__of(tool);
	u32 type = event->header.type;

	if (machine != data_reader__machine(reader))
		return 0;
	if ((type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2) &&
	    sample->cpumode == PERF_RECORD_MISC_KERNEL)
		return data_reader__kernel_map(tool, event, sample, machine);

	data_reader__result(reader, usyms__process(reader->usyms, event, sample->time));
	if (type != PERF_RECORD_COMM && type != PERF_RECORD_FORK)
		return 0;
	*reader->comm = '\0';
	return machine__process_event(machine, event, sample);
}

static int data_reader__lost(const struct perf_tool *tool, union perf_event *event,
			     struct perf_sample *sample, struct machine *machine __maybe_unused)
{
	struct data_reader *reader = data_reader__of(tool);
	int err = data_reader__advance(reader, sample->time);

	reader->nr_lost += event->lost.lost;
	if (!err)
		err = data_reader__lose(reader, "samples", event->lost.lost, DATA_LOST_ADVICE);
	return data_reader__result(reader, err);
}

static int data_reader__lost_samples(const struct perf_tool *tool, union perf_event *event,
				     struct perf_sample *sample __maybe_unused,
				     struct machine *machine __maybe_unused)
{
	data_reader__of(tool)->nr_lost_at_end += event->lost_samples.lost;
	return 0;
}

static int data_reader__finished_round(const struct perf_tool *tool, union perf_event *event,
				       struct ordered_events *events)
{
	struct data_reader *reader = data_reader__of(tool);
	struct perf_session *session = reader->session;
	const struct perf_header *header = &session->header;

	/* perf maps the whole file.  Unless it swaps bytes there, the pages can be read again. */
	if (reader->nr_unreleased >= DATA_RELEASE_SAMPLES && session->one_mmap &&
	    !header->needs_swap) {
		madvise(session->one_mmap_addr,
			header->data_offset + header->data_size - session->one_mmap_offset,
			MADV_DONTNEED);
		reader->nr_unreleased = 0;
	}
	reader->round_end = events->max_timestamp ?: 1;
	return perf_event__process_finished_round(tool, event, events);
}

static int data_reader__end(struct data_reader *reader)
{
	const struct data_client *client = reader->client;
	struct profile *profile = profile_run__profile(reader->run);
	int err = reader->begun ? 0 : data_reader__begin(reader);

	/* A loss that no later sample followed appears only in the tally. */
	if (!err && reader->nr_lost_at_end > reader->nr_lost)
		err = data_reader__lose(reader, "samples", reader->nr_lost_at_end - reader->nr_lost,
					DATA_LOST_ADVICE);
	if (!err && !reader->round_end && perf_data__is_pipe(reader->session->data))
		err = profile__note(profile,
				    "%s does not end as perf record ends a stream: it may be truncated",
				    reader->path);
	if (!err && client->end)
		err = client->end(client->data);
	return err ?: ksyms__note(reader->ksyms, profile);
}

/*
 * A BPF program or a trampoline can lie within the map of a module, or of kcore.  perf would
 * give its name to the start of that map, and remove the whole map when the program goes.
 */
static int data_reader__ksymbol(const struct perf_tool *tool, union perf_event *event,
				struct perf_sample *sample, struct machine *machine)
{
	struct map *map;
	bool within;

	ksyms__await(data_reader__of(tool)->ksyms);
	map = maps__find(machine__kernel_maps(machine), event->ksymbol.addr);
	within = map && (map__start(map) != event->ksymbol.addr ||
			 map__size(map) != event->ksymbol.len);
	map__put(map);
	return within ? 0 : perf_event__process_ksymbol(tool, event, sample, machine);
}

static void data_reader__init_tool(struct data_reader *reader)
{
	struct perf_tool *tool = &reader->tool.tool;

	data_tool__init(&reader->tool);
	reader->tool.sample	= data_reader__sample;
	tool->lost		= data_reader__lost;
	tool->lost_samples	= data_reader__lost_samples;
	tool->finished_round	= data_reader__finished_round;
	tool->mmap		= data_reader__side_band;
	tool->mmap2		= data_reader__side_band;
	tool->comm		= data_reader__side_band;
	tool->fork		= data_reader__side_band;
	tool->exit		= data_reader__side_band;
	tool->ksymbol		= data_reader__ksymbol;
	tool->bpf		= data_reader__kernel_map;
	tool->text_poke		= data_reader__kernel_map;
	tool->cgroup		= perf_event__process_cgroup;
}

int data_reader__run(const struct data_client *client, const char *path, struct profile_run *run)
{
	struct perf_data data = {
		.path	= path,
		.mode	= PERF_DATA_MODE_READ,
		.force	= client->force,
	};
	struct data_reader reader = { .client = client, .path = path, .run = run };
	int err = ksyms__check_files() ?: data_file__check(path, client->recorder, client->force);

	if (err)
		return err;

	data_reader__init_tool(&reader);
	reader.session = perf_session__new(&data, &reader.tool.tool);
	if (IS_ERR(reader.session)) {
		if (data_file__has_header(path, client->force))
			pr_err("The header of %s is damaged, or needs a newer perf: copy it again, or record with this perf\n",
			       path);
		else
			pr_err("Cannot read %s: make it with '%s', or trace with -b\n",
			       path, client->recorder);
		return PTR_ERR(reader.session);
	}

	reader.deliver = reader.session->ordered_events.deliver;
	reader.session->ordered_events.deliver = data_reader__deliver;
	reader.ksyms = ksyms__new(data_reader__machine(&reader));
	reader.bindings = calloc(client->nr_events, sizeof(*reader.bindings));
	err = reader.ksyms && reader.bindings ? 0 : -ENOMEM;
	err = err ?: data_usyms__open(&reader.usyms, data_reader__machine(&reader), path);
	if (err || zstd_init(&reader.session->zstd_data, 0) < 0 ||
	    perf_session__register_idle_thread(reader.session)) {
		pr_err("Not enough memory to read %s\n", path);
		err = -ENOMEM;
	} else if (!perf_session__process_events(reader.session) && !reader.error) {
		err = data_reader__end(&reader);
	} else if (reader.error) {
		err = reader.error;
	} else {
		pr_err("%s is damaged or truncated: copy or record it again\n", path);
		err = -EINVAL;
	}

	free(reader.bindings);
	usyms__delete(reader.usyms);
	ksyms__delete(reader.ksyms);
	zstd_fini(&reader.session->zstd_data);
	perf_session__delete(reader.session);
	return err;
}
