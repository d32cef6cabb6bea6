/* SPDX-License-Identifier: GPL-2.0 */
/* How a command describes its keys, fields and columns to the table and the formats. */
#ifndef PERF_UTIL_PROFILE_SCHEMA_H
#define PERF_UTIL_PROFILE_SCHEMA_H

#include <stdbool.h>
#include <linux/build_bug.h>
#include <linux/kernel.h>
#include <linux/types.h>
#include "util/profile/profile.h"

#define PROFILE_KEY(id)		(1U << (id))

/* In a schema: set .@what and .nr_@what, and fail to compile if @array has over @max entries. */
#define PROFILE_SCHEMA_ARRAY(what, array, max)					\
	.what = (array),							\
	.nr_##what = ARRAY_SIZE(array) + BUILD_BUG_ON_ZERO(ARRAY_SIZE(array) > (max))

struct profile_stack;

enum profile_type {
	PROFILE_TEXT,
	PROFILE_CODE,		/* a text like "pipe_ioctl+0x3c"; --diff ignores the offset */
	PROFILE_NUMBER,
	PROFILE_ADDRESS,
	PROFILE_STACK,
	PROFILE_FLAG,		/* lists only: .number, true or false in JSON */
	PROFILE_NUMBERS,	/* lists only */
};

/* What --group-by names.  Flame graphs nest the keys by depth, then in the schema's order. */
struct profile_key {
	const char	*name;
	unsigned int	depth;		/* 0 is outermost */
	bool		shares;		/* it splits an event's time over several rows */
	u32		details;	/* keys that only describe it; a file may lack them */
	bool		inferable;	/* profile_stat.inferred refers to its value */
	const char	*aliases[3];	/* other words for it in --group-by */
	u32		frame_of;	/* it is a frame of this key's stack */
	unsigned int	(*frame)(const struct profile_stack *stack);	/* and which one */
};

/* One JSON member of a row's key or of a list's item. */
struct profile_member {
	const char		*name;
	enum profile_type	type;
	unsigned int		key;		/* the key that it is part of; unused in lists */
	const char		*wrappers;	/* stacks: a regex of frames that are no caller */
	bool			optional;	/* a saved profile may lack it */
	bool			sparse;		/* lists: JSON omits it if false or empty */
};

/* A time that each row has besides its total, and that only some sources measure. */
struct profile_part {
	const char	*name;		/* its JSON member, which ends in "_ns" */
	const char	*title;		/* in HTML */
	bool		estimated;	/* it is in the total, but belongs to no counted event */
	bool		keeps_row;	/* a row that has no other time is still shown */
	bool		detail;		/* HTML shows it in a row's details, not in a column */
};

/* What a field shows. */
enum profile_metric {
	PROFILE_COUNT,
	PROFILE_TOTAL,
	PROFILE_MIN,
	PROFILE_MAX,
	PROFILE_AVG,
	PROFILE_P50,
	PROFILE_P90,
	PROFILE_P99,
	PROFILE_P999,
	PROFILE_PERCENT,
	PROFILE_PENDING,
	PROFILE_AGE,		/* of the oldest pending event */
	PROFILE_DURATION,	/* in a log */
	PROFILE_STATE,
	PROFILE_SHARES,
	PROFILE_PART,		/* the field's .part */
	PROFILE_WORST_START,	/* seconds on the source's clock */
	PROFILE_WORST_END,
	PROFILE_WORST_TIME,	/* the time of day */
	PROFILE_WORST_THREAD,
	PROFILE_BASE_COUNT,	/* --diff: scaled to this profile's duration */
	PROFILE_BASE_TOTAL,
	PROFILE_CHANGE,
	PROFILE_CHANGE_PERCENT,
	PROFILE_KEY_ORDER,	/* only for sorting: by the members, in their order */
};

/*
 * What -F and the sort name.  Every command also has p50, p90, p99, p999,
 * percent, pending, max_time and max_thread.
 */
struct profile_field {
	const char		*name;
	const char		*header;	/* NULL: only for sorting */
	enum profile_metric	metric;
	int			width;		/* with the unit */
	unsigned int		part;		/* an index into the schema's parts */
	bool			automatic;	/* shown without -F if .part was measured */
	bool			of_base;	/* --diff: the base's value, not scaled */
	bool			spare;		/* a default that gives way in a narrow table */
};

enum profile_column_flags {
	PROFILE_RIGHT		= 1 << 0,	/* align to the right */
	PROFILE_TEXT_ONLY	= 1 << 1,
	PROFILE_CSV_ONLY	= 1 << 2,
};

/* A column of keys.  In text, a whole stack goes under its row instead. */
struct profile_column {
	const char	*header;
	/* Optional, in text: says whose it is, if rows are shares and have more than one key */
	const char	*full_header;
	unsigned int	member;		/* shown if this member's key is in use ... */
	u32		with;		/* ... and one of these keys, unless 0, ... */
	u32		unless;		/* ... and none of these keys is */
	int		width;		/* at least; a column grows to fit */
	unsigned int	flags;
	/* Optional: write the cell, unescaped.  Not called for the row "(other)". */
	void (*format)(char *buf, size_t size, const union profile_value *key, bool csv);
};

/*
 * Where a schema writes the wording of a list or a summary.  The format escapes the text and
 * starts each line as it needs to.  Only a newline at the end of @fmt ends a line.
 */
struct profile_lines {
	void (*add)(struct profile_lines *lines, const char *fmt, ...) __printf(2, 3);
};

#define profile_lines__add(lines, ...)	((lines)->add(lines, __VA_ARGS__))

/* A list of items that is saved and printed beside the table. */
struct profile_list_type {
	const char			*name;		/* its JSON member */
	const struct profile_member	*members;
	unsigned int			nr_members;
	bool				bare;		/* in JSON an item is its only member */
	bool				quiet_hides;	/* -q leaves it out of the text */
	bool				replaces_table;	/* in text, unless an option shapes that */
	const char			*branches;	/* of a tree: an item's children in JSON */
	/* Optional: word the @nr items, possibly none, that one trace found.  0 or -ENOMEM. */
	int (*describe)(struct profile_lines *lines, const struct profile_item *items, size_t nr);
};

/* How to speak of the keys that split an event over several rows; see profile_key.shares. */
struct profile_shares {
	const char	*note;		/* for a profile that was regrouped without those keys */
	const char	*title;		/* of their flame graph in HTML */
	const char	*width;		/* what the width of a frame in it stands for */
	u32		outer_keys;	/* other keys, which are its outermost frames */
};

/*
 * A note that matches the glob @note bears only on the rows whose @member matches @value.  A note
 * may have several such rules.  If the table has the member of none, the note is always shown.
 */
struct profile_note_rule {
	const char	*note;
	unsigned int	member;
	const char	*value;
	unsigned int	other_member;
	const char	*unless;	/* optional: not on the rows whose @other_member matches */
};

/* How the text table looks.  Only the text format reads it. */
enum profile_style {
	PROFILE_PLAIN,		/* fields, then keys; each time in the unit that suits it */
	PROFILE_BOXED,		/* keys, then fields, between bars; times in ms */
};

/* How a timeline draws an event.  The numbers are members, or -1 for none. */
struct profile_timeline {
	u32		keys;		/* those of the members below */
	int		names[3];	/* of its slice: the first that is no "(placeholder)" */
	int		thread, tid, process, pid, cpu;	/* its track: a thread's, else a CPU's */
	int		cause, cause_id;		/* the task where its arrow starts */
	const char	*cause_title;	/* of that task's track */
	const char	*cause_verb;	/* what that task does */
	const char	*arrival;	/* what happens where the arrow ends */
	bool		cause_lasts;	/* the task is drawn for as long as the event */
	bool		ends_at_start;	/* the arrow ends at the event's start, not at its end */
};

struct profile_schema {
	const char			*tool;		/* "tool" in JSON */
	const char			*command;	/* as the user types it */
	const char			*metric;	/* the prefix of OpenMetrics names */
	const char			*events;	/* what is counted, in the plural */
	const char			*time;		/* what the total time is called */
	enum profile_style		style;

	const struct profile_key	*keys;
	unsigned int			nr_keys;
	const struct profile_member	*members;
	unsigned int			nr_members;
	const struct profile_part	*parts;
	unsigned int			nr_parts;
	const struct profile_field	*fields;
	unsigned int			nr_fields;
	const struct profile_column	*columns;
	unsigned int			nr_columns;
	const struct profile_list_type	*const *lists;
	unsigned int			nr_lists;
	const struct profile_note_rule	*note_rules;
	unsigned int			nr_note_rules;

	u32				default_keys;
	u32				log_keys;	/* of single events, without --group-by */
	struct profile_timeline		timeline;
	u32				id_keys;	/* hold ids that differ between runs */
	const char			*default_fields;	/* as for -F */
	const char			*default_sort;		/* as for the sort option */
	const char			*interval_fields;	/* -I adds them to the default */
	const char			*sort_option;		/* for errors: "-k" */
	bool				shows_sort_fields;	/* each sort field gets a column */
	bool				text_to_stderr;		/* and not to stdout */

	const char			*second_title;		/* of profile__second() */
	const char			*graph_title;		/* of the flame graph in HTML */
	struct profile_shares		shares;

	/* The keys to add to @keys for a format that draws stacks. */
	u32 (*stack_keys)(u32 keys);
	/* Optional: word the summary that follows the text table. */
	void (*describe_sum)(struct profile_lines *lines, const struct profile_stat *sum,
			     u64 duration_ns);
};

#endif /* PERF_UTIL_PROFILE_SCHEMA_H */
