/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's global variables, from kallsyms, a debug file or the table of exports. */
#ifndef PERF_UTIL_LOCK_NAMES_GLOBALS_H
#define PERF_UTIL_LOCK_NAMES_GLOBALS_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

/* Every kernel has this variable, so a table of symbols without it lists none. */
#define LOCK_SOME_VARIABLE	"tasklist_lock"

struct ksyms;

struct lock_global {
	u64	addr;
	u64	size;		/* 1 if it is not known */
	char	*name;
	u32	lock_offset;	/* of the spinlock in a seqlock; else 0 */
	bool	inferred;	/* the code of only one function gives its address */
};

struct lock_globals {
	struct lock_global	*all;		/* by address, after lock_globals__sort() */
	size_t			nr;
	bool			complete;	/* the symbols cover all variables */
};

/* Take the variables among @ksyms.  If it has none and @on_host, look for a debug file. */
int lock_globals__load(struct lock_globals *globals, struct ksyms *ksyms, bool on_host);
int lock_globals__add(struct lock_globals *globals, const char *name, u64 addr, u64 size);
void lock_globals__sort(struct lock_globals *globals);
void lock_globals__exit(struct lock_globals *globals);

/* The first variable called @name, or NULL. */
struct lock_global *lock_globals__named(const struct lock_globals *globals, const char *name);
/* The variable around @addr, or NULL. */
const struct lock_global *lock_globals__find(const struct lock_globals *globals, u64 addr);

#endif /* PERF_UTIL_LOCK_NAMES_GLOBALS_H */
