// SPDX-License-Identifier: GPL-2.0
/* The scale of histograms, and the pool of texts and stacks. */
#include "util/profile/hist.h"
#include "util/profile/pool.h"
#include "rig.h"

int test__profile_buckets(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct profile_hist hist = {};
	struct rig rig = { .seed = 5 };

	for (int round = 0; round < 10000; round++) {
		u64 ns = rig__random(&rig, 1ULL << rig__random(&rig, 48));
		u32 bucket = profile_hist__bucket(ns);
		u64 start = profile_hist__start(bucket), end = profile_hist__end(bucket);

		CHECK(&rig, start <= ns && ns < end && end - start <= max_t(u64, start / 8, 1));
		CHECK(&rig, !profile_hist__add(&hist, bucket, 2));
	}
	CHECK(&rig, profile_hist__bucket(~0ULL) == PROFILE_HIST_BUCKETS - 1);
	CHECK(&rig, profile_hist__count(&hist) == 20000);
	for (size_t i = 1; i < hist.nr; i++)
		CHECK(&rig, hist.buckets[i - 1].index < hist.buckets[i].index);

	profile_hist__exit(&hist);
	return rig__result(&rig);
}

int test__profile_pool(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct profile_frame frames[2] = { { .ip = 1 }, { .ip = 2 } };
	const struct profile_stack *stack;
	struct profile_pool pool;
	char name[] = "first";
	struct rig rig = {};

	profile_pool__init(&pool);
	frames[0].name = profile_pool__text(&pool, name);
	name[0] = 'F';
	frames[1].name = profile_pool__text(&pool, name);
	CHECK_TEXT(&rig, frames[0].name, "first");
	CHECK_TEXT(&rig, frames[1].name, "First");
	CHECK(&rig, profile_pool__text(&pool, "first") == frames[0].name);

	stack = profile_pool__stack(&pool, frames, 2);
	CHECK(&rig, stack && stack == profile_pool__stack(&pool, frames, 2));
	CHECK(&rig, stack != profile_pool__stack(&pool, frames, 1));

	pool.frozen = true;
	CHECK(&rig, profile_pool__text(&pool, "first") && !pool.missed);
	CHECK(&rig, !profile_pool__text(&pool, "second") && pool.missed && !pool.failed);

	profile_pool__clear(&pool);
	return rig__result(&rig);
}
