/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* Split a wait among the holds of lock/owner/holds.h that it overlaps.  The shares add up to it. */
#ifndef UTIL_BPF_SKEL_LOCK_OWNER_SPLIT_H
#define UTIL_BPF_SKEL_LOCK_OWNER_SPLIT_H

#include "holds.h"

/* The accounts, then the unknown rest, then the holds */
#define LOCK_MAX_SHARES	(LOCK_ACCOUNTS + 1 + LOCK_HOLDS)

/* How the accounts stood when a wait began.  Spinning waits have none: their locks are fair. */
struct lock_marks {
	__u64	ns[LOCK_ACCOUNTS];
	__u64	lead_ns;	/* how long the first hold had lasted already */
	__u64	holder;		/* its id, as far as it was known */
	/* Scratch space */
	__s64	best;
	__u64	account;
};

/* What is left of a wait that is being split */
struct lock_split {
	__u64	from_ns;
	__u64	end_ns;
	__u64	ns;		/* to be shared out: at most end_ns - from_ns */
	__u64	spin_ns;
	__u64	seq;		/* the next hold */
	__u64	last;
	__u64	account;	/* the next account, while that hold is a forgotten one */
};

struct lock_share {
	struct lock_holder	holder;
	__u64			stack;
	__u64			from_ns;
	__u64			ns;
	__u64			spin_ns;
	__u64			hold_ns;
};

static __always_inline void lock_marks__take(struct lock_marks *marks,
					     struct lock_history *history, __u64 now)
{
	struct lock_hold *hold = lock_history__current(history);

	marks->lead_ns = now > hold->from_ns ? now - hold->from_ns : 0;
	marks->holder = hold->holder.id;
	for (__u32 i = 0; i < LOCK_ACCOUNTS && i < history->nr_accounts; i++)
		marks->ns[i] = history->accounts[i].ns;
}

static __always_inline bool lock_split__is_forgotten(const struct lock_split *split,
						     const struct lock_history *history)
{
	return history->seq - split->seq >= LOCK_HOLDS;
}

/* Turn the marks into how much each account has grown since hold @first. */
static __always_inline void lock_marks__grown(struct lock_marks *marks,
					      struct lock_history *history, __u64 first)
{
	for (__u32 i = 0; i < LOCK_ACCOUNTS && i < history->nr_accounts; i++) {
		struct lock_account *account = &history->accounts[i];

		marks->ns[i] = account->ns - (account->opened > first ? 0 : marks->ns[i]);
	}
}

/* Take off the holds that are still known, and will have shares of their own. */
static __always_inline void lock_marks__less_recent(struct lock_marks *marks,
						    struct lock_history *history)
{
	for (__u32 age = 1; age < LOCK_HOLDS; age++) {
		__u64 seq = history->seq - age;
		struct lock_hold *hold = lock_history__hold(history, seq);

		if (lock_history__account(history, hold->account)->opened <= seq + 1) {
			marks->ns[hold->account % LOCK_ACCOUNTS] -=
				lock_history__hold(history, seq + 1)->from_ns - hold->from_ns;
		}
	}
}

/* Take off what the first hold had before the wait: from its holder's account that grew most. */
static __always_inline void lock_marks__less_lead(struct lock_marks *marks,
						  struct lock_history *history)
{
	marks->best = -1;
	for (__u32 i = 0; i < LOCK_ACCOUNTS && i < history->nr_accounts; i++) {
		__s64 fit = marks->ns[i];

		if (fit < (__s64)marks->lead_ns)
			continue;
		if (history->accounts[i].holder.id == marks->holder)
			fit += LOCK_FIT_HOLDER;
		if (fit > marks->best) {
			marks->best = fit;
			marks->account = i;
		}
	}
	if (marks->best >= 0)
		marks->ns[marks->account % LOCK_ACCOUNTS] -= marks->lead_ns;
}

/*
 * @wait is over at split->end_ns: bring the history up to date, and choose the
 * holds to split it among.  @winner is the waiter if it has got the lock.  Then
 * call lock_history__book(), and if the first hold is forgotten, lock_split__recall().
 */
static __always_inline void lock_split__begin(struct lock_split *split,
					      struct lock_history *history,
					      const struct lock_wait *wait,
					      const struct lock_holder *winner)
{
	/* Where the waiter took the lock is the first that we know of its hold. */
	__u64 stack = wait->key.flags & LOCK_KEY_HAS_FRAMES ? wait->key.stack : 0;

	split->seq = history->seq - (__u32)(history->seq - wait->first_hold);
	split->last = history->seq;
	split->account = 0;
	if (winner) {
		split->last = lock_history__acquire(history, winner, wait->flags, stack, split->seq,
						    split->end_ns);
	} else {
		lock_history__settle(history, split->end_ns);
	}
}

/* Leave in @marks each account's part of the holds that the history has forgotten. */
static __always_inline void lock_split__recall(const struct lock_split *split,
					       struct lock_history *history,
					       struct lock_marks *marks)
{
	lock_marks__grown(marks, history, split->seq);
	lock_marks__less_recent(marks, history);
	lock_marks__less_lead(marks, history);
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

static __always_inline void lock_split__next_account(struct lock_split *split,
						     struct lock_history *history,
						     const struct lock_marks *marks,
						     struct lock_share *share)
{
	__u64 oldest = history->seq - LOCK_HOLDS + 1;
	__u64 until = lock_history__hold(history, oldest)->from_ns;
	struct lock_account *account = lock_history__account(history, split->account);
	__s64 ns;

	if (!marks || split->account >= history->nr_accounts) {
		lock_split__take(split, until, share);
		split->seq = oldest;
		return;
	}

	ns = marks->ns[split->account++ % LOCK_ACCOUNTS];
	if (ns < 0)
		ns = 0;
	lock_split__take(split, split->from_ns + ns < until ? split->from_ns + ns : until, share);

	share->holder = account->holder;
	share->stack = account->stack;
	share->hold_ns = account->unclaimed_ns < share->ns ? account->unclaimed_ns : share->ns;
	account->unclaimed_ns -= share->hold_ns;
}

/* Take the next share off @split, until split->seq has passed split->last.  @marks may be NULL. */
static __always_inline void lock_split__next(struct lock_split *split, struct lock_history *history,
					     const struct lock_marks *marks,
					     struct lock_share *share)
{
	__u64 seq = split->seq, over, unclaimed;
	struct lock_hold *hold;

	if (lock_split__is_forgotten(split, history)) {
		lock_split__next_account(split, history, marks, share);
		return;
	}

	hold = lock_history__hold(history, seq);
	over = seq == history->seq ? split->end_ns : lock_history__hold(history, seq + 1)->from_ns;
	lock_split__take(split, seq == split->last ? split->end_ns : over, share);
	split->seq++;

	/* However many have waited, their shares account for the hold's length once. */
	unclaimed = lock_hold__unclaimed(hold, over);
	share->holder = hold->holder;
	share->stack = hold->stack;
	share->hold_ns = unclaimed < share->ns ? unclaimed : share->ns;
	hold->claimed_ns += share->hold_ns;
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
}

#endif /* UTIL_BPF_SKEL_LOCK_OWNER_SPLIT_H */
