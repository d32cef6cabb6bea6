// SPDX-License-Identifier: GPL-2.0
/* Properties of the table, over seeded random events. */
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "waits.h"

#define MAX_EVENTS	3000

static int ascending(const void *left, const void *right)
{
	u64 a = *(const u64 *)left, b = *(const u64 *)right;

	return (a > b) - (a < b);
}

static u64 random_time(struct rig *rig, unsigned int shape, u64 scale)
{
	switch (shape) {
	case 0:		/* flat */
		return rig__random(rig, scale);
	case 1:		/* over many powers of two */
		return rig__random(rig, 1ULL << rig__random(rig, 44));
	case 2:		/* narrow, with a rare long tail */
		return rig__random(rig, 200) ? scale + rig__random(rig, 9) : scale * 1000;
	default:	/* on the edges of buckets */
		return profile_hist__start(1 + rig__random(rig, 300)) - rig__random(rig, 2);
	}
}

static void check_percentiles(struct rig *rig, const struct profile_row *row, u64 *times, size_t nr)
{
	static const unsigned int permilles[] = { 500, 900, 990, 999 };
	u64 previous = 0;

	qsort(times, nr, sizeof(*times), ascending);
	CHECK(rig, row->stat.min_ns == times[0] && row->stat.max_ns == times[nr - 1]);
	for (size_t i = 0; i < ARRAY_SIZE(permilles); i++) {
		u64 exact = times[(nr * permilles[i] + 999) / 1000 - 1];
		u64 got = profile_row__quantile(row, permilles[i]);

		CHECK(rig, (max(got, exact) - min(got, exact)) * 10 <= exact);
		CHECK(rig, got >= times[0] && got <= times[nr - 1] && got >= previous);
		previous = got;
	}
}

int test__profile_percentiles(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct rig rig = { .seed = 1 };
	u64 times[MAX_EVENTS];

	for (unsigned int round = 0; round < 200; round++) {
		size_t nr = 1 + rig__random(&rig, round % 3 ? MAX_EVENTS : 12);
		struct profile *profile = profile__new(&lock_schema, KEY(CPU)), *merged;
		u64 scale = 1 + rig__random(&rig, 1ULL << rig__random(&rig, 34));

		/* The events go to several rows, so that merged histograms are tested too. */
		for (size_t i = 0; i < nr; i++) {
			union profile_value key[LOCK_NR_MEMBERS] = { [LOCK_M_CPU].number = i % 3 };
			u64 ns = random_time(&rig, round % 4, scale);
			struct profile_stat stat = {
				.count = 1, .total_ns = ns, .min_ns = ns, .max_ns = ns,
			};

			times[i] = ns;
			CHECK(&rig, !profile__add_event(profile, key, &stat));
		}
		merged = profile__regroup(profile, 0, 0);
		if (CHECK(&rig, merged && merged->nr_rows == 1))
			check_percentiles(&rig, merged->rows[0], times, nr);
		profile__delete(merged);
		profile__delete(profile);
	}
	return rig__result(&rig);
}

/* Thousands of intervals, each with a new thread and a new lock, into a table of 8 rows. */
int test__profile_bounded(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	u32 keys = KEY(THREAD) | KEY(LOCK) | KEY(STACK);
	struct profile *total = profile__new(&lock_schema, keys);
	struct profile *interval = profile__new(&lock_schema, keys);
	const unsigned int intervals = 3000;
	struct rig rig = {};

	total->max_rows = 8;
	for (unsigned int i = 1; i <= intervals; i++) {
		const struct rig_wait steady = { .ns = 7 };
		const struct rig_wait fresh = { .site = i, .lock = i, .thread = i, .ns = 1000 };

		profile__reset(interval);
		interval->facts.interval = i;
		interval->facts.duration_ns = 10;
		CHECK(&rig, !rig__add_wait(interval, &steady) && !rig__add_wait(interval, &fresh));
		CHECK(&rig, !profile__merge(total, interval, PROFILE_SEQUEL));
	}

	CHECK(&rig, hashmap__size(&interval->pool.texts) < 30);
	CHECK(&rig, hashmap__size(&total->pool.texts) < 40);
	CHECK(&rig, hashmap__size(&total->pool.stacks) < 12);
	if (CHECK(&rig, total->nr_rows == 9 && total->facts.overflowed)) {
		CHECK(&rig, total->rows[0]->stat.count == intervals);
		CHECK(&rig, profile__is_other(total, total->rows[8]));
		CHECK(&rig, total->rows[8]->stat.total_ns == (intervals - 7) * 1000ULL);
	}
	CHECK(&rig, !total->points.at);

	profile__delete(interval);
	profile__delete(total);
	return rig__result(&rig);
}
