// SPDX-License-Identifier: GPL-2.0
/* The members of JSON that scripts depend on. */
#include <stdlib.h>
#include <string.h>
#include "util/profile/format/formats.h"
#include "waits.h"

static const char *const fragments[] = {
	"{\"version\": 1, \"tool\": \"lock\",",
	"\"key\": {\"type\": \"mutex\", \"caller\": \"site0+0x10\"}",
	"\"count\": 2, \"total_ns\": 2000, \"min_ns\": 500, \"max_ns\": 1500,",
	"\"lost\": {\"total\": 3, \"gap\": 3}",
	"\"notes\": [\"a \\\"note\\\"\"]",
};

int test__profile_json(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	const struct profile_format json = { .print = profile_json__print };
	const struct profile_field total = { .metric = PROFILE_TOTAL };
	const struct profile_print_opts opts = { .format = &json, .order = { { &total }, 1 } };
	struct profile *profile = profile__new(&lock_schema, KEY(TYPE) | KEY(CALLER));
	struct rig rig = {};
	char *text;
	size_t len;

	CHECK(&rig, !rig__add_wait(profile, &(struct rig_wait){ .ns = 500 }));
	CHECK(&rig, !rig__add_wait(profile, &(struct rig_wait){ .ns = 1500 }));
	CHECK(&rig, !profile__lose(profile, "gap", 3, "") && !profile__note(profile, "a \"note\""));

	if (CHECK(&rig, !profile__render(&opts, profile, NULL, &text, &len))) {
		CHECK(&rig, strchr(text, '\n') == text + len - 1);
		for (size_t i = 0; i < ARRAY_SIZE(fragments); i++)
			CHECK_TEXT(&rig, strstr(text, fragments[i]) ? fragments[i] : text,
				   fragments[i]);
	}
	free(text);
	profile__delete(profile);
	return rig__result(&rig);
}
