// SPDX-License-Identifier: GPL-2.0
/*
 * The type of an object in a slab cache that holds several.
 *
 * The suspects are the structs that the cache may hold and that have a lock of the
 * right type at the offset.  The function that waits must then single out one name.
 * Much is within a few pointers of a file or a task, and the real type may hide
 * behind a void * or be no suspect at all, so that being in reach is never enough.
 * testing/inference measures how often each kind of evidence errs.
 */
#include <errno.h>
#include <string.h>
#include <bpf/btf.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/lock/names/caches.h"
#include "util/lock/names/callers.h"
#include "util/lock/names/infer.h"
#include "util/lock/names/reach.h"
#include "util/profile/array.h"

struct suspect {
	struct lock_field	field;
	bool			declared;	/* a name of the cache gives its type */
	/* What the frame at hand says: */
	unsigned int		distance;
	bool			namesake;	/* pipe_write() and pipe_inode_info */
	bool			listed;		/* in callers.c */
};

struct inquiry {
	struct lock_types		*types;
	const struct lock_evidence	*evidence;
	struct suspect			*suspects;
	size_t				nr;
	bool				declared;
	enum lock_clue			clue;		/* the last that was tried */
};

/* The names of the suspects that pass a test: how many (0, 1 or more), and the first. */
struct verdict {
	unsigned int		nr;
	const struct suspect	*first;
};

#define judge(inquiry, s, test) ({						\
	struct verdict __verdict = {};						\
										\
	for (size_t __i = 0; __i < (inquiry)->nr; __i++) {			\
		const struct suspect *s = &(inquiry)->suspects[__i];		\
										\
		if (test)							\
			verdict__add(&__verdict, s);				\
	}									\
	__verdict;								\
})

static void verdict__add(struct verdict *verdict, const struct suspect *suspect)
{
	if (!verdict->first)
		*verdict = (struct verdict){ 1, suspect };
	else if (strcmp(verdict->first->field.name, suspect->field.name))
		verdict->nr++;
}

static int add_suspect(const struct lock_field *field, void *arg)
{
	struct inquiry *inquiry = arg;
	struct suspect *suspect = profile_array__add(inquiry->suspects, inquiry->nr);

	if (!suspect)
		return -ENOMEM;
	suspect->field = *field;
	suspect->declared = inquiry->declared;
	return 0;
}

static int find_suspects(struct inquiry *inquiry)
{
	const struct lock_evidence *evidence = inquiry->evidence;
	struct lock_types *types = inquiry->types;
	struct lock_search search = {
		.start	= evidence->offset,
		.end	= evidence->offset + 1,
		.kinds	= evidence->kinds,
		.fn	= add_suspect,
		.arg	= inquiry,
	};
	int err = 0;

	for (size_t i = 0; !err && i < types->nr_structs; i++) {
		struct lock_type type = types->structs[i];

		if (!lock_cache__may_hold(evidence->cache, type) || lock_members__is_part(type))
			continue;
		inquiry->declared = lock_cache__declares(evidence->cache, type);
		err = lock_members__search(types, type, &search);
	}
	return err;
}

/* Is the first word of @type's name one of the first @words of @function's? */
static bool is_namesake(const char *function, int words, const char *type)
{
	size_t len;

	type += strspn(type, "_");
	len = strcspn(type, "_");

	for (int word = 0; word < words && len > 2; word++) {
		size_t word_len;

		function += strspn(function, "_");
		word_len = strcspn(function, "_.");
		if (word_len == len && !strncmp(function, type, len))
			return true;
		function += word_len;
	}
	return false;
}

static void examine(struct suspect *suspect, struct lock_reach *reach, const char *function,
		    u32 kinds)
{
	suspect->distance = LOCK_REACH_NEVER;
	suspect->namesake = false;
	suspect->listed = false;

	for (unsigned int i = 0; i < suspect->field.depth; i++) {
		struct lock_type type = suspect->field.path[i].type;
		unsigned int distance = lock_reach__distance(reach, type);
		/* One that is out of reach needs a void * to hide behind, and a closer likeness. */
		int words = distance <= LOCK_REACH_MAX ? 2 : reach->opaque <= 1;

		suspect->distance = min(suspect->distance, distance);
		suspect->namesake |= is_namesake(function, words, lock_type__name(type));
	}

	lock_callers__for_each(caller) {
		if (!strcmp(caller->lock, suspect->field.name) &&
		    lock_caller__matches(caller, function, kinds, LOCK_CALLER_SLAB))
			suspect->listed = true;
	}
}

/* What the function that took the lock says.  No name at all lets its caller speak. */
static struct verdict ask_taker(struct inquiry *q)
{
	struct verdict verdict = judge(q, s, s->listed);
	unsigned int nearest = LOCK_REACH_NEVER;

	q->clue = LOCK_CLUE_LISTED;
	if (verdict.nr)
		return verdict;

	for (size_t i = 0; i < q->nr; i++)
		nearest = min(nearest, q->suspects[i].distance);

	/* An argument, unless that or another argument points straight at a look-alike. */
	q->clue = LOCK_CLUE_ARGUMENT;
	if (!nearest)
		return judge(q, s, s->distance <= 1);

	/* A type that the cache is named after, with no look-alike any nearer. */
	q->clue = LOCK_CLUE_DECLARED;
	verdict = judge(q, s, s->declared && s->distance <= LOCK_REACH_MAX);
	if (verdict.nr == 1 && judge(q, s, s->distance < verdict.first->distance).nr == 0)
		return verdict;

	/* The subsystem's own type, unless a look-alike is near and it is not. */
	q->clue = LOCK_CLUE_NAMESAKE;
	verdict = judge(q, s, s->namesake);
	if (verdict.nr > 1 && nearest <= LOCK_REACH_MAX)
		verdict = judge(q, s, s->namesake && s->distance <= LOCK_REACH_MAX);
	if (verdict.nr == 1 && (nearest > 1 || verdict.first->distance == nearest))
		return verdict;

	return verdict.nr > 1 ? verdict : (struct verdict){};
}

/* A function further out counts only if it holds the object itself. */
static struct verdict ask_witness(struct inquiry *q)
{
	struct verdict verdict = judge(q, s, s->distance <= 1);

	q->clue = LOCK_CLUE_WITNESS;
	return judge(q, s, !s->distance).nr ? verdict : (struct verdict){};
}

static struct verdict ask_frames(struct inquiry *q)
{
	const char * const *function = q->evidence->functions;
	struct verdict verdict = {};
	bool taker = true;

	for (; *function && !verdict.nr; function++) {
		struct lock_reach reach;
		bool go_on;

		lock_reach__init(&reach, q->types, *function);
		for (size_t i = 0; i < q->nr; i++)
			examine(&q->suspects[i], &reach, *function, q->evidence->kinds);

		if (reach.failed)
			verdict.nr = 2;
		else if (taker && !reach.helper)
			verdict = ask_taker(q);
		else
			verdict = ask_witness(q);

		/* A function like __wake_up() takes the lock for its caller. */
		go_on = taker && reach.known && (reach.helper || reach.opaque > 0);
		taker = taker && reach.helper;
		lock_reach__exit(&reach);
		if (!go_on)
			break;
	}
	return verdict;
}

enum lock_clue lock_infer__name(struct lock_types *types, const struct lock_evidence *evidence,
				char *name)
{
	const struct lock_cache *cache = evidence->cache;
	struct inquiry inquiry = { .types = types, .evidence = evidence, .clue = LOCK_CLUE_CACHE };
	struct verdict verdict = {};

	if (!find_suspects(&inquiry) && inquiry.nr) {
		if (cache->typed == cache->users)
			verdict = judge(&inquiry, s, true);
		if (verdict.nr != 1)
			verdict = ask_frames(&inquiry);
	}

	if (verdict.nr == 1)
		scnprintf(name, LOCK_FIELD_LEN, "%s", verdict.first->field.name);
	free(inquiry.suspects);
	return verdict.nr == 1 ? inquiry.clue : LOCK_CLUE_NONE;
}
