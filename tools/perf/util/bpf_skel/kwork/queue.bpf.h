/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * Work items between queueing and start.  An item's two tickets are under its
 * address and that plus one.  Whoever clears queued_ns releases the slot, so a
 * start and the next queueing need no lock, though they run on two CPUs at once.
 */
#ifndef UTIL_BPF_SKEL_KWORK_QUEUE_BPF_H
#define UTIL_BPF_SKEL_KWORK_QUEUE_BPF_H

#include "base.bpf.h"

/* In work_struct.data.  From the queue event until it is on a list, an item is only PENDING. */
#define KWORK_DATA_PENDING	1
#define KWORK_DATA_INACTIVE	2
#define KWORK_DATA_PWQ		4
#define KWORK_DATA_QUEUED	(KWORK_DATA_PENDING | KWORK_DATA_PWQ)

/* Some tens of microseconds */
#define KWORK_SETTLE_TRIES	2000

struct kwork_found {
	__u64	newer_ns;
	__u64	older_ns;
	__s32	newer;		/* slots, or -1 */
	__s32	older;
	__u64	free_key;	/* for the next ticket, once the older is gone */
};

PROFILE_ARRAY(kwork_tickets, struct kwork_ticket);
PROFILE_ARRAY(kwork_origins, struct kwork_origin);

static __always_inline __u64 kwork_queue__time(int slot)
{
	struct kwork_ticket *ticket = slot < 0 ? NULL : profile_at(&kwork_tickets, slot);

	return ticket ? PEEK(ticket->queued_ns) : 0;
}

__noinline int kwork_queue__find(__u64 work, struct kwork_found *found)
{
	__u64 first_ns, second_ns;
	int first, second;

	if (!kwork_config.tickets || !found)
		return 0;

	first = profile_slots__find(kwork_config.tickets, work);
	second = profile_slots__find(kwork_config.tickets, work + 1);
	first_ns = kwork_queue__time(first);
	second_ns = kwork_queue__time(second);

	if (second_ns > first_ns) {
		*found = (struct kwork_found){ second_ns, first_ns, second, first, work };
	} else {
		/* A slot without a time is being released, and would hide a new one of its key. */
		*found = (struct kwork_found){ first_ns, second_ns, first, second,
					       first < 0 ? work : work + 1 };
	}
	return 0;
}

/* Returns 1 if the ticket of @queued_ns was still in @slot. */
__noinline int kwork_queue__drop(int slot, __u64 queued_ns)
{
	struct kwork_ticket *ticket;

	if (!kwork_config.tickets || !queued_ns)
		return 0;

	ticket = profile_at(&kwork_tickets, slot);
	if (!ticket || __sync_val_compare_and_swap(&ticket->queued_ns, queued_ns, 0) != queued_ns)
		return 0;
	profile_slots__release(kwork_config.tickets, slot);
	return 1;
}

static __always_inline struct kwork_ticket *kwork_queue__newest(__u64 work)
{
	struct kwork_found found = {};

	kwork_queue__find(work, &found);
	return found.newer_ns ? profile_at(&kwork_tickets, found.newer) : NULL;
}

/* After the trace, the first event of an item shows whether its ticket was good. */
static __always_inline void kwork_queue__judge(__u64 work, __u64 started_func)
{
	struct kwork_ticket *ticket = kwork_queue__newest(work);

	if (ticket && ticket->mark <= KWORK_SUSPECT)
		ticket->mark = ticket->func == started_func ? KWORK_OUTLASTED : KWORK_SUPERSEDED;
}

static __always_inline void kwork_queue__add(void *ctx, struct pool_workqueue___kwork *pwq,
					     __u64 work, __u64 func)
{
	struct kwork_found found = {};
	struct kwork_origin *origin;
	struct kwork_ticket *ticket;
	int slot;

	kwork_queue__find(work, &found);
	if (found.older_ns)
		kwork_queue__drop(found.older, found.older_ns);

	slot = profile_slots__claim(kwork_config.tickets, found.free_key);
	ticket = profile_at(&kwork_tickets, slot);
	if (!ticket) {
		/* The start that is coming must not find an earlier time. */
		kwork_queue__drop(found.newer, found.newer_ns);
		profile_lose(KWORK_LOST_QUEUED);
		return;
	}

	origin = kwork_config.by_origin ? profile_at(&kwork_origins, slot) : NULL;
	if (origin) {
		kwork_origin__take(origin, ctx, KWORK_CONTEXT_QUEUE);
		if (kwork_config.by_workqueue)
			bpf_probe_read_kernel_str(origin->workqueue, sizeof(origin->workqueue),
						  pwq->wq->name);
	}
	ticket->func = func;
	ticket->active_ns = 0;
	ticket->cpu = pwq->pool->cpu;
	ticket->mark = KWORK_UNMARKED;
	/* The clock comes last, so that the time for the stack is not part of the delay. */
	__sync_lock_test_and_set(&ticket->queued_ns, bpf_ktime_get_ns());
}

static __always_inline __u64 kwork_queue__data(__u64 work)
{
	return BPF_CORE_READ((struct work_struct___kwork *)work, data.counter);
}

static long kwork_queue__settled(__u32 try, __u64 *work)
{
	return (kwork_queue__data(*work) & KWORK_DATA_QUEUED) != KWORK_DATA_PENDING;
}

/*
 * Use up the ticket of the run that started at @now_ns; @data was read after
 * that.  Fills the key's origin, and returns whether there was a ticket.
 */
static __always_inline bool kwork_queue__take(struct kwork_key *key, __u64 data, __u64 now_ns,
					      struct kwork_ticket *taken)
{
	struct kwork_found found = {};
	struct kwork_origin *origin;
	struct kwork_ticket *ticket;
	__u64 work = key->item;
	enum kwork_pick pick;
	int slot;

	kwork_queue__find(work, &found);
	/*
	 * Either another CPU is queueing the item, with interrupts off, and the
	 * newer ticket is its; or a timer is armed, and the older was cancelled.
	 */
	if (found.older_ns && found.newer_ns <= now_ns &&
	    (data & KWORK_DATA_QUEUED) == KWORK_DATA_PENDING) {
		bpf_loop(KWORK_SETTLE_TRIES, kwork_queue__settled, &work, 0);
		data = kwork_queue__data(work);
		kwork_queue__find(work, &found);
	}

	pick = kwork_rules__pick(found.newer_ns, found.older_ns, now_ns,
				 (data & KWORK_DATA_QUEUED) == KWORK_DATA_QUEUED);
	if (pick == KWORK_NEITHER)
		return false;
	if (pick == KWORK_NEWER && found.older_ns)
		kwork_queue__drop(found.older, found.older_ns);

	slot = pick == KWORK_NEWER ? found.newer : found.older;
	ticket = profile_at(&kwork_tickets, slot);
	if (!ticket)
		return false;
	*taken = *ticket;
	taken->queued_ns = pick == KWORK_NEWER ? found.newer_ns : found.older_ns;

	origin = kwork_config.by_origin ? profile_at(&kwork_origins, slot) : NULL;
	if (origin && kwork_rules__fits(taken, key->id))
		key->origin = *origin;
	return kwork_queue__drop(slot, taken->queued_ns) && kwork_rules__fits(taken, key->id);
}

/* The item may have been cancelled and freed, so ask its neighbour on the list as well. */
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

/* The state of the ticket of @queued_ns in @slot.  One that @tidy finds gone twice is dropped. */
static __always_inline enum kwork_state kwork_queue__check(__u32 slot, __u64 queued_ns, bool tidy)
{
	__u64 work = profile_slots__key(kwork_config.tickets, slot) & ~1ULL;
	struct kwork_ticket *ticket = profile_at(&kwork_tickets, slot);
	enum kwork_state state = KWORK_GONE;
	struct kwork_found found = {};

	if (!ticket || !work || PEEK(ticket->queued_ns) != queued_ns)
		return KWORK_GONE;

	kwork_queue__find(work, &found);
	if (found.newer_ns == queued_ns)
		state = kwork_queue__state(work, ticket->func);

	if (PEEK(ticket->mark) == KWORK_OUTLASTED)
		return KWORK_QUEUED;
	if (PEEK(ticket->mark) == KWORK_SUPERSEDED)
		return KWORK_GONE;

	/* Once is not enough: a worker may have just taken it. */
	if (tidy && state == KWORK_GONE && ticket->mark == KWORK_SUSPECT)
		kwork_queue__drop(slot, queued_ns);
	else if (tidy)
		ticket->mark = state == KWORK_GONE ? KWORK_SUSPECT : KWORK_UNMARKED;
	return state;
}

#endif /* UTIL_BPF_SKEL_KWORK_QUEUE_BPF_H */
