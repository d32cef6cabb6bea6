// SPDX-License-Identifier: GPL-2.0
/*
 * A log as Perfetto's track events, on the wall clock.  No packet depends on an earlier
 * one but for its track, so parts of logs and whole traces can be concatenated.
 */
#include <inttypes.h>
#include <string.h>
#include <linux/types.h>
#include "util/bpf_skel/profile/hash.h"
#include "util/profile/escape.h"
#include "util/profile/format/cell.h"
#include "util/profile/format/lines.h"
#include "util/profile/format/protobuf.h"
#include "util/profile/idmap.h"
#include "util/profile/log.h"

/* Field numbers of perfetto_trace.proto */
enum {
	TRACE_PACKET = 1,
	PACKET_TIMESTAMP = 8, PACKET_SEQUENCE = 10, PACKET_EVENT = 11, PACKET_TRACK = 60,
	TRACK_UUID = 1, TRACK_NAME = 2, TRACK_PROCESS = 3, TRACK_THREAD = 4,
	PROCESS_PID = 1, PROCESS_NAME = 6,
	THREAD_PID = 1, THREAD_TID = 2, THREAD_NAME = 5,
	EVENT_ANNOTATION = 4, EVENT_TYPE = 9, EVENT_TRACK = 11, EVENT_NAME = 23,
	EVENT_FLOW = 47, EVENT_FLOW_END = 48,
	ANNOTATION_STRING = 6, ANNOTATION_NAME = 10,
};

enum slice_type { SLICE_BEGIN = 1, SLICE_END, SLICE_INSTANT };

#define NAME_LEN	256

struct track {
	u64	name_id;
	u64	busy_until;	/* the end of its last slice */
};

struct perfetto {
	FILE				*out;
	const struct profile_view	*view;
	const struct profile_timeline	*layout;
	struct hashmap			tracks;	/* by uuid */
	u64				salt;	/* tells this part of the log from any other */
	u64				nr_flows;
	bool				failed;
};

static u64 uuid_of(u64 a, u64 b)
{
	return profile_mix(profile_mix(1, a), b) >> 1;
}

static void put_text(struct perfetto *trace, struct strbuf *to, unsigned int field,
		     const char *text)
{
	char shown[PROFILE_CELL_LEN];

	profile_escape__text(shown, sizeof(shown), text);
	protobuf__bytes(&trace->failed, to, field, shown, strlen(shown));
}

static void put_packet(struct perfetto *trace, u64 time_ns, unsigned int field,
		       struct strbuf *message)
{
	struct strbuf packet = STRBUF_INIT, framed = STRBUF_INIT;

	if (field == PACKET_EVENT)
		protobuf__number(&trace->failed, &packet, PACKET_TIMESTAMP, time_ns);
	protobuf__number(&trace->failed, &packet, PACKET_SEQUENCE, 1);
	protobuf__message(&trace->failed, &packet, field, message);
	protobuf__message(&trace->failed, &framed, TRACE_PACKET, &packet);
	fwrite(framed.buf, 1, framed.len, trace->out);
	strbuf_release(&framed);
}

/*
 * Start the descriptor of track @uuid in @track, unless this part has described it by that
 * @name.  A task may be renamed, and Perfetto shows the name that comes last.
 */
static bool needs_descriptor(struct perfetto *trace, u64 uuid, const char *name,
			     struct strbuf *track)
{
	struct track *known = idmap__findnew(&trace->tracks, uuid, sizeof(*known));
	u64 name_id = uuid_of(str_hash(name), 1);

	trace->failed |= !known;
	if (!known || known->name_id == name_id)
		return false;
	known->name_id = name_id;
	protobuf__number(&trace->failed, track, TRACK_UUID, uuid);
	return true;
}

static u64 thread_track(struct perfetto *trace, s64 pid, const char *process, s64 tid,
			const char *thread)
{
	struct strbuf track = STRBUF_INIT, task = STRBUF_INIT;

	if (needs_descriptor(trace, uuid_of(pid, 0), process, &track)) {
		protobuf__number(&trace->failed, &task, PROCESS_PID, pid);
		put_text(trace, &task, PROCESS_NAME, process);
		protobuf__message(&trace->failed, &track, TRACK_PROCESS, &task);
		put_packet(trace, 0, PACKET_TRACK, &track);
	}
	if (needs_descriptor(trace, uuid_of(pid, tid), thread, &track)) {
		protobuf__number(&trace->failed, &task, THREAD_PID, pid);
		protobuf__number(&trace->failed, &task, THREAD_TID, tid);
		put_text(trace, &task, THREAD_NAME, thread);
		protobuf__message(&trace->failed, &track, TRACK_THREAD, &task);
		put_packet(trace, 0, PACKET_TRACK, &track);
	}
	return uuid_of(pid, tid);
}

/*
 * The first of the tracks called @name that is free from @start_ns on.  Slices that
 * overlap cannot share a track, and Perfetto shows the tracks of one name together.
 */
static u64 named_track(struct perfetto *trace, const char *name, u64 start_ns, u64 end_ns)
{
	for (u64 uuid = uuid_of(trace->salt, str_hash(name)); ; uuid = uuid_of(uuid, 1)) {
		struct strbuf track = STRBUF_INIT;
		struct track *known;

		if (needs_descriptor(trace, uuid, name, &track)) {
			put_text(trace, &track, TRACK_NAME, name);
			put_packet(trace, 0, PACKET_TRACK, &track);
		}
		if (!hashmap__find(&trace->tracks, uuid, &known))
			return uuid;
		if (known->busy_until <= start_ns) {
			known->busy_until = end_ns;
			return uuid;
		}
	}
}

/* @event holds the annotations and flows, if any. */
static void put_event(struct perfetto *trace, struct strbuf *event, u64 track, u64 time_ns,
		      enum slice_type type, const char *name)
{
	protobuf__number(&trace->failed, event, EVENT_TYPE, type);
	protobuf__number(&trace->failed, event, EVENT_TRACK, track);
	if (name)
		put_text(trace, event, EVENT_NAME, name);
	put_packet(trace, time_ns, PACKET_EVENT, event);
}

static void annotate(struct perfetto *trace, struct strbuf *event, const char *name,
		     const char *value)
{
	struct strbuf annotation = STRBUF_INIT;

	put_text(trace, &annotation, ANNOTATION_NAME, name);
	put_text(trace, &annotation, ANNOTATION_STRING, value);
	protobuf__message(&trace->failed, event, EVENT_ANNOTATION, &annotation);
}

static void annotate_key(struct perfetto *trace, struct strbuf *event,
			 const struct profile_row *row)
{
	const struct profile_schema *schema = trace->view->schema;
	char buf[PROFILE_CELL_LEN];

	for (unsigned int i = 0; i < schema->nr_members; i++) {
		if (profile__uses(trace->view->profile, i))
			annotate(trace, event, schema->members[i].name,
				 profile_cell__member(&schema->members[i], row->key[i], buf));
	}
	if (row->stat.pending)
		annotate(trace, event, "open", "true");
}

static const char *text_of(const struct perfetto *trace, const struct profile_row *row, int member)
{
	return member >= 0 && profile__uses(trace->view->profile, member) ?
	       row->key[member].text : "";
}

static s64 number_of(const struct perfetto *trace, const struct profile_row *row, int member)
{
	return member >= 0 && profile__uses(trace->view->profile, member) ?
	       row->key[member].number : -1;
}

/* The first of the row's names that says something. */
static const char *name_of(const struct perfetto *trace, const struct profile_row *row)
{
	for (size_t i = 0; i < ARRAY_SIZE(trace->layout->names); i++) {
		const char *name = text_of(trace, row, trace->layout->names[i]);

		if (*name && *name != '(')
			return name;
	}
	return PROFILE_UNKNOWN;
}

/* The track of the row's thread, or without one a track of its CPU. */
static u64 track_of(struct perfetto *trace, const struct profile_row *row, u64 start_ns, u64 end_ns)
{
	const struct profile_timeline *layout = trace->layout;
	s64 tid = number_of(trace, row, layout->tid), pid = number_of(trace, row, layout->pid);
	s64 cpu = number_of(trace, row, layout->cpu);
	char name[NAME_LEN];

	if (tid > 0)
		return thread_track(trace, pid > 0 ? pid : tid,
				    text_of(trace, row, layout->process), tid,
				    text_of(trace, row, layout->thread));
	if (cpu >= 0)
		scnprintf(name, sizeof(name), "CPU %" PRId64 " %s", cpu, trace->view->schema->time);
	else
		scnprintf(name, sizeof(name), "any CPU %s", trace->view->schema->time);
	return named_track(trace, name, start_ns, end_ns);
}

/* Draw what the cause of @row did, with an arrow to @track. */
static void put_cause(struct perfetto *trace, const struct profile_row *row, u64 track,
		      u64 start_ns, u64 end_ns)
{
	const struct profile_timeline *layout = trace->layout;
	const char *cause = text_of(trace, row, layout->cause);
	s64 id = number_of(trace, row, layout->cause_id);
	u64 flow = uuid_of(trace->salt, ++trace->nr_flows), from;
	u64 at_ns = layout->cause_lasts ? end_ns : start_ns;
	struct strbuf event = STRBUF_INIT;
	char name[NAME_LEN];

	if (!*cause || !strcmp(cause, PROFILE_UNKNOWN) || row->stat.pending)
		return;

	scnprintf(name, sizeof(name), id > 0 ? "%s: %s %" PRId64 : "%s: %s", layout->cause_title,
		  cause, id);
	from = named_track(trace, name, start_ns, at_ns + 1);
	scnprintf(name, sizeof(name), "%s %s", layout->cause_verb, name_of(trace, row));
	if (layout->cause_lasts) {
		annotate_key(trace, &event, row);
		put_event(trace, &event, from, start_ns, SLICE_BEGIN, name);
		put_event(trace, &event, from, end_ns, SLICE_END, NULL);
	}

	protobuf__fixed(&trace->failed, &event, EVENT_FLOW, flow);
	put_event(trace, &event, from, at_ns, SLICE_INSTANT,
		  layout->cause_lasts ? "lets go" : name);
	protobuf__fixed(&trace->failed, &event, EVENT_FLOW_END, flow);
	put_event(trace, &event, track, layout->ends_at_start ? start_ns : end_ns, SLICE_INSTANT,
		  layout->arrival);
}

static void put_row(struct perfetto *trace, const struct profile_row *row)
{
	u64 start_ns = profile__worst_time(trace->view->profile, row);
	u64 end_ns = start_ns + profile_row__duration(row);
	u64 track = track_of(trace, row, start_ns, end_ns + 1);
	struct strbuf event = STRBUF_INIT;
	char name[NAME_LEN];

	if (row->stat.count) {
		annotate_key(trace, &event, row);
		put_event(trace, &event, track, start_ns, SLICE_BEGIN, name_of(trace, row));
		put_event(trace, &event, track, end_ns, SLICE_END, NULL);
	} else if (row->stat.pending) {
		/* Its slice comes with a later part of the log, if it ends. */
		scnprintf(name, sizeof(name), "open: %s", name_of(trace, row));
		annotate_key(trace, &event, row);
		put_event(trace, &event, track, end_ns, SLICE_INSTANT, name);
	}
	if (!row->has_shares)
		put_cause(trace, row, track, start_ns, end_ns);
}

static void annotate_lists(struct perfetto *trace, struct strbuf *event)
{
	char *text = NULL, *rest, *line, name[16];
	unsigned int nr = 0;
	size_t len;
	FILE *out = open_memstream(&text, &len);

	trace->failed |= !out || profile_lines__print_lists(out, trace->view, false);
	trace->failed |= out && fclose(out);
	for (rest = text; (line = strsep(&rest, "\n"));) {
		scnprintf(name, sizeof(name), "line %04u", ++nr);
		if (*line)
			annotate(trace, event, name, line);
	}
	free(text);
}

/* The losses, notes and lists go on a track of their own, at the end of this part. */
static void put_facts(struct perfetto *trace)
{
	const struct profile_facts *facts = &trace->view->profile->facts;
	u64 end_ns = facts->start_ns + facts->duration_ns;
	struct strbuf event = STRBUF_INIT;
	char name[NAME_LEN], count[24];

	for (unsigned int i = 0; i < facts->nr_losses; i++) {
		scnprintf(name, sizeof(name), "lost %s", facts->losses[i].reason);
		scnprintf(count, sizeof(count), "%" PRIu64, facts->losses[i].count);
		if (facts->losses[i].count)
			annotate(trace, &event, name, count);
	}
	for (unsigned int i = 0; trace->view->profile->log_has_news && i < facts->nr_notes; i++) {
		scnprintf(name, sizeof(name), "note %u", i + 1);
		annotate(trace, &event, name, facts->notes[i]);
	}
	annotate_lists(trace, &event);
	if (event.len)
		put_event(trace, &event, named_track(trace, "perf", end_ns, end_ns), end_ns,
			  SLICE_INSTANT, trace->view->schema->command);
}

int profile_perfetto__print(FILE *out, const struct profile_view *view)
{
	struct perfetto trace = {
		.out	= out,
		.view	= view,
		.layout	= &view->schema->timeline,
		.salt	= uuid_of(view->profile->facts.start_ns, str_hash(view->schema->tool)),
	};

	idmap__init(&trace.tracks);
	for (size_t i = 0; i < view->nr_rows && !trace.failed; i++)
		put_row(&trace, profile_view__row(view, i));
	put_facts(&trace);
	idmap__purge(&trace.tracks);
	return trace.failed ? profile__no_memory() : 0;
}
