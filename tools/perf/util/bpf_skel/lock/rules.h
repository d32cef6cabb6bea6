/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * Which contention_end belongs to which contention_begin.  BPF, the perf.data
 * source and the unit tests all run this code, each on a store of its own.
 *
 * A spinning wait keeps its CPU, so it goes on that CPU's stack: idle tasks all
 * have tid 0, and an interrupt has no task.  Any other wait is kept by thread.
 * Events go missing, so each event first throws out the open waits that it
 * proves to be over.  They are counted as lost; none is joined with another.
 */
#ifndef UTIL_BPF_SKEL_LOCK_RULES_H
#define UTIL_BPF_SKEL_LOCK_RULES_H

#include "../lock_data.h"

/* One contention_begin or contention_end */
struct lock_event {
	__u64	lock;
	__u64	switch_id;	/* changes whenever the CPU switches tasks */
	__u32	tid;
	__u8	flags;		/* of a begin */
	__u8	interrupt;
};

/* What a contention_begin turns out to be */
enum lock_begin {
	LOCK_BEGIN_NONE = -1,	/* a later phase of a mutex's wait, or a wait that is lost */
	LOCK_BEGIN_NEW,
	LOCK_BEGIN_INNER,	/* a new wait that may sleep, inside another of its thread */
};

/* Whoever includes this file defines these.  @depth is 0, or 1 for a wait inside a wait. */
struct lock_store;
static struct lock_wait *lock_store__find(struct lock_store *store, __u32 tid, __u32 depth);
static struct lock_wait *lock_store__claim(struct lock_store *store, __u32 tid, __u32 depth);
static void lock_store__release(struct lock_store *store, struct lock_wait *wait);
/* @wait, which was being timed, is over, and nobody saw when. */
static void lock_store__abandon(struct lock_store *store, struct lock_wait *wait);
static void lock_store__lose(struct lock_store *store, enum lock_lost reason);
static __u64 lock_store__now(struct lock_store *store);
/* Is the current task on the mutex's list of waiters?  @wait may be NULL. */
static bool lock_store__queued(struct lock_store *store, const struct lock_event *event,
			       const struct lock_wait *wait);

#ifdef __bpf__
/* Keep the compiler from dropping or delaying a bounds check that the verifier needs. */
#define lock_rules__opaque(x)	barrier_var(x)
#else
#define lock_rules__opaque(x)	((void)(x))
#endif

/* The spinning wait at @level of the CPU's stack, or NULL. */
static __always_inline struct lock_wait *lock_spins__at(struct lock_spins *spins, __u64 level)
{
	lock_rules__opaque(level);
	if (level >= LOCK_SPIN_DEPTH)
		return NULL;
	lock_rules__opaque(level);
	return &spins->wait[level];
}

static __always_inline void lock_rules__drop(struct lock_store *store, struct lock_wait *wait)
{
	if (wait->start_ns)
		lock_store__abandon(store, wait);
	wait->start_ns = 0;
}

/* Throw out the spinning waits from @level up. */
static __always_inline void lock_rules__drop_spins(struct lock_store *store,
						   struct lock_spins *spins, __u64 level)
{
	for (int i = LOCK_SPIN_DEPTH - 1; i >= 0; i--) {
		if ((__u64)i >= level && (__u64)i < spins->depth)
			lock_rules__drop(store, &spins->wait[i]);
	}
	if (spins->depth > level)
		spins->depth = level;
}

/* Can @wait be spinning underneath the context in which @event fires? */
static __always_inline bool lock_wait__lies_under(const struct lock_wait *wait,
						  const struct lock_event *event)
{
	return wait->switch_id == event->switch_id && (event->interrupt || !wait->interrupt);
}

/* The number of spinning waits for other locks that can be open during @event. */
static __always_inline __u64 lock_rules__spins_under(struct lock_spins *spins,
						     const struct lock_event *event)
{
	int level;

	for (level = 0; level < LOCK_SPIN_DEPTH && (__u64)level < spins->depth; level++) {
		if (!lock_wait__lies_under(&spins->wait[level], event) ||
		    spins->wait[level].lock == event->lock)
			break;
	}
	return level;
}

static __always_inline void lock_wait__init(struct lock_wait *wait, const struct lock_event *event)
{
	wait->lock = event->lock;
	wait->start_ns = 0;
	wait->nested_ns = 0;
	wait->switch_id = event->switch_id;
	wait->flags = event->flags;
	wait->interrupt = event->interrupt;
	wait->has_inner = false;
	wait->has_history = false;
}

/* Begin to time @wait.  One that is never started still absorbs its own end. */
static __always_inline void lock_wait__start(struct lock_wait *wait, __u64 now)
{
	wait->spin_ns = wait->flags & LOCK_F_SPIN ? -now : 0;
	wait->start_ns = now;
}

/*
 * The time that @wait has spun up to @now.  The start of each spinning phase is
 * subtracted from spin_ns and its end is added, so the start needs no member of its
 * own.
 */
static __always_inline __u64 lock_wait__spin_ns(const struct lock_wait *wait, __u64 now)
{
	return wait->flags & LOCK_F_SPIN ? wait->spin_ns + now : wait->spin_ns;
}

/*
 * A spinning wait begins.  Call it for those that no filter selects, too: the
 * spinlock inside a semaphore or an rtmutex has the address of the whole, and
 * its end must not be taken for that of the outer wait.
 */
static __always_inline enum lock_begin lock_rules__begin_spin(struct lock_store *store,
							      struct lock_spins *spins,
							      const struct lock_event *event)
{
	struct lock_wait *wait;

	if (spins->depth)
		lock_rules__drop_spins(store, spins, lock_rules__spins_under(spins, event));

	wait = lock_spins__at(spins, spins->depth);
	if (!wait) {
		lock_store__lose(store, LOCK_LOST_TOO_DEEP);
		return LOCK_BEGIN_NONE;
	}
	lock_wait__init(wait, event);
	spins->depth++;
	return LOCK_BEGIN_NEW;
}

static __always_inline void lock_rules__drop_sleep(struct lock_store *store, struct lock_wait *wait)
{
	lock_rules__drop(store, wait);
	lock_store__release(store, wait);
}

static __always_inline void lock_rules__drop_inner(struct lock_store *store,
						   struct lock_wait *outer, __u32 tid)
{
	struct lock_wait *inner = outer->has_inner ? lock_store__find(store, tid, 1) : NULL;

	if (inner)
		lock_rules__drop_sleep(store, inner);
	outer->has_inner = false;
}

/* A mutex's wait begins by spinning, then fires again each time it sleeps or spins once more. */
static __always_inline bool lock_rules__change_phase(struct lock_store *store,
						     struct lock_wait *wait,
						     const struct lock_event *event)
{
	bool spins = event->flags & LOCK_F_SPIN;
	__u64 now;

	if (wait->lock != event->lock || !(wait->flags & event->flags & LOCK_F_MUTEX))
		return false;
	if (spins ? !lock_store__queued(store, event, wait) : !(wait->flags & LOCK_F_SPIN))
		return false;

	now = lock_store__now(store);
	wait->spin_ns = lock_wait__spin_ns(wait, now) - (spins ? now : 0);
	wait->flags = event->flags;
	return true;
}

/* Mutexes, rwsems and rtmutexes take no sleeping lock while they wait; the others may. */
static __always_inline bool lock_wait__can_enclose(const struct lock_wait *wait)
{
	__u32 type = lock_flags__type(wait->flags);

	return type != LOCK_F_MUTEX && type != LOCK_F_READ && type != LOCK_F_WRITE &&
	       type != LOCK_F_RT;
}

/*
 * The begin of a wait that may sleep, with no wait open for its lock.  It is no new
 * wait if it is a later phase of a mutex's wait whose first begin we did not time.
 */
static __always_inline enum lock_begin lock_rules__begin_first(struct lock_store *store,
							       const struct lock_event *event)
{
	if (!(event->flags & LOCK_F_MUTEX) ||
	    ((event->flags & LOCK_F_SPIN) && !lock_store__queued(store, event, NULL)))
		return LOCK_BEGIN_NEW;
	return LOCK_BEGIN_NONE;
}

/* The begin of a wait that may sleep proves that no spinning wait is open on its CPU. */
static __always_inline enum lock_begin lock_rules__begin_sleep(struct lock_store *store,
							       struct lock_spins *spins,
							       const struct lock_event *event)
{
	struct lock_wait *wait = lock_store__find(store, event->tid, 0);
	enum lock_begin begin = LOCK_BEGIN_NEW;

	if (spins->depth)
		lock_rules__drop_spins(store, spins, 0);

	if (wait) {
		struct lock_wait *last = wait->has_inner ? lock_store__find(store, event->tid, 1) :
							   wait;

		if (last && lock_rules__change_phase(store, last, event))
			return LOCK_BEGIN_NONE;

		lock_rules__drop_inner(store, wait, event->tid);
		if (wait->lock != event->lock && lock_wait__can_enclose(wait))
			begin = LOCK_BEGIN_INNER;
		else
			lock_rules__drop_sleep(store, wait);
	}

	return lock_rules__begin_first(store, event) == LOCK_BEGIN_NEW ? begin : LOCK_BEGIN_NONE;
}

/* Call this for every begin; then lock_rules__open(), if it is a wait that the filters select. */
static __always_inline enum lock_begin lock_rules__begin(struct lock_store *store,
							 struct lock_spins *spins,
							 const struct lock_event *event)
{
	return lock_flags__spin(event->flags) ? lock_rules__begin_spin(store, spins, event) :
						lock_rules__begin_sleep(store, spins, event);
}

/* The wait that @event begins, for lock_wait__start(); NULL if there is no room for it. */
static __always_inline struct lock_wait *lock_rules__open(struct lock_store *store,
							  struct lock_spins *spins,
							  const struct lock_event *event,
							  enum lock_begin begin)
{
	struct lock_wait *outer, *wait;

	if (lock_flags__spin(event->flags))
		return lock_spins__at(spins, spins->depth - 1);

	outer = begin == LOCK_BEGIN_INNER ? lock_store__find(store, event->tid, 0) : NULL;
	wait = lock_store__claim(store, event->tid, outer ? 1 : 0);
	if (!wait) {
		lock_store__lose(store, LOCK_LOST_NO_SLOT);
		return NULL;
	}
	lock_wait__init(wait, event);
	if (outer)
		outer->has_inner = true;
	return wait;
}

static __always_inline struct lock_wait *lock_rules__end_spin(struct lock_store *store,
							      struct lock_spins *spins,
							      const struct lock_event *event)
{
	__u64 level = lock_rules__spins_under(spins, event);
	struct lock_wait *wait = level < spins->depth ? lock_spins__at(spins, level) : NULL;

	if (!wait || !lock_wait__lies_under(wait, event)) {
		wait = NULL;
	} else {
		level++;
		/* The task waits for this lock, but the end is an interrupt's. */
		if (wait->interrupt != event->interrupt)
			return NULL;
	}

	if (level < spins->depth)
		lock_rules__drop_spins(store, spins, level);
	return wait;
}

static __always_inline struct lock_wait *lock_rules__end_sleep(struct lock_store *store,
							       const struct lock_event *event)
{
	struct lock_wait *wait = lock_store__find(store, event->tid, 0);

	if (!wait)
		return NULL;

	if (wait->lock == event->lock) {
		lock_rules__drop_inner(store, wait, event->tid);
		return wait;
	}

	wait = wait->has_inner ? lock_store__find(store, event->tid, 1) : NULL;
	return wait && wait->lock == event->lock ? wait : NULL;
}

/* The wait that @event ends, or NULL.  Once it is counted, call lock_rules__close(). */
static __always_inline struct lock_wait *lock_rules__end(struct lock_store *store,
							 struct lock_spins *spins,
							 const struct lock_event *event)
{
	struct lock_wait *wait = spins->depth ? lock_rules__end_spin(store, spins, event) : NULL;

	return wait || event->interrupt ? wait : lock_rules__end_sleep(store, event);
}

/*
 * Forget @wait, which was counted up to @end_ns, or not at all if that is 0.  With
 * @exclusive, the wait around it will leave out the time that has been counted already.
 */
static __always_inline void lock_rules__close(struct lock_store *store, struct lock_spins *spins,
					      struct lock_wait *wait, __u32 tid, bool exclusive,
					      __u64 end_ns)
{
	struct lock_wait *around = NULL;
	__u64 ns = 0;

	if (exclusive)
		ns = end_ns ? end_ns - wait->start_ns : wait->nested_ns;

	wait->start_ns = 0;
	if (lock_flags__spin(wait->flags)) {
		spins->depth--;
		if (ns)
			around = lock_spins__at(spins, spins->depth - 1);
	} else {
		lock_store__release(store, wait);
	}

	if (ns && !around)
		around = lock_store__find(store, tid, 1) ?: lock_store__find(store, tid, 0);
	if (around)
		around->nested_ns += ns;
}

/*
 * The time to count for @wait at @now, and in *@spin_ns the part spent spinning.
 * @exclusive leaves out the nested waits; @spin_only, a mutex's sleep.
 */
static __always_inline __u64 lock_wait__time(const struct lock_wait *wait, __u64 now,
					     bool exclusive, bool spin_only, __u64 *spin_ns)
{
	__u64 ns = now > wait->start_ns ? now - wait->start_ns : 0;
	__u64 spun = lock_wait__spin_ns(wait, now);

	if (exclusive)
		ns -= wait->nested_ns < ns ? wait->nested_ns : ns;

	*spin_ns = spun < ns ? spun : ns;
	return spin_only && (wait->flags & LOCK_F_MUTEX) ? *spin_ns : ns;
}

#endif /* UTIL_BPF_SKEL_LOCK_RULES_H */
