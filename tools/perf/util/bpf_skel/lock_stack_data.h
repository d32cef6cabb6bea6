/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* What the fast unwinder of lock_stack.bpf.h shares with util/lock/tracer-stacks.c. */
#ifndef UTIL_BPF_SKEL_LOCK_STACK_DATA_H
#define UTIL_BPF_SKEL_LOCK_STACK_DATA_H

struct lock_range {
	__u64	start;
	__u64	size;
};

/* Where x86's ORC tables are; all 0 on other kernels. */
struct lock_orc {
	struct lock_range	text;
	__u64			ips;
	__u64			entries;
	__u64			nr;
	__u64			function;	/* any function's first instruction */
};

/* How fast walks of the stack have compared with the kernel's unwinder */
struct lock_trust {
	__u32	agreed;
	__u32	differed;
};

/* How the fast unwinder has fared, when it is being checked */
struct lock_unwind_check {
	__u64	fast;
	__u64	recalled;
	__u64	fallback;
	__u64	different;
};

#endif /* UTIL_BPF_SKEL_LOCK_STACK_DATA_H */
