// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the heaviest causes of the target's waiting, and follows them from owner to owner.
 *
 * The table has sums, so it does not say what an owner did during a given wait.  The waiting
 * that an owner caused is therefore split as the owner's own time in the trace is.  Its idle
 * time mostly lies outside that waiting, as with jbd2 between commits.  So idle time counts only
 * as far as the owner's other time is too short to fill the waiting.
 */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include "util/lock/why/causes.h"
#include "util/lock/why/command.h"
#include "util/lock/why/list.h"
#include "util/lock/why/options.h"
#include "util/profile/array.h"

/* These keep the text to one screen.  The heaviest cause is shown whatever its share. */
#define MAX_CAUSES	4
#define MIN_SHARE	0.05
#define MAX_BRANCHES	2
#define MIN_BRANCH	0.2
#define ENOUGH_ITEMS	10
#define MAX_DEPTH	8

struct search {
	struct profile			*profile;
	const struct lock_why_opts	*opts;
	struct why_blames		by_tid;		/* all rows */
	const struct profile_row	**shown;	/* a row of each cause in the list */
	size_t				nr_shown;
};

struct cause {
	struct why_blames	blames;
	double			ns;
	const struct cause	*parent;	/* whose owner waits for this, or NULL */
	unsigned int		depth;
	bool			open;		/* some wait had not ended with the trace */
};

static int add_causes(struct search *search, struct why_blames blames, const struct cause *parent);

static bool is_same_lock(const struct profile_row *a, const struct profile_row *b)
{
	const char *type_a = ROW_TEXT(a, TYPE), *type_b = ROW_TEXT(b, TYPE);
	size_t kind = strcspn(type_a, ":");

	/* The readers and the writers of a lock differ in the letter after the colon. */
	if (type_a != type_b && (strlen(type_a) != kind + 2 || strncmp(type_a, type_b, kind + 1)))
		return false;
	if ((why_row__is(a, "sleep") || why_row__is(a, "idle")) &&
	    ROW_TEXT(a, CALLER) != ROW_TEXT(b, CALLER))
		return false;
	return ROW_TEXT(a, LOCK) == ROW_TEXT(b, LOCK) &&
	       ROW_TEXT(a, OBJECT) == ROW_TEXT(b, OBJECT) &&
	       ROW_NUMBER(a, ADDR) == ROW_NUMBER(b, ADDR);
}

/* The cause, from @cause towards the target, that has a wait for the same thing as @row. */
static const struct cause *find_in_chain(const struct cause *cause, const struct profile_row *row)
{
	for (; cause; cause = cause->parent) {
		for (size_t i = 0; i < cause->blames.nr; i++) {
			const struct profile_row *wait = cause->blames.at[i].row;

			/* Any number of tasks in a chain can be idle in the same function. */
			if (!why_row__is_idle(row) ? is_same_lock(row, wait) :
			    ROW_NUMBER(row, OWNER_TID) == ROW_NUMBER(wait, TID))
				return cause;
		}
	}
	return NULL;
}

/*
 * Can an owner of @cause have been in @row meanwhile?  It does not wait for what it holds.  And
 * it waits for what is further up the chain only in a deadlock, where no wait ends.
 */
static bool can_overlap(const struct cause *cause, const struct profile_row *row)
{
	const struct cause *found = find_in_chain(cause, row);

	return !found || (found != cause && cause->open && row->stat.pending);
}

/* The rows of the thread @tid */
static struct why_blames rows_of(const struct search *search, s64 tid)
{
	struct why_blames rows = search->by_tid, run = {};
	size_t first = 0, end = rows.nr;

	while (first < end) {
		size_t middle = first + (end - first) / 2;

		if (ROW_NUMBER(rows.at[middle].row, TID) < tid)
			first = middle + 1;
		else
			end = middle;
	}
	rows.at += first;
	rows.nr -= first;
	if (rows.nr && ROW_NUMBER(rows.at->row, TID) == tid)
		why_blames__next(&rows, why_blame__by_tid, &run);
	return run;
}

/* One thread's waits do not overlap, so the owner of @waits took at least as long as any thread. */
static double elapsed_time(struct why_blames waits)
{
	struct why_blames thread;
	double most = 0;

	why_blames__sort(waits, why_blame__by_tid);
	while (why_blames__next(&waits, why_blame__by_tid, &thread)) {
		double ns = 0;

		for (size_t i = 0; i < thread.nr; i++)
			ns += thread.at[i].elapsed_ns;
		most = max(most, ns);
	}
	return most;
}

/* Append to @out what the owner of @wait can have done during @cause, each with its own time. */
static int add_owner_rows(const struct search *search, const struct cause *cause,
			  const struct profile_row *wait, struct why_blames *out)
{
	/* A file lock belongs to a process. */
	bool is_process = why_row__is(wait, "flock");
	bool was_running = why_row__is(wait, "runqueue");
	s64 owner = ROW_NUMBER(wait, OWNER_TID);
	struct why_blames rows = is_process ? search->by_tid : rows_of(search, owner);
	const struct profile_row *cpu = NULL;
	double cpu_ns = 0;
	int err = 0;

	for (size_t i = 0; !err && i < rows.nr; i++) {
		const struct profile_row *row = rows.at[i].row;

		if (is_process && ROW_NUMBER(row, PID) != owner)
			continue;
		cpu_ns -= why_row__spin_ns(row);
		if (why_row__is(row, "cpu")) {
			cpu = row;
			cpu_ns += row->stat.total_ns;
		} else if (!was_running && can_overlap(cause, row)) {
			err = why_blames__add(out, row, row->stat.total_ns, 0);
		}
	}
	return err ?: cpu && cpu_ns > 0 ? why_blames__add(out, cpu, cpu_ns, 0) : 0;
}

/* Split @waits, which have one owner, among that owner's rows, and append those to @out. */
static int charge_owner(const struct search *search, const struct cause *cause,
			struct why_blames waits, struct why_blames *out)
{
	double ns = why_blames__sum(waits), elapsed = elapsed_time(waits);
	double busy = 0, idle = 0, busy_share;
	size_t first = out->nr;
	int err = add_owner_rows(search, cause, waits.at->row, out);

	for (size_t i = first; i < out->nr; i++) {
		struct why_blame *blame = &out->at[i];

		if (why_row__is_idle(blame->row)) {
			blame->ns = min(blame->ns, elapsed);
			idle += blame->ns;
		} else {
			busy += blame->ns;
		}
	}
	busy_share = idle > 0 && busy < elapsed ? busy / min(elapsed, busy + idle) : 1;

	for (size_t i = first; i < out->nr; i++) {
		struct why_blame *blame = &out->at[i];
		double share = 0;

		if (blame->ns > 0)
			share = why_row__is_idle(blame->row) ? (1 - busy_share) * blame->ns / idle :
				busy_share * blame->ns / busy;
		blame->ns = share * ns;
		blame->elapsed_ns = share * elapsed;
	}
	return err;
}

/* @waits are those of @cause whose owners have one name. */
static int follow_owners(struct search *search, const struct cause *cause, struct why_blames waits)
{
	struct why_blames because = {}, owner;
	int err = 0;

	why_blames__sort(waits, why_blame__by_owner);
	while (!err && why_blames__next(&waits, why_blame__by_owner, &owner)) {
		/* Interrupts and timers have no tid, and all idle tasks have 0. */
		if (ROW_NUMBER(owner.at->row, OWNER_TID) > 0)
			err = charge_owner(search, cause, owner, &because);
	}
	if (!err)
		err = add_causes(search, because, cause);
	free(because.at);
	return err;
}

static const struct profile_row *heaviest_row(struct why_blames blames, why_order_t order)
{
	return why_blames__heaviest(blames, order).at->row;
}

static int describe_times(const struct cause *cause, union profile_value *item)
{
	struct profile_row sum = {};
	int err = 0;

	for (size_t i = 0; !err && i < cause->blames.nr; i++)
		err = profile_row__add(&sum, cause->blames.at[i].row, 0);
	item[CAUSE_COUNT].number = sum.stat.count;
	item[CAUSE_PENDING].number = sum.stat.pending;
	item[CAUSE_MAX].number = sum.stat.max_ns;
	if (profile_row__has_hist(&sum))
		item[CAUSE_P99].number = profile_row__quantile(&sum, 990);
	profile_hist__exit(&sum.hist);
	return err;
}

/* Returns the row that stands for @cause. */
static const struct profile_row *describe_wait(const struct cause *cause, union profile_value *item)
{
	const struct profile_row *row = heaviest_row(cause->blames, why_blame__by_object);

	item[CAUSE_TYPE] = row->key[LOCK_M_TYPE];
	item[CAUSE_THREAD] =
		heaviest_row(cause->blames, why_blame__by_thread_name)->key[LOCK_M_THREAD];
	item[CAUSE_CGROUP] = heaviest_row(cause->blames, why_blame__by_cgroup)->key[LOCK_M_CGROUP];
	item[CAUSE_OWNER_TID].number = -1;
	if (why_row__is(row, "cpu"))
		return row;

	item[CAUSE_LOCK] = row->key[LOCK_M_LOCK];
	item[CAUSE_OBJECT] = row->key[LOCK_M_OBJECT];
	item[CAUSE_OBJECTS].number = why_blames__count(cause->blames, why_blame__by_object);
	item[CAUSE_CALLER] = heaviest_row(cause->blames, why_blame__by_caller)->key[LOCK_M_CALLER];
	return row;
}

/* Returns the waits whose owners have the name that has caused the most waiting. */
static struct why_blames describe_owner(const struct search *search, const struct cause *cause,
					union profile_value *item)
{
	struct why_blames waits = why_blames__heaviest(cause->blames, why_blame__by_owner_name);
	const struct profile_row *row = heaviest_row(waits, why_blame__by_owner);
	struct why_blames rows = rows_of(search, ROW_NUMBER(row, OWNER_TID));

	item[CAUSE_OWNER] = row->key[LOCK_M_OWNER];
	item[CAUSE_OWNER_TID] = row->key[LOCK_M_OWNER_TID];
	item[CAUSE_OWNERS].number = why_blames__count(waits, why_blame__by_owner);
	item[CAUSE_OWNER_TIME].number = llround(why_blames__sum(waits));
	if (rows.nr && ROW_NUMBER(row, OWNER_TID) > 0)
		item[CAUSE_OWNER_CGROUP] =
			heaviest_row(rows, why_blame__by_cgroup)->key[LOCK_M_CGROUP];
	return waits;
}

/* Whoever ends one of these waits only passes on what a device or a timer has done. */
static bool ends_chain(const struct profile_row *row)
{
	return why_row__is(row, "io") || why_row__is(row, "folio:writeback") ||
	       why_row__is(row, "quota") || why_row__is(row, "throttle");
}

/* Add @cause to the list, and below it what its owners did.  @whole_ns is what it is a part of. */
static int add_cause(struct search *search, const struct cause *cause, double whole_ns)
{
	union profile_value item[CAUSE_NR_MEMBERS] = {};
	const struct profile_row *row = describe_wait(cause, item), **shown;
	struct why_blames waits = {};
	char command[WHY_COMMAND_LEN];
	int err = 0;

	shown = profile_array__add(search->shown, search->nr_shown);
	if (!shown)
		return profile__no_memory();
	*shown = row;

	item[CAUSE_TOTAL].number = llround(cause->ns);
	item[CAUSE_WHOLE].number = llround(whole_ns);
	if (!why_row__is(row, "cpu")) {
		err = describe_times(cause, item);
		waits = describe_owner(search, cause, item);
		item[CAUSE_CYCLE].number = !!find_in_chain(cause->parent, row);
	}
	if (!cause->parent) {
		why_command__dig(command, search->opts->target, row);
		item[CAUSE_COMMAND].text = profile__text(search->profile, command);
	}

	err = err ?: profile__add_branch(search->profile, &lock_cause_list, item, cause->depth);
	if (err || item[CAUSE_CYCLE].number || ends_chain(row) || cause->depth == MAX_DEPTH)
		return err;
	return follow_owners(search, cause, waits);
}

static int heaviest_first(const void *left, const void *right)
{
	const struct cause *a = left, *b = right;

	return WHY_COMPARE(b->ns, a->ns) ?: why_blame__by_cause(a->blames.at, b->blames.at);
}

/* Whether to show the cause that comes after @nr others and has @share of the time. */
static bool is_wanted(const struct search *search, const struct cause *parent, size_t nr,
		      double share)
{
	bool has_room = search->nr_shown < ENOUGH_ITEMS;

	if (!nr)
		return true;
	if (parent)
		return has_room && nr < MAX_BRANCHES && share >= MIN_BRANCH;
	if (search->opts->causes)
		return nr < search->opts->causes;
	return has_room && nr < MAX_CAUSES && share >= MIN_SHARE;
}

static int add_causes(struct search *search, struct why_blames blames, const struct cause *parent)
{
	double whole_ns = why_blames__sum(blames);
	struct cause *causes = NULL;
	struct why_blames run;
	size_t nr = 0;
	int err = 0;

	why_blames__group(blames);
	while (why_blames__next(&blames, why_blame__by_cause, &run)) {
		struct cause *cause = profile_array__add(causes, nr);

		if (!cause) {
			free(causes);
			return profile__no_memory();
		}
		*cause = (struct cause){
			.blames	= run,
			.ns	= why_blames__sum(run),
			.parent	= parent,
			.depth	= parent ? parent->depth + 1 : 0,
		};
		for (size_t i = 0; i < run.nr; i++)
			cause->open |= !!run.at[i].row->stat.pending;
	}
	if (nr)
		qsort(causes, nr, sizeof(*causes), heaviest_first);
	for (size_t i = 0; !err && i < nr && causes[i].ns >= 1; i++) {
		if (is_wanted(search, parent, i, causes[i].ns / whole_ns))
			err = add_cause(search, &causes[i], whole_ns);
	}
	free(causes);
	return err;
}

int why_causes__find(struct profile *profile, const struct lock_why_opts *opts,
		     struct why_blames waits)
{
	struct search search = { .profile = profile, .opts = opts };
	int err = profile__add_item(profile, &lock_cause_list, NULL);

	for (size_t i = 0; !err && i < profile->nr_rows; i++)
		err = why_blames__add(&search.by_tid, profile->rows[i],
				      profile->rows[i]->stat.total_ns, 0);
	why_blames__sort(search.by_tid, why_blame__by_tid);

	err = err ?: add_causes(&search, waits, NULL);
	profile__keep_notes(profile, search.shown, search.nr_shown);
	free(search.by_tid.at);
	free(search.shown);
	return err;
}
