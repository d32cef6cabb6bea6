// SPDX-License-Identifier: GPL-2.0
/* Escapes untrusted text for a terminal, CSV and JSON, and writes times with a unit. */
#include <stdbool.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "util/profile/escape.h"

#define NOT_UTF8	0xffffffffU

/* The character at @text and its length; a stray byte is NOT_UTF8, of length 1. */
static size_t decode(const char *text, u32 *code)
{
	static const u32 smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *)text;
	size_t len = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
	u32 value = bytes[0] & (0x7f >> len);

	*code = bytes[0] < 0x80 ? bytes[0] : NOT_UTF8;
	if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
		return 1;
	for (size_t i = 1; i < len; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 1;
		value = value << 6 | (bytes[i] & 0x3f);
	}
	if (value < smallest[len] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
		return 1;
	*code = value;
	return len;
}

/* Controls, line separators, and the marks that change the direction of text. */
static bool is_unsafe(u32 code)
{
	if (code < 0x7f)
		return code < ' ';
	return code <= 0x9f || code == 0x61c || code == 0x200e || code == 0x200f ||
	       (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069) ||
	       code == NOT_UTF8;
}

/* How many bytes at @text are printable ASCII and not in @special. */
static size_t plain_length(const char *text, const char *special)
{
	size_t limit = strcspn(text, special), len = 0;

	while (len < limit && text[len] >= ' ' && text[len] < 0x7f)
		len++;
	return len;
}

const char *profile_escape__text(char *buf, size_t size, const char *text)
{
	size_t used = 0;

	while (*text) {
		u32 code;
		size_t len = decode(text, &code);
		bool unsafe = is_unsafe(code);

		if (used + (unsafe ? 4 * len : len) >= size)
			break;
		for (; len; len--, text++) {
			if (unsafe)
				used += scnprintf(buf + used, size - used, "\\x%02x", (u8)*text);
			else
				buf[used++] = *text;
		}
	}
	buf[used] = '\0';
	return buf;
}

/* Prints the character at *@text and steps over it.  Returns its width. */
static int print_char(FILE *out, const char **text)
{
	u32 code;
	size_t len = decode(*text, &code);
	bool unsafe = is_unsafe(code);

	for (size_t i = 0; out && i < len; i++)
		fprintf(out, unsafe ? "\\x%02x" : "%c", (u8)(*text)[i]);
	*text += len;
	return unsafe ? 4 * len : 1;
}

int profile_escape__print(FILE *out, const char *text)
{
	size_t plain = plain_length(text, "");
	int width = plain;

	if (out)
		fwrite(text, 1, plain, out);
	for (text += plain; *text;)
		width += print_char(out, &text);
	return width;
}

void profile_escape__csv(FILE *out, const char *text, const char *sep)
{
	char first = text[strspn(text, " \t\n")];
	bool quoted = profile_escape__csv_quotes(text, sep);

	if (quoted)
		fputc('"', out);
	if (first && strchr("=+-@", first))
		fputc('\'', out);
	while (*text) {
		size_t plain = plain_length(text, "\"");

		fwrite(text, 1, plain, out);
		text += plain;
		if (*text == '"' || *text == '\n')
			fputs(*text++ == '"' ? "\"\"" : "\n", out);
		else if (*text)
			print_char(out, &text);
	}
	if (quoted)
		fputc('"', out);
}

bool profile_escape__csv_quotes(const char *text, const char *sep)
{
	/* A spreadsheet may split at a comma or semicolon whatever @sep is. */
	return *text == ' ' || *text == '#' || strpbrk(text, "\"\n,;") || strpbrk(text, sep) ||
	       text[plain_length(text, "")];
}

void profile_escape__json(FILE *out, const char *text)
{
	fputc('"', out);
	while (*text) {
		size_t len = plain_length(text, "\"\\<");
		u32 code;

		fwrite(text, 1, len, out);
		text += len;
		if (!*text)
			break;

		len = decode(text, &code);
		if (code == NOT_UTF8)
			fprintf(out, "\\\\x%02x", (u8)*text);
		else if (code == '"' || code == '\\')
			fprintf(out, "\\%c", *text);
		else if (code == '<' || is_unsafe(code))
			fprintf(out, "\\u%04x", code);
		else
			fwrite(text, 1, len, out);
		text += len;
	}
	fputc('"', out);
}

const char *profile_time__text(char *buf, u64 ns)
{
	static const struct {
		u64		ns;
		const char	*name;
	} units[] = {
		{ 3600ULL * NSEC_PER_SEC, "h" }, { 60ULL * NSEC_PER_SEC, "m" },
		{ NSEC_PER_SEC, "s" }, { NSEC_PER_MSEC, "ms" }, { NSEC_PER_USEC, "us" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if (ns >= units[i].ns) {
			scnprintf(buf, PROFILE_TIME_LEN, "%.2f %s", (double)ns / units[i].ns,
				  units[i].name);
			return buf;
		}
	}
	scnprintf(buf, PROFILE_TIME_LEN, "%u ns", (unsigned int)ns);
	return buf;
}
