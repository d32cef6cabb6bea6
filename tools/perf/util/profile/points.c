// SPDX-License-Identifier: GPL-2.0
/* Keeps the rows of each interval for a timeline, in bounded memory. */
#include <stdlib.h>
#include <linux/kernel.h>
#include "util/profile/array.h"
#include "util/profile/points.h"

#define COMPARE(a, b)	(((a) > (b)) - ((a) < (b)))
#define LOG_POINTS	100
/* Pieces are folded down to this many, so that the next ones have room. */
#define KEPT_PIECES	(PROFILE_MAX_PIECES / 4 * 3)

struct merge {
	struct profile		*to;
	const struct profile	*from;
	profile_import_fn	import;
	unsigned int		flags;
};

static void join_points(struct profile_point *to, const struct profile_point *from)
{
	to->start_ns = min(to->start_ns, from->start_ns);
	to->duration_ns += from->duration_ns;
	to->intervals += from->intervals;
}

/* Returns the number for profile_piece.interval.  A full timeline joins its points in pairs. */
static u32 add_point(struct profile_points *points, const struct profile_point *point)
{
	struct profile_point *at = points->at;

	if (points->nr && at[points->nr - 1].intervals < points->intervals) {
		join_points(&at[points->nr - 1], point);
	} else {
		if (points->nr == PROFILE_MAX_POINTS) {
			points->nr /= 2;
			points->intervals *= 2;
			for (size_t i = 0; i < points->nr; i++) {
				at[i] = at[2 * i];
				join_points(&at[i], &at[2 * i + 1]);
			}
		}
		at[points->nr++] = *point;
	}
	return (points->nr - 1) * points->intervals;
}

/* Two stretches of time become their weighted mean. */
static void join_pieces(struct profile_piece *to, const struct profile_piece *from)
{
	to->total_ns += from->total_ns;
	if (from->from_ns && to->total_ns) {
		double weight = (double)from->total_ns / to->total_ns;

		to->from_ns += (s64)(weight * ((double)from->from_ns - to->from_ns));
		to->to_ns += (s64)(weight * ((double)from->to_ns - to->to_ns));
	}
	to->count += from->count;
	to->shares += from->shares;
	to->max_ns = max(to->max_ns, from->max_ns);
}

static int by_row(const void *left, const void *right)
{
	const struct profile_piece *a = left, *b = right;

	return COMPARE(a->interval, b->interval) ?:
	       COMPARE((uintptr_t)a->row, (uintptr_t)b->row) ?: COMPARE(!a->from_ns, !b->from_ns);
}

static int heaviest_first(const void *left, const void *right)
{
	const struct profile_piece *a = left, *b = right;

	return COMPARE(a->interval, b->interval) ?: COMPARE(b->total_ns, a->total_ns);
}

/* Leave each point at most two pieces of a row: the time within the point, and that before it. */
static void join_equal_pieces(struct profile_points *points)
{
	struct profile_piece *pieces = points->pieces;
	size_t nr = 0;

	for (size_t i = 0; i < points->nr_pieces; i++) {
		unsigned int index = profile_points__index(points, &pieces[i]);

		pieces[i].interval = index * points->intervals;
		if (pieces[i].from_ns >= points->at[index].start_ns)
			pieces[i].from_ns = 0;
	}
	qsort(pieces, points->nr_pieces, sizeof(*pieces), by_row);
	for (size_t i = 0; i < points->nr_pieces; i++) {
		if (nr && !by_row(&pieces[nr - 1], &pieces[i]))
			join_pieces(&pieces[nr - 1], &pieces[i]);
		else
			pieces[nr++] = pieces[i];
	}
	points->nr_pieces = nr;
}

/* How many pieces each point may keep.  Points that have fewer leave room for the others. */
static size_t find_quota(const struct profile_points *points)
{
	size_t nr[PROFILE_MAX_POINTS] = {};

	for (size_t i = 0; i < points->nr_pieces; i++)
		nr[profile_points__index(points, &points->pieces[i])]++;
	for (size_t quota = KEPT_PIECES; ; quota -= quota / 16) {
		size_t kept = 0;

		for (unsigned int i = 0; i < points->nr; i++)
			kept += min(nr[i], quota);
		if (kept <= KEPT_PIECES)
			return quota;
	}
}

/* The lightest pieces of each point lose their rows, and are joined. */
static void fold_pieces(struct profile_points *points)
{
	struct profile_piece *pieces = points->pieces;
	size_t quota = find_quota(points);

	qsort(pieces, points->nr_pieces, sizeof(*pieces), heaviest_first);
	for (size_t i = quota; i < points->nr_pieces; i++) {
		if (pieces[i].interval == pieces[i - quota].interval)
			pieces[i].row = NULL;
	}
	join_equal_pieces(points);
}

static int add_piece(struct profile_points *points, const struct profile_piece *piece)
{
	struct profile_piece *added;

	if (points->nr_pieces == PROFILE_MAX_PIECES) {
		join_equal_pieces(points);
		if (points->nr_pieces > KEPT_PIECES)
			fold_pieces(points);
	}
	added = profile_array__add(points->pieces, points->nr_pieces);
	if (!added)
		return profile__no_memory();
	*added = *piece;
	return 0;
}

/*
 * @nr events of @ns each ended at @end_ns.  Move their time before @start_ns, where the
 * interval began, from @rest to a piece of its own.
 */
static int split_early(struct profile_points *points, struct profile_piece *rest, u64 start_ns,
		       u64 end_ns, u64 ns, u64 nr)
{
	struct profile_piece early = {
		.row		= rest->row,
		.interval	= rest->interval,
		.max_ns		= ns,
		.from_ns	= end_ns - ns,
		.to_ns		= min(end_ns, start_ns),
	};

	if (!nr || ns >= end_ns || early.from_ns >= early.to_ns)
		return 0;
	early.total_ns = min(rest->total_ns, (early.to_ns - early.from_ns) * nr);
	rest->total_ns -= early.total_ns;
	return add_piece(points, &early);
}

/* The events of bucket @i but for the longest of @row: their number, and their likely *@ns. */
static u64 bucket_events(const struct profile_row *row, size_t i, double *ns)
{
	const struct profile_hist_bucket *bucket = &row->hist.buckets[i];

	*ns = profile_hist__start(bucket->index) / 2.0 + profile_hist__end(bucket->index) / 2.0;
	return bucket->count - (i + 1 == row->hist.nr);
}

/*
 * An event counts in the interval in which it ends, and only the longest of a row has a known
 * start.  Others that fill half an interval are taken to end with it, as waiters of one lock do.
 */
static int split_long_events(const struct merge *merge, const struct profile_row *row,
			     const struct profile_point *point, struct profile_piece *rest)
{
	u64 began_ns = profile__worst_time(merge->from, row), max_ns = row->stat.max_ns;
	u64 timed_ns = profile_stat__timed_ns(merge->from->schema, &row->stat);
	struct profile_points *points = &merge->to->points;
	double ns, likely_ns = 0;
	int err;

	if (!began_ns)
		return 0;
	err = split_early(points, rest, point->start_ns, began_ns + max_ns, max_ns, 1);
	if (!profile_row__has_hist(row) || timed_ns <= max_ns)
		return err;

	/* A bucket is an eighth wide, which may be many intervals.  The total corrects that. */
	for (size_t i = 0; i < row->hist.nr; i++) {
		u64 nr = bucket_events(row, i, &ns);

		likely_ns += nr * ns;
	}
	for (size_t i = 0; !err && likely_ns && i < row->hist.nr; i++) {
		u64 nr = bucket_events(row, i, &ns);

		ns *= (timed_ns - max_ns) / likely_ns;
		if (2 * ns >= point->duration_ns)
			err = split_early(points, rest, point->start_ns, began_ns + max_ns,
					  ns < max_ns ? (u64)ns : max_ns, nr);
	}
	return err;
}

static int add_row(const struct merge *merge, const struct profile_row *row,
		   const struct profile_point *point, u32 interval)
{
	struct profile_piece piece = {
		.interval	= interval,
		.count		= row->stat.count,
		.shares		= row->stat.shares,
		.total_ns	= row->stat.total_ns,
		.max_ns		= row->stat.max_ns,
	};

	if (!piece.count && !piece.total_ns)
		return 0;
	piece.row = merge->import(merge->to, row, merge->flags);
	if (!piece.row)
		return profile__no_memory();
	return split_long_events(merge, row, point, &piece) ?:
	       add_piece(&merge->to->points, &piece);
}

static int add_interval(const struct merge *merge)
{
	const struct profile *from = merge->from;
	const struct profile_point point = { from->facts.start_ns, from->facts.duration_ns, 1 };
	u32 interval = add_point(&merge->to->points, &point);
	int err = 0;

	for (size_t i = 0; !err && i < from->nr_rows; i++)
		err = add_row(merge, from->rows[i], &point, interval);
	return err;
}

/* A log is cut into intervals of equal length. */
static int add_log(const struct merge *merge)
{
	const struct profile *log = merge->from;
	u64 start_ns = log->facts.start_ns, step_ns = log->facts.duration_ns / LOG_POINTS + 1;
	struct profile_point steps[LOG_POINTS];
	u32 intervals[LOG_POINTS];
	int err = 0;

	for (unsigned int i = 0; i < LOG_POINTS; i++) {
		steps[i] = (struct profile_point){ start_ns + i * step_ns, step_ns, 1 };
		intervals[i] = add_point(&merge->to->points, &steps[i]);
	}
	for (size_t i = 0; !err && i < log->nr_rows; i++) {
		const struct profile_row *row = log->rows[i];
		u64 end_ns = profile__worst_time(log, row) + row->stat.total_ns;
		u64 step = min_t(u64, (max(end_ns, start_ns) - start_ns) / step_ns, LOG_POINTS - 1);

		err = add_row(merge, row, &steps[step], intervals[step]);
	}
	return err;
}

static int add_points(const struct merge *merge)
{
	const struct profile_points *from = &merge->from->points;
	struct profile_points *points = &merge->to->points;
	u32 intervals[PROFILE_MAX_POINTS];
	int err = 0;

	for (unsigned int i = 0; i < from->nr; i++)
		intervals[i] = add_point(points, &from->at[i]);
	for (size_t i = 0; !err && i < from->nr_pieces; i++) {
		struct profile_piece piece = from->pieces[i];

		piece.interval = intervals[profile_points__index(from, &piece)];
		if (piece.row) {
			piece.row = merge->import(merge->to, piece.row, merge->flags);
			if (!piece.row)
				return profile__no_memory();
		}
		err = add_piece(points, &piece);
	}
	return err;
}

int profile_points__merge(struct profile *to, const struct profile *from,
			  profile_import_fn import, unsigned int flags)
{
	const struct merge merge = { to, from, import, flags };
	struct profile_points *points = &to->points;

	points->wanted |= from->points.wanted;
	if (!points->wanted || to->log || !(from->points.nr || from->log || from->facts.interval))
		return 0;
	if (!points->at) {
		points->at = calloc(PROFILE_MAX_POINTS, sizeof(*points->at));
		if (!points->at)
			return profile__no_memory();
		points->intervals = 1;
	}
	if (from->points.nr)
		return add_points(&merge);
	return from->log ? add_log(&merge) : add_interval(&merge);
}
