/* SPDX-License-Identifier: GPL-2.0 */
/* The ways from a lock to the name of its object, and those that prove its type. */
#ifndef PERF_UTIL_LOCK_NAMES_OBJECTS_H
#define PERF_UTIL_LOCK_NAMES_OBJECTS_H

#include "util/lock/names/members.h"

struct lock_caches;

/* Fill in @rule's proof and object for @field; without @certain, the type is a guess. */
void lock_objects__describe(struct lock_types *types, const struct lock_field *field, bool certain,
			    struct lock_name_rule *rule);

/* Add a rule for each place in @caches that has an object or a proof. */
int lock_objects__add_rules(struct lock_types *types, struct lock_caches *caches,
			    struct hashmap *rules);

#endif /* PERF_UTIL_LOCK_NAMES_OBJECTS_H */
