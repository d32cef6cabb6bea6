// SPDX-License-Identifier: GPL-2.0
/*
 * The stuck waits as text: a tree for each root blocker.  It is drawn from the
 * list's items alone, so a saved profile gives the same picture.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/hashmap.h"
#include "util/lock/stuck/chain.h"
#include "util/lock/stuck/list.h"
#include "util/profile/escape.h"
#include "util/profile/schema.h"

#define INDENT		3
#define MAX_DEPTH	16	/* deeper waits are not indented further */

/* A wait, and those that wait for its task. */
struct branch {
	const union profile_value	*wait;
	struct branch			*parent, *first, *last, *next;
	bool				is_root;	/* the first under a root blocker */
};

struct forest {
	FILE			*out;
	const char		*margin;
	struct branch		*branches;
	struct stuck_link	*links;
	size_t			nr;
};

static const char *text_of(const union profile_value *wait, enum lock_stuck_member member)
{
	return wait[member].text ?: "";
}

static void begin_line(const struct forest *forest, unsigned int depth)
{
	fprintf(forest->out, "%s%*s", forest->margin, min_t(int, depth, MAX_DEPTH) * INDENT, "");
}

static void print_task(const struct forest *forest, const char *comm, s64 tid)
{
	profile_escape__print(forest->out, comm);
	fprintf(forest->out, " (%" PRId64 ")", tid);
}

static void print_stack(const struct forest *forest, const struct profile_stack *stack,
			unsigned int depth)
{
	for (unsigned int i = 0; stack && i < stack->nr; i++) {
		begin_line(forest, depth);
		fputs("    ", forest->out);
		profile_escape__print(forest->out, stack->frames[i].name);
		fputc('\n', forest->out);
	}
}

/* "cat (7) waits 1.20 s for inode.i_rwsem (rwsem:R) of hot.log" */
static void print_wait(const struct forest *forest, const union profile_value *wait)
{
	const char *lock = text_of(wait, STUCK_LOCK), *object = text_of(wait, STUCK_OBJECT);
	bool bound = wait[STUCK_AGE_IS_BOUND].number || wait[STUCK_BEFORE_TRACE].number;
	char age[PROFILE_TIME_LEN];
	FILE *out = forest->out;

	print_task(forest, text_of(wait, STUCK_THREAD), wait[STUCK_TID].number);
	fprintf(out, " waits %s%s for ", bound ? "at least " : "",
		profile_time__text(age, wait[STUCK_AGE].number));
	profile_escape__print(out, strcmp(lock, PROFILE_UNKNOWN) ? lock : "an unknown lock");
	fputs(" (", out);
	profile_escape__print(out, text_of(wait, STUCK_TYPE));
	fputc(')', out);
	if (*object) {
		fputs(" of ", out);
		profile_escape__print(out, object);
	}
	if (wait[STUCK_ADDR].address)
		fprintf(out, " at %#" PRIx64, wait[STUCK_ADDR].address);
}

/* Print @branch, those after it and all below them.  Chains can be too long for recursion. */
static void print_branches(const struct forest *forest, const struct branch *branch)
{
	const struct profile_stack *above = NULL;
	unsigned int depth = 0;

	while (branch) {
		const struct profile_stack *stack = branch->wait[STUCK_STACK].stack;

		begin_line(forest, depth);
		fputs("`- ", forest->out);
		print_wait(forest, branch->wait);
		fputs(stack == above && stack && stack->nr ? ", same stack\n" : "\n",
		      forest->out);
		if (stack != above)
			print_stack(forest, stack, depth + 1);
		above = stack;

		if (branch->first) {
			branch = branch->first;
			depth++;
			continue;
		}
		for (; depth && !branch->next; depth--)
			branch = branch->parent;
		branch = branch->next;
	}
}

static void print_root(const struct forest *forest, const struct branch *branch)
{
	const union profile_value *wait = branch->wait;
	const char *state = text_of(wait, STUCK_OWNER_STATE);

	begin_line(forest, 0);
	if (wait[STUCK_OWNER_TID].number < 0) {
		fputs(strcmp(state, STUCK_READERS) ? "An unknown owner" : "Unknown readers",
		      forest->out);
	} else {
		print_task(forest, text_of(wait, STUCK_OWNER), wait[STUCK_OWNER_TID].number);
		fputs(" is the root blocker", forest->out);
		fputs(*state ? ", " : "", forest->out);
		profile_escape__print(forest->out, state);
	}
	fputc('\n', forest->out);
	print_stack(forest, wait[STUCK_OWNER_STACK].stack, 0);
	print_branches(forest, branch);
}

static void print_deadlock(const struct forest *forest, const struct stuck_link *leader)
{
	const struct stuck_link *link = leader;
	FILE *out = forest->out;

	begin_line(forest, 0);
	fputs("DEADLOCK: ", out);
	do {
		const union profile_value *wait = forest->branches[link - forest->links].wait;

		print_task(forest, text_of(wait, STUCK_THREAD), wait[STUCK_TID].number);
		fputs(" -> ", out);
		link = link->owner;
	} while (link != leader);
	print_task(forest, text_of(forest->branches[link - forest->links].wait, STUCK_THREAD),
		   forest->branches[link - forest->links].wait[STUCK_TID].number);
	fputc('\n', out);
	print_branches(forest, &forest->branches[leader - forest->links]);
}

/* Link each wait to the wait of its owner. */
static int link_owners(struct forest *forest, struct hashmap *by_tid)
{
	for (size_t i = 0; i < forest->nr; i++) {
		long tid = forest->branches[i].wait[STUCK_TID].number;

		if (tid > 0 && hashmap__add(by_tid, tid, &forest->links[i]) == -ENOMEM)
			return -ENOMEM;
	}
	for (size_t i = 0; i < forest->nr; i++) {
		long tid = forest->branches[i].wait[STUCK_OWNER_TID].number;

		hashmap__find(by_tid, tid, &forest->links[i].owner);
	}
	stuck_link__find_cycles(forest->links, forest->nr);
	return 0;
}

static void append(struct branch *first, struct branch *branch)
{
	struct branch *tail = first->last ?: first;

	tail->next = branch;
	first->last = branch;
}

/*
 * Hang each wait under its owner's.  Those whose owner does not wait become
 * siblings if they have the same owner or, where that is unknown, the same lock.
 */
static int grow_trees(struct forest *forest, struct hashmap *roots)
{
	for (size_t i = 0; i < forest->nr; i++) {
		struct branch *branch = &forest->branches[i], *first;
		const struct stuck_link *link = &forest->links[i];
		s64 owner = branch->wait[STUCK_OWNER_TID].number;
		long root = owner < 0 ? (long)branch->wait[STUCK_ADDR].address : owner;

		if (link->leads_cycle)
			continue;
		if (link->owner) {
			branch->parent = &forest->branches[link->owner - forest->links];
			if (branch->parent->first)
				append(branch->parent->first, branch);
			else
				branch->parent->first = branch;
		} else if (hashmap__find(roots, root, &first)) {
			append(first, branch);
		} else {
			branch->is_root = true;
			if (hashmap__add(roots, root, branch))
				return -ENOMEM;
		}
	}
	return 0;
}

static int plant(struct forest *forest, const struct profile_item *items)
{
	struct hashmap map;
	int err;

	forest->branches = calloc(forest->nr, sizeof(*forest->branches));
	forest->links = calloc(forest->nr, sizeof(*forest->links));
	if (!forest->branches || !forest->links)
		return -ENOMEM;
	for (size_t i = 0; i < forest->nr; i++)
		forest->branches[i].wait = items[i].values;

	stuck_index__init(&map);
	err = link_owners(forest, &map);
	hashmap__clear(&map);
	err = err ?: grow_trees(forest, &map);
	hashmap__clear(&map);
	return err;
}

static void print_forest(const struct forest *forest)
{
	for (size_t i = 0; i < forest->nr; i++) {
		if (!forest->links[i].leads_cycle)
			continue;
		fprintf(forest->out, "%s\n", forest->margin);
		print_deadlock(forest, &forest->links[i]);
	}
	for (size_t i = 0; i < forest->nr; i++) {
		if (!forest->branches[i].is_root)
			continue;
		fprintf(forest->out, "%s\n", forest->margin);
		print_root(forest, &forest->branches[i]);
	}
}

static void print_stuck(FILE *out, const struct profile_item *items, size_t nr, const char *sep)
{
	struct forest forest = { .out = out, .margin = sep ? "# " : "", .nr = nr };

	fprintf(out, "%s=== Stuck: %zu %s still open ===\n", sep ? "# " : "\n", nr,
		nr == 1 ? "wait is" : "waits are");
	if (!nr)
		return;
	if (plant(&forest, items))
		pr_err("Not enough memory to print the stuck waits.\n");
	else
		print_forest(&forest);
	free(forest.branches);
	free(forest.links);
}

static const struct profile_member stuck_members[STUCK_NR_MEMBERS] = {
	[STUCK_THREAD]		= { .name = "thread", .type = PROFILE_TEXT },
	[STUCK_TID]		= { .name = "tid", .type = PROFILE_NUMBER },
	[STUCK_LOCK]		= { .name = "lock", .type = PROFILE_TEXT },
	[STUCK_TYPE]		= { .name = "type", .type = PROFILE_TEXT },
	[STUCK_AGE]		= { .name = "age_ns", .type = PROFILE_NUMBER },
	[STUCK_BEFORE_TRACE]	= { .name = "before_trace", .type = PROFILE_FLAG },
	[STUCK_STACK]		= { .name = "stack", .type = PROFILE_STACK },
	[STUCK_OWNER]		= { .name = "owner", .type = PROFILE_TEXT },
	[STUCK_OWNER_TID]	= { .name = "owner_tid", .type = PROFILE_NUMBER },
	[STUCK_OWNER_STACK]	= { .name = "owner_stack", .type = PROFILE_STACK,
				    .optional = true },
	[STUCK_OWNER_STATE]	= { .name = "owner_state", .type = PROFILE_TEXT, .optional = true },
	[STUCK_ADDR]		= { .name = "addr", .type = PROFILE_ADDRESS, .optional = true },
	[STUCK_OBJECT]		= { .name = "object", .type = PROFILE_TEXT, .optional = true },
	[STUCK_AGE_IS_BOUND]	= { .name = "age_is_bound", .type = PROFILE_FLAG,
				    .optional = true },
};

const struct profile_list_type lock_stuck_list = {
	.name		= "stuck",
	.members	= stuck_members,
	.nr_members	= STUCK_NR_MEMBERS,
	.print		= print_stuck,
};

static const struct profile_member deadlock_member = { .name = "tids", .type = PROFILE_NUMBERS };

/* The text names each deadlock at the top of its tree. */
const struct profile_list_type lock_deadlock_list = {
	.name		= "deadlocks",
	.members	= &deadlock_member,
	.nr_members	= 1,
	.bare		= true,
};
