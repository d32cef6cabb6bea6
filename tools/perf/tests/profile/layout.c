// SPDX-License-Identifier: GPL-2.0
/* The exact text and CSV of perf lock contention, which scripts depend on. */
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "command.h"

#define BY_CALLER	(KEY(TYPE) | KEY(CALLER))
#define BY_ADDR		(KEY(ADDR) | KEY(LOCK) | KEY(OBJECT))

struct layout {
	u32		keys;
	const char	*args;
	const char	*text;
};

static const struct layout text_layouts[] = {
	{ BY_CALLER, "",
	  " contended   total wait     max wait     avg wait         type   caller\n\n"
	  "         1      2.50 s       2.50 s       2.50 s       rwsem:W   site1+0x10\n"
	  "         2      2.00 us      1.50 us      1.00 us        mutex   site0+0x10\n" },
	{ BY_CALLER | KEY(STACK), "-q -E 1 -F wait_min -k contended",
	  "      500 ns          2        mutex   site0+0x10\n"
	  "\t\t\t0xffffffff81000010  site0+0x10\n"
	  "\t\t\t0xffffffff81002020  entry+0x20\n" },
	{ KEY(THREAD), "-F wait_total",
	  "  total wait          pid   comm\n\n"
	  "     2.50 s           101   worker1\n"
	  "     2.00 us          100   worker0\n" },
	{ KEY(OWNER), "-E 1 -F wait_total",
	  "  total wait          pid   owner\n\n"
	  "     2.50 s           201   holder1\n" },
	{ KEY(CGROUP), "-F wait_total",
	  "  total wait   cgroup\n\n"
	  "     2.50 s    /jobs/0\n" },
	{ BY_ADDR, "-F wait_total",
	  "  total wait            address   symbol          lock          object\n\n"
	  "     2.50 s    ffff888000001040    (rwsem)        thing.lock1\n"
	  "     2.00 us   ffff888000001000   &filp (mutex)   thing.lock0   hot.log\n" },
	{ KEY(TYPE), "-q -E 1 -F percent,spin,max_thread -k p50",
	  " 100.00%    625.00 ms             worker1/101       2.50 s       rwsem:W\n" },
	{ KEY(TYPE), "-q -E 1 --hist -F contended -k contended",
	  "         2        mutex\n"
	  "              256 ns .. 512 ns              1 |########################################|\n"
	  "              512 ns .. 1.02 us             0 |                                        |\n"
	  "             1.02 us .. 2.05 us             1 |########################################|\n"
	  "\n" },
};

static const struct layout csv_layouts[] = {
	{ BY_CALLER, "-x,",
	  "# output: contended, total wait, max wait, avg wait, type, caller\n"
	  "1, 2500000000, 2500000000, 2500000000, rwsem:W, site1+0x10\n"
	  "2, 2000, 1500, 1000, mutex, site0+0x10\n" },
	{ BY_CALLER | KEY(STACK), "-x; -E 1 -F wait_total",
	  "# output: total wait; type; caller; stacktrace\n"
	  "2500000000; rwsem:W; site1+0x10; "
	  "0xffffffff81000011 site1+0x10: 0xffffffff81002020 entry+0x20\n" },
	{ KEY(THREAD), "-x, -E 1 -F wait_total",
	  "# output: total wait, pid, comm\n2500000000, 101, worker1\n" },
	{ KEY(OWNER), "-x, -E 1 -F wait_total",
	  "# output: total wait, pid, owner\n2500000000, 201, holder1\n" },
	{ KEY(CGROUP), "-q -x, -F contended,wait_total", "3, 2500002000, /jobs/0\n" },
	{ BY_ADDR, "-x, -F wait_total",
	  "# output: total wait, address, symbol, type, lock, object\n"
	  "2500000000, ffff888000001040, , rwsem, thing.lock1,\x20\n"
	  "2000, ffff888000001000, &filp, mutex, thing.lock0, hot.log\n" },
	{ KEY(TYPE), "-x, -E 1 --hist -F contended -k contended",
	  "# output: contended, type, histogram\n2, mutex, 512:1 1536:1\n" },
};

static int check_layouts(const struct layout *layouts, size_t nr)
{
	static const struct rig_wait waits[] = {
		{ .ns = 500 },
		{ .ns = 1500 },
		{ .site = 1, .lock = 1, .thread = 1, .ns = 2500000000 },
	};
	struct rig rig = {};

	for (size_t i = 0; i < nr; i++) {
		struct profile *profile = profile__new(&lock_schema, layouts[i].keys);
		char *text;

		for (size_t j = 0; j < ARRAY_SIZE(waits); j++)
			CHECK(&rig, !rig__add_wait(profile, &waits[j]));
		text = rig__print(profile, layouts[i].args);
		CHECK_TEXT(&rig, text, layouts[i].text);
		free(text);
		profile__delete(profile);
	}
	return rig__result(&rig);
}

/* The longest types are wider than their column. */
static int check_wide_type(void)
{
	const struct profile_stat stat = { .count = 1, .total_ns = 9, .min_ns = 9, .max_ns = 9 };
	struct profile *profile = profile__new(&lock_schema, BY_CALLER);
	const union profile_value key[LOCK_NR_MEMBERS] = {
		[LOCK_M_TYPE].text	= profile__text(profile, "folio:writeback"),
		[LOCK_M_CALLER].text	= profile__text(profile, "wait"),
	};
	struct rig rig = {};
	char *text;

	CHECK(&rig, !profile__add_event(profile, key, &stat));
	CHECK(&rig, !rig__add_wait(profile, &(struct rig_wait){ .ns = 5 }));
	text = rig__print(profile, "-q -F wait_total");
	CHECK_TEXT(&rig, text,
		   "        9 ns   folio:writeback   wait\n"
		   "        5 ns             mutex   site0+0x10\n");
	free(text);
	profile__delete(profile);
	return rig__result(&rig);
}

int test__profile_text(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	return check_layouts(text_layouts, ARRAY_SIZE(text_layouts)) ?: check_wide_type();
}

int test__profile_csv(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	return check_layouts(csv_layouts, ARRAY_SIZE(csv_layouts));
}

/* Whatever the bytes of a name, one row stays one line, and no control gets out. */
static void check_random_name(struct rig *rig)
{
	static const char *const formats[] = {
		"-q",
		"--format json",
		"--format folded",
	};
	struct profile *profile = profile__new(&lock_schema, KEY(THREAD));
	const struct profile_stat stat = { .count = 1, .total_ns = 1, .min_ns = 1, .max_ns = 1 };
	union profile_value key[LOCK_NR_MEMBERS] = {};
	char name[PROFILE_COMM_LEN] = "";

	for (size_t i = 0; i < sizeof(name) - 1; i++)
		name[i] = 1 + rig__random(rig, 255);
	key[LOCK_M_THREAD].text = profile__text(profile, name);
	CHECK(rig, !profile__add_event(profile, key, &stat));

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		char *text = rig__print(profile, formats[i]);
		size_t len = 0;

		while (text && (u8)text[len] >= ' ' && text[len] != 0x7f)
			len++;
		CHECK(rig, text && !strcmp(text + len, "\n"));
		free(text);
	}
	profile__delete(profile);
}

int test__profile_lines(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct rig rig = { .seed = 3 };

	for (int round = 0; round < 200; round++)
		check_random_name(&rig);
	return rig__result(&rig);
}
