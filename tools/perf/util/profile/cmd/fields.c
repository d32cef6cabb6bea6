// SPDX-License-Identifier: GPL-2.0
/* Turns -F and the sort option into fields of the schema. */
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <subcmd/pager.h>
#include "util/profile/cmd/fields.h"
#include "util/profile/cmd/options.h"
#include "util/profile/format/format.h"
#include "util/profile/parse.h"
#include "util/profile/schema.h"

struct field_parser {
	struct profile_fields	*fields;
	struct profile_fields	known;
	const char		*names[PROFILE_MAX_FIELDS];
	const char		*option;
};

/* Each command has its own words for these figures, and takes those of the others too. */
static const struct {
	const char		*words[2];
	enum profile_metric	metric;
} synonyms[] = {
	{ { "count", "contended" },		PROFILE_COUNT },
	{ { "total", "wait_total" },		PROFILE_TOTAL },
	{ { "max", "wait_max" },		PROFILE_MAX },
	{ { "min", "wait_min" },		PROFILE_MIN },
	{ { "avg", "avg_wait" },		PROFILE_AVG },
};

static bool is_synonym(const char *word, enum profile_metric metric)
{
	for (size_t i = 0; i < ARRAY_SIZE(synonyms); i++) {
		const char *const *words = synonyms[i].words;

		for (size_t j = 0; j < ARRAY_SIZE(synonyms[i].words); j++) {
			if (synonyms[i].metric == metric && !strcasecmp(word, words[j]))
				return true;
		}
	}
	return false;
}

/* This command's own word for @word, or else @word. */
static const char *own_word(const struct profile_fields *known, const char *word)
{
	const char *own = NULL;

	for (unsigned int i = 0; i < known->nr; i++) {
		if (!strcasecmp(word, known->at[i]->name))
			return word;
		if (!own && is_synonym(word, known->at[i]->metric))
			own = known->at[i]->name;
	}
	return own ?: word;
}

static int parse_field(const char *word, void *arg)
{
	struct field_parser *parser = arg;
	int index = profile_parse__choice(parser->option,
					  own_word(&parser->known, word + (*word == '+')),
					  parser->names, parser->known.nr, sizeof(*parser->names));

	if (index < 0)
		return index;
	profile_fields__add(parser->fields, parser->known.at[index]);
	return 0;
}

static int parse_fields(struct profile_fields *fields, const struct profile_schema *schema,
			const char *option, const char *names, bool sorting)
{
	struct field_parser parser = { .fields = fields, .option = option };

	for (unsigned int i = 0; i < schema->nr_fields; i++) {
		if (sorting || schema->fields[i].header)
			profile_fields__add(&parser.known, &schema->fields[i]);
	}
	profile_fields__add_common(&parser.known);
	for (unsigned int i = 0; i < parser.known.nr; i++)
		parser.names[i] = parser.known.at[i]->name;

	return profile_parse__words(option, names, parse_field, &parser);
}

int profile_fields__choose(struct profile_print_opts *print, const struct profile_schema *schema,
			   const struct profile_opts *opts)
{
	const char *names = opts->fields;
	int err = 0;

	print->narrow = names || opts->group_by;
	print->to_screen = !opts->output && (isatty(STDOUT_FILENO) || pager_in_use());
	print->usual_fields = !names || names[strspn(names, " ")] == '+';
	if (print->usual_fields)
		err = parse_fields(&print->fields, schema, "-F", schema->default_fields, false);
	if (!err && names)
		err = parse_fields(&print->named, schema, "-F", names, false);
	for (unsigned int i = 0; i < print->named.nr; i++)
		profile_fields__add(&print->fields, print->named.at[i]);
	if (!err && print->usual_fields && opts->interval_ms && schema->interval_fields)
		err = parse_fields(&print->fields, schema, "-F", schema->interval_fields, false);
	if (!err)
		err = parse_fields(&print->order, schema, schema->sort_option,
				   opts->sort ?: schema->default_sort, true);

	/* A sort field gets a column.  For the schema's own fields, the schema decides. */
	for (unsigned int i = 0; !err && i < print->order.nr; i++) {
		const struct profile_field *field = print->order.at[i];

		if (field->header && (schema->shows_sort_fields || field->metric == PROFILE_PART ||
				      profile_field__is_common(field)))
			profile_fields__add(&print->fields, field);
	}
	return err;
}
