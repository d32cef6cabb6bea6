// SPDX-License-Identifier: GPL-2.0
/* Chooses and sorts the rows that a format prints, and computes their fields. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "util/profile/format/view.h"
#include "util/profile/log.h"

#define COMPARE(a, b)	(((a) > (b)) - ((a) < (b)))
#define ROWS_AHEAD	4
#define CACHE_LINE	64
#define SMALL_PART	0.01

struct sorter {
	const struct profile_view	*view;
	struct profile_fields		order;
};

struct ranked_row {
	u64				first;	/* its value of the first sort key */
	const struct profile_row	*row;
	const struct sorter		*sorter;
};

static u64 to_u64(double value)
{
	value = round(value);
	return value < 0x1p64 ? (u64)value : ~0ULL;
}

double profile_view__change(const struct profile_view *view, const struct profile_row *row)
{
	return row->stat.total_ns - (row->base ? row->base->stat.total_ns * view->base_scale : 0);
}

bool profile_view__is_small(const struct profile_view *view, const struct profile_row *row)
{
	return row->stat.total_ns <= SMALL_PART * view->profile->facts.sum.total_ns &&
	       (!row->base ||
		row->base->stat.total_ns <= SMALL_PART * view->base->facts.sum.total_ns);
}

bool profile_view__value(const struct profile_view *view, const struct profile_row *row,
			 const struct profile_field *field, u64 *value)
{
	static const unsigned int permille[] = { 500, 900, 990, 999 };
	const struct profile_stat *stat = &row->stat;
	u64 timed = stat->count + stat->shares;

	*value = 0;
	switch (field->metric) {
	case PROFILE_COUNT:
		*value = stat->count;
		return true;
	case PROFILE_TOTAL:
	case PROFILE_PERCENT:
		*value = stat->total_ns;
		return true;
	case PROFILE_MIN:
		*value = stat->min_ns;
		return true;
	case PROFILE_MAX:
		*value = stat->max_ns;
		return true;
	case PROFILE_AVG:
		if (timed)
			*value = profile_stat__timed_ns(view->schema, stat) / timed;
		return true;
	case PROFILE_P50:
	case PROFILE_P90:
	case PROFILE_P99:
	case PROFILE_P999:
		row = field->of_base ? row->base : row;
		if (!row)
			return false;
		if (profile_row__has_hist(row))
			*value = profile_row__quantile(row, permille[field->metric - PROFILE_P50]);
		return profile_row__has_hist(row);
	case PROFILE_PENDING:
	case PROFILE_STATE:
		*value = stat->pending;
		return true;
	case PROFILE_SHARES:
		*value = stat->shares;
		return true;
	case PROFILE_AGE:
		*value = stat->age_ns;
		return stat->age_ns;
	case PROFILE_DURATION:
		*value = profile_row__duration(row);
		return true;
	case PROFILE_PART:
		*value = stat->part_ns[field->part];
		return view->profile->facts.parts & (1U << field->part);
	case PROFILE_WORST_START:
		*value = stat->worst.start_ns;
		return stat->worst.start_ns || !stat->max_ns;
	case PROFILE_WORST_END:
		*value = stat->worst.start_ns ? stat->worst.start_ns + stat->max_ns : 0;
		return stat->worst.start_ns || !stat->max_ns;
	case PROFILE_WORST_TIME:
		*value = profile__worst_time(view->profile, row);
		return *value;
	case PROFILE_WORST_THREAD:
		*value = stat->worst.tid;
		return stat->worst.tid || stat->worst.comm[0];
	case PROFILE_BASE_COUNT:
		*value = row->base ? to_u64(row->base->stat.count * view->base_scale) : 0;
		return true;
	case PROFILE_BASE_TOTAL:
		*value = row->base ? to_u64(row->base->stat.total_ns * view->base_scale) : 0;
		return true;
	case PROFILE_CHANGE:
	case PROFILE_CHANGE_PERCENT:
		*value = to_u64(fabs(profile_view__change(view, row)));
		return true;
	case PROFILE_KEY_ORDER:
	default:
		return false;
	}
}

static int compare_values(const struct profile_member *member, union profile_value a,
			  union profile_value b)
{
	if (a.address == b.address)
		return 0;
	if (profile_member__is_text(member))
		return strcmp(a.text, b.text);
	if (member->type == PROFILE_NUMBER)
		return COMPARE(a.number, b.number);
	if (member->type != PROFILE_STACK)
		return COMPARE(a.address, b.address);

	for (unsigned int i = 0; i < a.stack->nr && i < b.stack->nr; i++) {
		if (a.stack->frames[i].name != b.stack->frames[i].name)
			return strcmp(a.stack->frames[i].name, b.stack->frames[i].name);
	}
	return COMPARE(a.stack->nr, b.stack->nr);
}

static int compare_keys(const struct profile_schema *schema, const struct profile_row *a,
			const struct profile_row *b)
{
	int order = 0;

	for (unsigned int i = 0; !order && i < schema->nr_members; i++)
		order = compare_values(&schema->members[i], a->key[i], b->key[i]);
	return order;
}

/* The largest comes first.  Ties go by key, so that the order is the same in each run. */
static int compare_rows(const void *left, const void *right)
{
	const struct ranked_row *a = left, *b = right;
	const struct sorter *sorter = a->sorter;

	if (a->first != b->first)
		return COMPARE(b->first, a->first);
	for (unsigned int i = 0; i < sorter->order.nr; i++) {
		const struct profile_field *field = sorter->order.at[i];
		u64 value_a, value_b;

		if (field->metric == PROFILE_KEY_ORDER)
			break;
		profile_view__value(sorter->view, a->row, field, &value_a);
		profile_view__value(sorter->view, b->row, field, &value_b);
		if (value_a != value_b)
			return COMPARE(value_b, value_a);
	}
	return compare_keys(sorter->view->schema, a->row, b->row);
}

/* A row of nothing but pending events is noise in a table that does not show them. */
static bool is_shown(const struct profile_view *view, const struct profile_row *row)
{
	const struct profile_stat *stat = &row->stat;

	if (stat->count || stat->total_ns || row->base || view->profile->log)
		return true;
	for (unsigned int i = 0; i < view->schema->nr_parts; i++) {
		if (view->schema->parts[i].keeps_row && stat->part_ns[i])
			return true;
	}
	return stat->pending && (!(view->opts->format->flags & PROFILE_FORMAT_TEXT) ||
				 profile_fields__have(&view->fields, PROFILE_PENDING));
}

/* What orders @row before all else: in a log its start, and in an interval its open event too. */
static u64 rank_of(const struct profile_view *view, const struct profile_row *row,
		   const struct profile_field *field)
{
	u64 value;

	if (view->profile->log)
		return ~profile__worst_time(view->profile, row);

	profile_view__value(view, row, field, &value);
	if (!view->profile->facts.interval)
		return value;
	if (field->metric == PROFILE_TOTAL)
		return value + row->stat.age_ns;
	if (field->metric == PROFILE_MAX || field->metric == PROFILE_AVG)
		return max(value, row->stat.age_ns);
	return value;
}

static int sort_rows(struct profile_view *view)
{
	static const struct profile_field change = { .metric = PROFILE_CHANGE };
	const struct profile *profile = view->profile;
	struct sorter sorter = { .view = view };
	struct ranked_row *ranked;
	size_t nr = 0;

	if (view->base && !view->opts->sort_chosen)
		profile_fields__add(&sorter.order, &change);
	for (unsigned int i = 0; i < view->opts->order.nr; i++)
		profile_fields__add(&sorter.order, view->opts->order.at[i]);

	/* One more, for the row that sums up those past -E. */
	view->rows = calloc(profile->nr_rows + 1, sizeof(struct profile_row *));
	ranked = calloc(profile->nr_rows + 1, sizeof(*ranked));
	if (!ranked || !view->rows) {
		free(ranked);
		return profile__no_memory();
	}
	for (size_t i = 0; i < profile->nr_rows; i++) {
		if (!is_shown(view, profile->rows[i]))
			continue;
		ranked[nr] = (struct ranked_row){ .row = profile->rows[i], .sorter = &sorter };
		ranked[nr].first = rank_of(view, profile->rows[i], sorter.order.at[0]);
		nr++;
	}
	qsort(ranked, nr, sizeof(*ranked), compare_rows);
	for (size_t i = 0; i < nr; i++)
		view->rows[i] = ranked[i].row;
	view->nr_rows = nr;
	free(ranked);
	return 0;
}

static int cut_rows(struct profile_view *view)
{
	bool keep_sum = view->opts->format->flags & PROFILE_FORMAT_NO_CUT;
	struct profile *profile = view->profile;
	size_t nr = view->nr_rows;

	view->omitted = zalloc(sizeof(*view->omitted) +
			       PROFILE_MAX_MEMBERS * sizeof(union profile_value));
	if (!view->omitted)
		return profile__no_memory();
	profile__other_key(profile, view->omitted->key);
	if (profile->pool.failed)
		return profile__no_memory();

	view->nr_rows = 0;
	for (size_t i = 0; i < nr; i++) {
		const struct profile_row *row = view->rows[i];

		if (i < view->opts->entries && !(keep_sum && profile__is_other(profile, row))) {
			view->rows[view->nr_rows++] = row;
			continue;
		}
		view->nr_omitted++;
		if (profile_row__add(view->omitted, row, profile__worst_time(profile, row)))
			return -ENOMEM;
	}
	if (keep_sum)
		view->rows[view->nr_rows++] = view->omitted;
	return 0;
}

/* Two whole runs of one command did the same work, however long each took. */
static bool is_same_job(const struct profile *profile, const struct profile *base)
{
	return profile->workload.len && !profile->workload.cut && !profile->facts.interval &&
	       !base->facts.interval && profile_args__equal(&profile->workload, &base->workload);
}

/* Pair each row with the base's; a row that only the base has is added, empty. */
static int join_base(struct profile_view *view)
{
	const struct profile *base = view->base;
	struct profile *profile = view->profile;

	for (size_t i = 0; i < base->nr_rows; i++) {
		struct profile_row *row = profile__import_key(profile, base->rows[i], 0);

		if (!row)
			return profile__no_memory();
		row->base = base->rows[i];
	}
	view->base_scale = 1;
	if (base->facts.duration_ns && profile->facts.duration_ns && !view->opts->no_scale &&
	    !is_same_job(profile, base))
		view->base_scale = (double)profile->facts.duration_ns / base->facts.duration_ns;
	return 0;
}

static void choose_fields(struct profile_view *view)
{
	const struct profile_schema *schema = view->schema;

	view->fields = view->opts->fields;
	for (unsigned int i = 0; view->opts->usual_fields && i < schema->nr_fields; i++) {
		const struct profile_field *field = &schema->fields[i];

		if (field->automatic && (view->profile->facts.parts & (1U << field->part)))
			profile_fields__add(&view->fields, field);
	}
	if (view->base)
		profile_fields__add_diff(&view->fields);
	/* Scripts find the fields of CSV by their position. */
	if (view->base && !view->opts->separator)
		profile_fields__add_base_percentiles(&view->fields);
	if (view->profile->facts.sum.age_ns && view->opts->usual_fields && !view->opts->separator &&
	    profile_fields__have(&view->fields, PROFILE_PENDING))
		profile_fields__add_age(&view->fields);
	if (view->profile->log)
		profile_fields__set_log(&view->fields);
}

int profile_view__init(struct profile_view *view, const struct profile_print_opts *opts,
		       struct profile *profile, const struct profile *base)
{
	unsigned int flags = opts->format->merge_flags | (base ? PROFILE_BY_FUNCTION : 0);
	int err = 0;

	*view = (struct profile_view){
		.opts		= opts,
		.schema		= profile->schema,
		.profile	= flags ? profile__regroup(profile, profile->keys, flags) : profile,
		.owns_profile	= flags,
		.base		= base,
	};
	if (!view->profile)
		return -ENOMEM;
	choose_fields(view);
	if (base)
		err = join_base(view);
	if (!err)
		err = sort_rows(view);
	if (!err && opts->entries && view->nr_rows > opts->entries)
		err = cut_rows(view);
	if (err)
		profile_view__exit(view);
	return err;
}

void profile_view__exit(struct profile_view *view)
{
	if (view->omitted)
		profile_hist__exit(&view->omitted->hist);
	zfree(&view->omitted);
	zfree(&view->rows);
	if (view->owns_profile)
		profile__delete(view->profile);
	view->profile = NULL;
}

const char *profile_view__sampling(const struct profile_view *view, char *buf)
{
	unsigned int own = view->profile->facts.sampled;
	unsigned int base = view->base ? view->base->facts.sampled : 0;
	size_t len;

	if (!own && !base)
		return NULL;
	len = scnprintf(buf, PROFILE_CELL_LEN, "estimate:");
	if (own)
		len += scnprintf(buf + len, PROFILE_CELL_LEN - len, " 1 in %u %s was timed%s", own,
				 view->schema->events, base ? "," : "");
	if (base)
		scnprintf(buf + len, PROFILE_CELL_LEN - len, " the base timed 1 in %u", base);
	return buf;
}

/* Scripts find the fields of CSV by their position, so there the schema's order holds. */
unsigned int profile_view__key_place(const struct profile_view *view, unsigned int key)
{
	const struct profile_key_order *order = &view->opts->key_order;
	const u8 *found = memchr(order->at, key, order->nr);

	return found && !view->opts->separator ? found - order->at : order->nr;
}

/* Sorted rows are scattered in memory, so prefetch one that will be printed soon. */
const struct profile_row *profile_view__row(const struct profile_view *view, size_t i)
{
	if (i + ROWS_AHEAD < view->nr_rows) {
		const struct profile_row *ahead = view->rows[i + ROWS_AHEAD];
		const char *end = (const char *)&ahead->key[view->schema->nr_members];

		for (const char *at = (const char *)ahead; at < end; at += CACHE_LINE)
			__builtin_prefetch(at);
	}
	return view->rows[i];
}
