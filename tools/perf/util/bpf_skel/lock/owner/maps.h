/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* What lock/owner/history.bpf.h shares with util/lock/owner/bpf.c. */
#ifndef UTIL_BPF_SKEL_LOCK_OWNER_MAPS_H
#define UTIL_BPF_SKEL_LOCK_OWNER_MAPS_H

struct lock_owner_state {
	/* Waits whose owner is unknown through no fault of the kernel's; user space resets them. */
	__u64	no_guard;
	__u64	no_history;
	__u64	saw_spinlock;
	__u64	has_orphans;	/* histories that their last waiter could not free */
	__u64	unused[4];

	/* Open waits for locks that may not name their holder, and since when there are any */
	__u64	nr_unnamed;
	__u64	unnamed_since_ns;
};

#endif /* UTIL_BPF_SKEL_LOCK_OWNER_MAPS_H */
