/* SPDX-License-Identifier: GPL-2.0 */
/* The inside of a profile, for util/profile and its tests.  Sources need only profile.h. */
#ifndef PERF_UTIL_PROFILE_TABLE_H
#define PERF_UTIL_PROFILE_TABLE_H

#include "util/profile/args.h"
#include "util/profile/hist.h"
#include "util/profile/pool.h"
#include "util/profile/profile.h"
#include "util/profile/schema.h"

#define PROFILE_VERSION		1
#define PROFILE_MAX_FRAMES	1024
#define PROFILE_MAX_NOTES	64
#define PROFILE_MAX_REASONS	64
#define PROFILE_MAX_POINTS	512
#define PROFILE_MAX_PIECES	65536
#define PROFILE_ORIGIN_LEN	128

struct profile_row {
	struct profile_stat		stat;
	struct profile_hist		hist;
	u64				worst_wall_ns;	/* 0: follows from the profile's clock */
	bool				hist_missing;	/* some of its events are not in @hist */
	bool				has_shares;	/* in a log: other rows have its shares */
	const struct profile_row	*base;		/* --diff: the row to compare with */
	struct profile_row		*next_pending;
	union profile_value		key[];		/* zero where a member is not in use */
};

struct profile_loss {
	const char	*reason;
	const char	*advice;
	u64		count;
};

struct profile_list {
	struct profile_item	*items;
	size_t			nr;
	bool			present;
};

/* A stretch of the timeline: one interval, or several once there are many. */
struct profile_point {
	u64	start_ns;
	u64	duration_ns;
	u32	intervals;
};

/* A part of a row's figures, whose events ended in one point. */
struct profile_piece {
	const struct profile_row	*row;		/* NULL: light rows, folded for room */
	u32				interval;	/* see profile_points__index() */
	u64				count;
	u64				shares;
	u64				total_ns;
	u64				max_ns;
	u64				from_ns;	/* unless 0, the time was spent from ... */
	u64				to_ns;		/* ... here to here, on the wall clock */
};

struct profile_points {
	bool			wanted;		/* it passes to what this profile is merged into */
	struct profile_point	*at;
	unsigned int		nr;
	unsigned int		intervals;	/* in a full point */
	struct profile_piece	*pieces;
	size_t			nr_pieces;
};

/* What the traced threads have spent their time on */
struct profile_budget {
	u64	cpu_ns;
	u64	stall_ns;
	u64	idle_ns;
	bool	present;
};

/* What a profile says besides its rows.  Its texts live as long as the rows. */
struct profile_facts {
	u64			start_ns;	/* wall clock */
	u64			duration_ns;
	s64			clock_offset;	/* wall clock less the source's */
	u64			interval;	/* counts from 1; 0 without -I */
	u64			elapsed_ns;	/* from the first interval's start to this one's */
	u32			parts;		/* a bit for each part that was measured */
	unsigned int		sampled;	/* 1 in this many was timed; 0 if all were */
	unsigned int		nr_merged;	/* profiles that were merged into this one */
	unsigned int		nr_origins;	/* separate traces among those */
	bool			parts_unknown;	/* it was saved without rows, which name them */
	bool			overflowed;	/* a source has added to "(other)" */
	struct profile_budget	budget;
	struct profile_stat	sum;		/* of all rows */
	u64			hist_sum;	/* of all buckets, to detect an overflow */
	struct profile_loss	losses[PROFILE_MAX_REASONS];
	unsigned int		nr_losses;
	const char		*notes[PROFILE_MAX_NOTES];
	unsigned int		nr_notes;
	const char		*closing_line;	/* of the text, or NULL; it is not saved */
};

struct profile {
	const struct profile_schema	*schema;
	u32				keys;
	struct profile_key_order	order;
	bool				log;		/* each row is one event; see log.h */
	bool				log_begins;	/* this part is the first of its output */
	bool				log_ends;
	bool				log_has_news;	/* a note that no earlier part had */
	int				*log_widths;	/* of the text's columns so far */
	char				source[PROFILE_ORIGIN_LEN];
	char				host[PROFILE_ORIGIN_LEN];
	char				kernel[PROFILE_ORIGIN_LEN];
	unsigned int			nr_cpus;	/* of that host; 0 if not known */
	struct profile_args		command;	/* of the perf that traced */
	struct profile_args		workload;	/* if this is one whole run of it */
	struct profile_facts		facts;
	struct profile_pool		pool;
	struct hashmap			index;		/* key -> row */
	struct profile_row		**rows;
	size_t				nr_rows;
	struct profile_row		*pending_rows;	/* those with pending events */
	size_t				max_rows;	/* for merging into it; 0 is no limit */
	struct profile_list		lists[PROFILE_MAX_LISTS];
	struct profile_points		points;
	struct profile			*second;
};

static inline bool profile__uses(const struct profile *profile, unsigned int member)
{
	return profile->keys & PROFILE_KEY(profile->schema->members[member].key);
}

static inline bool profile_member__is_text(const struct profile_member *member)
{
	return member->type == PROFILE_TEXT || member->type == PROFILE_CODE;
}

/* table.c.  These two print their error, and return it. */
int profile__no_memory(void);
int profile__too_large(void);
/* Forget all rows and facts, but not the keys and the origin. */
void profile__reset(struct profile *profile);
void profile__clear_lists(struct profile *profile);
/* Whether a list is present that takes the place of the text table. */
bool profile__replaces_table(const struct profile *profile);
/* This drops the points, which refer to the rows. */
void profile__keep_rows(struct profile *profile,
			bool (*keeps)(const struct profile_row *row, void *arg), void *arg);
void profile__other_key(struct profile *profile, union profile_value *key);
bool profile__is_other(const struct profile *profile, const struct profile_row *row);
struct profile_row *profile__find(struct profile *profile, const union profile_value *key);
struct profile_row *profile__findnew(struct profile *profile, const union profile_value *key);
/* Add all but the key of @from to @row, which is one of @profile's. */
int profile__add_to_row(struct profile *profile, struct profile_row *row,
			const struct profile_row *from, u64 worst_wall_ns);
int profile_row__add(struct profile_row *row, const struct profile_row *from, u64 worst_wall_ns);
/* When the longest event of @row began, on the wall clock, or 0. */
u64 profile__worst_time(const struct profile *profile, const struct profile_row *row);

bool profile_row__has_hist(const struct profile_row *row);
u64 profile_row__quantile(const struct profile_row *row, unsigned int permille);
/* The time in @stat that its counted events took: the total less the estimated parts. */
u64 profile_stat__timed_ns(const struct profile_schema *schema, const struct profile_stat *stat);

/* facts.c */
u64 profile__lost(const struct profile *profile);
/* The sum of the parts of @budget.  False if that overflows. */
bool profile_budget__wall(const struct profile_budget *budget, u64 *ns);
/* Drop the notes that, by the schema's rules, bear on none of @rows. */
void profile__keep_notes(struct profile *profile, const struct profile_row *const *rows, size_t nr);

/* keys.c */
void profile_key_order__add(struct profile_key_order *order, unsigned int key);
/* All keys of @profile, those first whose order was chosen. */
struct profile_key_order profile__key_order(const struct profile *profile);
/* "type,caller".  Returns @buf. */
const char *profile_schema__key_names(const struct profile_schema *schema, u32 keys,
				      char *buf, size_t size);
u32 profile_schema__stack_keys(const struct profile_schema *schema);
u32 profile_schema__share_keys(const struct profile_schema *schema);
/* @keys, and the keys whose values follow from theirs. */
u32 profile_schema__implied_keys(const struct profile_schema *schema, u32 keys);
/* The length of "f" in "f.isra.0+0x3c". */
size_t profile__function_length(const char *code);

/* merge.c */
enum profile_merge_flags {
	PROFILE_BY_FUNCTION	= 1 << 0,	/* drop offsets and the compiler's suffixes */
	PROFILE_PRINTABLE	= 1 << 1,	/* merge texts that are equal once escaped */
	PROFILE_SEQUEL		= 1 << 2,	/* next interval: replace what was pending */
};

/* The row of @to that @row of another profile belongs in. */
struct profile_row *profile__import_key(struct profile *to, const struct profile_row *row,
					unsigned int flags);
/* Add @from, whose keys include or imply those of @to. */
int profile__merge(struct profile *to, const struct profile *from, unsigned int flags);
/* A copy of @from with only @keys. */
struct profile *profile__regroup(const struct profile *from, u32 keys, unsigned int flags);

#endif /* PERF_UTIL_PROFILE_TABLE_H */
