// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <string.h>
#include <linux/kernel.h>
#include "frames.h"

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

static const struct profile_stack *stack_of(const struct walk *walk, unsigned int member)
{
	if (walk->profile->schema->members[member].type != PROFILE_STACK ||
	    !profile__uses(walk->profile, member))
		return NULL;
	return walk->row->key[member].stack;
}

/* The caller is the first frame of the waiter's stack, and is not drawn twice. */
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

/* "hot.log", "cpu 3", "make/712", "owner cc1/713". */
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

static int emit_side(const struct walk *walk, u32 keys, bool owner)
{
	const struct profile_schema *schema = walk->profile->schema;
	struct profile_key_order order = profile__key_order(walk->profile);
	int ret = 0;

	keys &= ~profile_schema__stack_keys(schema);
	for (unsigned int i = 0; !ret && i < order.nr; i++) {
		if ((keys & PROFILE_KEY(order.at[i])) && schema->keys[order.at[i]].shares == owner)
			ret = emit_key(walk, order.at[i]);
	}
	/* Backwards: a user stack follows the kernel's in the schema, but lies outside it. */
	for (unsigned int i = schema->nr_members; !ret && i--;) {
		const struct profile_stack *stack = stack_of(walk, i);

		if (!stack || schema->keys[schema->members[i].key].shares != owner)
			continue;
		if (!stack->nr)
			ret = walk->fn(PROFILE_NO_STACK, walk->arg);
		for (unsigned int j = stack->nr; !ret && j--;)
			ret = emit_code(walk, stack->frames[j].name);
	}
	return ret;
}

int profile_row__frames(const struct profile *profile, const struct profile_row *row, u32 keys,
			int (*fn)(const char *frame, void *arg), void *arg)
{
	const struct walk walk = { profile, row, fn, arg };

	if (profile__is_other(profile, row))
		return fn(PROFILE_OTHER, arg);
	return emit_side(&walk, keys, false) ?: emit_side(&walk, keys, true);
}
