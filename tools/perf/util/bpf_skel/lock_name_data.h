/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* What BPF finds out about a lock while it is alive, for user space to turn into names. */
#ifndef UTIL_BPF_SKEL_LOCK_NAME_DATA_H
#define UTIL_BPF_SKEL_LOCK_NAME_DATA_H

/* Part of a row's key.  All instances of one lock have the same @place. */
struct lock_ident {
	__u64	place;
	__u64	object;
};

/* What lock_identify() returns. */
#define LOCK_IDENT_UNWANTED	1	/* -L does not select this lock */
#define LOCK_IDENT_NEEDS_STACK	2	/* only the waiter's stack can tell its type */

#endif /* UTIL_BPF_SKEL_LOCK_NAME_DATA_H */
