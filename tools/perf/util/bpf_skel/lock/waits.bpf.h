/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* The open waits in BPF: the store that rules.h works on, and recording a wait in the table. */
#ifndef UTIL_BPF_SKEL_LOCK_WAITS_BPF_H
#define UTIL_BPF_SKEL_LOCK_WAITS_BPF_H

#include "base.bpf.h"
#include "rules.h"
#include "owner/parked.bpf.h"

struct list_head___lock {
	struct list_head___lock *next;
} __core;

struct mutex___list {
	struct list_head___lock wait_list;
} __core;

struct mutex___first {
	void *first_waiter;
} __core;

PROFILE_ARRAY(lock_waits, struct lock_wait);

static __always_inline __u64 lock_waits__key(__u32 tid, __u32 depth)
{
	return (__u64)(depth + 1) << 32 | tid;
}

/* The waits are in maps, so the functions below need no store, and may be given NULL. */
static __always_inline struct lock_wait *lock_store__find(struct lock_store *store, __u32 tid,
							  __u32 depth)
{
	return profile_at(&lock_waits,
			  profile_slots__find(lock_config.wait_slots, lock_waits__key(tid, depth)));
}

static __always_inline struct lock_wait *lock_store__claim(struct lock_store *store, __u32 tid,
							   __u32 depth)
{
	int slot = profile_slots__claim(lock_config.wait_slots, lock_waits__key(tid, depth));
	struct lock_wait *wait = profile_at(&lock_waits, slot);

	if (wait)
		wait->slot = slot;
	return wait;
}

static __always_inline void lock_store__release(struct lock_store *store, struct lock_wait *wait)
{
	profile_slots__release(lock_config.wait_slots, wait->slot);
}

static __always_inline void lock_store__lose(struct lock_store *store, enum lock_lost reason)
{
	profile_lose(reason);
}

__noinline int lock_wait__abandon(struct lock_wait *wait)
{
	profile_lose(LOCK_LOST_NO_END);
	if (lock_config.history_slots && wait && wait->has_history) {
		__u32 nr = lock_history_lock__of(wait->lock);
		bool locked = lock_history_lock__try(nr);

		lock_owner__stop_waiting(wait);
		lock_history__leave(wait->history, locked);
		if (locked)
			lock_history_lock__drop(nr);
	}
	return 0;
}

static __always_inline void lock_store__abandon(struct lock_store *store, struct lock_wait *wait)
{
	lock_wait__abandon(wait);
}

static __always_inline __u64 lock_store__now(struct lock_store *store)
{
	return bpf_ktime_get_ns();
}

static __always_inline bool lock_task__has_on_stack(struct task_struct *task, __u64 addr)
{
	__u64 stack = (__u64)((struct task_struct___profile *)task)->stack;

	return addr - stack < profile_address((void *)bpf_task_pt_regs(task)) - stack;
}

/* Only a mutex's first waiter spins again, and its mutex_waiter lies on its own stack. */
__noinline int lock_mutex__first_is_current(__u64 lock)
{
	__u64 first = 0, head;

	if (bpf_core_field_exists(((struct mutex___first *)0)->first_waiter)) {
		first = (__u64)BPF_CORE_READ((struct mutex___first *)lock, first_waiter);
	} else if (bpf_core_field_exists(((struct mutex___list *)0)->wait_list)) {
		head = lock + bpf_core_field_offset(((struct mutex___list *)0)->wait_list);
		first = profile_read_word(head);
		if (first == head)
			return false;
	}
	return lock_task__has_on_stack(bpf_get_current_task_btf(), first);
}

/*
 * A mutex's waiter that spins again has set a sleeping task state, unless it has just
 * been woken.  A caller that has done prepare_to_wait() has such a state from the start,
 * so the state proves nothing.  It only spares most new waits a read of the mutex's
 * contended cache line.
 */
static __always_inline bool lock_store__queued(struct lock_store *store,
					       const struct lock_event *event,
					       const struct lock_wait *wait)
{
	struct task_struct___profile *task = (void *)bpf_get_current_task_btf();

	return (wait || task->__state) && lock_mutex__first_is_current(event->lock);
}

static __always_inline void lock_wait__record_whole(struct lock_wait *wait,
						    struct lock_entry *entry)
{
	if (!lock_config.whole_rows || entry->ns < lock_config.min_ns)
		return;

	entry->event.how = entry->how;
	entry->event.ns = entry->ns;
	entry->event.start_ns = wait->start_ns;
	entry->event.part_ns[LOCK_PART_SPIN] = entry->spin_ns;
	entry->event.part_ns[LOCK_PART_HOLD] = entry->hold_ns;
	lock_key__record(&wait->key, entry->generation, entry->context, &entry->event);
}

/*
 * Record @wait in the table.  The caller sets how, generation, context and split.end_ns
 * in @entry.  Returns whether the wait lasted --min-time.
 */
__noinline int lock_wait__record(struct lock_wait *wait, struct lock_entry *entry, int acquired)
{
	if (!wait || !entry)
		return 0;

	entry->ns = lock_wait__time(wait, entry->split.end_ns, lock_config.exclusive,
				    lock_config.mutex_spin_only, &entry->spin_ns);
	entry->hold_ns = 0;

	if (!lock_config.history_slots || lock_owner__end(wait, entry, acquired))
		lock_wait__record_whole(wait, entry);
	return entry->ns >= lock_config.min_ns;
}

#endif /* UTIL_BPF_SKEL_LOCK_WAITS_BPF_H */
