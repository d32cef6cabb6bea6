// SPDX-License-Identifier: GPL-2.0
/* The words of -L, and global variables. */
#include <linux/compiler.h>
#include <linux/kernel.h>
#include "util/lock/names/filter.h"
#include "util/lock/names/globals.h"
#include "lock-names.h"

int test__lock_words(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct {
		const char		*text;
		enum lock_word_kind	kind;
		const char		*name;
		u64			value;
	} good[] = {
		{ "0xffff888012345678",	LOCK_WORD_ADDRESS,	"", 0xffff888012345678 },
		{ "0XFFFF888012345678",	LOCK_WORD_ADDRESS,	"", 0xffff888012345678 },
		{ "ffff888012345678",	LOCK_WORD_ADDRESS,	"", 0xffff888012345678 },
		{ "deface",		LOCK_WORD_NAME,		"deface", 0 },
		{ "tasklist_lock",	LOCK_WORD_NAME,		"tasklist_lock", 0 },
		{ "rcu_state+0x40",	LOCK_WORD_NAME,		"rcu_state", 0x40 },
		{ "inode.i_rwsem",	LOCK_WORD_NAME,		"inode.i_rwsem", 0 },
		{ "MMAP_LOCK",		LOCK_WORD_NAME,		"mm_struct.mmap_lock", 0 },
		{ "rq_lock",		LOCK_WORD_NAME,		"rq.__lock", 0 },
		{ "&task_struct",	LOCK_WORD_CACHE,	"task_struct", 0 },
		{ "&kmalloc-64+24",	LOCK_WORD_CACHE,	"kmalloc-64", 24 },
	};
	static const char * const bad[] = {
		"&", "0x", "0", "0xfffg", "0x1ffff888012345678", "+8", "a+", "a+b", "a+-1", "&a+1x",
	};
	struct lock_word word;
	int failed = 0;

	for (size_t i = 0; i < ARRAY_SIZE(good); i++) {
		CHECK(&failed, !lock_word__parse(&word, good[i].text));
		CHECK(&failed, word.kind == good[i].kind && word.value == good[i].value);
		check_text(&failed, good[i].text, word.name, good[i].name);
	}
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		check_text(&failed, bad[i], lock_word__parse(&word, bad[i]) ? "no" : "yes", "no");
	return failed ? TEST_FAIL : TEST_OK;
}

static const char *name_at(const struct lock_globals *globals, u64 addr)
{
	const struct lock_global *global = lock_globals__find(globals, addr);

	return global ? global->name : "";
}

static int select_word(struct lock_filter *filter, const struct lock_globals *globals,
		       const char *text)
{
	struct lock_word word;

	return lock_word__parse(&word, text) ?: lock_filter__add_globals(filter, globals, &word);
}

int test__lock_globals(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct lock_globals globals = {};
	struct lock_filter filter = {};
	int failed = 0;

	CHECK(&failed, !lock_globals__add(&globals, "table", 0x3000, 0x100));
	CHECK(&failed, !lock_globals__add(&globals, "list_lock", 0x1000, 0x40));
	CHECK(&failed, !lock_globals__add(&globals, "__first", 0x1000, 0x40));
	CHECK(&failed, !lock_globals__add(&globals, "list_lock", 0x2000, 0x40));
	lock_globals__sort(&globals);

	check_text(&failed, "below all", name_at(&globals, 0xfff), "");
	check_text(&failed, "two names", name_at(&globals, 0x1000), "list_lock");
	check_text(&failed, "a gap", name_at(&globals, 0x1040), "");
	check_text(&failed, "the last byte", name_at(&globals, 0x30ff), "table");
	check_text(&failed, "above all", name_at(&globals, 0x3100), "");

	/* Both static variables of that name, but not the spinlocks inside them. */
	CHECK(&failed, select_word(&filter, &globals, "list_lock") == 2);
	CHECK(&failed, lock_filter__covers(&filter, 0x1000));
	CHECK(&failed, lock_filter__covers(&filter, 0x2000));
	CHECK(&failed, !lock_filter__covers(&filter, 0x1004));
	CHECK(&failed, !lock_filter__covers(&filter, 0x1000 + LOCK_RT_MUTEX_OFFSET));
	filter.rt = true;
	CHECK(&failed, select_word(&filter, &globals, "list_lock") == 2);
	CHECK(&failed, lock_filter__covers(&filter, 0x1000 + LOCK_RT_MUTEX_OFFSET));

	CHECK(&failed, select_word(&filter, &globals, "table+0x10") == 1);
	CHECK(&failed, lock_filter__covers(&filter, 0x3010));
	CHECK(&failed, !lock_filter__covers(&filter, 0x3020));
	CHECK(&failed, select_word(&filter, &globals, "table") == 1);
	CHECK(&failed, lock_filter__covers(&filter, 0x3020));
	CHECK(&failed, !lock_filter__covers(&filter, 0x3100));
	CHECK(&failed, select_word(&filter, &globals, "tabl") == 0);

	lock_filter__exit(&filter);
	lock_globals__exit(&globals);
	return failed ? TEST_FAIL : TEST_OK;
}
