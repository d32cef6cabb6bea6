/* SPDX-License-Identifier: GPL-2.0 */
/* What the user asks of perf kwork report or latency. */
#ifndef PERF_UTIL_KWORK_OPTIONS_H
#define PERF_UTIL_KWORK_OPTIONS_H

#include <stdbool.h>
#include <linux/types.h>
#include "util/kwork/class.h"
#include "util/kwork/filter.h"
#include "util/kwork/schema.h"
#include "util/profile/profile.h"
#include "util/profile/source/empty.h"
#include "util/profile/source/source.h"
#include "util/profile/source/target.h"

#define KWORK_MAX_STACK		127

struct profile_plan;
struct strlist;

struct kwork_opts {
	struct profile_source_opts	profile;
	struct kwork_filter		filter;
	struct profile_target		target;		/* the queuers: -p and --tid */
	struct strlist			*cgroups;	/* -G */
	struct profile_filters		filters;	/* as typed */
	bool				latency;	/* else the subcommand is report */
	unsigned int			max_stack;
};

/*
 * Fill @plan, and @opts except for its latency.  @classes and @force were given
 * before the subcommand.  Returns 0, or a negative errno after saying why.  Call
 * profile_plan__exit() and kwork_opts__exit() either way.
 */
int kwork_opts__parse(struct kwork_opts *opts, struct profile_plan *plan, int argc,
		      const char **argv, const char *classes, bool force);
void kwork_opts__exit(struct kwork_opts *opts);

static inline bool kwork_opts__has_key(const struct kwork_opts *opts, enum kwork_key_id key)
{
	return opts->profile.keys & (1U << key);
}

/* Whether only the work of some queuers counts. */
static inline bool kwork_opts__selects(const struct kwork_opts *opts)
{
	return opts->target.nr_tasks || opts->cgroups;
}

/* Whether a key or a filter needs the task that queues an item or raises a softirq. */
static inline bool kwork_opts__needs_task(const struct kwork_opts *opts)
{
	return kwork_opts__has_key(opts, KWORK_KEY_QUEUER) ||
	       kwork_opts__has_key(opts, KWORK_KEY_QUEUER_CGROUP) || kwork_opts__selects(opts);
}

/* Whether one needs anything of that event. */
static inline bool kwork_opts__has_origin(const struct kwork_opts *opts)
{
	return kwork_opts__needs_task(opts) || kwork_opts__has_key(opts, KWORK_KEY_WORKQUEUE) ||
	       kwork_opts__has_key(opts, KWORK_KEY_QUEUE_STACK);
}

static inline enum kwork_time kwork_opts__part(const struct kwork_opts *opts)
{
	return opts->latency ? KWORK_TIME_THROTTLED : KWORK_TIME_NET;
}

/* Whether -F or the sort names the time part of this subcommand. */
static inline bool kwork_opts__needs_part(const struct kwork_opts *opts)
{
	return opts->profile.parts & (1U << kwork_opts__part(opts));
}

static inline bool kwork_opts__needs_cpu_time(const struct kwork_opts *opts)
{
	return opts->profile.parts & (1U << KWORK_TIME_CPU);
}

#endif /* PERF_UTIL_KWORK_OPTIONS_H */
