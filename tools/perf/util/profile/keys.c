// SPDX-License-Identifier: GPL-2.0
/* Sets of keys, and their names. */
#include <string.h>
#include <linux/kernel.h>
#include "util/profile/table.h"

void profile_key_order__add(struct profile_key_order *order, unsigned int key)
{
	if (!memchr(order->at, key, order->nr))
		order->at[order->nr++] = key;
}

struct profile_key_order profile__key_order(const struct profile *profile)
{
	struct profile_key_order order = {};

	for (unsigned int i = 0; i < profile->order.nr; i++) {
		if (profile->keys & PROFILE_KEY(profile->order.at[i]))
			profile_key_order__add(&order, profile->order.at[i]);
	}
	for (unsigned int key = 0; key < profile->schema->nr_keys; key++) {
		if (profile->keys & PROFILE_KEY(key))
			profile_key_order__add(&order, key);
	}
	return order;
}

const char *profile_schema__key_names(const struct profile_schema *schema, u32 keys,
				      char *buf, size_t size)
{
	size_t len = 0;

	buf[0] = '\0';
	for (unsigned int key = 0; key < schema->nr_keys; key++) {
		if (keys & PROFILE_KEY(key))
			len += scnprintf(buf + len, size - len, "%s%s", len ? "," : "",
					 schema->keys[key].name);
	}
	return buf;
}

u32 profile_schema__stack_keys(const struct profile_schema *schema)
{
	u32 keys = 0;

	for (unsigned int i = 0; i < schema->nr_members; i++) {
		if (schema->members[i].type == PROFILE_STACK)
			keys |= PROFILE_KEY(schema->members[i].key);
	}
	return keys;
}

u32 profile_schema__share_keys(const struct profile_schema *schema)
{
	u32 keys = 0;

	for (unsigned int key = 0; key < schema->nr_keys; key++) {
		if (schema->keys[key].shares)
			keys |= PROFILE_KEY(key);
	}
	return keys;
}

u32 profile_schema__implied_keys(const struct profile_schema *schema, u32 keys)
{
	for (unsigned int key = 0; key < schema->nr_keys; key++) {
		if (keys & schema->keys[key].frame_of)
			keys |= PROFILE_KEY(key);
	}
	return keys;
}

size_t profile__function_length(const char *code)
{
	/* Suffixes of the compiler's copies of a function, which differ from build to build. */
	static const char *const clones[] = {
		".isra.", ".constprop.", ".part.", ".llvm.", ".lto_priv.", ".cold",
	};
	const char *offset = strrchr(code, '+');
	size_t len = offset && !strncmp(offset, "+0x", 3) ? (size_t)(offset - code) : strlen(code);

	for (const char *dot = strchr(code, '.'); dot && dot < code + len;
	     dot = strchr(dot + 1, '.')) {
		for (size_t i = 0; i < ARRAY_SIZE(clones); i++) {
			if (dot > code && !strncmp(dot, clones[i], strlen(clones[i])))
				return dot - code;
		}
	}
	return len;
}
