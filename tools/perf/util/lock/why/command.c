// SPDX-License-Identifier: GPL-2.0
/* The commands that --why suggests. */
#include <fnmatch.h>
#include <linux/kernel.h>
#include "util/lock/why/command.h"
#include "util/lock/why/row.h"

#define IN_NAMES	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."
#define UNQUOTED	IN_NAMES "-+=,:/@%"

struct next_step {
	const char	*type;		/* a glob */
	const char	*keys;
	bool		by_name;	/* -L takes the lock's name */
};

/* The first that matches.  The last is for kernel locks. */
static const struct next_step next_steps[] = {
	{ "futex:*",	"ustack,owner-ustack",		true },
	{ "flock",	"object,ustack,owner-process",	false },
	{ "sysv-sem",	"ustack,owner-ustack",		false },
	{ "runqueue",	"cpu,owner-process,owner-cgroup", false },
	{ "quota",	"cgroup,thread",		false },
	{ "io",		"object,stack",			false },
	{ "throttle",	"object,stack",			false },
	{ "rcu",	"stack",			false },
	{ "folio:*",	"object,stack",			false },
	{ "buffer",	"object,stack",			false },
	{ "journal",	"stack,owner",			false },
	{ "sock",	"object,stack,owner",		false },
	{ "vma",	"stack,owner-stack",		false },
	{ "flush",	"stack,owner",			false },
	{ "sleep",	"stack,owner-stack",		false },
	{ "*",		"stack,owner-stack",		true },
};

static void append(char *buf, size_t size, const char *text)
{
	size_t len = strlen(buf);

	scnprintf(buf + len, size - len, "%s", text);
}

void why_command__add_word(char *buf, size_t size, const char *word)
{
	const char *quote = *word && !word[strspn(word, UNQUOTED)] ? "" : "'";

	append(buf, size, " ");
	append(buf, size, quote);
	for (; *word; word++) {
		const char letter[] = { *word, '\0' };

		append(buf, size, *word == '\'' ? "'\\''" : letter);
	}
	append(buf, size, quote);
}

static const char *write_command(char *buf, const char *target, const char *type, const char *lock)
{
	const struct next_step *step = next_steps;

	while (fnmatch(step->type, type, 0))
		step++;
	scnprintf(buf, WHY_COMMAND_LEN, "perf lock con -b -Y %s", type);
	if (step->by_name && *lock && !lock[strspn(lock, IN_NAMES)]) {
		append(buf, WHY_COMMAND_LEN, " -L");
		why_command__add_word(buf, WHY_COMMAND_LEN, lock);
	}
	append(buf, WHY_COMMAND_LEN, " --group-by");
	why_command__add_word(buf, WHY_COMMAND_LEN, step->keys);
	append(buf, WHY_COMMAND_LEN, target);
	return buf;
}

const char *why_command__dig(char *buf, const char *target, const struct profile_row *row)
{
	return write_command(buf, target, ROW_TEXT(row, TYPE), ROW_TEXT(row, LOCK));
}

const char *why_command__futex_waits(char *buf, const char *target)
{
	return write_command(buf, target, "futex:wait", "");
}
