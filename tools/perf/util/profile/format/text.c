// SPDX-License-Identifier: GPL-2.0
/* The text format: a table in the plain or the boxed style. */
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <time.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "util/debug.h"
#include "util/profile/escape.h"
#include "util/profile/format/cell.h"
#include "util/profile/format/csv.h"
#include "util/profile/format/lines.h"

/* One very long name should not push all other rows off the screen. */
#define MAX_COLUMN_WIDTH	60
#define BAR_WIDTH		40
#define SCREEN_WIDTH		120
/* What a boxed column takes besides its cell */
#define BOX_PADDING		3

struct table {
	FILE				*out;
	const struct profile_view	*view;
	struct profile_columns		columns;
	int				widths[PROFILE_MAX_COLUMNS];
	struct profile_fields		fields;
	int				field_widths[PROFILE_MAX_FIELDS];
	bool				boxed;
};

static void repeat(FILE *out, char c, int times)
{
	while (times-- > 0)
		fputc(c, out);
}

static const char *column_header(const struct profile_view *view,
				 const struct profile_column *column)
{
	u32 keys = view->profile->keys;

	if (column->full_header && (keys & (keys - 1)) &&
	    (keys & profile_schema__share_keys(view->schema)))
		return column->full_header;
	return column->header;
}

/* A @narrow column is as wide as its widest cell.  Else right-aligned keys grow only in a log. */
static void table__fit(struct table *table, const struct profile_row *row, bool narrow)
{
	const struct profile_view *view = table->view;
	char buf[PROFILE_CELL_LEN];
	int len;

	for (unsigned int i = 0; i < table->columns.nr; i++) {
		const struct profile_column *column = table->columns.at[i];

		len = profile_escape__print(NULL, profile_cell__key(view, row, column, buf));
		if (len > table->widths[i] && len <= MAX_COLUMN_WIDTH)
			table->widths[i] = len;
	}
	for (unsigned int i = 0; narrow && i < table->fields.nr; i++) {
		const char *cell = profile_cell__field(view, row, table->fields.at[i], buf);

		len = profile_escape__print(NULL, cell);
		table->field_widths[i] = max(table->field_widths[i], len);
	}
}

static void table__measure(struct table *table, bool narrow)
{
	const struct profile_view *view = table->view;

	for (unsigned int i = 0; i < table->columns.nr; i++) {
		const struct profile_column *column = table->columns.at[i];

		table->widths[i] = max_t(int, narrow ? 0 : column->width,
					 strlen(column_header(view, column)));
	}
	for (unsigned int i = 0; i < table->fields.nr; i++) {
		const struct profile_field *field = table->fields.at[i];

		table->field_widths[i] = max_t(int, narrow ? 0 : field->width,
					       strlen(field->header));
	}
	for (size_t i = 0; i < view->nr_rows; i++)
		table__fit(table, profile_view__row(view, i), narrow);
}

/* The length of a boxed line */
static int table__width(const struct table *table)
{
	int len = 1;

	for (unsigned int i = 0; i < table->columns.nr; i++)
		len += table->widths[i] + BOX_PADDING;
	for (unsigned int i = 0; i < table->fields.nr; i++)
		len += table->field_widths[i] + BOX_PADDING;
	return len;
}

/* The same if only the fields lose their padding.  It does not depend on the rows. */
static int table__usual_width(const struct table *table)
{
	int len = 1;

	for (unsigned int i = 0; i < table->columns.nr; i++)
		len += table->columns.at[i]->width + BOX_PADDING;
	for (unsigned int i = 0; i < table->fields.nr; i++)
		len += strlen(table->fields.at[i]->header) + BOX_PADDING;
	return len;
}

static void table__drop_spare(struct table *table)
{
	const struct profile_fields *named = &table->view->opts->named;
	struct profile_fields kept = {};

	for (unsigned int i = 0; i < table->fields.nr; i++) {
		const struct profile_field *field = table->fields.at[i];

		if (!field->spare || profile_fields__have(named, field->metric))
			profile_fields__add(&kept, field);
	}
	table->fields = kept;
}

static void table__init(struct table *table, FILE *out, const struct profile_view *view)
{
	bool narrow;

	table->out = out;
	table->view = view;
	table->boxed = view->schema->style == PROFILE_BOXED;
	table->fields = view->fields;
	profile_view__columns(view, &table->columns);

	/* A script gets every column. */
	narrow = table->boxed && view->opts->narrow;
	if (narrow && view->opts->to_screen && table__usual_width(table) > SCREEN_WIDTH)
		table__drop_spare(table);
	table__measure(table, /*narrow=*/false);
	if (narrow && table__width(table) > SCREEN_WIDTH)
		table__measure(table, /*narrow=*/true);
}

/* From one part of a log to the next, its columns only grow.  Returns whether one has. */
static bool table__continue(struct table *table, int *widths)
{
	bool grown = false;

	for (unsigned int i = 0; i < table->columns.nr; i++) {
		grown |= table->widths[i] > widths[i];
		widths[i] = max(widths[i], table->widths[i]);
		table->widths[i] = widths[i];
	}
	return grown;
}

static void print_aligned(FILE *out, const char *cell, int width, bool right)
{
	if (right)
		repeat(out, ' ', width - profile_escape__print(NULL, cell));
	width -= profile_escape__print(out, cell);
	if (!right)
		repeat(out, ' ', width);
}

/* In these, a NULL @row stands for the header. */
static const char *key_cell(const struct table *table, const struct profile_row *row,
			    unsigned int i, char *buf)
{
	const struct profile_column *column = table->columns.at[i];

	return row ? profile_cell__key(table->view, row, column, buf) :
		     column_header(table->view, column);
}

static void print_fields(const struct table *table, const struct profile_row *row)
{
	const struct profile_view *view = table->view;
	char buf[PROFILE_CELL_LEN];

	for (unsigned int i = 0; i < table->fields.nr; i++) {
		const struct profile_field *field = table->fields.at[i];

		fputs(table->boxed ? " " : "", table->out);
		print_aligned(table->out,
			      row ? profile_cell__field(view, row, field, buf) : field->header,
			      table->field_widths[i], row || !table->boxed);
		fputs(table->boxed ? " |" : " ", table->out);
	}
}

static void print_plain_line(const struct table *table, const struct profile_row *row)
{
	char buf[PROFILE_CELL_LEN];
	int blanks = 2;

	print_fields(table, row);
	for (unsigned int i = 0; i < table->columns.nr; i++) {
		const char *cell = key_cell(table, row, i, buf);
		int padding = max(table->widths[i] - profile_escape__print(NULL, cell), 0);
		bool right = table->columns.at[i]->flags & PROFILE_RIGHT;

		/* Print blanks only before a cell, so that no line has trailing blanks. */
		blanks += right ? padding : 0;
		if (*cell) {
			repeat(table->out, ' ', blanks);
			profile_escape__print(table->out, cell);
			blanks = 0;
		}
		blanks += (right ? 0 : padding) + 3;
	}
	fputc('\n', table->out);
}

static void print_boxed_line(const struct table *table, const struct profile_row *row)
{
	char buf[PROFILE_CELL_LEN];

	fputc(' ', table->out);
	for (unsigned int i = 0; i < table->columns.nr; i++) {
		fputc(' ', table->out);
		print_aligned(table->out, key_cell(table, row, i, buf), table->widths[i],
			      row && (table->columns.at[i]->flags & PROFILE_RIGHT));
		fputs(" |", table->out);
	}
	print_fields(table, row);
	fputc('\n', table->out);
}

static void print_rule(const struct table *table)
{
	if (!table->boxed || quiet)
		return;
	fputc(' ', table->out);
	repeat(table->out, '-', table__width(table) - 1);
	fputc('\n', table->out);
}

/*
 * The mean is the total over the count plus the shares.  These get a line of their own
 * because scripts rely on the columns.
 */
static void print_shares(FILE *out, const struct profile_view *view, const struct profile_row *row)
{
	if (row->stat.shares && !quiet && profile_fields__have(&view->fields, PROFILE_COUNT) &&
	    !profile_fields__have(&view->fields, PROFILE_SHARES))
		fprintf(out, "\t(+%" PRIu64 " share%s)\n", row->stat.shares,
			row->stat.shares == 1 ? "" : "s");
}

static void print_stacks(FILE *out, const struct profile *profile, const struct profile_row *row)
{
	const struct profile_schema *schema = profile->schema;
	u32 keys = profile->keys & profile_schema__stack_keys(schema);

	for (unsigned int i = 0; keys && i < schema->nr_members; i++) {
		const struct profile_stack *stack = row->key[i].stack;

		if (schema->members[i].type != PROFILE_STACK || !profile__uses(profile, i))
			continue;
		if (keys & (keys - 1))
			fprintf(out, "\t\t%s:\n", schema->keys[schema->members[i].key].name);
		for (unsigned int j = 0; j < stack->nr; j++) {
			fputs("\t\t\t", out);
			if (stack->frames[j].ip)
				fprintf(out, "%#" PRIx64 "  ", stack->frames[j].ip);
			profile_escape__print(out, stack->frames[j].name);
			fputc('\n', out);
		}
	}
}

/* One line for each power of two. */
static void print_hist(FILE *out, const struct profile_hist *hist)
{
	u32 first = hist->buckets[0].index / PROFILE_HIST_STEPS;
	u32 last = hist->buckets[hist->nr - 1].index / PROFILE_HIST_STEPS;
	u64 counts[PROFILE_HIST_BUCKETS / PROFILE_HIST_STEPS] = {}, most = 1;

	for (u32 i = 0; i < hist->nr; i++) {
		u64 *count = &counts[hist->buckets[i].index / PROFILE_HIST_STEPS];

		*count += hist->buckets[i].count;
		most = max(most, *count);
	}
	for (u32 i = first; i <= last; i++) {
		int bar = counts[i] ? max((int)((double)counts[i] / most * BAR_WIDTH), 1) : 0;
		char from[PROFILE_TIME_LEN], to[PROFILE_TIME_LEN];

		profile_time__text(from, profile_hist__start(i * PROFILE_HIST_STEPS));
		profile_time__text(to, profile_hist__end((i + 1) * PROFILE_HIST_STEPS - 1));
		fprintf(out, "%20s .. %-10s %10" PRIu64 " |", from, to, counts[i]);
		repeat(out, '#', bar);
		repeat(out, ' ', BAR_WIDTH - bar);
		fputs("|\n", out);
	}
	fputc('\n', out);
}

static int print_table(FILE *out, const struct profile_view *view, bool first)
{
	bool header = first && !quiet;
	struct table table;
	int err = 0;

	if (view->opts->separator) {
		if (header)
			profile_csv__header(out, view);
		profile_csv__rows(out, view);
		return 0;
	}

	table__init(&table, out, view);
	if (view->profile->log_widths && table__continue(&table, view->profile->log_widths))
		header = !quiet;
	if (header && table.boxed) {
		fputc('\n', out);
		print_boxed_line(&table, NULL);
		print_rule(&table);
	} else if (header) {
		print_plain_line(&table, NULL);
		fputc('\n', out);
	}
	for (size_t i = 0; i < view->nr_rows; i++) {
		const struct profile_row *row = profile_view__row(view, i);

		(table.boxed ? print_boxed_line : print_plain_line)(&table, row);
		print_shares(out, view, row);
		print_stacks(out, view->profile, row);
		if (view->opts->hist && profile_row__has_hist(row))
			print_hist(out, &row->hist);
	}
	if (view->profile->log)
		return 0;
	print_rule(&table);

	if (first && view->opts->summary && view->schema->describe_sum) {
		err = profile_lines__print_summary(out, view);
		print_rule(&table);
	}
	if (header && table.boxed)
		fputc('\n', out);
	return err;
}

static int print_second(FILE *out, const struct profile_view *first, struct profile *second)
{
	struct profile_view view;
	int err;

	second->facts.clock_offset = first->profile->facts.clock_offset;
	err = profile_view__init(&view, first->opts, second, NULL);
	if (err)
		return err;
	fprintf(out, first->opts->separator ? "# %s:\n" : "\n=== %s ===\n\n",
		first->schema->second_title);
	err = print_table(out, &view, false);
	profile_view__exit(&view);
	return err;
}

static void print_command(FILE *out, const char *label, const struct profile *profile)
{
	if (!profile->command.len)
		return;

	fprintf(out, "# %s: perf", label);
	profile_args__for_each(&profile->command, arg) {
		fputc(' ', out);
		profile_escape__print(out, arg);
	}
	if (profile->nr_cpus)
		fprintf(out, ", on %u CPUs", profile->nr_cpus);
	fputc('\n', out);
}

static void print_comparison(FILE *out, const struct profile_view *view)
{
	u64 total = view->profile->facts.sum.total_ns;
	u64 before = fmin(view->base->facts.sum.total_ns * view->base_scale, 0x1p63);
	char own[PROFILE_TIME_LEN], base[PROFILE_TIME_LEN], change[PROFILE_TIME_LEN];

	fprintf(out, "# %s against a base of %s; the base's figures are scaled by %.4g\n",
		profile_time__text(own, view->profile->facts.duration_ns),
		profile_time__text(base, view->base->facts.duration_ns), view->base_scale);
	if (view->opts->separator)
		return;

	print_command(out, "base", view->base);
	fprintf(out, "# total: %s against %s, %c%s", profile_time__text(own, total),
		profile_time__text(base, before), total < before ? '-' : '+',
		profile_time__text(change, total < before ? before - total : total - before));
	if (before)
		fprintf(out, " (%+.1f%%)", 100.0 * total / before - 100);
	fputc('\n', out);
}

static void print_preamble(FILE *out, const struct profile_view *view)
{
	const struct profile_facts *facts = &view->profile->facts;
	char date[32] = "";
	time_t seconds = facts->start_ns / NSEC_PER_SEC;
	double elapsed = (double)facts->elapsed_ns / NSEC_PER_SEC;
	struct tm tm;

	if (facts->interval && !view->profile->log) {
		if (seconds && localtime_r(&seconds, &tm))
			strftime(date, sizeof(date), " (%Y-%m-%d %H:%M:%S)", &tm);
		fprintf(out, "%s# interval %" PRIu64 ": %.3f s to %.3f s%s\n",
			facts->interval > 1 && !view->opts->separator ? "\n" : "", facts->interval,
			elapsed, elapsed + (double)facts->duration_ns / NSEC_PER_SEC, date);
	}
	if (view->opts->saved && verbose > 0 && facts->interval <= 1)
		print_command(out, "made by", view->profile);
	if (view->base && !quiet)
		print_comparison(out, view);
}

int profile_text__print(FILE *out, const struct profile_view *view)
{
	char buf[PROFILE_CELL_LEN];
	int err;

	print_preamble(out, view);
	if (!view->opts->wants_table && profile__replaces_table(view->profile))
		err = profile_lines__print_lists(out, view, true);
	else
		err = print_table(out, view, !view->profile->log || view->profile->log_begins);
	if (!err && view->profile->second)
		err = print_second(out, view, view->profile->second);
	if (!err)
		err = profile_lines__print_lists(out, view, false);
	/* Whoever reads the file does not see the warning about sampling on standard error. */
	if (view->opts->to_file && !quiet && profile_view__sampling(view, buf))
		fprintf(out, "# %s\n", buf);
	if (view->opts->to_file && view->profile->facts.closing_line)
		fprintf(out, "# %s\n", view->profile->facts.closing_line);
	return err;
}
