// SPDX-License-Identifier: GPL-2.0
/* Start, switch and read the table of bpf_skel/profile/table.bpf.h. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include "util/bpf_skel/profile/hist.h"
#include "util/profile/source/bpf/internal.h"
#include "util/profile/source/clock.h"

/* One of the table's two buffers: where it starts in each map, and how much is in use */
struct buffer {
	const struct profile_config	*config;
	struct profile_buffer		*state;
	u32				first_row;
	u32				first_cell;
	u32				nr_rows;
	u32				nr_hot;
};

static struct profile_row_key *row_at(struct profile_bpf *bpf, u32 index)
{
	return bpf->rows + index * PROFILE_ROW_SIZE(bpf->sizes.key_words);
}

static struct profile_cell *cell_at(struct profile_bpf *bpf, u32 index)
{
	return bpf->cells + index * PROFILE_CELL_SIZE(bpf->sizes.parts);
}

/* The number of hot cells, at the start of each CPU's, that belong to "(other)" */
static u32 other_hot(struct profile_bpf *bpf)
{
	return PROFILE_OTHER_ROWS * bpf->sizes.contexts;
}

static struct buffer buffer_of(struct profile_bpf *bpf, u32 generation)
{
	const struct profile_config *config = bpf->setup.config;
	u32 nr = generation & config->buffer_mask;
	struct profile_buffer *state = &bpf->buffers[nr];

	return (struct buffer) {
		.config		= config,
		.state		= state,
		.first_row	= nr * config->nr_rows,
		.first_cell	= nr * config->nr_cells,
		.nr_rows	= min(READ_ONCE(state->nr_rows) + PROFILE_OTHER_ROWS,
				      config->nr_rows),
		.nr_hot		= min(READ_ONCE(state->nr_hot) + other_hot(bpf), config->nr_hot),
	};
}

static u32 hot_cell(const struct buffer *buffer, unsigned int cpu, u32 hot)
{
	return buffer->first_cell + buffer->config->nr_rows + cpu * buffer->config->nr_hot + hot;
}

static bool is_empty(const struct profile_cell *cell)
{
	return !cell->count && !cell->total_ns && !cell->pending && !cell->inverted_min_ns;
}

static int await_grace(struct profile_bpf *bpf)
{
	int ret = bpf->setup.expects_stall ? profile_grace__try_wait(&bpf->grace) :
					     profile_grace__wait(&bpf->grace);

	bpf->stalled = ret > 0;
	return min(ret, 0);
}

bool profile_bpf__stalled(struct profile_bpf *bpf)
{
	return bpf->stalled;
}

int profile_bpf__note_stall(struct profile_bpf *bpf, struct profile *profile)
{
	if (!bpf->stalled)
		return 0;
	return profile__note(profile,
			     "An RCU grace period did not end in %d s, so a CPU may be stalled; see dmesg. %s",
			     PROFILE_STALL_SECONDS,
			     bpf->attached ? "Events still in progress on a CPU are missing." :
					     "Nothing was traced, as attaching could have hung.");
}

int profile_table__attach(struct profile_bpf *bpf, u64 *now_ns)
{
	int err = 0;

	/* tracepoint_add_func() waits for the grace period that the last detach has begun. */
	if (bpf->setup.expects_stall && !bpf->setup.never_attach)
		err = await_grace(bpf);
	if (!err && !bpf->stalled && !bpf->setup.never_attach) {
		err = profile_bpf__attach_skeleton(bpf->setup.skeleton);
		bpf->attached = !err;
	}

	*now_ns = profile_clock__now();
	WRITE_ONCE(bpf->setup.control->start_ns, *now_ns);
	WRITE_ONCE(bpf->setup.control->enabled, bpf->attached);
	return err;
}

int profile_table__cut(struct profile_bpf *bpf, bool last, u64 *now_ns)
{
	struct profile_control *control = bpf->setup.control;

	bpf->ended = control->generation;
	if (last)
		WRITE_ONCE(control->enabled, 0);
	else
		WRITE_ONCE(control->generation, (bpf->ended + 1) & INT_MAX);

	*now_ns = profile_clock__now();
	if (last)
		WRITE_ONCE(control->stop_ns, *now_ns);

	return bpf->attached ? await_grace(bpf) : 0;
}

static void add_hist(struct profile_bpf *bpf, const struct buffer *buffer, u32 index, u64 *hist)
{
	const u32 last = PROFILE_CELL_BUCKETS - 1;
	u32 longest = profile_hist__bucket(cell_at(bpf, index)->max_ns);

	for (u32 i = 0; i < last; i++)
		hist[i] += bpf->hists[index].bucket[i];
	/* Events beyond the BPF histogram's last bucket count as being as long as the longest. */
	hist[max(last, longest)] += bpf->hists[index].bucket[last];

	for (u32 i = 0; i < min_t(u32, buffer->state->nr_wraps, PROFILE_MAX_WRAPS); i++) {
		if (buffer->state->wraps[i][0] == index)
			hist[buffer->state->wraps[i][1]] += 1ULL << 32;
	}
}

static void add_cell(struct profile_bpf *bpf, const struct buffer *buffer, u32 index,
		     struct profile_bpf_row *row)
{
	const struct profile_cell *cell = cell_at(bpf, index);
	struct profile_stat *stat = &row->stat;

	if (is_empty(cell))
		return;

	stat->count += cell->count;
	stat->total_ns += cell->total_ns;
	stat->pending += cell->pending;
	stat->shares += cell->shares;
	if (cell->inverted_open_ns)
		stat->age_ns = max(stat->age_ns, profile_bpf__age(bpf, ~cell->inverted_open_ns));
	for (u32 i = 0; i < bpf->sizes.parts; i++)
		row->part_ns[i] += cell->part_ns[i];

	stat->min_ns = min_t(u64, stat->min_ns, ~cell->inverted_min_ns);
	if (cell->max_ns > stat->max_ns) {
		stat->max_ns = cell->max_ns;
		stat->worst.start_ns = cell->worst_start_ns;
		stat->worst.tid = cell->worst_tid;
		memcpy(stat->worst.comm, cell->worst_comm, sizeof(stat->worst.comm) - 1);
	}

	if (row->hist && (cell->count || cell->shares))
		add_hist(bpf, buffer, index, row->hist);
}

/* Read row @nr: its shared cell if @hot is negative, else the hot cell @hot of every CPU. */
static bool read_row(struct profile_bpf *bpf, const struct buffer *buffer, u32 nr, int hot,
		     struct profile_bpf_row *row)
{
	*row = (struct profile_bpf_row) {
		.key		= nr < PROFILE_OTHER_ROWS ? NULL :
				  row_at(bpf, buffer->first_row + nr)->key,
		.second		= nr == 1,
		.stat.min_ns	= ~0ULL,
		.part_ns	= bpf->part_ns,
		.hist		= row->hist,
		.nr_buckets	= row->hist ? PROFILE_HIST_BUCKETS : 0,
	};
	memset(row->part_ns, 0, bpf->sizes.parts * sizeof(*row->part_ns));
	if (row->hist)
		memset(row->hist, 0, PROFILE_HIST_BUCKETS * sizeof(*row->hist));

	if (hot < 0)
		add_cell(bpf, buffer, buffer->first_cell + nr, row);
	for (unsigned int cpu = 0; hot >= 0 && cpu < bpf->nr_cpus; cpu++)
		add_cell(bpf, buffer, hot_cell(buffer, cpu, hot), row);

	if (row->stat.min_ns == ~0ULL)
		row->stat.min_ns = 0;
	return row->stat.count || row->stat.total_ns || row->stat.pending;
}

int profile_bpf__drain(struct profile_bpf *bpf, int (*fn)(struct profile_bpf_row *row, void *arg),
		       void *arg)
{
	struct buffer buffer = buffer_of(bpf, bpf->ended);
	u64 hist[PROFILE_HIST_BUCKETS];
	struct profile_bpf_row row = { .hist = bpf->hists ? hist : NULL };
	int err = 0;

	if (bpf->log)
		return profile_log__drain(bpf, fn, arg);

	for (u32 nr = 0; nr < buffer.nr_rows && !err; nr++) {
		if (read_row(bpf, &buffer, nr, -1, &row))
			err = fn(&row, arg);
	}
	for (u32 hot = 0; hot < buffer.nr_hot && !err; hot++) {
		u32 nr = hot < other_hot(bpf) ? hot % PROFILE_OTHER_ROWS :
						buffer.state->hot_row[hot];

		if (read_row(bpf, &buffer, nr, hot, &row))
			err = fn(&row, arg);
	}
	return err;
}

/* The number of events in @buffer.  If @clear, it is emptied, cell by used cell. */
static u64 sweep(struct profile_bpf *bpf, const struct buffer *buffer, bool clear)
{
	u64 count = 0;

	for (u32 i = 0; i < buffer->nr_rows + bpf->nr_cpus * buffer->nr_hot; i++) {
		u32 hot = i - buffer->nr_rows;
		u32 index = i < buffer->nr_rows ? buffer->first_cell + i :
			    hot_cell(buffer, hot / buffer->nr_hot, hot % buffer->nr_hot);

		count += READ_ONCE(cell_at(bpf, index)->count);
		if (!clear || is_empty(cell_at(bpf, index)))
			continue;

		memset(cell_at(bpf, index), 0, PROFILE_CELL_SIZE(bpf->sizes.parts));
		if (bpf->hists)
			memset(&bpf->hists[index], 0, sizeof(*bpf->hists));
	}
	return count;
}

void profile_table__recycle(struct profile_bpf *bpf)
{
	struct buffer buffer = buffer_of(bpf, bpf->ended);
	size_t nr_index = buffer.config->nr_index;

	bpf->drained += sweep(bpf, &buffer, true);
	memset(row_at(bpf, buffer.first_row), 0,
	       buffer.nr_rows * PROFILE_ROW_SIZE(bpf->sizes.key_words));
	memset(&bpf->index[(bpf->ended & buffer.config->buffer_mask) * nr_index], 0,
	       nr_index * sizeof(*bpf->index));
	memset(buffer.state, 0, sizeof(*buffer.state));
}

u64 profile_bpf__count(struct profile_bpf *bpf)
{
	struct buffer buffer = buffer_of(bpf, bpf->setup.control->generation);

	return bpf->drained + sweep(bpf, &buffer, false);
}

const void *profile_bpf__open_key(struct profile_bpf *bpf, u32 nr)
{
	struct buffer buffer = buffer_of(bpf, bpf->setup.control->generation);

	nr += PROFILE_OTHER_ROWS;
	return nr < buffer.nr_rows ? row_at(bpf, buffer.first_row + nr)->key : NULL;
}

u64 profile_bpf__take_lost(struct profile_bpf *bpf, unsigned int reason)
{
	u64 taken = bpf->lost_taken[reason];
	u64 total = 0;

	for (unsigned int cpu = 0; cpu < bpf->nr_cpus; cpu++) {
		u64 *counts = bpf->losses + cpu * PROFILE_LOST_SIZE(bpf->sizes.lost_reasons);

		total += READ_ONCE(counts[reason]);
	}

	bpf->lost_taken[reason] = total;
	return total - taken;
}
