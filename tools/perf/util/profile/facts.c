// SPDX-License-Identifier: GPL-2.0
/* What a source says about a profile as a whole: its losses, notes and origin. */
#include <fnmatch.h>
#include <stdarg.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/profile/table.h"

u64 profile__lost(const struct profile *profile)
{
	u64 lost = 0;

	for (unsigned int i = 0; i < profile->facts.nr_losses; i++)
		lost += profile->facts.losses[i].count;
	return lost;
}

int profile__lose(struct profile *profile, const char *reason, u64 count, const char *advice)
{
	struct profile_facts *facts = &profile->facts;
	unsigned int i = 0;

	if (profile__lost(profile) + count < count)
		return profile__too_large();
	while (i < facts->nr_losses && strcmp(facts->losses[i].reason, reason))
		i++;
	/* Once the array is full, its last entry counts all further reasons. */
	if (i >= PROFILE_MAX_REASONS - 1) {
		i = PROFILE_MAX_REASONS - 1;
		reason = PROFILE_OTHER;
	}

	reason = profile__text(profile, reason);
	advice = profile__text(profile, advice);
	if (!reason || !advice)
		return profile__no_memory();
	facts->losses[i].reason = reason;
	if (*advice || !facts->losses[i].advice)
		facts->losses[i].advice = advice;
	facts->losses[i].count += count;
	if (i == facts->nr_losses)
		facts->nr_losses++;
	return 0;
}

int profile__note(struct profile *profile, const char *fmt, ...)
{
	struct profile_facts *facts = &profile->facts;
	const char *note;
	char text[1024];
	va_list args;

	va_start(args, fmt);
	vscnprintf(text, sizeof(text), fmt, args);
	va_end(args);

	if (facts->nr_notes == PROFILE_MAX_NOTES)
		return 0;
	note = profile__text(profile, facts->nr_notes < PROFILE_MAX_NOTES - 1 ? strim(text) :
			     "Further notes were left out.");
	if (!note)
		return profile__no_memory();
	for (unsigned int i = 0; i < facts->nr_notes; i++) {
		if (facts->notes[i] == note)
			return 0;
	}
	facts->notes[facts->nr_notes++] = note;
	return 0;
}

static bool rule_covers(const struct profile_note_rule *rule, const struct profile_row *row)
{
	const char *other = rule->unless ? row->key[rule->other_member].text : NULL;

	return !fnmatch(rule->value, row->key[rule->member].text, 0) &&
	       (!other || fnmatch(rule->unless, other, 0));
}

static bool note_bears(const struct profile *profile, const char *note,
		       const struct profile_row *const *rows, size_t nr)
{
	const struct profile_schema *schema = profile->schema;
	bool has_rule = false;

	for (unsigned int i = 0; i < schema->nr_note_rules; i++) {
		const struct profile_note_rule *rule = &schema->note_rules[i];

		if (fnmatch(rule->note, note, 0) || (nr && !profile__uses(profile, rule->member)))
			continue;
		has_rule = true;
		for (size_t j = 0; j < nr; j++) {
			if (rule_covers(rule, rows[j]))
				return true;
		}
	}
	return !has_rule;
}

void profile__keep_notes(struct profile *profile, const struct profile_row *const *rows, size_t nr)
{
	struct profile_facts *facts = &profile->facts;
	unsigned int kept = 0;

	for (unsigned int i = 0; i < facts->nr_notes; i++) {
		if (note_bears(profile, facts->notes[i], rows, nr))
			facts->notes[kept++] = facts->notes[i];
	}
	facts->nr_notes = kept;
}

int profile__set_closing_line(struct profile *profile, const char *line)
{
	profile->facts.closing_line = profile__text(profile, line);
	return profile->facts.closing_line ? 0 : profile__no_memory();
}

void profile__measure(struct profile *profile, unsigned int part)
{
	profile->facts.parts |= 1U << part;
}

void profile__set_sampled(struct profile *profile, unsigned int period)
{
	profile->facts.sampled = period > 1 ? period : 0;
}

void profile__set_budget(struct profile *profile, u64 cpu_ns, u64 stall_ns, u64 idle_ns)
{
	profile->facts.budget = (struct profile_budget) { cpu_ns, stall_ns, idle_ns, true };
}

bool profile_budget__wall(const struct profile_budget *budget, u64 *ns)
{
	return !__builtin_add_overflow(budget->cpu_ns, budget->stall_ns, ns) &&
	       !__builtin_add_overflow(*ns, budget->idle_ns, ns);
}

void profile__set_origin(struct profile *profile, const char *host, const char *kernel)
{
	if (host)
		scnprintf(profile->host, sizeof(profile->host), "%s", host);
	if (kernel)
		scnprintf(profile->kernel, sizeof(profile->kernel), "%s", kernel);
}
