// SPDX-License-Identifier: GPL-2.0
/* The arguments of -L: parsing each, and the ranges of addresses that they select. */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include "util/debug.h"
#include "util/lock/names/filter.h"
#include "util/lock/names/globals.h"
#include "util/profile/array.h"

#define HEX_DIGITS	"0123456789abcdefABCDEF"
/* Shorter words of hexadecimal letters are names. */
#define MIN_BARE_ADDRESS	8

const struct lock_alias lock_aliases[] = {
	{ "mmap_lock",	"mm_struct.mmap_lock" },
	{ "siglock",	"sighand_struct.siglock" },
	{ "rq_lock",	"rq.__lock" },
	{ "zone_lock",	"zone.lock" },
	{}
};

const char *lock_alias__of(const char *name)
{
	for (const struct lock_alias *alias = lock_aliases; alias->name; alias++) {
		if (!strcmp(name, alias->name))
			return alias->alias;
	}
	return NULL;
}

static bool parse_number(const char *text, int base, u64 *value)
{
	char *end;

	errno = 0;
	*value = strtoull(text, &end, base);
	return isxdigit((unsigned char)*text) && !*end && !errno;
}

int lock_word__parse(struct lock_word *word, const char *text)
{
	const char *name = text + (*text == '&');
	size_t len = strcspn(name, "+");

	*word = (struct lock_word){ .text = text, .has_offset = name[len] };

	if (isdigit((unsigned char)*text) ||
	    (strlen(text) >= MIN_BARE_ADDRESS && !text[strspn(text, HEX_DIGITS)])) {
		word->kind = LOCK_WORD_ADDRESS;
		if (parse_number(text, 16, &word->value) && word->value)
			return 0;
		pr_err("'%s' is not a lock's address: give up to 16 hexadecimal digits, as -l shows them.\n",
		       text);
		return -EINVAL;
	}

	if (!len || len >= sizeof(word->name) ||
	    (word->has_offset && !parse_number(name + len + 1, 0, &word->value))) {
		pr_err("'%s' is not a lock: give an address, SYMBOL[+OFFSET], STRUCT.MEMBER or '&CACHE[+OFFSET]'.\n",
		       text);
		return -EINVAL;
	}

	word->kind = name == text ? LOCK_WORD_NAME : LOCK_WORD_CACHE;
	memcpy(word->name, name, len);
	for (const struct lock_alias *alias = lock_aliases; alias->name; alias++) {
		if (!strcasecmp(text, alias->alias))
			scnprintf(word->name, sizeof(word->name), "%s", alias->name);
	}
	return 0;
}

bool lock_name__matches(const char *name, const char *word)
{
	/* The locks of the building blocks. */
	static const char * const tails[] = {
		"", ".lock", ".xa_lock", ".ma_lock", ".wait.lock", ".slock",
	};

	if (!strchr(word, '.'))
		return !strcmp(name, word);
	if (!strstarts(name, word))
		return false;

	for (size_t i = 0; i < ARRAY_SIZE(tails); i++) {
		if (!strcmp(name + strlen(word), tails[i]))
			return true;
	}
	return false;
}

void lock_filter__exit(struct lock_filter *filter)
{
	zfree(&filter->spans);
	zfree(&filter->words);
}

int lock_filter__add_span(struct lock_filter *filter, u64 start, u64 size)
{
	struct lock_span *span;

	for (size_t i = 0; i < filter->nr_spans; i++) {
		if (filter->spans[i].start == start && filter->spans[i].size == size)
			return 0;
	}

	span = profile_array__add(filter->spans, filter->nr_spans);
	if (!span)
		return -ENOMEM;
	*span = (struct lock_span){ start, size };
	return 0;
}

int lock_filter__add_word(struct lock_filter *filter, const struct lock_word *word)
{
	struct lock_word *slot = profile_array__add(filter->words, filter->nr_words);

	if (!slot)
		return -ENOMEM;
	*slot = *word;
	slot->text = NULL;
	return 0;
}

bool lock_filter__is_called_a_lock(const char *name)
{
	static const char * const endings[] = { "lock", "mutex", "sem" };
	size_t len = strcspn(name, ".");

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		size_t ending = strlen(endings[i]);

		if (len >= ending && !strncmp(name + len - ending, endings[i], ending))
			return true;
	}
	return false;
}

int lock_filter__add_globals(struct lock_filter *filter, const struct lock_globals *globals,
			     const struct lock_word *word)
{
	/* A lock stands for itself, and not for the spinlock inside it. */
	bool is_lock = !word->has_offset && lock_filter__is_called_a_lock(word->name);
	int found = 0;

	for (size_t i = 0; i < globals->nr; i++) {
		const struct lock_global *global = &globals->all[i];

		if (strcmp(global->name, word->name))
			continue;
		if (lock_filter__add_span(filter, global->addr +
					  (is_lock ? global->lock_offset : word->value),
					  is_lock || word->has_offset ? 1 : global->size) ||
		    (is_lock && filter->rt &&
		     lock_filter__add_span(filter, global->addr + LOCK_RT_MUTEX_OFFSET, 1)))
			return -ENOMEM;
		found++;
	}
	return found;
}

bool lock_filter__covers(const struct lock_filter *filter, u64 addr)
{
	for (size_t i = 0; i < filter->nr_spans; i++) {
		if (addr - filter->spans[i].start < filter->spans[i].size)
			return true;
	}
	return false;
}
