// SPDX-License-Identifier: GPL-2.0
/* The list of the unit tests of util/profile. */
#include "rig.h"

/* On some bases a pattern runs only the cases that match it themselves. */
#define CASE(what, name) \
	TEST_CASE_REASON("kwait: lock and kwork profile: " what, name, "built without json-c")

static struct test_case cases[] = {
	CASE("times fall into narrow buckets", profile_buckets),
	CASE("a text or a stack is stored once", profile_pool),
	CASE("events add up by their keys", profile_rows),
	CASE("percentiles are within 10%", profile_percentiles),
	CASE("regrouping and merging conserve everything", profile_regroup),
	CASE("a bounded table conserves time and stays small", profile_bounded),
	CASE("a timeline conserves time and stays small", profile_points),
	CASE("rows are sorted and cut", profile_order),
	CASE("members of JSON", profile_json),
	CASE("text columns", profile_text),
	CASE("CSV columns", profile_csv),
	CASE("hostile names stay text", profile_escapes),
	CASE("a row stays one line", profile_lines),
	CASE("option values", profile_values),
	TEST_CASE_REASON("kwait: lock and kwork profile: the kernel's symbols", profile_ksyms,
			 "the kernel hides them"),
	CASE("classes of work", profile_classes),
	CASE("JSON reads back whole", profile_round_trip),
	CASE("damaged JSON is refused", profile_damage),
	CASE("intervals lose and repeat nothing", profile_intervals),
	{ .name = NULL }
};

struct test_suite suite__profile = {
	.desc		= "kwait: lock and kwork profile table and formats",
	.test_cases	= cases,
};
