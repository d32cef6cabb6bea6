/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * The stack of a lock event, as cheaply as the kernel allows.
 *
 * A walk by lock_orc.bpf.h starts where the kernel's unwinder does: x86's JIT
 * makes r10 the frame pointer, with the return address above it.  As nothing
 * promises that, walks are used only after many have agreed with the kernel's.
 */
#ifndef UTIL_BPF_SKEL_LOCK_STACK_BPF_H
#define UTIL_BPF_SKEL_LOCK_STACK_BPF_H

#include "lock_orc.bpf.h"

#define LOCK_TRAIL_TRUST		16
/* The kernel's unwinder begins with at most this many frames of the program's own. */
#define LOCK_TRAIL_MAX_SKIP	4
/* Where a second trace goes, for comparison */
#define LOCK_TRAIL_ASIDE		PROFILE_TRACE_MAX

struct lock_trust lock_trusts[2];	/* of the begin, and of the release */
struct lock_unwind_check lock_unwind_check;

/* A trace that is being cut down to the locking code and @want frames after it */
struct lock_trail {
	__u64	frame;		/* the program's frame pointer */
	__u32	lane;
	__u32	trim;		/* look for the locking code; else the trace is taken whole */
	__u64	want;

	__u64	first;
	__u64	caller;		/* 0 until it is found */
	__u64	end;
	__u64	locking;	/* the frames so far include locking code */
};

static __always_inline bool lock_text__has(__u64 ip)
{
	return lock_range__has(&lock_config.lock_text[0], ip) ||
	       lock_range__has(&lock_config.lock_text[1], ip);
}

static __always_inline void lock_trail__reset(struct lock_trail *walk, __u64 first)
{
	walk->first = first;
	walk->end = first;
	walk->caller = 0;
	walk->locking = false;
}

/* The frame pointer.  Only the program's main function may call this. */
static __always_inline __u64 lock_trail__frame(void)
{
	void *frame;

	asm volatile("%0 = r10" : "=r"(frame));
	return profile_address(frame);
}

/* Put @frame at the program's return address, where a walk of our own begins. */
static __always_inline void lock_trail__start(struct lock_trail *walk, struct orc_frame *frame)
{
	frame->bp = walk->frame;
	frame->bp_at = walk->frame;
	frame->sp = walk->frame + 2 * sizeof(__u64);
	frame->ip = profile_read_word(frame->sp - sizeof(__u64));
	lock_trail__reset(walk, 0);
}

/* Take in the next frame, and tell whether more are wanted. */
static __always_inline bool lock_trail__feed(struct lock_trail *walk, __u64 ip)
{
	__u64 at = walk->end++;

	if (walk->trim && !walk->caller) {
		if (lock_text__has(ip)) {
			if (!walk->locking)
				walk->first = at;
			walk->locking = true;
		} else if (walk->locking) {
			walk->caller = at;
		}
	}
	return !walk->caller || walk->end - walk->caller < walk->want;
}

/* Walk from the program's frame into the lane's trace, starting at its entry @first. */
__noinline int lock_trail__fast(struct lock_trail *walk, __u32 first)
{
	struct profile_trace *trace = walk ? profile_trace(walk->lane) : NULL;
	struct orc_cache *cache = orc_cache();
	struct orc_frame frame;
	__u64 *ip;

	if (!trace || !cache)
		return false;

	ip = trace->ip + (first & LOCK_TRAIL_ASIDE);
	lock_trail__start(walk, &frame);

	for (int i = 0; i < profile_stack__room() - LOCK_TRAIL_MAX_SKIP; i++) {
		enum orc_step step;

		/* A real load, or clang 14 lays the loop out in a way that Linux 6.1 refuses. */
		ip[i] = PEEK(frame.ip);
		if (!lock_trail__feed(walk, frame.ip))
			break;

		step = orc_step(cache, &frame);
		if (step != ORC_STEP_MORE)
			return step == ORC_STEP_END;
	}
	return true;
}

/* Cut down the @nr frames that the kernel's unwinder has put into the lane's trace. */
__noinline int lock_trail__scan(struct lock_trail *walk, __u32 skip, __u32 nr)
{
	struct profile_trace *trace = walk ? profile_trace(walk->lane) : NULL;
	__u32 room = profile_stack__room() - (lock_config.orc.nr ? LOCK_TRAIL_MAX_SKIP : 0);

	if (!trace)
		return 0;

	lock_trail__reset(walk, skip);
	for (int i = 0; i < room && walk->end < nr; i++) {
		if (!lock_trail__feed(walk, trace->ip[walk->end % PROFILE_TRACE_MAX]))
			break;
	}
	return 0;
}

/* Where the kernel's trace has the program's return address, or 0. */
static __always_inline __u32 lock_trail__find_start(const struct lock_trail *walk, __u32 nr)
{
	struct profile_trace *trace = profile_trace(walk->lane);
	__u64 ip = profile_read_word(walk->frame + sizeof(__u64));

	for (int skip = 1; trace && skip <= LOCK_TRAIL_MAX_SKIP && skip < nr; skip++) {
		if (trace->ip[skip] == ip)
			return skip;
	}
	return 0;
}

/* Does a fast walk give what @kernel holds?  Negative if it gives up. */
__noinline int lock_trail__agrees(const struct lock_trail *kernel, __u32 skip)
{
	struct profile_trace *trace = kernel ? profile_trace(kernel->lane) : NULL;
	struct lock_trail fast;
	__u64 difference = 0;

	if (!trace)
		return -1;

	fast = *kernel;
	if (!lock_trail__fast(&fast, LOCK_TRAIL_ASIDE))
		return -1;
	if (fast.end + skip != kernel->end)
		return false;

	for (int i = 0; i < profile_stack__room() && i + skip < PEEK(kernel->end); i++)
		difference |= trace->ip[LOCK_TRAIL_ASIDE + i] ^ trace->ip[(__u8)(i + skip)];
	return !difference;
}

static __always_inline bool lock_trust__earned(const struct lock_trust *trust)
{
	return trust->agreed >= LOCK_TRAIL_TRUST && !trust->differed;
}

/* After the kernel's unwinder has run: cut its trace down, and put a walk to the test. */
__noinline int lock_trail__learn(struct lock_trail *walk, __u32 nr)
{
	struct lock_trust *trust;
	__u32 skip;
	int agrees;

	if (!walk)
		return 0;

	trust = &lock_trusts[walk->lane == LOCK_LANE_RELEASE];
	skip = lock_config.orc.nr ? lock_trail__find_start(walk, nr) : 0;
	lock_trail__scan(walk, skip, nr);
	if (!lock_config.orc.nr || !nr || trust->differed ||
	    (lock_trust__earned(trust) && !lock_config.check_unwind))
		return 0;

	agrees = skip ? lock_trail__agrees(walk, skip) : false;
	if (lock_trust__earned(trust)) {
		__sync_fetch_and_add(agrees < 0 ? &lock_unwind_check.fallback :
				     agrees ? &lock_unwind_check.fast :
					      &lock_unwind_check.different, 1);
	} else if (agrees >= 0) {
		__sync_fetch_and_add(agrees ? &trust->agreed : &trust->differed, 1);
	}
	return 0;
}

/*
 * Unwind into the lane's trace.  @depth bounds what @walk wants, and is a
 * constant.  Only the program's main function may call this.
 */
static __always_inline void lock_trail__run(void *ctx, struct lock_trail *walk, __u32 lane,
					    __u32 depth)
{
	__u32 skip = lane == LOCK_LANE_BEGIN ? lock_config.skip & BPF_F_SKIP_FIELD_MASK : 0;

	walk->frame = lock_trail__frame();
	walk->lane = lane;

	if (lock_config.orc.nr && !lock_config.check_unwind &&
	    lock_trust__earned(&lock_trusts[lane == LOCK_LANE_RELEASE]) &&
	    lock_trail__fast(walk, 0))
		return;

	lock_trail__learn(walk, profile_stack__unwind(ctx, lane, depth + PROFILE_TRACE_LEAD, skip));
}

/* Put the result of @walk into @key. */
static __always_inline void lock_trail__save(const struct lock_trail *walk, __u32 lane,
					     struct lock_key *key)
{
	struct profile_trace *trace = profile_trace(lane);

	if (trace && walk->caller && walk->want == 1) {
		key->stack = trace->ip[walk->caller % PROFILE_TRACE_MAX];
	} else {
		key->stack = profile_stack__save(lane, walk->first, walk->end - walk->first);
		key->marks |= LOCK_KEY_HAS_FRAMES;
	}
}

/* The waiter's caller, or its stack, into @key.  @walk needs no initial value. */
static __always_inline void lock_stack__of_waiter(void *ctx, struct lock_trail *walk, bool for_name,
						  struct lock_key *key)
{
	walk->trim = lock_config.lock_text[0].size != 0;
	lock_trail__reset(walk, 0);

	if (for_name && lock_config.depth < LOCK_NAME_FRAMES) {
		walk->want = LOCK_NAME_FRAMES;
		lock_trail__run(ctx, walk, LOCK_LANE_BEGIN, LOCK_NAME_FRAMES);
	} else {
		walk->want = lock_config.depth;
		lock_trail__run(ctx, walk, LOCK_LANE_BEGIN, lock_config.depth);
	}
	lock_trail__save(walk, LOCK_LANE_BEGIN, key);
}

static __always_inline __u64 lock_stack__of_release(void *ctx)
{
	struct lock_trail walk = {};

	lock_trail__run(ctx, &walk, LOCK_LANE_RELEASE, profile_config.max_stack);
	return profile_stack__save(LOCK_LANE_RELEASE, walk.first, walk.end - walk.first);
}

#endif /* UTIL_BPF_SKEL_LOCK_STACK_BPF_H */
