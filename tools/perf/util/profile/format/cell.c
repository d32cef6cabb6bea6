// SPDX-License-Identifier: GPL-2.0
/* The text of one cell of the table. */
#include <inttypes.h>
#include <string.h>
#include <time.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "util/profile/escape.h"
#include "util/profile/format/cell.h"
#include "util/time-utils.h"

#define cell_printf(buf, ...)	({ scnprintf(buf, PROFILE_CELL_LEN, __VA_ARGS__); buf; })

static unsigned int column_place(const struct profile_view *view,
				 const struct profile_column *column)
{
	return profile_view__key_place(view, view->schema->members[column->member].key);
}

static void insert_column(const struct profile_view *view, struct profile_columns *columns,
			  const struct profile_column *column)
{
	unsigned int at = columns->nr++;

	for (; at && column_place(view, columns->at[at - 1]) > column_place(view, column); at--)
		columns->at[at] = columns->at[at - 1];
	columns->at[at] = column;
}

void profile_view__columns(const struct profile_view *view, struct profile_columns *columns)
{
	unsigned int hidden = view->opts->separator ? PROFILE_TEXT_ONLY : PROFILE_CSV_ONLY;

	columns->nr = 0;
	for (unsigned int i = 0; i < view->schema->nr_columns; i++) {
		const struct profile_column *column = &view->schema->columns[i];

		if (profile__uses(view->profile, column->member) &&
		    (!column->with || (view->profile->keys & column->with)) &&
		    !(view->profile->keys & column->unless) && !(column->flags & hidden))
			insert_column(view, columns, column);
	}
}

const char *profile_cell__member(const struct profile_member *member, union profile_value value,
				 char *buf)
{
	size_t len = 0;

	if (profile_member__is_text(member))
		return value.text;
	if (member->type == PROFILE_ADDRESS)
		return cell_printf(buf, "0x%" PRIx64, value.address);
	if (member->type != PROFILE_STACK)
		return cell_printf(buf, "%" PRId64, value.number);

	buf[0] = '\0';
	for (unsigned int i = value.stack->nr; i--;)
		len += scnprintf(buf + len, PROFILE_CELL_LEN - len, "%s%s",
				 value.stack->frames[i].name, i ? ";" : "");
	return buf;
}

const char *profile_cell__key(const struct profile_view *view, const struct profile_row *row,
			      const struct profile_column *column, char *buf)
{
	const struct profile_member *member = &view->schema->members[column->member];
	union profile_value value = row->key[column->member];
	bool csv = view->opts->separator;

	if (profile__is_other(view->profile, row)) {
		struct profile_columns columns;

		/* A column of numbers keeps its -1 or 0, unless it is the only column. */
		profile_view__columns(view, &columns);
		if ((member->type != PROFILE_NUMBER && member->type != PROFILE_ADDRESS) ||
		    columns.nr == 1)
			return PROFILE_OTHER;
	} else if (column->format) {
		column->format(buf, PROFILE_CELL_LEN, row->key, csv);
		return buf;
	}

	if (member->type == PROFILE_STACK)
		return value.stack->nr ? value.stack->frames[0].name : PROFILE_NO_STACK;
	if (member->type == PROFILE_ADDRESS)
		return cell_printf(buf, "%0*" PRIx64, csv ? 1 : 16, value.address);
	return profile_cell__member(member, value, buf);
}

static const char *time_cell(const struct profile_view *view, const char *sign, u64 ns, char *buf)
{
	char text[PROFILE_TIME_LEN];

	if (view->opts->separator)
		return cell_printf(buf, "%s%" PRIu64, *sign == '-' ? sign : "", ns);
	/* Scripts rely on the unit, so what is below a microsecond gets more digits instead. */
	if (view->schema->style == PROFILE_BOXED)
		return cell_printf(buf, "%s%.*f ms", sign, ns && ns < NSEC_PER_USEC ? 6 : 3,
				   (double)ns / NSEC_PER_MSEC);

	/* Pad the unit to two characters, so that the digits line up. */
	profile_time__text(text, ns);
	return cell_printf(buf, "%s%s%s", sign, text, text[strlen(text) - 2] == ' ' ? " " : "");
}

static const char *time_of_day_cell(u64 ns, char *buf)
{
	time_t seconds = ns / NSEC_PER_SEC;
	struct tm tm;

	if (!localtime_r(&seconds, &tm))
		return "-";
	return cell_printf(buf, "%02d:%02d:%02d.%06u", tm.tm_hour, tm.tm_min, tm.tm_sec,
			   (unsigned int)(ns % NSEC_PER_SEC / NSEC_PER_USEC));
}

static const char *change_percent_cell(const struct profile_view *view,
				       const struct profile_row *row, char *buf)
{
	double base = row->base ? row->base->stat.total_ns * view->base_scale : 0;
	double percent;

	if (base == 0)
		return view->opts->separator ? "" : row->stat.total_ns ? "new" : "-";
	percent = 100 * profile_view__change(view, row) / base;
	if (view->opts->separator)
		return cell_printf(buf, "%.1f", percent);
	return cell_printf(buf, "%s%+.1f%%", profile_view__is_small(view, row) ? "~" : "", percent);
}

const char *profile_cell__field(const struct profile_view *view, const struct profile_row *row,
				const struct profile_field *field, char *buf)
{
	u64 value, total = view->profile->facts.sum.total_ns;
	enum profile_metric metric = field->metric;
	bool csv = view->opts->separator;
	char stamp[32];

	if (!profile_view__value(view, row, field, &value))
		return csv ? "" : "-";

	if (metric == PROFILE_COUNT || metric == PROFILE_PENDING || metric == PROFILE_BASE_COUNT ||
	    metric == PROFILE_SHARES || (metric == PROFILE_WORST_TIME && csv))
		return cell_printf(buf, "%" PRIu64, value);
	if (metric == PROFILE_STATE)
		return value ? "open" : "ended";
	if (metric == PROFILE_PERCENT)
		return cell_printf(buf, "%.2f%s", total ? 100.0 * value / total : 0,
				   csv ? "" : "%");
	if ((metric == PROFILE_WORST_START || metric == PROFILE_WORST_END) && !csv) {
		timestamp__scnprintf_usec(value, stamp, sizeof(stamp));
		return cell_printf(buf, "%s s", stamp);
	}
	if (metric == PROFILE_WORST_TIME)
		return time_of_day_cell(value, buf);
	if (metric == PROFILE_WORST_THREAD)
		return cell_printf(buf, "%s/%d", row->stat.worst.comm, row->stat.worst.tid);
	if (metric == PROFILE_CHANGE_PERCENT)
		return change_percent_cell(view, row, buf);
	if (metric == PROFILE_CHANGE && value)
		return time_cell(view, profile_view__change(view, row) < 0 ? "-" : "+", value, buf);
	return time_cell(view, "", value, buf);
}
