// SPDX-License-Identifier: GPL-2.0
/* The keys, fields and columns of perf lock contention. */
#include <limits.h>
#include <stdio.h>
#include <linux/kernel.h>
#include "util/lock/schema.h"
#include "util/lock/stuck/list.h"
#include "util/lock/why/list.h"
#include "util/lock/wrappers.h"

#define KEY(name)	PROFILE_KEY(LOCK_KEY_##name)

static const struct profile_key keys[LOCK_NR_KEYS] = {
	[LOCK_KEY_CALLER]	= { .name = "caller", .depth = 2, .frame_of = KEY(STACK),
				    .frame = lock_wrappers__skip_named,
				  },
	[LOCK_KEY_TYPE]		= { .name = "type" },
	[LOCK_KEY_STACK]	= { .name = "stack", .depth = 3 },
	[LOCK_KEY_USTACK]	= { .name = "ustack", .depth = 1 },
	[LOCK_KEY_ADDR]		= { .name = "addr", .details = KEY(LOCK) | KEY(OBJECT) },
	[LOCK_KEY_LOCK]		= { .name = "lock", .inferable = true },
	[LOCK_KEY_OBJECT]	= { .name = "object" },
	[LOCK_KEY_THREAD]	= { .name = "thread", .aliases = { "comm", "tid" } },
	[LOCK_KEY_PROCESS]	= { .name = "process", .aliases = { "pid" } },
	[LOCK_KEY_CGROUP]	= { .name = "cgroup" },
	[LOCK_KEY_CPU]		= { .name = "cpu" },
	[LOCK_KEY_OWNER]	= { .name = "owner", .depth = 6, .shares = true },
	[LOCK_KEY_OWNER_STACK]	= { .name = "owner-stack", .depth = 8, .shares = true },
	[LOCK_KEY_WORK]		= { .name = "work" },
	[LOCK_KEY_OWNER_PROCESS] = { .name = "owner-process", .depth = 5, .shares = true },
	[LOCK_KEY_OWNER_CGROUP]	= { .name = "owner-cgroup", .depth = 4, .shares = true },
	[LOCK_KEY_OWNER_USTACK]	= { .name = "owner-ustack", .depth = 7, .shares = true },
};

#define MEMBER(json, what, of, ...) \
	{ .name = (json), .type = PROFILE_##what, .key = LOCK_KEY_##of, __VA_ARGS__ }

static const struct profile_member members[LOCK_NR_MEMBERS] = {
	[LOCK_M_TYPE]		= MEMBER("type", TEXT, TYPE),
	[LOCK_M_CALLER]		= MEMBER("caller", CODE, CALLER),
	[LOCK_M_STACK]		= MEMBER("stack", STACK, STACK),
	[LOCK_M_USTACK]		= MEMBER("ustack", STACK, USTACK),
	[LOCK_M_ADDR]		= MEMBER("addr", ADDRESS, ADDR),
	[LOCK_M_SYMBOL]		= MEMBER("symbol", TEXT, ADDR, .optional = true),
	[LOCK_M_KIND]		= MEMBER("kind", TEXT, ADDR, .optional = true),
	[LOCK_M_LOCK]		= MEMBER("lock", TEXT, LOCK),
	[LOCK_M_OBJECT]		= MEMBER("object", TEXT, OBJECT),
	[LOCK_M_THREAD]		= MEMBER("thread", TEXT, THREAD),
	[LOCK_M_TID]		= MEMBER("tid", NUMBER, THREAD),
	[LOCK_M_PROCESS]	= MEMBER("process", TEXT, PROCESS),
	[LOCK_M_PID]		= MEMBER("pid", NUMBER, PROCESS),
	[LOCK_M_CGROUP]		= MEMBER("cgroup", TEXT, CGROUP),
	[LOCK_M_CPU]		= MEMBER("cpu", NUMBER, CPU),
	[LOCK_M_OWNER]		= MEMBER("owner", TEXT, OWNER),
	[LOCK_M_OWNER_TID]	= MEMBER("owner_tid", NUMBER, OWNER, .optional = true),
	[LOCK_M_OWNER_STACK]	= MEMBER("owner_stack", STACK, OWNER_STACK),
	[LOCK_M_WORK]		= MEMBER("work", TEXT, WORK),
	[LOCK_M_OWNER_PROCESS]	= MEMBER("owner_process", TEXT, OWNER_PROCESS),
	[LOCK_M_OWNER_PID]	= MEMBER("owner_pid", NUMBER, OWNER_PROCESS),
	[LOCK_M_OWNER_CGROUP]	= MEMBER("owner_cgroup", TEXT, OWNER_CGROUP),
	[LOCK_M_OWNER_USTACK]	= MEMBER("owner_ustack", STACK, OWNER_USTACK),
};

static const struct profile_part parts[LOCK_NR_TIMES] = {
	[LOCK_TIME_SPIN]	= { .name = "spin_ns", .title = "spin", .detail = true },
	[LOCK_TIME_SLEEP]	= { .name = "sleep_ns", .title = "sleep", .detail = true },
	[LOCK_TIME_HIDDEN_SPIN]	= { .name = "hidden_spin_ns", .title = "est. spin",
				    .estimated = true },
	[LOCK_TIME_HOLD]	= { .name = "hold_ns", .title = "hold", .keeps_row = true },
};

#define TIME(option, title, what, ...) \
	{ .name = (option), .header = (title), .metric = PROFILE_##what, .width = 12, __VA_ARGS__ }

static const struct profile_field fields[] = {
	{ .name = "contended", .header = "contended", .metric = PROFILE_COUNT, .width = 10 },
	TIME("wait_total", "total wait", TOTAL),
	TIME("wait_max", "max wait", MAX),
	TIME("wait_min", "min wait", MIN),
	TIME("avg_wait", "avg wait", AVG),
	TIME("spin", "spin", PART, .part = LOCK_TIME_SPIN),
	TIME("sleep", "sleep", PART, .part = LOCK_TIME_SLEEP),
	TIME("hold", "hold", PART, .part = LOCK_TIME_HOLD),
	{ .name = "shares", .header = "shares", .metric = PROFILE_SHARES, .width = 10 },
	TIME("hidden_spin", "est. spin", PART, .part = LOCK_TIME_HIDDEN_SPIN, .automatic = true),
};

static void format_symbol(char *buf, size_t size, const union profile_value *key,
			  bool csv __maybe_unused)
{
	const char *kind = key[LOCK_M_KIND].text;

	if (*kind)
		scnprintf(buf, size, "%s (%s)", key[LOCK_M_SYMBOL].text, kind);
	else
		scnprintf(buf, size, "%s", key[LOCK_M_SYMBOL].text);
}

#define COLUMN(title, of, ...)	{ .header = (title), .member = LOCK_M_##of, __VA_ARGS__ }
#define RIGHT(digits)		.width = (digits), .flags = PROFILE_RIGHT
#define OTHER_IDS		(KEY(THREAD) | KEY(PROCESS) | KEY(OWNER_PROCESS))

/* A stack's column holds its first frame. */
static const struct profile_column columns[] = {
	COLUMN("type", TYPE, RIGHT(10)),
	COLUMN("caller", CALLER),
	COLUMN("caller", STACK, .unless = KEY(CALLER)),
	COLUMN("user caller", USTACK),
	COLUMN("address", ADDR, RIGHT(16)),
	COLUMN("symbol", SYMBOL, .flags = PROFILE_TEXT_ONLY, .format = format_symbol),
	COLUMN("symbol", SYMBOL, .flags = PROFILE_CSV_ONLY),
	COLUMN("type", KIND, .flags = PROFILE_CSV_ONLY, .unless = KEY(TYPE)),
	COLUMN("lock", LOCK),
	COLUMN("object", OBJECT),
	COLUMN("pid", TID, RIGHT(10), .unless = KEY(PROCESS), .full_header = "waiter tid"),
	COLUMN("comm", THREAD, .unless = KEY(PROCESS), .full_header = "waiter"),
	COLUMN("pid", PID, RIGHT(10), .full_header = "waiter pid"),
	COLUMN("process", PROCESS, .full_header = "waiter process"),
	COLUMN("tid", TID, RIGHT(10), .with = KEY(PROCESS), .full_header = "waiter tid"),
	COLUMN("comm", THREAD, .with = KEY(PROCESS), .full_header = "waiter"),
	COLUMN("cgroup", CGROUP, .full_header = "waiter cgroup"),
	COLUMN("cpu", CPU, RIGHT(4), .full_header = "waiter cpu"),
	COLUMN("work", WORK, .full_header = "waiter work"),
	COLUMN("owner cgroup", OWNER_CGROUP),
	COLUMN("owner pid", OWNER_PID, RIGHT(10)),
	COLUMN("owner process", OWNER_PROCESS),
	COLUMN("pid", OWNER_TID, RIGHT(10), .unless = OTHER_IDS, .full_header = "owner tid"),
	COLUMN("owner tid", OWNER_TID, RIGHT(10), .with = OTHER_IDS),
	COLUMN("owner", OWNER),
	COLUMN("owner at", OWNER_STACK),
	COLUMN("owner user at", OWNER_USTACK),
};

static const struct profile_list_type *const lists[] = {
	&lock_stuck_list, &lock_deadlock_list,
	&lock_target_list, &lock_cause_list,
};

#define RULE(glob, of, is, ...) \
	{ .note = (glob), .member = LOCK_M_##of, .value = (is), __VA_ARGS__ }
#define IN_KERNEL	.other_member = LOCK_M_TYPE, .unless = "futex:*"

static const struct profile_note_rule note_rules[] = {
	RULE("The owners of spinlocks are inexact*", TYPE, "spinlock"),
	RULE("The owners of spinlocks are inexact*", TYPE, "rwlock:*"),
	RULE("The owners of spinlocks are inexact*", KIND, "spinlock"),
	RULE("The owners of spinlocks are inexact*", KIND, "rwlock"),
	RULE("The owners of * are unknown*", OWNER, PROFILE_UNKNOWN),
	RULE("*locks*have no name*", LOCK, "(unnamed)", IN_KERNEL),
};

/* With owners but no caller among the keys, a flame graph shows only the owners' stacks. */
static u32 stack_keys(u32 used)
{
	if (!(used & LOCK_OWNER_KEYS))
		return KEY(STACK);
	if (used & KEY(CALLER))
		return KEY(STACK) | KEY(OWNER_STACK);
	return KEY(OWNER_STACK);
}

const struct profile_schema lock_schema = {
	.tool		= "lock",
	.command	= "perf lock contention",
	.metric		= "perf_lock_wait",
	.events		= "waits",
	.time		= "wait",
	.style		= PROFILE_PLAIN,
	PROFILE_SCHEMA_ARRAY(keys, keys, PROFILE_MAX_KEYS),
	PROFILE_SCHEMA_ARRAY(members, members, PROFILE_MAX_MEMBERS),
	PROFILE_SCHEMA_ARRAY(parts, parts, PROFILE_MAX_PARTS),
	PROFILE_SCHEMA_ARRAY(fields, fields, PROFILE_MAX_OWN_FIELDS),
	PROFILE_SCHEMA_ARRAY(columns, columns, PROFILE_MAX_COLUMNS),
	PROFILE_SCHEMA_ARRAY(lists, lists, PROFILE_MAX_LISTS),
	PROFILE_SCHEMA_ARRAY(note_rules, note_rules, UINT_MAX),
	.default_keys	= KEY(TYPE) | KEY(CALLER),
	.log_keys	= KEY(TYPE) | KEY(CALLER) | KEY(LOCK) | KEY(OBJECT) | KEY(THREAD) |
			  KEY(OWNER),
	.timeline	= {
		.keys		= KEY(THREAD) | KEY(PROCESS) | KEY(CPU),
		.names		= { LOCK_M_LOCK, LOCK_M_TYPE, LOCK_M_CALLER },
		.thread		= LOCK_M_THREAD,
		.tid		= LOCK_M_TID,
		.process	= LOCK_M_PROCESS,
		.pid		= LOCK_M_PID,
		.cpu		= LOCK_M_CPU,
		.cause		= LOCK_M_OWNER,
		.cause_id	= LOCK_M_OWNER_TID,
		.cause_title	= "owner",
		.cause_verb	= "owns",
		.arrival	= "goes on",
		.cause_lasts	= true,
	},
	.id_keys	= KEY(ADDR) | KEY(THREAD) | KEY(PROCESS) | KEY(OWNER) | KEY(OWNER_PROCESS),
	.default_fields	= "contended,wait_total,wait_max,avg_wait",
	.default_sort	= "wait_total",
	/* At the end of an interval, a wait that is still open shows nowhere else. */
	.interval_fields = "pending",
	.sort_option	= "-k",
	.shows_sort_fields = true,
	.text_to_stderr	= true,
	.graph_title	= "Waiters",
	.shares		= {
		.note		=
		"The profile was split by owner: min, max and percentiles describe each owner's share of a wait, not whole waits.",
		.title		= "Owners",
		.width		= "the waiting that the holder caused",
		.outer_keys	= KEY(LOCK),
	},
	.second_title	= "owner stack trace",
	.stack_keys	= stack_keys,
};
