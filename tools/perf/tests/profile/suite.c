// SPDX-License-Identifier: GPL-2.0
/* The list of the unit tests of util/profile. */
#include "rig.h"

/* On some bases a pattern runs only the cases that match it themselves. */
#define CASE(what, name) \
	TEST_CASE_REASON("kwait: lock and kwork profile: " what, name, "built without json-c")

static struct test_case cases[] = {
	CASE("percentiles are within 10%", profile_percentiles),
	CASE("regrouping and merging conserve everything", profile_regroup),
	CASE("a bounded table conserves time and stays small", profile_bounded),
	CASE("text columns", profile_text),
	CASE("CSV columns", profile_csv),
	CASE("hostile names stay text", profile_escapes),
	CASE("option values", profile_values),
	CASE("JSON reads back whole", profile_round_trip),
	CASE("damaged JSON is refused", profile_damage),
	CASE("intervals lose and repeat nothing", profile_intervals),
	{ .name = NULL }
};

struct test_suite suite__profile = {
	.desc		= "kwait: lock and kwork profile table and formats",
	.test_cases	= cases,
};
