// SPDX-License-Identifier: GPL-2.0
/* Properties of the table, over seeded random events. */
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/profile/points.h"
#include "rig.h"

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

/* More intervals and rows than a timeline holds.  Thread 0 is heavy, and waits in each interval. */
static void check_points(struct rig *rig)
{
	struct profile *total = profile__new(&lock_schema, KEY(THREAD));
	struct profile *interval = profile__new(&lock_schema, KEY(THREAD));
	const struct profile_points *points = &total->points;
	u64 heavy_ns[PROFILE_MAX_POINTS] = {}, drawn_ns = 0, folded_ns = 0, count = 0;

	total->points.wanted = true;
	for (unsigned int i = 1; i <= 1200; i++) {
		profile__reset(interval);
		interval->facts.interval = i;
		interval->facts.duration_ns = 10000;
		for (unsigned int j = 0; j < 100; j++) {
			const struct rig_wait wait = {
				.thread = j ? 1 + rig__random(rig, 1000) : 0, .ns = j ? 7 : 1000,
			};

			CHECK(rig, !rig__add_wait(interval, &wait));
		}
		CHECK(rig, !profile__merge(total, interval, PROFILE_SEQUEL));
	}

	for (size_t i = 0; i < points->nr_pieces; i++) {
		const struct profile_piece *piece = &points->pieces[i];

		count += piece->count;
		drawn_ns += piece->total_ns;
		folded_ns += piece->row ? 0 : piece->total_ns;
		if (piece->row == total->rows[0])
			heavy_ns[profile_points__index(points, piece)] += piece->total_ns;
	}
	CHECK(rig, points->nr == 300 && points->nr_pieces <= PROFILE_MAX_PIECES);
	CHECK(rig, folded_ns && drawn_ns == total->facts.sum.total_ns && count == 120000);
	for (unsigned int i = 0; i < points->nr; i++)
		CHECK(rig, heavy_ns[i] == 4000 && points->at[i].duration_ns == 40000);

	profile__delete(interval);
	profile__delete(total);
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
	check_points(&rig);

	profile__delete(interval);
	profile__delete(total);
	return rig__result(&rig);
}
