// SPDX-License-Identifier: GPL-2.0
/* Interning: one hash set each for texts, stacks and arrays of numbers. */
#include <stdlib.h>
#include <string.h>
#include <linux/types.h>
#include "util/bpf_skel/profile/maps.h"
#include "util/profile/idmap.h"
#include "util/profile/pool.h"

static size_t text_hash(long text, void *ctx __maybe_unused)
{
	return str_hash((const char *)text);
}

static bool text_equal(long a, long b, void *ctx __maybe_unused)
{
	return !strcmp((const char *)a, (const char *)b);
}

/* Stacks compare by the names of their frames: addresses differ from process to process. */
static size_t stack_hash(long key, void *ctx __maybe_unused)
{
	const struct profile_stack *stack = (const void *)key;
	size_t hash = 0;

	for (unsigned int i = 0; i < stack->nr; i++)
		hash = profile_mix(hash, (size_t)stack->frames[i].name);
	return hash;
}

static bool stack_equal(long key_a, long key_b, void *ctx __maybe_unused)
{
	const struct profile_stack *a = (const void *)key_a, *b = (const void *)key_b;

	if (a->nr != b->nr)
		return false;
	for (unsigned int i = 0; i < a->nr; i++) {
		if (a->frames[i].name != b->frames[i].name)
			return false;
	}
	return true;
}

static size_t numbers_hash(long key, void *ctx __maybe_unused)
{
	const struct profile_numbers *numbers = (const void *)key;
	size_t hash = 0;

	for (size_t i = 0; i < numbers->nr; i++)
		hash = profile_mix(hash, numbers->values[i]);
	return hash;
}

static bool numbers_equal(long key_a, long key_b, void *ctx __maybe_unused)
{
	const struct profile_numbers *a = (const void *)key_a, *b = (const void *)key_b;

	return a->nr == b->nr && !memcmp(a->values, b->values, a->nr * sizeof(*a->values));
}

void profile_pool__init(struct profile_pool *pool)
{
	memset(pool, 0, sizeof(*pool));
	hashmap__init(&pool->texts, text_hash, text_equal, NULL);
	hashmap__init(&pool->stacks, stack_hash, stack_equal, NULL);
	hashmap__init(&pool->numbers, numbers_hash, numbers_equal, NULL);
}

void profile_pool__clear(struct profile_pool *pool)
{
	idmap__purge(&pool->texts);
	idmap__purge(&pool->stacks);
	idmap__purge(&pool->numbers);
	profile_pool__init(pool);
}

/* Returns the pool's value that equals @value, and takes @value over. */
static void *intern(struct profile_pool *pool, struct hashmap *map, void *value)
{
	void *known = NULL;

	if (!value) {
		pool->failed = true;
		return NULL;
	}
	if (!hashmap__find(map, value, &known)) {
		if (!pool->frozen && !hashmap__add(map, value, value))
			return value;
		pool->missed = true;
		pool->failed |= !pool->frozen;
	}
	free(value);
	return known;
}

const char *profile_pool__text(struct profile_pool *pool, const char *text)
{
	char *known;

	if (!text)
		text = "";
	if (hashmap__find(&pool->texts, text, &known))
		return known;
	return intern(pool, &pool->texts, strdup(text));
}

const struct profile_stack *profile_pool__stack(struct profile_pool *pool,
						const struct profile_frame *frames,
						unsigned int nr)
{
	struct profile_stack *stack = malloc(sizeof(*stack) + nr * sizeof(*frames));

	if (stack) {
		stack->nr = nr;
		for (unsigned int i = 0; i < nr; i++) {
			stack->frames[i].ip = frames[i].ip;
			stack->frames[i].name = frames[i].name ?: profile_pool__text(pool, "");
		}
	}
	return intern(pool, &pool->stacks, stack);
}

const struct profile_numbers *profile_pool__numbers(struct profile_pool *pool, const s64 *values,
						    size_t nr)
{
	struct profile_numbers *numbers = malloc(sizeof(*numbers) + nr * sizeof(*values));

	if (numbers) {
		numbers->nr = nr;
		for (size_t i = 0; i < nr; i++)
			numbers->values[i] = values[i];
	}
	return intern(pool, &pool->numbers, numbers);
}
