// SPDX-License-Identifier: GPL-2.0
/* bpf_skel/lock/rules.h, against a simulated kernel that knows what really happened. */
#include <string.h>
#include "cases.h"
#include "util/bpf_skel/lock/rules.h"

#define SIM_CPUS	3
#define NR_TASKS	6
#define NR_LOCKS	3
#define NR_STEPS	40000
#define NR_SEEDS	8
#define MUTEX_SPIN	(LOCK_F_MUTEX | LOCK_F_SPIN)

struct timed {
	u64	start_ns;
	u64	ns;
	u64	spin_ns;
};

/* The state of the rules under test */
struct lock_store {
	struct lock_spins	spins[SIM_CPUS];
	struct lock_wait	waits[NR_TASKS][2];
	bool			used[NR_TASKS][2];
	bool			queued;
	bool			exclusive;
	u64			now;
	u64			started, ended, lost;
};

static struct lock_wait *lock_store__find(struct lock_store *store, __u32 tid, __u32 depth)
{
	return store->used[tid][depth] ? &store->waits[tid][depth] : NULL;
}

static struct lock_wait *lock_store__claim(struct lock_store *store, __u32 tid, __u32 depth)
{
	if (store->used[tid][depth])
		return NULL;

	store->used[tid][depth] = true;
	store->waits[tid][depth].slot = 2 * tid + depth;
	return &store->waits[tid][depth];
}

static void lock_store__release(struct lock_store *store, struct lock_wait *wait)
{
	store->used[wait->slot / 2][wait->slot % 2] = false;
}

static void lock_store__abandon(struct lock_store *store, struct lock_wait *wait __maybe_unused)
{
	store->lost++;
}

static void lock_store__lose(struct lock_store *store, enum lock_lost reason __maybe_unused)
{
	store->started++;
	store->lost++;
}

static __u64 lock_store__now(struct lock_store *store)
{
	return store->now;
}

static bool lock_store__queued(struct lock_store *store,
			       const struct lock_event *event __maybe_unused,
			       const struct lock_wait *wait __maybe_unused)
{
	return store->queued;
}

static void begin(struct lock_store *store, int cpu, const struct lock_event *event, bool selected)
{
	enum lock_begin what = lock_rules__begin(store, &store->spins[cpu], event);
	struct lock_wait *wait = NULL;

	if (what != LOCK_BEGIN_NONE && selected)
		wait = lock_rules__open(store, &store->spins[cpu], event, what);

	if (wait) {
		lock_wait__start(wait, store->now);
		store->started++;
	}
}

/* All zeros if nothing was timed. */
static struct timed end(struct lock_store *store, int cpu, const struct lock_event *event)
{
	struct lock_wait *wait = lock_rules__end(store, &store->spins[cpu], event);
	struct timed timed = {};
	__u64 spin_ns;

	if (!wait)
		return timed;

	if (wait->start_ns) {
		timed.start_ns = wait->start_ns;
		timed.ns = lock_wait__time(wait, store->now, store->exclusive, false, &spin_ns);
		timed.spin_ns = spin_ns;
		store->ended++;
	}
	lock_rules__close(store, &store->spins[cpu], wait, event->tid, store->exclusive,
			  timed.start_ns ? store->now : 0);
	return timed;
}

static u64 nr_open(const struct lock_store *store)
{
	u64 nr = 0;

	for (int cpu = 0; cpu < SIM_CPUS; cpu++) {
		for (u64 level = 0; level < store->spins[cpu].depth; level++)
			nr += !!store->spins[cpu].wait[level].start_ns;
	}
	for (int tid = 0; tid < NR_TASKS; tid++)
		nr += store->used[tid][0] + store->used[tid][1];
	return nr;
}

enum { END = 0x100, IRQ = 0x200, QUEUED = 0x400, IGNORED = 0x800, SWITCHED = 0x1000 };

struct step {
	u64	now;
	int	cpu;
	u32	tid;
	u64	lock;
	u32	what;		/* flags, and the bits above */
	u64	ns;		/* what an end must yield */
	u64	spin_ns;
};

static bool play(const char *name, const struct step *steps, bool exclusive, u64 lost)
{
	struct lock_store store = { .exclusive = exclusive };
	bool ok = true;

	for (const struct step *step = steps; step->now; step++) {
		struct lock_event event = {
			.lock		= step->lock,
			.switch_id	= step->tid + (step->what & SWITCHED),
			.tid		= step->tid,
			.flags		= step->what & LOCK_F_ALL,
			.interrupt	= !!(step->what & IRQ),
		};
		struct timed timed = {};

		store.now = step->now;
		store.queued = step->what & QUEUED;
		if (step->what & END)
			timed = end(&store, step->cpu, &event);
		else
			begin(&store, step->cpu, &event, !(step->what & IGNORED));
		CHECK(timed.ns, step->ns);
		CHECK(timed.spin_ns, step->spin_ns);
	}

	CHECK(store.lost, lost);
	CHECK(nr_open(&store), 0);
	if (!ok)
		pr_debug("in: %s\n", name);
	return ok;
}

#define PLAY(name, exclusive, lost, ...)						\
	(ok &= play(name, (const struct step[]) { __VA_ARGS__, { 0, 0, 0, 0, 0, 0, 0 } },	\
		    exclusive, lost))

int test__lock_pairing_examples(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	bool ok = true;

	PLAY("a mutex spins, sleeps, spins on another CPU and sleeps", false, 0,
	     { 100, 0, 1, 8, MUTEX_SPIN, 0, 0 },
	     { 110, 0, 1, 8, LOCK_F_MUTEX, 0, 0 },
	     { 500, 1, 1, 8, MUTEX_SPIN | QUEUED, 0, 0 },
	     { 505, 1, 1, 8, LOCK_F_MUTEX, 0, 0 },
	     { 900, 1, 1, 8, END, 800, 15 });
	PLAY("a mutex's end is missed after it has slept", false, 1,
	     { 100, 0, 1, 8, MUTEX_SPIN, 0, 0 },
	     { 110, 0, 1, 8, LOCK_F_MUTEX, 0, 0 },
	     { 9000, 0, 1, 8, MUTEX_SPIN, 0, 0 },
	     { 9007, 0, 1, 8, END, 7, 7 });
	PLAY("two idle CPUs wait for one lock", false, 0,
	     { 100, 0, 0, 8, LOCK_F_SPIN | IRQ, 0, 0 },
	     { 130, 1, 0, 8, LOCK_F_SPIN | IRQ, 0, 0 },
	     { 150, 0, 0, 8, END | IRQ, 50, 50 },
	     { 200, 1, 0, 8, END | IRQ, 70, 70 });
	PLAY("an idle CPU misses an end, and much later a begin", false, 1,
	     { 100, 0, 0, 8, LOCK_F_SPIN | IRQ, 0, 0 },
	     { 9000, 0, 0, 8, END | IRQ | SWITCHED, 0, 0 });
	PLAY("a semaphore's inner spinlock is not selected", false, 0,
	     { 100, 0, 1, 8, 0, 0, 0 },
	     { 200, 0, 1, 8, LOCK_F_SPIN | IGNORED, 0, 0 },
	     { 210, 0, 1, 8, END, 0, 0 },
	     { 220, 0, 1, 8, END | IRQ, 0, 0 },
	     { 300, 0, 1, 8, END, 200, 0 });
	PLAY("nested waits count once in a thread's total", true, 0,
	     { 100, 0, 1, 8, LOCK_F_RT | LOCK_F_READ, 0, 0 },
	     { 110, 0, 1, 16, LOCK_F_RT, 0, 0 },
	     { 120, 0, 1, 16, LOCK_F_SPIN, 0, 0 },
	     { 130, 0, 1, 24, LOCK_F_SPIN | IRQ, 0, 0 },
	     { 134, 0, 1, 24, END | IRQ, 4, 4 },
	     { 150, 0, 1, 16, END, 26, 26 },
	     { 400, 0, 1, 16, END, 260, 0 },
	     { 401, 0, 1, 8, END, 11, 0 });
	return ok ? TEST_OK : TEST_FAIL;
}

/* A wait as it really is */
struct truth {
	struct lock_event	event;
	struct timed		timed;
	u64			phase_ns;
	bool			seen;		/* no event of it was lost */
};

struct kernel {
	struct lock_store	store;
	struct truth		spins[SIM_CPUS][3];
	struct truth		sleeps[NR_TASKS][2];
	int			nr_spins[SIM_CPUS];
	int			nr_sleeps[NR_TASKS];
	u32			running[SIM_CPUS];	/* 0 is idle */
	u32			switches;
	u64			switch_ids[SIM_CPUS];
	unsigned int		seed;
	bool			lose_begins;
	bool			lose_ends;
	u64			waits, wrong;
};

static unsigned int pick(struct kernel *kernel, unsigned int nr)
{
	return rand_r(&kernel->seed) % nr;
}

static void fire_begin(struct kernel *kernel, int cpu, struct truth *wait, u32 flags, bool first)
{
	u64 now = kernel->store.now;

	if (!first && (wait->event.flags & LOCK_F_SPIN))
		wait->timed.spin_ns += now - wait->phase_ns;
	wait->phase_ns = now;
	wait->event.flags = flags;
	wait->event.switch_id = kernel->switch_ids[cpu];

	kernel->store.queued = !first;
	if (kernel->lose_begins && !pick(kernel, 8))
		wait->seen = false;
	else
		begin(&kernel->store, cpu, &wait->event, true);
}

static void open_wait(struct kernel *kernel, int cpu, struct truth *wait, u64 lock, u32 flags,
		      bool interrupt)
{
	*wait = (struct truth) {
		.event.lock		= lock,
		.event.tid		= kernel->running[cpu],
		.event.interrupt	= interrupt,
		.timed.start_ns		= kernel->store.now,
		.seen			= true,
	};
	fire_begin(kernel, cpu, wait, flags, true);
}

static void close_wait(struct kernel *kernel, int cpu, struct truth *wait)
{
	u64 now = kernel->store.now;
	struct timed timed;

	if (wait->event.flags & LOCK_F_SPIN)
		wait->timed.spin_ns += now - wait->phase_ns;
	wait->event.switch_id = kernel->switch_ids[cpu];
	kernel->waits++;

	if (kernel->lose_ends && !pick(kernel, 8))
		return;

	timed = end(&kernel->store, cpu, &wait->event);
	if (timed.start_ns) {
		kernel->wrong += timed.start_ns != wait->timed.start_ns ||
				 timed.ns != now - wait->timed.start_ns ||
				 (wait->seen && timed.spin_ns != wait->timed.spin_ns);
	}
}

static void step_spinning(struct kernel *kernel, int cpu)
{
	static const u32 types[] = { LOCK_F_SPIN, LOCK_F_SPIN | LOCK_F_READ };
	int depth = kernel->nr_spins[cpu];
	bool interrupt = depth || !kernel->running[cpu] || !pick(kernel, 3);

	if (depth == 3 || (depth && pick(kernel, 3))) {
		close_wait(kernel, cpu, &kernel->spins[cpu][--kernel->nr_spins[cpu]]);
		return;
	}
	/* No context takes a lock that one below it may hold. */
	open_wait(kernel, cpu, &kernel->spins[cpu][kernel->nr_spins[cpu]++],
		  8 * (100 * (depth + interrupt + 1) + pick(kernel, NR_LOCKS)),
		  types[pick(kernel, 2)], interrupt);
}

static void step_sleeping(struct kernel *kernel, int cpu)
{
	static const u32 types[] = { MUTEX_SPIN, LOCK_F_WRITE, 0, LOCK_F_RT | LOCK_F_READ };
	u32 tid = kernel->running[cpu];
	int depth = kernel->nr_sleeps[tid];
	struct truth *top = &kernel->sleeps[tid][depth ? depth - 1 : 0];
	unsigned int type = pick(kernel, ARRAY_SIZE(types));

	if (!depth) {
		open_wait(kernel, cpu, &kernel->sleeps[tid][kernel->nr_sleeps[tid]++],
			  16 * (1 + type * NR_LOCKS + pick(kernel, NR_LOCKS)), types[type], false);
	} else if (top->event.flags == (LOCK_F_RT | LOCK_F_READ) && type) {
		open_wait(kernel, cpu, &kernel->sleeps[tid][kernel->nr_sleeps[tid]++],
			  top->event.lock + 8, LOCK_F_RT, false);
	} else if ((top->event.flags & LOCK_F_MUTEX) && type) {
		fire_begin(kernel, cpu, top, top->event.flags ^ LOCK_F_SPIN, false);
	} else {
		close_wait(kernel, cpu, top);
		kernel->nr_sleeps[tid]--;
	}
}

static void step_switching(struct kernel *kernel, int cpu)
{
	u32 next = pick(kernel, NR_TASKS);

	for (int other = 0; other < SIM_CPUS; other++) {
		if (kernel->running[other] == next)
			next = 0;
	}
	kernel->running[cpu] = next;
	kernel->switch_ids[cpu] = ++kernel->switches;
}

static bool simulate(unsigned int seed, bool lose_begins, bool lose_ends)
{
	struct kernel kernel = { .seed = seed, .lose_begins = lose_begins, .lose_ends = lose_ends };
	struct lock_store *store = &kernel.store;
	bool ok = true;

	for (int i = 0; i < NR_STEPS; i++) {
		int cpu = pick(&kernel, SIM_CPUS);
		unsigned int action = pick(&kernel, 4);

		store->now += 1 + pick(&kernel, 1000);
		if (kernel.nr_spins[cpu] || !action)
			step_spinning(&kernel, cpu);
		else if (action == 1 || !kernel.running[cpu])
			step_switching(&kernel, cpu);
		else
			step_sleeping(&kernel, cpu);
	}

	CHECK(kernel.wrong, 0);
	CHECK(store->ended + store->lost + nr_open(store), store->started);
	if (lose_begins || lose_ends) {
		CHECK(store->ended > kernel.waits * 3 / 4 && store->ended < kernel.waits, true);
	} else {
		CHECK(store->ended, kernel.waits);
		CHECK(store->lost, 0);
	}
	if (!ok)
		pr_debug("seed %u, losing begins %d, ends %d\n", seed, lose_begins, lose_ends);
	return ok;
}

int test__lock_pairing_random(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	for (unsigned int seed = 1; seed <= NR_SEEDS; seed++) {
		if (!simulate(seed, false, false))
			return TEST_FAIL;
	}
	return TEST_OK;
}

int test__lock_pairing_lossy(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	for (unsigned int seed = 1; seed <= NR_SEEDS; seed++) {
		if (!simulate(seed, true, false) || !simulate(seed, false, true))
			return TEST_FAIL;
	}
	return TEST_OK;
}
