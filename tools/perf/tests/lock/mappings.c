// SPDX-License-Identifier: GPL-2.0
/* The history of user mappings, from made-up records.  Each file is known by its inode number. */
#include <perf/event.h>
#include "util/profile/source/umaps.h"
#include "cases.h"

static void map_file(struct umaps *umaps, u32 pid, u64 time, u64 start, u64 len, u64 ino)
{
	union perf_event event = { .mmap2 = {
		.header = { .type = PERF_RECORD_MMAP2, .size = sizeof(event.mmap2) },
		.pid = pid, .tid = pid, .start = start, .len = len, .ino = ino, .filename = "/file",
	} };

	umaps__process(umaps, &event, time, 0);
}

/* A FORK or EXIT record; a COMM record is that of an exec. */
static void task(struct umaps *umaps, u32 type, u64 time, u32 pid, u32 tid, u32 ppid)
{
	union perf_event event = { .fork = {
		.header = { .type = type, .size = sizeof(event.fork) },
		.pid = pid, .tid = tid, .ppid = ppid,
	} };

	if (type == PERF_RECORD_COMM)
		event.header.misc = PERF_RECORD_MISC_COMM_EXEC;
	umaps__process(umaps, &event, time, 0);
}

static u64 file_at(struct umaps *umaps, s32 pid, u64 time, u64 addr)
{
	struct umap *map = umaps__find(umaps, pid, time, addr);

	return map ? map->ino : 0;
}

static void outlast_grace(struct umaps *umaps)
{
	for (int i = 0; i < 3 * UMAPS_GRACE_TICKS; i++)
		umaps__tick(umaps);
}

int test__lock_user_mappings(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct umaps umaps;
	bool ok = true;

	umaps__init(&umaps, /*live=*/false);

	/* A mapping over part of another */
	map_file(&umaps, 1, 10, 0x1000, 0x2000, 11);
	map_file(&umaps, 1, 20, 0x2000, 0x1000, 12);
	CHECK(file_at(&umaps, 1, 15, 0x2000), 11);
	CHECK(file_at(&umaps, 1, 25, 0x2000), 12);
	CHECK(file_at(&umaps, 1, 25, 0x1fff), 11);

	/* A child calls exec() and exits, and another gets its pid. */
	task(&umaps, PERF_RECORD_FORK, 30, 2, 2, 1);
	task(&umaps, PERF_RECORD_COMM, 40, 2, 2, 0);
	map_file(&umaps, 2, 41, 0x1000, 0x1000, 13);
	task(&umaps, PERF_RECORD_EXIT, 50, 2, 2, 1);
	task(&umaps, PERF_RECORD_FORK, 60, 2, 2, 1);
	CHECK(file_at(&umaps, 2, 35, 0x1000), 11);
	CHECK(file_at(&umaps, 2, 45, 0x1000), 13);
	CHECK(file_at(&umaps, 2, 45, 0x2000), 0);
	CHECK(file_at(&umaps, 2, 55, 0x1000), 13);
	CHECK(file_at(&umaps, 2, 65, 0x1000), 11);

	/* What a report needs lasts until it is out; the rest does not. */
	umaps__keep(&umaps, 2);
	outlast_grace(&umaps);
	CHECK(file_at(&umaps, 2, 45, 0x1000), 13);
	umaps__reported(&umaps);
	umaps__reported(&umaps);
	outlast_grace(&umaps);
	CHECK(umaps.nr, 4);

	/* A process lasts as long as its last thread. */
	task(&umaps, PERF_RECORD_FORK, 70, 1, 3, 1);
	task(&umaps, PERF_RECORD_EXIT, 71, 1, 1, 0);
	outlast_grace(&umaps);
	CHECK(file_at(&umaps, 1, 75, 0x1000), 11);
	task(&umaps, PERF_RECORD_EXIT, 80, 1, 3, 0);
	outlast_grace(&umaps);
	CHECK(umaps.nr, 2);

	/* After lost records, only what is seen again counts. */
	umaps__records_lost(&umaps, 90);
	map_file(&umaps, 2, 99, 0x2000, 0x1000, 12);
	CHECK(file_at(&umaps, 2, 85, 0x1000), 11);
	CHECK(file_at(&umaps, 2, 95, 0x1000), 0);
	CHECK(file_at(&umaps, 2, 95, 0x2000), 12);

	/* A mapping that finds no room does not pass for the one below it. */
	CHECK(umaps.full, false);
	umaps.max = umaps.nr;
	map_file(&umaps, 2, 100, 0x2000, 0x800, 14);
	CHECK(file_at(&umaps, 2, 105, 0x2000), 0);
	CHECK(umaps.full, true);

	umaps__exit(&umaps);
	CHECK(umaps.nr, 0);
	return ok ? TEST_OK : TEST_FAIL;
}
