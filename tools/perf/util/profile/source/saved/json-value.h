/* SPDX-License-Identifier: GPL-2.0 */
/* From json-c's values to a profile's. */
#ifndef PERF_UTIL_PROFILE_SOURCE_SAVED_JSON_VALUE_H
#define PERF_UTIL_PROFILE_SOURCE_SAVED_JSON_VALUE_H

#include "util/profile/source/saved/json-scan.h"
#include "util/profile/table.h"

/* After the first error these do nothing and return empty values, so only the end needs a check. */
struct json_reader {
	struct json_scan	scan;
	struct profile		*profile;
	int			err;
};

#define json_reader__fail(reader, ...)							\
	((void)((reader)->err = (reader)->err ?: json_scan__error(&(reader)->scan, __VA_ARGS__)))

/* The member @name of @object, or NULL if it is absent or null. */
struct json_object *json_reader__get(struct json_reader *reader, struct json_object *object,
				     const char *name, bool required);
/* These take NULL for an absent value.  @name is for the error. */
size_t json_reader__length(struct json_reader *reader, struct json_object *array,
			   const char *name);
u64 json_reader__u64(struct json_reader *reader, struct json_object *value, const char *name);
s64 json_reader__s64(struct json_reader *reader, struct json_object *value, const char *name);
u64 json_reader__wall_time(struct json_reader *reader, struct json_object *value,
			   const char *name);
const char *json_reader__text(struct json_reader *reader, struct json_object *value,
			      const char *name);
union profile_value json_reader__member(struct json_reader *reader, struct json_object *value,
					const struct profile_member *member);

#endif /* PERF_UTIL_PROFILE_SOURCE_SAVED_JSON_VALUE_H */
