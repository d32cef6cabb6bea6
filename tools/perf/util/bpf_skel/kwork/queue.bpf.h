/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * Work items between workqueue_queue_work and workqueue_execute_start.
 *
 * An item's last two queueings (rules.h says why two) are in a slot table, under
 * the item's address and that plus one.  Whoever clears queued_ns releases the
 * slot, so a start and the next queueing need no lock, even on two CPUs at once.
 */
#ifndef UTIL_BPF_SKEL_KWORK_QUEUE_BPF_H
#define UTIL_BPF_SKEL_KWORK_QUEUE_BPF_H

#include "armings.bpf.h"

/* In work_struct.data.  From the queue event until it is on a list, an item is only PENDING. */
#define KWORK_DATA_PENDING	1
#define KWORK_DATA_INACTIVE	2
#define KWORK_DATA_PWQ		4
#define KWORK_DATA_QUEUED	(KWORK_DATA_PENDING | KWORK_DATA_PWQ)

/* How often to look whether another CPU has inserted the item: tens of microseconds. */
#define KWORK_SETTLE_TRIES	2000

struct kwork_found {
	__u64	newer_ns;
	__u64	older_ns;
	__s32	newer;		/* slots, or -1 */
	__s32	older;
	__u64	free_key;	/* for the next queueing, once the older is gone */
};

struct kwork_insertion {
	__u64	work;
	__u64	pool;
	__u32	state;		/* the bits of KWORK_DATA_QUEUED */
	__u32	unfinished;
};

PROFILE_ARRAY(kwork_queueings, struct kwork_queueing);
PROFILE_ARRAY(kwork_origins, struct kwork_origin);

static __always_inline __u64 kwork_queue__time(int slot)
{
	struct kwork_queueing *queueing = slot < 0 ? NULL : profile_at(&kwork_queueings, slot);

	return queueing ? PEEK(queueing->queued_ns) : 0;
}

static __always_inline void __kwork_queue__find(__u64 work, struct kwork_found *found)
{
	__u64 first_ns, second_ns;
	int first, second;

	first = profile_slots__find(kwork_config.queueings, work);
	second = profile_slots__find(kwork_config.queueings, work + 1);
	first_ns = kwork_queue__time(first);
	second_ns = kwork_queue__time(second);

	if (second_ns > first_ns) {
		*found = (struct kwork_found){ second_ns, first_ns, second, first, work };
	} else {
		/* A slot without a time is being released, and would hide a new one of its key. */
		*found = (struct kwork_found){ first_ns, second_ns, first, second,
					       first < 0 ? work : work + 1 };
	}
}

/* Returns whether @queueing, which is in @slot, was still that of @queued_ns. */
static __always_inline bool __kwork_queue__drop(struct kwork_queueing *queueing, int slot,
						__u64 queued_ns)
{
	if (__sync_val_compare_and_swap(&queueing->queued_ns, queued_ns, 0) != queued_ns)
		return false;
	profile_slots__release(kwork_config.queueings, slot);
	return true;
}

/* These two are for what is rare. */
__noinline int kwork_queue__find(__u64 work, struct kwork_found *found)
{
	if (kwork_config.queueings && found)
		__kwork_queue__find(work, found);
	return 0;
}

__noinline int kwork_queue__drop(int slot, __u64 queued_ns)
{
	struct kwork_queueing *queueing;

	queueing = kwork_config.queueings && queued_ns ? profile_at(&kwork_queueings, slot) : NULL;
	return queueing && __kwork_queue__drop(queueing, slot, queued_ns);
}

/*
 * The barrier of a flush starts without having been queued.  Another CPU has mostly written
 * both the slot and its queueing, and reading them together lets the two cache misses overlap.
 */
static __always_inline bool kwork_queue__has(__u64 work)
{
	__u32 home = profile_slots__home(kwork_config.queueings, work);

	kwork_queue__time(home * PROFILE_BUCKET_SLOTS);
	return profile_slots__find(kwork_config.queueings, work) >= 0 ||
	       profile_slots__find(kwork_config.queueings, work + 1) >= 0;
}

static __always_inline struct kwork_queueing *kwork_queue__newest(__u64 work)
{
	struct kwork_found found = {};

	kwork_queue__find(work, &found);
	return found.newer_ns ? profile_at(&kwork_queueings, found.newer) : NULL;
}

/* After the trace, the first event of an item shows whether it was still queued. */
static __always_inline void kwork_queue__after_trace(__u64 work, __u64 started_func)
{
	struct kwork_queueing *queueing = kwork_queue__newest(work);

	if (!queueing || queueing->seen > KWORK_SEEN_OFF_QUEUE)
		return;
	queueing->seen = queueing->func == started_func ? KWORK_SEEN_AFTER_TRACE :
							  KWORK_SEEN_REQUEUED;
}

static __always_inline void kwork_queue__add(void *ctx, struct pool_workqueue___kwork *pwq,
					     __u64 work, __u64 func)
{
	struct kwork_found found = {};
	struct kwork_origin *origin;
	struct kwork_queueing *queueing;
	int slot;

	__kwork_queue__find(work, &found);
	if (found.older_ns)
		kwork_queue__drop(found.older, found.older_ns);

	slot = profile_slots__claim(kwork_config.queueings, found.free_key);
	queueing = profile_at(&kwork_queueings, slot);
	if (!queueing) {
		/* The start that is coming must not find an earlier time. */
		kwork_queue__drop(found.newer, found.newer_ns);
		profile_lose(KWORK_LOST_QUEUED);
		return;
	}

	origin = kwork_config.by_origin ? profile_at(&kwork_origins, slot) : NULL;
	if (origin) {
		if (!kwork_armings__delayed(work, origin))
			kwork_origin__take(origin, ctx, KWORK_CONTEXT_QUEUE);
		if (kwork_config.by_workqueue)
			bpf_probe_read_kernel_str(origin->workqueue, sizeof(origin->workqueue),
						  pwq->wq->name);
	}
	queueing->func = func;
	queueing->active_ns = 0;
	queueing->pool = profile_address(pwq->pool);
	queueing->cpu = pwq->pool->cpu;
	queueing->seen = KWORK_SEEN_NOTHING;
	/* The clock comes last, so that the time for the stack is not part of the delay. */
	profile_store_release(&queueing->queued_ns, bpf_ktime_get_ns());
}

static __always_inline __u64 kwork_queue__data(__u64 work)
{
	return profile_read((struct work_struct___kwork *)work, data.counter);
}

/* A kernel without queued spinlocks counts as one whose pools are never locked. */
static __always_inline bool kwork_queue__pool_locked(__u64 addr)
{
	struct worker_pool___kwork *pool = (void *)addr;

	return bpf_core_field_exists(pool->lock.raw_lock.val) &&
	       profile_read(pool, lock.raw_lock.val.counter);
}

/* A CPU holds the pool's lock from the queue event until the item is on a list. */
static long kwork_queue__settled(__u32 try, struct kwork_insertion *insertion)
{
	bool locked = kwork_queue__pool_locked(insertion->pool);

	insertion->state = kwork_queue__data(insertion->work) & KWORK_DATA_QUEUED;
	insertion->unfinished = locked && insertion->state == KWORK_DATA_PENDING;
	return !insertion->unfinished;
}

/*
 * Whether an item that starts and is only PENDING has been queued again, by the queueing in @slot
 * or a later one.  An insertion that outlasts the loop is that of a virtual CPU that does not run.
 */
static __always_inline bool kwork_queue__requeued(__u64 work, int slot)
{
	struct kwork_queueing *queueing = profile_at(&kwork_queueings, slot);
	struct kwork_insertion insertion = { .work = work, .pool = queueing ? queueing->pool : 0 };

	bpf_loop(KWORK_SETTLE_TRIES, kwork_queue__settled, &insertion, 0);
	return insertion.unfinished || insertion.state == KWORK_DATA_QUEUED;
}

/*
 * Consume the queueing of the run that started at @now_ns; @data was read after
 * that.  Fills the key's origin, and returns whether there was a queueing.
 */
static __always_inline bool kwork_queue__take(struct kwork_key *key, __u64 data, __u64 now_ns,
					      struct kwork_queueing *taken)
{
	bool requeued = (data & KWORK_DATA_QUEUED) == KWORK_DATA_QUEUED;
	struct kwork_found found = {};
	struct kwork_origin *origin;
	struct kwork_queueing *queueing;
	__u64 work = key->item;
	enum kwork_pick pick;
	int slot;

	__kwork_queue__find(work, &found);
	/*
	 * Either another CPU is queueing the item, with interrupts off, and the
	 * newer queueing is that one; or a timer is armed, and the older was cancelled.
	 */
	if (found.older_ns && found.newer_ns <= now_ns &&
	    (data & KWORK_DATA_QUEUED) == KWORK_DATA_PENDING) {
		requeued = kwork_queue__requeued(work, found.newer);
		kwork_queue__find(work, &found);
	}

	pick = kwork_rules__pick(found.newer_ns, found.older_ns, now_ns, requeued);
	if (pick == KWORK_NEITHER)
		return false;
	if (pick == KWORK_NEWER && found.older_ns)
		kwork_queue__drop(found.older, found.older_ns);

	slot = pick == KWORK_NEWER ? found.newer : found.older;
	queueing = profile_at(&kwork_queueings, slot);
	if (!queueing)
		return false;
	*taken = *queueing;
	taken->queued_ns = pick == KWORK_NEWER ? found.newer_ns : found.older_ns;

	origin = kwork_config.by_origin ? profile_at(&kwork_origins, slot) : NULL;
	if (origin && kwork_rules__fits(taken, key->id))
		key->origin = *origin;
	return __kwork_queue__drop(queueing, slot, taken->queued_ns) &&
	       kwork_rules__fits(taken, key->id);
}

/* A cancelled item may have been freed, so check that its list neighbour points back to it. */
static __always_inline enum kwork_state kwork_queue__state(__u64 addr, __u64 func)
{
	struct work_struct___kwork *work = (void *)addr;
	struct list_head___kwork *next = BPF_CORE_READ(work, entry.next);
	__u64 entry = addr + bpf_core_field_offset(struct work_struct___kwork, entry);
	__u64 data = kwork_queue__data(addr);

	if ((data & KWORK_DATA_QUEUED) != KWORK_DATA_QUEUED || (__u64)next == entry ||
	    (__u64)BPF_CORE_READ(work, func) != func || (__u64)BPF_CORE_READ(next, prev) != entry)
		return KWORK_GONE;
	return data & KWORK_DATA_INACTIVE ? KWORK_THROTTLED : KWORK_QUEUED;
}

/*
 * The state of the queueing of @queued_ns in @slot.  Cancelling fires no event, so
 * with @reap a queueing is dropped when its item is off its list for the second time.
 */
static __always_inline enum kwork_state kwork_queue__check(__u32 slot, __u64 queued_ns, bool reap)
{
	__u64 work = profile_slots__key(kwork_config.queueings, slot) & ~1ULL;
	struct kwork_queueing *queueing = profile_at(&kwork_queueings, slot);
	enum kwork_state state = KWORK_GONE;
	struct kwork_found found = {};

	if (!queueing || !work || PEEK(queueing->queued_ns) != queued_ns)
		return KWORK_GONE;

	kwork_queue__find(work, &found);
	if (found.newer_ns == queued_ns)
		state = kwork_queue__state(work, queueing->func);

	if (PEEK(queueing->seen) == KWORK_SEEN_AFTER_TRACE)
		return KWORK_QUEUED;
	if (PEEK(queueing->seen) == KWORK_SEEN_REQUEUED)
		return KWORK_GONE;

	/* Once is not enough: a worker may have just taken it. */
	if (reap && state == KWORK_GONE && queueing->seen == KWORK_SEEN_OFF_QUEUE)
		kwork_queue__drop(slot, queued_ns);
	else if (reap)
		queueing->seen = state == KWORK_GONE ? KWORK_SEEN_OFF_QUEUE : KWORK_SEEN_NOTHING;
	return state;
}

#endif /* UTIL_BPF_SKEL_KWORK_QUEUE_BPF_H */
