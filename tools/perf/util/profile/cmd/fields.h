/* SPDX-License-Identifier: GPL-2.0 */
/* The fields that a report shows and sorts by. */
#ifndef PERF_UTIL_PROFILE_CMD_FIELDS_H
#define PERF_UTIL_PROFILE_CMD_FIELDS_H

struct profile_opts;
struct profile_print_opts;
struct profile_schema;

/* Set the fields and the order in @print.  Returns 0, or a negative errno after saying why. */
int profile_fields__choose(struct profile_print_opts *print, const struct profile_schema *schema,
			   const struct profile_opts *opts);

#endif /* PERF_UTIL_PROFILE_CMD_FIELDS_H */
