// SPDX-License-Identifier: GPL-2.0
/* Drives a BPF source: its intervals, the signals that end it, and the progress line. */
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <sys/utsname.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <perf/cpumap.h>
#include "util/cpumap.h"
#include "util/debug.h"
#include "util/profile/cmd/output.h"
#include "util/profile/cmd/plan.h"
#include "util/profile/cmd/stream.h"
#include "util/profile/cmd/trace.h"
#include "util/profile/cmd/workload.h"
#include "util/profile/descriptors.h"
#include "util/profile/source/clock.h"
#include "util/profile/source/interval.h"
#include "util/profile/table.h"

#define POLL_NS		(100ULL * NSEC_PER_MSEC)
#define PROGRESS_NS	(500ULL * NSEC_PER_MSEC)
#define NR_WAKERS	4
/* Each BPF map, program and link is a descriptor, and so is each CPU's perf event. */
#define BPF_FDS		128
#define FDS_PER_CPU	4
#define NEVER		(~0ULL)

struct trace {
	const struct profile_plan	*plan;
	struct profile_bpf_source	*source;
	struct profile_interval		*interval;
	struct profile_workload		workload;
	sigset_t			wakers;		/* signals that are taken between polls */
	u64				first_ns;	/* when tracing began */
	bool				shows_progress;
	bool				interrupted;
	bool				hung_up;
};

static u64 wall_clock(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return (u64)now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

/* The best of three readings: being preempted during one would move the profile in time. */
static s64 wall_clock_offset(void)
{
	u64 shortest = NEVER;
	s64 offset = 0;

	for (int i = 0; i < 3; i++) {
		u64 before = profile_clock__now(), wall = wall_clock();
		u64 taken = profile_clock__now() - before;

		if (taken < shortest) {
			shortest = taken;
			offset = wall - before;
		}
	}
	return offset;
}

/* Returns true if the user wants the trace to end. */
static bool sleep_for(struct trace *trace, u64 ns)
{
	struct timespec timeout = { .tv_sec = ns / NSEC_PER_SEC, .tv_nsec = ns % NSEC_PER_SEC };
	int signo = sigtimedwait(&trace->wakers, NULL, &timeout);

	trace->hung_up |= signo == SIGHUP;
	trace->interrupted |= signo == SIGINT || signo == SIGTERM || signo == SIGHUP;
	return trace->interrupted;
}

/* timeout and sudo may deliver a signal twice; the second must not cost the report. */
static void drain_signals(struct trace *trace)
{
	for (int i = 0; i < NR_WAKERS; i++)
		sleep_for(trace, 0);
}

static void show_progress(struct trace *trace, u64 now)
{
	/* A job in the background leaves the terminal to others. */
	pid_t foreground = tcgetpgrp(STDERR_FILENO);

	if (quiet || !isatty(STDERR_FILENO) || (foreground > 0 && foreground != getpgrp()))
		return;
	profile_stream__printf(STDERR_FILENO,
			       "\rTracing: %.1f s, %" PRIu64 " %s. Ctrl-C ends it.\033[K",
			       (double)(now - trace->first_ns) / NSEC_PER_SEC,
			       trace->source->count ? trace->source->count(trace->source) : 0,
			       trace->plan->schema->events);
	trace->shows_progress = true;
}

static void hide_progress(struct trace *trace)
{
	if (trace->shows_progress)
		profile_stream__printf(STDERR_FILENO, "\r\033[K");
	trace->shows_progress = false;
}

static int read_source(struct trace *trace, bool last)
{
	int err;

	hide_progress(trace);
	err = trace->source->read(trace->source, trace->interval->profile, last);
	return min(err, 0);
}

/* The interval ends where the source last read it. */
static int close_interval(struct trace *trace, bool last)
{
	u64 end_ns = max(trace->source->boundary_ns, trace->interval->start_ns);

	return profile_interval__close(trace->interval, end_ns, wall_clock_offset(), last);
}

/* The first multiple of @period after @now: a slow report skips a tick, and does not drift. */
static u64 next_tick(const struct trace *trace, u64 now, u64 period)
{
	return period ? now + period - (now - trace->first_ns) % period : NEVER;
}

static int poll_source(struct trace *trace)
{
	int ret = trace->source->poll ? trace->source->poll(trace->source) : 0;

	/* A source may see the workload exit before waitpid() has its status: wait for that. */
	return ret > 0 && trace->workload.pid >= 0 ? 0 : ret;
}

static int watch(struct trace *trace)
{
	const struct profile_source_opts *opts = &trace->plan->source;
	u64 interval_ns = (u64)opts->interval_ms * NSEC_PER_MSEC;
	u64 end = opts->has_duration ? trace->first_ns + opts->duration_ns : NEVER;
	u64 boundary = next_tick(trace, trace->first_ns, interval_ns);
	u64 progress = trace->first_ns + PROGRESS_NS, poll = trace->first_ns;

	while (!profile_workload__ended(&trace->workload)) {
		u64 now = profile_clock__now(), wake;
		int ret = 0;

		if (now >= end)
			break;
		if (now >= poll) {
			ret = poll_source(trace);
			poll = next_tick(trace, now, POLL_NS);
		}
		if (!ret && now >= boundary) {
			ret = read_source(trace, false) ?: close_interval(trace, false);
			boundary = next_tick(trace, profile_clock__now(), interval_ns);
		}
		if (ret)
			return ret;
		if (now >= progress) {
			show_progress(trace, now);
			progress = next_tick(trace, now, PROGRESS_NS);
		}

		wake = min(end, boundary);
		wake = min(wake, poll);
		now = profile_clock__now();
		if (sleep_for(trace, wake > now ? wake - now : 0))
			break;
	}
	return 0;
}

static void greet(const struct profile_plan *plan)
{
	bool is_table = profile_plan__is_text(plan) && !plan->print.separator;
	const char *line = plan->greeting;

	if (!line || quiet)
		return;
	profile_stream__printf(is_table ? STDOUT_FILENO : STDERR_FILENO, "%s%s", line,
			       *line && line[strlen(line) - 1] == '\n' ? "" : "\n");
}

/* An offline CPU is no error: it may come online during the trace. */
static int check_cpus(const struct profile_cpus *cpus, struct profile *profile)
{
	int nr = cpu__max_cpu().cpu, err = profile_cpus__check(cpus, nr, "this machine", profile);
	struct perf_cpu_map *online;

	if (err || !cpus->list)
		return err;

	online = perf_cpu_map__new_online_cpus();
	for (int cpu = 0; online && cpu < nr; cpu++) {
		if (profile_cpus__has(cpus, cpu) &&
		    !perf_cpu_map__has(online, (struct perf_cpu){ cpu })) {
			err = profile__note(profile, "-C: CPU %d was offline when the trace began.",
					    cpu);
			break;
		}
	}
	perf_cpu_map__put(online);
	return err;
}

/* Leaves the last interval in the profile. */
static int collect(struct trace *trace)
{
	struct profile_bpf_source *source = trace->source;
	int ret = check_cpus(&trace->plan->source.cpus, trace->interval->profile) ?:
		  profile_fds__reserve(BPF_FDS, BPF_FDS + FDS_PER_CPU * cpu__max_cpu().cpu) ?:
		  source->start(source, trace->workload.pid);

	if (ret >= 0)
		ret = profile_fds__reserve(PROFILE_SPARE_FDS, PROFILE_SPARE_FDS);
	if (ret < 0)
		return ret;
	trace->first_ns = source->boundary_ns ?: profile_clock__now();
	trace->interval->start_ns = trace->first_ns;
	greet(trace->plan);

	/* After a Ctrl-C during start-up the command is not run at all. */
	if (!sleep_for(trace, 0))
		ret = profile_workload__start(&trace->workload) ?: watch(trace);
	hide_progress(trace);
	if (ret < 0 || trace->workload.never_ran)
		return min(ret, 0);
	return read_source(trace, true);
}

int profile__trace(const struct profile_plan *plan, struct profile_bpf_source *source,
		   struct profile_interval *interval, const struct profile_output *output)
{
	struct trace trace = { .plan = plan, .source = source, .interval = interval };
	struct profile *profile = interval->profile;
	/* What the workload prints must not get into JSON or the like on standard output. */
	bool is_document = !profile_plan__is_text(plan) && output->fd == STDOUT_FILENO;
	struct sigaction hangup;
	sigset_t blocked, old;
	struct utsname uts;
	int err;

	scnprintf(profile->source, sizeof(profile->source), "%s", "bpf");
	if (!uname(&uts))
		profile__set_origin(profile, uts.nodename, uts.release);
	profile->nr_cpus = max(sysconf(_SC_NPROCESSORS_CONF), 0L);
	for (int i = 0; plan->workload && plan->workload[i] && !plan->source.has_duration; i++)
		profile_args__add(&profile->workload, plan->workload[i]);

	/* The fork comes first, or the command would inherit blocked signals and raised limits. */
	err = profile_workload__prepare(&trace.workload, plan->workload, is_document);
	sigemptyset(&trace.wakers);
	sigaddset(&trace.wakers, SIGINT);
	sigaddset(&trace.wakers, SIGTERM);
	sigaddset(&trace.wakers, SIGCHLD);
	/* A blocked signal is queued even if it is ignored, as SIGHUP is under nohup. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&trace.wakers, SIGHUP);
	blocked = trace.wakers;
	if (plan->workload)
		sigaddset(&blocked, SIGUSR1);
	pthread_sigmask(SIG_BLOCK, &blocked, &old);

	if (!err)
		err = collect(&trace);
	profile_workload__stop(&trace.workload);
	drain_signals(&trace);
	/* SIGHUP comes from both the shell and the kernel, and must not cost the report. */
	if (trace.hung_up || output->path)
		signal(SIGHUP, SIG_IGN);
	pthread_sigmask(SIG_SETMASK, &old, NULL);

	/* Ctrl-C reaches the command too, and is the usual way to end a trace. */
	if (trace.interrupted && (trace.workload.status == 128 + SIGINT ||
				  trace.workload.status == 128 + SIGTERM ||
				  trace.workload.status == 128 + SIGHUP))
		trace.workload.status = 0;
	if (trace.interrupted)
		profile->workload.len = 0;
	if (!err && !trace.workload.never_ran)
		err = close_interval(&trace, true);
	return err ?: trace.workload.status;
}
