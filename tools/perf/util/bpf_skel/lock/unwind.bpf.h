/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * The fast unwinder: a walk by x86's ORC tables or by arm64's frame pointers.  It replaces
 * the kernel's unwinder, which costs far more.
 *
 * That walk must start at the BPF program's return address.  r10 does not lead there, as
 * the JIT may give a program a private stack.  But the program's argument is an array in
 * the frame of bpf_trace_run*(), so the return address lies a fixed gap below it.
 *
 * Calibration finds that gap: it tries each in turn, until enough walks in a row agree
 * with the kernel's unwinder.  After that, a share of the walks is still compared, and one
 * difference turns the fast walk off for the rest of the trace.
 */
#ifndef UTIL_BPF_SKEL_LOCK_UNWIND_BPF_H
#define UTIL_BPF_SKEL_LOCK_UNWIND_BPF_H

#include "orc.bpf.h"
#include "stack.bpf.h"

/* The index in the trace buffer at which a second walk is stored, for comparison. */
#define LOCK_UNWIND_ASIDE	PROFILE_TRACE_MAX

struct lock_calib lock_calibs[2];	/* one for contention_begin, one for releases */

static __always_inline struct lock_calib *lock_calib__of(__u32 context)
{
	return &lock_calibs[context == LOCK_CONTEXT_RELEASE];
}

/* The BPF program's frame pointer, if its return address lies @gap bytes below @ctx_addr. */
static __always_inline __u64 lock_unwind__frame(__u64 ctx_addr, __u32 gap)
{
	return ctx_addr - gap - 2 * sizeof(__u64);
}

/*
 * Say which part of the kernel's stack @walk may read.  A task's stack ends with
 * the page that holds its saved user registers.  The size of an interrupt's stack
 * is not known here, so a walk on one stays in the page that holds @ctx_addr.
 */
static __always_inline void lock_unwind__bound(struct lock_unwind *walk, __u32 context,
					       __u64 ctx_addr,
					       struct task_struct *task)
{
	__u64 last = profile_address(((struct task_struct___profile *)task)->stack);

	last = profile_task__interrupted(task, ctx_addr) ? ctx_addr : last + profile_stack_size;
	walk->stack.start = lock_unwind__frame(ctx_addr, PEEK(lock_calib__of(context)->gap));
	walk->stack.size = (last | (PROFILE_MIN_PAGE_SIZE - 1)) + 1 - walk->stack.start;
}

/* Put @frame at the program's return address, where a walk of our own begins. */
static __always_inline void lock_unwind__start(struct lock_unwind *walk, struct lock_frame *frame)
{
	lock_frame__enter(frame, walk->stack.start);
	lock_unwind__reset(walk, 0);
}

/* @cache is that of orc_cache(), which the caller looks up once for all steps. */
static __always_inline enum lock_step lock_unwind__step(const struct lock_unwind *walk,
							struct orc_cache *cache,
							struct lock_frame *frame)
{
	if (cache)
		return orc_step(cache, &walk->stack, frame);
	if (lock_config.unwinder == LOCK_UNWINDER_FRAME_POINTERS)
		return lock_frame__follow_pointer(&walk->stack, frame);
	return LOCK_STEP_FAILED;
}

/*
 * Walk into the context's trace buffer, starting at its index @first.
 * Returns false if it met a frame that only the kernel's unwinder can pass.
 */
__noinline int lock_unwind__fast(struct lock_unwind *walk, __u32 first)
{
	struct profile_trace *trace = walk ? profile_trace(walk->context) : NULL;
	struct orc_cache *cache = orc_cache();
	struct lock_frame frame;
	__u64 *ip;

	if (!trace)
		return false;

	ip = trace->ip + (first & LOCK_UNWIND_ASIDE);
	lock_unwind__start(walk, &frame);

	for (int i = 0; i < profile_stack__room() - LOCK_UNWIND_MAX_SKIP; i++) {
		enum lock_step step;

		/* A real load, or clang 14 lays the loop out in a way that Linux 6.1 refuses. */
		ip[i] = PEEK(frame.ip);
		if (!lock_unwind__feed(walk, frame.ip))
			break;

		step = lock_unwind__step(walk, cache, &frame);
		if (step != LOCK_STEP_MORE)
			return step == LOCK_STEP_END;
	}
	return true;
}

/* The index of the program's return address among the kernel's @nr frames, or 0. */
static __always_inline __u32 lock_unwind__find_start(const struct lock_unwind *walk, __u32 nr)
{
	struct profile_trace *trace = profile_trace(walk->context);
	__u64 ip = profile_read_word(walk->stack.start + sizeof(__u64)) | lock_config.pac_mask;

	for (int skip = 1; trace && skip <= LOCK_UNWIND_MAX_SKIP && skip < nr; skip++) {
		if (trace->ip[skip] == ip)
			return skip;
	}
	return 0;
}

/*
 * Does a fast walk give the frames that the kernel's unwinder found for @kernel?  Returns
 * -1 if it gave up part of the way, but agreed up to there.
 */
__noinline int lock_unwind__agrees(const struct lock_unwind *kernel, __u32 skip)
{
	struct profile_trace *trace = kernel ? profile_trace(kernel->context) : NULL;
	struct lock_unwind fast;
	__u64 difference = 0;
	int whole;

	if (!trace)
		return -1;

	fast = *kernel;
	whole = lock_unwind__fast(&fast, LOCK_UNWIND_ASIDE);
	if (whole ? fast.end + skip != kernel->end : fast.end + skip > kernel->end)
		return false;

	for (int i = 0; i < profile_stack__room() && i < PEEK(fast.end); i++)
		difference |= trace->ip[LOCK_UNWIND_ASIDE + i] ^ trace->ip[(__u8)(i + skip)];
	return difference ? false : whole ? true : -1;
}

/* A walk differed after calibration, so others may: leave all stacks to the kernel's unwinder. */
static __always_inline void lock_calib__fail(struct lock_calib *calib)
{
	POKE(calib->agreed, 0);
	POKE(calib->gap, LOCK_CALIB_MAX_GAP + 1);
	__sync_fetch_and_add(&lock_unwind_check.different, 1);
}

/*
 * Take the @nr frames from the kernel's unwinder for @walk.  Unless @ctx_addr is 0, also
 * compare a fast walk with them, and advance or fail the calibration.
 */
__noinline int lock_unwind__learn(struct lock_unwind *walk, __u32 nr, __u64 ctx_addr)
{
	struct lock_calib *calib;
	__u32 skip, gap;
	int agrees;

	if (!walk)
		return 0;

	if (lock_config.check_unwind)
		__sync_fetch_and_add(&lock_unwind_check.kernel, 1);

	skip = lock_config.unwinder ? lock_unwind__find_start(walk, nr) : 0;
	lock_unwind__scan(walk, skip, nr);
	if (!lock_config.unwinder || !nr || !ctx_addr)
		return 0;

	agrees = skip ? lock_unwind__agrees(walk, skip) : false;

	/* Another CPU may have moved on to the next gap. */
	calib = lock_calib__of(walk->context);
	gap = PEEK(calib->gap);
	if (lock_unwind__frame(ctx_addr, gap) != walk->stack.start)
		return 0;

	if (!lock_calib__done(calib)) {
		if (agrees)
			__sync_fetch_and_add(&calib->agreed, 1);
		else if (__sync_val_compare_and_swap(&calib->gap, gap, gap + sizeof(__u64)) == gap)
			POKE(calib->agreed, 0);
	} else if (agrees) {
		__sync_fetch_and_add(agrees < 0 ? &lock_unwind_check.fallback :
						  &lock_unwind_check.fast, 1);
	} else {
		lock_calib__fail(calib);
	}
	return 0;
}

/* Must a stack be compared with the kernel's?  @number is a count, or a random one. */
static __always_inline bool lock_unwind__check_due(__u32 number)
{
	return (lock_config.check_unwind & LOCK_UNWIND_CHECK_ALL) || !(number % LOCK_CHECK_PERIOD);
}

/*
 * Unwind into the trace buffer of @context, after lock_unwind__bound().  @depth is a
 * constant bound on the frames that @walk wants; @check forces a comparison.  Call it only
 * from the program's main function: a subprogram would add a frame.
 */
static __always_inline void lock_unwind__run(void *ctx, struct lock_unwind *walk, __u32 context,
					     __u32 depth, bool check)
{
	__u32 skip = context == LOCK_CONTEXT_BEGIN ? lock_config.skip & BPF_F_SKIP_FIELD_MASK : 0;
	struct lock_calib *calib = lock_calib__of(context);
	bool compare = false;

	walk->context = context;

	if (lock_config.unwinder) {
		if (check || !lock_calib__done(calib))
			compare = !lock_calib__failed(calib);
		else if (lock_unwind__fast(walk, 0))
			return;
	}

	/* For a comparison, the kernel's unwinder must go as far as a fast walk can. */
	depth = compare ? profile_stack__room() : depth + PROFILE_TRACE_LEAD;
	lock_unwind__learn(walk, profile_stack__unwind(ctx, context, depth, skip),
			   compare ? profile_address(ctx) : 0);
}

/*
 * Unwind the waiter's stack into @key, after lock_unwind__bound().  With @for_name, keep
 * at least as many frames as lock naming looks at.
 */
static __always_inline void lock_stack__of_waiter(void *ctx, struct lock_unwind *walk,
						  bool for_name,
						  bool check, struct lock_key *key)
{
	walk->trim = lock_config.lock_text[0].size != 0;
	lock_unwind__reset(walk, 0);

	if (for_name && lock_config.depth < LOCK_NAME_FRAMES) {
		walk->want = LOCK_NAME_FRAMES;
		lock_unwind__run(ctx, walk, LOCK_CONTEXT_BEGIN, LOCK_NAME_FRAMES, check);
	} else {
		walk->want = lock_config.depth;
		lock_unwind__run(ctx, walk, LOCK_CONTEXT_BEGIN, lock_config.depth, check);
	}
	lock_unwind__save(walk, LOCK_CONTEXT_BEGIN, key);
}

static __always_inline __u64 lock_stack__of_release(void *ctx)
{
	struct lock_unwind walk = {};

	if (lock_config.unwinder) {
		lock_unwind__bound(&walk, LOCK_CONTEXT_RELEASE, profile_address(ctx),
				   bpf_get_current_task_btf());
	}
	lock_unwind__run(ctx, &walk, LOCK_CONTEXT_RELEASE, profile_config.max_stack,
			 lock_config.unwinder && lock_unwind__check_due(bpf_get_prandom_u32()));
	return profile_stack__save(LOCK_CONTEXT_RELEASE, walk.first, walk.end - walk.first);
}

#endif /* UTIL_BPF_SKEL_LOCK_UNWIND_BPF_H */
