// SPDX-License-Identifier: GPL-2.0
/* "frame;frame;frame nanoseconds", for flame-graph tools. */
#include <inttypes.h>
#include <linux/string.h>
#include "escape.h"
#include "frames.h"

struct line {
	FILE	*out;
	bool	started;
};

static int print_frame(const char *frame, void *arg)
{
	char shown[PROFILE_CELL_LEN];
	struct line *line = arg;

	/* The format has no way to quote its separator. */
	profile_escape__text(shown, sizeof(shown), frame);
	strreplace(shown, ';', ':');
	fputs(line->started ? ";" : "", line->out);
	fputs(shown, line->out);
	line->started = true;
	return 0;
}

int profile_folded__print(FILE *out, const struct profile_view *view)
{
	static const struct profile_field base_total = { .metric = PROFILE_BASE_TOTAL };
	struct profile_key_order order = profile__picture_order(view->profile);

	for (size_t i = 0; i < view->nr_rows; i++) {
		const struct profile_row *row = profile_view__row(view, i);
		struct line line = { .out = out };
		u64 base;

		profile_view__value(view, row, &base_total, &base);
		if (!row->stat.total_ns && !base)
			continue;
		profile_row__frames(view->profile, row, &order, print_frame, &line);
		/* Two values, before and after, make a differential flame graph. */
		if (view->base)
			fprintf(out, " %" PRIu64, base);
		fprintf(out, " %" PRIu64 "\n", row->stat.total_ns);
	}
	return 0;
}
