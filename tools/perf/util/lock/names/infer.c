// SPDX-License-Identifier: GPL-2.0
/*
 * Inferring the type of an object in a slab cache that holds several types.
 *
 * The candidates are the structs that the cache may hold and that have a lock of the right
 * type at the lock's offset.  The waiting function must then single out one name, mostly
 * by the types of its arguments in BTF.
 *
 * That a candidate can be reached from an argument is never enough: many structs are
 * within a few pointers of a file or a task, and the real type may be behind a void * or
 * be no candidate at all.  testing/inference measures how often each rule errs.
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

struct candidate {
	struct lock_field	field;
	bool			declared;	/* a name of the cache gives its type */
	/* These three are set anew for each function of the stack. */
	unsigned int		distance;
	bool			same_prefix;	/* as pipe_write() and pipe_inode_info */
	bool			listed;		/* in callers.c */
};

struct inference {
	struct kbtf			*types;
	const struct lock_evidence	*evidence;
	struct candidate		*candidates;
	size_t				nr;
	bool				declared;
	enum lock_clue			clue;		/* the rule that was tried last */
};

/* The candidates that pass a test: how many names they have (0, 1 or more), and the first. */
struct matches {
	unsigned int		nr;
	const struct candidate	*first;
};

#define find_matches(inference, s, test) ({					\
	struct matches __matches = {};						\
										\
	for (size_t __i = 0; __i < (inference)->nr; __i++) {			\
		const struct candidate *s = &(inference)->candidates[__i];	\
										\
		if (test)							\
			matches__add(&__matches, s);				\
	}									\
	__matches;								\
})

static void matches__add(struct matches *matches, const struct candidate *candidate)
{
	if (!matches->first)
		*matches = (struct matches){ 1, candidate };
	else if (strcmp(matches->first->field.name, candidate->field.name))
		matches->nr++;
}

static int add_candidate(const struct lock_field *field, void *arg)
{
	struct inference *inference = arg;
	struct candidate *candidate = profile_array__add(inference->candidates, inference->nr);

	if (!candidate)
		return -ENOMEM;
	candidate->field = *field;
	candidate->declared = inference->declared;
	return 0;
}

static int find_candidates(struct inference *inference)
{
	const struct lock_evidence *evidence = inference->evidence;
	struct kbtf *types = inference->types;
	struct lock_search search = {
		.start	= evidence->offset,
		.end	= evidence->offset + 1,
		.kinds	= evidence->kinds,
		.fn	= add_candidate,
		.arg	= inference,
	};
	int err = 0;

	for (size_t i = 0; !err && i < types->nr_structs; i++) {
		struct kbtf_type type = types->structs[i];

		if (!lock_cache__may_hold(evidence->cache, type) || lock_members__is_part(type))
			continue;
		inference->declared = lock_cache__declares(evidence->cache, type);
		err = lock_members__search(types, type, &search);
	}
	return err;
}

/* Is the first word of @type's name one of the first @words of @function's? */
static bool shares_prefix(const char *function, int words, const char *type)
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

static void examine(struct candidate *candidate, struct lock_reach *reach, const char *function,
		    u32 kinds)
{
	candidate->distance = LOCK_REACH_NEVER;
	candidate->same_prefix = false;
	candidate->listed = false;

	for (unsigned int i = 0; i < candidate->field.depth; i++) {
		struct kbtf_type type = candidate->field.path[i].type;
		unsigned int distance = lock_reach__distance(reach, type);
		/*
		 * A type that the arguments do not reach counts only if a void * is near,
		 * and only if the function's very first word matches.
		 */
		int words = distance <= LOCK_REACH_MAX ? 2 : reach->opaque <= 1;

		candidate->distance = min(candidate->distance, distance);
		candidate->same_prefix |= shares_prefix(function, words, kbtf_type__name(type));
	}

	lock_callers__for_each(caller) {
		if (!strcmp(caller->lock, candidate->field.name) &&
		    lock_caller__matches(caller, function, kinds, LOCK_CALLER_SLAB))
			candidate->listed = true;
	}
}

/*
 * Match the candidates against the function that took the lock.  If none matches, the next
 * function of the stack may decide; if several do, the lock gets no name.
 */
static struct matches match_taker(struct inference *inf)
{
	struct matches matches = find_matches(inf, s, s->listed);
	unsigned int nearest = LOCK_REACH_NEVER;

	inf->clue = LOCK_CLUE_LISTED;
	if (matches.nr)
		return matches;

	for (size_t i = 0; i < inf->nr; i++)
		nearest = min(nearest, inf->candidates[i].distance);

	/* An argument's type wins, unless an argument points directly to another candidate. */
	inf->clue = LOCK_CLUE_ARGUMENT;
	if (!nearest)
		return find_matches(inf, s, s->distance <= 1);

	/* A type that the cache is named after wins, unless another candidate is nearer. */
	inf->clue = LOCK_CLUE_DECLARED;
	matches = find_matches(inf, s, s->declared && s->distance <= LOCK_REACH_MAX);
	if (matches.nr == 1 && find_matches(inf, s, s->distance < matches.first->distance).nr == 0)
		return matches;

	/* A type with the function's prefix wins, unless another candidate is one pointer away. */
	inf->clue = LOCK_CLUE_PREFIX;
	matches = find_matches(inf, s, s->same_prefix);
	if (matches.nr > 1 && nearest <= LOCK_REACH_MAX)
		matches = find_matches(inf, s, s->same_prefix && s->distance <= LOCK_REACH_MAX);
	if (matches.nr == 1 && (nearest > 1 || matches.first->distance == nearest))
		return matches;

	return matches.nr > 1 ? matches : (struct matches){};
}

/* A function further out in the stack counts only if the object is one of its arguments. */
static struct matches match_outer(struct inference *inf)
{
	struct matches matches = find_matches(inf, s, s->distance <= 1);

	inf->clue = LOCK_CLUE_OUTER;
	return find_matches(inf, s, !s->distance).nr ? matches : (struct matches){};
}

static struct matches match_frames(struct inference *inf)
{
	const char * const *function = inf->evidence->functions;
	struct matches matches = {};
	bool taker = true;

	for (; *function && !matches.nr; function++) {
		struct lock_reach reach;
		bool go_on;

		lock_reach__init(&reach, inf->types, *function);
		for (size_t i = 0; i < inf->nr; i++)
			examine(&inf->candidates[i], &reach, *function, inf->evidence->kinds);

		if (reach.failed)
			matches.nr = 2;
		else if (taker && (!reach.helper || find_matches(inf, s, s->listed).nr))
			matches = match_taker(inf);
		else
			matches = match_outer(inf);

		/* A function like __wake_up() takes the lock for its caller. */
		go_on = taker && reach.known && (reach.helper || reach.opaque > 0);
		taker = taker && reach.helper;
		lock_reach__exit(&reach);
		if (!go_on)
			break;
	}
	return matches;
}

enum lock_clue lock_infer__name(struct kbtf *types, const struct lock_evidence *evidence,
				char *name)
{
	const struct lock_cache *cache = evidence->cache;
	struct inference inference = {
		.types = types, .evidence = evidence, .clue = LOCK_CLUE_CACHE,
	};
	struct matches matches = {};

	if (!find_candidates(&inference) && inference.nr) {
		if (cache->typed == cache->users)
			matches = find_matches(&inference, s, true);
		if (matches.nr != 1)
			matches = match_frames(&inference);
	}

	if (matches.nr == 1)
		scnprintf(name, LOCK_FIELD_LEN, "%s", matches.first->field.name);
	free(inference.candidates);
	return matches.nr == 1 ? inference.clue : LOCK_CLUE_NONE;
}
