/* SPDX-License-Identifier: GPL-2.0 */
/* The rules that tell the BPF programs what to do with a lock at each location. */
#ifndef PERF_UTIL_LOCK_NAMES_RULES_H
#define PERF_UTIL_LOCK_NAMES_RULES_H

#include "util/lock/names/types.h"

struct lock_rule_entry {
	struct lock_name_rule	rule;
	struct kbtf_type	type;		/* the struct that the rule's chains assume */
};

/* The entry for @loc in @rules, a map from locations; NULL if there is none. */
struct lock_rule_entry *lock_rules__find(struct hashmap *rules, u64 loc);
/* The same, but adds it.  NULL if out of memory. */
struct lock_rule_entry *lock_rules__get(struct hashmap *rules, u64 loc);

/* Lay @rules out as BPF searches them.  Returns the number of slots in @table. */
int lock_rules__table(struct hashmap *rules, struct lock_name_rule **table);

#endif /* PERF_UTIL_LOCK_NAMES_RULES_H */
