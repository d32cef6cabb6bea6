// SPDX-License-Identifier: GPL-2.0
/* The table: its rows, and the lists beside them. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "util/bpf_skel/profile/maps.h"
#include "util/debug.h"
#include "util/profile/array.h"
#include "util/profile/table.h"

int profile__no_memory(void)
{
	pr_err("Out of memory for the report. Group by fewer keys.\n");
	return -ENOMEM;
}

int profile__too_large(void)
{
	pr_err("The counts or times add up to more than 64 bits hold.\n");
	return -EOVERFLOW;
}

static size_t key_size(const struct profile *profile)
{
	return profile->schema->nr_members * sizeof(union profile_value);
}

static size_t key_hash(long key, void *ctx)
{
	const union profile_value *values = (const void *)key;
	const struct profile *profile = ctx;
	size_t hash = 0;

	for (unsigned int i = 0; i < profile->schema->nr_members; i++)
		hash = profile_mix(hash, values[i].address ^ (values[i].address >> 32));
	return hash;
}

static bool key_equal(long a, long b, void *ctx)
{
	return !memcmp((const void *)a, (const void *)b, key_size(ctx));
}

struct profile *profile__new(const struct profile_schema *schema, u32 keys)
{
	struct profile *profile = zalloc(sizeof(*profile));

	if (!profile)
		return NULL;
	profile->schema = schema;
	profile->keys = keys;
	profile_pool__init(&profile->pool);
	hashmap__init(&profile->index, key_hash, key_equal, profile);
	return profile;
}

void profile__clear_lists(struct profile *profile)
{
	for (unsigned int i = 0; i < PROFILE_MAX_LISTS; i++) {
		struct profile_list *list = &profile->lists[i];

		for (size_t j = 0; j < list->nr; j++)
			free((void *)list->items[j].values);
		free(list->items);
		memset(list, 0, sizeof(*list));
	}
}

static void clear_points(struct profile_points *points)
{
	free(points->at);
	free(points->pieces);
	*points = (struct profile_points){ .wanted = points->wanted };
}

void profile__reset(struct profile *profile)
{
	for (; profile; profile = profile->second) {
		for (size_t i = 0; i < profile->nr_rows; i++) {
			profile_hist__exit(&profile->rows[i]->hist);
			free(profile->rows[i]);
		}
		zfree(&profile->rows);
		profile->nr_rows = 0;
		profile->pending_rows = NULL;
		clear_points(&profile->points);
		hashmap__clear(&profile->index);
		profile__clear_lists(profile);
		profile_pool__clear(&profile->pool);
		memset(&profile->facts, 0, sizeof(profile->facts));
	}
}

void profile__delete(struct profile *profile)
{
	if (!profile)
		return;
	profile__reset(profile);
	free(profile->second);
	free(profile);
}

const char *profile__text(struct profile *profile, const char *text)
{
	return profile_pool__text(&profile->pool, text);
}

const struct profile_stack *profile__stack(struct profile *profile,
					   const struct profile_frame *frames, unsigned int nr)
{
	return profile_pool__stack(&profile->pool, frames, nr);
}

const struct profile_numbers *profile__numbers(struct profile *profile, const s64 *values,
					       size_t nr)
{
	return profile_pool__numbers(&profile->pool, values, nr);
}

/*
 * Keys are hashed and compared as bytes.  So clear the half of @value that a 32-bit pointer
 * leaves unset, and replace NULL by the interned empty value.
 */
static union profile_value normalize(struct profile *profile, const struct profile_member *member,
				     union profile_value value)
{
	union profile_value normal = { .address = 0 };

	if (profile_member__is_text(member))
		normal.text = value.text ?: profile__text(profile, "");
	else if (member->type == PROFILE_STACK)
		normal.stack = value.stack ?: profile__stack(profile, NULL, 0);
	else if (member->type == PROFILE_NUMBERS)
		normal.numbers = value.numbers ?: profile__numbers(profile, NULL, 0);
	else
		normal = value;
	return normal;
}

static void normalize_key(struct profile *profile, const union profile_value *key,
			  union profile_value *normal)
{
	memset(normal, 0, key_size(profile));
	for (unsigned int i = 0; i < profile->schema->nr_members; i++) {
		if (profile__uses(profile, i))
			normal[i] = normalize(profile, &profile->schema->members[i], key[i]);
	}
}

void profile__other_key(struct profile *profile, union profile_value *key)
{
	struct profile_frame frame = { .name = profile__text(profile, PROFILE_OTHER) };

	for (unsigned int i = 0; i < profile->schema->nr_members; i++) {
		const struct profile_member *member = &profile->schema->members[i];

		key[i].address = 0;
		if (profile_member__is_text(member))
			key[i].text = frame.name;
		else if (member->type == PROFILE_STACK)
			key[i].stack = profile__stack(profile, &frame, 1);
		else if (member->type == PROFILE_NUMBER)
			key[i].number = -1;
	}
}

static bool is_other_value(const struct profile_member *member, union profile_value value)
{
	if (profile_member__is_text(member))
		return !strcmp(value.text, PROFILE_OTHER);
	if (member->type == PROFILE_STACK)
		return value.stack->nr == 1 && !strcmp(value.stack->frames[0].name, PROFILE_OTHER);
	return value.number == (member->type == PROFILE_NUMBER ? -1 : 0);
}

bool profile__is_other(const struct profile *profile, const struct profile_row *row)
{
	for (unsigned int i = 0; i < profile->schema->nr_members; i++) {
		if (profile__uses(profile, i) &&
		    !is_other_value(&profile->schema->members[i], row->key[i]))
			return false;
	}
	return true;
}

struct profile_row *profile__find(struct profile *profile, const union profile_value *key)
{
	union profile_value normal[PROFILE_MAX_MEMBERS];
	struct profile_row *row;

	normalize_key(profile, key, normal);
	return hashmap__find(&profile->index, normal, &row) ? row : NULL;
}

struct profile_row *profile__findnew(struct profile *profile, const union profile_value *key)
{
	union profile_value other[PROFILE_MAX_MEMBERS];
	struct profile_row *row, **slot;

	if (!key) {
		profile__other_key(profile, other);
		key = other;
	}
	row = profile->log ? NULL : profile__find(profile, key);
	if (profile->pool.failed)
		return NULL;
	if (row)
		return row;

	row = zalloc(sizeof(*row) + key_size(profile));
	if (!row)
		return NULL;
	normalize_key(profile, key, row->key);
	slot = profile_array__add(profile->rows, profile->nr_rows);
	if (!slot) {
		free(row);
		return NULL;
	}
	*slot = row;
	return !profile->log && hashmap__add(&profile->index, row->key, row) ? NULL : row;
}

/* Whether min_ns and max_ns are valid.  On a coarse clock, an event may last 0 ns. */
static bool is_timed(const struct profile_stat *stat)
{
	return stat->max_ns || (stat->count && !stat->total_ns);
}

static bool has_new_max(const struct profile_stat *to, const struct profile_stat *from)
{
	return is_timed(from) && (!is_timed(to) || from->max_ns > to->max_ns);
}

/* Returns false if a sum overflows. */
static bool add_stat(struct profile_stat *to, const struct profile_stat *from)
{
	bool overflow = false;

	if (is_timed(from) && (!is_timed(to) || from->min_ns < to->min_ns))
		to->min_ns = from->min_ns;
	if (has_new_max(to, from)) {
		to->max_ns = from->max_ns;
		to->worst = from->worst;
		to->worst.comm[PROFILE_COMM_LEN - 1] = '\0';
	}
	to->inferred |= from->inferred;
	to->age_ns = max(to->age_ns, from->age_ns);
	overflow |= __builtin_add_overflow(to->count, from->count, &to->count);
	overflow |= __builtin_add_overflow(to->shares, from->shares, &to->shares);
	overflow |= to->count + to->shares < to->count;
	overflow |= __builtin_add_overflow(to->total_ns, from->total_ns, &to->total_ns);
	overflow |= __builtin_add_overflow(to->pending, from->pending, &to->pending);
	for (int i = 0; i < PROFILE_MAX_PARTS; i++)
		overflow |= __builtin_add_overflow(to->part_ns[i], from->part_ns[i],
						   &to->part_ns[i]);
	return !overflow;
}

bool profile_row__has_hist(const struct profile_row *row)
{
	return row->hist.nr && !row->hist_missing;
}

u64 profile_row__quantile(const struct profile_row *row, unsigned int permille)
{
	return profile_hist__quantile(&row->hist, permille, row->stat.min_ns, row->stat.max_ns);
}

u64 profile_stat__timed_ns(const struct profile_schema *schema, const struct profile_stat *stat)
{
	u64 ns = stat->total_ns;

	for (unsigned int i = 0; i < schema->nr_parts; i++) {
		if (schema->parts[i].estimated)
			ns -= min(ns, stat->part_ns[i]);
	}
	return ns;
}

int profile_row__add(struct profile_row *row, const struct profile_row *from, u64 worst_wall_ns)
{
	if (has_new_max(&row->stat, &from->stat))
		row->worst_wall_ns = worst_wall_ns;
	if (!add_stat(&row->stat, &from->stat))
		return profile__too_large();
	row->hist_missing |= from->hist_missing;

	for (u32 i = 0; i < from->hist.nr; i++) {
		const struct profile_hist_bucket *bucket = &from->hist.buckets[i];

		if (profile_hist__add(&row->hist, bucket->index, bucket->count))
			return profile__no_memory();
	}
	return 0;
}

int profile__add_to_row(struct profile *profile, struct profile_row *row,
			const struct profile_row *from, u64 worst_wall_ns)
{
	struct profile_facts *facts = &profile->facts;

	if (!row)
		return profile__no_memory();
	/* If the sum of all rows does not overflow, no row and no sum of some rows can. */
	if (!add_stat(&facts->sum, &from->stat))
		return profile__too_large();
	for (u32 i = 0; i < from->hist.nr; i++) {
		if (__builtin_add_overflow(facts->hist_sum, from->hist.buckets[i].count,
					   &facts->hist_sum))
			return profile__too_large();
	}
	if (from->stat.pending && !row->stat.pending) {
		row->next_pending = profile->pending_rows;
		profile->pending_rows = row;
	}
	if (profile->log) {
		row->stat = from->stat;
		row->worst_wall_ns = worst_wall_ns;
		row->has_shares = from->has_shares;
		return 0;
	}
	return profile_row__add(row, from, worst_wall_ns);
}

int profile__add(struct profile *profile, const union profile_value *key,
		 const struct profile_stat *stat, const u64 *hist, unsigned int nr_buckets)
{
	struct profile_hist_bucket buckets[PROFILE_HIST_BUCKETS];
	struct profile_row from = {
		.stat		= *stat,
		.hist.buckets	= buckets,
		.hist_missing	= !hist && is_timed(stat),
	};

	for (u32 i = 0; hist && i < nr_buckets && i < PROFILE_HIST_BUCKETS; i++) {
		if (hist[i])
			buckets[from.hist.nr++] = (struct profile_hist_bucket){ hist[i], i };
	}
	profile->facts.overflowed |= !key;
	return profile__add_to_row(profile, profile__findnew(profile, key), &from, 0);
}

int profile__add_event(struct profile *profile, const union profile_value *key,
		       const struct profile_stat *stat)
{
	struct profile_hist_bucket bucket = { 1, profile_hist__bucket(stat->max_ns) };
	struct profile_row from = {
		.stat = *stat,
		.hist = { .buckets = &bucket, .nr = is_timed(stat) },
	};

	profile->facts.overflowed |= !key;
	return profile__add_to_row(profile, profile__findnew(profile, key), &from, 0);
}

u64 profile__worst_time(const struct profile *profile, const struct profile_row *row)
{
	if (row->worst_wall_ns || !row->stat.worst.start_ns || !profile->facts.clock_offset)
		return row->worst_wall_ns;
	return row->stat.worst.start_ns + profile->facts.clock_offset;
}

void profile__keep_rows(struct profile *profile,
			bool (*keeps)(const struct profile_row *row, void *arg), void *arg)
{
	size_t kept = 0;

	clear_points(&profile->points);
	profile->facts.sum = (struct profile_stat){};
	profile->pending_rows = NULL;
	for (size_t i = 0; i < profile->nr_rows; i++) {
		struct profile_row *row = profile->rows[i];

		if (!keeps(row, arg)) {
			hashmap__delete(&profile->index, row->key, NULL, NULL);
			profile_hist__exit(&row->hist);
			free(row);
			continue;
		}
		profile->rows[kept++] = row;
		add_stat(&profile->facts.sum, &row->stat);
		if (row->stat.pending) {
			row->next_pending = profile->pending_rows;
			profile->pending_rows = row;
		}
	}
	profile->nr_rows = kept;
}

bool profile__replaces_table(const struct profile *profile)
{
	for (unsigned int i = 0; i < profile->schema->nr_lists; i++) {
		if (profile->lists[i].present && profile->schema->lists[i]->replaces_table)
			return true;
	}
	return false;
}

int profile__add_item(struct profile *profile, const struct profile_list_type *type,
		      const union profile_value *values)
{
	return profile__add_branch(profile, type, values, 0);
}

int profile__add_branch(struct profile *profile, const struct profile_list_type *type,
			const union profile_value *values, unsigned int depth)
{
	struct profile_list *list = NULL;
	struct profile_item *item;
	union profile_value *copy;

	for (unsigned int i = 0; i < profile->schema->nr_lists; i++) {
		if (profile->schema->lists[i] == type)
			list = &profile->lists[i];
	}
	if (!list) {
		pr_err("%s has no list '%s'.\n", profile->schema->command, type->name);
		return -EINVAL;
	}
	list->present = true;
	if (!values)
		return 0;

	copy = calloc(type->nr_members, sizeof(*copy));
	for (unsigned int i = 0; copy && i < type->nr_members; i++)
		copy[i] = normalize(profile, &type->members[i], values[i]);
	item = copy && !profile->pool.failed ? profile_array__add(list->items, list->nr) : NULL;
	if (!item) {
		free(copy);
		return profile__no_memory();
	}
	item->values = copy;
	item->depth = depth;
	return 0;
}

struct profile *profile__second(struct profile *profile)
{
	return profile->second;
}
