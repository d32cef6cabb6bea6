// SPDX-License-Identifier: GPL-2.0
/* Escaping names for a terminal, CSV and JSON. */
#include "util/profile/escape.h"
#include "rig.h"

static const struct hostile {
	const char *name, *terminal, *csv, *json;
} hostile_names[] = {
	{ "kworker/0:1", "kworker/0:1", "kworker/0:1", "\"kworker/0:1\"" },
	{ "a,b", "a,b", "\"a,b\"", "\"a,b\"" },
	{ "a\nb", "a\\x0ab", "\"a\nb\"", "\"a\\u000ab\"" },
	{ "a\"\\", "a\"\\", "\"a\"\"\\\"", "\"a\\\"\\\\\"" },
	{ "\033[2J", "\\x1b[2J", "\"\\x1b[2J\"", "\"\\u001b[2J\"" },
	{ "=cmd()", "=cmd()", "'=cmd()", "\"=cmd()\"" },
	{ " @x", " @x", "\"' @x\"", "\" @x\"" },
	{ "#x", "#x", "\"#x\"", "\"#x\"" },
	{ "</script>", "</script>", "</script>", "\"\\u003c/script>\"" },
	{ "caf\xc3\xa9", "caf\xc3\xa9", "\"caf\xc3\xa9\"", "\"caf\xc3\xa9\"" },
	/* A name that the kernel cut inside a character; an overlong '/'; C1's CSI; a bidi mark. */
	{ "caf\xc3", "caf\\xc3", "\"caf\\xc3\"", "\"caf\\\\xc3\"" },
	{ "\xc0\xaf", "\\xc0\\xaf", "\"\\xc0\\xaf\"", "\"\\\\xc0\\\\xaf\"" },
	{ "\xc2\x9b", "\\xc2\\x9b", "\"\\xc2\\x9b\"", "\"\\u009b\"" },
	{ "\xe2\x80\xae", "\\xe2\\x80\\xae", "\"\\xe2\\x80\\xae\"", "\"\\u202e\"" },
};

static void check_name(struct rig *rig, const struct hostile *hostile)
{
	char got[256], want[256];
	FILE *out = fmemopen(got, sizeof(got), "w");

	if (!CHECK(rig, out))
		return;
	profile_escape__print(out, hostile->name);
	fputc('|', out);
	profile_escape__csv(out, hostile->name, ",");
	fputc('|', out);
	profile_escape__json(out, hostile->name);
	fclose(out);
	scnprintf(want, sizeof(want), "%s|%s|%s", hostile->terminal, hostile->csv, hostile->json);
	CHECK_TEXT(rig, got, want);
	CHECK_TEXT(rig, profile_escape__text(got, sizeof(got), hostile->name), hostile->terminal);
}

int test__profile_escapes(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct rig rig = {};
	char small[6];

	for (size_t i = 0; i < ARRAY_SIZE(hostile_names); i++)
		check_name(&rig, &hostile_names[i]);
	CHECK_TEXT(&rig, profile_escape__text(small, sizeof(small), "ab\033c"), "ab");
	return rig__result(&rig);
}
