// SPDX-License-Identifier: GPL-2.0
/* --stuck: give util/lock/stuck the open waits, and the means to filter and name older ones. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/lock/blocked/names.h"
#include "util/lock/bpf.h"
#include "util/lock/frames.h"
#include "util/lock/names/names.h"
#include "util/lock/stuck/stuck.h"
#include "util/bpf_skel/lock/owner/holds.h"
#include "util/bpf_skel/lock/stuck.h"
#include "util/profile/log.h"
#include "util/profile/source/usyms.h"

/* What a lock_stuck_wait points to */
struct wait_texts {
	char			comm[PROFILE_COMM_LEN];
	struct lock_name	name;
};

/* Run the filters that are in BPF on a wait that it has not seen, and name its lock. */
static bool examine_lock(struct lock_bpf *lock, const struct lock_stuck_query *query,
			 struct lock_name *name)
{
	u64 args[] = { query->addr, query->flags, query->task };
	bool selected = profile_bpf__run(lock->skel->progs.lock_query, args, ARRAY_SIZE(args)) > 0;
	struct lock_name_query wanted = {
		.addr		= query->addr,
		.flags		= query->flags,
		.ident		= lock->skel->bss->lock_query_ident,
		.stack		= query->stack,
		.nr_frames	= query->nr_frames,
	};

	if (!query->addr)
		return selected;
	return lock_names__resolve(lock->rows.names, &wanted, name) && selected;
}

/* The same for any other wait.  It is named from a key, as a row is. */
static bool examine_blocked(struct lock_bpf *lock, const struct lock_stuck_query *query,
			    struct lock_name *name)
{
	const struct lock_stuck_task *seen = query->blocked;
	struct lock_key key = { .type = seen->wait.type ?: query->type, .addr = seen->wait.addr };
	struct lock_stuck_query queue = { .task = query->task };
	bool selected = examine_lock(lock, &queue, name);

	if (key.type == LOCK_TYPE_SLEEP && key.addr) {
		/* A wait queue starts with its spinlock. */
		queue.addr = key.addr;
		queue.flags = LOCK_F_SPIN;
		examine_lock(lock, &queue, name);
		key.ident.loc = strchr(name->name, '.') || *name->symbol;
	} else {
		key.ident.loc = lock_type__is_futex(key.type) ? key.addr : seen->wait.detail;
		key.ident.object = seen->wait.object_kind == BLOCKED_OBJECT_PROCESS ? seen->pid :
				   !!seen->wait.object;
	}
	lock_blocked__name(&key, query->type, &seen->object, sizeof(seen->object), name);
	if (lock_type__is_futex(key.type) && !seen->unreadable) {
		usyms__read_process(lock->usyms, seen->pid, seen->tid);
		lock_bpf__name_futex(&lock->rows, &key, name);
	}
	return selected &&
	       (!lock->opts->locks || lock_blocked__selected(lock->opts->locks, &key, name));
}

static bool examine(struct lock_bpf *lock, const struct lock_stuck_query *query,
		    struct lock_name *name)
{
	if (query->blocked)
		return examine_blocked(lock, query, name);
	return examine_lock(lock, query, name) && (query->addr || !lock->opts->locks);
}

static const char *type_name(u32 type)
{
	return lock_wait_type__name(type);
}

static bool selects(void *data, const struct lock_stuck_query *query)
{
	struct lock_bpf *lock = data;
	const struct lock_opts *opts = lock->opts;
	struct lock_name name = {};

	if (!profile_bpf__has_task(lock->bpf, query->pid, query->tid))
		return false;
	if (opts->functions &&
	    !lock_frames__match(lock->ksyms, query->stack, query->nr_frames, opts->functions))
		return false;
	if (query->blocked ? opts->types.mask && !(opts->types.mask >> query->type & 1) :
			     !lock_type_filter__selects(&opts->types, query->flags))
		return false;
	return profile_target__has_cpu(&opts->target, query->cpu) && examine(lock, query, &name);
}

static void name_lock(void *data, const struct lock_stuck_query *query, struct lock_name *name)
{
	examine(data, query, name);
}

/* With -o, a history may know the holder of a lock that names none itself. */
static s32 owner_of(struct lock_bpf *lock, const struct lock_wait *open)
{
	u64 table = lock->config->history_slots, key = lock_history__key(open->lock, open->flags);
	u32 first = profile_slots__home(table, key) * PROFILE_BUCKET_SLOTS;
	struct lock_history *histories;

	histories = table ? profile_bpf__map(lock->bpf, lock->skel->maps.lock_histories) : NULL;
	for (u32 slot = first; histories && slot < profile_slots__size(table); slot++) {
		struct lock_hold *hold = lock_history__current(&histories[slot]);

		if (profile_bpf__slot_key(lock->bpf, table, slot) == key)
			return hold->holder.id && !hold->released_ns ? hold->holder.tid : -1;
	}
	return -1;
}

/* Returns whether the filters that only user space can apply select @open. */
static bool describe(struct lock_bpf *lock, const struct lock_wait *open,
		     struct lock_stuck_wait *wait, struct wait_texts *texts)
{
	struct lock_name_query wanted;

	if (!lock_rows__query(&lock->rows, &open->key, &wanted))
		return false;

	wanted.addr = open->lock;
	memcpy(texts->comm, open->key.thread, sizeof(texts->comm) - 1);
	*wait = (struct lock_stuck_wait) {
		.addr		= open->lock,
		.flags		= open->flags,
		.tid		= open->key.tid,
		.owner_tid	= owner_of(lock, open),
		.start_ns	= open->start_ns,
		.comm		= texts->comm,
		.name		= &texts->name,
		.stack		= wanted.stack,
		.nr_frames	= wanted.nr_frames,
	};
	return lock_rows__resolve(&lock->rows, wanted, &texts->name);
}

static bool is_open(struct lock_bpf *lock, const struct lock_wait *slots, u32 slot)
{
	return profile_bpf__slot_key(lock->bpf, lock->config->wait_slots, slot) &&
	       slots[slot].start_ns && slots[slot].start_ns <= lock->end_ns &&
	       profile_bpf__run(lock->skel->progs.lock_check_wait, (u64[]){ slot }, 1) <= 0;
}

/* Unless the trace has followed all mappings, read only those of the futexes' waiters. */
static int report(struct lock_bpf *lock, struct profile *profile,
		  const struct lock_stuck_input *input)
{
	int err;

	if (lock->usyms)
		return lock_stuck__report(profile, input);

	lock->usyms = usyms__new_snapshot();
	err = lock->usyms ? lock_stuck__report(profile, input) : -EINVAL;
	usyms__delete(lock->usyms);
	lock->usyms = NULL;
	return err;
}

int lock_bpf__report_stuck(struct lock_bpf *lock, struct profile *profile)
{
	u32 nr_slots = profile_slots__size(lock->config->wait_slots);
	struct lock_stuck_input input = {
		.complete	= !lock->nr_lost && !lock->opts->sample &&
				  !profile_bpf__stalled(lock->bpf),
		.start_ns	= lock->start_ns,
		.end_ns		= lock->end_ns,
		.ksyms		= lock->ksyms,
		.layout		= &lock->skel->rodata->lock_name_cfg,
		.max_stack	= lock->opts->max_stack,
		.selects	= selects,
		.name		= name_lock,
		.lock_frames	= lock_frames__of_locking,
		.type_name	= type_name,
		.data		= lock,
	};
	const struct lock_wait *slots;
	struct lock_stuck_wait *waits;
	struct wait_texts *texts;
	size_t room = 1, nr = 0;
	int err;

	if (!lock->opts->stuck)
		return 0;

	slots = profile_bpf__map(lock->bpf, lock->skel->maps.lock_waits);
	if (!slots)
		return -ENOMEM;

	for (u32 slot = 0; slot < nr_slots; slot++)
		room += is_open(lock, slots, slot);

	waits = calloc(room, sizeof(*waits));
	texts = calloc(room, sizeof(*texts));
	for (u32 slot = 0; waits && texts && slot < nr_slots && nr < room; slot++) {
		if (is_open(lock, slots, slot))
			nr += describe(lock, &slots[slot], &waits[nr], &texts[nr]);
	}

	input.waits = waits;
	input.nr_waits = nr;
	err = waits && texts ? report(lock, profile, &input) : lock_out_of_memory();
	free(texts);
	free(waits);
	return err;
}

int lock_bpf__snapshot_spike(struct lock_bpf *lock, struct profile *log)
{
	u64 trigger_ns = lock->opts->profile.trigger_ns;

	if (!trigger_ns || !profile_log__reached(log, trigger_ns, lock->since_ns))
		return 0;
	return lock_bpf__report_stuck(lock, log);
}
