/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lock contention with a known answer, made without a kernel module.
 *
 * Each thread is an actor that makes one system call on cue and times it.  An
 * actor whose buffer is a trap, a missing page under userfaultfd, sleeps in that
 * call with the lock held until the director, the main thread, lets it go.
 *
 * A load that cannot be set up has no answer, so whatever fails ends the process.
 */
#ifndef PERF_TESTS_WORKLOADS_LOCKWAIT_H
#define PERF_TESTS_WORKLOADS_LOCKWAIT_H

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>
#include <linux/compiler.h>
#include <linux/types.h>

#define LOCKWAIT_MAX_NAMES	16

/* lockwait.c describes these. */
struct lockwait_opts {
	long		waiters, hold, ms, locks, size, times, cpu, child;
	const char	*start, *ready, *until, *out, *file, *owner;
	const char	*names[LOCKWAIT_MAX_NAMES];
	int		nr_names;
};

enum actor_role {
	ACTOR_OWNER,
	ACTOR_WAITER,
	ACTOR_MIDDLE,	/* holds the waiters' lock and waits for another */
	ACTOR_VICTIM,	/* is killed while it waits */
};

enum actor_flags {
	ACTOR_PROCESS	= 1 << 0,	/* not a thread, so that it can be killed alone */
	ACTOR_BUSY	= 1 << 1,	/* burns its CPU, so it starts without real-time priority */
	ACTOR_STORMY	= 1 << 2,	/* times nothing, so it gets no priority at all */
};

/* Not system call numbers: the tools' copy of the x86 headers has only a few of those. */
enum actor_call {
	CALL_SCRIPT,
	CALL_CLOSE,
	CALL_FCHMOD,
	CALL_GETDENTS,
	CALL_IOCTL,
	CALL_LSEEK,
	CALL_PERF_EVENT_OPEN,
	CALL_PRCTL,
	CALL_PWRITE,
	CALL_READ,
	CALL_READV,
	CALL_WRITE,
};

struct actor {
	struct actor	*next;
	struct stage	*stage;
	enum actor_role	role;
	unsigned int	flags;
	const char	*name;
	int		cpu;		/* -1 for any */
	pid_t		tid;
	char		proc[32];	/* its directory in /proc */
	pthread_t	thread;
	void		*stack;		/* of a process */
	sem_t		cue, done;
	bool		dismissed;

	/* The next call.  If @gate is set, it begins once that byte is zero. */
	enum actor_call	call;
	long		args[3], result;
	const char	*gate;
	void		(*script)(struct actor *actor);

	/* The last call.  @trapped_ns is when the director saw it fault, or 0. */
	u64		begin_ns, end_ns, trapped_ns;
	/* When the director saw it blocked, and last knew that it still was; or 0. */
	u64		blocked_ns, held_ns;

	/* The answer. */
	u64		count, wait_ns, min_ns, max_ns;
	u64		doubt_ns;	/* of wait_ns, what is not between those two times */
	u64		unseen;		/* waits without those times */
	u64		caused_ns;	/* others' waiting while it held the lock */
	u64		ops;		/* rounds of a storm */
};

struct stage {
	const char			*load;
	const struct lockwait_opts	*opts;
	struct actor			*actors, **last;
	int				nr_waiters;
	int				uffd;
	char				*traps;
	size_t				nr_traps, page_size;
	int				*fds, nr_fds;	/* to close at the end */
	u64				start_ns, end_ns;
	bool				stop;		/* ends a storm */
};

#define for_each_actor(a, stage) for ((a) = (stage)->actors; (a); (a) = (a)->next)

/* actor.c */
struct actor *actor__new(struct stage *stage, enum actor_role role, unsigned int flags, int cpu);
void actor__delete(struct actor *actor);
void actor__cue(struct actor *actor, enum actor_call call, long a, long b, long c);
void actor__await_blocked(struct actor *actor);
long actor__await_return(struct actor *actor);
void actor__kill(struct actor *actor);
void actor__waited(struct actor *actor, u64 until_ns);
void actor__held(struct actor *actor, u64 from_ns, u64 to_ns);

/* stage.c */
long lockwait__must(long result, const char *what);
void *lockwait__alloc(size_t size);
u64 lockwait__now(void);
void lockwait__sleep_us(u64 us);
void lockwait__await_file(const char *path);
int lockwait__cpu(int index);
int lockwait__reopen(int fd);

void stage__init(struct stage *stage, const char *load, const struct lockwait_opts *opts);
void stage__exit(struct stage *stage);
int stage__keep(struct stage *stage, long fd, const char *what);
int stage__file(struct stage *stage, off_t size);
void stage__set_traps(struct stage *stage, size_t nr);
long stage__trap(struct stage *stage, size_t index);
struct actor *stage__next_trapped(struct stage *stage);
void stage__await_trapped(struct stage *stage, struct actor *actor);
void stage__still_held(struct stage *stage);
u64 stage__release(struct stage *stage, size_t index);
void stage__hold(struct stage *stage, long ms);

/* answer.c */
void stage__answer(const struct stage *stage, const char *path);
void stage__announce(const struct stage *stage, const char *path);

/* The loads. */
void lockwait__pipe(struct stage *stage);
void lockwait__fpos(struct stage *stage);
void lockwait__inode(struct stage *stage);
void lockwait__task(struct stage *stage);
void lockwait__handover(struct stage *stage);
void lockwait__readers(struct stage *stage);
void lockwait__exits(struct stage *stage);
void lockwait__killed(struct stage *stage);
void lockwait__distinct(struct stage *stage);
void lockwait__running(struct stage *stage);
void lockwait__runsleep(struct stage *stage);
void lockwait__sleeprun(struct stage *stage);
void lockwait__spinstorm(struct stage *stage);
void lockwait__mutexstorm(struct stage *stage);
void lockwait__writers(struct stage *stage);

#endif /* PERF_TESTS_WORKLOADS_LOCKWAIT_H */
