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
	ACTOR_FORKED	= 1 << 3,	/* a process with its own memory and descriptors */
	ACTOR_OFF_CPU	= 1 << 4,	/* measures how its calls left the CPU */
	ACTOR_WAKEFUL	= 1 << 5,	/* its wait is an interruptible sleep */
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
	u64		born_ns;	/* in a crowd */

	/* The next call.  If @gate is set, it begins once that byte is zero. */
	enum actor_call	call;
	long		args[3], result;
	const char	*gate;
	void		(*script)(struct actor *actor);

	/* The last call.  @trapped_ns is when the director saw it fault, or 0. */
	u64		begin_ns, end_ns, trapped_ns;
	/* When the director saw it blocked, and last knew that it still was; or 0. */
	u64		blocked_ns, held_ns;
	u64		cpu_ns, sleeps, queued_ns;	/* with ACTOR_OFF_CPU */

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

	/* For the answer: how perf names the wait, and the kernel's own count of its time. */
	const char			*type, *lock;
	char				object[128];
	u64				cpu_ns, queued_ns, kernel_ns;

	pid_t				janitor;
	int				janitor_fd;
};

#define for_each_actor(a, stage) for ((a) = (stage)->actors; (a); (a) = (a)->next)
#define for_each_waiter(a, stage) \
	for ((a) = actor__next_waiter((stage)->actors); (a); (a) = actor__next_waiter((a)->next))

static inline struct actor *actor__next_waiter(struct actor *actor)
{
	while (actor && actor->role != ACTOR_WAITER)
		actor = actor->next;
	return actor;
}

/* A loop device of the load's own, whose requests stall for as long as it likes. */
struct disk {
	int		nr, backing;
	char		name[16], path[32];
	struct actor	*owner, *plug;
};

/* The status of a load that this kernel cannot run; perf's shell tests skip with it too. */
#define LOCKWAIT_SKIP		2

/* actor.c */
struct actor *actor__new(struct stage *stage, enum actor_role role, unsigned int flags, int cpu);
void actor__dismiss(struct actor *actor);
void actor__delete(struct actor *actor);
void actor__cue(struct actor *actor, enum actor_call call, long a, long b, long c);
u64 actor__run_delay(const struct actor *actor);
char actor__state(const struct actor *actor);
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
void stage__pipe(struct stage *stage, int fds[2]);
void stage__set_traps(struct stage *stage, size_t nr);
long stage__trap(struct stage *stage, size_t index);
struct actor *stage__next_trapped(struct stage *stage);
void stage__await_trapped(struct stage *stage, struct actor *actor);
void stage__still_held(struct stage *stage);
u64 stage__release(struct stage *stage, size_t index);
void stage__hold(struct stage *stage, long ms);

/* script.c */
typedef void (*actor_script)(struct actor *actor);

void actor__play(struct actor *actor, actor_script script, long a, long b);
void actor__perform(struct actor *actor, actor_script script, long a, long b);
void actor__block(struct actor *actor, actor_script script, long a, long b);
void actor__slept(struct actor *actor);
bool actor__time_is_up(const struct actor *actor);
void stage__expect(struct stage *stage, const char *type, const char *lock,
		   const char *object, ...) __printf(4, 5);
void stage__add_sleepers(struct stage *stage, long usual, unsigned int flags);
void stage__block_sleepers(struct stage *stage, actor_script script, long a, long b);
void stage__collect_sleepers(struct stage *stage, struct actor *owner);
void lockwait__spin_us(u64 us);
void lockwait__write_file(const char *dir, const char *name, const char *text);

/* janitor.c */
void stage__remove_later(struct stage *stage, int (*remove)(void *arg), void *arg);
void stage__await_janitor(struct stage *stage);

/* disk.c */
void disk__init(struct disk *disk, struct stage *stage);
int disk__mount_ext4(struct disk *disk);
void disk__stall_writes(struct disk *disk, struct stage *stage);
void disk__stall(struct disk *disk, struct stage *stage);
void disk__resume(struct disk *disk, struct stage *stage);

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
void lockwait__again(struct stage *stage);
void lockwait__distinct(struct stage *stage);
void lockwait__running(struct stage *stage);
void lockwait__runsleep(struct stage *stage);
void lockwait__sleeprun(struct stage *stage);
void lockwait__spinstorm(struct stage *stage);
void lockwait__mutexstorm(struct stage *stage);
void lockwait__writers(struct stage *stage);
void lockwait__pingpong(struct stage *stage);
void lockwait__mutex(struct stage *stage);
void lockwait__shared(struct stage *stage);
void lockwait__pi(struct stage *stage);
void lockwait__rdlock(struct stage *stage);
void lockwait__wrlock(struct stage *stage);
void lockwait__condvar(struct stage *stage);
void lockwait__flock(struct stage *stage);
void lockwait__posix(struct stage *stage);
void lockwait__ofd(struct stage *stage);
void lockwait__semop(struct stage *stage);
void lockwait__abba(struct stage *stage);
void lockwait__crossed(struct stage *stage);
void lockwait__chain(struct stage *stage);
void lockwait__sock(struct stage *stage);
void lockwait__vfork(struct stage *stage);
void lockwait__idle(struct stage *stage);
void lockwait__rcu(struct stage *stage);
void lockwait__flush(struct stage *stage);
void lockwait__runqueue(struct stage *stage);
void lockwait__crowd(struct stage *stage);
void lockwait__smaps(struct stage *stage);
void lockwait__migrate(struct stage *stage);
void lockwait__quota(struct stage *stage);
void lockwait__memhigh(struct stage *stage);
void lockwait__direct(struct stage *stage);
void lockwait__folio(struct stage *stage);
void lockwait__writeback(struct stage *stage);
void lockwait__buffer(struct stage *stage);
void lockwait__dirty(struct stage *stage);
void lockwait__journal(struct stage *stage);
void lockwait__frozen(struct stage *stage);
void lockwait__vma(struct stage *stage);

#endif /* PERF_TESTS_WORKLOADS_LOCKWAIT_H */
