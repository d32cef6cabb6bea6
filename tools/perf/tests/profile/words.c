// SPDX-License-Identifier: GPL-2.0
/* Parsing the values of options, and escaping names for output. */
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "util/profile/escape.h"
#include "util/profile/parse.h"
#include "command.h"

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

/* Whatever the bytes of a name, one row stays one line, and no control gets out. */
static void check_random_name(struct rig *rig)
{
	static const char *const formats[] = { "-q", "--format json", "--format folded" };
	struct profile *profile = profile__new(&lock_schema, KEY(THREAD));
	const struct profile_stat stat = { .count = 1, .total_ns = 1, .min_ns = 1, .max_ns = 1 };
	union profile_value key[LOCK_NR_MEMBERS] = {};
	char name[PROFILE_COMM_LEN] = "";

	for (size_t i = 0; i < sizeof(name) - 1; i++)
		name[i] = 1 + rig__random(rig, 255);
	key[LOCK_M_THREAD].text = profile__text(profile, name);
	CHECK(rig, !profile__add_event(profile, key, &stat));

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		char *text = rig__print(profile, formats[i]);
		size_t len = 0;

		while (text && (u8)text[len] >= ' ' && text[len] != 0x7f)
			len++;
		CHECK(rig, text && !strcmp(text + len, "\n"));
		free(text);
	}
	profile__delete(profile);
}

int test__profile_escapes(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct rig rig = { .seed = 3 };
	char small[6];

	for (size_t i = 0; i < ARRAY_SIZE(hostile_names); i++)
		check_name(&rig, &hostile_names[i]);
	CHECK_TEXT(&rig, profile_escape__text(small, sizeof(small), "ab\033c"), "ab");
	for (int round = 0; round < 200; round++)
		check_random_name(&rig);
	return rig__result(&rig);
}

#define REFUSED	(~0ULL)

struct spelling {
	const char	*text;
	u64		value;
};

static const struct spelling times[] = {
	{ "50us", 50000 }, { "50US", 50000 }, { " 2 ms ", 2000000 }, { "1.5s", 1500000000 },
	{ ".25ms", 250000 }, { "7\xc2\xb5s", 7000 }, { "0.29s", 290000000 }, { "0", 0 },
	{ "1m", 60000000000 }, { "3ns", 3 },
	{ "", REFUSED }, { "5", REFUSED }, { "ms", REFUSED }, { "-1ms", REFUSED },
	{ "1,5ms", REFUSED }, { "1e3ms", REFUSED }, { "nan", REFUSED }, { "2 ms x", REFUSED },
	{ "61s", REFUSED }, { "18446744073709551617ns", REFUSED }, { "18446744074s", REFUSED },
};

static const struct spelling numbers[] = {
	{ "1", 1 }, { " 64 ", 64 }, { "010", 10 }, { "0x10", 16 }, { "0XFF", 255 },
	{ "1000", 1000 },
	{ "0", REFUSED }, { "1001", REFUSED }, { "-1", REFUSED }, { "", REFUSED },
	{ "0x", REFUSED }, { "4k", REFUSED }, { "1.5", REFUSED },
	{ "18446744073709551617", REFUSED },
};

static int join_word(const char *word, void *arg)
{
	char *joined = arg;
	size_t len = strlen(joined);

	scnprintf(joined + len, 64 - len, "[%s]", word);
	return 0;
}

static void check_names(struct rig *rig)
{
	static const char *const names[] = {
		"tasklist_lock", "rq_lock", "owner-stack", "rt_lock", "mmap_lock",
	};
	struct profile_near slip = { .word = "RQ_lok" }, part = { .word = "tasklist" };
	struct profile_near far = { .word = "banana" };
	size_t nr = ARRAY_SIZE(names);
	char joined[64] = "";

	CHECK(rig, !profile_parse__list("-L", " a, b c ,,d,", join_word, joined));
	CHECK_TEXT(rig, joined, "[a][b c][d]");
	CHECK(rig, profile_parse__list("-L", " , ", join_word, joined) < 0);

	CHECK(rig, profile_parse__choice("-L", "Owner_Stack", names, nr, sizeof(*names)) == 2);
	CHECK(rig, profile_parse__choice("-L", "owner", names, nr, sizeof(*names)) < 0);

	for (size_t i = nr; i--;) {
		profile_near__offer(&slip, names[i]);
		profile_near__offer(&part, names[i]);
		profile_near__offer(&far, names[i]);
	}
	CHECK_TEXT(rig, profile_near__hint(&slip), " Did you mean 'rq_lock' or 'rt_lock'?");
	CHECK_TEXT(rig, profile_near__hint(&part), " Did you mean 'tasklist_lock'?");
	CHECK_TEXT(rig, profile_near__hint(&far), "");
}

int test__profile_values(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct rig rig = {};

	for (size_t i = 0; i < ARRAY_SIZE(times); i++) {
		u64 ns = REFUSED;
		int err = profile_parse__time("--min-time", times[i].text, 0, 60ULL * NSEC_PER_SEC,
					      &ns);

		rig__check(&rig, ns == times[i].value && !err == (ns != REFUSED), times[i].text,
			   __FILE__, __LINE__);
	}
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		u64 value = REFUSED;
		int err = profile_parse__number("-M", numbers[i].text, 1, 1000, &value);

		rig__check(&rig, value == numbers[i].value && !err == (value != REFUSED),
			   numbers[i].text, __FILE__, __LINE__);
	}
	check_names(&rig);
	return rig__result(&rig);
}
