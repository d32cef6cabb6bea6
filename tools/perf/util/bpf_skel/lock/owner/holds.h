/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * Who held a lock while somebody waited for it, for BPF and user space alike.
 *
 * The history of a contended lock is a sequence of holds without gaps: each
 * lasts until the next begins, so the delay between a release and the next
 * acquisition goes to the task that released.
 *
 * Only the last holds are kept, but a waiter that is starved may see thousands.
 * So each hold is also added to the account of its holder and stack, and such a
 * waiter goes by how much the accounts have grown since it began.
 */
#ifndef UTIL_BPF_SKEL_LOCK_OWNER_HOLDS_H
#define UTIL_BPF_SKEL_LOCK_OWNER_HOLDS_H

#include "../../lock_data.h"

/* Both are powers of two. */
#define LOCK_HOLDS	32
#define LOCK_ACCOUNTS	32

#define LOCK_FIT_HOLDER	(1LL << 61)
#define LOCK_FIT_EXACT	(1LL << 62)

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
	__u16			site;
	__u16			shared;		/* others may hold the lock as well */
	__u32			account;	/* once it has ended */
};

struct lock_account {
	struct lock_holder	holder;
	__u64			stack;
	__u64			ns;		/* the length of its holds */
	__u64			unclaimed_ns;	/* hold time of those that are forgotten */
	__u64			opened;		/* the history's seq at that time */
	__u64			weight_ns;	/* like @ns, but it leaks */
	__u64			last_ns;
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
	__u64			booked;		/* the holds before this one are in accounts */
	__s64			best_fit;	/* scratch space, out of the verifier's sight */
	__u64			nr_accounts;
	struct lock_hold	holds[LOCK_HOLDS];
	struct lock_account	accounts[LOCK_ACCOUNTS];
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

static __always_inline struct lock_account *lock_history__account(struct lock_history *history,
								  __u64 nr)
{
	return &history->accounts[nr % LOCK_ACCOUNTS];
}

/* The part of the length of @hold, which ends at @end_ns, that no row has as hold time */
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
	struct lock_hold *oldest = lock_history__hold(history, history->seq + 1);
	struct lock_hold *after = lock_history__hold(history, history->seq + 2);
	struct lock_account *account = lock_history__account(history, oldest->account);

	if (history->seq + 1 >= LOCK_HOLDS && account->holder.id == oldest->holder.id)
		account->unclaimed_ns += lock_hold__unclaimed(oldest, after->from_ns);

	/* Two CPUs may report in another order than they read the clock. */
	if (from < lock_history__current(history)->from_ns)
		from = lock_history__current(history)->from_ns;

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
	history->booked = 0;
	history->nr_accounts = 0;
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

/* How well @account would serve for @hold at @now; the more, the better. */
static __always_inline __s64 lock_account__fit(const struct lock_account *account,
					       const struct lock_hold *hold, __u64 now)
{
	if (account->holder.id == hold->holder.id)
		return account->stack == hold->stack ? LOCK_FIT_EXACT : LOCK_FIT_HOLDER;

	/* Otherwise it is to be closed: better a small one, or one that has long been idle. */
	return -(__s64)(account->weight_ns >> 1) + (__s64)((now - account->last_ns) >> 4);
}

/* Call this after each change: if a hold has ended, add it to an account. */
static __always_inline void lock_history__book(struct lock_history *history)
{
	struct lock_hold *hold = lock_history__hold(history, history->seq - 1);
	__u64 now = lock_history__current(history)->from_ns, ns, idle;
	struct lock_account *account;

	if (history->booked == history->seq)
		return;

	history->booked = history->seq;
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
