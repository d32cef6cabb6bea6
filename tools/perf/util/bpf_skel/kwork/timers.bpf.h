/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* The programs for timers and hrtimers.  A function may free its timer, so no exit reads one. */
#ifndef UTIL_BPF_SKEL_KWORK_TIMERS_BPF_H
#define UTIL_BPF_SKEL_KWORK_TIMERS_BPF_H

#include "callbacks.bpf.h"

struct timer_list___kwork {
	void *function;
	__u32 flags;
} __core;

struct hrtimer_clock_base___kwork {
	__s64 offset;
} __core;

struct hrtimer___kwork {
	struct {
		__s64 expires;
	} __core node;
	void *function;
	struct hrtimer_clock_base___kwork *base;
	__u8 is_soft;
} __core;

/* When any hrtimer was last armed for a time in the past.  Every event reads .bss, so not there. */
__u64 kwork_overdue_ns SEC(".data");

/* Timers are also traced for the sake of delayed work alone. */
static __always_inline bool kwork_timer__is_followed(void)
{
	return kwork_config.followed & KWORK_CLASS(KWORK_TIMER);
}

SEC("tp_btf/timer_start")
int BPF_PROG(kwork_timer_start, struct timer_list___kwork *timer)
{
	if (kwork__tracing() &&
	    (kwork_timer__is_followed() || (timer->flags & KWORK_TIMER_IRQSAFE)))
		kwork_armings__add(ctx, profile_address(timer), KWORK_TIMER);
	return 0;
}

/* @baseclk is the jiffy for which the wheel has kept the timer. */
SEC("tp_btf/timer_expire_entry")
int BPF_PROG(kwork_timer_entry, struct timer_list___kwork *timer, unsigned long baseclk)
{
	struct kwork_key key = {};

	if (!kwork__tracing())
		return 0;
	key.id = profile_address(timer->function);
	key.class = KWORK_TIMER;
	key.item = profile_address(timer);

	if (kwork_config.by_origin) {
		struct kwork_expiry *expiry = kwork_armings__expiry();

		kwork_armings__get(key.item, &key.origin);
		if (expiry && (timer->flags & KWORK_TIMER_IRQSAFE)) {
			expiry->timer = key.item;
			expiry->origin = key.origin;
		}
	}
	if (!kwork_timer__is_followed())
		return 0;

	if (!kwork_config.latency) {
		kwork_run__open((void *)ctx, &key, KWORK_LEVEL_CALLBACK);
	} else if (!(timer->flags & KWORK_TIMER_DEFERRABLE)) {
		__u64 ticks = kwork_rules__ticks_late(bpf_jiffies64(), baseclk);
		__u64 now_ns = bpf_ktime_get_ns();

		kwork_callback__late(&key, now_ns - ticks * kwork_config.tick_ns, now_ns);
	}
	return 0;
}

SEC("raw_tp/timer_expire_exit")
int BPF_PROG(kwork_timer_exit, __u64 timer)
{
	struct kwork_expiry *expiry = kwork_armings__expiry();

	if (expiry)
		expiry->timer = 0;
	if (kwork_timer__is_followed() && !kwork_config.latency)
		kwork_run__close((void *)ctx, KWORK_TIMER, KWORK_LEVEL_CALLBACK, 0, timer);
	return 0;
}

SEC("tp_btf/hrtimer_start")
int BPF_PROG(kwork_hrtimer_start, struct hrtimer___kwork *timer)
{
	bool overdue = false;

	if (!kwork__tracing() || !kwork__wants_func(profile_address(timer->function)))
		return 0;
	if (kwork_config.latency) {
		__u64 now_ns = bpf_ktime_get_ns();

		overdue = timer->node.expires < (__s64)now_ns + timer->base->offset;
		if (overdue)
			POKE(kwork_overdue_ns, now_ns);
	}
	/* The lateness of any other needs no arming. */
	if (overdue || kwork_config.by_origin)
		kwork_armings__add(ctx, profile_address(timer), KWORK_HRTIMER);
	return 0;
}

/* The event's own "now" is shared by a batch, and is a pointer in some kernels. */
SEC("tp_btf/hrtimer_expire_entry")
int BPF_PROG(kwork_hrtimer_entry, struct hrtimer___kwork *timer)
{
	struct kwork_key key = {};
	__u64 armed_ns = 0;

	if (!kwork__tracing())
		return 0;
	key.id = profile_address(timer->function);
	key.class = KWORK_HRTIMER;
	key.item = profile_address(timer);
	if (kwork_config.by_origin ||
	    (kwork_config.latency &&
	     timer->node.expires < (__s64)PEEK(kwork_overdue_ns) + timer->base->offset))
		armed_ns = kwork_armings__get(key.item, &key.origin);

	if (kwork_config.latency) {
		__u64 now_ns = bpf_ktime_get_ns();
		__u64 late_ns = kwork_rules__hrtimer_late(now_ns + timer->base->offset,
							  timer->node.expires, now_ns - armed_ns);

		kwork_callback__late(&key, now_ns - late_ns, now_ns);
	} else {
		kwork_run__open((void *)ctx, &key,
				timer->is_soft ? KWORK_LEVEL_CALLBACK : KWORK_LEVEL_HRTIMER);
	}
	return 0;
}

SEC("raw_tp/hrtimer_expire_exit")
int BPF_PROG(kwork_hrtimer_exit, __u64 timer)
{
	kwork_run__close((void *)ctx, KWORK_HRTIMER, KWORK_LEVEL_HRTIMER, 0, timer);
	return 0;
}

#endif /* UTIL_BPF_SKEL_KWORK_TIMERS_BPF_H */
