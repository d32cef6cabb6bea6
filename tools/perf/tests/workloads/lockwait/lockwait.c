// SPDX-License-Identifier: GPL-2.0
/* perf test -w lockwait: the command line. */
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <linux/kernel.h>
#include "../../tests.h"
#include "lockwait.h"

struct load {
	const char	*name;
	void		(*run)(struct stage *stage);
	const char	*help;
};

static const struct load loads[] = {
	{ "pipe", lockwait__pipe, "ioctl(FIONREAD) waits for a write that sleeps" },
	{ "fpos", lockwait__fpos, "lseek waits for a read that sleeps" },
	{ "inode", lockwait__inode, "pwrite waits for a pwrite that sleeps" },
	{ "task", lockwait__task, "close waits for a prctl, which waits for a read" },
	{ "handover", lockwait__handover, "readers of a pipe each keep its lock in turn" },
	{ "readers", lockwait__readers, "fchmod waits for two getdents; the second leaves early" },
	{ "exits", lockwait__exits, "pipe twice on one lock; the first owner is killed" },
	{ "killed", lockwait__killed, "a getdents is killed while it waits behind fchmod" },
	{ "again", lockwait__again, "fchmod waits for getdents twice, on each of many locks" },
	{ "distinct", lockwait__distinct, "fpos, once on each of many locks" },
	{ "running", lockwait__running, "lseek waits for a readv that runs on another CPU" },
	{ "runsleep", lockwait__runsleep, "that readv runs, then sleeps" },
	{ "sleeprun", lockwait__sleeprun, "that readv sleeps, then runs" },
	{ "spinstorm", lockwait__spinstorm, "pinned threads write to one eventfd" },
	{ "mutexstorm", lockwait__mutexstorm, "pinned threads lseek and read one descriptor" },
	{ "writers", lockwait__writers, "pinned threads pwrite one file" },
	{ "pingpong", lockwait__pingpong, "two threads on one CPU wake each other by futexes" },
	{ "mutex", lockwait__mutex, "pthread_mutex_lock waits for a static mutex" },
	{ "shared", lockwait__shared, "processes wait for a mutex, mapped at several addresses" },
	{ "pi", lockwait__pi, "mutex, with priority inheritance" },
	{ "rdlock", lockwait__rdlock, "readers wait for the writer of a pthread rwlock" },
	{ "wrlock", lockwait__wrlock, "writers wait for that writer" },
	{ "condvar", lockwait__condvar, "pthread_cond_wait waits for a broadcast" },
	{ "flock", lockwait__flock, "flock waits for another process" },
	{ "posix", lockwait__posix, "the same with F_SETLKW" },
	{ "ofd", lockwait__ofd, "the same with F_OFD_SETLKW" },
	{ "semop", lockwait__semop, "semop waits for a System V semaphore" },
	{ "abba", lockwait__abba, "two threads deadlock on two mutexes" },
	{ "crossed", lockwait__crossed, "two processes deadlock on a mutex and a flock" },
	{ "chain", lockwait__chain, "the holder of a mutex waits for a flock" },
	{ "sock", lockwait__sock, "setsockopt waits for a TCP write that sleeps" },
	{ "vfork", lockwait__vfork, "a parent waits for its vfork child" },
	{ "idle", lockwait__idle, "read waits for an empty pipe" },
	{ "rcu", lockwait__rcu, "membarrier waits for a grace period" },
	{ "flush", lockwait__flush, "a work item's CPU is busy while it is flushed" },
	{ "runqueue", lockwait__runqueue, "a thread is woken on a busy CPU" },
	{ "crowd", lockwait__crowd, "threads run and nap on one CPU, from birth to exit" },
	{ "smaps", lockwait__smaps, "madvise waits for a reader of /proc/self/smaps" },
	{ "migrate", lockwait__migrate, "writes to cgroup.procs wait for grace periods" },
	{ "quota", lockwait__quota, "a process spins in a cgroup with a CPU quota" },
	{ "memhigh", lockwait__memhigh, "a process allocates beyond memory.high" },
	{ "direct", lockwait__direct, "O_DIRECT reads wait for a stalled disk" },
	{ "folio", lockwait__folio, "buffered reads wait for one folio of that disk" },
	{ "writeback", lockwait__writeback, "sync_file_range waits for that disk" },
	{ "buffer", lockwait__buffer, "partial writes wait for their blocks to be read" },
	{ "dirty", lockwait__dirty, "a write exceeds that disk's dirty limit" },
	{ "journal", lockwait__journal, "fsync waits for an ext4 commit on that disk" },
	{ "frozen", lockwait__frozen, "fchmod waits for a frozen file system" },
	{ "vma", lockwait__vma, "madvise waits for a fault on a frozen file system" },
};

struct setting {
	const char	*name;
	size_t		offset;
	long		min, max;	/* both 0 for text */
	const char	*help;
};

#define SETTING(name, min, max, help) \
	{ #name, offsetof(struct lockwait_opts, name), min, max, help }

static const struct setting settings[] = {
	SETTING(waiters, 1, 30000, "number of waiters (3), or of threads in a storm (2)"),
	SETTING(hold, 0, 600000, "milliseconds to keep the lock once all wait for it (100)"),
	SETTING(ms, 1, 600000, "length of a storm (1000)"),
	SETTING(locks, 1, 1000000, "number of distinct locks (1000)"),
	SETTING(size, 1, 1 << 20, "bytes per call in mutexstorm (64) and writers (4096)"),
	SETTING(times, 1, 1000000, "run the load this often"),
	SETTING(cpu, 0, 65535, "pin the waiters of a sleeping owner to this CPU"),
	SETTING(child, 0, 1, "run the load in a child process, and go on if the kernel cannot"),
	SETTING(start, 0, 0, "begin when this file exists"),
	SETTING(ready, 0, 0, "create this file, with the tids, when all wait for a sleeping owner"),
	SETTING(until, 0, 0, "count the hold time from when this file exists"),
	SETTING(out, 0, 0, "append the answer to this file, not to stdout"),
	SETTING(file, 0, 0, "create and use this file, not a memfd"),
	SETTING(owner, 0, 0, "the owners' thread name (lw-owner)"),
};

static int usage_error(const char *word)
{
	if (word)
		warnx("lockwait: cannot make sense of '%s'", word);
	fputs("Usage: perf test -w lockwait [KEY=VALUE...] LOAD [KEY=VALUE...] [LOAD ...]\n\n"
	      "Runs each load and prints its answer as a line of JSON.  Settings belong to\n"
	      "the load before them; those before the first load are for all.\n\n", stderr);
	for (size_t i = 0; i < ARRAY_SIZE(loads); i++)
		fprintf(stderr, "  %-12s%s\n", loads[i].name, loads[i].help);
	fputc('\n', stderr);
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		fprintf(stderr, "  %-12s%s\n", settings[i].name, settings[i].help);
	fputs("  name        a waiter's thread name (lw-waiter); may be repeated\n", stderr);
	return 1;
}

static const struct load *find_load(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(loads); i++) {
		if (!strcmp(loads[i].name, name))
			return &loads[i];
	}
	return NULL;
}

static bool parse_value(const struct setting *setting, const char *value, void *field)
{
	char *end;
	long number;

	if (!setting->max) {
		*(const char **)field = value;
		return true;
	}
	number = strtol(value, &end, 10);
	*(long *)field = number;
	return end != value && !*end && number >= setting->min && number <= setting->max;
}

static bool parse_setting(struct lockwait_opts *opts, const char *word)
{
	size_t len = strcspn(word, "=");

	if (!word[len])
		return false;
	if (!strncmp(word, "name=", len + 1) && opts->nr_names < LOCKWAIT_MAX_NAMES) {
		opts->names[opts->nr_names++] = word + len + 1;
		return true;
	}
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		const struct setting *setting = &settings[i];

		if (strlen(setting->name) == len && !strncmp(setting->name, word, len))
			return parse_value(setting, word + len + 1, (char *)opts + setting->offset);
	}
	return false;
}

/* Returns the index of the first word from @i on that is no setting. */
static int parse_settings(struct lockwait_opts *opts, int i, int argc, const char **argv)
{
	while (i < argc && parse_setting(opts, argv[i]))
		i++;
	return i;
}

static void run_here(const struct load *load, const struct lockwait_opts *opts)
{
	struct stage stage;

	stage__init(&stage, load->name, opts);
	load->run(&stage);
	stage.end_ns = lockwait__now();
	stage__answer(&stage, opts->out);
	stage__exit(&stage);
}

static void run_in_child(const struct load *load, const struct lockwait_opts *opts)
{
	pid_t pid = lockwait__must(fork(), "fork");
	int status;

	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		run_here(load, opts);
		_exit(0);
	}
	lockwait__must(waitpid(pid, &status, 0), "waitpid");
	if (status && !(WIFEXITED(status) && WEXITSTATUS(status) == LOCKWAIT_SKIP))
		errx(1, "lockwait: the child that ran %s failed", load->name);
}

static int lockwait(int argc, const char **argv)
{
	struct lockwait_opts common = {
		.hold = 100, .ms = 1000, .locks = 1000, .times = 1, .cpu = -1,
	};
	int first = parse_settings(&common, 0, argc, argv);

	if (first == argc)
		return usage_error(NULL);
	for (int i = first; i < argc; i++) {
		struct lockwait_opts scratch = {};

		if (!find_load(argv[i]) && (i == first || !parse_setting(&scratch, argv[i])))
			return usage_error(argv[i]);
	}

	for (int i = first; i < argc;) {
		const struct load *load = find_load(argv[i]);
		struct lockwait_opts opts = common;

		if (!load)
			return usage_error(argv[i]);
		i = parse_settings(&opts, i + 1, argc, argv);
		if (opts.start)
			lockwait__await_file(opts.start);
		for (long n = 0; n < opts.times; n++)
			(opts.child ? run_in_child : run_here)(load, &opts);
	}
	return 0;
}

DEFINE_WORKLOAD(lockwait);
