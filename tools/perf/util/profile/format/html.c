// SPDX-License-Identifier: GPL-2.0
/* One page that needs nothing else: the files in html/, and the profile as JSON. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include "util/profile/escape.h"
#include "util/profile/format/frames.h"
#include "util/profile/format/html.h"
#include "util/profile/format/lines.h"
#include "util/profile/points.h"

#define FILE_OF(name)	".incbin \"util/profile/format/html/" name "\"\n"

/* Defines the string @symbol as the contents of @files. */
#define EMBED(symbol, files)							\
	__asm__(".pushsection .rodata\n.globl " #symbol "\n.hidden " #symbol "\n"	\
		#symbol ":\n" files ".byte 0\n.popsection")

EMBED(profile_html_page, FILE_OF("report.html"));
EMBED(profile_html_style, FILE_OF("report.css"));
EMBED(profile_html_script, FILE_OF("common.js") FILE_OF("charts.js") FILE_OF("flame.js")
			   FILE_OF("table.js") FILE_OF("main.js"));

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
		fprintf(out, "\"shares\": %s, \"outer\": %s}", boolean(key->shares),
			boolean(schema->shares.outer_keys & PROFILE_KEY(member->key)));
		comma = ", ";
	}
	fputs("], \"picture\": [", out);
	for (unsigned int i = 0; i < order.nr; i++)
		fprintf(out, "%s\"%s\"", i ? ", " : "", schema->keys[order.at[i]].name);
	fputs("], \"parts\": [", out);
	for (unsigned int i = 0; i < schema->nr_parts; i++)
		fprintf(out, "%s{\"name\": \"%s\", \"title\": \"%s\", \"detail\": %s}",
			i ? ", " : "", schema->parts[i].name, schema->parts[i].title,
			boolean(schema->parts[i].detail));
	fputs("], \"lists\": [", out);
	comma = "";
	for (unsigned int i = 0; i < schema->nr_lists; i++) {
		if (schema->lists[i]->replaces_table)
			continue;
		fprintf(out, "%s\"%s\"", comma, schema->lists[i]->name);
		comma = ", ";
	}
	fprintf(out, "], \"graph\": \"%s\", \"shares\": {\"title\": \"%s\", \"width\": \"%s\"}",
		schema->graph_title, schema->shares.title ?: "", schema->shares.width ?: "");
}

static void print_timeline(FILE *out, const struct profile *profile)
{
	fputs("\"timeline\": [", out);
	for (unsigned int i = 0; i < profile->points.nr; i++) {
		const struct profile_point *point = &profile->points.at[i];
		struct profile_piece sum = {};

		for (size_t j = 0; j < profile->points.nr_pieces; j++) {
			const struct profile_piece *piece = &profile->points.pieces[j];

			if (profile_points__index(&profile->points, piece) != i)
				continue;
			sum.count += piece->count;
			sum.total_ns += piece->total_ns;
			sum.max_ns = max(sum.max_ns, piece->max_ns);
		}
		fprintf(out, "%s{\"start_ns\": %" PRIu64 ", \"duration_ns\": %" PRIu64,
			i ? ", " : "", point->start_ns, point->duration_ns);
		fprintf(out, ", \"count\": %" PRIu64 ", \"total_ns\": %" PRIu64, sum.count,
			sum.total_ns);
		fprintf(out, ", \"max_ns\": %" PRIu64 "}", sum.max_ns);
	}
	fputc(']', out);
}

/* The lists that replace the text table head the page, in the same words. */
static int print_lead(FILE *out, const struct profile_view *view)
{
	char *text = NULL;
	size_t len;
	FILE *lines = open_memstream(&text, &len);
	int err = lines ? profile_lines__print_lists(lines, view, true) : 0;

	if ((!lines || fclose(lines)) && !err)
		err = profile__no_memory();
	fputs("\"lead\": ", out);
	profile_escape__json(out, err ? "" : text);
	free(text);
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
	fputc('{', out);
	print_schema(out, view);
	fputs(", ", out);
	print_timeline(out, view->profile);
	fputs(", ", out);
	err = print_lead(out, view);
	fputc('}', out);

	print_until(out, &page, "/*PROFILE*/");
	err = err ?: profile_json__print(out, view);

	print_until(out, &page, "/*SCRIPT*/");
	fputs(profile_html_script, out);
	fputs(page, out);
	return err;
}
