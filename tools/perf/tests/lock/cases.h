/* SPDX-License-Identifier: GPL-2.0 */
/* The unit tests of perf lock contention, and their one assertion. */
#ifndef TESTS_LOCK_CASES_H
#define TESTS_LOCK_CASES_H

#include <inttypes.h>
#include <stdbool.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/types.h>
#include "tests/tests.h"
#include "util/debug.h"

/* Compare two numbers, and if they differ say so and clear the caller's variable "ok". */
#define CHECK(got, want)	(ok &= check_equal(__LINE__, #got, got, want))

static inline bool check_equal(int line, const char *what, u64 got, u64 want)
{
	if (got != want)
		pr_debug("line %d: %s is %" PRIu64 ", not %" PRIu64 "\n", line, what, got, want);
	return got == want;
}

int test__lock_pairing_examples(struct test_suite *test, int subtest);
int test__lock_pairing_random(struct test_suite *test, int subtest);
int test__lock_pairing_lossy(struct test_suite *test, int subtest);
int test__lock_holds_examples(struct test_suite *test, int subtest);
int test__lock_holds_random(struct test_suite *test, int subtest);
int test__lock_stack_collision(struct test_suite *test, int subtest);
int test__lock_type_filter(struct test_suite *test, int subtest);
int test__lock_cgroup_paths(struct test_suite *test, int subtest);
int test__lock_user_mappings(struct test_suite *test, int subtest);
int test__lock_why_causes(struct test_suite *test, int subtest);
int test__lock_why_budget(struct test_suite *test, int subtest);

#endif /* TESTS_LOCK_CASES_H */
