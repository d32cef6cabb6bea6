// SPDX-License-Identifier: GPL-2.0
/* Add the waits of perf.data to the profile.  Most keys recur, so their names are cached. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "util/lock/data.h"
#include "util/lock/work.h"
#include "util/profile/source/data/stacks.h"
#include "util/profile/source/usyms.h"

#define NAME_CACHE_SIZE	4096

struct lock_named_key {
	struct lock_key		key;
	struct profile		*table;		/* NULL if the entry is empty */
	bool			selected;
	union profile_value	values[LOCK_NR_MEMBERS];
};

static struct lock_data *data_of(struct lock_rows *rows)
{
	return container_of(rows, struct lock_data, rows);
}

static unsigned int find_stack(struct lock_rows *rows, u64 id, const u64 **ips)
{
	return data_stacks__find(&data_of(rows)->stacks, id, ips);
}

static const struct profile_stack *name_ustack(struct lock_rows *rows, struct profile *profile,
					       s32 pid, u64 id)
{
	const u64 *ips;
	unsigned int nr = find_stack(rows, id, &ips);

	return usyms__stack(data_reader__usyms(data_of(rows)->reader), profile, pid, ips, nr,
			    rows->opts->other_depth);
}

/* The key holds a pointer to the path, which perf's session owns. */
static void name_cgroup(struct lock_rows *rows __maybe_unused, u64 id, char *buf, size_t size)
{
	scnprintf(buf, size, "%s", id ? (const char *)(uintptr_t)id : PROFILE_UNKNOWN);
}

static void name_work(struct lock_rows *rows, u64 word, char *buf, size_t size)
{
	lock_work_data__name(data_of(rows)->work, word, buf, size);
}

/* Of a blocked wait's objects, a recording can name only a process. */
static const void *name_process(struct lock_rows *rows, u64 pid, size_t *size)
{
	*size = PROFILE_COMM_LEN;
	return data_reader__comm(data_of(rows)->reader, pid, pid);
}

int lock_data__init_rows(struct lock_data *lock)
{
	lock->name_cache = calloc(NAME_CACHE_SIZE, sizeof(*lock->name_cache));
	if (!lock->name_cache)
		return lock_out_of_memory();

	lock->rows.stack = find_stack;
	lock->rows.ustack = name_ustack;
	lock->rows.interned = name_process;
	lock->rows.cgroup = name_cgroup;
	lock->rows.work = name_work;
	return lock_rows__init(&lock->rows, lock->opts, data_reader__ksyms(lock->reader));
}

void lock_data__exit_rows(struct lock_data *lock)
{
	lock_rows__exit(&lock->rows);
	zfree(&lock->name_cache);
}

void lock_data__forget_names(struct lock_data *lock)
{
	for (int i = 0; i < NAME_CACHE_SIZE; i++)
		lock->name_cache[i].table = NULL;
}

void lock_data__comm(struct lock_data *lock, s32 pid, s32 tid, __u64 *comm)
{
	const char *name = data_reader__comm(lock->reader, pid, tid);

	memset(comm, 0, PROFILE_COMM_LEN);
	memcpy(comm, name, strnlen(name, PROFILE_COMM_LEN - 1));
}

int lock_data__add(struct lock_data *lock, const struct lock_key *key,
		   const struct profile_stat *stat)
{
	struct profile *tables[2];
	struct lock_key row = *key;
	unsigned int nr;
	u32 keys[2];
	u64 hash = 0;
	int err = 0;

	/* A wait's key always has its thread, so that a row can name its longest waiter. */
	if (!(lock->opts->keys & LOCK_KEY(THREAD))) {
		row.tid = 0;
		memset(row.thread, 0, sizeof(row.thread));
	}
	for (size_t i = 0; i < sizeof(row) / sizeof(u64); i++)
		hash = profile_mix(hash, ((const u64 *)&row)[i]);

	nr = lock_rows__tables(&lock->rows, profile_run__profile(lock->run), key->flags, tables,
			       keys);
	for (unsigned int i = 0; i < nr && !err; i++) {
		struct lock_named_key *cached = &lock->name_cache[(hash + i) % NAME_CACHE_SIZE];

		if (cached->table != tables[i] || memcmp(&cached->key, &row, sizeof(row))) {
			int selected = lock_rows__name(&lock->rows, tables[i], keys[i], &row,
						       cached->values);

			if (selected < 0)
				return selected;
			cached->key = row;
			cached->table = tables[i];
			cached->selected = selected;
		}
		if (cached->selected)
			err = profile__add_event(tables[i], cached->values, stat);
	}
	return err;
}

void lock_data__stat(const struct lock_wait *wait, u64 from_ns, u64 ns, const u64 *part_ns,
		     struct profile_stat *stat)
{
	*stat = (struct profile_stat) {
		.total_ns	= ns,
		.min_ns		= ns,
		.max_ns		= ns,
		.worst.start_ns	= from_ns,
		.worst.tid	= wait->key.tid,
	};
	memcpy(stat->worst.comm, wait->key.thread, sizeof(stat->worst.comm));
	lock_stat__set_parts(stat, part_ns);
}
