// SPDX-License-Identifier: GPL-2.0
/* The text format with -x: the same columns, with times in nanoseconds. */
#include <inttypes.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/profile/escape.h"
#include "util/profile/format/cell.h"
#include "util/profile/format/csv.h"
#include "util/strbuf.h"

enum cell_origin {
	CELL_OWN,	/* a number or a header */
	CELL_HOSTILE,	/* a name from the traced system, which needs escaping */
};

struct line {
	FILE				*out;
	const struct profile_view	*view;
	const struct profile_row	*row;	/* NULL for the header */
	bool				started;
};

static void print_cell(struct line *line, const char *cell, enum cell_origin origin)
{
	const char *sep = line->view->opts->separator;
	bool hostile = line->row && origin == CELL_HOSTILE;

	if (line->started) {
		fputs(sep, line->out);
		/* perf's CSV has a blank here, but an opening quote must follow the separator. */
		if (!hostile || !profile_escape__csv_quotes(cell, sep))
			fputc(' ', line->out);
	}
	line->started = true;
	if (hostile)
		profile_escape__csv(line->out, cell, sep);
	else
		fputs(cell, line->out);
}

static void print_fields(struct line *line)
{
	const struct profile_view *view = line->view;
	char buf[PROFILE_CELL_LEN];

	for (unsigned int i = 0; i < view->fields.nr; i++) {
		const struct profile_field *field = view->fields.at[i];

		print_cell(line, line->row ? profile_cell__field(view, line->row, field, buf) :
			   field->header,
			   field->metric == PROFILE_WORST_THREAD ? CELL_HOSTILE : CELL_OWN);
	}
}

static void print_keys(struct line *line)
{
	const struct profile_view *view = line->view;
	struct profile_columns columns;
	char buf[PROFILE_CELL_LEN];

	profile_view__columns(view, &columns);
	for (unsigned int i = 0; i < columns.nr; i++) {
		const struct profile_column *column = columns.at[i];
		const char *cell = line->row ? profile_cell__key(view, line->row, column, buf) :
				   column->header;
		bool number = view->schema->members[column->member].type == PROFILE_NUMBER &&
			      !cell[strspn(cell, "-0123456789")];

		print_cell(line, cell, number ? CELL_OWN : CELL_HOSTILE);
	}
}

static void print_stack(struct line *line, const struct profile_stack *stack)
{
	struct strbuf cell = STRBUF_INIT;

	for (unsigned int i = 0; i < stack->nr; i++) {
		strbuf_addstr(&cell, i ? ": " : "");
		if (stack->frames[i].ip)
			strbuf_addf(&cell, "%#" PRIx64 " ", stack->frames[i].ip);
		strbuf_addstr(&cell, stack->frames[i].name);
	}
	print_cell(line, cell.buf, CELL_HOSTILE);
	strbuf_release(&cell);
}

static void print_hist(struct line *line)
{
	const struct profile_row *row = line->row;
	struct strbuf cell = STRBUF_INIT;

	for (u32 i = 0; row && profile_row__has_hist(row) && i < row->hist.nr; i++)
		strbuf_addf(&cell, "%s%" PRIu64 ":%" PRIu64, i ? " " : "",
			    profile_hist__end(row->hist.buckets[i].index),
			    row->hist.buckets[i].count);
	print_cell(line, row ? cell.buf : "histogram", CELL_HOSTILE);
	strbuf_release(&cell);
}

static void print_line(FILE *out, const struct profile_view *view, const struct profile_row *row)
{
	struct line line = { .out = out, .view = view, .row = row };
	const struct profile_schema *schema = view->schema;

	if (schema->style == PROFILE_BOXED)
		print_keys(&line);
	print_fields(&line);
	if (schema->style == PROFILE_PLAIN)
		print_keys(&line);

	for (unsigned int i = 0; i < schema->nr_members; i++) {
		const char *name = schema->members[i].name;

		if (schema->members[i].type != PROFILE_STACK || !profile__uses(view->profile, i))
			continue;
		if (row)
			print_stack(&line, row->key[i].stack);
		else
			print_cell(&line, strcmp(name, "stack") ? name : "stacktrace",
				   CELL_OWN);
	}
	if (view->opts->hist)
		print_hist(&line);
	fputc('\n', out);
}

void profile_csv__header(FILE *out, const struct profile_view *view)
{
	fputs("# output: ", out);
	print_line(out, view, NULL);
}

void profile_csv__rows(FILE *out, const struct profile_view *view)
{
	const struct profile_facts *facts = &view->profile->facts;

	for (size_t i = 0; i < view->nr_rows; i++)
		print_line(out, view, profile_view__row(view, i));
	if (view->opts->summary)
		fprintf(out, "# summary: count=%" PRIu64 " total=%" PRIu64 " span=%" PRIu64 "\n",
			facts->sum.count, facts->sum.total_ns, facts->duration_ns);
}
