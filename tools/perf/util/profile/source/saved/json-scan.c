// SPDX-License-Identifier: GPL-2.0
/* Finds where each value of a JSON text starts and ends, and reports errors by line. */
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <json-c/json.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "util/debug.h"
#include "util/profile/escape.h"
#include "util/profile/source/saved/json-scan.h"

int json_scan__error(const struct json_scan *scan, const char *fmt, ...)
{
	size_t line = 1, column = 1;
	char cause[512], shown[1024];
	va_list args;

	va_start(args, fmt);
	vscnprintf(cause, sizeof(cause), fmt, args);
	va_end(args);

	for (size_t i = 0; i < scan->mark && i < scan->len; i++) {
		line += scan->text[i] == '\n';
		column = scan->text[i] == '\n' ? 1 : column + 1;
	}
	pr_err("%s:%zu:%zu: %s\n", scan->name, line, column,
	       profile_escape__text(shown, sizeof(shown), cause));
	return -EINVAL;
}

static int cut_short(struct json_scan *scan)
{
	scan->mark = scan->len;
	return json_scan__error(scan,
				"the file is cut short: it ends inside a profile. Copy or save it again.");
}

static size_t encode(char *out, u32 code)
{
	static const u8 lead[] = { 0, 0, 0xc0, 0xe0, 0xf0 };
	size_t len = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;

	for (size_t i = len - 1; i; i--, code >>= 6)
		out[i] = 0x80 | (code & 0x3f);
	out[0] = lead[len] | code;
	return len;
}

/* PowerShell writes UTF-16.  iconv() would need modules that a static perf lacks. */
static int convert_utf16(struct json_scan *scan, bool big_endian)
{
	const u8 *in = (const u8 *)scan->text;
	size_t len = 0, units = scan->len / 2;
	u32 high = 0;

	scan->converted = malloc(3 * units + 1);
	if (!scan->converted)
		return json_scan__error(scan, "out of memory.");
	for (size_t i = 0; i < units; i++) {
		u32 unit = in[2 * i + big_endian] | in[2 * i + !big_endian] << 8;

		if (high && (unit & 0xfc00) == 0xdc00) {
			len -= 3;
			unit = 0x10000 + ((high & 0x3ff) << 10) + (unit & 0x3ff);
		}
		high = (unit & ~0x3ffU) == 0xd800 ? unit : 0;
		len += encode(scan->converted + len, unit);
	}
	scan->text = scan->converted;
	scan->len = len;
	return 0;
}

int json_scan__init(struct json_scan *scan, const char *name, const char *text, size_t len)
{
	int err = 0;

	*scan = (struct json_scan){ .name = name, .text = text, .len = len };
	scan->tokener = json_tokener_new_ex(JSON_SCAN_MAX_DEPTH + 1);
	if (!scan->tokener)
		return json_scan__error(scan, "out of memory.");

	if (len >= 2 && (!memcmp(text, "\xff\xfe", 2) || (text[0] && !text[1])))
		err = convert_utf16(scan, false);
	else if (len >= 2 && (!memcmp(text, "\xfe\xff", 2) || (!text[0] && text[1])))
		err = convert_utf16(scan, true);
	return err;
}

void json_scan__exit(struct json_scan *scan)
{
	if (scan->tokener)
		json_tokener_free(scan->tokener);
	zfree(&scan->converted);
}

static bool is_blank(char c)
{
	return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

int json_scan__peek(struct json_scan *scan)
{
	while (scan->pos < scan->len) {
		const char *at = scan->text + scan->pos;

		/* Files that were joined have byte order marks in their middle too. */
		if (scan->len - scan->pos >= 3 && !memcmp(at, "\xef\xbb\xbf", 3))
			scan->pos += 3;
		else if (is_blank(*at))
			scan->pos++;
		else
			break;
	}
	scan->mark = scan->pos;
	return scan->pos < scan->len ? (u8)scan->text[scan->pos] : -1;
}

int json_scan__expect(struct json_scan *scan, char c)
{
	int next = json_scan__peek(scan);

	if (next < 0)
		return cut_short(scan);
	if (next != c)
		return json_scan__error(scan, "not a valid profile: expected '%c' here.", c);
	scan->pos++;
	return 0;
}

int json_scan__next(struct json_scan *scan, size_t index, char close)
{
	if (json_scan__peek(scan) == close) {
		scan->pos++;
		return 0;
	}
	return index && json_scan__expect(scan, ',') ? -EINVAL : 1;
}

/* What changes the nesting, or begins or ends a string.  Most of a profile is neither. */
static const bool is_structure[256] = {
	['"'] = true, ['\\'] = true, ['{'] = true, ['}'] = true, ['['] = true, [']'] = true,
};

int json_scan__skip(struct json_scan *scan)
{
	const char *text = scan->text;
	bool in_string = false;
	size_t len = scan->len;
	int depth = 0;

	json_scan__peek(scan);
	for (size_t pos = scan->pos; pos < len; pos++) {
		char c;

		while (depth && pos + 1 < len && !is_structure[(u8)text[pos]])
			pos++;
		c = text[pos];

		if (in_string) {
			pos += c == '\\';
			in_string = c != '"';
		} else if (c == '"') {
			in_string = true;
		} else if (c == '{' || c == '[') {
			if (++depth > JSON_SCAN_MAX_DEPTH)
				return json_scan__error(scan,
							"values are nested too deeply: the limit is %d levels.",
							JSON_SCAN_MAX_DEPTH);
		} else if (depth) {
			depth -= c == '}' || c == ']';
		} else if (c == ',' || c == ':' || c == '}' || c == ']' || is_blank(c)) {
			if (pos == scan->mark)
				return json_scan__error(scan,
							"not valid JSON: a value is missing.");
			scan->pos = pos;
			return 0;
		}
	}
	/* Each piece lies inside a profile, whose closing brace is still to come. */
	return cut_short(scan);
}

int json_scan__value(struct json_scan *scan, struct json_object **value)
{
	enum json_tokener_error error;
	int err = json_scan__skip(scan);
	size_t len = scan->pos - scan->mark;

	*value = NULL;
	if (err)
		return err;
	if (len > JSON_SCAN_MAX_PIECE_KB * 1024UL)
		return json_scan__error(scan,
					"this value is too large: the limit for one row is %d KiB.",
					JSON_SCAN_MAX_PIECE_KB);

	/* The character after it shows json-c where a number ends. */
	json_tokener_reset(scan->tokener);
	*value = json_tokener_parse_ex(scan->tokener, scan->text + scan->mark, len + 1);
	error = json_tokener_get_error(scan->tokener);
	if (error == json_tokener_success && json_tokener_get_parse_end(scan->tokener) >= len)
		return 0;

	json_object_put(*value);
	*value = NULL;
	scan->mark += json_tokener_get_parse_end(scan->tokener);
	return json_scan__error(scan, "not valid JSON: %s.",
				json_tokener_error_desc(error ?:
							json_tokener_error_parse_unexpected));
}
