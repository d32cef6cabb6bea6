// SPDX-License-Identifier: GPL-2.0
/* Turns the keys of a row into the frames of a flame graph. */
#include <inttypes.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/profile/format/cell.h"
#include "util/profile/format/frames.h"

#define FRAME_LEN	1024

struct walk {
	const struct profile		*profile;
	const struct profile_row	*row;
	int				(*fn)(const char *frame, void *arg);
	void				*arg;
};

static int emit_code(const struct walk *walk, const char *code)
{
	char frame[FRAME_LEN];

	scnprintf(frame, sizeof(frame), "%.*s", (int)profile__function_length(code), code);
	return walk->fn(*frame ? frame : PROFILE_UNKNOWN, walk->arg);
}

static int emit_stack(const struct walk *walk, const struct profile_stack *stack)
{
	int ret = stack->nr ? 0 : walk->fn(PROFILE_NO_STACK, walk->arg);

	for (unsigned int i = stack->nr; !ret && i--;)
		ret = emit_code(walk, stack->frames[i].name);
	return ret;
}

static const struct profile_stack *stack_of(const struct walk *walk, unsigned int member)
{
	if (walk->profile->schema->members[member].type != PROFILE_STACK ||
	    !profile__uses(walk->profile, member))
		return NULL;
	return walk->row->key[member].stack;
}

/* Whether @code is the innermost frame of the event's own stack, which draws it already. */
static bool starts_a_stack(const struct walk *walk, const char *code)
{
	const struct profile_schema *schema = walk->profile->schema;

	for (unsigned int i = 0; i < schema->nr_members; i++) {
		const struct profile_stack *stack = stack_of(walk, i);

		if (stack && stack->nr && stack->frames[0].name == code &&
		    !schema->keys[schema->members[i].key].shares)
			return true;
	}
	return false;
}

/* One frame for a key that is no stack: "hot.log", "cpu 3", "make/712". */
static int emit_key(const struct walk *walk, unsigned int key)
{
	const struct profile_schema *schema = walk->profile->schema;
	char frame[FRAME_LEN], buf[PROFILE_CELL_LEN];
	size_t len = 0;

	for (unsigned int i = 0; i < schema->nr_members; i++) {
		const struct profile_member *member = &schema->members[i];
		union profile_value value = walk->row->key[i];
		bool is_number = member->type == PROFILE_NUMBER;
		const char *text;

		if (member->key != key || (len && (!is_number || value.number < 0)))
			continue;
		if (member->type == PROFILE_STACK)
			return emit_stack(walk, value.stack);
		if (member->type == PROFILE_CODE && *value.text)
			return starts_a_stack(walk, value.text) ? 0 : emit_code(walk, value.text);

		text = profile_cell__member(member, value, buf);
		if (len)
			len += scnprintf(frame + len, sizeof(frame) - len, "/%s", text);
		else if (!*text)
			len = scnprintf(frame, sizeof(frame), "(no %s)", member->name);
		else if (is_number || schema->keys[key].shares)
			len = scnprintf(frame, sizeof(frame), "%s %s", member->name, text);
		else
			len = scnprintf(frame, sizeof(frame), "%s", text);
	}
	return len ? walk->fn(frame, walk->arg) : 0;
}

/* The stack keys for which no row has a frame, as in a recording without call chains. */
static u32 empty_stacks(const struct profile *profile)
{
	const struct profile_schema *schema = profile->schema;
	u32 empty = profile->keys & profile_schema__stack_keys(schema);

	for (size_t r = 0; empty && r < profile->nr_rows; r++) {
		const struct walk walk = { .profile = profile, .row = profile->rows[r] };

		if (profile__is_other(profile, walk.row))
			continue;
		for (unsigned int i = 0; i < schema->nr_members; i++) {
			const struct profile_stack *stack = stack_of(&walk, i);

			if (stack && stack->nr)
				empty &= ~PROFILE_KEY(schema->members[i].key);
		}
	}
	return empty;
}

struct profile_key_order profile__picture_order(const struct profile *profile)
{
	const struct profile_schema *schema = profile->schema;
	struct profile_key_order order = {};
	u32 keys;

	if (!(profile->keys & profile_schema__stack_keys(schema)))
		return profile__key_order(profile);
	keys = (profile->keys & ~empty_stacks(profile)) ?: profile->keys;
	for (unsigned int depth = 0; depth < schema->nr_keys; depth++) {
		for (unsigned int key = 0; key < schema->nr_keys; key++) {
			if ((keys & PROFILE_KEY(key)) && schema->keys[key].depth == depth)
				profile_key_order__add(&order, key);
		}
	}
	return order;
}

int profile_row__frames(const struct profile *profile, const struct profile_row *row,
			const struct profile_key_order *order,
			int (*fn)(const char *frame, void *arg), void *arg)
{
	const struct walk walk = { profile, row, fn, arg };
	int ret = 0;

	if (profile__is_other(profile, row))
		return fn(PROFILE_OTHER, arg);
	for (unsigned int i = 0; !ret && i < order->nr; i++)
		ret = emit_key(&walk, order->at[i]);
	return ret;
}
