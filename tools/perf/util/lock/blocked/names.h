/* SPDX-License-Identifier: GPL-2.0 */
/* The names of a blocked wait's lock, object and owner. */
#ifndef PERF_UTIL_LOCK_BLOCKED_NAMES_H
#define PERF_UTIL_LOCK_BLOCKED_NAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

struct lock_key;
struct lock_name;

/* What a key's ident.object is, by the table in bpf_skel/lock/blocked/key.h */
enum lock_blocked_object {
	LOCK_BLOCKED_NO_OBJECT,
	LOCK_BLOCKED_INTERNED,
	LOCK_BLOCKED_CGROUP,
	LOCK_BLOCKED_QUEUE,		/* util/lock/names can name the wait queue */
};

/* @type is the row's, which its stack may have made another than that of @key. */
enum lock_blocked_object lock_blocked__object(const struct lock_key *key, u32 type);

/*
 * Fill in @name.  @data is what is interned as the object, or the cgroup's path; NULL if
 * that is missing.  For LOCK_BLOCKED_QUEUE, @name comes with the names of its spinlock.
 */
void lock_blocked__name(const struct lock_key *key, u32 type, const void *data, size_t size,
			struct lock_name *name);

/* Does one of @locks, the words of -L, select the wait? */
bool lock_blocked__selected(const char *locks, const struct lock_key *key,
			    const struct lock_name *name);

/* If the owner in @key is no task, the prefix of its name, and in *@work its value. */
const char *lock_blocked__owner_work(const struct lock_key *key, u64 *work);

#endif /* PERF_UTIL_LOCK_BLOCKED_NAMES_H */
