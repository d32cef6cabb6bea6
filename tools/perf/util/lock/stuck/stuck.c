// SPDX-License-Identifier: GPL-2.0
/*
 * The report of --stuck.  It joins the waits that the trace left open with those that a
 * snapshot of all tasks shows, follows each lock's owner, and finds the deadlocks.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/bpf_skel/lock/flags.h"
#include "util/debug.h"
#include "util/lock/names/query.h"
#include "util/lock/stuck/chain.h"
#include "util/lock/stuck/evidence.h"
#include "util/lock/stuck/holder.h"
#include "util/lock/stuck/list.h"
#include "util/lock/stuck/readers.h"
#include "util/lock/stuck/stuck.h"
#include "util/profile/idmap.h"
#include "util/profile/profile.h"
#include "util/profile/source/ksyms.h"

/* On PREEMPT_RT, a task that waits for a rwsem or rwlock sleeps on the rtmutex inside it. */
#define MAX_INNER_LOCK_OFFSET	8
#define DEFAULT_MAX_STACK	32
#define MAX_NAMED_READERS	8

/* One for each task of the snapshot, and then for each traced wait that has no task. */
struct node {
	const struct stuck_task		*task;
	const struct lock_stuck_wait	*traced;
	const struct stuck_task		*owner;
	const struct stuck_readers	*readers;	/* if readers hold its lock */
	const char			*frozen;	/* the device, if its lock is frozen */
	bool				likely;		/* @owner is not certain */
	bool				followed;	/* its owner has been looked for */
	bool				listed;
	bool				before_trace;
	u64				age_ns;
};

struct report {
	const struct lock_stuck_input	*input;
	struct profile			*profile;
	struct stuck_probe		*probe;
	struct stuck_snapshot		snapshot;
	struct node			*nodes;
	struct stuck_link		*links;
	size_t				nr;
	struct hashmap			readers;	/* struct stuck_readers, by lock */
};

static struct node *node_of(const struct report *report, const struct stuck_task *task)
{
	return &report->nodes[task - report->snapshot.tasks];
}

static const struct stuck_task *task_by_tid(const struct report *report, s32 tid)
{
	return tid > 0 ? stuck_snapshot__find(&report->snapshot, tid) : NULL;
}

/* Does the snapshot show the task asleep in this wait?  A traced wait may have ended since. */
static bool node__sleeps(const struct node *node)
{
	const struct stuck_task *task = node->task;

	if (task && task->blocked)
		return !node->traced;
	return task && task->waits &&
	       (!node->traced || !task->lock ||
		task->lock - node->traced->addr <= MAX_INNER_LOCK_OFFSET);
}

static struct lock_stuck_query node__query(const struct node *node)
{
	struct lock_stuck_query query = {};
	const struct stuck_task *task = node->task;

	if (task) {
		query = (struct lock_stuck_query) {
			.addr = task->waits ? task->lock : 0,
			.flags = task->waits ? task->flags : 0,
			.blocked = task->blocked && !node->traced ? task->seen : NULL,
			.tid = task->seen->tid,
			.pid = task->seen->pid,
			.host_tid = task->seen->host_tid,
			.host_pid = task->seen->host_pid,
			.cpu = task->seen->cpu,
			.task = task->seen->task,
			.stack = task->frames,
			.nr_frames = task->nr_frames,
		};
	}
	if (node->traced) {
		query.addr = node->traced->addr;
		query.flags = node->traced->flags;
		query.tid = node->traced->tid;
		if (!node__sleeps(node) || !query.nr_frames) {
			query.stack = node->traced->stack;
			query.nr_frames = node->traced->nr_frames;
		}
	}
	query.type = query.blocked ? task->blocked : lock_flags__type(query.flags);
	return query;
}

static void add_traced(struct report *report, const struct lock_stuck_wait *wait)
{
	const struct stuck_task *task = task_by_tid(report, wait->tid);
	struct node *node = task ? node_of(report, task) : &report->nodes[report->nr++];
	u64 end = report->input->end_ns;

	if (node->traced && node->traced->start_ns <= wait->start_ns)
		return;
	node->traced = wait;
	node->listed = true;
	node->age_ns = end - min(end, wait->start_ns);
}

/* For a wait that only the snapshot shows: find a lower bound on its age, and apply the filters. */
static void add_untraced(struct report *report, struct node *node)
{
	const struct lock_stuck_input *input = report->input;
	const struct lock_stuck_task *seen = node->task->seen;
	struct lock_stuck_query query = node__query(node);
	u64 lag = seen->seen_ns - min_t(u64, seen->seen_ns, input->end_ns);
	u64 duration = input->end_ns - input->start_ns;

	if (seen->has_clock && seen->asleep_ns < lag)
		return;		/* it may have begun after the end */

	node->listed = input->selects(input->data, &query);
	node->age_ns = seen->has_clock ? seen->asleep_ns - lag : 0;
	/* Had a selected wait for a lock begun during a complete trace, the trace would have it. */
	node->before_trace = (seen->has_clock && node->age_ns >= duration) ||
			     (node->listed && input->complete && node->task->waits);
	if (node->before_trace)
		node->age_ns = max(node->age_ns, duration);
}

static int find_readers(struct report *report, struct node *node,
			const struct lock_stuck_query *query)
{
	struct lock_stuck_details details;
	struct stuck_readers *readers;

	if (!hashmap__find(&report->readers, query->addr, &readers)) {
		int err = stuck_probe__details(report->probe, query->addr, query->flags, &details);

		if (err)
			return err;
		readers = stuck_readers__find(&report->snapshot, report->input->ksyms, query->addr,
					      &details);
		if (!readers || hashmap__add(&report->readers, query->addr, readers)) {
			free(readers);
			return -ENOMEM;
		}
	}
	node->readers = readers;
	if (!node->owner && readers->nr == 1 && readers->nr_holders == 1) {
		node->owner = readers->tasks[0];
		node->likely = true;
	}
	return 0;
}

static int find_frozen(struct report *report, struct node *node,
		       const struct lock_stuck_query *query)
{
	struct lock_stuck_details details;
	int err = stuck_probe__details(report->probe, query->addr, query->flags, &details);

	if (!err && *details.frozen) {
		node->frozen = profile__text(report->profile, details.frozen);
		node->owner = NULL;
	}
	return err;
}

static int find_owner(struct report *report, struct node *node)
{
	struct lock_stuck_query query = node__query(node);
	/* Only a lock that somebody waits for is certain to exist still. */
	bool exists = node__sleeps(node) && query.addr;
	u64 owner = 0;

	if (query.blocked) {
		node->owner = stuck_holder__find(&report->snapshot, node->task, &node->likely);
		return 0;
	}
	if (exists) {
		int err = stuck_probe__ask(report->probe, STUCK_ASK_OWNER, query.addr, query.flags,
					   &owner);

		if (err)
			return err;
	}
	if (owner && owner != LOCK_STUCK_READERS)
		node->owner = stuck_snapshot__find(&report->snapshot, owner);
	else if (node->traced)
		node->owner = task_by_tid(report, node->traced->owner_tid);

	if (owner == LOCK_STUCK_READERS)
		return find_readers(report, node, &query);
	return exists && (query.flags & LOCK_F_PERCPU) ? find_frozen(report, node, &query) : 0;
}

/* Returns whether that adds @task to the list. */
static bool list_if_waiting(struct report *report, const struct stuck_task *task)
{
	struct node *node = node_of(report, task);

	if (node->listed || !node__sleeps(node))
		return false;
	node->listed = true;
	return true;
}

/* List the owners of listed waits, if they wait too, and so on. */
static int follow_owners(struct report *report)
{
	for (bool added = true; added; ) {
		added = false;
		for (size_t i = 0; i < report->nr; i++) {
			struct node *node = &report->nodes[i];
			int err;

			if (!node->listed || node->followed)
				continue;
			node->followed = true;
			err = find_owner(report, node);
			if (err)
				return err;
			for (size_t j = 0; node->readers && j < node->readers->nr; j++)
				added |= list_if_waiting(report, node->readers->tasks[j]);
			if (!node->owner)
				continue;
			added |= list_if_waiting(report, node->owner);
			if (node_of(report, node->owner)->listed)
				report->links[i].owner =
					&report->links[node->owner - report->snapshot.tasks];
		}
	}
	stuck_link__find_cycles(report->links, report->nr);
	return 0;
}

/* Has @node been waiting, without ever running, from the first snapshot until @later? */
static bool node__stands_still(const struct node *node, const struct stuck_snapshot *later)
{
	const struct stuck_task *now;

	if (!node__sleeps(node))
		return false;
	now = stuck_snapshot__find(later, node->task->seen->task);
	return now && !now->seen->on_cpu && now->seen->state &&
	       now->seen->holder == node->task->seen->holder &&
	       now->seen->switches == node->task->seen->switches;
}

/*
 * Owners are read one at a time, so a cycle is a deadlock only if none of its tasks has
 * run by the time of the snapshot @later.  Otherwise cut the cycle at the task that has.
 */
static int add_deadlock(struct report *report, struct stuck_link *leader,
			const struct stuck_snapshot *later, s64 *tids)
{
	union profile_value value;
	struct stuck_link *link = leader;
	size_t nr = 0;

	do {
		struct node *node = &report->nodes[link - report->links];

		if (!node__stands_still(node, later)) {
			node->owner = NULL;
			return 0;
		}
		tids[nr++] = node->task->seen->tid;
		link = link->owner;
	} while (link != leader);

	value.numbers = profile__numbers(report->profile, tids, nr);
	return profile__add_item(report->profile, &lock_deadlock_list, &value);
}

static int add_deadlocks(struct report *report)
{
	struct stuck_snapshot later;
	size_t i = 0;
	s64 *tids;
	int err;

	while (i < report->nr && !report->links[i].leads_cycle)
		i++;
	if (i == report->nr)
		return profile__add_item(report->profile, &lock_deadlock_list, NULL);

	tids = calloc(report->nr, sizeof(*tids));
	if (!tids)
		return -ENOMEM;
	err = stuck_snapshot__take(&later, report->probe) ?:
	      profile__add_item(report->profile, &lock_deadlock_list, NULL);
	for (; i < report->nr && !err; i++) {
		if (report->links[i].leads_cycle)
			err = add_deadlock(report, &report->links[i], &later, tids);
	}
	stuck_snapshot__exit(&later);
	free(tids);
	return err;
}

static const char *task_comm(struct profile *profile, const struct stuck_task *task)
{
	char comm[PROFILE_COMM_LEN + 1] = "";

	memcpy(comm, task->seen->comm, PROFILE_COMM_LEN);
	return profile__text(profile, comm);
}

static bool waits_for_user_lock(const struct stuck_task *task)
{
	return task->blocked == LOCK_TYPE_FLOCK || lock_type__is_futex(task->blocked);
}

static const char *task_state(const struct stuck_task *task)
{
	u32 state = task->seen->state;

	if (task->seen->on_cpu)
		return "running";
	if (!state)
		return "runnable";
	if (task->waits || waits_for_user_lock(task))
		return "waiting";
	return state & LOCK_STUCK_STOPPED ? "stopped" : "sleeping";
}

static const struct profile_stack *name_stack(const struct report *report, const u64 *frames,
					      unsigned int nr)
{
	unsigned int limit = report->input->max_stack ?: DEFAULT_MAX_STACK;

	return ksyms__stack(report->input->ksyms, report->profile, frames, min(nr, limit));
}

static int describe_readers(struct profile *profile, const struct stuck_readers *readers,
			    union profile_value *item)
{
	char names[MAX_NAMED_READERS * 32 + 64] = "";
	s64 *tids = calloc(readers->nr, sizeof(*tids));
	size_t named = min_t(size_t, readers->nr, MAX_NAMED_READERS);
	int len = 0;

	if (!tids)
		return -ENOMEM;
	for (size_t i = 0; i < readers->nr; i++)
		tids[i] = readers->tasks[i]->seen->tid;
	for (size_t i = 0; i < named; i++) {
		const struct lock_stuck_task *seen = readers->tasks[i]->seen;

		len += scnprintf(names + len, sizeof(names) - len, "%s%.*s (%d)", i ? ", " : "",
				 PROFILE_COMM_LEN, (const char *)seen->comm, seen->tid);
	}
	if (readers->nr_holders > named)
		scnprintf(names + len, sizeof(names) - len, " and %" PRIu64 " more",
			  readers->nr_holders - named);
	item[STUCK_READERS_NAMES].text = profile__text(profile, names);
	item[STUCK_READERS_TIDS].numbers = profile__numbers(profile, tids, readers->nr);
	free(tids);
	return 0;
}

static const char *why_no_owner(const struct node *node)
{
	const struct lock_stuck_task *blocked = node__query(node).blocked;

	if (node->readers)
		return STUCK_READERS;
	if (node->frozen)
		return STUCK_FROZEN;
	if (blocked && !waits_for_user_lock(node->task))
		return STUCK_UNRECORDED;
	return blocked && blocked->wait.holder && !blocked->holder ? STUCK_EXITED : "";
}

static void describe_owner(const struct report *report, const struct node *node,
			   union profile_value *item)
{
	const struct stuck_task *owner = node->owner;
	struct profile *profile = report->profile;

	if (!owner) {
		item[STUCK_OWNER].text = profile__text(profile, PROFILE_UNKNOWN);
		item[STUCK_OWNER_TID].number = -1;
		item[STUCK_OWNER_STATE].text = profile__text(profile, why_no_owner(node));
		return;
	}
	item[STUCK_OWNER].text = task_comm(profile, owner);
	item[STUCK_OWNER_TID].number = owner->seen->tid;
	item[STUCK_OWNER_IS_LIKELY].number = node->likely;
	item[STUCK_OWNER_STATE].text = profile__text(profile, task_state(owner));
	if (owner->nr_frames)
		item[STUCK_OWNER_STACK].stack = name_stack(report, owner->frames, owner->nr_frames);
}

static void describe_lock(const struct report *report, const struct node *node,
			  const struct lock_stuck_query *query, union profile_value *item)
{
	const struct lock_stuck_wait *traced = node->traced;
	struct profile *profile = report->profile;
	struct lock_name name = {};

	if (node->frozen) {
		scnprintf(name.name, sizeof(name.name), "sb_writers.rw_sem");
		scnprintf(name.object, sizeof(name.object), "%s", node->frozen);
	} else if (traced) {
		name = *traced->name;
	} else if (query->addr || query->blocked) {
		report->input->name(report->input->data, query, &name);
	}
	item[STUCK_INFERRED].number = name.inferred;
	item[STUCK_LOCK].text = profile__text(profile, *name.name || query->blocked ? name.name :
								   PROFILE_UNKNOWN);
	item[STUCK_OBJECT].text = profile__text(profile, name.object);
	item[STUCK_ADDR].address = query->blocked ? query->blocked->wait.addr : query->addr;
	item[STUCK_TYPE].text = profile__text(profile, traced || query->blocked ||
					      node->task->type_known ?
					      report->input->type_name(query->type) : "unknown");
}

static int add_wait(const struct report *report, const struct node *node)
{
	struct lock_stuck_query query = node__query(node);
	union profile_value item[STUCK_NR_MEMBERS] = {};
	struct profile *profile = report->profile;

	item[STUCK_THREAD].text = node->task ? task_comm(profile, node->task) :
				  profile__text(profile, node->traced->comm ?: PROFILE_UNKNOWN);
	item[STUCK_TID].number = query.tid;
	item[STUCK_AGE].number = node->age_ns;
	item[STUCK_AGE_IS_BOUND].number = !node->traced;
	item[STUCK_BEFORE_TRACE].number = node->before_trace;
	item[STUCK_STACK].stack = name_stack(report, query.stack, query.nr_frames);
	describe_lock(report, node, &query, item);
	describe_owner(report, node, item);
	if (node->readers && node->readers->nr && describe_readers(profile, node->readers, item))
		return -ENOMEM;
	return profile__add_item(profile, &lock_stuck_list, item);
}

static int oldest_first(const void *left, const void *right)
{
	const struct node *a = left, *b = right;

	if (a->age_ns != b->age_ns)
		return a->age_ns < b->age_ns ? 1 : -1;
	return node__query(a).tid - node__query(b).tid;
}

/* This comes last, for it reorders the nodes. */
static int add_waits(struct report *report)
{
	int err = profile__add_item(report->profile, &lock_stuck_list, NULL);

	qsort(report->nodes, report->nr, sizeof(*report->nodes), oldest_first);
	for (size_t i = 0; i < report->nr && !err; i++) {
		if (report->nodes[i].listed)
			err = add_wait(report, &report->nodes[i]);
	}
	return err;
}

static int gather_waits(struct report *report)
{
	const struct lock_stuck_input *input = report->input;
	const size_t nr_tasks = report->snapshot.nr;

	report->nodes = calloc(nr_tasks + input->nr_waits + 1, sizeof(*report->nodes));
	report->links = calloc(nr_tasks + input->nr_waits + 1, sizeof(*report->links));
	if (!report->nodes || !report->links)
		return -ENOMEM;

	for (report->nr = 0; report->nr < nr_tasks; report->nr++)
		report->nodes[report->nr].task = &report->snapshot.tasks[report->nr];
	for (size_t i = 0; i < input->nr_waits; i++)
		add_traced(report, &input->waits[i]);
	for (size_t i = 0; i < nr_tasks; i++) {
		if (!report->nodes[i].traced && node__sleeps(&report->nodes[i]))
			add_untraced(report, &report->nodes[i]);
	}

	if (ksyms__problem(input->ksyms))
		return profile__note(report->profile,
				     "Without kernel symbols, --stuck may miss waits that are older than the trace.");
	return 0;
}

int lock_stuck__report(struct profile *profile, const struct lock_stuck_input *input)
{
	struct report report = { .input = input, .profile = profile };
	int err;

	report.probe = stuck_probe__new(input->layout);
	if (!report.probe)
		return -EINVAL;
	idmap__init(&report.readers);
	err = stuck_snapshot__take(&report.snapshot, report.probe) ?:
	      stuck_snapshot__find_waits(&report.snapshot, report.probe, input->ksyms,
					 input->lock_frames) ?:
	      gather_waits(&report) ?:
	      follow_owners(&report) ?:
	      add_deadlocks(&report) ?:
	      add_waits(&report);
	if (err == -ENOMEM)
		pr_err("Not enough memory to list the stuck waits.\n");

	idmap__purge(&report.readers);
	free(report.links);
	free(report.nodes);
	stuck_snapshot__exit(&report.snapshot);
	stuck_probe__delete(report.probe);
	return err;
}
