// SPDX-License-Identifier: GPL-2.0
/* From a lock to its names, and from the names given to -L and -J to locks. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include "util/debug.h"
#include "util/lock/names/names.h"
#include "util/lock/names/state.h"
#include "util/profile/idmap.h"
#include "util/profile/parse.h"
#include "util/profile/source/ksyms.h"

static int no_such_lock(struct lock_names *names, const struct lock_word *word)
{
	struct profile_near near = { .word = word->text };
	const struct lock_globals *globals;
	const char *problem;

	if (!names->opts.bpf && (word->kind == LOCK_WORD_CACHE || lock_alias__of(word->name))) {
		pr_err("'%s' can be told from other locks only while it exists, and perf.data has just addresses: trace with -b, or give an address or a global's symbol.\n",
		       word->text);
		return -EINVAL;
	}

	if (names->kernel)
		lock_select__offer(names, word, &near);
	if (word->kind == LOCK_WORD_CACHE) {
		pr_err("There is no slab cache '%s'.%s\n", word->text, profile_near__hint(&near));
		return -EINVAL;
	}

	globals = lock_names__globals(names);
	for (size_t i = 0; i < globals->nr; i++)
		profile_near__offer(&near, globals->all[i].name);
	pr_err("There is no lock '%s'.%s\n", word->text, profile_near__hint(&near));
	if (names->opts.bpf && names->opts.filter && !names->opts.unknown)
		pr_err("If it is a program's variable, add -Y futex.\n");

	problem = ksyms__problem(names->ksyms);
	if (strchr(word->name, '.')) {
		if (!names->opts.bpf)
			pr_err("STRUCT.MEMBER needs -b: perf.data has just addresses.\n");
	} else if (problem) {
		pr_err("Note that %s.\n", problem);
	} else if (!globals->complete) {
		pr_err("The kernel's symbols list no variables (CONFIG_KALLSYMS_ALL is off): give its debug file with --vmlinux, or the address that -l shows.\n");
	}
	return -EINVAL;
}

/* Add the addresses that @word stands for to @filter; returns more than 0 if there are any. */
static int add_addresses(struct lock_names *names, const struct lock_word *word,
			 struct lock_filter *filter)
{
	int found = 0;

	if (word->kind == LOCK_WORD_ADDRESS)
		return lock_filter__add_span(filter, word->value, 1) ?: 1;
	if (word->kind == LOCK_WORD_CACHE)
		return 0;

	if (names->kernel)
		found = lock_select__addresses(names, word, filter);
	return found ?: lock_filter__add_globals(filter, lock_names__globals(names), word);
}

static int add_word(struct lock_names *names, const char *text)
{
	struct lock_word word;
	int found = lock_word__parse(&word, text);

	if (!found && word.kind != LOCK_WORD_ADDRESS)
		found = lock_kernel__open(names);
	if (!found && word.kind != LOCK_WORD_ADDRESS && names->kernel)
		found = lock_select__word(names, &word, false);
	if (!found)
		found = add_addresses(names, &word, &names->filter);
	if (!found && names->kernel && !lock_names__globals(names)->complete)
		found = lock_select__word(names, &word, true);

	if (!found && names->opts.unknown && word.kind == LOCK_WORD_NAME)
		return profile_parse__collect(text, names->opts.unknown);

	if (found == -ENOMEM)
		pr_err("Out of memory.\n");
	return found > 0 ? 0 : found ?: no_such_lock(names, &word);
}

/* Blanks separate locks as commas do. */
static int add_words(const char *text, void *names)
{
	char *copy = strdup(text), *rest;
	int err = copy ? 0 : -ENOMEM;

	for (char *word = copy ? strtok_r(copy, " \t", &rest) : NULL; word && !err;
	     word = strtok_r(NULL, " \t", &rest))
		err = add_word(names, word);
	free(copy);
	return err;
}

struct lock_names *lock_names__new(const struct lock_names_opts *opts, struct ksyms *ksyms)
{
	struct lock_names *names = zalloc(sizeof(*names));
	int err = 0;

	if (!names) {
		pr_err("Out of memory.\n");
		return NULL;
	}
	names->opts = *opts;
	names->ksyms = ksyms;
	idmap__init(&names->rules);

	if (opts->filter)
		err = profile_parse__list("-L", opts->filter, add_words, names);
	if (!err && (opts->symbol || opts->name || opts->object))
		err = lock_kernel__open(names);
	if (err) {
		lock_names__delete(names);
		return NULL;
	}
	return names;
}

void lock_names__delete(struct lock_names *names)
{
	if (!names)
		return;
	lock_kernel__delete(names->kernel);
	lock_filter__exit(&names->filter);
	lock_globals__exit(&names->globals);
	idmap__purge(&names->rules);
	free(names->table);
	free(names);
}

const char *lock_names__note(struct lock_names *names)
{
	static const char * const notes[] = {
		"perf.data has just the addresses of locks, so only global ones have names: mmap_lock, siglock, rq_lock, zone_lock, &cache, struct.member and objects need -b",
		"perf.data has just the addresses of locks, and these symbols list no variables: --vmlinux names the global locks, and -b also gives mmap_lock, siglock, rq_lock, zone_lock, &cache, struct.member and objects",
	};
	bool shown = names->opts.symbol || names->opts.name || names->opts.object;

	if (names->kernel)
		return lock_kernel__note(names->kernel, shown);
	if (!shown)
		return NULL;
	return notes[names->globals_loaded && !names->globals.complete];
}

int lock_names__selects(struct lock_names *names, u64 addr)
{
	return !names->opts.filter || lock_filter__covers(&names->filter, addr);
}

int lock_names__addresses(struct lock_names *names, const char *text, u64 **addrs)
{
	struct lock_filter found = {};
	struct lock_word word;
	int ret = lock_word__parse(&word, text);

	if (!ret && word.kind != LOCK_WORD_ADDRESS)
		ret = lock_kernel__open(names);
	if (!ret)
		ret = add_addresses(names, &word, &found);

	if (!ret && (word.kind == LOCK_WORD_CACHE || strchr(word.name, '.'))) {
		pr_err("'%s' has no fixed address: give an address, a global lock, rq_lock or zone_lock.\n",
		       text);
		ret = -EINVAL;
	} else if (!ret) {
		ret = no_such_lock(names, &word);
	}

	if (ret > 0) {
		*addrs = calloc(found.nr_spans, sizeof(**addrs));
		ret = *addrs ? (int)found.nr_spans : -ENOMEM;
	}
	for (int i = 0; i < ret; i++)
		(*addrs)[i] = found.spans[i].start;
	lock_filter__exit(&found);
	return ret;
}

void lock_names__follow_modules(struct lock_names *names)
{
	if (names->generation == ksyms__generation(names->ksyms))
		return;

	names->generation = ksyms__generation(names->ksyms);
	lock_globals__exit(&names->globals);
	names->globals_loaded = false;
	if (names->kernel && lock_kernel__refresh(names->kernel, names->ksyms))
		pr_warning("Cannot read the modules' types again: their locks' names may be stale.\n");
}

bool lock_names__resolve(struct lock_names *names, const struct lock_name_query *lock,
			 struct lock_name *name)
{
	name->symbol[0] = '\0';
	name->object[0] = '\0';
	name->inferred = false;
	scnprintf(name->name, sizeof(name->name), "%s", LOCK_UNNAMED);

	lock_names__follow_modules(names);
	if (names->kernel)
		return lock_resolve__row(names, lock, name);
	if (lock->addr && (names->opts.symbol || names->opts.name))
		lock_names__name_global(names, lock->addr, lock_kinds(lock->flags), name);
	return true;
}
