// SPDX-License-Identifier: GPL-2.0
/* Loads on the locks that programs take: futexes, file locks and semaphores. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/sem.h>
#include <sys/stat.h>
#include <unistd.h>
#include "lockwait.h"

/* The tests look for these symbols. */
static pthread_mutex_t lockwait_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t lockwait_second_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t lockwait_pi_mutex;
static pthread_rwlock_t lockwait_rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t lockwait_cond = PTHREAD_COND_INITIALIZER;

/* A script's first argument is one of these, and its second the lock: an address or an id. */
struct lock_ops {
	void	(*lock)(long lock);
	void	(*unlock)(long lock);
};

static void must_pthread(int error, const char *what)
{
	errno = error;
	if (error)
		err(1, "lockwait: %s", what);
}

static void mutex_lock(long lock)
{
	must_pthread(pthread_mutex_lock((void *)lock), "pthread_mutex_lock");
}

static void mutex_unlock(long lock)
{
	must_pthread(pthread_mutex_unlock((void *)lock), "pthread_mutex_unlock");
}

static void read_lock(long lock)
{
	must_pthread(pthread_rwlock_rdlock((void *)lock), "pthread_rwlock_rdlock");
}

static void write_lock(long lock)
{
	must_pthread(pthread_rwlock_wrlock((void *)lock), "pthread_rwlock_wrlock");
}

static void rw_unlock(long lock)
{
	must_pthread(pthread_rwlock_unlock((void *)lock), "pthread_rwlock_unlock");
}

static void flock_lock(long fd)
{
	lockwait__must(flock(fd, LOCK_EX), "flock");
}

static void flock_unlock(long fd)
{
	lockwait__must(flock(fd, LOCK_UN), "flock");
}

static void set_range(int fd, int command, short type)
{
	struct flock whole = { .l_type = type };

	lockwait__must(fcntl(fd, command, &whole), "fcntl");
}

static void posix_lock(long fd)
{
	set_range(fd, F_SETLKW, F_WRLCK);
}

static void posix_unlock(long fd)
{
	set_range(fd, F_SETLK, F_UNLCK);
}

static void ofd_lock(long fd)
{
	set_range(fd, F_OFD_SETLKW, F_WRLCK);
}

static void ofd_unlock(long fd)
{
	set_range(fd, F_OFD_SETLK, F_UNLCK);
}

static void sem_add(int id, short value)
{
	struct sembuf op = { .sem_op = value };

	lockwait__must(semop(id, &op, 1), "semop");
}

static const struct lock_ops mutex_ops = { mutex_lock, mutex_unlock };
static const struct lock_ops read_ops = { read_lock, rw_unlock };
static const struct lock_ops write_ops = { write_lock, rw_unlock };
static const struct lock_ops flock_ops = { flock_lock, flock_unlock };
static const struct lock_ops posix_ops = { posix_lock, posix_unlock };
static const struct lock_ops ofd_ops = { ofd_lock, ofd_unlock };

static noinline void lockwait_take(struct actor *actor)
{
	((const struct lock_ops *)actor->args[0])->lock(actor->args[1]);
}

static noinline void lockwait_give(struct actor *actor)
{
	((const struct lock_ops *)actor->args[0])->unlock(actor->args[1]);
}

static noinline void lockwait_pass(struct actor *actor)
{
	lockwait_take(actor);
	lockwait_give(actor);
}

static void hold_and_give(struct stage *stage, struct actor *owner, const struct lock_ops *ops,
			  long lock)
{
	stage__hold(stage, stage->opts->hold);
	actor__perform(owner, lockwait_give, (long)ops, lock);
	stage__collect_sleepers(stage, owner);
}

static void contend(struct stage *stage, const struct lock_ops *owner_ops,
		    const struct lock_ops *waiter_ops, void *lock)
{
	struct actor *owner = actor__new(stage, ACTOR_OWNER, 0, -1);

	stage__add_sleepers(stage, 3, ACTOR_WAKEFUL);
	actor__perform(owner, lockwait_take, (long)owner_ops, (long)lock);
	stage__block_sleepers(stage, lockwait_pass, (long)waiter_ops, (long)lock);
	hold_and_give(stage, owner, owner_ops, (long)lock);
}

static void init_mutex(pthread_mutex_t *mutex, int protocol, int shared)
{
	pthread_mutexattr_t attr;

	pthread_mutexattr_init(&attr);
	pthread_mutexattr_setprotocol(&attr, protocol);
	pthread_mutexattr_setpshared(&attr, shared);
	must_pthread(pthread_mutex_init(mutex, &attr), "pthread_mutex_init");
	pthread_mutexattr_destroy(&attr);
}

void lockwait__mutex(struct stage *stage)
{
	stage__expect(stage, "futex:mutex", "lockwait_mutex", "%p", &lockwait_mutex);
	contend(stage, &mutex_ops, &mutex_ops, &lockwait_mutex);
}

void lockwait__pi(struct stage *stage)
{
	stage__expect(stage, "futex:pi", "lockwait_pi_mutex", "%p", &lockwait_pi_mutex);
	init_mutex(&lockwait_pi_mutex, PTHREAD_PRIO_INHERIT, PTHREAD_PROCESS_PRIVATE);
	contend(stage, &mutex_ops, &mutex_ops, &lockwait_pi_mutex);
	pthread_mutex_destroy(&lockwait_pi_mutex);
}

void lockwait__rdlock(struct stage *stage)
{
	stage__expect(stage, "futex:rwlock", "lockwait_rwlock", "%p", &lockwait_rwlock);
	contend(stage, &write_ops, &read_ops, &lockwait_rwlock);
}

void lockwait__wrlock(struct stage *stage)
{
	stage__expect(stage, "futex:rwlock", "lockwait_rwlock", "%p", &lockwait_rwlock);
	contend(stage, &write_ops, &write_ops, &lockwait_rwlock);
}

static void expect_file(struct stage *stage, const char *type, const char *lock, int fd)
{
	struct stat st;

	lockwait__must(fstat(fd, &st), "fstat");
	stage__expect(stage, type, lock, "inode %llu", (unsigned long long)st.st_ino);
}

static long map_page(struct stage *stage, int fd)
{
	void *page = mmap(NULL, stage->page_size, PROT_READ | PROT_WRITE,
			  MAP_SHARED | MAP_POPULATE, fd, 0);

	if (page == MAP_FAILED)
		err(1, "lockwait: mmap");
	return (long)page;
}

static long map_shared_mutex(struct stage *stage, int fd)
{
	long mutex = map_page(stage, fd);

	init_mutex((void *)mutex, PTHREAD_PRIO_NONE, PTHREAD_PROCESS_SHARED);
	return mutex;
}

/* The director's mapping is still there, so this one has another address. */
static void map_and_pass(struct actor *actor)
{
	actor->args[1] = map_page(actor->stage, actor->args[1]);
	lockwait_pass(actor);
}

void lockwait__shared(struct stage *stage)
{
	int fd = stage__file(stage, stage->page_size);
	long mutex = map_shared_mutex(stage, fd);
	struct actor *owner = actor__new(stage, ACTOR_OWNER, ACTOR_FORKED, -1), *waiter;

	expect_file(stage, "futex:mutex", "(unnamed)", fd);
	stage__add_sleepers(stage, 3, ACTOR_WAKEFUL | ACTOR_FORKED);
	actor__perform(owner, lockwait_take, (long)&mutex_ops, mutex);
	for_each_waiter(waiter, stage) {
		if (waiter == owner->next)
			actor__block(waiter, lockwait_pass, (long)&mutex_ops, mutex);
		else
			actor__block(waiter, map_and_pass, (long)&mutex_ops, fd);
	}
	hold_and_give(stage, owner, &mutex_ops, mutex);
	munmap((void *)mutex, stage->page_size);
}

static void await_signal(struct actor *actor)
{
	mutex_lock((long)&lockwait_mutex);
	while (!actor->stage->stop)
		pthread_cond_wait(&lockwait_cond, &lockwait_mutex);
	mutex_unlock((long)&lockwait_mutex);
}

static void send_signal(struct actor *actor)
{
	mutex_lock((long)&lockwait_mutex);
	actor->stage->stop = true;
	mutex_unlock((long)&lockwait_mutex);
	pthread_cond_broadcast(&lockwait_cond);
}

/* More than one waiter may also meet on the mutex. */
void lockwait__condvar(struct stage *stage)
{
	struct actor *owner = actor__new(stage, ACTOR_OWNER, 0, -1);

	stage__expect(stage, "futex:wait", "lockwait_cond", "%p", &lockwait_cond);
	stage__add_sleepers(stage, 1, ACTOR_WAKEFUL);
	stage__block_sleepers(stage, await_signal, 0, 0);
	stage__hold(stage, stage->opts->hold);
	actor__perform(owner, send_signal, 0, 0);
	stage__collect_sleepers(stage, owner);
}

static int reopen(struct stage *stage, int fd)
{
	return stage__keep(stage, lockwait__reopen(fd), "open");
}

/* A file lock records a process, not a thread, so the owner is one. */
static void contend_for_file(struct stage *stage, const char *kind, const struct lock_ops *ops)
{
	int fd = stage__file(stage, 0);
	struct actor *owner = actor__new(stage, ACTOR_OWNER, ACTOR_FORKED, -1), *waiter;

	expect_file(stage, "flock", kind, fd);
	stage__add_sleepers(stage, 3, ACTOR_WAKEFUL);
	actor__perform(owner, lockwait_take, (long)ops, fd);
	for_each_waiter(waiter, stage)
		actor__block(waiter, lockwait_pass, (long)ops, reopen(stage, fd));
	hold_and_give(stage, owner, ops, fd);
}

void lockwait__flock(struct stage *stage)
{
	contend_for_file(stage, "flock", &flock_ops);
}

void lockwait__posix(struct stage *stage)
{
	contend_for_file(stage, "posix", &posix_ops);
}

void lockwait__ofd(struct stage *stage)
{
	contend_for_file(stage, "ofd", &ofd_ops);
}

static void add_to_semaphore(struct actor *actor)
{
	sem_add(actor->args[0], actor->args[1]);
}

static int remove_semaphore(void *id)
{
	return semctl(*(int *)id, 0, IPC_RMID);
}

void lockwait__semop(struct stage *stage)
{
	int id = lockwait__must(semget(IPC_PRIVATE, 1, 0600), "semget");
	struct actor *owner;

	stage__remove_later(stage, remove_semaphore, &id);
	owner = actor__new(stage, ACTOR_OWNER, 0, -1);
	stage__expect(stage, "sysv-sem", "", "%d", id);
	stage__add_sleepers(stage, 3, ACTOR_WAKEFUL);
	stage__block_sleepers(stage, add_to_semaphore, id, -1);
	stage__hold(stage, stage->opts->hold);
	actor__perform(owner, add_to_semaphore, id, stage->nr_waiters);
	stage__collect_sleepers(stage, owner);
}

static void give_up_mutex(int sig __maybe_unused)
{
	pthread_mutex_unlock(&lockwait_mutex);
}

static void pass_and_give_second(struct actor *actor)
{
	lockwait_pass(actor);
	mutex_unlock((long)&lockwait_second_mutex);
}

/* The middle has the waiter's mutex and wants the waiter's own, until a signal makes it give up. */
void lockwait__abba(struct stage *stage)
{
	const long first = (long)&lockwait_mutex, second = (long)&lockwait_second_mutex;
	const unsigned int flags = ACTOR_WAKEFUL | ACTOR_OFF_CPU;
	struct actor *middle = actor__new(stage, ACTOR_MIDDLE, flags, -1);
	struct actor *waiter = actor__new(stage, ACTOR_WAITER, flags, -1);
	sighandler_t old = signal(SIGUSR1, give_up_mutex);

	stage__expect(stage, "futex:mutex", "lockwait_mutex", "%p", &lockwait_mutex);
	actor__perform(middle, lockwait_take, (long)&mutex_ops, first);
	actor__perform(waiter, lockwait_take, (long)&mutex_ops, second);
	actor__block(middle, lockwait_pass, (long)&mutex_ops, second);
	actor__block(waiter, pass_and_give_second, (long)&mutex_ops, first);
	stage__hold(stage, stage->opts->hold);
	pthread_kill(middle->thread, SIGUSR1);
	actor__slept(middle);
	stage__collect_sleepers(stage, middle);
	signal(SIGUSR1, old);
}

/* The director shares the waiter's open file, so it can end the deadlock by unlocking that. */
void lockwait__crossed(struct stage *stage)
{
	const unsigned int flags = ACTOR_WAKEFUL | ACTOR_OFF_CPU | ACTOR_FORKED;
	int fd = stage__file(stage, stage->page_size), other = reopen(stage, fd);
	long mutex = map_shared_mutex(stage, fd);
	struct actor *middle = actor__new(stage, ACTOR_MIDDLE, flags, -1);
	struct actor *waiter = actor__new(stage, ACTOR_WAITER, flags, -1);

	expect_file(stage, "futex:mutex", "(unnamed)", fd);
	actor__perform(middle, lockwait_take, (long)&mutex_ops, mutex);
	actor__perform(waiter, lockwait_take, (long)&flock_ops, fd);
	actor__block(middle, lockwait_pass, (long)&flock_ops, other);
	actor__block(waiter, lockwait_pass, (long)&mutex_ops, mutex);
	stage__hold(stage, stage->opts->hold);
	flock_unlock(fd);
	actor__slept(middle);
	actor__perform(middle, lockwait_give, (long)&mutex_ops, mutex);
	stage__collect_sleepers(stage, middle);
	munmap((void *)mutex, stage->page_size);
}

void lockwait__chain(struct stage *stage)
{
	const long mutex = (long)&lockwait_mutex;
	int fd = stage__file(stage, 0);
	struct actor *owner = actor__new(stage, ACTOR_OWNER, ACTOR_FORKED, -1);
	struct actor *middle = actor__new(stage, ACTOR_MIDDLE, ACTOR_WAKEFUL | ACTOR_OFF_CPU, -1);

	stage__expect(stage, "futex:mutex", "lockwait_mutex", "%p", &lockwait_mutex);
	stage__add_sleepers(stage, 3, ACTOR_WAKEFUL);
	actor__perform(owner, lockwait_take, (long)&flock_ops, fd);
	actor__perform(middle, lockwait_take, (long)&mutex_ops, mutex);
	actor__block(middle, lockwait_pass, (long)&flock_ops, reopen(stage, fd));
	stage__block_sleepers(stage, lockwait_pass, (long)&mutex_ops, mutex);
	stage__hold(stage, stage->opts->hold);
	actor__perform(owner, lockwait_give, (long)&flock_ops, fd);
	actor__slept(middle);
	owner->caused_ns = middle->wait_ns;
	actor__perform(middle, lockwait_give, (long)&mutex_ops, mutex);
	stage__collect_sleepers(stage, middle);
}
