// SPDX-License-Identifier: GPL-2.0
/* Adds one profile to another, which may have fewer keys. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/profile/escape.h"
#include "util/profile/points.h"
#include "util/profile/table.h"

static const char *import_text(struct profile *to, const char *text, bool is_code,
			       unsigned int flags)
{
	char function[1024], printable[1024];

	if (is_code && (flags & PROFILE_BY_FUNCTION)) {
		scnprintf(function, sizeof(function), "%.*s",
			  (int)profile__function_length(text), text);
		text = function;
	}
	if (flags & PROFILE_PRINTABLE) {
		text = profile_escape__text(printable, sizeof(printable), text);
		/* A stack that is printed as one text has semicolons between its frames. */
		if (is_code)
			strreplace(printable, ';', ':');
	}
	return profile__text(to, text);
}

static const struct profile_stack *import_stack(struct profile *to,
						const struct profile_stack *stack,
						unsigned int flags)
{
	struct profile_frame frames[PROFILE_MAX_FRAMES];
	unsigned int nr = min_t(unsigned int, stack->nr, PROFILE_MAX_FRAMES);

	for (unsigned int i = 0; i < nr; i++) {
		frames[i].ip = flags & PROFILE_BY_FUNCTION ? 0 : stack->frames[i].ip;
		frames[i].name = import_text(to, stack->frames[i].name, true, flags);
	}
	return profile__stack(to, nr ? frames : NULL, nr);
}

static union profile_value import_value(struct profile *to, const struct profile_member *member,
					union profile_value value, unsigned int flags)
{
	if (profile_member__is_text(member))
		value.text = import_text(to, value.text, member->type == PROFILE_CODE, flags);
	else if (member->type == PROFILE_STACK)
		value.stack = import_stack(to, value.stack, flags);
	else if (member->type == PROFILE_NUMBERS)
		value.numbers = profile__numbers(to, value.numbers->values, value.numbers->nr);
	return value;
}

/* The value of @member in @row, whose table may have only the stack that it is a frame of. */
static union profile_value value_of(const struct profile_schema *schema,
				    const struct profile_row *row, unsigned int member)
{
	const struct profile_key *key = &schema->keys[schema->members[member].key];
	union profile_value value = row->key[member];

	for (unsigned int i = 0; key->frame_of && !value.text && i < schema->nr_members; i++) {
		const struct profile_stack *stack = row->key[i].stack;

		if (PROFILE_KEY(schema->members[i].key) == key->frame_of)
			value.text = stack->nr ? stack->frames[key->frame(stack)].name :
						 PROFILE_NO_STACK;
	}
	return value;
}

struct profile_row *profile__import_key(struct profile *to, const struct profile_row *row,
					unsigned int flags)
{
	union profile_value key[PROFILE_MAX_MEMBERS] = {};
	bool full = to->max_rows && to->nr_rows >= to->max_rows;
	struct profile_row *found;

	/* A full table must not intern the names of rows that go to "(other)". */
	to->pool.frozen = full;
	to->pool.missed = false;
	for (unsigned int i = 0; i < to->schema->nr_members; i++) {
		if (profile__uses(to, i))
			key[i] = import_value(to, &to->schema->members[i],
					      value_of(to->schema, row, i), flags);
	}
	to->pool.frozen = false;
	if (!full)
		return profile__findnew(to, key);

	found = to->pool.missed ? NULL : profile__find(to, key);
	to->facts.overflowed |= !found;
	return found ?: profile__findnew(to, NULL);
}

static int merge_lists(struct profile *to, const struct profile *from, unsigned int flags)
{
	for (unsigned int i = 0; i < to->schema->nr_lists; i++) {
		const struct profile_list_type *type = to->schema->lists[i];
		const struct profile_list *list = &from->lists[i];

		to->lists[i].present |= list->present;
		for (size_t j = 0; j < list->nr; j++) {
			union profile_value values[PROFILE_MAX_MEMBERS];
			int err;

			for (unsigned int m = 0; m < type->nr_members; m++)
				values[m] = import_value(to, &type->members[m],
							 list->items[j].values[m], 0);
			err = profile__add_branch(to, type, values, list->items[j].depth);
			if (err)
				return err;
			to->lists[i].items[to->lists[i].nr - 1].origin = list->items[j].origin +
				(flags & PROFILE_SEQUEL ? 0 : to->facts.nr_origins);
		}
	}
	return 0;
}

static void merge_origin(char *to, const char *from, bool first)
{
	if (first || strcmp(to, from))
		scnprintf(to, PROFILE_ORIGIN_LEN, "%s", first ? from : "(several)");
}

/* A budget that only some of the profiles have would add up to too little. */
static int merge_budget(struct profile_budget *to, const struct profile_budget *add, bool first)
{
	u64 ns, more_ns;

	to->present = add->present && (first || to->present);
	if (!to->present)
		return 0;
	if (!profile_budget__wall(to, &ns) || !profile_budget__wall(add, &more_ns) ||
	    ns + more_ns < ns)
		return profile__too_large();

	to->cpu_ns += add->cpu_ns;
	to->stall_ns += add->stall_ns;
	to->idle_ns += add->idle_ns;
	return 0;
}

/* What differs between the profiles is left out, and two runs of a workload are not one run. */
static void merge_invocation(struct profile *to, const struct profile *from, bool first,
			     unsigned int flags)
{
	if (first) {
		to->nr_cpus = from->nr_cpus;
		to->command = from->command;
		to->workload = from->workload;
		return;
	}
	if (to->nr_cpus != from->nr_cpus)
		to->nr_cpus = 0;
	if (!profile_args__equal(&to->command, &from->command))
		to->command.len = 0;
	if (!(flags & PROFILE_SEQUEL))
		to->workload.len = 0;
}

static int merge_facts(struct profile *to, const struct profile *from, unsigned int flags)
{
	u32 shares = profile_schema__share_keys(to->schema);
	const struct profile_facts *add = &from->facts;
	struct profile_facts *facts = &to->facts;
	bool first = !facts->nr_merged++;
	int err = 0;

	merge_origin(to->source, from->source, first);
	merge_origin(to->host, from->host, first);
	merge_origin(to->kernel, from->kernel, first);
	merge_invocation(to, from, first, flags);
	if (!to->order.nr)
		to->order = from->order;
	if (!facts->start_ns || (add->start_ns && add->start_ns < facts->start_ns))
		facts->start_ns = add->start_ns;
	if (__builtin_add_overflow(facts->duration_ns, add->duration_ns, &facts->duration_ns))
		facts->duration_ns = ~0ULL;
	/* A part that only some of the profiles measured would add up to too little. */
	if (first || facts->parts_unknown)
		facts->parts = add->parts;
	else if (!add->parts_unknown)
		facts->parts &= add->parts;
	facts->parts_unknown = add->parts_unknown && (first || facts->parts_unknown);
	facts->sampled = max(facts->sampled, add->sampled);
	if (first || !(flags & PROFILE_SEQUEL))
		facts->nr_origins += add->nr_origins ?: 1;

	err = merge_budget(&facts->budget, &add->budget, first);
	for (unsigned int i = 0; !err && i < add->nr_losses; i++)
		err = profile__lose(to, add->losses[i].reason, add->losses[i].count,
				    add->losses[i].advice);
	for (unsigned int i = 0; !err && i < add->nr_notes; i++)
		err = profile__note(to, "%s", add->notes[i]);
	if (!err && (from->keys & shares) && !(to->keys & shares))
		err = profile__note(to, "%s", to->schema->shares.note);
	return err;
}

int profile__merge(struct profile *to, const struct profile *from, unsigned int flags)
{
	bool keeps_shares = to->keys & profile_schema__share_keys(to->schema);
	int err = 0;

	if (flags & PROFILE_SEQUEL) {
		for (; to->pending_rows; to->pending_rows = to->pending_rows->next_pending) {
			to->pending_rows->stat.pending = 0;
			to->pending_rows->stat.age_ns = 0;
		}
		to->facts.sum.age_ns = 0;
		to->facts.sum.pending = 0;
		profile__clear_lists(to);
	}
	for (size_t i = 0; !err && i < from->nr_rows; i++) {
		const struct profile_row *row = from->rows[i];
		struct profile_row figures = *row;

		/* Without the keys that split an event, its shares end up in the same row. */
		if (!keeps_shares)
			figures.stat.shares = 0;
		err = profile__add_to_row(to, profile__import_key(to, row, flags), &figures,
					  profile__worst_time(from, row));
	}
	if (!err)
		err = merge_lists(to, from, flags);
	if (!err)
		err = profile_points__merge(to, from, profile__import_key, flags);
	return err ?: merge_facts(to, from, flags);
}

struct profile *profile__regroup(const struct profile *from, u32 keys, unsigned int flags)
{
	struct profile *to = profile__new(from->schema, keys);

	if (!to) {
		profile__no_memory();
		return NULL;
	}
	to->log = from->log;
	if (profile__merge(to, from, flags)) {
		profile__delete(to);
		return NULL;
	}
	to->facts.interval = from->facts.interval;
	to->facts.elapsed_ns = from->facts.elapsed_ns;
	return to;
}
