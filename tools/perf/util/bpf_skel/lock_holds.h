/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * Who held a lock while somebody waited for it, for BPF and user space alike.
 *
 * The history of a contended lock is a sequence of holds without gaps: each
 * lasts until the next begins, so the delay between a release and the next
 * acquisition goes to the task that released.  At its end a wait is split
 * among the holds that it overlaps, and the shares add up to the wait.
 */
#ifndef UTIL_BPF_SKEL_LOCK_HOLDS_H
#define UTIL_BPF_SKEL_LOCK_HOLDS_H

#include "lock_data.h"

/* Holds that are remembered, a power of two.  What a wait saw before them is unknown. */
#define LOCK_HOLDS	32

/* Where the stack of a hold is from; a later source says more about what the owner did. */
enum lock_site {
	LOCK_SITE_NONE,
	LOCK_SITE_EARLIER_SAMPLE,
	LOCK_SITE_ACQUIRE,
	LOCK_SITE_RELEASE,
	LOCK_SITE_SAMPLE,
	LOCK_SITE_SLEEP,
};

struct lock_holder {
	__u32	id;		/* 0 if unknown; unique among live tasks */
	__s32	tid;		/* as it is shown */
	__u64	comm[2];
};

struct lock_hold {
	struct lock_holder	holder;
	__u64			from_ns;
	__u64			released_ns;	/* 0 unless the release was seen */
	__u64			claimed_ns;	/* of its length, what a row has as hold time */
	__u64			stack;
	__u32			site;
	__u32			shared;		/* others may hold the lock as well */
};

struct lock_history {
	__u64			lock;
	__u32			type;		/* of the last wait to begin */
	__u32			waiters;
	__u64			seq;		/* of the current hold */
	/* The current holder's time off its CPU */
	__u64			off_since_ns;
	__u64			off_ns;
	__u64			longest_off_ns;
	__u64			off_stack;
	__u64			unused;
	struct lock_hold	holds[LOCK_HOLDS];
};

/* A semaphore or an rtmutex has the address of the spinlock inside it; tell them apart. */
static __always_inline __u64 lock_history__key(__u64 lock, __u32 flags)
{
	return lock | (lock_flags__type(flags) == LOCK_F_SPIN);
}

static __always_inline struct lock_hold *lock_history__hold(struct lock_history *history, __u64 seq)
{
	return &history->holds[seq % LOCK_HOLDS];
}

static __always_inline struct lock_hold *lock_history__current(struct lock_history *history)
{
	return lock_history__hold(history, history->seq);
}

static __always_inline bool lock_hold__is_by(const struct lock_hold *hold, __u32 id)
{
	return hold->holder.id == id && !hold->released_ns;
}

static __always_inline void lock_hold__offer(struct lock_hold *hold, __u64 stack,
					     enum lock_site site)
{
	if (stack && site >= hold->site) {
		hold->stack = stack;
		hold->site = site;
	}
}

/* Name another holder for the current hold. */
static __always_inline void lock_history__rename(struct lock_history *history,
						 const struct lock_holder *holder)
{
	struct lock_hold *hold = lock_history__current(history);

	hold->holder = *holder;
	hold->stack = 0;
	hold->site = LOCK_SITE_NONE;
	history->off_since_ns = hold->from_ns;
	history->off_ns = 0;
	history->longest_off_ns = 0;
	history->off_stack = 0;
}

/* The place of the longest sleep stands for a hold that was mostly spent asleep. */
static __always_inline void lock_history__settle(struct lock_history *history, __u64 now)
{
	struct lock_hold *hold = lock_history__current(history);

	if (!hold->stack || 2 * history->off_ns >= (hold->released_ns ?: now) - hold->from_ns)
		lock_hold__offer(hold, history->off_stack, LOCK_SITE_SLEEP);
}

static __always_inline void lock_history__start(struct lock_history *history, __u64 from,
						const struct lock_holder *holder, bool shared)
{
	struct lock_hold *hold = lock_history__current(history);

	hold->from_ns = from;
	hold->released_ns = 0;
	hold->claimed_ns = 0;
	hold->shared = shared;
	lock_history__rename(history, holder);
}

static __always_inline void lock_history__next(struct lock_history *history, __u64 from,
					       const struct lock_holder *holder, bool shared)
{
	lock_history__settle(history, from);
	history->seq++;
	lock_history__start(history, from, holder, shared);
}

/* The first waiter has come. */
static __always_inline void lock_history__init(struct lock_history *history, __u64 lock,
					       __u32 flags, __u64 now)
{
	struct lock_holder nobody = {};

	history->lock = lock;
	history->waiters = 0;
	history->seq = 0;
	/* A writer may be waiting for readers; a semaphore is always shared. */
	lock_history__start(history, now, &nobody, !flags || (flags & LOCK_F_WRITE));
}

/* The lock itself says that @holder has it, or that readers do if @holder has no id. */
static __always_inline void lock_history__observe(struct lock_history *history,
						  const struct lock_holder *holder, __u64 now)
{
	struct lock_hold *hold = lock_history__current(history);

	if (holder->id ? lock_hold__is_by(hold, holder->id) : hold->shared)
		return;

	/* A hold that has only just been opened by this very waiter */
	if (!hold->holder.id && !hold->released_ns && (!hold->shared || !history->waiters))
		lock_history__start(history, hold->from_ns, holder, !holder->id);
	else
		lock_history__next(history, hold->released_ns ?: now, holder, !holder->id);
}

/*
 * @holder lets go.  Mutexes and rwsems tell so after the fact, when the next
 * owner may be known already; @late says that the current hold is that one's.
 */
static __always_inline void lock_history__release(struct lock_history *history,
						  const struct lock_holder *holder, __u64 stack,
						  bool late, __u64 now)
{
	struct lock_hold *hold = lock_history__current(history);
	struct lock_hold *before = lock_history__hold(history, history->seq - 1);

	if (!lock_hold__is_by(hold, holder->id)) {
		bool was_before = history->seq && lock_hold__is_by(before, holder->id);

		if (late || (was_before && !hold->shared && !hold->released_ns)) {
			if (was_before)
				lock_hold__offer(before, stack, LOCK_SITE_RELEASE);
			return;
		}

		/* Of several readers, the one that stays longest is to blame for it all. */
		if (hold->shared || !hold->holder.id)
			lock_history__rename(history, holder);
		else
			lock_history__next(history, hold->released_ns ?: now, holder, false);
		hold = lock_history__current(history);
	}

	hold->released_ns = now;
	lock_hold__offer(hold, stack, LOCK_SITE_RELEASE);
}

/*
 * A wait that saw the holds from @first on has got the lock.  Returns the last
 * hold that it has waited for.
 */
static __always_inline __u64 lock_history__acquire(struct lock_history *history,
						   const struct lock_holder *holder, __u32 flags,
						   __u64 stack, __u64 first, __u64 now)
{
	struct lock_hold *hold = lock_history__current(history);
	bool reader = flags & LOCK_F_READ;

	/* Another waiter saw us as the owner first, or we join readers that were woken with us. */
	if (history->seq > first && reader && hold->shared && !hold->released_ns)
		return history->seq - 1;
	if (history->seq == first || !lock_hold__is_by(hold, holder->id))
		lock_history__next(history, now, holder, reader || !flags);

	lock_hold__offer(lock_history__current(history), stack, LOCK_SITE_ACQUIRE);
	return history->seq - 1;
}

/* The holder is back on a CPU, or the trace ends.  Returns whether this was its longest absence. */
static __always_inline bool lock_history__back(struct lock_history *history, __u64 now)
{
	__u64 ns = now > history->off_since_ns ? now - history->off_since_ns : 0;

	history->off_ns += ns;
	history->off_since_ns = now;
	if (ns <= history->longest_off_ns)
		return false;

	history->longest_off_ns = ns;
	return true;
}

/* What is left of a wait that is being split */
struct lock_split {
	__u64	from_ns;
	__u64	end_ns;
	__u64	ns;		/* to be shared out: at most end_ns - from_ns */
	__u64	spin_ns;
	__u64	seq;		/* the next hold */
	__u64	last;
};

struct lock_share {
	__u64	from_ns;
	__u64	ns;
	__u64	spin_ns;
	__u64	hold_ns;
};

/*
 * @wait is over at split->end_ns: bring the history up to date, and choose the
 * holds to split it among.  @winner is the waiter if it has got the lock.
 */
static __always_inline void lock_split__begin(struct lock_split *split,
					      struct lock_history *history,
					      const struct lock_wait *wait,
					      const struct lock_holder *winner)
{
	/* Where the waiter took the lock is the first that we know of its hold. */
	__u64 stack = wait->key.marks & LOCK_KEY_HAS_FRAMES ? wait->key.stack : 0;

	split->seq = history->seq - (__u32)(history->seq - wait->first_hold);
	split->last = history->seq;
	if (winner) {
		split->last = lock_history__acquire(history, winner, wait->flags, stack, split->seq,
						    split->end_ns);
	} else {
		lock_history__settle(history, split->end_ns);
	}
}

/* @total * @part / @whole, where neither of the first two is above @whole */
static __always_inline __u64 lock_split__portion(__u64 total, __u64 part, __u64 whole)
{
	if (part >= whole)
		return total;
	if (total == whole)
		return part;
	if (whole >> 32)
		return ((total >> 16) * (part >> 16) / (whole >> 16)) << 16;
	return total * part / whole;
}

static __always_inline void lock_split__take(struct lock_split *split, __u64 until,
					     struct lock_share *share)
{
	__u64 left = split->end_ns - split->from_ns;
	__u64 span = until > split->from_ns ? until - split->from_ns : 0;

	span = span < left ? span : left;
	share->from_ns = split->from_ns;
	share->ns = lock_split__portion(split->ns, span, left);
	share->spin_ns = lock_split__portion(split->spin_ns, share->ns, split->ns);
	share->hold_ns = 0;

	split->from_ns += span;
	split->ns -= share->ns;
	split->spin_ns -= share->spin_ns;
}

/*
 * Take the next share off @split, until split->seq has passed split->last.
 * Returns its hold, or NULL for holds that have been forgotten.
 */
static __always_inline struct lock_hold *lock_split__next(struct lock_split *split,
							  struct lock_history *history,
							  struct lock_share *share)
{
	__u64 seq = split->seq, over, length;
	struct lock_hold *hold;

	if (history->seq - seq >= LOCK_HOLDS) {
		split->seq = history->seq - LOCK_HOLDS + 1;
		lock_split__take(split, lock_history__hold(history, split->seq)->from_ns, share);
		return NULL;
	}

	hold = lock_history__hold(history, seq);
	over = seq == history->seq ? split->end_ns : lock_history__hold(history, seq + 1)->from_ns;
	lock_split__take(split, seq == split->last ? split->end_ns : over, share);
	split->seq++;

	/* However many have waited, their shares account for the hold's length once. */
	over = hold->released_ns ?: over;
	length = over > hold->from_ns ? over - hold->from_ns : 0;
	if (length > hold->claimed_ns) {
		length -= hold->claimed_ns;
		share->hold_ns = length < share->ns ? length : share->ns;
		hold->claimed_ns += share->hold_ns;
	}
	return hold;
}

/* Make @key that of a share of @hold, which is NULL if the owner is unknown. */
static __always_inline void lock_key__set_owner(struct lock_key *key, const struct lock_hold *hold,
						bool by_owner, bool by_stack)
{
	bool known = hold && hold->holder.id;

	key->marks |= LOCK_KEY_IS_SHARE;
	if (by_owner) {
		key->owner_tid = known ? hold->holder.tid : -1;
		key->owner[0] = known ? hold->holder.comm[0] : 0;
		key->owner[1] = known ? hold->holder.comm[1] : 0;
	} else {
		key->owner_tid = known ? 0 : -1;
	}
	if (by_stack)
		key->owner_stack = known ? hold->stack : 0;
}

#endif /* UTIL_BPF_SKEL_LOCK_HOLDS_H */
