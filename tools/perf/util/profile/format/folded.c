// SPDX-License-Identifier: GPL-2.0
/* "frame;frame;frame nanoseconds", for flame-graph tools. */
#include <inttypes.h>
#include <string.h>
#include <linux/ctype.h>
#include <linux/string.h>
#include "util/profile/escape.h"
#include "util/profile/format/frames.h"

struct line {
	FILE	*out;
	char	frame[PROFILE_CELL_LEN];	/* the latest, not yet printed */
	bool	started;
};

static int add_frame(const char *frame, void *arg)
{
	struct line *line = arg;

	if (line->started)
		fprintf(line->out, "%s;", line->frame);
	/* The format has no way to quote its separator. */
	profile_escape__text(line->frame, sizeof(line->frame), frame);
	strreplace(line->frame, ';', ':');
	line->started = true;
	return 0;
}

/* flamegraph.pl would read the "3" of a last frame "cpu 3" as a value: write "cpu_3". */
static void join_number(char *frame)
{
	size_t end = strlen(frame), start;

	while (end && frame[end - 1] == ' ')
		end--;
	start = end;
	while (start && (isdigit(frame[start - 1]) || frame[start - 1] == '.'))
		start--;
	if (start && start < end && frame[start - 1] == ' ')
		frame[start - 1] = '_';
}

int profile_folded__print(FILE *out, const struct profile_view *view)
{
	static const struct profile_field base_total = { .metric = PROFILE_BASE_TOTAL };
	struct profile_key_order order = profile__picture_order(view->profile);
	char buf[PROFILE_CELL_LEN];
	const char *sampling = profile_view__sampling(view, buf);
	struct line line = { .out = out };

	for (size_t i = 0; i < view->nr_rows; i++) {
		const struct profile_row *row = profile_view__row(view, i);
		u64 base;

		profile_view__value(view, row, &base_total, &base);
		if (!row->stat.total_ns && !base)
			continue;
		/* The format has no comments, so say it in an outermost frame. */
		if (sampling)
			fprintf(out, "(%s);", sampling);
		line.started = false;
		profile_row__frames(view->profile, row, &order, add_frame, &line);
		join_number(line.frame);
		fputs(line.frame, out);
		/* Two values, before and after, make a differential flame graph. */
		if (view->base)
			fprintf(out, " %" PRIu64, base);
		fprintf(out, " %" PRIu64 "\n", row->stat.total_ns);
	}
	return 0;
}
