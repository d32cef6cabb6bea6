// SPDX-License-Identifier: GPL-2.0
/* Loads that wait in the kernel, for a socket, a child, a grace period or a VMA. */
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <linux/membarrier.h>
#include "lockwait.h"

/* The tools' copy of the x86 headers lacks it. */
#if !defined(__NR_membarrier) && defined(__x86_64__)
#define __NR_membarrier		324
#elif !defined(__NR_membarrier) && defined(__i386__)
#define __NR_membarrier		375
#endif

#ifndef MADV_POPULATE_READ
#define MADV_POPULATE_READ	22
#endif

#define CHILD_STACK_SIZE	(256 * 1024UL)
#define SMAPS_AREA		(128UL << 20)
#define ADVICE_PAUSE_US		100

static int connect_to_self(struct stage *stage)
{
	struct sockaddr_in to = { AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) }, from;
	int server = stage__keep(stage, socket(AF_INET, SOCK_STREAM, 0), "socket");
	int client = stage__keep(stage, socket(AF_INET, SOCK_STREAM, 0), "socket");
	socklen_t size = sizeof(to);

	lockwait__must(bind(server, (void *)&to, size), "bind");
	lockwait__must(listen(server, 1), "listen");
	lockwait__must(getsockname(server, (void *)&to, &size), "getsockname");
	lockwait__must(connect(client, (void *)&to, size), "connect");
	lockwait__must(getsockname(client, (void *)&from, &size), "getsockname");
	stage__expect(stage, "sock", "sock.sk_lock", "127.0.0.1:%d 127.0.0.1:%d",
		      ntohs(from.sin_port), ntohs(to.sin_port));
	return client;
}

static void set_no_delay(struct actor *actor)
{
	const int on = 1;

	lockwait__must(setsockopt(actor->args[0], IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)),
		       "TCP_NODELAY");
}

/* A release wakes one waiter, so any further waiter is woken by the one before it. */
void lockwait__sock(struct stage *stage)
{
	struct actor *owner = actor__new(stage, ACTOR_OWNER, 0, -1);
	int fd = connect_to_self(stage);

	stage__add_sleepers(stage, 1, 0);
	stage__set_traps(stage, 1);
	actor__cue(owner, CALL_WRITE, fd, stage__trap(stage, 0), 1);
	stage__await_trapped(stage, owner);
	stage__block_sleepers(stage, set_no_delay, fd, 0);
	stage__hold(stage, stage->opts->hold);
	stage__release(stage, 0);
	actor__await_return(owner);
	stage__collect_sleepers(stage, owner);
}

static void read_byte(struct actor *actor)
{
	char byte;

	lockwait__must(read(actor->args[0], &byte, 1), "read");
}

/* The one waiter runs @script, which ends when a byte arrives in a pipe. */
static struct actor *wait_for_byte(struct stage *stage, actor_script script, unsigned int flags,
				   struct actor *writer)
{
	struct actor *waiter = actor__new(stage, ACTOR_WAITER, flags | ACTOR_OFF_CPU, -1);
	int fds[2];

	stage__pipe(stage, fds);
	actor__block(waiter, script, fds[0], 0);
	stage__hold(stage, stage->opts->hold);
	actor__cue(writer, CALL_WRITE, fds[1], (long)"", 1);
	actor__await_return(writer);
	return waiter;
}

void lockwait__idle(struct stage *stage)
{
	struct actor *owner = actor__new(stage, ACTOR_OWNER, 0, -1);

	stage__expect(stage, "idle", "", "%s", "");
	wait_for_byte(stage, read_byte, ACTOR_WAKEFUL, owner);
	stage__collect_sleepers(stage, owner);
}

static int vfork_child(void *parent)
{
	read_byte(parent);
	return 0;
}

static void start_vfork_child(struct actor *actor)
{
	static char stack[CHILD_STACK_SIZE] __aligned(16);

	actor->args[1] = lockwait__must(clone(vfork_child, stack + CHILD_STACK_SIZE,
					      CLONE_VM | CLONE_VFORK | SIGCHLD, actor), "clone");
}

/* The child wakes its parent, but is no actor: the answer has no owner. */
void lockwait__vfork(struct stage *stage)
{
	struct actor *writer = actor__new(stage, ACTOR_MIDDLE, 0, -1), *parent;

	stage__expect(stage, "sleep", "", "%s", "");
	parent = wait_for_byte(stage, start_vfork_child, 0, writer);
	stage__collect_sleepers(stage, NULL);
	lockwait__must(waitpid(parent->args[1], NULL, 0), "waitpid");
}

static void await_grace_periods(struct actor *actor)
{
	do {
		lockwait__must(syscall(__NR_membarrier, MEMBARRIER_CMD_GLOBAL, 0, 0), "membarrier");
	} while (!actor__time_is_up(actor));
}

void lockwait__rcu(struct stage *stage)
{
	/* With one CPU, membarrier() has nothing to wait for. */
	struct actor *waiter = actor__new(stage, ACTOR_WAITER, ACTOR_OFF_CPU, lockwait__cpu(0));
	long commands = syscall(__NR_membarrier, MEMBARRIER_CMD_QUERY, 0, 0);

	if (commands < 0 || !(commands & MEMBARRIER_CMD_GLOBAL))
		errx(LOCKWAIT_SKIP, "lockwait: rcu: this kernel has no MEMBARRIER_CMD_GLOBAL");
	stage__expect(stage, "rcu", "", "%s", "");
	actor__play(waiter, await_grace_periods, 0, 0);
	stage__collect_sleepers(stage, NULL);
}

static void read_smaps(struct actor *actor)
{
	char text[4096];

	while (!__atomic_load_n(&actor->stage->stop, __ATOMIC_ACQUIRE)) {
		if (!lockwait__must(read(actor->args[0], text, sizeof(text)), "smaps"))
			lseek(actor->args[0], 0, SEEK_SET);
	}
}

/* Each change of the VMA's flags write-locks it. */
static void give_advice(struct actor *actor)
{
	for (int i = 0; !actor__time_is_up(actor) || i < 20; i++) {
		lockwait__spin_us(ADVICE_PAUSE_US);
		lockwait__must(madvise((void *)actor->args[0], SMAPS_AREA,
				       i % 2 ? MADV_DODUMP : MADV_DONTDUMP), "madvise");
	}
}

/*
 * The reader spends its time in the page tables of one VMA.  It locks that VMA on a kernel
 * that can, and else the mmap_lock: then the waiter's type is rwsem:W.
 */
void lockwait__smaps(struct stage *stage)
{
	struct actor *owner = actor__new(stage, ACTOR_OWNER, ACTOR_BUSY, lockwait__cpu(0));
	struct actor *waiter = actor__new(stage, ACTOR_WAITER, ACTOR_BUSY | ACTOR_OFF_CPU,
					  lockwait__cpu(1));
	int fd = stage__keep(stage, open("/proc/self/smaps", O_RDONLY), "/proc/self/smaps");
	char *area = mmap(NULL, SMAPS_AREA, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (area == MAP_FAILED)
		err(1, "lockwait: mmap");
	madvise(area, SMAPS_AREA, MADV_NOHUGEPAGE);
	lockwait__must(madvise(area, SMAPS_AREA, MADV_POPULATE_READ), "MADV_POPULATE_READ");
	stage__expect(stage, "vma", "", "%d", getpid());
	actor__play(owner, read_smaps, fd, 0);
	actor__play(waiter, give_advice, (long)area, 0);
	stage__collect_sleepers(stage, owner);
	__atomic_store_n(&stage->stop, true, __ATOMIC_RELEASE);
	actor__await_return(owner);
	munmap(area, SMAPS_AREA);
}
