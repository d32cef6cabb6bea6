// SPDX-License-Identifier: GPL-2.0
/* Checks the type and range of each value that json-c has parsed, and converts it. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <json-c/json.h>
#include <linux/ctype.h>
#include <linux/time64.h>
#include "util/profile/source/saved/json-value.h"

static bool has_type(struct json_reader *reader, struct json_object *value, enum json_type type,
		     const char *name, const char *what)
{
	if (value && !json_object_is_type(value, type))
		json_reader__fail(reader, "\"%s\" has to be %s.", name, what);
	return value && !reader->err;
}

struct json_object *json_reader__get(struct json_reader *reader, struct json_object *object,
				     const char *name, bool required)
{
	struct json_object *value = NULL;

	if (object && !json_object_is_type(object, json_type_object))
		json_reader__fail(reader, "expected an object that has \"%s\".", name);
	else if (object)
		json_object_object_get_ex(object, name, &value);
	if (!value && required)
		json_reader__fail(reader, "\"%s\" is missing.", name);
	return reader->err ? NULL : value;
}

size_t json_reader__length(struct json_reader *reader, struct json_object *array,
			   const char *name)
{
	if (!has_type(reader, array, json_type_array, name, "an array"))
		return 0;
	return json_object_array_length(array);
}

/* jq and JavaScript write a large integer as 1.7e+18, and others write 3 as 3.0. */
static bool is_whole_double(struct json_object *value, double min, double limit)
{
	double number;

	if (!json_object_is_type(value, json_type_double))
		return false;
	number = json_object_get_double(value);
	return number >= min && number < limit && number == floor(number);
}

u64 json_reader__u64(struct json_reader *reader, struct json_object *value, const char *name)
{
	if (!value)
		return 0;
	if (is_whole_double(value, 0, 0x1p64)) {
		double number = json_object_get_double(value);

		return number;
	}
	/* json-c gives its largest value for any that is larger still. */
	if (json_object_is_type(value, json_type_int) && json_object_get_int64(value) >= 0 &&
	    json_object_get_uint64(value) != UINT64_MAX)
		return json_object_get_uint64(value);
	json_reader__fail(reader, "\"%s\" has to be a whole number, not negative and below 2^64.",
			  name);
	return 0;
}

s64 json_reader__s64(struct json_reader *reader, struct json_object *value, const char *name)
{
	s64 number = json_object_get_int64(value);

	if (!value || is_whole_double(value, -0x1p62, 0x1p62) ||
	    (json_object_is_type(value, json_type_int) && number > INT64_MIN && number < INT64_MAX))
		return number;
	json_reader__fail(reader, "\"%s\" has to be a whole number.", name);
	return 0;
}

/* These are written in whole microseconds, so rounding undoes a trip through a double. */
u64 json_reader__wall_time(struct json_reader *reader, struct json_object *value,
			   const char *name)
{
	u64 ns = json_reader__u64(reader, value, name);

	return ns > INT64_MAX ? ns : (ns + NSEC_PER_USEC / 2) / NSEC_PER_USEC * NSEC_PER_USEC;
}

const char *json_reader__text(struct json_reader *reader, struct json_object *value,
			      const char *name)
{
	const char *text;

	if (!has_type(reader, value, json_type_string, name, "a string"))
		return "";
	text = json_object_get_string(value);
	if (strlen(text) != (size_t)json_object_get_string_len(value))
		json_reader__fail(reader, "\"%s\" holds a NUL character.", name);
	return text;
}

static u64 read_address(struct json_reader *reader, struct json_object *value, const char *name)
{
	const char *text = json_reader__text(reader, value, name);
	u64 address;
	char *end;

	errno = 0;
	address = strtoull(text, &end, 16);
	if (value && (!isxdigit(*text) || *end || errno))
		json_reader__fail(reader, "\"%s\" has to be a hexadecimal address.", name);
	return address;
}

static const struct profile_stack *read_stack(struct json_reader *reader,
					      struct json_object *array, const char *name)
{
	size_t nr = json_reader__length(reader, array, name);
	struct profile_frame frames[PROFILE_MAX_FRAMES];

	if (nr > PROFILE_MAX_FRAMES) {
		json_reader__fail(reader, "\"%s\" is too deep: the limit is %d frames.", name,
				  PROFILE_MAX_FRAMES);
		return NULL;
	}
	for (size_t i = 0; i < nr; i++) {
		const char *frame = json_reader__text(reader, json_object_array_get_idx(array, i),
						      name);

		frames[i] = (struct profile_frame){ .name = profile__text(reader->profile, frame) };
	}
	return profile__stack(reader->profile, nr ? frames : NULL, nr);
}

static const struct profile_numbers *read_numbers(struct json_reader *reader,
						  struct json_object *array, const char *name)
{
	size_t nr = json_reader__length(reader, array, name);
	s64 *values = calloc(nr + 1, sizeof(*values));
	const struct profile_numbers *numbers;

	if (!values) {
		json_reader__fail(reader, "out of memory.");
		return NULL;
	}
	for (size_t i = 0; i < nr; i++)
		values[i] = json_reader__s64(reader, json_object_array_get_idx(array, i), name);
	numbers = profile__numbers(reader->profile, values, nr);
	free(values);
	return numbers;
}

union profile_value json_reader__member(struct json_reader *reader, struct json_object *value,
					const struct profile_member *member)
{
	union profile_value result = { .address = 0 };
	const char *name = member->name;

	switch (member->type) {
	case PROFILE_TEXT:
	case PROFILE_CODE:
		result.text = profile__text(reader->profile,
					    json_reader__text(reader, value, name));
		break;
	case PROFILE_ADDRESS:
		result.address = read_address(reader, value, name);
		break;
	case PROFILE_STACK:
		result.stack = read_stack(reader, value, name);
		break;
	case PROFILE_FLAG:
		if (has_type(reader, value, json_type_boolean, name, "true or false"))
			result.number = json_object_get_boolean(value);
		break;
	case PROFILE_NUMBERS:
		result.numbers = read_numbers(reader, value, name);
		break;
	case PROFILE_NUMBER:
	default:
		result.number = value ? json_reader__s64(reader, value, name) : -1;
	}
	return result;
}
