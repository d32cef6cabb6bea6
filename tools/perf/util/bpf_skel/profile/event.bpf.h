/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* One timed event, on its way into the table or the log. */
#ifndef UTIL_BPF_SKEL_PROFILE_EVENT_BPF_H
#define UTIL_BPF_SKEL_PROFILE_EVENT_BPF_H

#include "sizes.bpf.h"

struct profile_event {
	__u64	ns;
	__u64	start_ns;
	__u64	part_ns[PROFILE_CELL_PARTS];
	__u64	how;
	/* The event's task; all zeros stand for the current task. */
	__u64	comm[2];
	__s64	tid;
};

#endif /* UTIL_BPF_SKEL_PROFILE_EVENT_BPF_H */
