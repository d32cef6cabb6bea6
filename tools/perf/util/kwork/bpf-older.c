// SPDX-License-Identifier: GPL-2.0
/*
 * The work items that were queued (latency) or running (report) before the trace
 * began.  No event tells of them, so they are taken from the kernel's lists once
 * tracing is on.  An item is forgotten when it leaves that state or is traced.
 */
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "util/kwork/bpf.h"
#include "util/profile/array.h"
#include "util/profile/idmap.h"
#include "util/profile/source/bpf/bpf.h"
#include "util/profile/source/clock.h"
#include "util/profile/source/ksyms.h"
#include "util/profile/source/work-name.h"
#include "util/profile/table.h"
#include "bpf_skel/kwork_trace.skel.h"

/* A list that changes under the walk may lead in a circle. */
#define MAX_NODES		65536
#define MAX_ITEMS		65536
#define ITEMS_PER_POLL		1024
#define MAX_WORKERS_SHOWN	3
#define WORKERS_LEN		512
/* A stamp in jiffies is a tick old at most, and one more if the timekeeping CPU was late. */
#define STAMP_ERROR_TICKS	2

#define TOO_MANY_NOTE \
	"More than 65536 work items were queued before the trace began; the rest are not listed."
#define NOT_FOUND_NOTE \
	"The kernel's list of workqueues was not found, so items older than the trace are not listed."

struct kwork_older_item {
	u64	node;		/* its own, or its worker's if it is running */
	u64	addr;
	u64	func;
};

struct search {
	struct kwork_bpf	*kwork;
	struct hashmap		pools;		/* those that have been searched */
};

static bool lists_queued(const struct kwork_bpf *kwork)
{
	return kwork->rows.opts->latency;
}

static int read_node(struct kwork_bpf *kwork, enum kwork_node_type type, u64 addr,
		     struct kwork_node *node)
{
	int err = profile_bpf__run(kwork->skel->progs.kwork_read_node, (u64[]){ type, addr }, 2);

	*node = kwork->skel->bss->kwork_node;
	return err;
}

/* Call @fn for each pwq or worker on the list at @head, until it returns an error. */
static int visit_nodes(struct kwork_bpf *kwork, enum kwork_node_type type, u64 head,
		       int (*fn)(void *arg, u64 addr, const struct kwork_node *node), void *arg)
{
	struct kwork_node node;
	int err = read_node(kwork, KWORK_NODE_HEAD, head, &node);

	for (int i = 0; !err && i < MAX_NODES && node.next != head; i++) {
		u64 addr = node.next;

		err = read_node(kwork, type, addr, &node);
		if (err || node.head != head)
			break;
		err = fn(arg, addr, &node);
	}
	return err;
}

static int remember(struct kwork_bpf *kwork, u64 node, const struct kwork_node_item *item)
{
	struct kwork_older *older = &kwork->older;
	struct kwork_older_item *entry;

	if (item->state == KWORK_GONE || item->traced)
		return 0;
	if (older->nr == MAX_ITEMS) {
		older->note = TOO_MANY_NOTE;
		return 0;
	}
	entry = profile_array__add(older->items, older->nr);
	if (!entry)
		return profile__no_memory();
	*entry = (struct kwork_older_item){ node, item->addr, item->func };
	return 0;
}

/* The kernel puts these on the lists itself.  They are never queued, and so have no delay. */
static bool is_marker(struct kwork_bpf *kwork, u64 func)
{
	const char *name = ksyms__function(kwork->rows.ksyms, func) ?: "";

	return !strcmp(name, "wq_barrier_func") || !strcmp(name, "mayday_cursor_func");
}

/* Workers take items from the front, so go backwards: before an item that is gone, all are. */
static int search_items(struct kwork_bpf *kwork, u64 head)
{
	struct kwork_node node;
	int err = read_node(kwork, KWORK_NODE_HEAD, head, &node);

	for (int i = 0; !err && i <= MAX_ITEMS && node.prev != head; i++) {
		u64 addr = node.prev;

		err = read_node(kwork, KWORK_NODE_ITEM, addr, &node);
		if (err || node.item.state == KWORK_GONE)
			break;
		if (!node.item.traced && !is_marker(kwork, node.item.func))
			err = remember(kwork, addr, &node.item);
	}
	return err;
}

/* An item that is queued while it runs waits on its worker's own list. */
static int search_worker(void *kwork, u64 addr, const struct kwork_node *worker)
{
	if (lists_queued(kwork))
		return search_items(kwork, worker->items);
	return remember(kwork, addr, &worker->item);
}

static int search_pwq(void *arg, u64 addr __maybe_unused, const struct kwork_node *pwq)
{
	struct search *search = arg;
	struct kwork_bpf *kwork = search->kwork;
	int err = lists_queued(kwork) && pwq->items ? search_items(kwork, pwq->items) : 0;

	if (err || hashmap__find(&search->pools, pwq->workers, NULL))
		return err;
	if (!idmap__findnew(&search->pools, pwq->workers, 1))
		return profile__no_memory();

	err = lists_queued(kwork) ? search_items(kwork, pwq->worklist) : 0;
	return err ?: visit_nodes(kwork, KWORK_NODE_WORKER, pwq->workers, search_worker, kwork);
}

/*
 * The list of workqueues has a symbol only with CONFIG_KALLSYMS_ALL, but a rescuer points
 * into it.  perf is near the end of the circular list of tasks, and rescuers are near its start.
 */
static int find_workqueue(struct kwork_bpf *kwork, u64 *workqueue)
{
	struct kwork_node task = {};
	int err = 0;

	for (int i = 0; !err && i < MAX_NODES && !task.workqueue; i++)
		err = read_node(kwork, KWORK_NODE_TASK, task.next, &task);
	*workqueue = task.workqueue;
	return err;
}

static int cmp_nodes(const void *a, const void *b)
{
	u64 left = ((const struct kwork_older_item *)a)->node;
	u64 right = ((const struct kwork_older_item *)b)->node;

	return (left > right) - (left < right);
}

/* An item that moved from one list to another during the search was found twice. */
static void drop_duplicates(struct kwork_older *older)
{
	size_t nr = 0;

	if (older->nr)
		qsort(older->items, older->nr, sizeof(*older->items), cmp_nodes);
	for (size_t i = 0; i < older->nr; i++) {
		if (!nr || older->items[i].node != older->items[nr - 1].node)
			older->items[nr++] = older->items[i];
	}
	older->nr = nr;
}

/* The head of the list is taken for a workqueue too, but no pwq belongs to it. */
static int search_all(struct kwork_bpf *kwork)
{
	struct search search = { .kwork = kwork };
	struct kwork_node workqueue = {};
	u64 first, addr;
	int err;

	if (kwork->older.searched || !bpf_program__autoload(kwork->skel->progs.kwork_read_node))
		return 0;
	kwork->older.searched = true;

	err = find_workqueue(kwork, &first);
	if (!first)
		kwork->older.note = NOT_FOUND_NOTE;

	idmap__init(&search.pools);
	addr = first;
	for (int i = 0; !err && i < MAX_NODES && addr; i++) {
		err = read_node(kwork, KWORK_NODE_WORKQUEUE, addr, &workqueue) ?:
		      visit_nodes(kwork, KWORK_NODE_PWQ, workqueue.pwqs, search_pwq, &search);
		addr = workqueue.next == first ? 0 : workqueue.next;
	}
	idmap__purge(&search.pools);
	drop_duplicates(&kwork->older);
	return err;
}

/* What the workers of one pool are doing, in words */
struct workers {
	struct ksyms	*ksyms;
	char		text[WORKERS_LEN];
	size_t		len;
	unsigned int	nr_busy;
	unsigned int	nr_idle;
};

#define workers__add(workers, ...)							\
	((workers)->len += scnprintf((workers)->text + (workers)->len,			\
				     WORKERS_LEN - (workers)->len, __VA_ARGS__))

static int describe_worker(void *arg, u64 addr __maybe_unused, const struct kwork_node *worker)
{
	bool has_item = worker->item.state == KWORK_RUNNING;
	struct workers *workers = arg;
	char func[WORK_NAME_LEN];

	if (worker->state == KWORK_WORKER_BH) {
		workers__add(workers, "a softirq");
		return 0;
	}
	if (worker->state == KWORK_WORKER_SLEEPS && !has_item) {
		workers->nr_idle++;
		return 0;
	}
	if (workers->nr_busy++ >= MAX_WORKERS_SHOWN)
		return 0;

	workers__add(workers, "%s%s ", workers->len ? "; " : "", worker->comm);
	if (worker->state == KWORK_WORKER_RUNNABLE)
		workers__add(workers, "waits for CPU %d", worker->item.cpu);
	else
		workers__add(workers, "%s", worker->state == KWORK_WORKER_RUNS ? "runs" : "sleeps");
	if (has_item)
		workers__add(workers, " in %s",
			     work_name__function(workers->ksyms, worker->item.func, func,
						 sizeof(func)));
	if (worker->state == KWORK_WORKER_RUNNABLE && *worker->cpu_comm)
		workers__add(workers, ", behind %s", worker->cpu_comm);
	return 0;
}

/* @texts keeps the description of each pool, by its list of workers at @head. */
static int describe_workers(struct kwork_bpf *kwork, struct hashmap *texts, u64 head,
			    const char **text)
{
	struct workers *workers = idmap__findnew(texts, head, sizeof(*workers));
	int err;

	if (!workers)
		return profile__no_memory();
	*text = workers->text;
	if (workers->ksyms)
		return 0;

	workers->ksyms = kwork->rows.ksyms;
	err = visit_nodes(kwork, KWORK_NODE_WORKER, head, describe_worker, workers);
	if (workers->nr_busy > MAX_WORKERS_SHOWN)
		workers__add(workers, "; %u more busy", workers->nr_busy - MAX_WORKERS_SHOWN);
	if (workers->nr_idle || !workers->len)
		workers__add(workers, "%s%u idle", workers->len ? "; " : "", workers->nr_idle);
	return err;
}

/* The coarse clock advances once in a tick. */
static u64 tick_ns(void)
{
	struct timespec tick;

	return clock_getres(CLOCK_MONOTONIC_COARSE, &tick) ? 0 : tick.tv_nsec;
}

/* The latest time at which @item, which has just been read, can have entered its state. */
static u64 pending_since(const struct kwork_node_item *item, u64 start_ns)
{
	u64 tick = tick_ns(), now_ns = profile_clock__now();
	u64 age_ns = max_t(u64, item->age_jiffies * tick, item->age_ns);

	if (age_ns <= STAMP_ERROR_TICKS * tick || age_ns >= now_ns)
		return start_ns;
	return min(start_ns, now_ns - age_ns + STAMP_ERROR_TICKS * tick);
}

struct listing {
	struct hashmap	texts;
	u64		start_ns;
	u64		now_ns;
};

static int list_item(struct kwork_bpf *kwork, struct listing *listing,
		     const struct kwork_node *node)
{
	const struct kwork_node_item *item = &node->item;
	u64 since_ns = pending_since(item, listing->start_ns);
	struct kwork_key key = {
		.id = item->func, .cpu = item->cpu, .class = KWORK_WORKQUEUE, .item = item->addr,
	};
	s32 tid = lists_queued(kwork) ? -1 : node->tid;
	const char *workers = "";

	memcpy(key.origin.workqueue, item->workqueue, sizeof(key.origin.workqueue));
	return describe_workers(kwork, &listing->texts, item->workers, &workers) ?:
	       kwork_rows__add_older(&kwork->rows, kwork->profile, &key, item->state, since_ns,
				     listing->now_ns, tid, workers);
}

/* Forget the items that are no longer pending.  With @listing, list the others. */
static int check_items(struct kwork_bpf *kwork, struct listing *listing)
{
	enum kwork_node_type type = lists_queued(kwork) ? KWORK_NODE_ITEM : KWORK_NODE_WORKER;
	struct kwork_older *older = &kwork->older;
	int err = search_all(kwork);
	size_t nr = 0;

	for (size_t i = 0; !err && i < older->nr; i++) {
		const struct kwork_older_item *was = &older->items[i];
		struct kwork_node node;

		err = read_node(kwork, type, was->node, &node);
		if (err || node.item.state == KWORK_GONE || node.item.traced ||
		    node.item.addr != was->addr || node.item.func != was->func)
			continue;
		older->items[nr++] = *was;
		if (listing)
			err = list_item(kwork, listing, &node);
	}
	older->nr = nr;
	return err;
}

void kwork_older__configure(struct kwork_bpf *kwork)
{
	const struct kwork_config *config = &kwork->skel->rodata->kwork_config;

	/* Nothing tells who queued these items, so -p and -G select none. */
	bpf_program__set_autoload(kwork->skel->progs.kwork_read_node,
				  (config->classes & KWORK_CLASS(KWORK_WORKQUEUE)) &&
				  !config->selects);
}

int kwork_older__poll(struct kwork_bpf *kwork)
{
	/* Each item takes a system call, so a long backlog is checked less often. */
	if (kwork->nr_polls % (kwork->older.nr / ITEMS_PER_POLL + 1))
		return 0;
	return check_items(kwork, NULL);
}

int kwork_older__add_pending(struct kwork_bpf *kwork, u64 start_ns, u64 now_ns)
{
	struct listing listing = { .start_ns = start_ns, .now_ns = now_ns };
	int err;

	idmap__init(&listing.texts);
	err = check_items(kwork, &listing);
	idmap__purge(&listing.texts);
	if (!err && kwork->older.note)
		err = profile__note(kwork->profile, "%s", kwork->older.note);
	return err;
}
