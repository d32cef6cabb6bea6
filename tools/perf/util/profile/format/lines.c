// SPDX-License-Identifier: GPL-2.0
/* Lays out and escapes the lines that a schema writes for its lists and its summary. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/profile/escape.h"
#include "util/profile/format/lines.h"

struct paragraph {
	struct profile_lines	lines;
	FILE			*out;
	const char		*before;	/* printed before the first line */
	const char		*margin;	/* printed at the start of each line */
	bool			started;
	bool			in_line;
	bool			failed;
};

__printf(2, 3)
static void paragraph__add(struct profile_lines *lines, const char *fmt, ...)
{
	struct paragraph *paragraph = container_of(lines, struct paragraph, lines);
	va_list args;
	char *text;
	int len;

	va_start(args, fmt);
	len = vasprintf(&text, fmt, args);
	va_end(args);
	if (len < 0) {
		paragraph->failed = true;
		return;
	}

	if (!paragraph->started)
		fputs(paragraph->before, paragraph->out);
	if (!paragraph->in_line)
		fputs(paragraph->margin, paragraph->out);
	paragraph->started = true;

	/* A newline in an argument is part of a name, and is escaped. */
	paragraph->in_line = !*fmt || fmt[strlen(fmt) - 1] != '\n';
	if (!paragraph->in_line)
		text[len - 1] = '\0';
	profile_escape__print(paragraph->out, text);
	if (!paragraph->in_line)
		fputc('\n', paragraph->out);
	free(text);
}

/* In CSV the lines are comments, so that a reader of the table skips them. */
static struct paragraph paragraph__start(FILE *out, const struct profile_view *view)
{
	bool csv = view->opts->separator, boxed = view->schema->style == PROFILE_BOXED;

	return (struct paragraph){
		.lines.add	= paragraph__add,
		.out		= out,
		.before		= csv || boxed ? "" : "\n",
		.margin		= csv ? "# " : boxed ? "  " : "",
	};
}

static int print_items(FILE *out, const struct profile_view *view,
		       const struct profile_list_type *type, const struct profile_item *items,
		       size_t nr)
{
	struct paragraph paragraph = paragraph__start(out, view);

	if (type->describe(&paragraph.lines, items, nr) || paragraph.failed)
		return profile__no_memory();
	if (paragraph.started && !view->opts->separator && view->schema->style == PROFILE_BOXED)
		fputc('\n', out);
	return 0;
}

/* The items of each merged trace are described apart: a tid means nothing in another trace. */
static int print_list(FILE *out, const struct profile_view *view,
		      const struct profile_list_type *type, const struct profile_list *list)
{
	size_t start = 0;
	int err = 0;

	if (!list->nr)
		return print_items(out, view, type, NULL, 0);
	for (size_t i = 1; !err && i <= list->nr; i++) {
		if (i < list->nr && list->items[i].origin == list->items[start].origin)
			continue;
		err = print_items(out, view, type, &list->items[start], i - start);
		start = i;
	}
	return err;
}

int profile_lines__print_lists(FILE *out, const struct profile_view *view, bool replacing)
{
	int err = 0;

	for (unsigned int i = 0; !err && i < view->schema->nr_lists; i++) {
		const struct profile_list_type *type = view->schema->lists[i];
		const struct profile_list *list = &view->profile->lists[i];

		if (list->present && type->describe && type->replaces_table == replacing &&
		    !(quiet && type->quiet_hides))
			err = print_list(out, view, type, list);
	}
	return err;
}

int profile_lines__print_summary(FILE *out, const struct profile_view *view)
{
	const struct profile_facts *facts = &view->profile->facts;
	struct paragraph paragraph = paragraph__start(out, view);

	view->schema->describe_sum(&paragraph.lines, &facts->sum, facts->duration_ns);
	return paragraph.failed ? profile__no_memory() : 0;
}
