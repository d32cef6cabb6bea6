/* SPDX-License-Identifier: GPL-2.0 */
/* The chains of pointers from a lock to its object's name, and those that confirm its type. */
#ifndef PERF_UTIL_LOCK_NAMES_OBJECTS_H
#define PERF_UTIL_LOCK_NAMES_OBJECTS_H

#include "util/lock/names/members.h"

struct lock_caches;

/* Fill in @rule's type check and object for @field; without @certain, the type is a guess. */
void lock_objects__describe(struct kbtf *types, const struct lock_field *field, bool certain,
			    struct lock_name_rule *rule);

/* Add a rule for each location in @caches that has an object or a type check. */
int lock_objects__add_rules(struct kbtf *types, struct lock_caches *caches,
			    struct hashmap *rules);

#endif /* PERF_UTIL_LOCK_NAMES_OBJECTS_H */
