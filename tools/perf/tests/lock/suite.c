// SPDX-License-Identifier: GPL-2.0
/* The suite of unit tests for perf lock contention. */
#include "cases.h"

static struct test_case cases[] = {
	TEST_CASE("kwait: lock rules: known sequences of begins and ends", lock_pairing_examples),
	TEST_CASE("kwait: lock rules: random nested waits", lock_pairing_random),
	TEST_CASE("kwait: lock rules: lost events join no waits", lock_pairing_lossy),
	TEST_CASE("kwait: lock rules: known sequences of owners", lock_holds_examples),
	TEST_CASE("kwait: lock rules: random owners' shares", lock_holds_random),
	TEST_CASE("kwait: lock rules: recorded stacks with one hash", lock_stack_collision),
	TEST_CASE("kwait: lock rules: type filter", lock_type_filter),
	TEST_CASE("kwait: lock rules: cgroup paths and filter", lock_cgroup_paths),
	TEST_CASE("kwait: lock rules: user mappings over time", lock_user_mappings),
	TEST_CASE("kwait: lock rules: why, the causes in known tables", lock_why_causes),
	TEST_CASE("kwait: lock rules: why, the target's time", lock_why_budget),
	{ .name = NULL }
};

struct test_suite suite__lock_rules = {
	.desc = "kwait: lock contention rules",
	.test_cases = cases,
};
