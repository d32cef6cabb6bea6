// SPDX-License-Identifier: GPL-2.0
/* Parsing the values of options. */
#include <string.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "util/profile/parse.h"
#include "util/profile/source/cpus.h"
#include "util/profile/source/span.h"
#include "rig.h"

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

static void check_cpus(struct rig *rig)
{
	static const char *const refused[] = { "3-1", "1-", "-1", "1x", "99999", "," };
	struct profile_cpus cpus = { .list = "9,2-4" };

	CHECK(rig, !profile_cpus__parse(&cpus) && cpus.first == 2 && cpus.last == 9);
	for (int cpu = 0; cpu < 16; cpu++)
		CHECK(rig, profile_cpus__has(&cpus, cpu) == ((cpu >= 2 && cpu <= 4) || cpu == 9));
	for (size_t i = 0; i < ARRAY_SIZE(refused); i++) {
		cpus = (struct profile_cpus){ .list = refused[i] };
		rig__check(rig, profile_cpus__parse(&cpus) < 0, refused[i], __FILE__, __LINE__);
	}
}

static void check_spans(struct rig *rig)
{
	struct profile_span seconds = { .text = "1.5,4" }, night = { .text = "23:30,0:15:30" };
	struct profile_span wrong = { .text = "9:05:61" };
	const u64 second = NSEC_PER_SEC;

	CHECK(rig, !profile_span__parse(&seconds) && !seconds.time_of_day);
	CHECK(rig, seconds.from_ns == 1500000000 && seconds.to_ns == 4 * second);
	CHECK(rig, profile_span__has_interval(&seconds, 0, 3 * second, second));
	CHECK(rig, !profile_span__has_interval(&seconds, 0, 4 * second - 1000, second));
	CHECK(rig, !profile_span__parse(&night) && night.time_of_day);
	CHECK(rig, night.from_ns == 84600 * second && night.to_ns == 87330 * second);
	CHECK(rig, profile_span__parse(&wrong) < 0);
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
	check_cpus(&rig);
	check_spans(&rig);
	return rig__result(&rig);
}
