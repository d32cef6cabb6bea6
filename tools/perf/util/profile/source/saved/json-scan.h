/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Cuts a JSON text into pieces for json-c.  Its objects take hundreds of times
 * the room of their text, so it gets one row at a time and never a whole file.
 */
#ifndef PERF_UTIL_PROFILE_SOURCE_SAVED_JSON_SCAN_H
#define PERF_UTIL_PROFILE_SOURCE_SAVED_JSON_SCAN_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/compiler.h>

#define JSON_SCAN_MAX_DEPTH	32
#define JSON_SCAN_MAX_PIECE_KB	256

struct json_object;
struct json_tokener;

struct json_scan {
	const char		*name;
	const char		*text;		/* UTF-8 */
	size_t			len;
	size_t			pos;
	size_t			mark;		/* where the piece that is being read starts */
	char			*converted;
	struct json_tokener	*tokener;
};

/* Those that return int have, if it is negative, said why. */
int json_scan__init(struct json_scan *scan, const char *name, const char *text, size_t len);
void json_scan__exit(struct json_scan *scan);
int json_scan__error(const struct json_scan *scan, const char *fmt, ...) __printf(2, 3);

/* The next character that is not a blank, or -1 at the end. */
int json_scan__peek(struct json_scan *scan);
int json_scan__expect(struct json_scan *scan, char c);
/* Inside an array or object: 1 if element number @index follows, 0 after @close. */
int json_scan__next(struct json_scan *scan, size_t index, char close);
int json_scan__skip(struct json_scan *scan);
/* Parse the next value.  The caller puts *@value, which is NULL for null. */
int json_scan__value(struct json_scan *scan, struct json_object **value);

#endif /* PERF_UTIL_PROFILE_SOURCE_SAVED_JSON_SCAN_H */
