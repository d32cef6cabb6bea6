// SPDX-License-Identifier: GPL-2.0
/* What is written as JSON reads back the same, and what is damaged does not read. */
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/profile/source/saved/input.h"
#include "command.h"

#ifdef HAVE_JSON_C_SUPPORT
#define CAN_READ	true
#else
#define CAN_READ	false
#endif

static int keep_last(struct profile *profile, void *arg)
{
	struct profile **kept = arg;

	profile__delete(*kept);
	*kept = profile;
	return 0;
}

/* The copy has no byte to spare, so that a sanitizer sees any read past its end. */
static struct profile *read_back(const char *text, size_t len)
{
	char *copy = malloc(len ?: 1);
	struct profile *profile = NULL;

	if (copy && profile_json__read("test", memcpy(copy, text, len), len, &lock_schema,
				       keep_last, &profile))
		keep_last(NULL, &profile);
	free(copy);
	return profile;
}

static void add_items(struct rig *rig, struct profile *profile)
{
	const struct profile_frame frame = { .name = profile__text(profile, "stuck\n+0x1") };
	static const s64 tids[] = { 7, 8 };

	for (unsigned int i = 0; i < lock_schema.nr_lists; i++) {
		const struct profile_list_type *list = lock_schema.lists[i];
		union profile_value values[PROFILE_MAX_MEMBERS];

		for (unsigned int j = 0; j < list->nr_members; j++) {
			enum profile_type type = list->members[j].type;

			if (profile_member__is_text(&list->members[j]))
				values[j].text = profile__text(profile, "\"</b>\xc3\xa9");
			else if (type == PROFILE_STACK)
				values[j].stack = profile__stack(profile, &frame, 1);
			else if (type == PROFILE_NUMBERS)
				values[j].numbers =
					profile__numbers(profile, tids, ARRAY_SIZE(tids));
			else
				values[j].number =
					rig__random(rig, type == PROFILE_FLAG ? 2 : 1000);
		}
		CHECK(rig, !profile__add_item(profile, list, values));
	}
}

static char *random_json(struct rig *rig, u32 keys, u64 nr_waits)
{
	const struct profile_stat open = { .pending = 2, .shares = 1 };
	struct profile *profile = profile__new(&lock_schema, keys);
	char *text;

	while (nr_waits--) {
		struct rig_wait wait = rig__random_wait(rig);

		CHECK(rig, !rig__add_wait(profile, &wait));
	}
	CHECK(rig, !profile__add_event(profile, NULL, &open));
	CHECK(rig, !profile__lose(profile, "recursion", rig__random(rig, 3), "advice"));
	CHECK(rig, !profile__note(profile, "a \"note\""));
	add_items(rig, profile);
	profile__set_origin(profile, "db1", "6.12.0");
	profile__set_sampled(profile, rig__random(rig, 4));
	profile->facts.clock_offset = 1798156800000000000;
	profile->facts.start_ns = 1798156800123456789;
	profile->facts.duration_ns = rig__random(rig, 1ULL << 40);

	text = rig__print(profile, "--format json");
	profile__delete(profile);
	return text;
}

static void check_reads_as(struct rig *rig, const char *text, size_t len, const char *want)
{
	struct profile *profile = read_back(text, len);
	char *again = profile ? rig__print(profile, "--format json") : NULL;

	CHECK_TEXT(rig, again, want);
	free(again);
	profile__delete(profile);
}

static void check_utf16(struct rig *rig)
{
	/* U+1F512, a lock, takes two units. */
	static const char head[] =
		"{\"version\":1,\"tool\":\"lock\",\"group_by\":[\"cpu\"],\"rows\":[],\"host\":\"";
	static const u16 tail[] = { 0xe9, 0xd83d, 0xdd12, '"', '}', '\r', '\n' };
	u16 units[sizeof(head) + ARRAY_SIZE(tail)] = { 0xfeff };

	for (size_t i = 1; i < ARRAY_SIZE(units); i++)
		units[i] = i < sizeof(head) ? head[i - 1] : tail[i - sizeof(head)];
	for (int order = 0; order < 2; order++) {
		struct profile *profile = read_back((const char *)units, sizeof(units));

		CHECK_TEXT(rig, profile ? profile->host : NULL, "\xc3\xa9\xf0\x9f\x94\x92");
		profile__delete(profile);
		for (size_t i = 0; i < ARRAY_SIZE(units); i++)
			units[i] = __builtin_bswap16(units[i]);
	}
}

int test__profile_round_trip(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct rig rig = { .seed = 4 };

	if (!CAN_READ)
		return TEST_SKIP;
	for (int round = 0; round < 40; round++) {
		u32 keys = 1 + rig__random(&rig, (1U << LOCK_NR_KEYS) - 1);
		char *text = random_json(&rig, keys, rig__random(&rig, 60));

		if (CHECK(&rig, text))
			check_reads_as(&rig, text, strlen(text), text);
		free(text);
	}
	check_utf16(&rig);
	return rig__result(&rig);
}

static bool reads_with(const char *row_members)
{
	struct profile *profile;
	char text[512];

	scnprintf(text, sizeof(text), "%s%s%s",
		  "{\"version\":1,\"tool\":\"lock\",\"group_by\":[\"addr\"],\"rows\":[{",
		  row_members, "}]}");
	profile = read_back(text, strlen(text));
	profile__delete(profile);
	return profile;
}

#define ADDR	"\"key\":{\"addr\":\"0x10\"},"
#define TIMES	"\"total_ns\":4,\"min_ns\":2,\"max_ns\":2"

int test__profile_damage(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const char *const bad_rows[] = {
		ADDR TIMES,
		ADDR TIMES ",\"count\":-2",
		ADDR TIMES ",\"count\":2.5",
		ADDR TIMES ",\"count\":\"2\"",
		ADDR TIMES ",\"count\":1e30",
		ADDR TIMES ",\"count\":99999999999999999999",
		ADDR TIMES ",\"count\":2,\"hist\":[[3]]",
		ADDR TIMES ",\"count\":2,\"hist\":7",
		ADDR "\"count\":2,\"total_ns\":4,\"min_ns\":3,\"max_ns\":2",
		ADDR TIMES ",\"count\":1e19},{" ADDR TIMES ",\"count\":1e19",
		"\"key\":{\"addr\":\"xyz\"}," TIMES ",\"count\":2",
		"\"key\":{}," TIMES ",\"count\":2",
		"\"key\":[]," TIMES ",\"count\":2",
	};
	struct rig rig = { .seed = 5 };
	int old_verbose = verbose;
	char *text;

	if (!CAN_READ)
		return TEST_SKIP;
	CHECK(&rig, reads_with(ADDR TIMES ",\"count\":2.0,\"new\":{\"a\":[null]}"));

	/* Each of these would print its error. */
	verbose = -1;
	for (size_t i = 0; i < ARRAY_SIZE(bad_rows); i++)
		rig__check(&rig, !reads_with(bad_rows[i]), bad_rows[i], __FILE__, __LINE__);
	text = random_json(&rig, KEY(STACK) | KEY(THREAD), 2);
	for (size_t len = 0; CHECK(&rig, text) && len < strlen(text) - 1; len++) {
		struct profile *profile = read_back(text, len);

		CHECK(&rig, !profile);
		profile__delete(profile);
	}
	verbose = old_verbose;
	free(text);
	return rig__result(&rig);
}
