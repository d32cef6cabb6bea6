// SPDX-License-Identifier: GPL-2.0
/* From a cache or a struct's member in -L to the locations that BPF lets through. */
#include <stdio.h>
#include <string.h>
#include <bpf/btf.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/lock/names/callers.h"
#include "util/lock/names/kernel.h"
#include "util/lock/names/kmem.h"
#include "util/lock/names/members.h"
#include "util/profile/parse.h"

#define MAX_SAME_NAME	8

struct selection {
	struct lock_names		*names;
	struct lock_kernel		*kernel;
	struct hashmap			*rules;
	const struct lock_word		*word;
	int				found;
	/* What is being searched, and what to do with each lock of that name. */
	struct kbtf_type		type;
	const struct lock_variable	*variable;
	const char			*global;
	bool				whole_path;	/* match only the path from @global */
	struct lock_filter		*filter;
	int (*action)(struct selection *s, const struct lock_field *field);
};

/* Let waits at @loc through.  If not @sure, user space filters them again by their name. */
static int select_loc(struct selection *s, u64 loc, u32 kinds, bool sure)
{
	struct lock_rule_entry *known = lock_rules__get(s->rules, loc);

	if (!known)
		return -ENOMEM;
	if (sure)
		known->rule.selected |= kinds;
	else
		known->rule.maybe |= kinds;
	s->found++;
	return 0;
}

static int on_field(const struct lock_field *field, void *arg)
{
	struct selection *s = arg;
	const char *word = s->word->name;

	if (lock_name__matches(field->name, word) ||
	    (!s->whole_path &&
	     lock_field__has_path(field, s->variable ? s->variable->name : NULL, word)) ||
	    (s->variable && s->variable->area == LOCK_AREA_PERCPU && !field->inner &&
	     !strcmp(s->variable->name, word)))
		return s->action(s, field);
	return 0;
}

static int search_type(struct selection *s, struct kbtf_type type, u32 size, const char *variable)
{
	struct lock_search search = {
		.end		= size,
		.kinds		= LOCK_KIND_ALL,
		.variable	= variable,
		.fn		= on_field,
		.arg		= s,
	};

	s->type = type;
	return lock_members__search(s->kernel->types, type, &search);
}

/* Rows are filtered by their name, so a word that is another path needs that name beside it. */
static int add_name(struct selection *s, const char *name)
{
	struct lock_word word = { .kind = LOCK_WORD_NAME };

	for (size_t i = 0; i < s->filter->nr_words; i++) {
		if (s->filter->words[i].kind == LOCK_WORD_NAME &&
		    !strcmp(s->filter->words[i].name, name))
			return 0;
	}
	scnprintf(word.name, sizeof(word.name), "%s", name);
	return lock_filter__add_word(s->filter, &word);
}

static int select_in_caches(struct selection *s, const struct lock_field *field)
{
	struct lock_caches *caches = &s->kernel->caches;
	int err = lock_name__matches(field->name, s->word->name) ? 0 : add_name(s, field->name);

	for (size_t i = 0; !err && i < caches->nr; i++) {
		const struct lock_cache *cache = caches->all[i];

		if (field->offset < cache->object_size && lock_cache__may_hold(cache, s->type))
			err = select_loc(s, cache->loc | field->offset, field->kinds,
					 lock_cache__is_certain(cache));
	}
	return err;
}

static int search_caches(struct selection *s)
{
	struct lock_kernel *kernel = s->kernel;
	u32 largest = 0;
	int err = 0;

	for (size_t i = 0; i < kernel->caches.nr; i++)
		largest = max(largest, kernel->caches.all[i]->object_size);
	largest = min_t(u32, largest, LOCK_OFFSET_ANY);

	s->action = select_in_caches;
	for (size_t i = 0; !err && i < kernel->types->nr_structs; i++) {
		struct kbtf_type type = kernel->types->structs[i];

		if (!lock_members__is_part(type))
			err = search_type(s, type, largest, NULL);
	}
	return err;
}

static int select_in_region(struct selection *s, const struct lock_field *field)
{
	return select_loc(s, lock_loc(s->variable->area, s->variable->offset + field->offset),
			  field->kinds, true);
}

static int add_region_addresses(struct selection *s, const struct lock_field *field)
{
	const struct lock_regions *regions = &s->kernel->regions;
	u32 offset = s->variable->offset + field->offset;

	for (size_t i = 0; i < regions->nr; i++) {
		if (regions->all[i].area != s->variable->area)
			continue;
		if (lock_filter__add_span(s->filter, regions->all[i].start + offset, 1))
			return -ENOMEM;
		s->found++;
	}
	return 0;
}

static int search_regions(struct selection *s)
{
	const struct lock_regions *regions = &s->kernel->regions;
	int err = 0;

	for (size_t i = 0; !err && i < regions->nr_variables; i++) {
		s->variable = &regions->variables[i];
		err = search_type(s, s->variable->type, s->variable->size, s->variable->name);
	}
	s->variable = NULL;
	return err;
}

static int select_in_page(struct selection *s, const struct lock_field *field)
{
	return select_loc(s, lock_loc(LOCK_AREA_PAGE, field->offset), field->kinds, true);
}

static int search_pages(struct selection *s)
{
	struct lock_kernel *kernel = s->kernel;
	struct kbtf_type type = lock_kernel__page_type(kernel);
	char name[LOCK_FIELD_LEN];
	int err;

	s->action = select_in_page;
	err = search_type(s, type, type.t->size, NULL);

	scnprintf(name, sizeof(name), "%s.ptl", kbtf_type__name(type));
	for (size_t i = 0; !err && !strcmp(name, s->word->name) && i < kernel->caches.nr; i++) {
		if (lock_cache__is_called(kernel->caches.all[i], LOCK_PTL_CACHE))
			err = select_loc(s, kernel->caches.all[i]->loc, LOCK_KIND_ALL, false);
	}
	return err;
}

static int add_global_address(struct selection *s, const struct lock_field *field)
{
	const struct lock_global *global = NULL;
	u64 addr = s->kernel->kmem->symbol(s->kernel->kmem, s->global);

	if (!addr)
		global = lock_globals__named(lock_names__globals(s->names), s->global);
	if (global)
		addr = global->addr;

	s->found += !!addr;
	return addr ? lock_filter__add_span(s->filter, addr + field->offset, 1) : 0;
}

/*
 * A lock in a global struct matches "rcu_state.node.lock" and, unless @only_whole,
 * "rcu_node.lock".
 */
static int search_globals(struct selection *s, bool only_whole)
{
	struct lock_search search = { .kinds = LOCK_KIND_ALL, .fn = on_field, .arg = s };
	int err = 0;

	s->action = add_global_address;
	for (const struct lock_typed_global *known = lock_typed_globals; known->name; known++) {
		struct kbtf_type type = kbtf__struct(s->kernel->types, known->type);

		s->global = known->name;
		search.variable = known->name;
		search.end = type.t ? type.t->size : 0;
		for (int whole = only_whole; !err && whole <= 1; whole++) {
			search.whole_path = whole;
			s->whole_path = whole;
			err = lock_members__search(s->kernel->types, type, &search);
		}
	}
	s->whole_path = false;
	return err;
}

/* Select a lock that is known only by its callers.  It may lie anywhere in its area. */
static int search_callers(struct selection *s, enum lock_caller_where where)
{
	int err = 0;

	lock_callers__for_each(caller) {
		if (err || !(caller->where & where) || strcmp(caller->lock, s->word->name))
			continue;
		if (where == LOCK_CALLER_GLOBAL || !s->kernel->image.exact)
			err = select_loc(s, lock_loc(LOCK_AREA_STATIC, LOCK_LOC_ANY),
					 caller->kinds, false);
		if (!err && where == LOCK_CALLER_HEAP)
			err = select_loc(s, lock_loc(LOCK_AREA_HEAP, LOCK_LOC_ANY),
					 caller->kinds, false);
	}
	return err;
}

static int stop_at_field(struct selection *s __maybe_unused,
			 const struct lock_field *field __maybe_unused)
{
	return 1;
}

/* The structs that @word may start with. */
static size_t first_structs(struct lock_kernel *kernel, const char *word, struct kbtf_type *found)
{
	char name[LOCK_FIELD_LEN];

	scnprintf(name, sizeof(name), "%.*s", (int)strcspn(word, "."), word);
	return kbtf__structs(kernel->types, name, found, MAX_SAME_NAME);
}

static bool is_member(struct selection *s)
{
	struct kbtf_type found[MAX_SAME_NAME];

	s->action = stop_at_field;
	for (size_t i = first_structs(s->kernel, s->word->name, found); i--; ) {
		if (search_type(s, found[i], found[i].t->size + 1, NULL))
			return true;
	}
	return false;
}

static int no_slab(const struct selection *s)
{
	pr_err("'%s' cannot be told from other locks: %s.\n", s->word->text, s->kernel->no_slab);
	return -EOPNOTSUPP;
}

static int select_member(struct selection *s)
{
	int err = search_globals(s, false);

	if (!err && !s->found)
		err = search_callers(s, LOCK_CALLER_GLOBAL);
	if (!err && !s->kernel->no_slab) {
		err = search_caches(s) ?: search_pages(s) ?: search_callers(s, LOCK_CALLER_HEAP);
		if (err || s->found)
			return err;
		pr_err("'%s' cannot be told from other locks, as its struct is in no slab cache: give the address that -l shows.\n",
		       s->word->text);
		return -EOPNOTSUPP;
	}

	for (int i = 0; !err && i < LOCK_NAME_OWN; i++) {
		if (!strcmp(s->word->name, lock_own[i].name))
			err = select_loc(s, lock_loc(LOCK_AREA_OWN, i), LOCK_KIND_ALL, true);
	}
	return err || s->found ? err : no_slab(s);
}

static int select_cache(struct selection *s)
{
	const struct lock_caches *caches = &s->kernel->caches;
	u64 offset = s->word->has_offset ? s->word->value : LOCK_OFFSET_ANY;
	int err = s->kernel->no_slab ? no_slab(s) : 0;

	for (size_t i = 0; !err && i < caches->nr; i++) {
		const struct lock_cache *cache = caches->all[i];

		if (!lock_cache__is_called(cache, s->word->name))
			continue;
		if (s->word->has_offset &&
		    offset >= min_t(u32, cache->object_size, LOCK_OFFSET_ANY)) {
			pr_err("'%s' is outside the cache's objects, which have %u bytes.\n",
			       s->word->text, cache->object_size);
			return -EINVAL;
		}
		err = select_loc(s, cache->loc | offset, LOCK_KIND_ALL, true);
	}
	return err;
}

int lock_select__word(struct lock_names *names, const struct lock_word *word, bool last_resort)
{
	struct selection s = {
		.names	= names,
		.kernel	= names->kernel,
		.rules	= &names->rules,
		.word	= word,
		.filter	= &names->filter,
	};
	int err = 0;

	if (word->kind == LOCK_WORD_CACHE) {
		err = select_cache(&s);
	} else if (word->has_offset) {
		return 0;
	} else if (last_resort) {
		err = search_callers(&s, LOCK_CALLER_GLOBAL);
	} else {
		s.action = select_in_region;
		err = search_regions(&s);
		if (!err && is_member(&s))
			err = select_member(&s);
	}

	if (!err && s.found)
		err = lock_filter__add_word(&names->filter, word);
	return err ?: s.found;
}

int lock_select__addresses(struct lock_names *names, const struct lock_word *word,
			   struct lock_filter *filter)
{
	struct selection s = {
		.names	= names,
		.kernel	= names->kernel,
		.word	= word,
		.filter	= filter,
		.action	= add_region_addresses,
	};

	if (word->has_offset)
		return 0;
	return search_regions(&s) ?: search_globals(&s, true) ?: s.found;
}

static int offer_field(const struct lock_field *field, void *near)
{
	if (!field->inner)
		profile_near__offer(near, field->name);
	return 0;
}

void lock_select__offer(struct lock_names *names, const struct lock_word *word,
			struct profile_near *near)
{
	struct lock_search search = { .kinds = LOCK_KIND_ALL, .fn = offer_field, .arg = near };
	struct lock_kernel *kernel = names->kernel;
	char name[LOCK_CACHE_NAME_LEN + 1];

	for (size_t i = 0; i < kernel->caches.nr; i++) {
		for (size_t j = 0; j < kernel->caches.all[i]->nr_names; j++) {
			scnprintf(name, sizeof(name), "&%s", kernel->caches.all[i]->names[j]);
			profile_near__offer(near, name);
		}
	}
	if (word->kind == LOCK_WORD_CACHE)
		return;

	for (const struct lock_alias *alias = lock_aliases; alias->name; alias++)
		profile_near__offer(near, alias->alias);
	lock_callers__for_each(caller)
		profile_near__offer(near, caller->lock);

	for (size_t i = 0; i < kernel->types->nr_structs; i++) {
		struct kbtf_type type = kernel->types->structs[i];

		search.end = min(type.t->size, 16384U);
		if (!lock_members__is_part(type))
			lock_members__search(kernel->types, type, &search);
	}
}
