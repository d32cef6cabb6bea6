// SPDX-License-Identifier: GPL-2.0
/* Name the keys of recorded waits.  Most keys recur, so their names are remembered. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "util/lock/data.h"
#include "util/lock/work.h"
#include "util/profile/source/usyms.h"

#define NR_MEMOS	4096

struct lock_memo {
	struct lock_key		key;
	struct profile		*table;		/* NULL if the memo is empty */
	bool			selected;
	union profile_value	values[LOCK_NR_MEMBERS];
};

struct saved_stack {
	unsigned int	nr;
	u64		ips[];
};

static u64 hash_words(u64 hash, const u64 *words, size_t nr)
{
	for (size_t i = 0; i < nr; i++)
		hash = profile_mix(hash, words[i]);
	return hash;
}

static struct lock_data *data_of(struct lock_rows *rows)
{
	return container_of(rows, struct lock_data, rows);
}

int lock_data__save_stack(struct lock_data *lock, const u64 *ips, unsigned int nr, __u64 *id)
{
	struct saved_stack *stack;

	*id = nr ? hash_words(nr, ips, nr) | 1 : 0;
	if (!nr)
		return 0;

	/* Another stack may have the same hash, and a file can be made so that it has. */
	for (; hashmap__find(&lock->stacks, *id, &stack); *id += 2) {
		if (stack->nr == nr && !memcmp(stack->ips, ips, nr * sizeof(*ips)))
			return 0;
	}

	stack = idmap__findnew(&lock->stacks, *id, sizeof(*stack) + nr * sizeof(*ips));
	if (!stack)
		return lock_out_of_memory();

	stack->nr = nr;
	memcpy(stack->ips, ips, nr * sizeof(*ips));
	return 0;
}

static unsigned int find_stack(struct lock_rows *rows, u64 id, const u64 **ips)
{
	struct saved_stack *stack;

	*ips = NULL;
	if (!hashmap__find(&data_of(rows)->stacks, id, &stack))
		return 0;

	*ips = stack->ips;
	return stack->nr;
}

static const struct profile_stack *name_ustack(struct lock_rows *rows, struct profile *profile,
					       s32 pid, u64 id)
{
	const u64 *ips;
	unsigned int nr = find_stack(rows, id, &ips);

	return usyms__stack(data_reader__usyms(data_of(rows)->replay), profile, pid, ips, nr,
			    rows->opts->other_depth);
}

/* The key holds the session's own copy of the path. */
static void name_cgroup(struct lock_rows *rows __maybe_unused, u64 id, char *buf, size_t size)
{
	scnprintf(buf, size, "%s", id ? (const char *)(uintptr_t)id : PROFILE_UNKNOWN);
}

static void name_work(struct lock_rows *rows, u64 word, char *buf, size_t size)
{
	lock_work_data__name(data_of(rows)->work, word, buf, size);
}

int lock_data__init_rows(struct lock_data *lock)
{
	lock->memos = calloc(NR_MEMOS, sizeof(*lock->memos));
	if (!lock->memos)
		return lock_out_of_memory();

	lock->rows.stack = find_stack;
	lock->rows.ustack = name_ustack;
	lock->rows.cgroup = name_cgroup;
	lock->rows.work = name_work;
	return lock_rows__init(&lock->rows, lock->opts, data_reader__ksyms(lock->replay));
}

void lock_data__exit_rows(struct lock_data *lock)
{
	lock_rows__exit(&lock->rows);
	zfree(&lock->memos);
}

void lock_data__forget_names(struct lock_data *lock)
{
	for (int i = 0; i < NR_MEMOS; i++)
		lock->memos[i].table = NULL;
}

void lock_data__comm(struct lock_data *lock, s32 pid, s32 tid, __u64 *comm)
{
	const char *name = data_reader__comm(lock->replay, pid, tid);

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
	int err = 0;
	u64 hash;

	/* Every wait knows its thread, for the worst of its row. */
	if (!(lock->opts->keys & LOCK_KEY(THREAD))) {
		row.tid = 0;
		memset(row.thread, 0, sizeof(row.thread));
	}
	hash = hash_words(0, (const u64 *)&row, sizeof(struct lock_key) / sizeof(u64));

	nr = lock_rows__tables(&lock->rows, profile_run__profile(lock->run), key->flags, tables,
			       keys);
	for (unsigned int i = 0; i < nr && !err; i++) {
		struct lock_memo *memo = &lock->memos[(hash + i) % NR_MEMOS];

		if (memo->table != tables[i] || memcmp(&memo->key, &row, sizeof(row))) {
			int selected = lock_rows__name(&lock->rows, tables[i], keys[i], &row,
						       memo->values);

			if (selected < 0)
				return selected;
			memo->key = row;
			memo->table = tables[i];
			memo->selected = selected;
		}
		if (memo->selected)
			err = profile__add_event(tables[i], memo->values, stat);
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
