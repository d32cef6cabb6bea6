// SPDX-License-Identifier: GPL-2.0
/* Collecting the rules for the BPF programs, and laying them out as a fixed hash table. */
#include <errno.h>
#include <linux/zalloc.h>
#include "util/lock/names/rules.h"
#include "util/profile/idmap.h"

#define MAX_TABLE_BYTES	(2U << 20)

struct lock_rule_entry *lock_rules__find(struct hashmap *rules, u64 loc)
{
	struct lock_rule_entry *known;

	return hashmap__find(rules, loc, &known) ? known : NULL;
}

struct lock_rule_entry *lock_rules__get(struct hashmap *rules, u64 loc)
{
	struct lock_rule_entry *known = idmap__findnew(rules, loc, sizeof(*known));

	if (known)
		known->rule.loc = loc;
	return known;
}

/* BPF looks up only the most specific rule, so merge the cache's or area's wildcard into it. */
static struct lock_name_rule complete(struct hashmap *rules, struct lock_name_rule rule)
{
	const struct lock_rule_entry *any = lock_rules__find(rules, lock_loc__any(rule.loc));

	if (any) {
		rule.selected |= any->rule.selected;
		rule.maybe |= any->rule.maybe;
		rule.certain |= any->rule.certain;
	}
	return rule;
}

static bool fill(struct hashmap *rules, struct lock_name_rule *table, u32 nr)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry(rules, entry, bucket) {
		const struct lock_rule_entry *known = entry->pvalue;
		u32 probe = 0;

		while (table[lock_rule__slot(known->rule.loc, probe, nr - 1)].loc) {
			if (++probe == LOCK_RULE_PROBES)
				return false;
		}
		table[lock_rule__slot(known->rule.loc, probe, nr - 1)] =
			complete(rules, known->rule);
	}
	return true;
}

int lock_rules__table(struct hashmap *rules, struct lock_name_rule **table)
{
	for (u32 nr = 1; nr * sizeof(**table) <= MAX_TABLE_BYTES; nr *= 2) {
		/* Most lookups find nothing, and stop at the first free slot. */
		if (nr < 3 * hashmap__size(rules))
			continue;

		*table = calloc(nr, sizeof(**table));
		if (!*table)
			return -ENOMEM;
		if (fill(rules, *table, nr))
			return nr;
		zfree(table);
	}
	return -E2BIG;
}
