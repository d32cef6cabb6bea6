// SPDX-License-Identifier: GPL-2.0
/*
 * The lists of --stuck: their members, and their wording as a tree for each root blocker.
 * The tree is built from the list's items alone, so a saved profile gives the same one.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/bpf_skel/profile/hash.h"
#include "util/lock/stuck/chain.h"
#include "util/lock/stuck/list.h"
#include "util/profile/escape.h"
#include "util/profile/idmap.h"
#include "util/profile/schema.h"

#define INDENT		3
#define MAX_DEPTH	16	/* deeper waits are not indented further */
#define MIN_FOLDED	4	/* from this many equal waits on, only the oldest gets a line */

/* A wait, and those that wait for its task. */
struct branch {
	const union profile_value	*wait;
	struct branch			*parent, *first, *last, *next;
	bool				is_root;	/* the first under a root blocker */
	bool				blocks;		/* another task waits for this one */

	/* Siblings that block nobody and have the same stack and kind of lock are equal. */
	long				root;		/* tells the trees apart */
	struct branch			*oldest;	/* of its equals */
	size_t				nr_equal;	/* these three are set in the oldest */
	bool				names_differ, objects_differ;
};

struct forest {
	struct profile_lines	*lines;
	struct branch		*branches;
	struct stuck_link	*links;
	size_t			nr;
};

static void indent(const struct forest *forest, unsigned int depth)
{
	profile_lines__add(forest->lines, "%*s", min_t(int, depth, MAX_DEPTH) * INDENT, "");
}

static void print_waiter(const struct forest *forest, const union profile_value *wait)
{
	profile_lines__add(forest->lines, "%s (%" PRId64 ")", wait[STUCK_THREAD].text,
			   wait[STUCK_TID].number);
}

static void print_stack(const struct forest *forest, const struct profile_stack *stack,
			unsigned int depth)
{
	for (unsigned int i = 0; i < stack->nr; i++) {
		indent(forest, depth);
		profile_lines__add(forest->lines, "    %s\n", stack->frames[i].name);
	}
}

static bool has_no_owner(const union profile_value *wait, const char *why)
{
	return wait[STUCK_OWNER_TID].number < 0 && !strcmp(wait[STUCK_OWNER_STATE].text, why);
}

/* After "cat (7)": " waits 1.20 s for inode.i_rwsem (rwsem:R) of hot.log" */
static void print_wait(const struct forest *forest, const union profile_value *wait)
{
	const char *lock = wait[STUCK_LOCK].text, *object = wait[STUCK_OBJECT].text;
	bool bound = wait[STUCK_AGE_IS_BOUND].number || wait[STUCK_BEFORE_TRACE].number;
	const char *type = wait[STUCK_TYPE].text;
	bool named = strcmp(lock, PROFILE_UNKNOWN);
	char age[PROFILE_TIME_LEN];

	profile_lines__add(forest->lines, " waits %s%s ", bound ? "at least " : "",
			   profile_time__text(age, wait[STUCK_AGE].number));
	if (!*lock)
		profile_lines__add(forest->lines, "%s %s", strcmp(type, "sleep") ? "for" : "in",
				   type);
	else
		profile_lines__add(forest->lines, "for %s (%s)", named ? lock : "an unknown lock",
				   type);
	if (*object)
		profile_lines__add(forest->lines, " of %s", object);
	if (wait[STUCK_ADDR].address)
		profile_lines__add(forest->lines, " at %#" PRIx64, wait[STUCK_ADDR].address);
}

static void print_equals(const struct forest *forest, const struct branch *oldest,
			 unsigned int depth)
{
	if (oldest->nr_equal < MIN_FOLDED)
		return;
	indent(forest, depth);
	profile_lines__add(forest->lines, "`- %zu more %s with the same stack%s\n",
			   oldest->nr_equal - 1,
			   oldest->names_differ ? "tasks" : oldest->wait[STUCK_THREAD].text,
			   oldest->objects_differ ? ", not all for the same object" : "");
}

/* Print @branch, those after it and all below them.  Chains can be too long for recursion. */
static void print_branches(const struct forest *forest, const struct branch *branch)
{
	const struct profile_stack *above = NULL;
	unsigned int depth = 0;

	while (branch) {
		const struct profile_stack *stack = branch->wait[STUCK_STACK].stack;

		indent(forest, depth);
		profile_lines__add(forest->lines, "`- ");
		print_waiter(forest, branch->wait);
		print_wait(forest, branch->wait);
		if (branch->parent && branch->wait[STUCK_OWNER_IS_LIKELY].number)
			profile_lines__add(forest->lines, ", owner likely");
		profile_lines__add(forest->lines, "%s\n",
				   stack == above && stack->nr ? ", same stack" : "");
		if (stack != above)
			print_stack(forest, stack, depth + 1);
		above = stack;
		print_equals(forest, branch, depth);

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

/* A task that others wait for, and that sleeps on something which names no owner */
static bool is_root_blocker(const struct branch *branch)
{
	return branch->blocks && has_no_owner(branch->wait, STUCK_UNRECORDED);
}

static void print_blocker(const struct forest *forest, const union profile_value *wait)
{
	const char *state = wait[STUCK_OWNER_STATE].text;

	profile_lines__add(forest->lines, "%s (%" PRId64 ") is %sthe root blocker%s%s\n",
			   wait[STUCK_OWNER].text, wait[STUCK_OWNER_TID].number,
			   wait[STUCK_OWNER_IS_LIKELY].number ? "likely " : "", *state ? ", " : "",
			   state);
}

static void print_sleeping_root(const struct forest *forest, const struct branch *branch)
{
	print_blocker(forest, branch->first->wait);
	profile_lines__add(forest->lines, "  It");
	print_wait(forest, branch->wait);
	profile_lines__add(forest->lines, "\n");
	print_stack(forest, branch->wait[STUCK_STACK].stack, 0);
	print_branches(forest, branch->first);
}

static void print_root(const struct forest *forest, const struct branch *branch)
{
	const union profile_value *wait = branch->wait;

	if (wait[STUCK_OWNER_TID].number >= 0)
		print_blocker(forest, wait);
	else if (has_no_owner(wait, STUCK_FROZEN))
		profile_lines__add(forest->lines, "The file system on %s is frozen\n",
				   wait[STUCK_OBJECT].text);
	else if (has_no_owner(wait, STUCK_UNRECORDED))
		profile_lines__add(forest->lines, "In uninterruptible sleep\n");
	else if (has_no_owner(wait, STUCK_EXITED))
		profile_lines__add(forest->lines, "An owner that has exited\n");
	else if (*wait[STUCK_READERS_NAMES].text)
		profile_lines__add(forest->lines, "Readers, likely %s\n",
				   wait[STUCK_READERS_NAMES].text);
	else if (has_no_owner(wait, STUCK_READERS))
		profile_lines__add(forest->lines, "Unknown readers\n");
	else
		profile_lines__add(forest->lines, "An unknown owner\n");
	print_stack(forest, wait[STUCK_OWNER_STACK].stack, 0);
	print_branches(forest, branch);
}

static void print_deadlock(const struct forest *forest, const struct stuck_link *leader)
{
	const struct branch *first = &forest->branches[leader - forest->links];
	const struct stuck_link *link = leader;
	bool likely = false;

	profile_lines__add(forest->lines, "DEADLOCK: ");
	do {
		const union profile_value *wait = forest->branches[link - forest->links].wait;

		likely |= wait[STUCK_OWNER_IS_LIKELY].number;
		print_waiter(forest, wait);
		profile_lines__add(forest->lines, " -> ");
		link = link->owner;
	} while (link != leader);
	print_waiter(forest, first->wait);
	profile_lines__add(forest->lines, "%s\n", likely ? ", likely" : "");
	print_branches(forest, first);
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
		if (forest->links[i].owner)
			forest->branches[forest->links[i].owner - forest->links].blocks = true;
	}
	stuck_link__find_cycles(forest->links, forest->nr);
	return 0;
}

/* The same for waits with the same owner or, where that is unknown, the same lock. */
static long root_of(const union profile_value *wait)
{
	if (wait[STUCK_OWNER_TID].number >= 0)
		return wait[STUCK_OWNER_TID].number;
	if (has_no_owner(wait, STUCK_UNRECORDED))
		return -1;
	/* A file system has a lock for each level of freezing.  Texts are interned. */
	if (has_no_owner(wait, STUCK_FROZEN))
		return (long)wait[STUCK_OBJECT].text;
	/* The object tells the futexes of different processes apart. */
	return profile_mix(wait[STUCK_ADDR].address, (long)wait[STUCK_OBJECT].text);
}

static size_t hash_equals(long key, void *ctx __maybe_unused)
{
	const struct branch *branch = (const void *)key;

	return profile_mix(branch->root, (long)branch->wait[STUCK_STACK].stack);
}

static bool are_equal(long left, long right, void *ctx __maybe_unused)
{
	const struct branch *a = (const void *)left, *b = (const void *)right;

	return a->root == b->root && a->wait[STUCK_STACK].stack == b->wait[STUCK_STACK].stack &&
	       a->wait[STUCK_TYPE].text == b->wait[STUCK_TYPE].text &&
	       a->wait[STUCK_LOCK].text == b->wait[STUCK_LOCK].text;
}

static int count_equals(struct forest *forest)
{
	struct hashmap equals;
	int err = 0;

	hashmap__init(&equals, hash_equals, are_equal, NULL);
	for (size_t i = 0; i < forest->nr && !err; i++) {
		struct branch *branch = &forest->branches[i], *oldest = branch;
		const union profile_value *wait = branch->wait;

		branch->root = root_of(wait);
		if (!branch->blocks && !hashmap__find(&equals, branch, &oldest))
			err = hashmap__add(&equals, branch, branch);
		branch->oldest = oldest;
		oldest->nr_equal++;
		oldest->names_differ |= wait[STUCK_THREAD].text != oldest->wait[STUCK_THREAD].text;
		oldest->objects_differ |=
			wait[STUCK_OBJECT].text != oldest->wait[STUCK_OBJECT].text ||
			wait[STUCK_ADDR].address != oldest->wait[STUCK_ADDR].address;
	}
	hashmap__clear(&equals);
	return err;
}

static void append(struct branch *first, struct branch *branch)
{
	struct branch *tail = first->last ?: first;

	tail->next = branch;
	first->last = branch;
}

/* Hang each wait under its owner's.  Those whose owner does not wait go by their root. */
static int link_branches(struct forest *forest, struct hashmap *roots)
{
	for (size_t i = 0; i < forest->nr; i++) {
		struct branch *branch = &forest->branches[i], *first;
		const struct stuck_link *link = &forest->links[i];

		if (link->leads_cycle ||
		    (branch != branch->oldest && branch->oldest->nr_equal >= MIN_FOLDED))
			continue;
		if (link->owner) {
			branch->parent = &forest->branches[link->owner - forest->links];
			if (branch->parent->first)
				append(branch->parent->first, branch);
			else
				branch->parent->first = branch;
		} else if (is_root_blocker(branch)) {
			branch->is_root = true;
		} else if (hashmap__find(roots, branch->root, &first)) {
			append(first, branch);
		} else {
			branch->is_root = true;
			if (hashmap__add(roots, branch->root, branch))
				return -ENOMEM;
		}
	}
	return 0;
}

static int build_forest(struct forest *forest, const struct profile_item *items)
{
	struct hashmap map;
	int err;

	forest->branches = calloc(forest->nr, sizeof(*forest->branches));
	forest->links = calloc(forest->nr, sizeof(*forest->links));
	if (!forest->branches || !forest->links)
		return -ENOMEM;
	for (size_t i = 0; i < forest->nr; i++)
		forest->branches[i].wait = items[i].values;

	idmap__init(&map);
	err = link_owners(forest, &map);
	hashmap__clear(&map);
	err = err ?: count_equals(forest) ?: link_branches(forest, &map);
	hashmap__clear(&map);
	return err;
}

static void print_forest(const struct forest *forest)
{
	for (size_t i = 0; i < forest->nr; i++) {
		if (!forest->links[i].leads_cycle)
			continue;
		profile_lines__add(forest->lines, "\n");
		print_deadlock(forest, &forest->links[i]);
	}
	for (size_t i = 0; i < forest->nr; i++) {
		if (!forest->branches[i].is_root)
			continue;
		profile_lines__add(forest->lines, "\n");
		if (is_root_blocker(&forest->branches[i]))
			print_sleeping_root(forest, &forest->branches[i]);
		else
			print_root(forest, &forest->branches[i]);
	}
}

static int describe_stuck(struct profile_lines *lines, const struct profile_item *items, size_t nr)
{
	struct forest forest = { .lines = lines, .nr = nr };
	int err;

	profile_lines__add(lines, "=== Stuck: %zu %s still open ===\n", nr,
			   nr == 1 ? "wait is" : "waits are");
	if (!nr)
		return 0;
	err = build_forest(&forest, items);
	if (!err)
		print_forest(&forest);
	free(forest.branches);
	free(forest.links);
	return err;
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
	[STUCK_INFERRED]	= { .name = "inferred", .type = PROFILE_FLAG, .optional = true },
	[STUCK_OWNER_IS_LIKELY]	= { .name = "owner_is_likely", .type = PROFILE_FLAG,
				    .optional = true },
	[STUCK_READERS_NAMES]	= { .name = "likely_readers", .type = PROFILE_TEXT,
				    .optional = true },
	[STUCK_READERS_TIDS]	= { .name = "likely_reader_tids", .type = PROFILE_NUMBERS,
				    .optional = true },
};

const struct profile_list_type lock_stuck_list = {
	.name		= "stuck",
	PROFILE_SCHEMA_ARRAY(members, stuck_members, PROFILE_MAX_MEMBERS),
	.describe	= describe_stuck,
};

static const struct profile_member deadlock_member = { .name = "tids", .type = PROFILE_NUMBERS };

/* The text names each deadlock at the top of its tree. */
const struct profile_list_type lock_deadlock_list = {
	.name		= "deadlocks",
	.members	= &deadlock_member,
	.nr_members	= 1,
	.bare		= true,
};
