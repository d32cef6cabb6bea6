// SPDX-License-Identifier: GPL-2.0
/* --where: choosing rows by the members of their keys. */
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include "util/debug.h"
#include "util/profile/array.h"
#include "util/profile/escape.h"
#include "util/profile/parse.h"
#include "util/profile/where.h"

struct selection {
	const struct profile_where	*where;
	const struct profile_row	*other;	/* the row "(other)", which no condition can test */
};

static int parse_condition(const char *word, void *arg)
{
	struct profile_where *where = arg;
	const struct profile_schema *schema = where->schema;
	const char *equals = strchr(word, '=');
	struct profile_condition *condition;
	char name[64];
	bool negated;
	int member;

	if (!equals || equals == word) {
		pr_err("--where: '%s' is not KEY=GLOB or KEY!=GLOB.\n", word);
		return -EINVAL;
	}
	negated = equals[-1] == '!';
	scnprintf(name, sizeof(name), "%.*s", (int)(equals - word) - negated, word);
	member = profile_parse__choice("--where", strim(name), &schema->members[0].name,
				       schema->nr_members, sizeof(*schema->members));
	if (member < 0)
		return member;

	condition = profile_array__add(where->conditions, where->nr);
	if (!condition)
		return profile__no_memory();
	condition->member = member;
	condition->negated = negated;
	condition->glob = strdup(skip_spaces(equals + 1));
	where->keys |= PROFILE_KEY(schema->members[member].key);
	return condition->glob ? 0 : profile__no_memory();
}

int profile_where__parse(struct profile_where *where, const char *text)
{
	return profile_parse__list("--where", text, parse_condition, where);
}

void profile_where__exit(struct profile_where *where)
{
	while (where->nr)
		free(where->conditions[--where->nr].glob);
	zfree(&where->conditions);
}

/* A name that was copied from a report matches itself, even "[vdso]". */
static bool text_matches(const char *glob, const char *text)
{
	return !strcmp(glob, text) || !fnmatch(glob, text, 0);
}

static bool code_matches(const char *glob, const char *code)
{
	char function[1024];

	scnprintf(function, sizeof(function), "%.*s", (int)profile__function_length(code), code);
	return text_matches(glob, function) || text_matches(glob, code);
}

static bool value_matches(const char *glob, enum profile_type type, union profile_value value)
{
	char number[24];

	if (type == PROFILE_TEXT)
		return text_matches(glob, value.text);
	if (type == PROFILE_CODE)
		return code_matches(glob, value.text);
	if (type == PROFILE_ADDRESS) {
		/* JSON has the "0x", and the text table has not. */
		scnprintf(number, sizeof(number), "0x%" PRIx64, value.address);
		return text_matches(glob, number) || text_matches(glob, number + 2);
	}
	if (type != PROFILE_STACK) {
		scnprintf(number, sizeof(number), "%" PRId64, value.number);
		return text_matches(glob, number);
	}
	for (unsigned int i = 0; i < value.stack->nr; i++) {
		if (code_matches(glob, value.stack->frames[i].name))
			return true;
	}
	return false;
}

/* Each member has to match one of its globs, if it has any, and none of its negated globs. */
static bool row_matches(const struct profile_row *row, void *arg)
{
	const struct selection *selection = arg;
	const struct profile_where *where = selection->where;
	u64 named = 0, matched = 0;

	if (row == selection->other)
		return false;

	for (size_t i = 0; i < where->nr; i++) {
		const struct profile_condition *condition = &where->conditions[i];
		unsigned int member = condition->member;
		bool match = value_matches(condition->glob, where->schema->members[member].type,
					   row->key[member]);

		if (condition->negated && match)
			return false;
		named |= (u64)!condition->negated << member;
		matched |= (u64)match << member;
	}
	return named == matched;
}

int profile_where__apply(const struct profile_where *where, struct profile *profile)
{
	union profile_value key[PROFILE_MAX_MEMBERS];
	char time[PROFILE_TIME_LEN];
	struct profile_row *other;
	int err = 0;

	profile__other_key(profile, key);
	other = profile__find(profile, key);
	if (other && other->stat.total_ns)
		err = profile__note(profile, "--where cannot test the %s in %s, and leaves it out.",
				    profile_time__text(time, other->stat.total_ns), PROFILE_OTHER);

	profile__keep_rows(profile, row_matches, &(struct selection){ where, other });
	return err;
}
