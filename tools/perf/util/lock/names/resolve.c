// SPDX-License-Identifier: GPL-2.0
/* From the location and object that BPF found to names. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <bpf/btf.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include "util/lock/names/callers.h"
#include "util/lock/names/infer.h"
#include "util/lock/names/kernel.h"
#include "util/lock/names/kmem.h"
#include "util/lock/names/names.h"
#include "util/lock/names/socket.h"
#include "util/lock/names/statics.h"
#include "util/profile/idmap.h"
#include "util/profile/source/bpf/bpf.h"
#include "util/profile/source/ksyms.h"

/* The names for one location and stack.  Inference is slow, so they are cached. */
struct answer {
	char			symbol[LOCK_FIELD_LEN];
	char			name[LOCK_FIELD_LEN];
	bool			inferred;
	enum lock_object_kind	object_kind;
	long			zone;		/* its offset in the node, or -1 */
	const struct lock_cache	*cache;
};

static const char *frame(struct lock_names *names, const struct lock_name_query *lock,
			 unsigned int i)
{
	/* A return address may lie just behind its function. */
	return i < lock->nr_frames ? ksyms__function(names->ksyms, lock->stack[i] - 1) : NULL;
}

static bool name_member(struct lock_kernel *kernel, struct kbtf_type type, u32 offset, u32 kinds,
			char *name)
{
	struct lock_field field;

	if (!lock_members__at(kernel->types, type, offset, kinds, NULL, &field))
		return false;
	scnprintf(name, LOCK_FIELD_LEN, "%s", field.name);
	return true;
}

/* Returns whether the stack has given the name. */
static bool infer(struct lock_names *names, const struct lock_name_query *lock,
		  const struct lock_cache *cache, char *name)
{
	struct lock_evidence evidence = {
		.cache	= cache,
		.offset	= lock->ident.loc & LOCK_OFFSET_ANY,
		.kinds	= lock_kinds(lock->flags),
	};

	for (unsigned int i = 0; i < LOCK_NAME_FRAMES; i++)
		evidence.functions[i] = frame(names, lock, i);

	if (lock_cache__is_called(cache, LOCK_PTL_CACHE) && cache->users == 1 && !evidence.offset) {
		scnprintf(name, LOCK_FIELD_LEN, "%s.ptl",
			 kbtf_type__name(lock_kernel__page_type(names->kernel)));
		return false;
	}
	return lock_infer__name(names->kernel->types, &evidence, name) > LOCK_CLUE_CACHE;
}

static void answer_slab(struct lock_names *names, const struct lock_name_query *lock, u64 loc,
			struct answer *answer)
{
	struct lock_kernel *kernel = names->kernel;
	const struct lock_cache *cache = lock_caches__find(&kernel->caches, loc);
	const struct lock_rule_entry *known = lock_rules__find(&names->rules, loc);
	u32 offset = loc & LOCK_OFFSET_ANY, kinds = lock_kinds(lock->flags);
	char expected[LOCK_FIELD_LEN] = "";

	if (!cache) {
		lock_caches__scan(&kernel->caches, kernel->kmem, kernel->types, kernel->some_cache);
		cache = lock_caches__find(&kernel->caches, loc);
		if (!cache)
			return;
	}
	answer->cache = cache;
	scnprintf(answer->symbol, sizeof(answer->symbol), "&%s", cache->names[0]);
	scnprintf(answer->name, sizeof(answer->name), "%s", answer->symbol);
	if (offset == LOCK_OFFSET_ANY)
		return;
	scnprintf(answer->name, sizeof(answer->name), "&%s+0x%x", cache->names[0], offset);

	if (known && known->type.t)
		name_member(kernel, known->type, offset, kinds, expected);
	if ((lock->ident.loc & LOCK_LOC_CONFIRMED) && *expected) {
		scnprintf(answer->name, sizeof(answer->name), "%s", expected);
		answer->inferred = known->rule.expected.nr;
	} else if (lock_cache__is_certain(cache)) {
		name_member(kernel, cache->types[0], offset, kinds, answer->name);
	} else {
		answer->inferred = infer(names, lock, cache, answer->name);
	}

	/* BPF took the object on the assumption that the lock is the expected one. */
	if (known && !strcmp(answer->name, expected))
		answer->object_kind = known->rule.object_kind;
}

static void answer_region(struct lock_kernel *kernel, u64 loc, u32 kinds, struct answer *answer)
{
	enum lock_area area = lock_loc__area(loc);
	const struct lock_variable *variable;
	struct lock_field field;
	u32 offset;

	variable = lock_regions__variable(&kernel->regions, area, loc);
	if (!variable)
		return;

	offset = (u32)loc - variable->offset;
	if (area == LOCK_AREA_PERCPU)
		scnprintf(answer->symbol, sizeof(answer->symbol), "%s", variable->name);
	if (!lock_members__at(kernel->types, variable->type, offset, kinds, variable->name,
			      &field)) {
		scnprintf(answer->name, sizeof(answer->name), "%s+0x%x", variable->name, offset);
		return;
	}

	scnprintf(answer->name, sizeof(answer->name), "%s", field.name);
	if (field.depth > 1 && !strcmp(kbtf_type__name(field.path[1].type), "zone"))
		answer->zone = field.path[1].offset;
}

/* What has called for a spinlock may be locking code itself, as wait_for_completion() is. */
static const char *spinlock_taker(struct lock_names *names, const struct lock_name_query *lock)
{
	for (unsigned int i = lock->nr_frames ? lock->nr_locking : 0; i; i--) {
		const char *function = ksyms__function(names->ksyms, *(lock->stack - i) - 1);

		if (!function || !strstr(function, "spin_lock"))
			return function;
	}
	return NULL;
}

static void answer_heap(struct lock_names *names, const struct lock_name_query *lock,
			struct answer *answer)
{
	const char *taker = spinlock_taker(names, lock), *function = frame(names, lock, 0);
	const struct lock_caller *caller = NULL;
	u32 kinds = lock_kinds(lock->flags);

	if (names->kernel->no_slab)
		return;

	if (taker)
		caller = lock_statics__heap_caller(names->kernel, taker, kinds);
	if (!caller && function)
		caller = lock_statics__heap_caller(names->kernel, function, kinds);
	if (caller)
		scnprintf(answer->name, sizeof(answer->name), "%s", caller->lock);
	answer->inferred = caller;
}

static void compute_answer(struct lock_names *names, const struct lock_name_query *lock,
			   struct answer *answer)
{
	u64 loc = lock->ident.loc & ~LOCK_LOC_FLAGS;
	struct lock_kernel *kernel = names->kernel;
	u32 kinds = lock_kinds(lock->flags);
	const char *alias;

	*answer = (struct answer){ .name = LOCK_UNNAMED, .zone = -1 };

	switch (lock_loc__area(loc)) {
	case LOCK_AREA_SLAB:
		answer_slab(names, lock, loc, answer);
		break;
	case LOCK_AREA_PERCPU:
	case LOCK_AREA_NODE:
		answer_region(kernel, loc, kinds, answer);
		break;
	case LOCK_AREA_PAGE:
		name_member(kernel, lock_kernel__page_type(kernel), loc, kinds, answer->name);
		break;
	case LOCK_AREA_OWN:
		scnprintf(answer->name, sizeof(answer->name), "%s",
			  lock_own[(u32)loc % LOCK_NAME_OWN].name);
		answer->object_kind = LOCK_OBJECT_TASK;
		break;
	case LOCK_AREA_HEAP:
		answer_heap(names, lock, answer);
		break;
	case LOCK_AREA_ADDRESS:
	case LOCK_AREA_STATIC:
	default:
		break;
	}

	alias = lock_alias__of(answer->name);
	if (alias)
		scnprintf(answer->symbol, sizeof(answer->symbol), "%s", alias);
}

/* @spare is used if there is no memory to keep the answer. */
static const struct answer *find_answer(struct lock_names *names,
					const struct lock_name_query *lock,
					struct answer *spare)
{
	u64 key = profile_mix(profile_mix(0, lock->ident.loc), lock_kinds(lock->flags));
	struct hashmap *answers = &names->kernel->answers;
	struct answer *answer;

	for (unsigned int i = 0; i < lock->nr_frames && i < LOCK_NAME_FRAMES; i++)
		key = profile_mix(key, lock->stack[i]);
	for (unsigned int i = 1; lock->nr_frames && i <= lock->nr_locking; i++)
		key = profile_mix(key, *(lock->stack - i));
	if (hashmap__find(answers, key, &answer))
		return answer;

	compute_answer(names, lock, spare);
	answer = memdup(spare, sizeof(*spare));
	if (answer && hashmap__add(answers, key, answer))
		free(answer);
	return spare;
}

static void name_node(struct lock_kernel *kernel, u32 node, long zone, char *buf, size_t size)
{
	char name[32] = "";

	for (size_t i = 0; zone >= 0 && i < kernel->regions.nr; i++) {
		const struct lock_name_region *region = &kernel->regions.all[i];

		if (region->area == LOCK_AREA_NODE && region->index == node &&
		    !lock_kmem__string(kernel->kmem,
				       lock_kmem__get(kernel->kmem, kernel->types,
						      region->start + zone, "zone", "name"),
				       name, sizeof(name)))
			name[0] = '\0';
	}
	scnprintf(buf, size, "node %u%s%s", node, *name ? " " : "", name);
}

static void name_object(struct lock_kernel *kernel, const struct lock_ident *ident,
			const struct answer *answer, char *buf, size_t size)
{
	enum lock_area area = lock_loc__area(ident->loc);
	const char *text;
	size_t len;

	if (area == LOCK_AREA_PERCPU) {
		scnprintf(buf, size, "cpu %u", (u32)ident->object - 1);
		return;
	}
	if (area == LOCK_AREA_NODE || answer->object_kind == LOCK_OBJECT_NODE_ID) {
		name_node(kernel, ident->object - 1, answer->zone, buf, size);
		return;
	}
	if (!answer->object_kind)
		return;

	text = profile_bpf__interned(kernel->bpf, ident->object, &len);
	if (answer->object_kind == LOCK_OBJECT_SOCKET)
		lock_socket__name(text, text ? len : 0, buf, size);
	else if (!text)
		scnprintf(buf, size, "%s", "(other)");
	else if (answer->object_kind == LOCK_OBJECT_TASK && (int)ident->object > 0)
		scnprintf(buf, size, "%.*s (%d)", (int)len, text, (int)ident->object);
	else
		scnprintf(buf, size, "%.*s", (int)len, text);
}

static bool is_selected(const struct lock_filter *filter, const struct lock_cache *cache,
			u64 loc, const char *name)
{
	for (size_t i = 0; i < filter->nr_words; i++) {
		const struct lock_word *word = &filter->words[i];

		if (word->kind == LOCK_WORD_NAME && lock_name__matches(name, word->name))
			return true;
		if (word->kind == LOCK_WORD_CACHE && cache &&
		    lock_cache__is_called(cache, word->name) &&
		    (!word->has_offset || word->value == (loc & LOCK_OFFSET_ANY)))
			return true;
	}
	return false;
}

/* Say so if a lock that -L does not select is not known to be another one. */
static void note_left_out(struct lock_names *names, u64 loc, const char *name)
{
	struct lock_kernel *kernel = names->kernel;

	if (*name == '&' && lock_rules__find(&names->rules, loc & ~LOCK_LOC_FLAGS))
		scnprintf(kernel->left_out, sizeof(kernel->left_out), "%s", name);
	else if (lock_loc__area(loc) == LOCK_AREA_STATIC && !strcmp(name, LOCK_UNNAMED) &&
		 lock_statics__filter_pending(names))
		scnprintf(kernel->left_out, sizeof(kernel->left_out), "%#" PRIx64,
			  lock_statics__address(kernel, loc));
}

/* The address that all waits of a row are for, or 0. */
static u64 address_of(struct lock_kernel *kernel, const struct lock_name_query *lock)
{
	return lock_loc__area(lock->ident.loc) == LOCK_AREA_STATIC ?
	       lock_statics__address(kernel, lock->ident.loc) : lock->addr;
}

/*
 * The object of a lock without a name is a function that takes it.  Where the address is
 * known, that is the same function in all rows, so that one lock stays one row.
 */
static void name_taker(struct lock_names *names, const struct lock_name_query *lock, char *buf,
		       size_t size)
{
	long ip = lock->nr_frames ? lock->stack[0] : 0;
	const char *function;

	hashmap__find(&names->kernel->takers, address_of(names->kernel, lock), &ip);
	function = ip ? ksyms__function(names->ksyms, ip - 1) : NULL;
	if (function)
		scnprintf(buf, size, "taken by %.*s", (int)strcspn(function, "."), function);
}

/* Rows with the same key wait for the same lock of the same slab object. */
static long instance_key(const struct lock_name_query *lock)
{
	return profile_mix(profile_mix(lock_kinds(lock->flags), lock->ident.loc & ~LOCK_LOC_FLAGS),
			   lock->addr);
}

/* Remember the name that @lock's row gives its instance; "" once two rows disagree. */
static void learn_instance(struct lock_names *names, const struct lock_name_query *lock)
{
	struct answer spare, *seen;
	const struct answer *answer = find_answer(names, lock, &spare);

	if (*answer->name == '&' || !answer->cache || lock_cache__is_certain(answer->cache))
		return;

	seen = idmap__findnew(&names->kernel->seen, instance_key(lock), sizeof(*seen));
	if (seen && !seen->inferred)
		scnprintf(seen->name, sizeof(seen->name), "%s", answer->name);
	else if (seen && strcmp(seen->name, answer->name))
		seen->name[0] = '\0';
	if (seen)
		seen->inferred = true;
}

void lock_names__learn(struct lock_names *names, const struct lock_name_query *lock)
{
	enum lock_area area = lock_loc__area(lock->ident.loc);
	struct lock_kernel *kernel = names->kernel;
	u64 addr;

	lock_names__follow_modules(names);
	if (!kernel)
		return;

	addr = address_of(kernel, lock);
	/* The first row of a new interval: allocated objects may have been freed since. */
	if (kernel->resolving)
		lock_kernel__forget_instances(kernel);

	if (area == LOCK_AREA_STATIC)
		lock_statics__learn(names, lock, frame(names, lock, 0));
	if (area == LOCK_AREA_SLAB && addr)
		learn_instance(names, lock);
	else if (addr && lock->nr_frames && names->opts.object)
		hashmap__add(&kernel->takers, addr, lock->stack[0]);
}

bool lock_resolve__row(struct lock_names *names, const struct lock_name_query *lock,
		       struct lock_name *name)
{
	struct lock_kernel *kernel = names->kernel;
	const struct lock_cache *cache = NULL;
	u64 loc = lock->ident.loc;

	kernel->resolving = true;
	if (lock_loc__area(loc) == LOCK_AREA_STATIC) {
		lock_statics__name(names, lock, frame(names, lock, 0), name);
	} else if (loc) {
		struct answer spare;
		const struct answer *answer = find_answer(names, lock, &spare), *named = answer;
		struct answer *seen;

		if (*answer->name == '&' &&
		    hashmap__find(&kernel->seen, instance_key(lock), &seen) && *seen->name)
			named = seen;

		cache = answer->cache;
		name->inferred = named->inferred;
		scnprintf(name->symbol, sizeof(name->symbol), "%s", answer->symbol);
		scnprintf(name->name, sizeof(name->name), "%s", named->name);
		if (lock->ident.object)
			name_object(kernel, &lock->ident, answer, name->object, LOCK_NAME_LEN);
	}

	if ((loc & LOCK_LOC_UNSURE) && !is_selected(&names->filter, cache, loc, name->name)) {
		note_left_out(names, loc, name->name);
		return false;
	}

	if (strcmp(name->name, LOCK_UNNAMED) && strcmp(name->name, LOCK_COMPLETION))
		return true;

	if (lock_loc__area(loc) == LOCK_AREA_STATIC && !names->globals.complete)
		kernel->unnamed_global = true;
	if (names->opts.object && !*name->object)
		name_taker(names, lock, name->object, LOCK_NAME_LEN);
	return true;
}
