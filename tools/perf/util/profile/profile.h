/* SPDX-License-Identifier: GPL-2.0 */
/* The table that every source fills and every format prints: key tuple -> times. */
#ifndef PERF_UTIL_PROFILE_PROFILE_H
#define PERF_UTIL_PROFILE_PROFILE_H

#include <stdbool.h>
#include <linux/compiler.h>
#include <linux/types.h>

/* What a schema may have at most.  PROFILE_SCHEMA_ARRAY() checks it at compile time. */
#define PROFILE_MAX_KEYS	32	/* a set of keys is a u32 */
#define PROFILE_MAX_MEMBERS	32
#define PROFILE_MAX_PARTS	6
#define PROFILE_MAX_COLUMNS	64
#define PROFILE_MAX_OWN_FIELDS	24
#define PROFILE_MAX_LISTS	8

#define PROFILE_COMM_LEN	16

#define PROFILE_OTHER		"(other)"
#define PROFILE_NO_STACK	"(no stack)"
#define PROFILE_UNKNOWN		"(unknown)"

struct profile;
struct profile_list_type;
struct profile_schema;

struct profile_frame {
	u64		ip;	/* 0 if not known */
	const char	*name;	/* from profile__text(): "pipe_ioctl+0x3c" */
};

struct profile_stack {
	unsigned int		nr;
	struct profile_frame	frames[];	/* innermost first */
};

struct profile_numbers {
	size_t	nr;
	s64	values[];
};

/*
 * One JSON member of a key.  Texts and stacks are interned: equal means
 * identical.  They last until the profile is printed, so with -I a source must
 * not keep them from one interval to the next.  NULL stands for an empty one.
 */
union profile_value {
	const char			*text;
	s64				number;
	u64				address;
	const struct profile_stack	*stack;
	const struct profile_numbers	*numbers;
};

/* An entry of a list beside the table. */
struct profile_item {
	const union profile_value	*values;	/* one for each member of its list */
	unsigned int			origin;		/* tells merged traces apart */
	unsigned int			depth;		/* in a tree, where parents come first */
};

/* Keys in the order in which the user named them. */
struct profile_key_order {
	u8	at[PROFILE_MAX_KEYS];
	u8	nr;
};

/* The longest event of a row. */
struct profile_worst {
	u64	start_ns;	/* on the source's clock; 0 if not known */
	s32	tid;
	char	comm[PROFILE_COMM_LEN];
};

/* A row may have time but no count: a share of another row's event, or an estimate. */
struct profile_stat {
	u64			count;
	u64			shares;		/* timed shares of events that another row counts */
	u64			total_ns;
	u64			min_ns;		/* min and max are both 0 if nothing was timed */
	u64			max_ns;
	u64			pending;	/* events that have begun and not ended */
	u64			age_ns;		/* of the oldest of those that is not timed yet */
	u64			part_ns[PROFILE_MAX_PARTS];	/* by the schema's parts */
	struct profile_worst	worst;
	bool			inferred;	/* for some event, a name was inferred */
};

/* A table grouped by @keys.  Commands get theirs from profile__run(). */
struct profile *profile__new(const struct profile_schema *schema, u32 keys);
void profile__delete(struct profile *profile);

/* Out of memory these return NULL, and the next profile__add() fails. */
const char *profile__text(struct profile *profile, const char *text);
const struct profile_stack *profile__stack(struct profile *profile,
					   const struct profile_frame *frames, unsigned int nr);
const struct profile_numbers *profile__numbers(struct profile *profile, const s64 *values,
					       size_t nr);

/*
 * @key has a value for each member of the schema; those of keys that the profile
 * is not grouped by are ignored.  A NULL @key means the row "(other)".
 * @hist, if not NULL, has @nr_buckets counts on the scale of bpf_skel/profile/hist.h.
 */
int profile__add(struct profile *profile, const union profile_value *key,
		 const struct profile_stat *stat, const u64 *hist, unsigned int nr_buckets);
/* The same for at most one event: its bucket follows from @stat->max_ns. */
int profile__add_event(struct profile *profile, const union profile_value *key,
		       const struct profile_stat *stat);

/* Append an item to one of the schema's lists.  NULL @values only makes the list appear. */
int profile__add_item(struct profile *profile, const struct profile_list_type *list,
		      const union profile_value *values);
/* The same for a tree.  @depth is at most one more than that of the item before. */
int profile__add_branch(struct profile *profile, const struct profile_list_type *list,
			const union profile_value *values, unsigned int depth);

/* Count events that could not be timed.  @advice says what to change. */
int profile__lose(struct profile *profile, const char *reason, u64 count, const char *advice);
/* Add a note, which is printed as a warning and saved with the profile. */
int profile__note(struct profile *profile, const char *fmt, ...) __printf(2, 3);
/* End the text with the comment @line, which comes after the warnings too. */
int profile__set_closing_line(struct profile *profile, const char *line);
/* Declare that the source measures @part, an index into the schema's parts. */
void profile__measure(struct profile *profile, unsigned int part);
/* One event in @period was timed, and the source has scaled the rows up. */
void profile__set_sampled(struct profile *profile, unsigned int period);
/* All time of the traced threads: running, held up, and waiting for something to do. */
void profile__set_budget(struct profile *profile, u64 cpu_ns, u64 stall_ns, u64 idle_ns);
/* Where a recording was made; either may be NULL. */
void profile__set_origin(struct profile *profile, const char *host, const char *kernel);
/* The table that text output prints after this one, or NULL if none was asked for. */
struct profile *profile__second(struct profile *profile);

#endif /* PERF_UTIL_PROFILE_PROFILE_H */
