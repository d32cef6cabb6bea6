// SPDX-License-Identifier: GPL-2.0
/* Regrouping and merging conserve all that is printed. */
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "command.h"

#define ALL_KEYS	(KEY(TYPE) | KEY(CALLER) | KEY(STACK) | KEY(ADDR) | KEY(LOCK) | \
			 KEY(OBJECT) | KEY(THREAD) | KEY(CGROUP) | KEY(CPU))

/* Two halves by all keys, merged by some, print the same as the whole by those. */
static void check_regroup(struct rig *rig, u32 keys)
{
	struct profile *direct = profile__new(&lock_schema, keys);
	struct profile *merged = profile__new(&lock_schema, keys);
	u64 count = 0, total = 0;
	char *got, *want;

	for (int buffer = 0; buffer < 2; buffer++) {
		struct profile *fine = profile__new(&lock_schema, ALL_KEYS);

		for (u64 left = 1 + rig__random(rig, 150); left; left--) {
			struct rig_wait wait = rig__random_wait(rig);

			CHECK(rig, !rig__add_wait(fine, &wait) && !rig__add_wait(direct, &wait));
			count++;
			total += wait.ns;
		}
		CHECK(rig, !profile__lose(fine, "recursion", 2, ""));
		CHECK(rig, !profile__merge(merged, fine, 0));
		profile__delete(fine);
	}
	profile__lose(direct, "recursion", 4, "");

	got = rig__print(merged, "--format json");
	want = rig__print(direct, "--format json");
	CHECK_TEXT(rig, got, want);
	for (size_t i = 0; i < merged->nr_rows; i++) {
		count -= merged->rows[i]->stat.count;
		total -= merged->rows[i]->stat.total_ns;
	}
	CHECK(rig, !count && !total);

	free(got);
	free(want);
	profile__delete(merged);
	profile__delete(direct);
}

/* A share has time and no count; an open wait has neither.  Neither may spoil the minimum. */
static void check_shares(struct rig *rig)
{
	struct profile *owners = profile__new(&lock_schema, KEY(TYPE) | KEY(OWNER)), *waiters;
	union profile_value key[LOCK_NR_MEMBERS] = {};
	const struct profile_stat stats[] = {
		{ .pending = 1 },
		{ .shares = 1, .total_ns = 300, .min_ns = 300, .max_ns = 300 },
		{ .count = 1, .total_ns = 200, .min_ns = 200, .max_ns = 200 },
		{ .total_ns = 50 },
	};
	char *text;

	key[LOCK_M_OWNER].text = profile__text(owners, "holder");
	for (size_t i = 0; i < ARRAY_SIZE(stats); i++) {
		key[LOCK_M_OWNER_TID].number = i;
		CHECK(rig, !profile__add_event(owners, key, &stats[i]));
	}
	text = rig__print(owners, "-q -x, -E 1 -F contended,avg_wait");
	CHECK_TEXT(rig, text, "0, 300, 300, , 1, holder\n");
	free(text);

	waiters = profile__regroup(owners, KEY(TYPE), 0);
	if (CHECK(rig, waiters && waiters->nr_rows == 1)) {
		const struct profile_stat *sum = &waiters->rows[0]->stat;

		CHECK(rig, sum->count == 1 && sum->total_ns == 550 && sum->pending == 1);
		CHECK(rig, sum->min_ns == 200 && sum->max_ns == 300 && !sum->shares);
		CHECK(rig, waiters->facts.nr_notes == 1 &&
			   strstr(waiters->facts.notes[0], "share"));
	}
	profile__delete(waiters);
	profile__delete(owners);
}

int test__profile_regroup(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct rig rig = { .seed = 2 };

	for (int round = 0; round < 60; round++)
		check_regroup(&rig, (rig__random(&rig, 1U << LOCK_NR_KEYS) & ALL_KEYS) ?: KEY(CPU));
	check_shares(&rig);
	return rig__result(&rig);
}
