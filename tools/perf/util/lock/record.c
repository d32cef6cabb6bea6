// SPDX-License-Identifier: GPL-2.0
/* perf lock record's --release and -Y, which add tracepoints to those of contention. */
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/debug.h"
#include "util/lock/record.h"
#include "util/lock/types.h"
#include "util/tracepoint.h"

#define RELEASE_EVENT	"lock:contended_release"

#define FUTEX_TYPES	(LOCK_TYPE_BIT(FUTEX_MUTEX) | LOCK_TYPE_BIT(FUTEX_RWLOCK) | \
			 LOCK_TYPE_BIT(FUTEX_PI) | LOCK_TYPE_BIT(FUTEX_WAIT))

#define WITH_STACK(name)	name, "--event=" name
#define NO_STACK(name)		name, "--event=" name "/call-graph=no/"

/* The report says what it lacks without one that is not required. */
static const struct blocked_event {
	const char	*name, *option;
	u64		types;
	bool		required;
} blocked_events[] = {
	{ WITH_STACK("sched:sched_switch"),		 LOCK_TYPES_BLOCKED, true },
	{ WITH_STACK("sched:sched_waking"),		 LOCK_TYPES_BLOCKED, true },
	{ NO_STACK("sched:sched_wakeup_new"),		 LOCK_TYPES_BLOCKED, true },
	{ NO_STACK("syscalls:sys_enter_futex"),		 FUTEX_TYPES, false },
	{ NO_STACK("syscalls:sys_enter_semop"),		 LOCK_TYPE_BIT(SYSV_SEM), false },
	{ NO_STACK("syscalls:sys_enter_semtimedop"),	 LOCK_TYPE_BIT(SYSV_SEM), false },
	{ NO_STACK("filelock:flock_lock_inode"),	 LOCK_TYPE_BIT(FLOCK), false },
	{ NO_STACK("filelock:posix_lock_inode"),	 LOCK_TYPE_BIT(FLOCK), false },
	/* These name the wakers that are no tasks. */
	{ NO_STACK("workqueue:workqueue_execute_start"), LOCK_TYPES_BLOCKED, false },
	{ NO_STACK("workqueue:workqueue_execute_end"),	 LOCK_TYPES_BLOCKED, false },
	{ NO_STACK("irq:softirq_entry"),		 LOCK_TYPES_BLOCKED, false },
	{ NO_STACK("irq:softirq_exit"),			 LOCK_TYPES_BLOCKED, false },
	{ NO_STACK("irq:irq_handler_entry"),		 LOCK_TYPES_BLOCKED, false },
	{ NO_STACK("irq:irq_handler_exit"),		 LOCK_TYPES_BLOCKED, false },
};

/* perf record's options that would hide the wakers and the switches to a task */
static const struct {
	char		letter;
	const char	*name;
} narrowing_options[] = {
	{ 'p', "pid" }, { 't', "tid" }, { 'u', "uid" }, { 'C', "cpu" }, { 'G', "cgroup" },
	{ 0, "per-thread" },
};

/* perf record's table of options is its own, so only the usual ones are known to take no value. */
static bool may_take_value(const char *word)
{
	if (word[0] != '-' || strchr(word, '=') || (word[1] == 'Y' && word[2]))
		return false;
	return word[1 + strspn(word + 1, "agqvBN")] && strcmp(word, "--release") &&
	       !strstarts(word, "--all-");
}

/* The command starts at "--", or at a word that is neither an option nor the value of one. */
static bool is_command(const char **argv, int i)
{
	return !strcmp(argv[i], "--") || (argv[i][0] != '-' && !may_take_value(argv[i - 1]));
}

/* If @word is that option, returns the rest of it: "", or the value that is attached. */
static const char *match_option(const char *word, char letter, const char *name)
{
	size_t len = strlen(name);

	if (letter && word[0] == '-' && word[1] == letter)
		return word + 2;
	if (strncmp(word, "--", 2) || strncmp(word + 2, name, len))
		return NULL;
	word += 2 + len;
	return *word == '=' ? word + 1 : *word ? NULL : word;
}

static bool is_narrowing(const char *word)
{
	for (size_t i = 0; i < ARRAY_SIZE(narrowing_options); i++) {
		if (match_option(word, narrowing_options[i].letter, narrowing_options[i].name))
			return true;
	}
	return false;
}

static int check_release(void)
{
	if (is_valid_tracepoint(RELEASE_EVENT))
		return 0;
	pr_err("--release needs the tracepoint %s, which this kernel lacks\n"
	       "(or tracefs is not mounted). Use 'perf lock contention -bo'.\n", RELEASE_EVENT);
	return -ENOENT;
}

/* Append the options for the blocked waits among @types to the *@nr of @args. */
static int add_blocked(const char **args, int *nr, u64 types, const char *narrowing)
{
	if (narrowing) {
		pr_err("With -Y all tasks are recorded, as any of them may wake another: drop %s.\n"
		       "'perf lock contention' selects from the recording, with -p, --tid, -C or -G.\n",
		       narrowing);
		return -EINVAL;
	}

	args[(*nr)++] = "--all-cpus";
	for (size_t i = 0; i < ARRAY_SIZE(blocked_events); i++) {
		const struct blocked_event *event = &blocked_events[i];

		if (!(event->types & types))
			continue;
		if (is_valid_tracepoint(event->name)) {
			args[(*nr)++] = event->option;
		} else if (event->required) {
			pr_err("-Y needs the tracepoint %s: mount tracefs, and run as root.\n",
			       event->name);
			return -ENOENT;
		}
	}
	return 0;
}

/* Take -Y out of @argv, and replace --release. */
static int take_options(int *argc, const char **argv, struct lock_type_filter *filter,
			const char **narrowing)
{
	int end = 1, nr = 1, err = 0;

	while (end < *argc && !is_command(argv, end))
		end++;

	for (int i = 1; i < *argc && !err; i++) {
		const char *types = i < end ? match_option(argv[i], 'Y', "type-filter") : NULL;

		if (types && !*types && i + 1 == end) {
			pr_err("-Y needs the types of waits to record, such as stall or all.\n");
			err = -EINVAL;
		} else if (types) {
			err = lock_type_filter__parse(filter, *types ? types : argv[++i]);
		} else if (i < end && !strcmp(argv[i], "--release")) {
			err = check_release();
			argv[nr++] = "--event=" RELEASE_EVENT;
		} else {
			if (i < end && is_narrowing(argv[i]))
				*narrowing = argv[i];
			argv[nr++] = argv[i];
		}
	}
	*argc = nr;
	return err;
}

int lock_record__args(int *argc, const char ***argv)
{
	static const char **kept;
	struct lock_type_filter filter = {};
	const char *narrowing = NULL, **args;
	int nr = 0, err = take_options(argc, *argv, &filter, &narrowing);

	if (err || !lock_type_filter__has_blocked(&filter))
		return err;

	args = calloc(*argc + ARRAY_SIZE(blocked_events) + 2, sizeof(*args));
	if (!args)
		return -ENOMEM;
	/* perf record needs its arguments until it exits.  Show a leak checker that they last. */
	WRITE_ONCE(kept, args);

	args[nr++] = (*argv)[0];
	err = add_blocked(args, &nr, filter.mask, narrowing);
	memcpy(args + nr, *argv + 1, (*argc - 1) * sizeof(*args));
	*argc += nr - 1;
	*argv = args;
	return err;
}
