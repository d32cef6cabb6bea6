// SPDX-License-Identifier: GPL-2.0
#include "lock-names.h"

/* A pattern selects a case only if it matches the case's own description. */
#define DESCRIPTION		"kwait: lock naming rules"
#define NAMES_CASE(desc, name)	TEST_CASE(DESCRIPTION ": " desc, name)

static struct test_case tests__lock_names[] = {
	NAMES_CASE("the words of -L", lock_words),
	NAMES_CASE("global variables", lock_globals),
#ifdef HAVE_BPF_SKEL
	NAMES_CASE("members of structs", lock_members),
	NAMES_CASE("members of structs on PREEMPT_RT", lock_members_rt),
	NAMES_CASE("the types in slab caches", lock_cache_types),
	NAMES_CASE("types from the waiter's stack", lock_infer),
	NAMES_CASE("from an address to its slab cache", lock_slab),
	NAMES_CASE("the export table", lock_exports),
	NAMES_CASE("the table of places", lock_rule_table),
#endif
	{ .name = NULL, }
};

struct test_suite suite__lock_names = {
	.desc = DESCRIPTION,
	.test_cases = tests__lock_names,
};
