/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * The log of single events, which takes the place of the table.  A BPF ring buffer has
 * a spinlock, whose own contention_end would deadlock on it.  So each CPU appends to its
 * own part of an array, in the buffer of the current generation, as it would add to cells.
 */
#ifndef UTIL_BPF_SKEL_PROFILE_LOG_BPF_H
#define UTIL_BPF_SKEL_PROFILE_LOG_BPF_H

#include "event.bpf.h"
#include "key.bpf.h"
#include "task.bpf.h"

/* A struct profile_record with its variable part */
struct profile_log_entry {
	struct profile_record	head;
	struct profile_words	key;
	__u64			part_ns[PROFILE_CELL_PARTS];
};

PROFILE_ARRAY(profile_log_ends, struct profile_log_end);
PROFILE_ARRAY(profile_log, struct profile_log_entry);

__noinline int profile_log__add(const struct profile_words *key, __u32 generation,
				const struct profile_event *event)
{
	__u32 part = bpf_get_smp_processor_id() * 2 + (generation & 1);
	struct profile_log_entry *entry;
	struct profile_log_end *end;
	__u64 nr;

	if (!profile_config.nr_records || !key || !event)
		return 0;
	end = profile_at(&profile_log_ends, part);
	if (!end)
		return 0;

	/* Programs interrupt each other.  What goes past the end is counted as lost. */
	nr = __sync_fetch_and_add(&end->nr, 1);
	if (nr >= profile_config.nr_records)
		return 0;
	entry = profile_at(&profile_log, part * profile_config.nr_records + nr);
	if (!entry)
		return 0;

	entry->head.start_ns = event->start_ns;
	entry->head.ns = event->ns;
	entry->head.how = event->how;
	if (event->tid | event->comm[0])
		entry->head.tid = event->tid;
	else
		entry->head.tid = profile_task__tid(bpf_get_current_task_btf());
	profile_words__copy(&entry->key, key);
#pragma unroll
	for (int i = 0; i < PROFILE_CELL_PARTS; i++)
		entry->part_ns[i] = event->part_ns[i];
	return 0;
}

#endif /* UTIL_BPF_SKEL_PROFILE_LOG_BPF_H */
