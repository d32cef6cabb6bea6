// SPDX-License-Identifier: GPL-2.0
/* --why, on tables whose causes are known. */
#include <string.h>
#include <linux/time64.h>
#include "cases.h"
#include "util/lock/schema.h"
#include "util/lock/why/list.h"
#include "util/lock/why/why.h"
#include "util/profile/table.h"

/* Threads below this are the target's. */
#define OUTSIDE		100
#define MAX_ROWS	12

struct sample_row {
	int		tid;
	const char	*type;
	const char	*lock;
	const char	*object;
	int		owner;
	int		ms;
	bool		open;
	int		pid;		/* 0 if it is the tid */
};

#define ROW(thread, what, name, of, by, ...) \
	{ .tid = (thread), .type = (what), .lock = (name), .object = (of), .owner = (by), \
	  .ms = __VA_ARGS__ }

struct example {
	const char		*title;
	const char		*causes;	/* each as its depth, type, object, ms and owner */
	struct sample_row	rows[MAX_ROWS];
};

static const struct example examples[] = {
	{ "the idle time of a busy owner and of a pool is no cause",
	  "0 journal vda 2000 100; 1 io vda 1500 -1; 1 cpu  500 -1; 0 io vda 200 101; ", {
		ROW(1, "journal", "", "vda", 100, 1000), ROW(2, "journal", "", "vda", 100, 1000),
		ROW(1, "io", "", "vda", 101, 200), ROW(3, "futex:wait", "", "", 1, 9000),
		ROW(4, "idle", "", "", -1, 9000), ROW(100, "io", "", "vda", -1, 900),
		ROW(100, "cpu", "", "", -1, 300), ROW(100, "idle", "", "", -1, 8000),
		ROW(101, "cpu", "", "", -1, 500),
	} },
	{ "an owner that is hardly ever busy held the lock asleep",
	  "0 mutex m 1000 100; 1 idle  900 -1; ", {
		ROW(1, "mutex", "a", "m", 100, 1000), ROW(100, "cpu", "", "", -1, 100),
		ROW(100, "idle", "", "", -1, 5000),
	} },
	{ "a holder does not wait for its own lock",
	  "0 rwsem:R f 1000 100; 1 quota /q 900 -1; ", {
		ROW(1, "rwsem:R", "a", "f", 100, 1000), ROW(100, "rwsem:W", "a", "f", 1, 5000),
		ROW(100, "quota", "", "/q", -1, 900), ROW(100, "cpu", "", "", -1, 100),
	} },
	{ "a file lock is followed to any thread of its process",
	  "0 flock f 1000 100; 1 runqueue cpu 0 1000 102; 2 cpu  1000 -1; ", {
		ROW(1, "flock", "flock", "f", 100, 1000), ROW(100, "idle", "", "", -1, 5000),
		ROW(101, "runqueue", "", "cpu 0", 102, 2000, .pid = 100),
		ROW(102, "cpu", "", "", -1, 10), ROW(102, "io", "", "vda", -1, 3000),
	} },
	{ "a deadlock ends at its cycle",
	  "0 mutex a 1000 100; 1 mutex b 1000 1; 2 mutex a 1000 100 cycle; ", {
		ROW(1, "mutex", "l", "a", 100, 1000, .open = true),
		ROW(100, "mutex", "l", "b", 1, 1000, .open = true),
	} },
	{ "waits that have ended are no cycle",
	  "0 mutex a 1000 100; 1 mutex b 1000 1; 2 cpu  1000 -1; ", {
		ROW(1, "mutex", "l", "a", 100, 1000), ROW(100, "mutex", "l", "b", 1, 1000),
		ROW(1, "cpu", "", "", -1, 10),
	} },
	{ "small objects make one cause, and tiny causes none",
	  "0 buffer b 600 -1; 0 buffer a 500 -1; ", {
		ROW(1, "buffer", "", "a", -1, 500), ROW(1, "buffer", "", "b", -1, 300),
		ROW(1, "buffer", "", "c", -1, 200), ROW(1, "buffer", "", "d", -1, 100),
		ROW(1, "rcu", "", "", -1, 10),
	} },
	{ "the waits of others are not the target's", "", {
		ROW(1, "cpu", "", "", -1, 10), ROW(100, "io", "", "vda", -1, 900),
	} },
};

static bool is_target(const union profile_value *key, void *arg __maybe_unused)
{
	return key[LOCK_M_TID].number < OUTSIDE;
}

static struct profile *explain(const struct sample_row *rows)
{
	struct profile *profile = profile__new(&lock_schema, (1ULL << LOCK_NR_KEYS) - 1);
	const struct lock_why_opts opts = { .on = true };
	int err = !profile;

	for (const struct sample_row *row = rows; !err && row->type; row++) {
		u64 ns = (u64)row->ms * NSEC_PER_MSEC;
		struct profile_stat stat = {
			.count = 1, .total_ns = ns, .min_ns = ns, .max_ns = ns,
			.pending = row->open,
		};
		union profile_value key[LOCK_NR_MEMBERS] = {
			[LOCK_M_TYPE].text	= profile__text(profile, row->type),
			[LOCK_M_LOCK].text	= profile__text(profile, row->lock),
			[LOCK_M_OBJECT].text	= profile__text(profile, row->object),
			[LOCK_M_TID].number	= row->tid,
			[LOCK_M_PID].number	= row->pid ?: row->tid,
			[LOCK_M_OWNER_TID].number = row->owner,
		};

		err = profile__add_event(profile, key, &stat);
	}
	if (!err && !lock_why__explain(profile, &opts, is_target, NULL))
		return profile;
	profile__delete(profile);
	return NULL;
}

static const struct profile_list *find_list(const struct profile *profile,
					    const struct profile_list_type *type)
{
	unsigned int i = 0;

	while (lock_schema.lists[i] != type)
		i++;
	return &profile->lists[i];
}

static bool has_causes(const struct profile *profile, const struct example *example)
{
	const struct profile_list *list = find_list(profile, &lock_cause_list);
	char text[1024] = "";
	size_t len = 0;

	for (size_t i = 0; i < list->nr; i++) {
		const union profile_value *cause = list->items[i].values;

		len += scnprintf(text + len, sizeof(text) - len, "%u %s %s %.0f %d%s; ",
				 list->items[i].depth, cause[CAUSE_TYPE].text,
				 cause[CAUSE_OBJECT].text,
				 (double)cause[CAUSE_TOTAL].number / NSEC_PER_MSEC,
				 (int)cause[CAUSE_OWNER_TID].number,
				 cause[CAUSE_CYCLE].number ? " cycle" : "");
	}
	if (strcmp(text, example->causes))
		pr_debug("%s:\n got: %s\nwant: %s\n", example->title, text, example->causes);
	return !strcmp(text, example->causes);
}

int test__lock_why_causes(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	bool ok = true;

	for (size_t i = 0; i < ARRAY_SIZE(examples); i++) {
		struct profile *profile = explain(examples[i].rows);

		ok &= profile && has_causes(profile, &examples[i]);
		profile__delete(profile);
	}
	return ok ? TEST_OK : TEST_FAIL;
}

int test__lock_why_budget(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct sample_row rows[] = {
		ROW(1, "cpu", "", "", -1, 1), ROW(1, "runqueue", "", "", -1, 2),
		ROW(2, "quota", "", "", -1, 4), ROW(2, "io", "", "", -1, 8),
		ROW(2, "idle", "", "", -1, 16), ROW(3, "futex:wait", "", "", -1, 32),
		ROW(100, "io", "", "", -1, 64), {},
	};
	struct profile *profile = explain(rows);
	const union profile_value *sums;
	bool ok = true;

	if (!profile)
		return TEST_FAIL;
	sums = find_list(profile, &lock_target_list)->items[0].values;
	CHECK(sums[TARGET_THREADS].number, 3);
	CHECK(sums[TARGET_CPU].number, 1 * NSEC_PER_MSEC);
	CHECK(sums[TARGET_RUNNABLE].number, 6 * NSEC_PER_MSEC);
	CHECK(sums[TARGET_BLOCKED].number, 8 * NSEC_PER_MSEC);
	CHECK(sums[TARGET_IDLE].number, 48 * NSEC_PER_MSEC);
	CHECK(profile->nr_rows, 5);
	CHECK(profile->facts.sum.total_ns, 62 * NSEC_PER_MSEC);
	profile__delete(profile);
	return ok ? TEST_OK : TEST_FAIL;
}
