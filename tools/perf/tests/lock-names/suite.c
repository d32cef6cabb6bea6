// SPDX-License-Identifier: GPL-2.0
#include "lock-names.h"

static struct test_case tests__lock_names[] = {
	TEST_CASE("The words of -L", lock_words),
	TEST_CASE("Global variables", lock_globals),
#ifdef HAVE_BPF_SKEL
	TEST_CASE("Members of structs", lock_members),
	TEST_CASE("Members of structs on PREEMPT_RT", lock_members_rt),
	TEST_CASE("The types in slab caches", lock_cache_types),
	TEST_CASE("Types from the waiter's stack", lock_infer),
	TEST_CASE("From an address to its slab cache", lock_slab),
	TEST_CASE("The export table", lock_exports),
	TEST_CASE("The table of places", lock_rule_table),
#endif
	{ .name = NULL, }
};

struct test_suite suite__lock_names = {
	.desc = "kwait: lock naming rules",
	.test_cases = tests__lock_names,
};
