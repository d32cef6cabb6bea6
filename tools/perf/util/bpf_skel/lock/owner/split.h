/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * Split a wait among the holds (holds.h) that it overlaps.  Each hold gets a share, and
 * the shares add up to the wait.  BPF and perf.data both run this code.
 */
#ifndef UTIL_BPF_SKEL_LOCK_OWNER_SPLIT_H
#define UTIL_BPF_SKEL_LOCK_OWNER_SPLIT_H

#include "holds.h"

/* A share for each account, one for the time that they do not explain, and one for each hold */
#define LOCK_MAX_SHARES	(LOCK_ACCOUNTS + 1 + LOCK_HOLDS)

/*
 * The accounts' times when a wait began.  Only a wait that may sleep has a baseline:
 * spinning locks are fair, so their waiters do not starve.
 */
struct lock_baseline {
	__u64	ns[LOCK_ACCOUNTS];
	__u64	before_ns;	/* the age of the first hold when the wait began */
	__u64	holder;		/* the id of its holder, if that was known */
	/* Variables of a loop; in registers, the verifier would track each of their values. */
	__volatile__ __s64	best;
	__volatile__ __u64	account;
};

/* What is left of a wait that is being split */
struct lock_split {
	__u64	from_ns;
	__u64	end_ns;
	__u64	ns;		/* to be shared out: at most end_ns - from_ns */
	__u64	spin_ns;
	__u64	seq;		/* the next hold */
	__u64	last;		/* the last hold */
	__u64	account;	/* the next account, while hold @seq is overwritten */
};

/* The part of a wait that one holder caused */
struct lock_share {
	struct lock_holder	holder;
	__u64			stack;
	__u64			from_ns;
	__u64			ns;
	__u64			spin_ns;
	__u64			hold_ns;
};

/* @wait begins: set up @history, if the lock had no waiter. */
static __always_inline void lock_history__open(struct lock_history *history,
					       const struct lock_wait *wait, __u64 now)
{
	if (!history->waiters)
		lock_history__init(history, wait->lock, wait->flags, now);
	history->type = lock_flags__type(wait->flags);
}

/* Count @wait among the waiters, from the current hold on.  @baseline may be NULL. */
static __always_inline void lock_history__add_waiter(struct lock_history *history,
						     struct lock_wait *wait,
						     struct lock_baseline *baseline, __u64 now)
{
	struct lock_hold *hold = lock_history__current(history);

	if (baseline) {
		baseline->before_ns = now > hold->from_ns ? now - hold->from_ns : 0;
		baseline->holder = hold->holder.id;
		for (__u32 i = 0; i < LOCK_ACCOUNTS && i < history->nr_accounts; i++)
			baseline->ns[i] = history->accounts[i].ns;
	}
	/* A waiter that failed to take the history lock leaves without it. */
	__sync_fetch_and_add(&history->waiters, 1);
	wait->first_hold = history->seq;
	wait->has_history = true;
}

/* Prepare to split the @ns of @wait, of which it spun for @spin_ns.  The caller sets end_ns. */
static __always_inline void lock_split__init(struct lock_split *split, const struct lock_wait *wait,
					     __u64 ns, __u64 spin_ns)
{
	split->from_ns = wait->start_ns;
	split->ns = ns;
	split->spin_ns = spin_ns;
}

static __always_inline bool lock_split__has_more(const struct lock_split *split)
{
	return split->seq <= split->last;
}

/* Has the ring lost the next hold of @split? */
static __always_inline bool lock_split__is_overwritten(const struct lock_split *split,
						       const struct lock_history *history)
{
	return history->seq - split->seq >= LOCK_HOLDS;
}

/* Replace each time in @baseline by the growth of its account since hold @first. */
static __always_inline void lock_baseline__to_growth(struct lock_baseline *baseline,
						     struct lock_history *history, __u64 first)
{
	for (__u32 i = 0; i < LOCK_ACCOUNTS && i < history->nr_accounts; i++) {
		struct lock_account *account = &history->accounts[i];

		baseline->ns[i] = account->ns - (account->opened > first ? 0 : baseline->ns[i]);
	}
}

/* Subtract the holds that are still in the ring: they get shares of their own. */
static __always_inline void lock_baseline__sub_ring(struct lock_baseline *baseline,
						    struct lock_history *history)
{
	for (__u32 age = 1; age < LOCK_HOLDS; age++) {
		__u64 seq = history->seq - age;
		struct lock_hold *hold = lock_history__hold(history, seq);

		if (lock_history__account(history, hold->account)->opened <= seq + 1) {
			baseline->ns[hold->account % LOCK_ACCOUNTS] -=
				lock_history__hold(history, seq + 1)->from_ns - hold->from_ns;
		}
	}
}

/* Subtract the time of the first hold before the wait, from its holder's most grown account. */
static __always_inline void lock_baseline__sub_before(struct lock_baseline *baseline,
						      struct lock_history *history)
{
	baseline->best = -1;
	for (__u32 i = 0; i < LOCK_ACCOUNTS && i < history->nr_accounts; i++) {
		__s64 fit = baseline->ns[i];

		if (fit < (__s64)baseline->before_ns)
			continue;
		if (history->accounts[i].holder.id == baseline->holder)
			fit += LOCK_FIT_HOLDER;
		if (fit > baseline->best) {
			baseline->best = fit;
			baseline->account = i;
		}
	}
	if (baseline->best >= 0)
		baseline->ns[baseline->account % LOCK_ACCOUNTS] -= baseline->before_ns;
}

/*
 * @wait is over at split->end_ns: bring the history up to date, and choose the holds to
 * split it among.  @winner is the waiter if it has got the lock.  Then call
 * lock_history__charge(), and if the first hold is overwritten, lock_split__use_accounts().
 * They are separate so that BPF can have each verified once, as a global function.
 */
static __always_inline void lock_split__begin(struct lock_split *split,
					      struct lock_history *history,
					      const struct lock_wait *wait,
					      const struct lock_holder *winner)
{
	/* Until a better one is seen, the stack of the winner's hold is that of its wait. */
	__u64 stack = wait->key.flags & LOCK_KEY_HAS_FRAMES ? wait->key.stack : 0;

	split->seq = history->seq - (__u32)(history->seq - wait->first_hold);
	split->last = history->seq;
	split->account = 0;
	if (winner) {
		split->last = lock_history__acquire(history, winner, wait->flags, stack, split->seq,
						    split->end_ns);
	} else {
		lock_history__pick_stack(history, split->end_ns);
	}
}

/* Leave in @baseline each account's part of the holds that have been overwritten. */
static __always_inline void lock_split__use_accounts(const struct lock_split *split,
						     struct lock_history *history,
						     struct lock_baseline *baseline)
{
	lock_baseline__to_growth(baseline, history, split->seq);
	lock_baseline__sub_ring(baseline, history);
	lock_baseline__sub_before(baseline, history);
}

/* @total * @part / @whole without overflow, where neither of the first two is above @whole */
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

/* Take the time up to @until off @split, as a share of an unknown owner. */
static __always_inline void lock_split__take(struct lock_split *split, __u64 until,
					     struct lock_share *share)
{
	__u64 left = split->end_ns - split->from_ns;
	__u64 span = until > split->from_ns ? until - split->from_ns : 0;

	span = span < left ? span : left;
	__builtin_memset(share, 0, sizeof(*share));
	share->from_ns = split->from_ns;
	share->ns = lock_split__portion(split->ns, span, left);
	share->spin_ns = lock_split__portion(split->spin_ns, share->ns, split->ns);

	split->from_ns += span;
	split->ns -= share->ns;
	split->spin_ns -= share->spin_ns;
}

/*
 * Take the share of the next account off @split; after the last, the rest of the
 * overwritten time.
 */
static __always_inline void lock_split__next_account(struct lock_split *split,
						     struct lock_history *history,
						     const struct lock_baseline *baseline,
						     struct lock_share *share)
{
	__u64 oldest = history->seq - LOCK_HOLDS + 1;
	__u64 until = lock_history__hold(history, oldest)->from_ns;
	struct lock_account *account = lock_history__account(history, split->account);
	__s64 ns;

	if (!baseline || split->account >= history->nr_accounts) {
		lock_split__take(split, until, share);
		split->seq = oldest;
		return;
	}

	ns = baseline->ns[split->account++ % LOCK_ACCOUNTS];
	if (ns < 0)
		ns = 0;
	lock_split__take(split, split->from_ns + ns < until ? split->from_ns + ns : until, share);

	share->holder = account->holder;
	share->stack = account->stack;
	share->hold_ns = account->unclaimed_ns < share->ns ? account->unclaimed_ns : share->ns;
	account->unclaimed_ns -= share->hold_ns;
}

/* Take the next share off @split, while lock_split__has_more().  @baseline may be NULL. */
static __always_inline void lock_split__next(struct lock_split *split, struct lock_history *history,
					     const struct lock_baseline *baseline,
					     struct lock_share *share)
{
	__u64 seq = split->seq, over, unclaimed;
	struct lock_hold *hold;

	if (lock_split__is_overwritten(split, history)) {
		lock_split__next_account(split, history, baseline, share);
		return;
	}

	hold = lock_history__hold(history, seq);
	over = seq == history->seq ? split->end_ns : lock_history__hold(history, seq + 1)->from_ns;
	lock_split__take(split, seq == split->last ? split->end_ns : over, share);
	split->seq++;

	/* Many waiters may overlap one hold, but its length is reported as hold time once. */
	unclaimed = lock_hold__unclaimed(hold, over);
	share->holder = hold->holder;
	share->stack = hold->stack;
	share->hold_ns = unclaimed < share->ns ? unclaimed : share->ns;
	hold->claimed_ns += share->hold_ns;
}

/* The last share counts the wait itself, so it has a row even if it is empty. */
static __always_inline bool lock_share__has_row(const struct lock_share *share, bool last)
{
	return last || share->ns;
}

/* Make @key that of a share of @holder, which may be NULL or have no id if it is unknown. */
static __always_inline void lock_key__set_owner(struct lock_key *key,
						const struct lock_holder *holder, __u64 stack,
						bool by_owner, bool by_stack)
{
	bool known = holder && holder->id;

	key->flags |= LOCK_KEY_IS_SHARE;
	key->owner_tid = !known ? -1 : by_owner ? holder->tid : 0;
	if (by_owner) {
		key->owner[0] = known ? holder->comm[0] : 0;
		key->owner[1] = known ? holder->comm[1] : 0;
	}
	if (by_stack)
		key->owner_stack = known ? stack : 0;
	key->owner_process = known ? holder->process : 0;
	key->owner_ustack = known ? holder->ustack : 0;
}

#endif /* UTIL_BPF_SKEL_LOCK_OWNER_SPLIT_H */
