/* SPDX-License-Identifier: GPL-2.0 */
/* What the unit tests of util/profile share. */
#ifndef PERF_TESTS_PROFILE_RIG_H
#define PERF_TESTS_PROFILE_RIG_H

#include <stdbool.h>
#include <stdio.h>
#include <linux/kernel.h>
#include "tests/tests.h"
#include "util/debug.h"

/* A test goes on after a failed check, so that it frees what it holds. */
struct rig {
	u64		seed;
	unsigned int	failures;
};

#define CHECK(rig, condition)		rig__check(rig, condition, #condition, __FILE__, __LINE__)
#define CHECK_TEXT(rig, got, want)	rig__check_text(rig, got, want, __FILE__, __LINE__)

bool rig__check(struct rig *rig, bool ok, const char *what, const char *file, int line);
bool rig__check_text(struct rig *rig, const char *got, const char *want, const char *file,
		     int line);
int rig__result(const struct rig *rig);
/* From 0 to below @limit. */
u64 rig__random(struct rig *rig, u64 limit);

int test__profile_buckets(struct test_suite *test, int subtest);
int test__profile_pool(struct test_suite *test, int subtest);
int test__profile_rows(struct test_suite *test, int subtest);
int test__profile_percentiles(struct test_suite *test, int subtest);
int test__profile_regroup(struct test_suite *test, int subtest);
int test__profile_bounded(struct test_suite *test, int subtest);
int test__profile_points(struct test_suite *test, int subtest);
int test__profile_order(struct test_suite *test, int subtest);
int test__profile_json(struct test_suite *test, int subtest);
int test__profile_text(struct test_suite *test, int subtest);
int test__profile_csv(struct test_suite *test, int subtest);
int test__profile_escapes(struct test_suite *test, int subtest);
int test__profile_lines(struct test_suite *test, int subtest);
int test__profile_values(struct test_suite *test, int subtest);
int test__profile_ksyms(struct test_suite *test, int subtest);
int test__profile_classes(struct test_suite *test, int subtest);
int test__profile_round_trip(struct test_suite *test, int subtest);
int test__profile_damage(struct test_suite *test, int subtest);
int test__profile_intervals(struct test_suite *test, int subtest);

#endif /* PERF_TESTS_PROFILE_RIG_H */
