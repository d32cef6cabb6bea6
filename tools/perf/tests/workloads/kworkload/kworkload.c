// SPDX-License-Identifier: GPL-2.0
/* perf test -w kworkload: the command line and the answer. */
#include <dirent.h>
#include <err.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>
#include "../../tests.h"
#include "kworkload.h"

#define MAX_NUMBER		10000000
#define SETTLE_TIMEOUT_NS	(10 * NSEC_PER_SEC)

struct load {
	const char	*name;
	void		(*run)(struct kworkload *load);
	const char	*work;
	const char	*help;
};

static const struct load loads[] = {
	{ "aio", kworkload__aio, "aio_fsync_work", "N items, on the CPU that queues them" },
	{ "maps", kworkload__maps, "bpf_map_free_deferred", "N unbound, self-freeing items" },
	{ "bigmaps", kworkload__bigmaps, "bpf_map_free_deferred", "N items, each to free 64 MiB" },
	{ "pty", kworkload__pty, "flush_to_ldisc", "one unbound item, N times" },
	{ "flood", kworkload__flood, "flush_to_ldisc", "that item, queued N times in a hurry" },
	{ "udp", kworkload__udp, "NET_RX", "N softirqs, from datagrams to itself" },
	{ "killed", kworkload__killed, "release_one_tty",
	  "N items, an even number, from a process that a signal kills in user mode" },
	{ "timerfds", kworkload__timerfds, "timerfd_tmrproc", "N hrtimers" },
	{ "timeouts", kworkload__timeouts, "process_timeout", "N timers, one after the other" },
	{ "calls", kworkload__calls, "remote_function", "N cross-CPU calls, and two to set up" },
	{ "flushes", kworkload__flushes, "flush_tlb_func", "up to N, for a thread on another CPU" },
	{ "tap", kworkload__tap, "tun_napi_poll:kw-tap", "N polls, in a network namespace" },
	{ "late", kworkload__late, "aio_fsync_work", "N items wait while their CPU is kept busy" },
	{ "blocked", kworkload__blocked, "delayed_fput",
	  "one item sleeps on a pipe's lock; with N = 2 it is queued again meanwhile" },
};

static int usage_error(void)
{
	fprintf(stderr, "Usage: perf test -w kworkload [[SETTING...] LOAD N]...\n\n");
	for (size_t i = 0; i < ARRAY_SIZE(loads); i++)
		fprintf(stderr, "  %-11s%s: %s\n", loads[i].name, loads[i].work, loads[i].help);
	fprintf(stderr, "\n  hold=MS    how long late, blocked and killed last (100)\n"
			"  ready=FILE blocked creates it once the work sleeps\n"
			"  until=FILE blocked counts the hold time from when it exists\n"
			"  out=FILE   append the answers, one line of JSON each, there\n");
	return 2;
}

long kworkload__must(long result, const char *what)
{
	if (result < 0)
		err(1, "kworkload: %s", what);
	return result;
}

static bool process_matches(const char *pid, const char *name, const char *pattern)
{
	char path[PATH_MAX], line[128] = "";
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%s/%s", pid, name);
	file = fopen(path, "r");
	if (!file)
		return false;
	if (!fgets(line, sizeof(line), file))
		*line = '\0';
	fclose(file);
	return !fnmatch(pattern, line, 0);
}

/* Does the file @name of any worker in /proc match @pattern? */
static bool any_worker(const char *name, const char *pattern)
{
	DIR *proc = opendir("/proc");
	struct dirent *entry;
	bool found = false;

	if (!proc)
		err(1, "kworkload: /proc");
	while (!found && (entry = readdir(proc)))
		found = process_matches(entry->d_name, name, pattern) &&
			process_matches(entry->d_name, "comm", "kworker/*");
	closedir(proc);
	return found;
}

void kworkload__await_asleep(const char *wchan)
{
	u64 deadline = lockwait__now() + SETTLE_TIMEOUT_NS;

	while (!any_worker("wchan", wchan)) {
		if (lockwait__now() > deadline)
			errx(1, "kworkload: no worker sleeps in %s", wchan);
		lockwait__sleep_us(1000);
	}
}

/* An item reports its result before it ends, and some report none. */
void kworkload__settle(void)
{
	u64 deadline = lockwait__now() + SETTLE_TIMEOUT_NS;

	for (int idle = 0; idle < 2 && lockwait__now() < deadline;) {
		idle = any_worker("stat", "*) R *") ? 0 : idle + 1;
		lockwait__sleep_us(5000);
	}
}

static void run(const struct load *load, struct kworkload state, const char *out)
{
	FILE *file;

	load->run(&state);
	kworkload__settle();

	file = out ? fopen(out, "a") : stdout;
	if (!file)
		err(1, "kworkload: %s", out);
	fprintf(file, "{\"load\": \"%s\", \"name\": \"%s\", \"count\": %ld, \"pid\": %d",
		load->name, load->work, state.items, state.pid);
	if (state.max_ns)
		fprintf(file, ", \"min_ns\": %" PRIu64 ", \"max_ns\": %" PRIu64,
			state.min_ns, state.max_ns);
	fprintf(file, "}\n");
	if (out ? fclose(file) : fflush(file))
		err(1, "kworkload: cannot write the answer");
}

static bool parse_number(const char *text, long *number)
{
	char *end;

	*number = strtol(text, &end, 10);
	return end != text && !*end && *number > 0 && *number <= MAX_NUMBER;
}

static const struct load *find_load(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(loads); i++) {
		if (!strcmp(name, loads[i].name))
			return &loads[i];
	}
	return NULL;
}

static int kworkload(int argc, const char **argv)
{
	struct kworkload state = { .hold_ms = 100, .pid = getpid() };
	const char *out = NULL;

	for (int i = 0; i < argc; i++) {
		const struct load *load = find_load(argv[i]);
		const char *value = strchrnul(argv[i], '=') + 1;

		if (load && i + 1 < argc && parse_number(argv[++i], &state.items))
			run(load, state, out);
		else if (strstarts(argv[i], "out="))
			out = value;
		else if (strstarts(argv[i], "ready="))
			state.ready = value;
		else if (strstarts(argv[i], "until="))
			state.until = value;
		else if (!strstarts(argv[i], "hold=") || !parse_number(value, &state.hold_ms))
			return usage_error();
	}
	return state.items ? 0 : usage_error();
}

DEFINE_WORKLOAD(kworkload);
