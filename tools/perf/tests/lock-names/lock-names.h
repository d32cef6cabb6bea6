/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERF_TESTS_LOCK_NAMES_H
#define PERF_TESTS_LOCK_NAMES_H

#include <string.h>
#include "util/debug.h"
#include "../tests.h"

struct kbtf;

/* These go on after a failure, so that one run shows them all.  They count it in *@failed. */
#define CHECK(failed, condition)							\
	do {										\
		if (!(condition)) {							\
			pr_debug("FAILED %s:%d %s\n", __FILE__, __LINE__, #condition);	\
			(*(failed))++;							\
		}									\
	} while (0)

static inline void check_text(int *failed, const char *what, const char *got, const char *want)
{
	if (strcmp(got, want)) {
		pr_debug("FAILED %s: got '%s', want '%s'\n", what, got, want);
		(*failed)++;
	}
}

/* A small kernel and a module, as BTF; with @rt, its locks are those of PREEMPT_RT. */
struct kbtf *sample_types__new(bool rt);

int test__lock_words(struct test_suite *test, int subtest);
int test__lock_globals(struct test_suite *test, int subtest);
int test__lock_members(struct test_suite *test, int subtest);
int test__lock_members_rt(struct test_suite *test, int subtest);
int test__lock_cache_types(struct test_suite *test, int subtest);
int test__lock_infer(struct test_suite *test, int subtest);
int test__lock_slab(struct test_suite *test, int subtest);
int test__lock_exports(struct test_suite *test, int subtest);
int test__lock_rule_table(struct test_suite *test, int subtest);

#endif /* PERF_TESTS_LOCK_NAMES_H */
