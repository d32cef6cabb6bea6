// SPDX-License-Identifier: GPL-2.0
/* One page that needs nothing else: the files in html/, and the profile as JSON. */
#include <inttypes.h>
#include <string.h>
#include "view.h"

#include "report.css.h"
#include "report.html.h"
#include "report.js.h"

static void print_schema(FILE *out, const struct profile_view *view)
{
	static const char *const types[] = {
		[PROFILE_TEXT] = "text", [PROFILE_CODE] = "code", [PROFILE_NUMBER] = "number",
		[PROFILE_ADDRESS] = "address", [PROFILE_STACK] = "stack",
	};
	const struct profile_schema *schema = view->schema;
	const char *comma = "";

	fprintf(out, "\"command\": \"%s\", \"events\": \"%s\", \"time\": \"%s\", \"members\": [",
		schema->command, schema->events, schema->time);
	for (unsigned int i = 0; i < schema->nr_members; i++) {
		const struct profile_member *member = &schema->members[i];
		const struct profile_key *key = &schema->keys[member->key];

		if (!profile__uses(view->profile, i))
			continue;
		fprintf(out, "%s{\"name\": \"%s\", \"type\": \"%s\", \"key\": \"%s\", \"owner\": %s}",
			comma, member->name, types[member->type], key->name,
			key->shares ? "true" : "false");
		comma = ", ";
	}
	fputs("], \"lists\": [", out);
	for (unsigned int i = 0; i < schema->nr_lists; i++)
		fprintf(out, "%s\"%s\"", i ? ", " : "", schema->lists[i]->name);
	fputc(']', out);
}

static void print_timeline(FILE *out, const struct profile *profile)
{
	fputs("\"timeline\": [", out);
	for (unsigned int i = 0; i < profile->nr_points; i++) {
		const struct profile_point *point = &profile->points[i];

		fprintf(out, "%s{\"start_ns\": %" PRIu64 ", \"duration_ns\": %" PRIu64,
			i ? ", " : "", point->start_ns, point->duration_ns);
		fprintf(out, ", \"count\": %" PRIu64 ", \"total_ns\": %" PRIu64, point->count,
			point->total_ns);
		fprintf(out, ", \"max_ns\": %" PRIu64 "}", point->max_ns);
	}
	fputc(']', out);
}

/* Print the page up to @mark, and step over that. */
static void print_until(FILE *out, const char **page, const char *mark)
{
	const char *found = strstr(*page, mark);

	fwrite(*page, 1, found - *page, out);
	*page = found + strlen(mark);
}

int profile_html__print(FILE *out, const struct profile_view *view)
{
	const char *page = report_html;
	int err;

	print_until(out, &page, "/*STYLE*/");
	fputs(report_css, out);

	print_until(out, &page, "/*LAYOUT*/");
	fputc('{', out);
	print_schema(out, view);
	fputs(", ", out);
	print_timeline(out, view->profile);
	fputc('}', out);

	print_until(out, &page, "/*PROFILE*/");
	err = profile_json__print(out, view);

	print_until(out, &page, "/*SCRIPT*/");
	fputs(report_js, out);
	fputs(page, out);
	return err;
}
