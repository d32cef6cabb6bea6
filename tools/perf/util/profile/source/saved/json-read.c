// SPDX-License-Identifier: GPL-2.0
/* Reads saved profiles.  Members may come in any order, and unknown ones are passed over. */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <json-c/json.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/debug.h"
#include "util/profile/source/saved/input.h"
#include "util/profile/source/saved/json-value.h"

#define get_u64(reader, object, name, required) \
	json_reader__u64(reader, json_reader__get(reader, object, name, required), name)
#define get_text(reader, object, name, required) \
	json_reader__text(reader, json_reader__get(reader, object, name, required), name)

/* One profile's text, taken apart.  Of the long arrays, only the places are known. */
struct outline {
	struct json_object	*head;
	size_t			start;
	size_t			rows;
	size_t			lists[PROFILE_MAX_LISTS];
};

static bool is_head_member(const char *name)
{
	static const char *const names[] = {
		"version", "tool", "source", "host", "kernel", "start_ns", "duration_ns",
		"interval", "sample_period", "group_by", "lost", "notes", "omitted", "budget",
		"command", "workload", "cpus", "event", "log",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!strcmp(name, names[i]))
			return true;
	}
	return false;
}

static int outline_member(struct json_scan *scan, const struct profile_schema *schema,
			  const char *name, struct outline *outline)
{
	size_t *place = strcmp(name, "rows") ? NULL : &outline->rows;
	struct json_object *value;
	int err;

	for (unsigned int i = 0; i < schema->nr_lists; i++) {
		if (!strcmp(name, schema->lists[i]->name))
			place = &outline->lists[i];
	}
	if ((place && *place) || json_object_object_get_ex(outline->head, name, NULL))
		return json_scan__error(scan, "\"%s\" appears twice.", name);
	if (place)
		*place = scan->pos;
	if (!is_head_member(name))
		return json_scan__skip(scan);

	err = json_scan__value(scan, &value);
	if (!err && json_object_object_add(outline->head, name, value)) {
		json_object_put(value);
		err = profile__no_memory();
	}
	return err;
}

static int read_outline(struct json_scan *scan, const struct profile_schema *schema,
			struct outline *outline)
{
	int ret = json_scan__expect(scan, '{');

	outline->start = scan->mark;
	for (size_t i = 0; !ret; i++) {
		struct json_object *name;

		ret = json_scan__next(scan, i, '}');
		if (ret <= 0)
			break;
		ret = json_scan__value(scan, &name);
		if (!ret && !json_object_is_type(name, json_type_string))
			ret = json_scan__error(scan, "not valid JSON: a member's name is missing.");
		if (!ret)
			ret = json_scan__expect(scan, ':') ?:
			      outline_member(scan, schema, json_object_get_string(name), outline);
		json_object_put(name);
	}
	return ret;
}

static void check_kind(struct json_reader *reader, const struct outline *outline)
{
	const struct profile_schema *schema = reader->profile->schema;
	const char *tool;
	u64 version;

	if (!json_reader__get(reader, outline->head, "version", false) ||
	    !json_reader__get(reader, outline->head, "tool", false))
		json_reader__fail(reader,
				  "this JSON is not a profile: it has no \"version\" and \"tool\". Save one with --format json.");
	version = get_u64(reader, outline->head, "version", true);
	if (version != PROFILE_VERSION)
		json_reader__fail(reader,
				  "the profile has version %" PRIu64
				  ", and this perf reads version %d.%s",
				  version, PROFILE_VERSION, version ? " Use a newer perf." : "");
	tool = get_text(reader, outline->head, "tool", true);
	if (strcmp(tool, schema->tool))
		json_reader__fail(reader,
				  "this is a '%.40s' profile, and %s reads '%s'. Use the command that saved it.",
				  tool, schema->command, schema->tool);
	if (!outline->rows && !json_reader__get(reader, outline->head, "event", false))
		json_reader__fail(reader, "\"rows\" is missing.");
}

static void read_keys(struct json_reader *reader, struct json_object *names)
{
	size_t nr = json_reader__length(reader, names, "group_by");
	struct profile *profile = reader->profile;
	const struct profile_schema *schema = profile->schema;

	for (size_t i = 0; !reader->err && i < nr; i++) {
		const char *name = json_reader__text(reader, json_object_array_get_idx(names, i),
						     "group_by");
		unsigned int key = 0;

		while (key < schema->nr_keys && strcmp(name, schema->keys[key].name))
			key++;
		if (key < schema->nr_keys) {
			profile->keys |= PROFILE_KEY(key);
			profile_key_order__add(&profile->order, key);
		} else if (!reader->err) {
			reader->err = profile__note(profile,
						    "This perf does not know the key '%.40s', and has added up its rows.",
						    name);
		}
	}
	if (!profile->keys)
		json_reader__fail(reader, "\"group_by\" names no key that this perf knows.");
}

static void read_losses(struct json_reader *reader, struct json_object *lost)
{
	u64 total = get_u64(reader, lost, "total", false), known;
	struct json_object_iterator at, end;

	if (!lost || reader->err)
		return;
	end = json_object_iter_end(lost);
	for (at = json_object_iter_begin(lost); !json_object_iter_equal(&at, &end);
	     json_object_iter_next(&at)) {
		const char *reason = json_object_iter_peek_name(&at);
		u64 count = json_reader__u64(reader, json_object_iter_peek_value(&at), "lost");

		if (!reader->err && strcmp(reason, "total"))
			reader->err = profile__lose(reader->profile, reason, count, NULL);
	}
	known = profile__lost(reader->profile);
	if (!reader->err && total > known)
		reader->err = profile__lose(reader->profile, "unknown", total - known, NULL);
}

static void read_budget(struct json_reader *reader, struct json_object *budget)
{
	u64 wall_ns;

	if (!budget)
		return;

	profile__set_budget(reader->profile, get_u64(reader, budget, "cpu_ns", true),
			    get_u64(reader, budget, "stall_ns", true),
			    get_u64(reader, budget, "idle_ns", true));
	if (!profile_budget__wall(&reader->profile->facts.budget, &wall_ns))
		json_reader__fail(reader, "the times in \"budget\" are too large.");
}

static void read_args(struct json_reader *reader, struct json_object *head, const char *name,
		      struct profile_args *args)
{
	struct json_object *array = json_reader__get(reader, head, name, false);
	size_t nr = json_reader__length(reader, array, name);

	for (size_t i = 0; !reader->err && i < nr; i++) {
		struct json_object *arg = json_object_array_get_idx(array, i);

		profile_args__add(args, json_reader__text(reader, arg, name));
	}
}

static void read_head(struct json_reader *reader, struct json_object *head)
{
	struct json_object *notes = json_reader__get(reader, head, "notes", false);
	struct json_object *start = json_reader__get(reader, head, "start_ns", false);
	u64 period = get_u64(reader, head, "sample_period", false);
	size_t nr_notes = json_reader__length(reader, notes, "notes");
	struct profile *profile = reader->profile;

	scnprintf(profile->source, sizeof(profile->source), "%s",
		  get_text(reader, head, "source", false));
	profile__set_origin(profile, get_text(reader, head, "host", false),
			    get_text(reader, head, "kernel", false));
	profile->nr_cpus = min_t(u64, get_u64(reader, head, "cpus", false), UINT_MAX);
	read_args(reader, head, "command", &profile->command);
	read_args(reader, head, "workload", &profile->workload);
	profile->facts.start_ns = json_reader__wall_time(reader, start, "start_ns");
	profile->facts.duration_ns = get_u64(reader, head, "duration_ns", false);
	profile->facts.interval = get_u64(reader, head, "interval", false);
	profile__set_sampled(profile, min_t(u64, period, UINT_MAX));
	read_keys(reader, json_reader__get(reader, head, "group_by", true));
	read_budget(reader, json_reader__get(reader, head, "budget", false));
	read_losses(reader, json_reader__get(reader, head, "lost", false));

	for (size_t i = 0; !reader->err && i < nr_notes; i++) {
		const char *note = json_reader__text(reader, json_object_array_get_idx(notes, i),
						     "notes");

		reader->err = reader->err ?: profile__note(profile, "%s", note);
	}
}

static void read_hist(struct json_reader *reader, struct json_object *pairs,
		      struct profile_hist *hist)
{
	size_t nr = json_reader__length(reader, pairs, "hist");
	bool foreign = false;
	u64 sum = 0;

	for (size_t i = 0; !reader->err && i < nr; i++) {
		struct json_object *pair = json_object_array_get_idx(pairs, i);
		u64 end, count;
		u32 bucket;

		if (json_reader__length(reader, pair, "hist") < 2) {
			json_reader__fail(reader,
					  "\"hist\" has to hold pairs of a bound and a count.");
			break;
		}
		end = json_reader__u64(reader, json_object_array_get_idx(pair, 0), "hist");
		count = json_reader__u64(reader, json_object_array_get_idx(pair, 1), "hist");
		if (__builtin_add_overflow(sum, count, &sum))
			json_reader__fail(reader, "the counts in \"hist\" are too large.");
		bucket = profile_hist__bucket(end ? end - 1 : 0);
		if (profile_hist__add(hist, bucket, count))
			json_reader__fail(reader, "out of memory.");
		/* The last bucket's bound does not survive a tool that holds it in a double. */
		foreign |= count && bucket + 1 < PROFILE_HIST_BUCKETS &&
			   end != profile_hist__end(bucket);
	}
	if (foreign && !reader->err)
		reader->err = profile__note(reader->profile,
					    "The bounds in \"hist\" are not perf's own. Events count as just below their bound, so percentiles may be too high.");
}

static void read_worst(struct json_reader *reader, struct json_object *object,
		       struct profile_row *row)
{
	struct json_object *time_ns = json_reader__get(reader, object, "time_ns", false);
	struct profile_worst *worst = &row->stat.worst;

	worst->tid = json_reader__s64(reader, json_reader__get(reader, object, "tid", false),
				      "tid");
	worst->start_ns = get_u64(reader, object, "clock_ns", false);
	scnprintf(worst->comm, sizeof(worst->comm), "%s",
		  get_text(reader, object, "thread", false));
	row->worst_wall_ns = json_reader__wall_time(reader, time_ns, "time_ns");
}

/* Add the figures in @object to the row of @key. */
static void read_figures(struct json_reader *reader, struct json_object *object,
			 const union profile_value *key)
{
	static const struct profile_member mark = { .name = "inferred", .type = PROFILE_FLAG };
	struct json_object *inferred = json_reader__get(reader, object, mark.name, false);
	struct json_object *hist = json_reader__get(reader, object, "hist", false);
	struct profile *profile = reader->profile;
	struct profile_row row = {};
	struct profile_stat *stat = &row.stat;

	stat->count = get_u64(reader, object, "count", true);
	stat->shares = get_u64(reader, object, "shares", false);
	stat->total_ns = get_u64(reader, object, "total_ns", true);
	stat->min_ns = get_u64(reader, object, "min_ns", true);
	stat->max_ns = get_u64(reader, object, "max_ns", true);
	stat->pending = get_u64(reader, object, "pending", false);
	stat->age_ns = get_u64(reader, object, "age_ns", false);
	stat->inferred = json_reader__member(reader, inferred, &mark).number;
	if (stat->min_ns > stat->max_ns)
		json_reader__fail(reader, "\"min_ns\" is above \"max_ns\".");
	for (unsigned int i = 0; i < profile->schema->nr_parts; i++) {
		const char *name = profile->schema->parts[i].name;
		struct json_object *part = json_reader__get(reader, object, name, false);

		stat->part_ns[i] = json_reader__u64(reader, part, name);
		if (part)
			profile__measure(profile, i);
	}
	read_worst(reader, json_reader__get(reader, object, "worst", false), &row);
	read_hist(reader, hist, &row.hist);
	row.hist_missing = !row.hist.nr && stat->max_ns && !(hist && stat->shares);
	if (!reader->err && hist && stat->shares && stat->max_ns &&
	    profile_hist__count(&row.hist) < stat->count + stat->shares)
		reader->err = profile__note(profile,
					    "The perf that saved this put only each wait's last share into \"hist\", so histograms and percentiles leave out the other owners' shares.");

	if (!reader->err && profile__add_to_row(profile, profile__findnew(profile, key), &row,
						row.worst_wall_ns))
		json_reader__fail(reader, "this row cannot be added.");
	profile_hist__exit(&row.hist);
}

static void read_key(struct json_reader *reader, struct json_object *object,
		     union profile_value *key)
{
	struct json_object *values = json_reader__get(reader, object, "key", true);
	const struct profile_schema *schema = reader->profile->schema;

	for (unsigned int i = 0; i < schema->nr_members; i++) {
		const struct profile_member *member = &schema->members[i];

		if (profile__uses(reader->profile, i))
			key[i] = json_reader__member(reader,
						     json_reader__get(reader, values, member->name,
								      !member->optional), member);
	}
}

static void read_row(struct json_reader *reader, struct json_object *object)
{
	union profile_value key[PROFILE_MAX_MEMBERS] = {};

	read_key(reader, object, key);
	read_figures(reader, object, key);
}

static bool get_flag(struct json_reader *reader, struct json_object *object, const char *name)
{
	const struct profile_member flag = { .name = name, .type = PROFILE_FLAG };

	return json_reader__member(reader, json_reader__get(reader, object, name, false),
				   &flag).number;
}

/* A line with an event becomes a log of one row, with the keys that the event has. */
static void read_event(struct json_reader *reader, struct json_object *event)
{
	struct json_object *values = json_reader__get(reader, event, "key", true);
	union profile_value key[PROFILE_MAX_MEMBERS] = {};
	struct profile *log = reader->profile;
	u64 ns = get_u64(reader, event, "duration_ns", true);
	struct profile_stat stat = { .count = 1, .total_ns = ns, .min_ns = ns, .max_ns = ns };

	for (unsigned int i = 0; i < log->schema->nr_members; i++) {
		if (json_reader__get(reader, values, log->schema->members[i].name, false))
			log->keys |= PROFILE_KEY(log->schema->members[i].key);
	}
	if (!log->keys)
		json_reader__fail(reader, "this event has no key that this perf knows.");
	if (get_flag(reader, event, "open"))
		stat = (struct profile_stat){ .pending = 1, .age_ns = ns };
	stat.worst.start_ns = get_u64(reader, event, "clock_ns", false);
	log->log = true;
	log->facts.start_ns = get_u64(reader, event, "time_ns", true);
	log->facts.duration_ns = ns;

	read_key(reader, event, key);
	reader->err = reader->err ?: profile__add_event(log, key, &stat);
	if (!reader->err)
		log->rows[0]->worst_wall_ns = log->facts.start_ns;
}

static void read_item(struct json_reader *reader, struct json_object *object, unsigned int index,
		      unsigned int depth)
{
	struct profile *profile = reader->profile;
	const struct profile_list_type *type = profile->schema->lists[index];
	u64 origin = type->bare ? 0 : get_u64(reader, object, "origin", false);
	struct profile_list *list = &profile->lists[index];
	union profile_value values[PROFILE_MAX_MEMBERS];
	struct json_object *branches;
	size_t nr;

	for (unsigned int i = 0; i < type->nr_members; i++) {
		const struct profile_member *member = &type->members[i];
		struct json_object *value = object;

		if (!type->bare)
			value = json_reader__get(reader, object, member->name, !member->optional);
		values[i] = json_reader__member(reader, value, member);
	}
	if (origin >= INT_MAX)
		json_reader__fail(reader, "\"origin\" is too large.");
	reader->err = reader->err ?: profile__add_branch(profile, type, values, depth);
	if (reader->err)
		return;
	list->items[list->nr - 1].origin = origin;
	profile->facts.nr_origins = max_t(u64, profile->facts.nr_origins, origin + 1);
	if (!type->branches)
		return;

	/* The scanner's limit on nesting bounds the recursion. */
	branches = json_reader__get(reader, object, type->branches, false);
	nr = json_reader__length(reader, branches, type->branches);
	for (size_t i = 0; !reader->err && i < nr; i++)
		read_item(reader, json_object_array_get_idx(branches, i), index, depth + 1);
}

/* The array at @place holds rows if @list is negative, else the items of that list. */
static void read_array(struct json_reader *reader, size_t place, int list)
{
	reader->scan.pos = place;
	reader->err = reader->err ?: json_scan__expect(&reader->scan, '[');
	for (size_t i = 0; !reader->err; i++) {
		int more = json_scan__next(&reader->scan, i, ']');
		struct json_object *element;

		if (more <= 0) {
			reader->err = more;
			break;
		}
		reader->err = json_scan__value(&reader->scan, &element);
		if (list < 0)
			read_row(reader, element);
		else
			read_item(reader, element, list, 0);
		json_object_put(element);
	}
}

static void read_body(struct json_reader *reader, const struct outline *outline)
{
	struct json_object *omitted = json_reader__get(reader, outline->head, "omitted", false);
	struct profile *profile = reader->profile;

	if (omitted) {
		read_figures(reader, omitted, NULL);
		reader->err = reader->err ?:
			      profile__note(profile,
					    "The profile was cut with -E when it was saved; the rest is in the row %s.",
					    PROFILE_OTHER);
	}
	read_array(reader, outline->rows, -1);
	/* Without rows there is no telling what was measured, and no sum that could be short. */
	if (!profile->nr_rows)
		profile->facts.parts_unknown = true;

	for (unsigned int i = 0; i < profile->schema->nr_lists; i++) {
		profile->lists[i].present = outline->lists[i];
		if (outline->lists[i])
			read_array(reader, outline->lists[i], i);
	}
}

static struct profile *read_profile(struct json_reader *reader,
				    const struct profile_schema *schema)
{
	struct outline outline = { .head = json_object_new_object() };
	struct json_scan *scan = &reader->scan;
	size_t end;

	reader->profile = profile__new(schema, 0);
	if (!outline.head || !reader->profile)
		reader->err = profile__no_memory();
	else
		reader->err = read_outline(scan, schema, &outline);
	end = scan->pos;
	scan->mark = outline.start;

	if (!reader->err)
		check_kind(reader, &outline);
	if (!reader->err && !outline.rows) {
		read_event(reader, json_reader__get(reader, outline.head, "event", true));
	} else if (!reader->err) {
		read_head(reader, outline.head);
		reader->profile->log = get_flag(reader, outline.head, "log");
		if (!reader->err)
			read_body(reader, &outline);
	}
	scan->pos = end;
	json_object_put(outline.head);
	if (!reader->err)
		return reader->profile;
	profile__delete(reader->profile);
	return NULL;
}

int profile_json__read(const char *name, const char *text, size_t len,
		       const struct profile_schema *schema,
		       int (*take)(struct profile *profile, void *arg), void *arg)
{
	struct json_reader reader = {};
	struct json_scan *scan = &reader.scan;
	int err = json_scan__init(scan, name, text, len);
	/* jq --slurp makes an array of the intervals. */
	bool in_array = !err && json_scan__peek(scan) == '[';
	size_t nr = 0;

	scan->pos += in_array;
	if (!err && json_scan__peek(scan) != '{') {
		pr_err("%s is %s. Make one with 'record' or with --format json.\n", name,
		       len ? "neither perf.data nor a JSON profile" :
			     "empty, not a recording or a profile");
		err = -EINVAL;
	}
	while (!err) {
		int more = in_array ? json_scan__next(scan, nr++, ']') : json_scan__peek(scan) >= 0;
		struct profile *profile;

		if (more <= 0) {
			err = more;
			break;
		}
		profile = read_profile(&reader, schema);
		err = profile ? take(profile, arg) : reader.err;
	}
	if (!err && json_scan__peek(scan) >= 0)
		err = json_scan__error(scan, "not valid JSON: text follows the last profile.");
	json_scan__exit(scan);
	return err;
}
