/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* What the ORC unwinder of unwind.bpf.h shares with util/lock/bpf-stacks.c. */
#ifndef UTIL_BPF_SKEL_LOCK_STACK_H
#define UTIL_BPF_SKEL_LOCK_STACK_H

/* The ORC unwinder is used once this many stacks in a row have agreed with the kernel's. */
#define LOCK_ORC_CALIB_AGREED	16
#define LOCK_ORC_CALIB_MAX_GAP	256
/* After that, one stack in this many is compared. */
#define LOCK_CHECK_PERIOD	8192

/* The most wrappers that BPF knows, a power of two; and the most before one caller. */
#define LOCK_MAX_WRAPPERS	512
#define LOCK_MAX_WRAPPER_FRAMES	3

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
	__u64			trampolines[2];	/* of return probes, and of function_graph */
};

/* The calibration of one program: where its ORC walks begin, and how many have been right. */
struct lock_orc_calib {
	__u32	gap;		/* bytes from its return address up to its context */
	__u32	agreed;
};

/* How the stacks fared that were compared with the kernel's after calibration. */
struct lock_unwind_check {
	__u64	fast;		/* an ORC walk agreed */
	__u64	recalled;	/* an entry of the stack cache agreed */
	__u64	fallback;	/* an ORC walk agreed until it gave up */
	__u64	different;
	__u64	kernel;		/* all runs of the kernel's unwinder, if they are counted */
};

/* lock_config.check_unwind */
#define LOCK_UNWIND_COUNT	1	/* count the runs of the kernel's unwinder */
#define LOCK_UNWIND_CHECK_ALL	2

static inline bool lock_orc_calib__done(const struct lock_orc_calib *calib)
{
	return calib->agreed >= LOCK_ORC_CALIB_AGREED;
}

/* Is the ORC unwinder off for the rest of the trace? */
static inline bool lock_orc_calib__failed(const struct lock_orc_calib *calib)
{
	return calib->gap > LOCK_ORC_CALIB_MAX_GAP;
}

#endif /* UTIL_BPF_SKEL_LOCK_STACK_H */
