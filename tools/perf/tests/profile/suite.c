// SPDX-License-Identifier: GPL-2.0
#include "rig.h"

static struct test_case cases[] = {
	TEST_CASE("percentiles are within 10%", profile_percentiles),
	TEST_CASE("regrouping and merging conserve everything", profile_regroup),
	TEST_CASE("a bounded table conserves time and stays small", profile_bounded),
	TEST_CASE("text columns", profile_text),
	TEST_CASE("CSV columns", profile_csv),
	TEST_CASE("hostile names stay text", profile_escapes),
	TEST_CASE("option values", profile_values),
	TEST_CASE_REASON("JSON reads back whole", profile_round_trip, "built without json-c"),
	TEST_CASE_REASON("damaged JSON is refused", profile_damage, "built without json-c"),
	TEST_CASE("intervals lose and repeat nothing", profile_intervals),
	{ .name = NULL }
};

struct test_suite suite__profile = {
	.desc		= "kwait: lock and kwork profile table and formats",
	.test_cases	= cases,
};
