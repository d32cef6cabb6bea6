/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The modules that were loaded or unloaded during an interval.  Addresses are named at the
 * interval's end, when a new module may lie where an unloaded one was.
 */
#ifndef PERF_UTIL_PROFILE_SOURCE_KMODULES_H
#define PERF_UTIL_PROFILE_SOURCE_KMODULES_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

#define KMODULE_NAME_LEN	64

struct kmodule;

/* All zeros is an empty list. */
struct kmodules {
	struct kmodule	*all;
	size_t		nr;
	int		uevents;	/* how many the kernel had sent at the last look */
	bool		changed;	/* since the last kmodules__cut() */
	bool		failed;		/* out of memory, so the list is not whole */
	char		unloaded[KMODULE_NAME_LEN];	/* one unloaded in that interval, or "" */
};

/* Take the modules that are loaded now for those that always were. */
void kmodules__init(struct kmodules *modules);
void kmodules__exit(struct kmodules *modules);

/* Look for changes, which is cheap if there are none. */
void kmodules__poll(struct kmodules *modules);
/* End an interval; the two functions below refer to it.  True if symbols may have changed. */
bool kmodules__cut(struct kmodules *modules);

/* Was the module @name (in brackets or not) loaded in an interval in which one was unloaded? */
bool kmodules__is_successor(const struct kmodules *modules, const char *name);
/* May @addr have been in other code than the function at @start, of the module @name? */
bool kmodules__was_other_code(const struct kmodules *modules, const char *name, u64 start,
			      u64 addr);

#endif /* PERF_UTIL_PROFILE_SOURCE_KMODULES_H */
