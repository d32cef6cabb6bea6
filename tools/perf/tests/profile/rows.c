// SPDX-License-Identifier: GPL-2.0
/* Adding events up by their keys, with the smallest schema that has two. */
#include "util/profile/table.h"
#include "rig.h"

enum { NAME, CPU, NR_KEYS };

static const struct profile_key keys[NR_KEYS] = { { .name = "name" }, { .name = "cpu" } };

static const struct profile_member members[NR_KEYS] = {
	{ .name = "name", .type = PROFILE_TEXT, .key = NAME },
	{ .name = "cpu", .type = PROFILE_NUMBER, .key = CPU },
};

static const struct profile_schema schema = {
	PROFILE_SCHEMA_ARRAY(keys, keys, PROFILE_MAX_KEYS),
	PROFILE_SCHEMA_ARRAY(members, members, PROFILE_MAX_MEMBERS),
};

/* A NULL @name stands for an event that found no row. */
static int add(struct profile *profile, const char *name, int cpu, u64 ns)
{
	const union profile_value key[NR_KEYS] = {
		[NAME].text = profile__text(profile, name ?: ""), [CPU].number = cpu,
	};
	const struct profile_stat stat = {
		.count = 1, .total_ns = ns, .min_ns = ns, .max_ns = ns, .worst.tid = cpu,
	};

	return profile__add_event(profile, name ? key : NULL, &stat);
}

int test__profile_rows(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct profile *profile = profile__new(&schema, PROFILE_KEY(NAME));
	struct rig rig = {};

	CHECK(&rig, !add(profile, "a", 0, 30) && !add(profile, "b", 0, 5));
	CHECK(&rig, !add(profile, "a", 1, 70) && !add(profile, "a", 2, 20));
	CHECK(&rig, !profile->facts.overflowed && !add(profile, NULL, 0, 1000));
	CHECK(&rig, !profile__lose(profile, "gap", 3, "") && !profile__lose(profile, "gap", 4, ""));

	if (CHECK(&rig, profile->nr_rows == 3)) {
		const struct profile_stat *a = &profile->rows[0]->stat;

		CHECK_TEXT(&rig, profile->rows[0]->key[NAME].text, "a");
		CHECK(&rig, a->count == 3 && a->total_ns == 120);
		CHECK(&rig, a->min_ns == 20 && a->max_ns == 70 && a->worst.tid == 1);
		CHECK(&rig, profile__is_other(profile, profile->rows[2]));
	}
	CHECK(&rig, profile->facts.sum.count == 5 && profile->facts.sum.total_ns == 1125);
	CHECK(&rig, profile->facts.overflowed);
	CHECK(&rig, profile->facts.nr_losses == 1 && profile__lost(profile) == 7);

	profile__reset(profile);
	CHECK(&rig, !profile->nr_rows && !profile->facts.sum.count && !profile__lost(profile));
	profile__delete(profile);
	return rig__result(&rig);
}
