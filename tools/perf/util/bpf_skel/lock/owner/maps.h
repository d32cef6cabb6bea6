/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* The counters that history.bpf.h shares with util/lock/owner/bpf.c. */
#ifndef UTIL_BPF_SKEL_LOCK_OWNER_MAPS_H
#define UTIL_BPF_SKEL_LOCK_OWNER_MAPS_H

struct lock_owner_state {
	/* Waits whose owner is unknown because of perf's limits; user space resets these. */
	__u64	not_locked;	/* the history lock could not be had */
	__u64	no_history;	/* all histories were in use */
	__u64	saw_spinlock;
	__u64	has_orphans;	/* histories that their last waiter could not free */
	__u64	unused[4];

	/* Open waits for locks that may not name their holder, and since when there are any */
	__u64	nr_unnamed;
	__u64	unnamed_since_ns;
};

#endif /* UTIL_BPF_SKEL_LOCK_OWNER_MAPS_H */
