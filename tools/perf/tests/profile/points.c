// SPDX-License-Identifier: GPL-2.0
/* The timeline of a sum of intervals. */
#include "util/profile/points.h"
#include "waits.h"

/* More intervals and rows than a timeline holds.  Thread 0 is heavy, and waits in each interval. */
int test__profile_points(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct profile *total = profile__new(&lock_schema, KEY(THREAD));
	struct profile *interval = profile__new(&lock_schema, KEY(THREAD));
	const struct profile_points *points = &total->points;
	u64 heavy_ns[PROFILE_MAX_POINTS] = {}, drawn_ns = 0, folded_ns = 0, count = 0;
	struct rig rig = {};

	total->points.wanted = true;
	for (unsigned int i = 1; i <= 1200; i++) {
		profile__reset(interval);
		interval->facts.interval = i;
		interval->facts.duration_ns = 10000;
		for (unsigned int j = 0; j < 100; j++) {
			const struct rig_wait wait = {
				.thread = j ? 1 + rig__random(&rig, 1000) : 0,
				.ns = j ? 7 : 1000,
			};

			CHECK(&rig, !rig__add_wait(interval, &wait));
		}
		CHECK(&rig, !profile__merge(total, interval, PROFILE_SEQUEL));
	}

	for (size_t i = 0; i < points->nr_pieces; i++) {
		const struct profile_piece *piece = &points->pieces[i];

		count += piece->count;
		drawn_ns += piece->total_ns;
		folded_ns += piece->row ? 0 : piece->total_ns;
		if (piece->row == total->rows[0])
			heavy_ns[profile_points__index(points, piece)] += piece->total_ns;
	}
	CHECK(&rig, points->nr == 300 && points->nr_pieces <= PROFILE_MAX_PIECES);
	CHECK(&rig, folded_ns && drawn_ns == total->facts.sum.total_ns && count == 120000);
	for (unsigned int i = 0; i < points->nr; i++)
		CHECK(&rig, heavy_ns[i] == 4000 && points->at[i].duration_ns == 40000);

	profile__delete(interval);
	profile__delete(total);
	return rig__result(&rig);
}
