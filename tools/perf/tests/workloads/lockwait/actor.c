// SPDX-License-Identifier: GPL-2.0
/* Threads that make a system call on cue, and time it. */
#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "perf-sys.h"
#include "lockwait.h"

#define ACTOR_STACK_SIZE	(256 * 1024UL)
#define BLOCK_TIMEOUT_NS	(120 * NSEC_PER_SEC)

static void await(sem_t *sem)
{
	while (sem_wait(sem))
		;
}

/* Being preempted between the clock and the call would falsify the answer. */
static bool go_real_time(void)
{
	const struct sched_param lowest = { .sched_priority = 1 };

	return !sched_setscheduler(0, SCHED_FIFO, &lowest);
}

static void actor__take_place(struct actor *actor)
{
	if (actor->cpu >= 0) {
		cpu_set_t cpus;

		CPU_ZERO(&cpus);
		CPU_SET(actor->cpu, &cpus);
		lockwait__must(sched_setaffinity(0, sizeof(cpus), &cpus), "sched_setaffinity");
	}
	if (actor->flags & ACTOR_STORMY)
		return;
	if ((actor->flags & ACTOR_BUSY) || !go_real_time())
		setpriority(PRIO_PROCESS, actor->tid, -20);
}

static noinline long lockwait_syscall(struct actor *actor)
{
	const long a = actor->args[0], b = actor->args[1], c = actor->args[2];

	switch (actor->call) {
	case CALL_CLOSE:
		return close(a);
	case CALL_FCHMOD:
		return fchmod(a, b);
	case CALL_GETDENTS:
		return getdents64(a, (void *)b, c);
	case CALL_IOCTL:
		return ioctl(a, b, c);
	case CALL_LSEEK:
		return lseek(a, b, c);
	case CALL_PERF_EVENT_OPEN:
		return sys_perf_event_open((void *)a, b, -1, -1, 0);
	case CALL_PRCTL:
		return prctl(a, 0, 0, 0, 0);
	case CALL_PWRITE:
		return pwrite(a, (void *)b, c, 0);
	case CALL_READ:
		return read(a, (void *)b, c);
	case CALL_READV:
		return readv(a, (void *)b, c);
	case CALL_WRITE:
		return write(a, (void *)b, c);
	case CALL_SCRIPT:
	default:
		actor->script(actor);
		return 0;
	}
}

static void actor__read_proc(const struct actor *actor, const char *name, char *buf, size_t size)
{
	char path[64];
	int fd;

	snprintf(path, sizeof(path), "/proc/%s/%s", actor->proc, name);
	fd = open(path, O_RDONLY);
	buf[fd < 0 ? 0 : lockwait__must(read(fd, buf, size - 1), path)] = '\0';
	close(fd);
}

/* Its time on run queues so far; 0 without CONFIG_SCHED_INFO. */
u64 actor__run_delay(const struct actor *actor)
{
	char stat[64];

	actor__read_proc(actor, "schedstat", stat, sizeof(stat));
	return strtoull(stat + strcspn(stat, " "), NULL, 10);
}

/* Turn the thread's totals into those of a call: before it they are 0, after it the old totals. */
static void actor__take_usage(struct actor *actor)
{
	struct timespec cpu;
	struct rusage usage;

	if (!(actor->flags & ACTOR_OFF_CPU))
		return;
	getrusage(RUSAGE_THREAD, &usage);
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
	actor->cpu_ns = cpu.tv_sec * NSEC_PER_SEC + cpu.tv_nsec - actor->cpu_ns;
	actor->sleeps = usage.ru_nvcsw - actor->sleeps;
}

static noinline void lockwait_call(struct actor *actor)
{
	if (actor->gate) {
		while (__atomic_load_n(actor->gate, __ATOMIC_ACQUIRE))
			;
		go_real_time();
	}
	if (actor->flags & ACTOR_OFF_CPU)
		actor->queued_ns = actor__run_delay(actor);
	__atomic_store_n(&actor->begin_ns, lockwait__now(), __ATOMIC_RELEASE);
	actor__take_usage(actor);
	actor->result = lockwait_syscall(actor);
	actor__take_usage(actor);
	actor->end_ns = lockwait__now();
	if (actor->flags & ACTOR_OFF_CPU)
		actor->queued_ns = actor__run_delay(actor) - actor->queued_ns;
	if (actor->result < 0)
		err(1, "lockwait: %s: the call of %s", actor->stage->load, actor->name);
}

static noinline void *lockwait_actor(void *arg)
{
	struct actor *actor = arg;

	prctl(PR_SET_NAME, actor->name);
	actor->tid = gettid();
	/* In a PID namespace, /proc may know this thread by another number. */
	lockwait__must(readlink("/proc/thread-self", actor->proc, sizeof(actor->proc) - 1),
		       "/proc/thread-self");
	actor__take_place(actor);

	for (;;) {
		sem_post(&actor->done);
		await(&actor->cue);
		if (actor->dismissed)
			return NULL;
		lockwait_call(actor);
	}
}

static int lockwait_process(void *actor)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	lockwait_actor(actor);
	return 0;
}

static void actor__start(struct actor *actor)
{
	pthread_attr_t attr;

	if (actor->flags & ACTOR_FORKED) {
		if (!lockwait__must(fork(), "fork"))
			_exit(lockwait_process(actor));
		return;
	}
	if (actor->flags & ACTOR_PROCESS) {
		/* It shares the address space, and with that the traps. */
		actor->stack = lockwait__alloc(ACTOR_STACK_SIZE);
		lockwait__must(clone(lockwait_process, (char *)actor->stack + ACTOR_STACK_SIZE,
				     CLONE_VM | CLONE_FILES | SIGCHLD, actor), "clone");
		return;
	}
	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, ACTOR_STACK_SIZE);
	errno = pthread_create(&actor->thread, &attr, lockwait_actor, actor);
	if (errno)
		err(1, "lockwait: pthread_create");
	pthread_attr_destroy(&attr);
}

static const char *next_name(struct stage *stage, enum actor_role role)
{
	const struct lockwait_opts *opts = stage->opts;

	switch (role) {
	case ACTOR_OWNER:
		return opts->owner ?: "lw-owner";
	case ACTOR_MIDDLE:
		return "lw-middle";
	case ACTOR_VICTIM:
		return "lw-victim";
	case ACTOR_WAITER:
	default:
		if (opts->nr_names)
			return opts->names[stage->nr_waiters % opts->nr_names];
		return "lw-waiter";
	}
}

static struct actor *actor__alloc(unsigned int flags)
{
	struct actor *actor;

	if (!(flags & ACTOR_FORKED))
		return lockwait__alloc(sizeof(*actor));

	actor = mmap(NULL, sizeof(*actor), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		     -1, 0);
	if (actor == MAP_FAILED)
		err(1, "lockwait: mmap");
	return actor;
}

/* Start an actor, and return when it is ready for its cue. */
struct actor *actor__new(struct stage *stage, enum actor_role role, unsigned int flags, int cpu)
{
	struct actor *actor = actor__alloc(flags);

	actor->stage = stage;
	actor->role = role;
	actor->flags = flags;
	actor->cpu = cpu;
	actor->name = next_name(stage, role);
	stage->nr_waiters += role == ACTOR_WAITER;
	*stage->last = actor;
	stage->last = &actor->next;

	sem_init(&actor->cue, !!(flags & ACTOR_FORKED), 0);
	sem_init(&actor->done, !!(flags & ACTOR_FORKED), 0);
	actor__start(actor);
	await(&actor->done);
	return actor;
}

/* Return when it has exited. */
void actor__dismiss(struct actor *actor)
{
	if (actor->dismissed)
		return;
	if (actor->flags & (ACTOR_PROCESS | ACTOR_FORKED)) {
		actor__kill(actor);
		return;
	}
	actor->dismissed = true;
	sem_post(&actor->cue);
	pthread_join(actor->thread, NULL);
}

void actor__delete(struct actor *actor)
{
	actor__dismiss(actor);
	free(actor->stack);
	if (actor->flags & ACTOR_FORKED)
		munmap(actor, sizeof(*actor));
	else
		free(actor);
}

void actor__cue(struct actor *actor, enum actor_call call, long a, long b, long c)
{
	actor->call = call;
	actor->args[0] = a;
	actor->args[1] = b;
	actor->args[2] = c;
	actor->begin_ns = 0;
	actor->end_ns = 0;
	actor->trapped_ns = 0;
	actor->blocked_ns = 0;
	actor->held_ns = 0;
	actor->cpu_ns = 0;
	actor->sleeps = 0;
	sem_post(&actor->cue);
}

/* The letter that ps shows. */
char actor__state(const struct actor *actor)
{
	const char *name_end;
	char stat[128];

	actor__read_proc(actor, "stat", stat, sizeof(stat));
	name_end = strrchr(stat, ')');
	return name_end ? name_end[2] : '?';
}

static bool actor__is_blocked(const struct actor *actor)
{
	return __atomic_load_n(&actor->begin_ns, __ATOMIC_ACQUIRE) &&
	       actor__state(actor) == (actor->flags & ACTOR_WAKEFUL ? 'S' : 'D');
}

/* Return when it sleeps inside its call. */
void actor__await_blocked(struct actor *actor)
{
	u64 deadline = lockwait__now() + BLOCK_TIMEOUT_NS;

	while (!actor__is_blocked(actor)) {
		if (__atomic_load_n(&actor->end_ns, __ATOMIC_RELAXED) || lockwait__now() > deadline)
			errx(1, "lockwait: %s: %s does not wait on this kernel",
			     actor->stage->load, actor->name);
		lockwait__sleep_us(50);
	}
	/* A busy one may have spun for long before. */
	if (!(actor->flags & ACTOR_BUSY))
		actor->blocked_ns = lockwait__now();
}

long actor__await_return(struct actor *actor)
{
	await(&actor->done);
	return actor->result;
}

void actor__kill(struct actor *actor)
{
	actor->dismissed = true;
	stage__still_held(actor->stage);
	lockwait__must(kill(actor->tid, SIGKILL), "kill");
	lockwait__must(waitpid(actor->tid, NULL, 0), "waitpid");
}

/* Enter in the answer that its last call waited for a lock until @until_ns. */
void actor__waited(struct actor *actor, u64 until_ns)
{
	u64 ns = until_ns - actor->begin_ns;

	actor->end_ns = until_ns;
	actor->min_ns = actor->count ? min(actor->min_ns, ns) : ns;
	actor->max_ns = max(actor->max_ns, ns);
	actor->wait_ns += ns;
	actor->count++;
	if (actor->held_ns)
		actor->doubt_ns += ns - min(ns, actor->held_ns - actor->blocked_ns);
	else
		actor->unseen++;
}

/* Charge it with that part of the waiters' last waits which lies in this span. */
void actor__held(struct actor *actor, u64 from_ns, u64 to_ns)
{
	const struct actor *waiter;

	for_each_actor(waiter, actor->stage) {
		u64 begin = max(waiter->begin_ns, from_ns), end = min(waiter->end_ns, to_ns);

		if (waiter->role == ACTOR_WAITER && begin < end)
			actor->caused_ns += end - begin;
	}
}
