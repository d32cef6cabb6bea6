// SPDX-License-Identifier: GPL-2.0
/* Fields: their names, and their values in a row. */
#include <errno.h>
#include <math.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/profile/format/view.h"
#include "util/profile/parse.h"

static const struct profile_field common_fields[] = {
	{ .name = "p50", .header = "p50", .metric = PROFILE_P50, .width = 13 },
	{ .name = "p90", .header = "p90", .metric = PROFILE_P90, .width = 13 },
	{ .name = "p99", .header = "p99", .metric = PROFILE_P99, .width = 13 },
	{ .name = "p999", .header = "p999", .metric = PROFILE_P999, .width = 13 },
	{ .name = "percent", .header = "percent", .metric = PROFILE_PERCENT, .width = 8 },
	{ .name = "pending", .header = "pending", .metric = PROFILE_PENDING, .width = 8 },
	{ .name = "max_time", .header = "max time", .metric = PROFILE_WORST_TIME, .width = 15 },
	{ .name = "max_thread", .header = "max thread", .metric = PROFILE_WORST_THREAD,
	  .width = 23 },
};

static const struct profile_field diff_fields[] = {
	{ .header = "base count",	.metric = PROFILE_BASE_COUNT,		.width = 10 },
	{ .header = "base total",	.metric = PROFILE_BASE_TOTAL,		.width = 13 },
	{ .header = "change",		.metric = PROFILE_CHANGE,		.width = 13 },
	{ .header = "change %",		.metric = PROFILE_CHANGE_PERCENT,	.width = 9 },
};

bool profile_field__is_common(const struct profile_field *field)
{
	for (size_t i = 0; i < ARRAY_SIZE(common_fields); i++) {
		if (field == &common_fields[i])
			return true;
	}
	return false;
}

bool profile_field__needs_hist(const struct profile_field *field)
{
	return field->metric >= PROFILE_P50 && field->metric <= PROFILE_P999;
}

void profile_fields__add(struct profile_fields *fields, const struct profile_field *field)
{
	for (unsigned int i = 0; i < fields->nr; i++) {
		if (fields->at[i] == field)
			return;
	}
	if (fields->nr < PROFILE_MAX_FIELDS)
		fields->at[fields->nr++] = field;
}

void profile_fields__add_diff(struct profile_fields *fields)
{
	for (size_t i = 0; i < ARRAY_SIZE(diff_fields); i++)
		profile_fields__add(fields, &diff_fields[i]);
}

bool profile_fields__have(const struct profile_fields *fields, enum profile_metric metric)
{
	for (unsigned int i = 0; i < fields->nr; i++) {
		if (fields->at[i]->metric == metric)
			return true;
	}
	return false;
}

struct field_parser {
	struct profile_fields	*fields;
	struct profile_fields	known;
	const char		*names[PROFILE_MAX_FIELDS];
	const char		*option;
};

static void offer_field(struct field_parser *parser, const struct profile_field *field)
{
	profile_fields__add(&parser->known, field);
	parser->names[parser->known.nr - 1] = parser->known.at[parser->known.nr - 1]->name;
}

static int parse_field(const char *word, void *arg)
{
	struct field_parser *parser = arg;
	int index = profile_parse__choice(parser->option, word + (*word == '+'), parser->names,
					  parser->known.nr, sizeof(*parser->names));

	if (index < 0)
		return index;
	profile_fields__add(parser->fields, parser->known.at[index]);
	return 0;
}

int profile_fields__parse(struct profile_fields *fields, const struct profile_schema *schema,
			  const char *option, const char *names, bool sorting)
{
	struct field_parser parser = { .fields = fields, .option = option };
	char list[1024];

	for (unsigned int i = 0; i < schema->nr_fields; i++) {
		if (sorting || schema->fields[i].header)
			offer_field(&parser, &schema->fields[i]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(common_fields); i++)
		offer_field(&parser, &common_fields[i]);

	/* perf kwork has always taken blanks for commas. */
	if (strlen(names) < sizeof(list)) {
		for (size_t i = 0; i <= strlen(names); i++)
			list[i] = names[i] == ' ' ? ',' : names[i];
		names = list;
	}
	return profile_parse__list(option, names, parse_field, &parser);
}

bool profile_row__has_hist(const struct profile_row *row)
{
	return row->hist.nr && !row->hist_missing;
}

u64 profile_row__quantile(const struct profile_row *row, unsigned int permille)
{
	return profile_hist__quantile(&row->hist, permille, row->stat.min_ns, row->stat.max_ns);
}

static u64 to_u64(double value)
{
	value = round(value);
	return value < 0x1p64 ? (u64)value : ~0ULL;
}

double profile_view__change(const struct profile_view *view, const struct profile_row *row)
{
	return row->stat.total_ns - (row->base ? row->base->stat.total_ns * view->base_scale : 0);
}

bool profile_view__value(const struct profile_view *view, const struct profile_row *row,
			 const struct profile_field *field, u64 *value)
{
	static const unsigned int permille[] = { 500, 900, 990, 999 };
	const struct profile_stat *stat = &row->stat;
	u64 timed = stat->count + stat->shares;

	*value = 0;
	switch (field->metric) {
	case PROFILE_COUNT:
		*value = stat->count;
		return true;
	case PROFILE_TOTAL:
	case PROFILE_PERCENT:
		*value = stat->total_ns;
		return true;
	case PROFILE_MIN:
		*value = stat->min_ns;
		return true;
	case PROFILE_MAX:
		*value = stat->max_ns;
		return true;
	case PROFILE_AVG:
		/* Estimated spinning belongs to none of the counted waits. */
		if (timed && stat->total_ns > stat->part_ns[PROFILE_HIDDEN_SPIN])
			*value = (stat->total_ns - stat->part_ns[PROFILE_HIDDEN_SPIN]) / timed;
		return true;
	case PROFILE_P50:
	case PROFILE_P90:
	case PROFILE_P99:
	case PROFILE_P999:
		if (profile_row__has_hist(row))
			*value = profile_row__quantile(row, permille[field->metric - PROFILE_P50]);
		return profile_row__has_hist(row);
	case PROFILE_PENDING:
		*value = stat->pending;
		return true;
	case PROFILE_PART:
		*value = stat->part_ns[field->part];
		return view->profile->facts.parts & (1U << field->part);
	case PROFILE_WORST_START:
		*value = stat->worst.start_ns;
		return stat->worst.start_ns || !stat->max_ns;
	case PROFILE_WORST_END:
		*value = stat->worst.start_ns ? stat->worst.start_ns + stat->max_ns : 0;
		return stat->worst.start_ns || !stat->max_ns;
	case PROFILE_WORST_TIME:
		*value = profile__worst_time(view->profile, row);
		return *value;
	case PROFILE_WORST_THREAD:
		*value = stat->worst.tid;
		return stat->worst.tid || stat->worst.comm[0];
	case PROFILE_BASE_COUNT:
		*value = row->base ? to_u64(row->base->stat.count * view->base_scale) : 0;
		return true;
	case PROFILE_BASE_TOTAL:
		*value = row->base ? to_u64(row->base->stat.total_ns * view->base_scale) : 0;
		return true;
	case PROFILE_CHANGE:
	case PROFILE_CHANGE_PERCENT:
		*value = to_u64(fabs(profile_view__change(view, row)));
		return true;
	case PROFILE_KEY_ORDER:
	default:
		return false;
	}
}
