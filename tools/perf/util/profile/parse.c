// SPDX-License-Identifier: GPL-2.0
/* Parses times, numbers, lists and names, and suggests a name for a mistyped one. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>
#include "util/debug.h"
#include "util/levenshtein.h"
#include "util/profile/escape.h"
#include "util/profile/parse.h"
#include "util/profile/table.h"
#include "util/strlist.h"

#define SHOWN_LEN	80

/* The unit that @text names, or 0. */
static u64 find_unit(const char *text)
{
	static const struct {
		const char	*name;
		u64		ns;
	} units[] = {
		{ "ns", 1 }, { "nsec", 1 },
		{ "us", NSEC_PER_USEC }, { "usec", NSEC_PER_USEC },
		{ "\xc2\xb5s", NSEC_PER_USEC }, { "\xce\xbcs", NSEC_PER_USEC },
		{ "ms", NSEC_PER_MSEC }, { "msec", NSEC_PER_MSEC },
		{ "s", NSEC_PER_SEC }, { "sec", NSEC_PER_SEC },
		{ "m", 60ULL * NSEC_PER_SEC }, { "min", 60ULL * NSEC_PER_SEC },
		{ "h", 3600ULL * NSEC_PER_SEC },
	};
	size_t len = strcspn(text, " \t\r\n");

	for (size_t i = 0; !*skip_spaces(text + len) && i < ARRAY_SIZE(units); i++) {
		if (strlen(units[i].name) == len && !strncasecmp(text, units[i].name, len))
			return units[i].ns;
	}
	return 0;
}

int profile_parse__time(const char *option, const char *text, u64 unit_ns, u64 max_ns, u64 *ns)
{
	char shown[SHOWN_LEN], limit[PROFILE_TIME_LEN];
	const char *at = skip_spaces(text);
	double fraction = 0, place = 1;
	bool overflow = false;
	int digits = 0;
	u64 whole = 0;

	/* Not strtod(): it heeds the locale, and takes "nan" and "0x1p3". */
	for (; isdigit(*at); at++, digits++) {
		overflow |= __builtin_mul_overflow(whole, 10, &whole);
		overflow |= __builtin_add_overflow(whole, *at - '0', &whole);
	}
	if (*at == '.') {
		for (at++; isdigit(*at); at++, digits++) {
			place /= 10;
			fraction += (*at - '0') * place;
		}
	}
	at = skip_spaces(at);
	if (*at)
		unit_ns = find_unit(at);
	else if (!whole && !overflow && fraction == 0)
		unit_ns = 1;

	profile_escape__text(shown, sizeof(shown), text);
	if (!digits || !unit_ns) {
		pr_err("%s: '%s' is not a time. Write a number and a unit, as in 50us or 1.5s.\n",
		       option, shown);
		return -EINVAL;
	}
	overflow |= __builtin_mul_overflow(whole, unit_ns, &whole);
	overflow |= __builtin_add_overflow(whole, (u64)(fraction * unit_ns + 0.5), &whole);
	if (overflow || whole > max_ns) {
		pr_err("%s: '%s' is too long. The limit is %s.\n", option, shown,
		       profile_time__text(limit, max_ns));
		return -EINVAL;
	}
	*ns = whole;
	return 0;
}

int profile_parse__number(const char *option, const char *text, u64 min, u64 max, u64 *value)
{
	const char *at = skip_spaces(text);
	char shown[SHOWN_LEN], *end;
	u64 number;

	errno = 0;
	number = strtoull(at, &end, strncasecmp(at, "0x", 2) ? 10 : 16);
	if (!isdigit(*at) || errno || *skip_spaces(end) || number < min || number > max) {
		pr_err("%s: '%s' is not a whole number from %" PRIu64 " to %" PRIu64 ".\n",
		       option, profile_escape__text(shown, sizeof(shown), text), min, max);
		return -EINVAL;
	}
	*value = number;
	return 0;
}

static int split(const char *option, const char *text, const char *separators,
		 int (*fn)(const char *word, void *arg), void *arg)
{
	char *copy = strdup(text), *rest = copy;
	bool empty = true;
	int err = 0;

	if (!copy) {
		pr_err("%s: out of memory.\n", option);
		return -ENOMEM;
	}
	while (!err && rest) {
		const char *word = strim(strsep(&rest, separators));

		if (*word) {
			empty = false;
			err = fn(word, arg);
		}
	}
	free(copy);

	if (empty) {
		pr_err("%s: the list is empty. Give one or more names, with commas between.\n",
		       option);
		return -EINVAL;
	}
	return err;
}

int profile_parse__list(const char *option, const char *text,
			int (*fn)(const char *word, void *arg), void *arg)
{
	return split(option, text, ",", fn, arg);
}

int profile_parse__words(const char *option, const char *text,
			 int (*fn)(const char *word, void *arg), void *arg)
{
	return split(option, text, ", ", fn, arg);
}

/* @text in lower case, with '_' for '-', and cut to fit. */
static const char *fold(char *buf, const char *text)
{
	size_t i;

	for (i = 0; text[i] && i < PROFILE_NEAR_LEN - 1; i++)
		buf[i] = text[i] == '-' ? '_' : tolower(text[i]);
	buf[i] = '\0';
	return buf;
}

static const char *name_at(const char *const *names, size_t i, size_t stride)
{
	return *(const char *const *)((const char *)names + i * stride);
}

int profile_parse__choice(const char *option, const char *word, const char *const *names,
			  size_t nr, size_t stride)
{
	char wanted[PROFILE_NEAR_LEN], folded[PROFILE_NEAR_LEN], shown[SHOWN_LEN], all[1024] = "";
	struct profile_near near = { .word = word };
	const char *trimmed;
	size_t len = 0;

	fold(wanted, word);
	trimmed = strim(wanted);
	for (size_t i = 0; i < nr; i++) {
		const char *name = name_at(names, i, stride);

		if (!name)
			continue;
		if (!strcmp(trimmed, fold(folded, name)))
			return i;
		profile_near__offer(&near, name);
		len += scnprintf(all + len, sizeof(all) - len, "%s%s", len ? ", " : "", name);
	}

	if (strcmp(trimmed, "help"))
		pr_err("%s: '%s' is unknown.%s\n", option,
		       profile_escape__text(shown, sizeof(shown), word), profile_near__hint(&near));
	pr_err("%s takes: %s\n", option, all);
	return -EINVAL;
}

void profile_near__offer(struct profile_near *near, const char *name)
{
	char word[PROFILE_NEAR_LEN], folded[PROFILE_NEAR_LEN], shown[PROFILE_NEAR_LEN];
	size_t word_len = strlen(fold(word, near->word));
	size_t name_len = strlen(fold(folded, name));
	size_t gap = max(word_len, name_len) - min(word_len, name_len);
	unsigned int limit = word_len < 5 ? 1 : word_len < 10 ? 2 : 3;
	unsigned int distance = gap, slot;

	if (gap <= limit)
		distance = levenshtein(word, folded, 1, 1, 1, 1);
	if (distance > limit) {
		/* A name that holds the word comes after all names that are only mistyped. */
		if (word_len < 3 || !strstr(folded, word))
			return;
		distance = limit + gap;
	}

	profile_escape__text(shown, sizeof(shown), name);
	for (slot = 0; slot < near->nr; slot++) {
		if (!strcmp(near->names[slot], shown))
			return;
	}
	if (near->nr < PROFILE_NEAR_MAX)
		near->nr++;
	else if (distance >= near->distance[--slot])
		return;
	for (; slot && near->distance[slot - 1] > distance; slot--) {
		near->distance[slot] = near->distance[slot - 1];
		memcpy(near->names[slot], near->names[slot - 1], PROFILE_NEAR_LEN);
	}
	near->distance[slot] = distance;
	scnprintf(near->names[slot], PROFILE_NEAR_LEN, "%s", shown);
}

const char *profile_near__hint(struct profile_near *near)
{
	size_t len = 0;

	near->hint[0] = '\0';
	for (unsigned int i = 0; i < near->nr; i++) {
		bool last = i + 1 == near->nr;

		len += scnprintf(near->hint + len, sizeof(near->hint) - len, "%s'%s'%s",
				 !i ? " Did you mean " : last ? " or " : ", ", near->names[i],
				 last ? "?" : "");
	}
	return near->hint;
}

int profile_parse__collect(const char *word, void *arg)
{
	struct strlist **list = arg;

	if (!*list)
		*list = strlist__new(NULL, NULL);
	if (!*list || (!strlist__has_entry(*list, word) && strlist__add(*list, word)))
		return profile__no_memory();
	return 0;
}
