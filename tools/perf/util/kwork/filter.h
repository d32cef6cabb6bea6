/* SPDX-License-Identifier: GPL-2.0 */
/* Which work is counted: -k, -n and --time. */
#ifndef PERF_UTIL_KWORK_FILTER_H
#define PERF_UTIL_KWORK_FILTER_H

#include <stdbool.h>
#include <linux/types.h>
#include "util/kwork/class.h"

struct kwork_filter {
	u32		classes;	/* a bit for each class that is left after -k and -n */
	u32		followed;	/* the same after -k alone */
	u32		named;		/* those that are asked for by name, not by "all" */
	u32		untimed;	/* named, but left out for having no latency */
	bool		sched;		/* -k names the class of perf kwork top */
	bool		classes_chosen;	/* -k was given */
	const char	*note;		/* why a class of -k is left out, or NULL */
	const char	*name;		/* -n without its prefix, or NULL */
	u64		from_ns;	/* --time; 0 for no limit */
	u64		to_ns;
};

/* These take an option's value, or NULL.  If it is bad they say why and return -EINVAL. */
int kwork_filter__set_classes(struct kwork_filter *filter, const char *list, bool latency);
int kwork_filter__set_name(struct kwork_filter *filter, const char *name);

/* Whether the -k @list has a class, or "all", that builtin-kwork.c does not know. */
bool kwork_filter__extends_builtin(const char *list);

/* Whether -k and -n select @key, whose full name is @name. */
bool kwork_filter__has_name(const struct kwork_filter *filter, const struct kwork_key *key,
			    const char *name);

#endif /* PERF_UTIL_KWORK_FILTER_H */
