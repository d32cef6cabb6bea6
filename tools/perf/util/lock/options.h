/* SPDX-License-Identifier: GPL-2.0 */
/* The options of perf lock contention, and what follows from them for a source. */
#ifndef PERF_UTIL_LOCK_OPTIONS_H
#define PERF_UTIL_LOCK_OPTIONS_H

#include "util/lock/schema.h"
#include "util/lock/types.h"
#include "util/lock/why/options.h"
#include "util/profile/source/empty.h"
#include "util/profile/source/source.h"
#include "util/profile/source/target.h"

#define LOCK_MAX_STACK		127
#define LOCK_NAME_KEYS		(LOCK_KEY(ADDR) | LOCK_KEY(LOCK) | LOCK_KEY(OBJECT))

struct lock_names_opts;
struct profile_plan;
struct strlist;

struct lock_delay_spec {
	char	*lock;
	u64	ns;
};

struct lock_opts {
	struct profile_source_opts	profile;
	struct profile_target		target;
	struct profile_filters		filters;	/* -Y, -L, -S and -G as typed */
	struct lock_type_filter		types;		/* -Y */
	char				*locks;		/* all of -L, joined with commas */
	struct strlist			*functions;	/* -S */
	struct strlist			*cgroups;	/* -G */
	struct lock_delay_spec		*delays;	/* -J */
	size_t				nr_delays;
	struct lock_why_opts		why;
	int				stack_skip;	/* -1 to find the caller by symbols */
	unsigned int			max_stack;	/* 0 for the defaults */
	unsigned int			sample;		/* time one wait in this many; 0 for all */
	bool				by_thread;
	bool				by_addr;
	bool				by_cgroup;
	bool				by_owner;
	bool				stuck;
	bool				hidden_spin;

	/* The rest follows from the options above. */
	u32		keys;		/* the keys of the first and the second table */
	unsigned int	depth;		/* frames to keep of the waiter's stack, from the caller */
	unsigned int	shown_depth;	/* how many of those frames the key "stack" has */
	unsigned int	other_depth;	/* frames of the user stack and of the owner's stack */
	bool		owners;		/* track which task holds each contended lock */
	bool		whole_rows;	/* a table has no owner key, so it counts whole waits */
	bool		share_rows;	/* a table splits each wait among the lock's owners */
	bool		samples_stalls;	/* the text may end with a line that names -Y stall */
	bool		exclusive;	/* a wait's time leaves out the waits nested in it */
};

/*
 * Fill @opts and @plan, which start as zeros.  Returns 0, or a negative errno
 * after saying why.  Call the exit functions of both either way.
 */
int lock_opts__parse(struct lock_opts *opts, struct profile_plan *plan, int argc,
		     const char **argv, const char *output, bool force);
void lock_opts__exit(struct lock_opts *opts);

/* options-why.c: make @plan for --why. */
int lock_opts__plan_why(struct lock_opts *opts, struct profile_plan *plan,
			struct profile_opts *shared, int argc, const char **argv);

static inline bool lock_opts__names_locks(const struct lock_opts *opts)
{
	return (opts->keys & LOCK_NAME_KEYS) || opts->locks || opts->stuck;
}

/* If @profile is empty, note which options may have left the waits out. */
int lock_opts__explain_empty(const struct lock_opts *opts, struct profile *profile);

static inline bool lock_opts__names_futexes(const struct lock_opts *opts)
{
	const u64 futexes = LOCK_TYPE_BIT(FUTEX_MUTEX) | LOCK_TYPE_BIT(FUTEX_RWLOCK) |
			    LOCK_TYPE_BIT(FUTEX_PI) | LOCK_TYPE_BIT(FUTEX_WAIT);

	return (opts->types.mask & futexes) && lock_opts__names_locks(opts);
}

/* What the options ask of util/lock/names. */
void lock_opts__names(const struct lock_opts *opts, struct lock_names_opts *names);

/* Says so, and returns -ENOMEM. */
int lock_out_of_memory(void);

#endif /* PERF_UTIL_LOCK_OPTIONS_H */
