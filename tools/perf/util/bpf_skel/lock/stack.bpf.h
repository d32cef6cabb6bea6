/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* The kernel stack at a lock event: which of its frames to keep, from either unwinder. */
#ifndef UTIL_BPF_SKEL_LOCK_STACK_BPF_H
#define UTIL_BPF_SKEL_LOCK_STACK_BPF_H

#include "wrappers.bpf.h"

/* The kernel's unwinder begins with at most this many frames of the program's own. */
#define LOCK_UNWIND_MAX_SKIP	4

struct lock_unwind_check lock_unwind_check;

/* One unwind, which keeps the frames of the locking code and its wrappers, and @want more. */
struct lock_unwind {
	/* The memory that a fast walk may read.  It starts at the program's saved frame pointer. */
	struct lock_range	stack;
	__u32			context;
	__u16			trim;		/* look for the locking code, or take all frames */
	__u8			locking;	/* the frames so far include locking code */
	__u8			wrappers;	/* how many have followed that */
	__u64			want;

	__u64			first;
	/* Index of the first frame after the locking code and the wrappers, or 0 */
	__u64			caller;
	__u64			end;
};

static __always_inline bool lock_text__has(__u64 ip)
{
	return lock_range__has(&lock_config.lock_text[0], ip) ||
	       lock_range__has(&lock_config.lock_text[1], ip);
}

static __always_inline void lock_unwind__reset(struct lock_unwind *walk, __u64 first)
{
	walk->first = first;
	walk->end = first;
	walk->caller = 0;
	walk->locking = false;
	walk->wrappers = 0;
}

/* Count @ip as the next frame of @walk.  Returns whether more frames are wanted. */
static __always_inline bool lock_unwind__feed(struct lock_unwind *walk, __u64 ip)
{
	__u64 at = walk->end++;

	if (walk->trim && !walk->caller) {
		/* __schedule() lies among the locking code, yet it is a wrapper's caller. */
		if (!walk->wrappers && lock_text__has(ip)) {
			if (!walk->locking)
				walk->first = at;
			walk->locking = true;
		} else if (walk->locking) {
			if (walk->wrappers < LOCK_MAX_WRAPPER_FRAMES && lock_wrappers__cover(ip))
				walk->wrappers++;
			else
				walk->caller = at;
		}
	}
	return !walk->caller || walk->end - walk->caller < walk->want;
}

struct lock_unwind_scan {
	struct lock_unwind	*walk;
	struct profile_trace	*trace;
};

static long lock_unwind__scan_frame(__u32 nr, struct lock_unwind_scan *scan)
{
	return !lock_unwind__feed(scan->walk, scan->trace->ip[scan->walk->end % PROFILE_TRACE_MAX]);
}

/*
 * Find the frames that @walk wants among the @nr that the kernel's unwinder has stored.  Linux
 * 6.12's verifier may fail to merge the paths through a plain loop, and then gives up at 48 frames.
 */
__noinline int lock_unwind__scan(struct lock_unwind *walk, __u32 skip, __u32 nr)
{
	__u32 room = profile_stack__room() - (lock_config.unwinder ? LOCK_UNWIND_MAX_SKIP : 0);
	struct lock_unwind_scan scan = {};

	scan.walk = walk;
	scan.trace = walk ? profile_trace(walk->context) : NULL;
	if (!scan.trace)
		return 0;

	lock_unwind__reset(walk, skip);
	if (nr > skip)
		bpf_loop(nr - skip < room ? nr - skip : room, lock_unwind__scan_frame, &scan, 0);
	return 0;
}

/* Put the result of @walk into @key: the caller's address alone, or the id of a stored stack. */
static __always_inline void lock_unwind__save(const struct lock_unwind *walk, __u32 context,
					      struct lock_key *key)
{
	struct profile_trace *trace = profile_trace(context);

	if (trace && walk->caller && walk->want == 1) {
		key->stack = trace->ip[walk->caller % PROFILE_TRACE_MAX];
	} else {
		key->stack = profile_stack__save(context, walk->first, walk->end - walk->first);
		key->flags |= LOCK_KEY_HAS_FRAMES;
	}
}

/*
 * Put the waiter's stack into @key, by the kernel's unwinder.  With @for_name, keep at
 * least as many frames as lock naming looks at.  Call it only from the program's main function.
 */
static __always_inline void lock_stack__by_kernel(void *ctx, bool for_name, struct lock_key *key)
{
	__u32 skip = lock_config.skip & BPF_F_SKIP_FIELD_MASK, nr;
	struct lock_unwind walk = {
		.context	= LOCK_CONTEXT_BEGIN,
		.trim		= lock_config.lock_text[0].size != 0,
		.want		= lock_config.depth,
	};

	if (for_name && lock_config.depth < LOCK_NAME_FRAMES) {
		walk.want = LOCK_NAME_FRAMES;
		nr = profile_stack__unwind(ctx, LOCK_CONTEXT_BEGIN,
					   LOCK_NAME_FRAMES + PROFILE_TRACE_LEAD, skip);
	} else {
		nr = profile_stack__unwind(ctx, LOCK_CONTEXT_BEGIN,
					   lock_config.depth + PROFILE_TRACE_LEAD, skip);
	}
	if (lock_config.check_unwind)
		__sync_fetch_and_add(&lock_unwind_check.kernel, 1);

	lock_unwind__scan(&walk, 0, nr);
	lock_unwind__save(&walk, LOCK_CONTEXT_BEGIN, key);
}

#endif /* UTIL_BPF_SKEL_LOCK_STACK_BPF_H */
