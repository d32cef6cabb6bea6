// SPDX-License-Identifier: GPL-2.0
/* Owners in perf.data: the history of bpf_skel/lock/owner/holds.h, fed by ends and releases. */
#include <stdlib.h>
#include <linux/kernel.h>
#include "util/lock/data.h"
#include "util/profile/source/data/stacks.h"

static struct lock_history *find_history(struct lock_data *lock, u64 addr, u32 flags)
{
	struct lock_history *history = NULL;

	hashmap__find(&lock->histories, lock_history__key(addr, flags), &history);
	return history;
}

static struct lock_baseline *baseline_of(struct lock_wait *wait)
{
	return lock_flags__spin(wait->flags) ? NULL :
	       &container_of(wait, struct lock_sleep, wait)->baseline;
}

int lock_data__holder(struct lock_data *lock, const struct data_sample *sample, __u64 *process,
		      __u64 *ustack)
{
	union {
		struct lock_process	process;
		u64			words[sizeof(struct lock_process) / sizeof(u64)];
	} entry = { .process.pid = sample->pid };
	u32 keys = lock->opts->keys;

	*process = 0;
	*ustack = 0;
	if (!(keys & (LOCK_KEY(OWNER_PROCESS) | LOCK_KEY(OWNER_CGROUP) | LOCK_KEY(OWNER_USTACK))))
		return 0;

	lock_data__comm(lock, sample->pid, sample->pid, entry.process.comm);
	if (keys & LOCK_KEY(OWNER_CGROUP)) {
		const char *path = data_reader__cgroup(lock->reader, sample);

		entry.process.cgroup = (uintptr_t)path;
	}
	if (data_stacks__add(&lock->stacks, entry.words, ARRAY_SIZE(entry.words), process))
		return lock_out_of_memory();
	return keys & LOCK_KEY(OWNER_USTACK) ? lock_data__ustack(lock, sample, ustack) : 0;
}

int lock_data__join(struct lock_data *lock, struct lock_wait *wait,
		    const struct data_sample *begin)
{
	struct lock_history *history = idmap__findnew(&lock->histories,
						      lock_history__key(wait->lock, wait->flags),
						      sizeof(*history));

	if (!history)
		return lock_out_of_memory();

	lock_history__open(history, wait, begin->time);
	lock_history__add_waiter(history, wait, baseline_of(wait), begin->time);
	return lock_data__holder(lock, begin, &wait->process, &wait->ustack);
}

void lock_data__leave(struct lock_data *lock, struct lock_wait *wait)
{
	struct lock_history *history;

	if (!wait->has_history)
		return;

	wait->has_history = false;
	history = find_history(lock, wait->lock, wait->flags);
	if (!--history->waiters) {
		hashmap__delete(&lock->histories, lock_history__key(wait->lock, wait->flags), NULL,
				NULL);
		free(history);
	}
}

int lock_data__release(struct lock_data *lock, const struct data_sample *sample)
{
	struct lock_history *history = find_history(lock, sample->field[0], 0) ?:
				       find_history(lock, sample->field[0], LOCK_F_SPIN);
	struct lock_holder holder = { .id = sample->host_tid + 1, .tid = sample->tid };
	u64 ips[LOCK_MAX_STACK + PROFILE_TRACE_LEAD];
	unsigned int nr = 0;
	__u64 stack;
	int err;

	if (!history)
		return 0;

	err = lock_data__holder(lock, sample, &holder.process, &holder.ustack);
	if (err)
		return err;

	lock->saw_spinlock_release |= history->type == LOCK_F_SPIN;
	if (lock->opts->keys & LOCK_KEY(OWNER_STACK)) {
		nr = data_sample__kernel_stack(sample, ips,
					       lock->opts->other_depth + PROFILE_TRACE_LEAD);
	}
	err = data_stacks__add(&lock->stacks, ips, nr, &stack);
	lock_data__comm(lock, sample->pid, sample->tid, holder.comm);
	lock_history__release(history, &holder, stack, false, sample->time);
	lock_history__charge(history);
	return err ? lock_out_of_memory() : 0;
}

static void set_owner(struct lock_data *lock, struct lock_key *key,
		      const struct lock_holder *holder, __u64 stack)
{
	lock_key__set_owner(key, holder, stack, lock->opts->keys & LOCK_KEY(OWNER),
			    lock->opts->keys & LOCK_KEY(OWNER_STACK));
}

int lock_data__share(struct lock_data *lock, struct lock_outcome *outcome)
{
	struct lock_wait *wait = outcome->wait;
	struct lock_history *history = find_history(lock, wait->lock, wait->flags);
	struct lock_holder holder = {
		.id	= wait->data.host_tid + 1,
		.tid	= wait->key.tid,
		.comm	= { wait->key.thread[0], wait->key.thread[1] },
		.process = wait->process,
		.ustack	= wait->ustack,
	};
	struct lock_split split = { .end_ns = outcome->end_ns };
	struct lock_key key = wait->key;
	int err = 0;

	lock->saw_spinlock |= outcome->acquired && wait->flags == LOCK_F_SPIN;
	lock_split__init(&split, wait, outcome->ns, outcome->part_ns[LOCK_PART_SPIN]);
	lock_split__begin(&split, history, wait, outcome->acquired ? &holder : NULL);
	lock_history__charge(history);
	if (baseline_of(wait) && lock_split__is_overwritten(&split, history))
		lock_split__use_accounts(&split, history, baseline_of(wait));

	while (!err && lock_split__has_more(&split) &&
	       outcome->ns >= lock->opts->profile.min_time_ns) {
		u64 part_ns[LOCK_NR_PARTS] = {};
		struct profile_stat stat;
		struct lock_share share;

		lock_split__next(&split, history, baseline_of(wait), &share);
		set_owner(lock, &key, &share.holder, share.stack);
		part_ns[LOCK_PART_SPIN] = share.spin_ns;
		part_ns[LOCK_PART_HOLD] = share.hold_ns;
		outcome->part_ns[LOCK_PART_HOLD] += share.hold_ns;

		/* The wait itself is counted with the last owner. */
		lock_data__stat(wait, share.from_ns, share.ns, part_ns, &stat);
		stat.count = !lock_split__has_more(&split);
		stat.shares = !stat.count;
		stat.pending = stat.count && outcome->pending;
		if (lock->opts->share_rows && lock_share__has_row(&share, stat.count))
			err = lock_data__add(lock, &key, &stat);
	}
	return err;
}

int lock_data__share_unknown(struct lock_data *lock, const struct lock_wait *wait,
			     const struct profile_stat *stat)
{
	struct lock_key key = wait->key;

	set_owner(lock, &key, NULL, 0);
	lock->lacks_owners = true;
	return lock_data__add(lock, &key, stat);
}

int lock_data__note_owners(struct lock_data *lock, struct profile *profile)
{
	if (lock->lacks_owners) {
		return profile__note(profile, "%s %s", "The owners of kernel locks are unknown.",
				     "Use -b, or 'perf lock record --release'.");
	}
	if (!lock->saw_spinlock || lock->saw_spinlock_release)
		return 0;
	return profile__note(profile, "%s %s %s",
			     "The owners of spinlocks are inexact: none was seen to release one.",
			     "Record with -a; if it was, the kernel may lack",
			     "CONFIG_QUEUED_SPINLOCKS_TRACE_CONTENDED_RELEASE.");
}

int lock_data__share_pending(struct lock_data *lock, const struct lock_wait *wait,
			     const struct profile_stat *stat)
{
	struct lock_key key = wait->key;
	struct lock_hold *hold;

	if (!wait->has_history)
		return lock_data__share_unknown(lock, wait, stat);

	hold = lock_history__current(find_history(lock, wait->lock, wait->flags));
	set_owner(lock, &key, &hold->holder, hold->stack);
	return lock_data__add(lock, &key, stat);
}
