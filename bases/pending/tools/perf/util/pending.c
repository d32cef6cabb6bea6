// SPDX-License-Identifier: GPL-2.0
/* Weak stand-ins, so that perf links until each of these is written. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
#include <linux/compiler.h>
#include "debug.h"
#include "kwork/command.h"
#include "lock/contention.h"
#include "lock/record.h"
#include "tests/tests.h"

static int absent(int argc, const char **argv) { pr_err("not written yet\n"); return -1; }
__weak int lock_contention__main(int c, const char **v, const char *o, bool f) { return absent(c, v); }
__weak int kwork__report_main(int c, const char **v, const char *k, bool f) { return absent(c, v); }
__weak int kwork__latency_main(int c, const char **v, const char *k, bool f) { return absent(c, v); }
__weak int lock_record__args(int *c, const char ***v) { return 0; }
static struct test_case none[1];
#define SUITE(n) __weak struct test_suite suite__##n = { .desc = "not written yet", .test_cases = none }
#define LOAD(n) __weak struct test_workload workload__##n = { .name = #n, .func = absent }
SUITE(profile); SUITE(lock_rules); SUITE(lock_names); SUITE(kwork_rules);
LOAD(lockwait); LOAD(lockmix); LOAD(kworkload);
