// SPDX-License-Identifier: GPL-2.0
/* The lists that --why adds to a profile, and their wording. */
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/lock/why/list.h"
#include "util/profile/escape.h"
#include "util/profile/table.h"

#define SCREEN_WIDTH	100
#define MAX_NAME	60
#define INDENT		3
#define MAX_INDENT	40

#define MEMBER(json, what)	{ .name = (json), .type = PROFILE_##what }
#define OPTIONAL(json, what)	{ .name = (json), .type = PROFILE_##what, .optional = true }

static const struct profile_member target_members[TARGET_NR_MEMBERS] = {
	[TARGET_CPU]		= MEMBER("cpu_ns", NUMBER),
	[TARGET_RUNNABLE]	= MEMBER("runnable_ns", NUMBER),
	[TARGET_BLOCKED]	= MEMBER("blocked_ns", NUMBER),
	[TARGET_IDLE]		= MEMBER("idle_ns", NUMBER),
	[TARGET_SPIN]		= OPTIONAL("spin_ns", NUMBER),
	[TARGET_FUTEX_WAIT]	= OPTIONAL("futex_wait_ns", NUMBER),
	[TARGET_THREADS]	= MEMBER("threads", NUMBER),
	[TARGET_COMMAND]	= OPTIONAL("command", TEXT),
};

static const struct profile_member cause_members[CAUSE_NR_MEMBERS] = {
	[CAUSE_TYPE]		= MEMBER("type", TEXT),
	[CAUSE_LOCK]		= OPTIONAL("lock", TEXT),
	[CAUSE_OBJECT]		= OPTIONAL("object", TEXT),
	[CAUSE_CALLER]		= OPTIONAL("caller", CODE),
	[CAUSE_TOTAL]		= MEMBER("total_ns", NUMBER),
	[CAUSE_OWNER]		= OPTIONAL("owner", TEXT),
	[CAUSE_OWNER_TID]	= OPTIONAL("owner_tid", NUMBER),
	[CAUSE_WHOLE]		= OPTIONAL("whole_ns", NUMBER),
	[CAUSE_OBJECTS]		= OPTIONAL("objects", NUMBER),
	[CAUSE_THREAD]		= OPTIONAL("thread", TEXT),
	[CAUSE_CGROUP]		= OPTIONAL("cgroup", TEXT),
	[CAUSE_COUNT]		= OPTIONAL("count", NUMBER),
	[CAUSE_PENDING]		= OPTIONAL("pending", NUMBER),
	[CAUSE_P99]		= OPTIONAL("p99_ns", NUMBER),
	[CAUSE_MAX]		= OPTIONAL("max_ns", NUMBER),
	[CAUSE_OWNERS]		= OPTIONAL("owners", NUMBER),
	[CAUSE_OWNER_TIME]	= OPTIONAL("owner_ns", NUMBER),
	[CAUSE_OWNER_CGROUP]	= OPTIONAL("owner_cgroup", TEXT),
	[CAUSE_CYCLE]		= OPTIONAL("cycle", FLAG),
	[CAUSE_COMMAND]		= OPTIONAL("command", TEXT),
};

struct wording {
	const char	*type;
	const char	*wait;		/* NULL: it waits for the lock, by name */
	const char	*of;		/* before the object */
	const char	*by;		/* before the owner */
};

static const struct wording wordings[] = {
	{ "journal",		"waits for the journal",	"of",	"held up by" },
	{ "io",			"waits for I/O",		"on",	"ended by" },
	{ "folio:writeback",	"waits for writeback",		"of",	"ended by" },
	{ "folio:lock",		"waits for a folio's lock",	"of",	"held up by" },
	{ "buffer",		"waits for a buffer",		"of",	"ended by" },
	{ "runqueue",		"waits for a CPU",		NULL,	"held up by" },
	{ "quota",		"waits for the CPU quota",	"of",	NULL },
	{ "throttle",		"is throttled",			"on",	NULL },
	{ "rcu",		"waits for a grace period",	NULL,	"ended by" },
	{ "flush",		"waits for a workqueue",	NULL,	"ended by" },
	{ "futex:wait",		"sleeps on a futex",		"of",	"woken by" },
	{ "flock",		"waits for a file lock",	"on",	"held up by" },
	{ "sleep",		"sleeps uninterruptibly",	NULL,	"woken by" },
	{ "idle",		"sleeps",			NULL,	"woken by" },
	{ "cpu",		"runs",				NULL,	NULL },
};

/* Text on its way to the screen.  It is escaped here, since that changes its width. */
struct sentence {
	char	text[2048];
	size_t	len;
};

__printf(2, 3)
static void say(struct sentence *sentence, const char *fmt, ...)
{
	char text[sizeof(sentence->text)];
	va_list args;

	va_start(args, fmt);
	vscnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	sentence->len += strlen(profile_escape__text(sentence->text + sentence->len,
						     sizeof(text) - sentence->len, text));
}

static void say_time(struct sentence *sentence, const char *before, s64 ns)
{
	char time[PROFILE_TIME_LEN];

	say(sentence, "%s%s", before, profile_time__text(time, ns));
}

static double percent(double part, double whole)
{
	return whole > 0 ? 100 * part / whole : 0;
}

/* No character takes more columns than bytes.  A break comes at a blank, if there is one. */
static size_t line_length(const char *text, size_t width)
{
	size_t len = width;

	if (strlen(text) <= width)
		return strlen(text);
	while (len && text[len] != ' ')
		len--;
	if (len)
		return len;
	for (len = width; len > 1 && (text[len] & 0xc0) == 0x80;)
		len--;
	return len;
}

/* Print @sentence after @lead, and start anew.  Each line but the last ends with @tail. */
static void wrap(struct profile_lines *lines, struct sentence *sentence, int indent,
		 const char *lead, const char *tail)
{
	size_t width = SCREEN_WIDTH - indent - strlen(lead) - strlen(tail);

	for (const char *text = sentence->text; *text; lead = "") {
		int len = line_length(text, width);
		bool at_blank = text[len] == ' ';

		/* A shell joins the lines as they are, so a word's second half is not indented. */
		profile_lines__add(lines, "%*s%s%.*s%s\n", indent, "", lead, len, text,
				   !text[len] || !*tail ? "" : tail + !at_blank);
		indent = *tail && !at_blank ? 0 : indent + strlen(lead);
		text += len + at_blank;
	}
	*sentence = (struct sentence){};
}

static void print_command(struct profile_lines *lines, const char *command)
{
	struct sentence sentence = {};

	say(&sentence, "%s", command);
	wrap(lines, &sentence, INDENT, "$ ", " \\");
}

static void describe_target(struct profile_lines *lines, const union profile_value *target)
{
	static const char *const states[] = {
		[TARGET_CPU] = "running", [TARGET_RUNNABLE] = "waiting for a CPU",
		[TARGET_BLOCKED] = "blocked", [TARGET_IDLE] = "idle",
	};
	double waiting = (double)target[TARGET_RUNNABLE].number + target[TARGET_BLOCKED].number;
	double all = waiting + target[TARGET_CPU].number + target[TARGET_IDLE].number;
	s64 spin = target[TARGET_SPIN].number, futex = target[TARGET_FUTEX_WAIT].number;
	s64 threads = target[TARGET_THREADS].number;
	char time[PROFILE_TIME_LEN];

	profile_lines__add(lines, "Where the time of %" PRId64 " thread%s went:\n", threads,
			   threads == 1 ? "" : "s");
	for (size_t i = 0; i < ARRAY_SIZE(states); i++) {
		profile_lines__add(lines, "%5.0f%% %10s  %s", percent(target[i].number, all),
				   profile_time__text(time, target[i].number), states[i]);
		if (i == TARGET_CPU && percent(spin, target[i].number) >= 1)
			profile_lines__add(lines, ", with %s of spinning on locks",
					   profile_time__text(time, spin));
		profile_lines__add(lines, "\n");
	}
	if (futex <= waiting)
		return;
	profile_lines__add(lines, "%s of the idle time is futex:wait: %s\n",
			   profile_time__text(time, futex),
			   "pools that wait for work, or a runtime's own locks.");
	print_command(lines, target[TARGET_COMMAND].text);
}

static int describe_targets(struct profile_lines *lines, const struct profile_item *items,
			    size_t nr)
{
	for (size_t i = 0; i < nr; i++)
		describe_target(lines, items[i].values);
	return 0;
}

static const struct wording *find_wording(const char *type)
{
	static const struct wording lock = { .of = "of", .by = "held up by" };

	for (size_t i = 0; i < ARRAY_SIZE(wordings); i++) {
		if (!strcmp(type, wordings[i].type))
			return &wordings[i];
	}
	return &lock;
}

/* "(unnamed)", "(unknown)" and "(short sleeps)" stand for what is not known. */
static bool is_name(const char *text)
{
	return *text && *text != '(';
}

/* The end of a path says the most. */
static void say_name(struct sentence *sentence, const char *before, const char *name)
{
	size_t len = strlen(name);

	if (len <= MAX_NAME)
		say(sentence, " %s %s", before, name);
	else
		say(sentence, " %s ...%s", before, name + len - MAX_NAME);
}

static void say_wait(struct sentence *sentence, const union profile_value *cause)
{
	const char *type = cause[CAUSE_TYPE].text, *lock = cause[CAUSE_LOCK].text;
	const char *caller = cause[CAUSE_CALLER].text, *object = cause[CAUSE_OBJECT].text;
	const struct wording *wording = find_wording(type);

	if (wording->wait)
		say(sentence, " %s", wording->wait);
	else if (is_name(lock))
		say_name(sentence, "waits for", lock);
	else
		say(sentence, " waits for an unnamed %s", type);
	if (is_name(lock))
		say(sentence, " (%s)", wording->wait ? lock : type);

	if (wording->of && *object)
		say_name(sentence, wording->of, object);
	if (wording->of && cause[CAUSE_OBJECTS].number > 1)
		say(sentence, " and %" PRId64 " more", cause[CAUSE_OBJECTS].number - 1);
	/* All waits for the locks of user space have the same few callers. */
	if (is_name(caller) && !strstarts(type, "futex:") && strcmp(type, "flock"))
		say(sentence, " in %.*s", (int)profile__function_length(caller), caller);
}

static void say_owner(struct sentence *sentence, const char *before,
		      const union profile_value *cause)
{
	double share = percent(cause[CAUSE_OWNER_TIME].number, cause[CAUSE_TOTAL].number);
	const char *owner = cause[CAUSE_OWNER].text, *cgroup = cause[CAUSE_OWNER_CGROUP].text;
	const char *by = find_wording(cause[CAUSE_TYPE].text)->by;

	if (!by || !*owner)
		return;
	say(sentence, "%s", before);
	if (share > 0 && share < 99.5)
		say(sentence, "%.0f%% ", share);
	if (!strcmp(owner, PROFILE_UNKNOWN)) {
		say(sentence, "with no known owner");
		return;
	}
	say(sentence, "%s %s", by, owner);
	if (cause[CAUSE_OWNER_TID].number > 0)
		say(sentence, " (%" PRId64 ")", cause[CAUSE_OWNER_TID].number);
	if (cause[CAUSE_OWNERS].number > 1)
		say(sentence, " and %" PRId64 " like it", cause[CAUSE_OWNERS].number - 1);
	if (*cgroup && strcmp(cgroup, cause[CAUSE_CGROUP].text))
		say_name(sentence, "of cgroup", cgroup);
}

static double share_of(const union profile_value *cause)
{
	return percent(cause[CAUSE_TOTAL].number, cause[CAUSE_WHOLE].number);
}

static void describe_cause(struct profile_lines *lines, const union profile_value *cause,
			   unsigned int number)
{
	s64 count = cause[CAUSE_COUNT].number;
	struct sentence sentence = {};
	char lead[16];

	say(&sentence, "%.0f%%", share_of(cause));
	say_time(&sentence, ", ", cause[CAUSE_TOTAL].number);
	say(&sentence, ": %s", cause[CAUSE_THREAD].text);
	say_wait(&sentence, cause);
	scnprintf(lead, sizeof(lead), "%u. ", number);
	wrap(lines, &sentence, 0, lead, "");

	say(&sentence, "%" PRId64 " wait%s", count, count == 1 ? "" : "s");
	if (cause[CAUSE_PENDING].number)
		say(&sentence, ", %" PRId64 " still open", cause[CAUSE_PENDING].number);
	if (cause[CAUSE_P99].number)
		say_time(&sentence, ", p99 ", cause[CAUSE_P99].number);
	say_time(&sentence, ", max ", cause[CAUSE_MAX].number);
	say_owner(&sentence, "; ", cause);
	wrap(lines, &sentence, INDENT, "", "");
}

static void describe_because(struct profile_lines *lines, const struct profile_item *item)
{
	const union profile_value *cause = item->values;
	struct sentence sentence = {};

	say(&sentence, "%.0f%%: %s", share_of(cause), cause[CAUSE_THREAD].text);
	say_wait(&sentence, cause);
	say_owner(&sentence, ", ", cause);
	if (cause[CAUSE_CYCLE].number)
		say(&sentence, ": a cycle");
	wrap(lines, &sentence, min_t(int, item->depth * INDENT, MAX_INDENT), "`- ", "");
}

static int describe_causes(struct profile_lines *lines, const struct profile_item *items, size_t nr)
{
	const char *command = "";
	unsigned int number = 0;
	bool has_because = false;

	profile_lines__add(lines, "%s\n", nr ? "What they waited for, as shares of their waiting:" :
			   "No thread of the target was blocked or waited for a CPU.");
	for (size_t i = 0; i < nr; i++) {
		if (items[i].depth) {
			describe_because(lines, &items[i]);
			has_because = true;
		} else {
			describe_cause(lines, items[i].values, ++number);
			command = items[i].values[CAUSE_COMMAND].text;
		}
		if (i + 1 == nr || !items[i + 1].depth)
			print_command(lines, command);
	}
	if (has_because) {
		profile_lines__add(lines, "\n");
		profile_lines__add(lines, "%s %s\n", "`- splits the waiting that an owner caused",
				   "as the owner's own time in the trace is split.");
		profile_lines__add(lines, "   %s %s\n", "Its idle time counts only where",
				   "its other time is too short to fill that waiting.");
	}
	return 0;
}

const struct profile_list_type lock_target_list = {
	.name		= "targets",
	PROFILE_SCHEMA_ARRAY(members, target_members, PROFILE_MAX_MEMBERS),
	.replaces_table	= true,
	.describe	= describe_targets,
};

const struct profile_list_type lock_cause_list = {
	.name		= "causes",
	PROFILE_SCHEMA_ARRAY(members, cause_members, PROFILE_MAX_MEMBERS),
	.branches	= "because",
	.replaces_table	= true,
	.describe	= describe_causes,
};
