// SPDX-License-Identifier: GPL-2.0
/* perf kwork's pairing rules, against a model of the kernel that knows the answers. */
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "tests/tests.h"
#include "util/debug.h"
#include "util/kwork/options.h"
#include "util/kwork/queue.h"
#include "util/profile/source/work-name.h"
#include "util/bpf_skel/kwork/rules.h"

#define NR_SEEDS	50
#define NR_STEPS	4000
#define NR_ITEMS	5
#define WORK_FUNC	0x1000
#define BARRIER_FUNC	0x2000

struct model_item {
	u64	queued_ns;	/* while it is on a queue */
	u64	taken_ns;	/* of the queueing that a worker has taken, and not yet started */
	bool	overtook;	/* it was queued in that time */
	u64	queueings[2];	/* as BPF keeps them, by enum kwork_pick */
};

struct model {
	struct model_item	items[NR_ITEMS];
	struct kwork_queue	queue;
	u64			answer[NR_STEPS + 1];	/* by start time: when it was queued */
	int			nr_starts;
	int			nr_overtaken;
	int			nr_paired;
	int			nr_wrong;
	int			nr_wrong_bpf;
};

static int model__paired(void *data, const struct kwork_queue_event *event,
			 const struct kwork_start *start)
{
	struct model *model = data;

	model->nr_paired++;
	model->nr_wrong += model->answer[start->time_ns] != event->queueing.queued_ns;
	return 0;
}

static int model__queue(struct model *model, int nr, u64 now)
{
	struct kwork_queue_event event = { .queueing = { .queued_ns = now, .func = WORK_FUNC } };
	struct model_item *item = &model->items[nr];

	item->queued_ns = now;
	item->overtook = item->taken_ns;
	item->queueings[KWORK_OLDER] = item->queueings[KWORK_NEWER];
	item->queueings[KWORK_NEWER] = now;
	return kwork_queue__add(&model->queue, nr, &event);
}

static int model__start(struct model *model, int nr, u64 now, u64 func)
{
	struct kwork_start start = { .time_ns = now, .item = nr, .func = func };
	struct model_item *item = &model->items[nr];
	enum kwork_pick pick = kwork_rules__pick(item->queueings[KWORK_NEWER],
						 item->queueings[KWORK_OLDER], now,
						 item->queued_ns);

	if (func == WORK_FUNC) {
		if (pick == KWORK_NEITHER || item->queueings[pick] != item->taken_ns)
			model->nr_wrong_bpf++;
		model->answer[now] = item->taken_ns;
		model->nr_starts++;
		model->nr_overtaken += pick == KWORK_OLDER;
	}
	item->queueings[KWORK_OLDER] = 0;
	if (pick == KWORK_NEWER)
		item->queueings[KWORK_NEWER] = 0;
	item->taken_ns = 0;
	return kwork_queue__start(&model->queue, &start);
}

/* One thing happens to one item.  Once @draining, it only gets closer to its start. */
static int model__step(struct model *model, int nr, u64 now, int dice, bool draining)
{
	struct model_item *item = &model->items[nr];

	if (item->taken_ns && (item->queued_ns || dice < 6 || draining))
		return model__start(model, nr, now, WORK_FUNC);
	if (!item->queued_ns && draining)
		return 0;
	if (!item->queued_ns && !item->taken_ns && dice == 0)
		return model__start(model, nr, now, BARRIER_FUNC);
	if (!item->queued_ns)
		return model__queue(model, nr, now);

	/* No recording can tell that a queueing which overtook a start was then cancelled. */
	if (dice >= 3 || item->overtook || draining)
		item->taken_ns = item->queued_ns;
	item->queued_ns = 0;
	return 0;
}

static int model__run(struct model *model, unsigned int seed, size_t max_held, bool intervals)
{
	int err = 0;

	memset(model, 0, sizeof(*model));
	model->queue.max_held = max_held;
	model->queue.paired = model__paired;
	model->queue.data = model;
	kwork_queue__init(&model->queue);

	for (u64 now = 1; now <= NR_STEPS && !err; now++) {
		bool draining = now > NR_STEPS - 4 * NR_ITEMS;
		int nr = draining ? (int)(now % NR_ITEMS) : rand_r(&seed) % NR_ITEMS;

		err = model__step(model, nr, now, rand_r(&seed) % 10, draining);
		if (!err && intervals && now % 50 == 0)
			err = kwork_queue__flush(&model->queue);
	}
	err = err ?: kwork_queue__flush(&model->queue);
	kwork_queue__clear(&model->queue);
	return err;
}

static int test__items(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct model model;

	for (unsigned int seed = 1; seed <= NR_SEEDS; seed++) {
		TEST_ASSERT_VAL("run", !model__run(&model, seed, NR_STEPS, false));
		TEST_ASSERT_VAL("some starts are overtaken", model.nr_overtaken > 100);
		TEST_ASSERT_EQUAL("wrong queueings, BPF", model.nr_wrong_bpf, 0);
		TEST_ASSERT_EQUAL("wrong queueings, perf.data", model.nr_wrong, 0);
		TEST_ASSERT_EQUAL("count", model.nr_paired, model.nr_starts);
	}
	return TEST_OK;
}

static int test__cut_short(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct model model;

	for (unsigned int seed = 1; seed <= NR_SEEDS; seed++) {
		TEST_ASSERT_VAL("run", !model__run(&model, seed, seed % 4, seed % 8 > 3));
		TEST_ASSERT_EQUAL("count", model.nr_paired, model.nr_starts);
	}
	return TEST_OK;
}

static int test__queueings(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct kwork_queueing queueing = { .queued_ns = 100, .func = WORK_FUNC };

	TEST_ASSERT_VAL("queued before the trace, and again",
			kwork_rules__pick(100, 0, 200, true) == KWORK_NEITHER);
	TEST_ASSERT_VAL("queued again after the start",
			kwork_rules__pick(300, 100, 200, false) == KWORK_OLDER);
	TEST_ASSERT_VAL("no queueing", kwork_rules__pick(0, 0, 200, false) == KWORK_NEITHER);
	TEST_ASSERT_VAL("a reused address", !kwork_rules__fits(&queueing, BARRIER_FUNC));

	TEST_ASSERT_VAL("not throttled", kwork_rules__throttled(&queueing, 500) == 0);
	queueing.active_ns = 400;
	TEST_ASSERT_VAL("throttled", kwork_rules__throttled(&queueing, 500) == 300);
	TEST_ASSERT_VAL("never more than the delay", kwork_rules__throttled(&queueing, 399) == 299);
	return TEST_OK;
}

static int test__softirqs(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct kwork_raise raise = {};

	TEST_ASSERT_VAL("raised before the trace", kwork_rules__enter(&raise) == 0);

	TEST_ASSERT_VAL("first", kwork_rules__raise(&raise, 10));
	TEST_ASSERT_VAL("second", !kwork_rules__raise(&raise, 20));
	TEST_ASSERT_VAL("from the first raise", kwork_rules__enter(&raise) == 10);

	kwork_rules__raise(&raise, 30);
	TEST_ASSERT_VAL("a merged raise is forgotten", kwork_rules__enter(&raise) == 30);
	TEST_ASSERT_VAL("for good", kwork_rules__enter(&raise) == 0);

	kwork_rules__raise(&raise, 40);
	kwork_rules__raise(&raise, 50);
	TEST_ASSERT_VAL("the pass", kwork_rules__enter(&raise) == 40);
	TEST_ASSERT_VAL("raised during the pass", kwork_rules__enter(&raise) == 50);
	TEST_ASSERT_VAL("only once", kwork_rules__enter(&raise) == 0);
	return TEST_OK;
}

#define NR_RUNS	(KWORK_NR_LEVELS + 1)

/* End @runs[@depth] at @now, looking at the others from @first on.  Returns its net time. */
static u64 end_run(struct kwork_run *runs, unsigned int depth, unsigned int first, u64 now)
{
	struct kwork_run ended = runs[depth], *best = NULL;

	runs[depth].start_ns = 0;
	for (unsigned int i = 0; i < NR_RUNS; i++) {
		struct kwork_run *run = &runs[(first + i) % NR_RUNS];

		if (kwork_rules__encloses(run->start_ns, best ? best->start_ns : 0, ended.start_ns))
			best = run;
	}
	if (best)
		best->nested_ns += now - ended.start_ns;
	return kwork_rules__net(now - ended.start_ns, ended.nested_ns);
}

/* Each tick belongs to the innermost open run. */
static int test__nesting(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	for (unsigned int seed = 1; seed <= NR_SEEDS; seed++) {
		struct kwork_run runs[NR_RUNS] = {};
		unsigned int state = seed, depth = 0;
		u64 ticks[NR_RUNS] = {};

		for (u64 now = 1; now <= NR_STEPS; now++) {
			int dice = rand_r(&state) % 4;

			if (dice == 0 && depth < NR_RUNS) {
				ticks[depth] = 0;
				runs[depth++] = (struct kwork_run){ .start_ns = now };
			} else if (dice == 1 && depth) {
				depth--;
				TEST_ASSERT_VAL("net",
						end_run(runs, depth, seed, now) == ticks[depth]);
			}
			if (depth)
				ticks[depth - 1]++;
		}
	}
	return TEST_OK;
}

/* Each tick belongs to the innermost handler that found room.  Its id is its true depth. */
static int test__handlers(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	u64 ticks[PROFILE_MAX_NESTING] = {}, depth = 0, nr_too_deep = 0;
	struct profile_handler *handler;
	struct profile_nest nest = {};
	unsigned int seed = 1;

	for (u64 now = 1; now <= NR_STEPS; now++) {
		int dice = rand_r(&seed) % 4;

		if (dice == 0 && depth < PROFILE_MAX_NESTING + 2) {
			bool fits = depth < PROFILE_MAX_NESTING;

			TEST_ASSERT_VAL("entry", profile_nest__enter(&nest, depth++, now) == fits);
			nr_too_deep += !fits;
		} else if (dice == 1 && depth) {
			handler = profile_nest__exit(&nest, --depth, now);
			TEST_ASSERT_VAL("exit", !handler == (depth >= PROFILE_MAX_NESTING));
			if (handler) {
				TEST_ASSERT_VAL("net", now - handler->start_ns ==
						       handler->nested_ns + ticks[depth]);
				ticks[depth] = 0;
			}
		}
		if (depth)
			ticks[min_t(u64, depth, PROFILE_MAX_NESTING) - 1]++;
	}
	TEST_ASSERT_VAL("some find no room", nr_too_deep);

	nest.depth = 0;
	TEST_ASSERT_VAL("entered before the trace", !profile_nest__exit(&nest, 1, 5));
	profile_nest__enter(&nest, 1, 10);
	profile_nest__enter(&nest, 2, 20);
	profile_nest__enter(&nest, 1, 30);
	TEST_ASSERT_VAL("two missed exits", nest.depth == 1);
	profile_nest__enter(&nest, 2, 40);
	handler = profile_nest__exit(&nest, 1, 50);
	TEST_ASSERT_VAL("a missed inner exit", handler && handler->start_ns == 30 && !nest.depth);
	return TEST_OK;
}

static bool selects(const char *option, const struct kwork_key *key, const char *name)
{
	struct kwork_filter filter = { .classes = KWORK_ALL_CLASSES };

	return !kwork_filter__set_name(&filter, option) &&
	       kwork_filter__has_name(&filter, key, name);
}

static int test__names(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct kwork_key irq = { .id = 36, .class = KWORK_IRQ, .unhandled = 1, .handler = "eth0" };
	struct kwork_key soft = { .id = 3, .class = KWORK_SOFTIRQ };
	struct kwork_key work = { .class = KWORK_WORKQUEUE };
	char name[WORK_NAME_LEN];

	work_name__irq(irq.handler, irq.id, irq.unhandled, name, sizeof(name));
	TEST_ASSERT_VAL("IRQ_NONE shows", !strcmp(name, "eth0:36 (IRQ_NONE)"));
	TEST_ASSERT_VAL("handler", selects("eth0", &irq, name) && selects("eth0:36", &irq, name) &&
			selects(name, &irq, name));
	TEST_ASSERT_VAL("other handler", !selects("eth", &irq, name) &&
			!selects("eth0:3", &irq, name) && !selects("(w)eth0", &irq, name));

	work_name__softirq(soft.id, name, sizeof(name));
	TEST_ASSERT_VAL("softirq", selects("NET_RX", &soft, name) &&
			selects("(s)NET_RX", &soft, name) && selects("(s)NET_RX:3", &soft, name));
	TEST_ASSERT_VAL("other softirq", !selects("NET_TX", &soft, name));

	TEST_ASSERT_VAL("function", selects("f", &work, "f") && selects("(w)f", &work, "f"));
	TEST_ASSERT_VAL("other work", !selects("(s)f", &work, "f") && !selects("f", &work, "fn"));
	return TEST_OK;
}

static struct test_case kwork_rules_tests[] = {
	TEST_CASE("kwait: kwork rules: cancelled and overtaken items, and barriers", items),
	TEST_CASE("kwait: kwork rules: counts across intervals and memory limits", cut_short),
	TEST_CASE("kwait: kwork rules: queueings and throttling", queueings),
	TEST_CASE("kwait: kwork rules: softirq raises", softirqs),
	TEST_CASE("kwait: kwork rules: net time of nested runs", nesting),
	TEST_CASE("kwait: kwork rules: nested interrupt handlers", handlers),
	TEST_CASE("kwait: kwork rules: names for -n", names),
	{ .name = NULL, }
};

struct test_suite suite__kwork_rules = {
	.desc		= "kwait: kwork rules",
	.test_cases	= kwork_rules_tests,
};
