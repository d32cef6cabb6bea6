// SPDX-License-Identifier: GPL-2.0
/* holds.h, offcpu.h and split.h in bpf_skel/lock/owner: who is charged for a wait. */
#include "cases.h"
#include "util/bpf_skel/lock/owner/offcpu.h"
#include "util/bpf_skel/lock/owner/split.h"

#define NR_TASKS	8
#define NR_IDS		128
#define UNKNOWN		0
#define MS		1000000ULL

/* One lock, and what each task has been charged for it */
struct ledger {
	struct lock_history	history;
	struct lock_wait	waits[NR_TASKS];
	struct lock_baseline	baseline[NR_TASKS];
	u64			ns[NR_IDS];
	u64			hold_ns[NR_IDS];
	u64			count[NR_IDS];
	u64			stack[NR_IDS];
};

static struct lock_holder holder(u32 id)
{
	return (struct lock_holder) { .id = id, .tid = id };
}

static void observe(struct ledger *ledger, u32 owner, u64 now)
{
	struct lock_holder who = holder(owner);

	lock_history__observe(&ledger->history, &who, now);
	lock_history__charge(&ledger->history);
}

/* @owner is what the owner word says, or -1 if there is none. */
static void join(struct ledger *ledger, u32 id, u32 flags, int owner, u64 now)
{
	struct lock_wait *wait = &ledger->waits[id];

	*wait = (struct lock_wait) { .lock = 8, .start_ns = now, .flags = flags };
	lock_history__open(&ledger->history, wait, now);
	if (owner >= 0)
		observe(ledger, owner, now);
	lock_history__add_waiter(&ledger->history, wait, &ledger->baseline[id], now);
}

static void release(struct ledger *ledger, u32 id, u64 now)
{
	struct lock_holder who = holder(id);

	lock_history__release(&ledger->history, &who, 100 + id, false, now);
	lock_history__charge(&ledger->history);
}

static void finish(struct ledger *ledger, u32 id, bool acquired, u64 now)
{
	struct lock_wait *wait = &ledger->waits[id];
	struct lock_holder who = holder(id);
	struct lock_split split = { .end_ns = now };

	lock_split__init(&split, wait, now - wait->start_ns, 0);
	lock_split__begin(&split, &ledger->history, wait, acquired ? &who : NULL);
	lock_history__charge(&ledger->history);
	if (lock_split__is_overwritten(&split, &ledger->history))
		lock_split__use_accounts(&split, &ledger->history, &ledger->baseline[id]);

	while (lock_split__has_more(&split)) {
		struct lock_share share;
		u32 owner;

		lock_split__next(&split, &ledger->history, &ledger->baseline[id], &share);
		owner = share.holder.id;
		ledger->ns[owner] += share.ns;
		ledger->hold_ns[owner] += share.hold_ns;
		ledger->count[owner] += !lock_split__has_more(&split);
		ledger->stack[owner] = share.stack;
	}
	ledger->history.waiters--;
	wait->start_ns = 0;
}

/* Task 1 holds for 100; tasks 2 to 4 wait from the start, and hold for 100 each in turn. */
static bool hands_over(bool owner_word, bool releases)
{
	struct ledger ledger = {};
	bool ok = true;

	for (u32 id = 2; id <= 4; id++)
		join(&ledger, id, LOCK_F_MUTEX, owner_word ? 1 : -1, 1000);
	for (u32 id = 2; id <= 4; id++) {
		if (releases)
			release(&ledger, id - 1, 890 + 100 * id);
		finish(&ledger, id, true, 900 + 100 * id);
	}

	CHECK(ledger.ns[owner_word || releases ? 1 : UNKNOWN], 300);
	CHECK(ledger.ns[2], 200);
	CHECK(ledger.ns[3], 100);
	CHECK(ledger.ns[4], 0);
	CHECK(ledger.hold_ns[2], releases ? 90 : 100);
	CHECK(ledger.count[2], 1);
	return ok;
}

static bool blames_last_reader(void)
{
	struct ledger ledger = {};
	bool ok = true;

	join(&ledger, 3, LOCK_F_WRITE, UNKNOWN, 1000);
	release(&ledger, 1, 1050);
	release(&ledger, 2, 1100);
	finish(&ledger, 3, true, 1101);

	CHECK(ledger.ns[1], 0);
	CHECK(ledger.ns[2], 101);
	CHECK(ledger.stack[2], 102);
	return ok;
}

static bool spares_fellow_readers(void)
{
	struct ledger ledger = {};
	bool ok = true;

	join(&ledger, 2, LOCK_F_READ, 1, 1000);
	join(&ledger, 3, LOCK_F_READ, 1, 1000);
	finish(&ledger, 2, true, 1100);
	finish(&ledger, 3, true, 1110);

	CHECK(ledger.ns[1], 210);
	CHECK(ledger.count[1], 2);
	return ok;
}

/* A spinner takes the mutex before the release of its last owner is reported. */
static bool survives_late_release(void)
{
	struct ledger ledger = {};
	bool ok = true;

	join(&ledger, 2, LOCK_F_MUTEX, 1, 1000);
	join(&ledger, 3, LOCK_F_MUTEX, 1, 1000);
	finish(&ledger, 3, true, 1100);
	release(&ledger, 1, 1101);
	finish(&ledger, 2, false, 1400);

	CHECK(ledger.ns[1], 200);
	CHECK(ledger.ns[3], 300);
	return ok;
}

static bool prefers_long_sleep(u64 asleep_ns, u64 stack)
{
	struct ledger ledger = {};
	bool ok = true;

	join(&ledger, 2, LOCK_F_MUTEX, 1, 1000);
	CHECK(lock_history__switch_in(&ledger.history, 1000 + asleep_ns), true);
	ledger.history.off_stack = 77;
	release(&ledger, 1, 1100);
	finish(&ledger, 2, true, 1100);

	CHECK(ledger.stack[1], stack);
	return ok;
}

/*
 * A writer waits from 10 to 110 ms for task 1, a reader.  That is asleep until @woken_ms
 * in the call @slept_in, once more for 1 ms in call 5, and releases the lock there.
 */
static bool finds_readers_sleep(u64 woken_ms, u64 slept_in, u64 stack)
{
	struct lock_offcpu offcpu = {};
	struct ledger ledger = {};
	bool ok = true;
	u64 ns;

	join(&ledger, 2, LOCK_F_WRITE, UNKNOWN, 10 * MS);
	CHECK(lock_offcpu__switch_in(&offcpu, 1, slept_in, MS, woken_ms * MS), true);
	lock_offcpu__switch_out(&offcpu, 1, 105 * MS);
	CHECK(lock_offcpu__switch_in(&offcpu, 1, 5, MS, 106 * MS), slept_in != 5);

	CHECK(lock_offcpu__in_hold(&offcpu, 3, 5, &ledger.history), 0);
	CHECK(lock_offcpu__in_hold(&offcpu, 1, 6, &ledger.history), 0);
	ns = lock_offcpu__in_hold(&offcpu, 1, 5, &ledger.history);
	release(&ledger, 1, 110 * MS);
	lock_history__slept(&ledger.history, 1, ns, ns ? 77 : 0);
	finish(&ledger, 2, true, 110 * MS);

	CHECK(ledger.stack[1], stack);
	return ok;
}

/* Task 4 waits from the start, task 3 from 900 into the first hold; neither gets a turn. */
static bool recalls_starved_waits(void)
{
	struct ledger ledger = {};
	bool ok = true;

	join(&ledger, 4, LOCK_F_MUTEX, 1, 100);
	join(&ledger, 3, LOCK_F_MUTEX, 1, 1000);
	for (u32 i = 0; i < 1000; i++) {
		observe(&ledger, 2, 1100 + 10 * i);
		observe(&ledger, 1, 1103 + 10 * i);
	}
	finish(&ledger, 3, false, 11100);
	CHECK(ledger.ns[1], 7100);
	CHECK(ledger.ns[2], 3000);

	finish(&ledger, 4, false, 11100);
	CHECK(ledger.ns[1], 7100 + 8000);
	CHECK(ledger.hold_ns[1], 8000);
	CHECK(ledger.hold_ns[2], 3000);
	CHECK(ledger.ns[UNKNOWN], 0);
	return ok;
}

/* With more owners than accounts, the brief ones lose theirs and the long one does not. */
static bool keeps_the_culprit(void)
{
	struct ledger ledger = {};
	bool ok = true;

	join(&ledger, 2, LOCK_F_MUTEX, 1, 1000);
	for (u32 i = 0; i < 100; i++)
		observe(&ledger, NR_TASKS + i, 100000 + 10 * i);
	finish(&ledger, 2, false, 101000);

	CHECK(ledger.ns[1], 99000);
	CHECK(ledger.ns[UNKNOWN] > 0 && ledger.ns[UNKNOWN] <= 1000 - 10 * LOCK_HOLDS, true);
	return ok;
}

int test__lock_holds_examples(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	bool ok = true;

	for (int sources = 0; sources < 4; sources++)
		CHECK(hands_over(sources & 1, sources & 2), true);
	CHECK(blames_last_reader(), true);
	CHECK(spares_fellow_readers(), true);
	CHECK(survives_late_release(), true);
	CHECK(prefers_long_sleep(90, 77), true);
	CHECK(prefers_long_sleep(10, 101), true);
	CHECK(finds_readers_sleep(100, 5, 77), true);
	CHECK(finds_readers_sleep(20, 5, 101), true);
	CHECK(finds_readers_sleep(9, 5, 101), true);
	CHECK(finds_readers_sleep(100, 4, 101), true);
	CHECK(recalls_starved_waits(), true);
	CHECK(keeps_the_culprit(), true);
	CHECK(lock_split__portion(3ULL << 40, 1ULL << 40, 4ULL << 40), 3ULL << 38);
	return ok ? TEST_OK : TEST_FAIL;
}

/* A fair lock whose every release is seen: each task must be charged exactly its due. */
static bool charges_exactly(unsigned int seed)
{
	u64 due[NR_TASKS] = {}, held[NR_TASKS] = {}, now = 1;
	u32 queue[NR_TASKS], head = 0, tail = 0, owner = 1;
	struct ledger ledger = {};
	bool ok = true;

	for (int i = 0; i < 20000 || head != tail; i++) {
		u32 id = 1 + rand_r(&seed) % (NR_TASKS - 1);
		u64 step = 1 + rand_r(&seed) % 1000;

		now += step;
		due[owner] += step * (tail - head);
		held[owner] += head != tail ? step : 0;

		if (i < 20000 && id != owner && !ledger.waits[id].start_ns) {
			join(&ledger, id, LOCK_F_SPIN, -1, now);
			queue[tail++ % NR_TASKS] = id;
		} else if (head != tail) {
			release(&ledger, owner, now);
			owner = queue[head++ % NR_TASKS];
			finish(&ledger, owner, true, now);
		}
	}

	for (u32 id = 0; id < NR_TASKS; id++) {
		CHECK(ledger.ns[id], due[id]);
		CHECK(ledger.hold_ns[id], held[id]);
	}
	return ok;
}

/* Whatever is reported, in whatever order, no time may appear or vanish. */
static bool conserves(unsigned int seed)
{
	static const u32 types[] = { LOCK_F_READ, LOCK_F_WRITE };
	u64 now = 1, total = 0, count = 0;
	struct ledger ledger = {};
	bool ok = true;

	for (int i = 0; i < 20000; i++) {
		u32 id = 1 + rand_r(&seed) % (NR_TASKS - 1);
		int action = rand_r(&seed) % 8;

		now += rand_r(&seed) % 1000;
		if (!ledger.waits[id].start_ns && action < 2) {
			join(&ledger, id, types[action], rand_r(&seed) % NR_TASKS - 1, now);
		} else if (ledger.waits[id].start_ns && action < 2) {
			total += now - ledger.waits[id].start_ns;
			count++;
			finish(&ledger, id, action, now);
		} else if (ledger.history.waiters && action < 6) {
			release(&ledger, id, now);
		} else if (ledger.history.waiters) {
			observe(&ledger, id - 1, now);
		}
	}

	for (u32 id = 0; id < NR_TASKS; id++) {
		total -= ledger.ns[id];
		count -= ledger.count[id];
	}
	CHECK(total, 0);
	CHECK(count, 0);
	return ok;
}

int test__lock_holds_random(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	for (unsigned int seed = 1; seed <= 8; seed++) {
		if (!charges_exactly(seed) || !conserves(seed)) {
			pr_debug("seed %u\n", seed);
			return TEST_FAIL;
		}
	}
	return TEST_OK;
}
