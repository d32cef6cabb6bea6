/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* Split a wait among the lock's owners (split.h), and record each share in the table. */
#ifndef UTIL_BPF_SKEL_LOCK_OWNER_SHARES_BPF_H
#define UTIL_BPF_SKEL_LOCK_OWNER_SHARES_BPF_H

#include "history.bpf.h"

/* The working memory for recording one wait */
struct lock_entry {
	struct profile_event	event;
	struct lock_split	split;
	struct lock_share	share;
	struct lock_holder	waiter;
	__u64			ns;
	__u64			spin_ns;
	__u64			hold_ns;	/* the sum over its shares */
	__u64			acquired;
	__u32			how;		/* for the whole wait */
	__u32			generation;
	__u32			context;
	__s32			slot;		/* of the locked history, or -1 */
};

/*
 * One for contention_end and one for lock_flush.  These do not fit on the stack: older
 * kernels give a program and the functions that it calls 512 bytes in all.
 */
PROFILE_PERCPU_ARRAY(lock_entries, struct lock_entry, 2);

static __always_inline void lock_owner__set_key(struct lock_key *key,
						const struct lock_holder *holder, __u64 stack)
{
	lock_key__set_owner(key, holder, stack, lock_config.by_owner, lock_config.by_owner_stack);
}

__noinline int lock_shares__use_accounts(struct lock_wait *wait, struct lock_entry *entry)
{
	struct lock_history *history = entry ? lock_history__at(entry->slot) : NULL;
	struct lock_baseline *baseline = wait ? lock_wait__baseline(wait) : NULL;

	if (history && baseline)
		lock_split__use_accounts(&entry->split, history, baseline);
	return 0;
}

/*
 * With the history lock held: tell the history that @wait is over, and set up its split.
 * Returns whether the ring has lost some of its holds.
 */
__noinline int lock_shares__begin(struct lock_wait *wait, struct lock_entry *entry)
{
	struct lock_history *history = entry ? lock_history__at(entry->slot) : NULL;

	if (!wait || !history)
		return false;

	lock_split__begin(&entry->split, history, wait, entry->acquired ? &entry->waiter : NULL);
	return lock_split__is_overwritten(&entry->split, history);
}

/* Take the next share of @wait into entry->share.  Returns whether another follows. */
__noinline int lock_shares__take(struct lock_wait *wait, struct lock_entry *entry)
{
	struct lock_history *history = entry ? lock_history__at(entry->slot) : NULL;

	if (!wait || !entry)
		return false;

	if (!history) {
		lock_split__take(&entry->split, entry->split.end_ns, &entry->share);
		return false;
	}
	lock_split__next(&entry->split, history, lock_wait__baseline(wait), &entry->share);
	return lock_split__has_more(&entry->split);
}

/* Record entry->share, which @more may follow. */
__noinline int lock_shares__record(struct lock_wait *wait, struct lock_entry *entry, int more)
{
	struct lock_share *share;

	if (!wait || !entry)
		return 0;

	share = &entry->share;
	entry->hold_ns += share->hold_ns;
	if (!lock_config.share_rows || !lock_share__has_row(share, !more))
		return 0;

	/* The wait itself is counted with the last owner. */
	entry->event.how = more ? PROFILE_TIMED : entry->how;
	entry->event.ns = share->ns;
	entry->event.start_ns = share->from_ns;
	entry->event.part_ns[LOCK_PART_SPIN] = share->spin_ns;
	entry->event.part_ns[LOCK_PART_HOLD] = share->hold_ns;
	lock_owner__set_key(&wait->key, &share->holder, share->stack);
	lock_key__record(&wait->key, entry->generation, entry->context, &entry->event);
	return 0;
}

/* If the only waiter gets the lock, its history is freed, and nobody reads the hold that begins. */
static __always_inline bool lock_shares__is_last_wait(const struct lock_entry *entry)
{
	struct lock_history *history = lock_history__at(entry->slot);

	return history && entry->acquired && PEEK(history->waiters) == 1;
}

/* Split @wait, and record all shares but the last, which needs the history lock no longer. */
static __always_inline void lock_shares__split(struct lock_wait *wait, struct lock_entry *entry)
{
	bool overwritten = lock_shares__begin(wait, entry);

	if (overwritten || !lock_shares__is_last_wait(entry))
		lock_owner__changed(entry->slot);
	if (entry->ns < lock_config.min_ns)
		return;

	if (overwritten)
		lock_shares__use_accounts(wait, entry);
	for (int i = 0; i < LOCK_MAX_SHARES && lock_shares__take(wait, entry); i++)
		lock_shares__record(wait, entry, true);
}

static __always_inline void lock_shares__record_last(struct lock_wait *wait,
						     struct lock_entry *entry)
{
	if (entry->ns >= lock_config.min_ns)
		lock_shares__record(wait, entry, false);

	lock_owner__set_key(&wait->key, NULL, 0);
	wait->key.owner_tid = 0;
	wait->key.flags &= ~LOCK_KEY_IS_SHARE;
}

#endif /* UTIL_BPF_SKEL_LOCK_OWNER_SHARES_BPF_H */
