/* SPDX-License-Identifier: GPL-2.0 */
/* What BPF is told about places beforehand. */
#ifndef PERF_UTIL_LOCK_NAMES_RULES_H
#define PERF_UTIL_LOCK_NAMES_RULES_H

#include "util/lock/names/types.h"

struct lock_known {
	struct lock_name_rule	rule;
	struct lock_type	type;		/* that its proof and its object are about */
};

/* The entry for @place in @rules, a map from places; NULL if there is none. */
struct lock_known *lock_rules__find(struct hashmap *rules, u64 place);
/* The same, but adds it.  NULL if out of memory. */
struct lock_known *lock_rules__get(struct hashmap *rules, u64 place);

/* Lay @rules out as BPF searches them.  Returns the number of slots in @table. */
int lock_rules__table(struct hashmap *rules, struct lock_name_rule **table);

#endif /* PERF_UTIL_LOCK_NAMES_RULES_H */
