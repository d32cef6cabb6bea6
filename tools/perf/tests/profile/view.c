// SPDX-License-Identifier: GPL-2.0
/* Sorting rows, and cutting them to a number of entries. */
#include "util/profile/format/view.h"
#include "waits.h"

#define THREADS	6
#define ENTRIES	4

/* Thread n waits n + 1 times, for the less in all the more often it does. */
static void check_order(struct rig *rig, enum profile_metric metric, int first, int step)
{
	const struct profile_field field = { .metric = metric };
	const struct profile_format format = {};
	const struct profile_print_opts opts = {
		.format = &format, .order = { { &field }, 1 }, .entries = ENTRIES,
	};
	struct profile *profile = profile__new(&lock_schema, KEY(THREAD));
	struct profile_view view;
	u64 shown_ns = 0;

	for (unsigned int thread = 0; thread < THREADS; thread++) {
		const struct rig_wait wait = { .thread = thread, .ns = 1 << (20 - 2 * thread) };

		for (unsigned int i = 0; i <= thread; i++)
			CHECK(rig, !rig__add_wait(profile, &wait));
	}
	if (CHECK(rig, !profile_view__init(&view, &opts, profile, NULL))) {
		CHECK(rig, view.nr_rows == ENTRIES && view.nr_omitted == THREADS - ENTRIES);
		for (int i = 0; i < (int)view.nr_rows; i++) {
			CHECK(rig, view.rows[i]->key[LOCK_M_TID].number == 100 + first + i * step);
			shown_ns += view.rows[i]->stat.total_ns;
		}
		CHECK(rig, view.omitted &&
			   shown_ns + view.omitted->stat.total_ns == profile->facts.sum.total_ns);
		profile_view__exit(&view);
	}
	profile__delete(profile);
}

int test__profile_order(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct rig rig = {};

	check_order(&rig, PROFILE_TOTAL, 0, 1);
	check_order(&rig, PROFILE_COUNT, THREADS - 1, -1);
	return rig__result(&rig);
}
