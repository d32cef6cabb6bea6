// SPDX-License-Identifier: GPL-2.0
/* The fields that every command has, and lists of fields. */
#include <linux/kernel.h>
#include "util/profile/format/field.h"

static const struct profile_field common_fields[] = {
	{ .name = "p50", .header = "p50", .metric = PROFILE_P50, .width = 13 },
	{ .name = "p90", .header = "p90", .metric = PROFILE_P90, .width = 13 },
	{ .name = "p99", .header = "p99", .metric = PROFILE_P99, .width = 13 },
	{ .name = "p999", .header = "p999", .metric = PROFILE_P999, .width = 13 },
	{ .name = "percent", .header = "percent", .metric = PROFILE_PERCENT, .width = 8 },
	{ .name = "pending", .header = "pending", .metric = PROFILE_PENDING, .width = 8 },
	{ .name = "age", .header = "age", .metric = PROFILE_AGE, .width = 10 },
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

static const struct profile_field log_fields[] = {
	{ .header = "start",	.metric = PROFILE_WORST_TIME,	.width = 15 },
	{ .header = "duration",	.metric = PROFILE_DURATION,	.width = 12 },
	{ .header = "state",	.metric = PROFILE_STATE,	.width = 5 },
};

static const struct profile_field base_percentiles[] = {
	{ .header = "base p50", .metric = PROFILE_P50, .width = 13, .of_base = true },
	{ .header = "base p90", .metric = PROFILE_P90, .width = 13, .of_base = true },
	{ .header = "base p99", .metric = PROFILE_P99, .width = 13, .of_base = true },
	{ .header = "base p999", .metric = PROFILE_P999, .width = 13, .of_base = true },
};

static_assert(PROFILE_MAX_OWN_FIELDS + ARRAY_SIZE(common_fields) + ARRAY_SIZE(diff_fields) +
	      ARRAY_SIZE(base_percentiles) <= PROFILE_MAX_FIELDS,
	      "struct profile_fields must hold every field");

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

void profile_fields__add_common(struct profile_fields *fields)
{
	for (size_t i = 0; i < ARRAY_SIZE(common_fields); i++)
		profile_fields__add(fields, &common_fields[i]);
}

void profile_fields__add_diff(struct profile_fields *fields)
{
	for (size_t i = 0; i < ARRAY_SIZE(diff_fields); i++)
		profile_fields__add(fields, &diff_fields[i]);
}

void profile_fields__add_base_percentiles(struct profile_fields *fields)
{
	for (size_t i = 0; i < ARRAY_SIZE(base_percentiles); i++) {
		if (profile_fields__have(fields, base_percentiles[i].metric))
			profile_fields__add(fields, &base_percentiles[i]);
	}
}

void profile_fields__add_age(struct profile_fields *fields)
{
	for (size_t i = 0; i < ARRAY_SIZE(common_fields); i++) {
		if (common_fields[i].metric == PROFILE_AGE)
			profile_fields__add(fields, &common_fields[i]);
	}
}

void profile_fields__set_log(struct profile_fields *fields)
{
	fields->nr = 0;
	for (size_t i = 0; i < ARRAY_SIZE(log_fields); i++)
		profile_fields__add(fields, &log_fields[i]);
}

bool profile_fields__have(const struct profile_fields *fields, enum profile_metric metric)
{
	for (unsigned int i = 0; i < fields->nr; i++) {
		if (fields->at[i]->metric == metric)
			return true;
	}
	return false;
}
