/* SPDX-License-Identifier: GPL-2.0 */
/* The symbol tables of mapped files: of the very file that was mapped, or none. */
#ifndef PERF_UTIL_PROFILE_SOURCE_USYMTABS_H
#define PERF_UTIL_PROFILE_SOURCE_USYMTABS_H

#include <stdbool.h>
#include <linux/types.h>
#include "util/hashmap.h"

struct dso;
struct machine;
struct symbol;
struct umap;

struct usymtabs {
	struct hashmap	dsos;		/* by a text that identifies the contents */
	struct hashmap	jits;		/* by pid */
	struct machine	*machine;	/* a recording's; NULL for this host's processes */
	u64		recorded_ns;	/* when that was written, by the wall clock; or 0 */
};

void usymtabs__init(struct usymtabs *symtabs, struct machine *machine, u64 recorded_ns);
void usymtabs__exit(struct usymtabs *symtabs);

/*
 * The symbols of the file of @map, by their offsets in the file; NULL if it
 * cannot be found.  It is also looked for through the process @pid and its
 * parent @ppid.  @map keeps the result.  No descriptor stays open.
 */
struct dso *usymtabs__of_file(struct usymtabs *symtabs, struct umap *map, s32 pid, s32 ppid);
/*
 * The symbol at @addr in the /tmp/perf-PID.map of @pid, or NULL; valid until the next call.
 * If there is none and the file has grown, it is read again, but only once for each @tick.
 */
struct symbol *usymtabs__find_jit(struct usymtabs *symtabs, s32 pid, u64 addr, u64 tick);

/* Free the tables that no mapping refers to, and those of JIT compilers. */
void usymtabs__trim(struct usymtabs *symtabs);

#endif /* PERF_UTIL_PROFILE_SOURCE_USYMTABS_H */
