/* SPDX-License-Identifier: GPL-2.0 */
/* What the user asks of perf kwork report or latency. */
#ifndef PERF_UTIL_KWORK_OPTIONS_H
#define PERF_UTIL_KWORK_OPTIONS_H

#include <stdbool.h>
#include <linux/types.h>
#include "util/kwork/class.h"
#include "util/kwork/schema.h"
#include "util/profile/profile.h"
#include "util/profile/source/source.h"

#define KWORK_MAX_STACK		127

struct kwork_filter {
	u32		classes;		/* what is left after -k and -n */
	bool		classes_chosen;	/* by -k */
	const char	*name;		/* -n without its prefix, or NULL */
	u64		from_ns;	/* --time; 0 for no limit */
	u64		to_ns;
};

struct kwork_opts {
	struct profile_source_opts profile;
	struct kwork_filter	filter;
	bool			latency;
	unsigned int		max_stack;
	const char		*note;		/* about a class that has no such time, or NULL */
};

static inline bool kwork_opts__has_key(const struct kwork_opts *opts, enum kwork_key_id key)
{
	return opts->profile.keys & (1U << key);
}

/* Whether a key needs the event that queues an item or raises a softirq. */
static inline bool kwork_opts__has_origin(const struct kwork_opts *opts)
{
	return kwork_opts__has_key(opts, KWORK_KEY_WORKQUEUE) ||
	       kwork_opts__has_key(opts, KWORK_KEY_QUEUER) ||
	       kwork_opts__has_key(opts, KWORK_KEY_QUEUE_STACK);
}

static inline enum kwork_time kwork_opts__part(const struct kwork_opts *opts)
{
	return opts->latency ? KWORK_TIME_THROTTLED : KWORK_TIME_NET;
}

/* Whether -F or the sort names that part. */
static inline bool kwork_opts__needs_part(const struct kwork_opts *opts)
{
	return opts->profile.parts & (1U << kwork_opts__part(opts));
}

/* These take an option's value, or NULL.  If it is bad they say why and return -EINVAL. */
int kwork_filter__set_classes(struct kwork_opts *opts, const char *classes);
int kwork_filter__set_name(struct kwork_filter *filter, const char *name);
int kwork_filter__set_time(struct kwork_filter *filter, const char *span);

/* Whether -k and -n select @key, whose full name is @name. */
bool kwork_filter__has_name(const struct kwork_filter *filter, const struct kwork_key *key,
			    const char *name);

#endif /* PERF_UTIL_KWORK_OPTIONS_H */
