/* SPDX-License-Identifier: GPL-2.0 */
/* The arguments of -L: parsing each, and the ranges of addresses that they select. */
#ifndef PERF_UTIL_LOCK_NAMES_FILTER_H
#define PERF_UTIL_LOCK_NAMES_FILTER_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

struct lock_globals;

enum lock_word_kind {
	LOCK_WORD_ADDRESS,	/* "0XFFFF8880...", "ffff8880..." */
	LOCK_WORD_CACHE,	/* "&filp", "&kmalloc-64+0x18" */
	LOCK_WORD_NAME,		/* "inode.i_rwsem", "tasklist_lock", "rcu_state+0x40" */
};

struct lock_word {
	enum lock_word_kind	kind;
	const char		*text;		/* as it was typed */
	char			name[128];	/* without '&' and offset; mmap_lock spelt out */
	bool			has_offset;
	u64			value;		/* the address or the offset */
};

/* The short names that perf lock contention has for some locks, such as "rq_lock". */
struct lock_alias {
	const char	*alias;
	const char	*name;
};

extern const struct lock_alias lock_aliases[];

/* "rq_lock" for "rq.__lock"; NULL for most. */
const char *lock_alias__of(const char *name);

/* Says why and returns -EINVAL if @text can be no lock. */
int lock_word__parse(struct lock_word *word, const char *text);
/* Does @word ("sock.sk_receive_queue", or with ".lock") stand for the lock called @name? */
bool lock_name__matches(const char *name, const char *word);

struct lock_span {
	u64	start;
	u64	size;
};

/* With PREEMPT_RT, an rwlock or rwsem is also waited for at its rtmutex. */
#define LOCK_RT_MUTEX_OFFSET	8

struct lock_filter {
	bool			rt;
	struct lock_span	*spans;
	size_t			nr_spans;
	/* The arguments that BPF cannot decide alone; user space compares names with them. */
	struct lock_word	*words;
	size_t			nr_words;
};

void lock_filter__exit(struct lock_filter *filter);
int lock_filter__add_span(struct lock_filter *filter, u64 start, u64 size);
int lock_filter__add_word(struct lock_filter *filter, const struct lock_word *word);
/* Add each variable that @word names; returns how many. */
int lock_filter__add_globals(struct lock_filter *filter, const struct lock_globals *globals,
			     const struct lock_word *word);
/* kallsyms gives no types, so guess from its name whether a variable is itself a lock. */
bool lock_filter__is_called_a_lock(const char *name);
bool lock_filter__covers(const struct lock_filter *filter, u64 addr);

#endif /* PERF_UTIL_LOCK_NAMES_FILTER_H */
