/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* What the fast unwinder of unwind.bpf.h shares with util/lock/bpf-stacks.c. */
#ifndef UTIL_BPF_SKEL_LOCK_STACK_H
#define UTIL_BPF_SKEL_LOCK_STACK_H

/* The fast unwinder is used once this many stacks in a row have agreed with the kernel's. */
#define LOCK_CALIB_AGREED	16
#define LOCK_CALIB_MAX_GAP	256
/* After that, one stack in this many is compared. */
#define LOCK_CHECK_PERIOD	8192

/* The most wrappers that BPF knows, a power of two; and the most before one caller. */
#define LOCK_MAX_WRAPPERS	512
#define LOCK_MAX_WRAPPER_FRAMES	3

struct lock_range {
	__u64	start;
	__u64	size;
};

enum lock_unwinder {
	LOCK_UNWINDER_KERNEL,
	LOCK_UNWINDER_ORC,
	LOCK_UNWINDER_FRAME_POINTERS,
};

/* Where x86's ORC tables are; all 0 on other kernels. */
struct lock_orc {
	struct lock_range	text;
	__u64			ips;
	__u64			entries;
	__u64			nr;
	__u64			function;	/* any function's first instruction */
};

/* The calibration of one program: where its fast walks begin, and how many have been right. */
struct lock_calib {
	__u32	gap;		/* bytes from its return address up to its context */
	__u32	agreed;
};

/* How the stacks fared that were compared with the kernel's after calibration. */
struct lock_unwind_check {
	__u64	fast;		/* a fast walk agreed */
	__u64	recalled;	/* an entry of the stack cache agreed */
	__u64	fallback;	/* a fast walk agreed until it gave up */
	__u64	different;
	__u64	kernel;		/* all runs of the kernel's unwinder, if they are counted */
};

/* lock_config.check_unwind */
#define LOCK_UNWIND_COUNT	1	/* count the runs of the kernel's unwinder */
#define LOCK_UNWIND_CHECK_ALL	2

static inline bool lock_calib__done(const struct lock_calib *calib)
{
	return calib->agreed >= LOCK_CALIB_AGREED;
}

/* Is the fast unwinder off for the rest of the trace? */
static inline bool lock_calib__failed(const struct lock_calib *calib)
{
	return calib->gap > LOCK_CALIB_MAX_GAP;
}

#endif /* UTIL_BPF_SKEL_LOCK_STACK_H */
