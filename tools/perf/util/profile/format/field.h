/* SPDX-License-Identifier: GPL-2.0 */
/* Lists of fields, as -F and the sort option name them. */
#ifndef PERF_UTIL_PROFILE_FORMAT_FIELD_H
#define PERF_UTIL_PROFILE_FORMAT_FIELD_H

#include "util/profile/schema.h"

/* Room for the schema's own fields, the common ones, and those of --diff. */
#define PROFILE_MAX_FIELDS	(PROFILE_MAX_OWN_FIELDS + 20)

struct profile_fields {
	const struct profile_field	*at[PROFILE_MAX_FIELDS];
	unsigned int			nr;
};

/* Append @field, unless @fields has it already. */
void profile_fields__add(struct profile_fields *fields, const struct profile_field *field);
/* Append the fields that every command has: p50, percent, pending and so on. */
void profile_fields__add_common(struct profile_fields *fields);
/* Append the fields that --diff adds. */
void profile_fields__add_diff(struct profile_fields *fields);
void profile_fields__add_age(struct profile_fields *fields);
/* The fields of a single event, in place of all others */
void profile_fields__set_log(struct profile_fields *fields);
/* For each percentile in @fields, add the base's. */
void profile_fields__add_base_percentiles(struct profile_fields *fields);
bool profile_fields__have(const struct profile_fields *fields, enum profile_metric metric);
bool profile_field__is_common(const struct profile_field *field);
bool profile_field__needs_hist(const struct profile_field *field);

#endif /* PERF_UTIL_PROFILE_FORMAT_FIELD_H */
