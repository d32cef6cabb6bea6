/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * When each timer was last armed, or each cross-CPU call or kthread_work last
 * queued, and by whom.
 *
 * Most timers are cancelled, and many wakeups share one call, so most armings are
 * never asked for.  They are therefore kept in a set-associative cache, in which
 * a new address replaces the oldest of its set.  Each run follows an arming of its
 * own address, so an arming that has been used can stay until then.
 */
#ifndef UTIL_BPF_SKEL_KWORK_ARMINGS_BPF_H
#define UTIL_BPF_SKEL_KWORK_ARMINGS_BPF_H

#include "base.bpf.h"

/* In kwork_arming.item while a CPU writes the arming */
#define KWORK_ARMING_BUSY	1

struct kwork_arming {
	__u64	item;
	__u64	armed_ns;
};

struct kwork_arming_set {
	struct kwork_arming	ways[KWORK_ARMING_WAYS];
};

PROFILE_ARRAY(kwork_armings, struct kwork_arming_set);
PROFILE_ARRAY(kwork_armers, struct kwork_origin);
PROFILE_PERCPU_ARRAY(kwork_expiries, struct kwork_expiry, 1);

static __always_inline __u32 kwork_armings__set(__u64 item)
{
	return (profile_mix(0, item) >> 32) & (kwork_config.arming_sets - 1);
}

/* Mark a way for @item as busy and return its index among all ways, or -1 after a lost race. */
__noinline int kwork_armings__claim(__u64 item)
{
	__u64 oldest_ns = ~0ULL, old = KWORK_ARMING_BUSY, way = 0;
	__u32 nr = kwork_armings__set(item);
	struct kwork_arming_set *set;

	set = kwork_config.arming_sets ? profile_at(&kwork_armings, nr) : NULL;
	if (!set)
		return -1;

#pragma unroll
	for (int i = 0; i < KWORK_ARMING_WAYS; i++) {
		__u64 other = PEEK(set->ways[i].item);

		if (other == item ||
		    (other != KWORK_ARMING_BUSY && set->ways[i].armed_ns < oldest_ns)) {
			oldest_ns = set->ways[i].armed_ns;
			old = other;
			way = i;
		}
		if (other == item)
			break;
	}
	barrier_var(way);
	way %= KWORK_ARMING_WAYS;
	if (old == KWORK_ARMING_BUSY ||
	    __sync_val_compare_and_swap(&set->ways[way].item, old, KWORK_ARMING_BUSY) != old)
		return -1;
	return nr * KWORK_ARMING_WAYS + way;
}

/* That of this CPU, or NULL if nobody asks who armed a timer. */
static __always_inline struct kwork_expiry *kwork_armings__expiry(void)
{
	if (!kwork_config.arming_sets || !kwork_config.by_origin)
		return NULL;
	return profile_at(&kwork_expiries, 0);
}

/*
 * If the timer that is expiring on this CPU is that of the delayed work @item, copy
 * who armed it.  Such a timer is TIMER_IRQSAFE, so nothing comes in between.
 */
static __always_inline bool kwork_armings__delayed(__u64 item, struct kwork_origin *origin)
{
	struct kwork_expiry *expiry = kwork_armings__expiry();

	if (!expiry || !kwork_rules__is_timer_of(expiry->timer, item))
		return false;
	*origin = expiry->origin;
	return true;
}

/* The arming of @item and, in *@index, its place in kwork_armers; or NULL. */
static __always_inline struct kwork_arming *kwork_armings__find(__u64 item, __u32 *index)
{
	__u32 nr = kwork_armings__set(item);
	struct kwork_arming_set *set;

	set = kwork_config.arming_sets ? profile_at(&kwork_armings, nr) : NULL;
	if (!set)
		return NULL;

#pragma unroll
	for (int i = 0; i < KWORK_ARMING_WAYS; i++) {
		if (PEEK(set->ways[i].item) == item) {
			*index = nr * KWORK_ARMING_WAYS + i;
			return &set->ways[i];
		}
	}
	return NULL;
}

/* The current task or interrupt arms or queues @item.  Each class has one program that does. */
static __always_inline void kwork_armings__add(void *ctx, __u64 item, enum kwork_class class)
{
	struct kwork_arming_set *set;
	struct kwork_arming *arming;
	struct kwork_origin *origin;
	__u32 old_index;
	int index;

	/* A time alone needs no claim: whoever takes the way meanwhile has nearly the same. */
	arming = kwork_config.by_origin ? NULL : kwork_armings__find(item, &old_index);
	if (arming) {
		POKE(arming->armed_ns, bpf_ktime_get_ns());
		return;
	}

	index = kwork_armings__claim(item);
	set = index < 0 ? NULL : profile_at(&kwork_armings, (__u32)index / KWORK_ARMING_WAYS);
	if (!set)
		return;

	origin = kwork_config.by_origin ? profile_at(&kwork_armers, index) : NULL;
	if (origin && !(class == KWORK_KTHREAD && kwork_armings__delayed(item, origin)))
		kwork_origin__take(origin, ctx, class);

	/* The clock comes last, so that the time for the stack is not part of the delay. */
	arming = &set->ways[index & (KWORK_ARMING_WAYS - 1)];
	arming->armed_ns = bpf_ktime_get_ns();
	__sync_lock_test_and_set(&arming->item, item);
}

/* When @item was armed, or 0 if that is not known.  If it is, this fills @origin. */
static __always_inline __u64 kwork_armings__get(__u64 item, struct kwork_origin *origin)
{
	struct kwork_arming *arming;
	struct kwork_origin *armer;
	__u64 armed_ns;
	__u32 index = 0;

	arming = kwork_armings__find(item, &index);
	if (!arming)
		return 0;

	armed_ns = PEEK(arming->armed_ns);
	armer = kwork_config.by_origin ? profile_at(&kwork_armers, index) : NULL;
	if (armer)
		*origin = *armer;
	barrier();
	if (PEEK(arming->item) == item)
		return armed_ns;

	/* Another address has taken the way meanwhile. */
	__builtin_memset(origin, 0, sizeof(*origin));
	return 0;
}

static __always_inline void kwork_armings__forget(__u64 item)
{
	struct kwork_arming *arming;
	__u32 index;

	arming = kwork_armings__find(item, &index);
	if (arming)
		__sync_val_compare_and_swap(&arming->item, item, 0);
}

#endif /* UTIL_BPF_SKEL_KWORK_ARMINGS_BPF_H */
