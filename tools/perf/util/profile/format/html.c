// SPDX-License-Identifier: GPL-2.0
/* One page that needs nothing else: the files in html/, and the profile as JSON. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include "util/profile/escape.h"
#include "util/profile/format/frames.h"
#include "util/profile/format/html.h"
#include "util/profile/format/lines.h"
#include "util/profile/idmap.h"
#include "util/profile/points.h"

/* In place of a row's index */
#define FOLDED		-1L
#define OMITTED		-2L

#define FILE_OF(name)	".incbin \"util/profile/format/html/" name "\"\n"

/* Defines the string @symbol as the contents of @files. */
#define EMBED(symbol, files)							\
	__asm__(".pushsection .rodata\n.globl " #symbol "\n.hidden " #symbol "\n"	\
		#symbol ":\n" files ".byte 0\n.popsection")

EMBED(profile_html_page, FILE_OF("report.html"));
EMBED(profile_html_style, FILE_OF("report.css"));
EMBED(profile_html_script,
	FILE_OF("common.js") FILE_OF("keys.js") FILE_OF("rows.js") FILE_OF("points.js")
	FILE_OF("selection.js") FILE_OF("summary.js") FILE_OF("lists.js") FILE_OF("stuck.js")
	FILE_OF("timeline.js") FILE_OF("flame.js") FILE_OF("histogram.js") FILE_OF("columns.js")
	FILE_OF("details.js") FILE_OF("table.js") FILE_OF("main.js"));

static const char *boolean(bool value)
{
	return value ? "true" : "false";
}

/* What the scripts need to know of the schema.  Its texts are ours, and need no escaping. */
static void print_schema(FILE *out, const struct profile_view *view)
{
	static const char *const types[] = {
		[PROFILE_TEXT] = "text", [PROFILE_CODE] = "code", [PROFILE_NUMBER] = "number",
		[PROFILE_ADDRESS] = "address", [PROFILE_STACK] = "stack",
	};
	const struct profile_schema *schema = view->schema;
	struct profile_key_order order = profile__picture_order(view->profile);
	const char *comma = "";

	fprintf(out, "\"command\": \"%s\", \"events\": \"%s\", \"time\": \"%s\", \"members\": [",
		schema->command, schema->events, schema->time);
	for (unsigned int i = 0; i < schema->nr_members; i++) {
		const struct profile_member *member = &schema->members[i];
		const struct profile_key *key = &schema->keys[member->key];

		if (!profile__uses(view->profile, i))
			continue;
		fprintf(out, "%s{\"name\": \"%s\", \"type\": \"%s\", \"key\": \"%s\", ", comma,
			member->name, types[member->type], key->name);
		fprintf(out, "\"place\": %u, ", profile_view__key_place(view, member->key));
		fprintf(out, "\"wrappers\": \"%s\", ", member->wrappers ?: "^$");
		fprintf(out, "\"shares\": %s, \"outer\": %s}", boolean(key->shares),
			boolean(schema->shares.outer_keys & PROFILE_KEY(member->key)));
		comma = ", ";
	}
	fputs("], \"picture\": [", out);
	for (unsigned int i = 0; i < order.nr; i++)
		fprintf(out, "%s\"%s\"", i ? ", " : "", schema->keys[order.at[i]].name);
	fputs("], \"parts\": [", out);
	for (unsigned int i = 0; i < schema->nr_parts; i++) {
		const struct profile_part *part = &schema->parts[i];

		fprintf(out, "%s{\"name\": \"%s\", \"title\": \"%s\", ", i ? ", " : "", part->name,
			part->title);
		fprintf(out, "\"detail\": %s, \"estimated\": %s}", boolean(part->detail),
			boolean(part->estimated));
	}
	fprintf(out, "], \"graph\": \"%s\", \"shares\": {\"title\": \"%s\", \"width\": \"%s\"}",
		schema->graph_title, schema->shares.title ?: "", schema->shares.width ?: "");
	fprintf(out, ", \"subject\": \"%s\", \"kind\": \"%s\"",
		schema->members[schema->timeline.names[0]].name,
		schema->members[schema->timeline.names[1]].name);
}

/* The name of the page's column that shows the first field of the sort. */
static const char *sort_column(const struct profile_view *view)
{
	static const char *const names[PROFILE_KEY_ORDER + 1] = {
		[PROFILE_COUNT] = "count", [PROFILE_MIN] = "min", [PROFILE_MAX] = "max",
		[PROFILE_AVG] = "avg", [PROFILE_P50] = "p50", [PROFILE_P90] = "p90",
		[PROFILE_P99] = "p99", [PROFILE_P999] = "p999", [PROFILE_PENDING] = "pending",
		[PROFILE_AGE] = "age", [PROFILE_SHARES] = "shares",
	};
	const struct profile_field *field = view->opts->order.at[0];

	if (view->base && !view->opts->sort_chosen)
		return "change";
	if (field->metric == PROFILE_PART)
		return view->schema->parts[field->part].title;
	return names[field->metric] ?: "total";
}

/* [point, row, count, shares, total, max], and a stretch as the times before the point. */
static void print_piece(FILE *out, const struct profile_points *points,
			const struct profile_piece *piece, long row)
{
	unsigned int index = profile_points__index(points, piece);
	u64 start_ns = points->at[index].start_ns;

	fprintf(out, "[%u,%ld,%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64, index, row,
		piece->count, piece->shares, piece->total_ns, piece->max_ns);
	if (piece->from_ns)
		fprintf(out, ",%" PRId64 ",%" PRId64, (s64)(start_ns - piece->from_ns),
			(s64)(start_ns - piece->to_ns));
	fputc(']', out);
}

static int print_timeline(FILE *out, const struct profile_view *view)
{
	const struct profile_points *points = &view->profile->points;
	struct hashmap indexes;
	int err = 0;

	fputs("\"points\": [", out);
	for (unsigned int i = 0; i < points->nr; i++)
		fprintf(out, "%s[%" PRIu64 ",%" PRIu64 ",%u]", i ? "," : "", points->at[i].start_ns,
			points->at[i].duration_ns, points->at[i].intervals);

	idmap__init(&indexes);
	for (size_t i = 0; !err && points->nr && i < view->nr_rows; i++)
		err = hashmap__add(&indexes, view->rows[i], i);
	fputs("], \"pieces\": [", out);
	for (size_t i = 0; i < points->nr_pieces; i++) {
		const struct profile_piece *piece = &points->pieces[i];
		long row = piece->row ? OMITTED : FOLDED;

		hashmap__find(&indexes, piece->row, &row);
		fputs(i ? "," : "", out);
		print_piece(out, points, piece, row);
	}
	fputc(']', out);
	hashmap__clear(&indexes);
	return err ? profile__no_memory() : 0;
}

/* The member @name: the lists that replace the text table, or that follow it, in its words. */
static int print_lists(FILE *out, const struct profile_view *view, const char *name, bool replacing)
{
	char *text = NULL;
	size_t len;
	FILE *lines = open_memstream(&text, &len);
	int err = lines ? profile_lines__print_lists(lines, view, replacing) : 0;

	if ((!lines || fclose(lines)) && !err)
		err = profile__no_memory();
	fprintf(out, ", \"%s\": ", name);
	profile_escape__json(out, err ? "" : text);
	free(text);
	return err;
}

static int print_layout(FILE *out, const struct profile_view *view)
{
	int err;

	fputc('{', out);
	print_schema(out, view);
	fprintf(out, ", \"sort\": \"%s\", ", sort_column(view));
	if (view->base)
		fprintf(out, "\"base\": {\"count\": %" PRIu64 ", \"total_ns\": %" PRIu64 "}, ",
			view->base->facts.sum.count, view->base->facts.sum.total_ns);
	err = print_timeline(out, view) ?: print_lists(out, view, "lead", true) ?:
	      print_lists(out, view, "lists", false);
	fputc('}', out);
	return err;
}

/* Print the page up to @placeholder, and step over that. */
static void print_until(FILE *out, const char **page, const char *placeholder)
{
	const char *found = strstr(*page, placeholder);

	fwrite(*page, 1, found - *page, out);
	*page = found + strlen(placeholder);
}

int profile_html__print(FILE *out, const struct profile_view *view)
{
	const char *page = profile_html_page;
	int err;

	print_until(out, &page, "/*STYLE*/");
	fputs(profile_html_style, out);

	print_until(out, &page, "/*LAYOUT*/");
	err = print_layout(out, view);

	print_until(out, &page, "/*PROFILE*/");
	err = err ?: profile_json__print(out, view);

	print_until(out, &page, "/*SCRIPT*/");
	fputs(profile_html_script, out);
	fputs(page, out);
	return err;
}
