/* SPDX-License-Identifier: GPL-2.0 */
/* From a source's lock_key, all numbers, to a row of the profile, all names. */
#ifndef PERF_UTIL_LOCK_ROWS_H
#define PERF_UTIL_LOCK_ROWS_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>
#include "util/bpf_skel/lock_data.h"
#include "util/bpf_skel/profile/maps.h"
#include "util/profile/profile.h"

struct ksyms;
struct lock_name;
struct lock_names;
struct lock_opts;
struct lock_name_query;
struct strlist;

/* Each source embeds this.  The callbacks look up the ids in its keys. */
struct lock_rows {
	const struct lock_opts	*opts;
	struct ksyms		*ksyms;
	struct lock_names	*names;
	struct strlist		*unmatched;	/* words of -L for no kernel lock and no row yet */

	unsigned int (*stack)(struct lock_rows *rows, u64 id, const u64 **ips);
	const struct profile_stack *(*ustack)(struct lock_rows *rows, struct profile *profile,
					      s32 pid, u64 id);
	const void *(*interned)(struct lock_rows *rows, u64 id, size_t *size);
	/* Optional: give a futex its symbol. */
	void (*futex)(struct lock_rows *rows, const struct lock_key *key, struct lock_name *name);
	void (*cgroup)(struct lock_rows *rows, u64 id, char *buf, size_t size);
	void (*work)(struct lock_rows *rows, u64 word, char *buf, size_t size);
};

/* Set up ksyms and names.  @ksyms stays the caller's. */
int lock_rows__init(struct lock_rows *rows, const struct lock_opts *opts, struct ksyms *ksyms);
void lock_rows__exit(struct lock_rows *rows);

/* Fill in @lock.  Returns whether -S selects the stack of @key. */
bool lock_rows__query(struct lock_rows *rows, const struct lock_key *key,
		      struct lock_name_query *lock);

/* lock_names__learn() and lock_names__resolve(), without the stack under --stack-skip */
void lock_rows__learn(struct lock_rows *rows, const struct lock_key *key);
bool lock_rows__resolve(struct lock_rows *rows, struct lock_name_query lock,
			struct lock_name *name);

/*
 * blocked/rows.c: lock_rows__resolve() for a blocked wait, which also applies -Y and -L.  It
 * takes the frames that only wait off @lock, and sets its flags to the type that the stack shows.
 */
bool lock_rows__resolve_blocked(struct lock_rows *rows, const struct lock_key *key,
				struct lock_name_query *lock, struct lock_name *name);
/*
 * A blocked wait may have no stack by design, and an owner that is no task: say so in
 * @values.  Returns false if out of memory.
 */
bool lock_rows__name_blocked(struct lock_rows *rows, struct profile *table, u32 keys,
			     const struct lock_key *key, union profile_value *values);

/* NULL if the owner is unknown or no task, or if no key asks for its process or cgroup. */
const struct lock_process *lock_rows__owner_process(struct lock_rows *rows,
						    const struct lock_key *key);

/* Store the tables that a row with @key_flags belongs in, and their keys.  Returns how many. */
unsigned int lock_rows__tables(struct lock_rows *rows, struct profile *profile, u8 key_flags,
			       struct profile *tables[2], u32 keys[2]);

enum { LOCK_ROW_NAMED = 1, LOCK_ROW_INFERRED };

/*
 * Fill in the LOCK_NR_MEMBERS @values of @key for a table with @keys.  Returns LOCK_ROW_*,
 * 0 if a filter that only user space can apply rejects the row, or -ENOMEM.
 */
int lock_rows__name(struct lock_rows *rows, struct profile *table, u32 keys,
		    const struct lock_key *key, union profile_value *values);

/* Fill in the parts of @stat from a source's, indexed by enum lock_part. */
void lock_stat__set_parts(struct profile_stat *stat, const u64 *part_ns);

/* Tell @profile of @count waits that could not be timed. */
int lock_rows__lose(struct profile *profile, enum lock_lost reason, u64 count);

/* Tell @profile what the rows measure, and what is wrong with their names. */
int lock_rows__annotate(struct lock_rows *rows, struct profile *profile);

#endif /* PERF_UTIL_LOCK_ROWS_H */
