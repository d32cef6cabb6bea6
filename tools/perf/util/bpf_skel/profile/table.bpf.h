/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * The table of rows.  A key is written once and only read from then on.  A
 * row's counters are in cells.  A new row has one cell that all CPUs share, with
 * atomics.  A row with many events is hot: it gets a cell on each CPU, so that
 * the common path writes nothing that another CPU writes.
 *
 * With intervals there are two buffers.  User space increments the generation,
 * which selects the other one, waits for an RCU grace period, and then has the
 * first to itself.
 */
#ifndef UTIL_BPF_SKEL_PROFILE_TABLE_BPF_H
#define UTIL_BPF_SKEL_PROFILE_TABLE_BPF_H

#include "hist.h"
#include "task.bpf.h"
#include "log.bpf.h"

#define PROFILE_PROBES		24
#define PROFILE_RETRIES		16
#define PROFILE_OTHER_HOT	(PROFILE_OTHER_ROWS * PROFILE_CONTEXTS)
/* In a cell's number: it is this CPU's cell of a hot row. */
#define PROFILE_CELL_HOT	(1U << 30)

/* The last lookup of one program on one CPU, for profile_table__find_again() */
struct profile_last {
	__u32			cell;		/* 0 unless it is a hot one */
	__u32			generation;
	struct profile_words	key;
};

PROFILE_ARRAY(profile_buffers, struct profile_buffer);
PROFILE_ARRAY(profile_index, __u64);
PROFILE_ARRAY(profile_rows, char[PROFILE_ROW_SIZE(PROFILE_KEY_WORDS)]);
PROFILE_ARRAY(profile_cells, char[PROFILE_CELL_SIZE(PROFILE_CELL_PARTS)]);
PROFILE_ARRAY(profile_hists, struct profile_cell_hist);
PROFILE_ARRAY(profile_losses, char[PROFILE_LOST_SIZE(PROFILE_LOST_REASONS)]);

/* Count an event that could not be timed; the reasons are the command's own. */
static __always_inline void profile_lose(__u32 reason)
{
	__u64 *lost = profile_at(&profile_losses, bpf_get_smp_processor_id());

	if (lost && reason < PROFILE_LOST_REASONS)
		__sync_fetch_and_add(&lost[reason], 1);
}

/* Read it once for each event, and pass it to the functions below. */
static __always_inline __u32 profile_generation(void)
{
	return profile_config.buffer_mask ? PEEK(profile_control.generation) : 0;
}

/* Nothing writes to the index of a full table, so it costs no more than an empty one. */
static __always_inline bool profile_table__is_full(__u32 buffer)
{
	struct profile_buffer *state = profile_at(&profile_buffers, buffer);

	return !state || state->nr_rows + PROFILE_OTHER_ROWS >= profile_config.nr_rows;
}

/* Make a row for @key and publish it at @entry.  Returns the row, or 0 if there is no room. */
static __always_inline __u32 profile_table__insert(const struct profile_words *key, __u32 buffer,
						   __u64 *entry, __u64 tag)
{
	struct profile_buffer *state = profile_at(&profile_buffers, buffer);
	struct profile_row_key *row;
	__u32 nr;

	if (!state || profile_table__is_full(buffer))
		return 0;

	nr = __sync_fetch_and_add(&state->nr_rows, 1) + PROFILE_OTHER_ROWS;
	if (nr >= profile_config.nr_rows)
		return 0;

	row = profile_at(&profile_rows, buffer * profile_config.nr_rows + nr);
	if (!row)
		return 0;

	profile_words__copy((void *)row->key, key);

	/* If another CPU was first, this row serves once; user space adds equal rows up. */
	__sync_val_compare_and_swap(entry, 0, tag | nr);
	return nr;
}

/* Make row @nr hot, if it has had enough events and there are hot cells left. */
static __always_inline void profile_table__promote(struct profile_row_key *row, __u32 buffer,
						   __u32 nr)
{
	struct profile_cell *cell = profile_at(&profile_cells,
					       buffer * profile_config.nr_cells + nr);
	struct profile_buffer *state = profile_at(&profile_buffers, buffer);
	__u64 hot;

	if (!cell || !state || state->nr_hot + PROFILE_OTHER_HOT >= profile_config.nr_hot ||
	    cell->count < (state->nr_hot < profile_config.nr_hot / 2 ? PROFILE_WARM_COUNT :
								       PROFILE_HOT_COUNT))
		return;

	hot = __sync_fetch_and_add(&state->nr_hot, 1) + PROFILE_OTHER_HOT;
	barrier_var(hot);
	if (hot >= profile_config.nr_hot)
		return;

	state->hot_row[hot] = nr;
	row->hot = hot;
}

/* Row @nr, if it has @key. */
static __always_inline struct profile_row_key *profile_table__row(const struct profile_words *key,
								  __u32 buffer, __u32 nr)
{
	struct profile_row_key *row = profile_at(&profile_rows,
						 buffer * profile_config.nr_rows + nr);

	return row && profile_words__equal((void *)row->key, key) ? row : NULL;
}

/* An entry of the index is the upper 32 bits of a key's hash, and then its row. */
static __always_inline __u64 *profile_table__entry(__u32 buffer, __u64 hash)
{
	return profile_at(&profile_index, buffer * profile_config.nr_index +
					  (hash & (profile_config.nr_index - 1)));
}

/* The cell of "(other)" for @context. */
static __always_inline __u32 profile_table__other(__u32 context)
{
	__u32 other = context / PROFILE_SECOND;

	context %= PROFILE_SECOND;
	return context == PROFILE_NO_CONTEXT ? other :
	       PROFILE_CELL_HOT | (context * PROFILE_OTHER_ROWS + other);
}

__noinline __u32 profile_table__search(const struct profile_words *key, __u64 hash, __u32 buffer,
				       __u32 context)
{
	struct profile_row_key *row;
	__u64 *entry = NULL;
	__u64 found = 0;
	__u32 hot;

	if (!key)
		return 0;

	for (int i = 0; i < PROFILE_PROBES; i++) {
		entry = profile_table__entry(buffer, hash + i);
		if (!entry)
			return 0;

		found = PEEK(*entry);
		if (!found || !((found ^ hash) >> 32))
			break;
	}

	if (!found)
		return profile_table__insert(key, buffer, entry, hash >> 32 << 32) ?:
		       profile_table__other(context);

	/* Another key with the same hash has got there first. */
	row = profile_table__row(key, buffer, found);
	if (!row)
		return profile_table__other(context);
	if (context % PROFILE_SECOND == PROFILE_NO_CONTEXT)
		return found;

	hot = PEEK(row->hot);
	if (hot)
		return PROFILE_CELL_HOT | hot;

	profile_table__promote(row, buffer, found);
	return found;
}

/*
 * The cell for @key, or that of "(other)".  It is good, on any CPU, until the
 * generation changes.  @context is that of the program that will add to it.  All
 * events of one key must come from one context, as a hot cell is written without
 * atomics; other programs pass PROFILE_NO_CONTEXT.
 */
static __always_inline __u32 profile_table__find(const struct profile_words *key, __u32 generation,
						 __u32 context)
{
	__u64 hash = profile_words__hash(key);
	__u32 buffer = generation & 1;
	__u64 *entry = profile_table__entry(buffer, hash);
	__u64 found = entry ? PEEK(*entry) : 0;

	if (!found) {
		if (profile_table__is_full(buffer))
			return profile_table__other(context);
	} else if (!((found ^ hash) >> 32) && context % PROFILE_SECOND != PROFILE_NO_CONTEXT) {
		struct profile_row_key *row = profile_table__row(key, buffer, found);
		__u32 hot = row ? PEEK(row->hot) : 0;

		if (hot)
			return PROFILE_CELL_HOT | hot;
	}
	return profile_table__search(key, hash, buffer, context);
}

/* The same, at less cost if @key is that of @last: a hot cell stays its key's for a generation. */
static __always_inline __u32 profile_table__find_again(struct profile_last *last,
						       const struct profile_words *key,
						       __u32 generation, __u32 context)
{
	__u32 cell = last->cell;

	if (cell && last->generation == generation && profile_words__equal(&last->key, key))
		return cell;

	cell = profile_table__find(key, generation, context);
	if (cell & PROFILE_CELL_HOT) {
		last->cell = cell;
		last->generation = generation;
		profile_words__copy(&last->key, key);
	}
	return cell;
}

static __always_inline void profile_cell__set_worst(struct profile_cell *cell,
						    const struct profile_event *event)
{
	struct task_struct *task = bpf_get_current_task_btf();

	cell->worst_start_ns = event->start_ns;
	if (event->tid | event->comm[0]) {
		cell->worst_tid = event->tid;
		cell->worst_comm[0] = event->comm[0];
		cell->worst_comm[1] = event->comm[1];
	} else {
		cell->worst_tid = profile_task__tid(task);
		profile_task__comm(task, cell->worst_comm);
	}
}

/* Raise *@word to @value, and tell whether it was lower. */
static __always_inline bool profile_raise(__u64 *word, __u64 value)
{
	__u64 seen = PEEK(*word);

	/* An attempt fails only if another CPU has raised the word in these few cycles. */
	for (int i = 0; i < PROFILE_RETRIES && seen < value; i++) {
		__u64 old = __sync_val_compare_and_swap(word, seen, value);

		if (old == seen)
			return true;
		seen = old;
	}
	return false;
}

/* @event is, or was a moment ago, the shortest or the longest of its cell. */
__noinline int profile_table__add_limit(__u32 index, const struct profile_event *event)
{
	struct profile_cell *cell = profile_at(&profile_cells, index);

	if (!cell || !event)
		return 0;

	profile_raise(&cell->inverted_min_ns, ~event->ns);
	if (!profile_raise(&cell->max_ns, event->ns))
		return 0;

	profile_cell__set_worst(cell, event);
	/* A longer event came in between, and we may have written over its details. */
	if (__sync_val_compare_and_swap(&cell->max_ns, 0, 0) != event->ns)
		cell->worst_start_ns = 0;
	return 0;
}

/* A 32-bit bucket has overflowed; user space will add 2^32 to it. */
__noinline int profile_table__add_wrap(__u32 index, __u32 bucket)
{
	struct profile_buffer *state = profile_at(&profile_buffers,
						  index >= profile_config.nr_cells);
	__u64 wrap;

	if (!state)
		return 0;

	wrap = __sync_fetch_and_add(&state->nr_wraps, 1) % PROFILE_MAX_WRAPS;
	state->wraps[wrap][0] = index;
	state->wraps[wrap][1] = bucket;
	return 0;
}

static __always_inline void profile_table__add_bucket(__u32 index, __u64 ns, bool shared)
{
	struct profile_cell_hist *hist = profile_at(&profile_hists, index);
	__u64 bucket = profile_hist__bucket(ns);

	if (!hist)
		return;

	barrier_var(bucket);
	if (bucket >= PROFILE_CELL_BUCKETS)
		bucket = PROFILE_CELL_BUCKETS - 1;

	if (!(shared ? __sync_fetch_and_add(&hist->bucket[bucket], 1) + 1 : ++hist->bucket[bucket]))
		profile_table__add_wrap(index, bucket);
}

static __always_inline void profile_add(__u64 *word, __u64 value, bool shared)
{
	if (!shared)
		*word += value;
	else if (value)
		__sync_fetch_and_add(word, value);
}

static __always_inline void profile_cell__add(__u32 index, const struct profile_event *event,
					      bool shared)
{
	struct profile_cell *cell = profile_at(&profile_cells, index);

	if (!cell)
		return;

	profile_add(&cell->total_ns, event->ns, shared);
#pragma unroll
	for (int i = 0; i < PROFILE_CELL_PARTS; i++)
		profile_add(&cell->part_ns[i], event->part_ns[i], shared);

	if (event->how & PROFILE_OPEN)
		profile_add(&cell->pending, 1, shared);
	/* Only programs without a context look for open events. */
	if (shared && event->how == PROFILE_OPEN && event->start_ns)
		profile_raise(&cell->inverted_open_ns, ~event->start_ns);
	if (!(event->how & PROFILE_TIMED))
		return;

	if (event->ns > cell->max_ns || ~event->ns > cell->inverted_min_ns)
		profile_table__add_limit(index, event);
	if (event->how & PROFILE_COUNTED)
		profile_add(&cell->count, 1, shared);
	else
		profile_add(&cell->shares, 1, shared);
	if (profile_config.has_hist)
		profile_table__add_bucket(index, event->ns, shared);
}

__noinline int profile_table__add_shared(__u32 index, const struct profile_event *event)
{
	if (event)
		profile_cell__add(index, event, true);
	return 0;
}

/* Add @event to a cell that profile_table__find() returned in @generation. */
static __always_inline void profile_table__add(__u32 nr, __u32 generation,
					       const struct profile_event *event)
{
	__u32 index = (generation & 1) * profile_config.nr_cells;

	if (nr & PROFILE_CELL_HOT) {
		index += profile_config.nr_rows +
			 bpf_get_smp_processor_id() * profile_config.nr_hot;
		profile_cell__add(index + (nr & ~PROFILE_CELL_HOT), event, false);
	} else {
		profile_table__add_shared(index + nr, event);
	}
}

/* Find the cell of @key and add @event to it, or log both. */
static __always_inline void profile_table__record(const struct profile_words *key, __u32 generation,
						  __u32 context, const struct profile_event *event)
{
	if (profile_config.nr_records)
		profile_log__add(key, generation, event);
	else
		profile_table__add(profile_table__find(key, generation, context), generation,
				   event);
}

#endif /* UTIL_BPF_SKEL_PROFILE_TABLE_BPF_H */
