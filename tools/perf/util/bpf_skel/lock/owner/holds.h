/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * Who held a lock while somebody waited for it.  BPF and perf.data both run this code.
 *
 * The history of a contended lock is a sequence of holds without gaps: each lasts until
 * the next begins, so the delay between a release and the next acquisition goes to the
 * task that released.
 *
 * A ring keeps the last LOCK_HOLDS holds, but a waiter that is starved may see
 * thousands.  So the length of each hold is also added to an account for its holder and
 * stack.  The time that such a waiter spent behind overwritten holds is divided by how
 * much each account has grown since the wait began.
 */
#ifndef UTIL_BPF_SKEL_LOCK_OWNER_HOLDS_H
#define UTIL_BPF_SKEL_LOCK_OWNER_HOLDS_H

#include "../../lock_data.h"

/* Both are powers of two. */
#define LOCK_HOLDS	32
#define LOCK_ACCOUNTS	32

/* Scores of an account that has a hold's holder, and its stack too */
#define LOCK_FIT_HOLDER	(1LL << 61)
#define LOCK_FIT_EXACT	(1LL << 62)

/* Where the stack of a hold was taken.  A higher value says more about what the holder did. */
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
	__s32	tid;		/* in perf's PID namespace */
	__u64	comm[2];
	__u64	process;	/* an interned lock_process, or 0 */
	__u64	ustack;
};

struct lock_hold {
	struct lock_holder	holder;
	__u64			from_ns;
	__u64			released_ns;	/* 0 unless the release was seen */
	__u64			claimed_ns;	/* already reported as hold time */
	__u64			stack;
	__u16			site;		/* enum lock_site */
	__u16			shared;		/* others may hold the lock as well */
	__u32			account;	/* its index, once the hold has ended */
};

/* The sum of the holds of one holder with one stack */
struct lock_account {
	struct lock_holder	holder;
	__u64			stack;
	__u64			ns;		/* the length of its holds */
	__u64			unclaimed_ns;	/* unreported hold time of overwritten holds */
	__u64			opened;		/* lock_history.seq when it was opened */
	__u64			weight_ns;	/* @ns, less an eighth of the idle time */
	__u64			last_ns;	/* the end of its last hold */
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
	__u64			charged;	/* the holds before this one are in accounts */
	/* Loops read these from memory: in a register, the verifier would track each value. */
	__volatile__ __s64	best_fit;
	__volatile__ __u64	nr_accounts;
	struct lock_hold	holds[LOCK_HOLDS];
	struct lock_account	accounts[LOCK_ACCOUNTS];
};

/*
 * A semaphore or an rtmutex has the address of the spinlock inside it, so bit 0 is the
 * spinlock's.
 */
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

static __always_inline struct lock_account *lock_history__account(struct lock_history *history,
								  __u64 nr)
{
	return &history->accounts[nr % LOCK_ACCOUNTS];
}

/* The part of the length of @hold, which ends at @end_ns, not yet reported as hold time */
static __always_inline __u64 lock_hold__unclaimed(const struct lock_hold *hold, __u64 end_ns)
{
	__u64 taken = hold->from_ns + hold->claimed_ns;

	end_ns = hold->released_ns ?: end_ns;
	return end_ns > taken ? end_ns - taken : 0;
}

static __always_inline bool lock_hold__is_by(const struct lock_hold *hold, __u32 id)
{
	return hold->holder.id == id && !hold->released_ns;
}

/* Make @stack that of @hold, unless the hold has one from a better source. */
static __always_inline void lock_hold__set_stack(struct lock_hold *hold, __u64 stack,
						 enum lock_site site)
{
	if (stack && site >= hold->site) {
		hold->stack = stack;
		hold->site = site;
	}
}

/* A task holds a kernel lock within one system call or fault, so a hold has one user stack. */
static __always_inline void lock_hold__set_ustack(struct lock_hold *hold, __u64 ustack)
{
	if (ustack)
		hold->holder.ustack = ustack;
}

/* Name another holder for the current hold. */
static __always_inline void lock_history__set_holder(struct lock_history *history,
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

/*
 * If the holder was off its CPU for most of the current hold, use the stack of its
 * longest sleep.
 */
static __always_inline void lock_history__pick_stack(struct lock_history *history, __u64 now)
{
	struct lock_hold *hold = lock_history__current(history);

	if (!hold->stack || 2 * history->off_ns >= (hold->released_ns ?: now) - hold->from_ns)
		lock_hold__set_stack(hold, history->off_stack, LOCK_SITE_SLEEP);
}

static __always_inline void lock_history__start(struct lock_history *history, __u64 from,
						const struct lock_holder *holder, bool shared)
{
	struct lock_hold *hold = lock_history__current(history);

	hold->from_ns = from;
	hold->released_ns = 0;
	hold->claimed_ns = 0;
	hold->shared = shared;
	lock_history__set_holder(history, holder);
}

/* End the current hold and begin one by @holder, which overwrites the oldest in the ring. */
static __always_inline void lock_history__next(struct lock_history *history, __u64 from,
					       const struct lock_holder *holder, bool shared)
{
	struct lock_hold *oldest = lock_history__hold(history, history->seq + 1);
	struct lock_hold *after = lock_history__hold(history, history->seq + 2);
	struct lock_account *account = lock_history__account(history, oldest->account);

	if (history->seq + 1 >= LOCK_HOLDS && account->holder.id == oldest->holder.id)
		account->unclaimed_ns += lock_hold__unclaimed(oldest, after->from_ns);

	/* Two CPUs may report in another order than they read the clock. */
	if (from < lock_history__current(history)->from_ns)
		from = lock_history__current(history)->from_ns;

	lock_history__pick_stack(history, from);
	history->seq++;
	lock_history__start(history, from, holder, shared);
}

/* The lock has got its first waiter, which waits with @flags.  The holder is not yet known. */
static __always_inline void lock_history__init(struct lock_history *history, __u64 lock,
					       __u32 flags, __u64 now)
{
	struct lock_holder nobody = {};

	history->lock = lock;
	history->waiters = 0;
	history->seq = 0;
	history->charged = 0;
	history->nr_accounts = 0;
	/* A writer may be waiting for readers; a semaphore is always shared. */
	lock_history__start(history, now, &nobody, !flags || (flags & LOCK_F_WRITE));
}

/* The lock's owner field names @holder, or says that readers have it if @holder has no id. */
static __always_inline void lock_history__observe(struct lock_history *history,
						  const struct lock_holder *holder, __u64 now)
{
	struct lock_hold *hold = lock_history__current(history);

	if (holder->id ? lock_hold__is_by(hold, holder->id) : hold->shared)
		return;

	/* The current hold has no known holder yet: it is @holder's, from its start. */
	if (!hold->holder.id && !hold->released_ns && (!hold->shared || !history->waiters))
		lock_history__start(history, hold->from_ns, holder, !holder->id);
	else
		lock_history__next(history, hold->released_ns ?: now, holder, !holder->id);
}

/*
 * @holder has released the lock.  Mutexes and rwsems fire contended_release after the
 * unlock, when the next owner may be known already; @late says that the current hold is
 * that next owner's.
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
			if (was_before) {
				lock_hold__set_stack(before, stack, LOCK_SITE_RELEASE);
				lock_hold__set_ustack(before, holder->ustack);
			}
			return;
		}

		/* Of several readers, the last to release is charged with the whole hold. */
		if (hold->shared || !hold->holder.id)
			lock_history__set_holder(history, holder);
		else
			lock_history__next(history, hold->released_ns ?: now, holder, false);
		hold = lock_history__current(history);
	}

	hold->released_ns = now;
	lock_hold__set_stack(hold, stack, LOCK_SITE_RELEASE);
	lock_hold__set_ustack(hold, holder->ustack);
}

/*
 * @holder, which has waited since hold number @first, has got the lock.  Returns the
 * number of the last hold that it has waited for.
 */
static __always_inline __u64 lock_history__acquire(struct lock_history *history,
						   const struct lock_holder *holder, __u32 flags,
						   __u64 stack, __u64 first, __u64 now)
{
	struct lock_hold *hold = lock_history__current(history);
	bool reader = flags & LOCK_F_READ;

	/* Readers that are woken together share one hold. */
	if (history->seq > first && reader && hold->shared && !hold->released_ns)
		return history->seq - 1;
	/* Another waiter may have seen @holder in the owner field already. */
	if (history->seq == first || !lock_hold__is_by(hold, holder->id))
		lock_history__next(history, now, holder, reader || !flags);

	lock_hold__set_stack(lock_history__current(history), stack, LOCK_SITE_ACQUIRE);
	lock_hold__set_ustack(lock_history__current(history), holder->ustack);
	return history->seq - 1;
}

/* The holder is back on a CPU, or the trace ends.  Returns whether this sleep was its longest. */
static __always_inline bool lock_history__switch_in(struct lock_history *history, __u64 now)
{
	__u64 ns = now > history->off_since_ns ? now - history->off_since_ns : 0;

	history->off_ns += ns;
	history->off_since_ns = now;
	if (ns <= history->longest_off_ns)
		return false;

	history->longest_off_ns = ns;
	return true;
}

/* How well @account would serve for @hold at @now; the highest score wins. */
static __always_inline __s64 lock_account__fit(const struct lock_account *account,
					       const struct lock_hold *hold, __u64 now)
{
	if (account->holder.id == hold->holder.id) {
		__u64 difference = (account->stack ^ hold->stack) |
				   (account->holder.process ^ hold->holder.process) |
				   (account->holder.ustack ^ hold->holder.ustack);

		return difference ? LOCK_FIT_HOLDER : LOCK_FIT_EXACT;
	}

	/* Another holder's account would be reused: prefer a small one, or a long idle one. */
	return -(__s64)(account->weight_ns >> 1) + (__s64)((now - account->last_ns) >> 4);
}

/* Call this after each change to @history: if a hold has ended, add it to an account. */
static __always_inline void lock_history__charge(struct lock_history *history)
{
	struct lock_hold *hold = lock_history__hold(history, history->seq - 1);
	__u64 now = lock_history__current(history)->from_ns, ns, idle;
	struct lock_account *account;

	if (history->charged == history->seq)
		return;

	history->charged = history->seq;
	history->best_fit = -LOCK_FIT_EXACT;
	for (__u32 i = 0; i < LOCK_ACCOUNTS && i < history->nr_accounts; i++) {
		__s64 fit = lock_account__fit(&history->accounts[i], hold, now);

		if (fit > history->best_fit) {
			history->best_fit = fit;
			hold->account = i;
		}
	}

	if (history->best_fit < LOCK_FIT_EXACT && history->nr_accounts < LOCK_ACCOUNTS) {
		hold->account = history->nr_accounts++;
		history->best_fit = 0;
	}

	account = lock_history__account(history, hold->account);
	if (history->best_fit < LOCK_FIT_HOLDER) {
		__builtin_memset(account, 0, sizeof(*account));
		account->holder = hold->holder;
		account->stack = hold->stack;
		account->opened = history->seq;
	}

	ns = now - hold->from_ns;
	idle = (hold->from_ns - account->last_ns) >> 3;
	account->weight_ns = ns + (account->weight_ns > idle ? account->weight_ns - idle : 0);
	account->last_ns = now;
	account->ns += ns;
}

#endif /* UTIL_BPF_SKEL_LOCK_OWNER_HOLDS_H */
