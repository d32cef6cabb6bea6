// SPDX-License-Identifier: GPL-2.0
/* The perf.data source: run the recorded events through bpf_skel/lock/rules.h. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include "util/lock/data.h"
#include "util/lock/source.h"
#include "util/lock/work.h"
#include "util/machine.h"
#include "util/profile/source/ksyms.h"
#include "util/bpf_skel/lock/rules.h"
#include "util/profile/table.h"

/* A spinning wait that is this old when the recording ends has lost its end. */
#define MAX_OPEN_SPIN_NS	(100 * NSEC_PER_MSEC)

struct lock_store {
	struct lock_data		*lock;
	const struct data_sample	*sample;	/* NULL between samples */
	int				err;
};

static struct lock_wait *lock_store__find(struct lock_store *store, __u32 tid, __u32 depth)
{
	struct lock_wait *wait = NULL;

	hashmap__find(&store->lock->waits, 2L * tid + depth, &wait);
	return wait;
}

static struct lock_wait *lock_store__claim(struct lock_store *store, __u32 tid, __u32 depth)
{
	struct lock_wait *wait = idmap__findnew(&store->lock->waits, 2L * tid + depth,
						sizeof(struct lock_sleep));

	if (wait)
		wait->slot = 2 * tid + depth;
	else
		store->err = lock_out_of_memory();
	return wait;
}

static void lock_store__release(struct lock_store *store, struct lock_wait *wait)
{
	hashmap__delete(&store->lock->waits, wait->slot, NULL, NULL);
	free(wait);
}

static void lock_store__lose(struct lock_store *store, enum lock_lost reason)
{
	store->lock->lost[reason]++;
}

static void lock_store__abandon(struct lock_store *store, struct lock_wait *wait)
{
	lock_store__lose(store, LOCK_LOST_NO_END);
	lock_data__leave(store->lock, wait);
}

static __u64 lock_store__now(struct lock_store *store)
{
	return store->sample->time;
}

/* The low bits of the address in the locking code that fired the event, or 0 */
static u32 event_ip(struct lock_store *store)
{
	struct machine *machine = ksyms__machine(store->lock->rows.ksyms);
	u64 ips[PROFILE_TRACE_LEAD / 2];
	unsigned int nr = data_sample__kernel_stack(store->sample, ips, ARRAY_SIZE(ips));

	for (unsigned int i = 0; machine && i < nr; i++) {
		if (machine__is_lock_function(machine, ips[i]))
			return ips[i];
	}
	return 0;
}

/* A mutex's waiter spins again only after a sleep, and from another address than at first. */
static bool lock_store__queued(struct lock_store *store,
			       const struct lock_event *event __maybe_unused,
			       const struct lock_wait *wait)
{
	return wait && !(wait->flags & LOCK_F_SPIN) &&
	       (!wait->data.begin_ip || wait->data.begin_ip != event_ip(store));
}

static struct lock_spins *find_spins(struct lock_data *lock, const struct data_sample *sample)
{
	long key = sample->cpu >= 0 ? sample->cpu : -1L - sample->host_tid;

	return idmap__findnew(&lock->spins, key, sizeof(struct lock_spins));
}

static struct lock_event event_of(const struct data_sample *sample, u32 flags)
{
	return (struct lock_event) {
		.lock		= sample->field[0],
		.switch_id	= (u32)sample->host_tid,
		.tid		= sample->host_tid,
		.flags		= flags & LOCK_F_ALL,
		/* On PREEMPT_RT a softirq is a task, and may sleep. */
		.interrupt	= sample->context > DATA_SOFTIRQ,
	};
}

static int handle_begin(void *data, const struct data_sample *sample)
{
	struct lock_store store = { .lock = data, .sample = sample };
	struct lock_event event = event_of(sample, sample->field[1]);
	struct lock_spins *spins = find_spins(data, sample);
	struct lock_data *lock = data;
	enum lock_begin begin;
	struct lock_wait *wait;
	int err;

	if (!spins)
		return lock_out_of_memory();
	if (lock_blocked_data__contention(lock, sample))
		return -ENOMEM;

	begin = lock_rules__begin(&store, spins, &event);
	if (begin == LOCK_BEGIN_NONE)
		return 0;

	err = lock_data__selects(lock, sample);
	if (err <= 0)
		return err;

	wait = lock_rules__open(&store, spins, &event, begin);
	if (!wait)
		return store.err;

	wait->data.host_tid = event.tid;
	wait->data.begin_ip = event.flags & LOCK_F_MUTEX ? event_ip(&store) : 0;
	lock_wait__start(wait, sample->time);
	err = lock_data__describe(lock, sample, &wait->key);
	if (err || !lock->opts->owners || !data_reader__has(lock->reader, LOCK_EVENT_RELEASE))
		return err;
	return lock_data__join(lock, wait, sample);
}

/* Returns 1 if the wait was long enough to be counted. */
static int count_wait(struct lock_data *lock, struct lock_outcome *outcome)
{
	const struct lock_opts *opts = lock->opts;
	struct lock_wait *wait = outcome->wait;
	bool lacks_owner = opts->share_rows && !wait->has_history;
	struct profile_stat stat;
	__u64 spin_ns;
	int err = 0;

	outcome->end_ns = max_t(u64, outcome->end_ns, wait->start_ns);
	outcome->ns = lock_wait__time(wait, outcome->end_ns, opts->exclusive,
				      lock_type_filter__mutex_spin_only(&opts->types), &spin_ns);
	outcome->part_ns[LOCK_PART_SPIN] = spin_ns;

	if (wait->has_history)
		err = lock_data__share(lock, outcome);
	lock_data__leave(lock, wait);
	if (err || outcome->ns < opts->profile.min_time_ns)
		return err;

	lock_data__stat(wait, wait->start_ns, outcome->ns, outcome->part_ns, &stat);
	stat.count = 1;
	stat.pending = outcome->pending;
	err = lacks_owner ? lock_data__share_unknown(lock, wait, &stat) : 0;
	return err ?: lock_data__add(lock, &wait->key, &stat) ?: 1;
}

static int handle_end(void *data, const struct data_sample *sample)
{
	struct lock_outcome outcome = { .end_ns = sample->time };
	struct lock_store store = { .lock = data, .sample = sample };
	struct lock_spins *spins = find_spins(data, sample);
	struct lock_event event = event_of(sample, 0);
	struct lock_wait *wait;
	int counted;

	if (!spins)
		return lock_out_of_memory();
	if (lock_blocked_data__contention(data, sample))
		return -ENOMEM;

	wait = lock_rules__end(&store, spins, &event);
	if (!wait)
		return 0;

	outcome.wait = wait;
	outcome.acquired = !(s32)sample->field[1];
	counted = wait->start_ns ? count_wait(data, &outcome) : 0;
	lock_rules__close(&store, spins, wait, event.tid, store.lock->opts->exclusive,
			  counted > 0 ? outcome.end_ns : 0);
	return min(counted, 0);
}

static int handle_release(void *data, const struct data_sample *sample)
{
	return lock_data__release(data, sample);
}

static int handle_work(void *data, const struct data_sample *sample)
{
	struct lock_data *lock = data;

	return lock->work ? lock_work_data__feed(lock->work, sample) : 0;
}

/* Call @fn for each open wait that is being timed, at @now. */
static int visit_open(struct lock_data *lock, u64 now,
		      int (*fn)(struct lock_data *lock, struct lock_wait *wait, u64 now))
{
	struct hashmap_entry *entry;
	int err = 0;
	size_t i;

	idmap__for_each(&lock->spins, entry, i) {
		struct lock_spins *spins = entry->pvalue;

		for (u64 level = 0; level < spins->depth && !err; level++) {
			if (spins->wait[level].start_ns)
				err = fn(lock, &spins->wait[level], now);
		}
	}
	idmap__for_each(&lock->waits, entry, i)
		err = err ?: fn(lock, entry->pvalue, now);
	return err;
}

static int abandon(struct lock_data *lock, struct lock_wait *wait, u64 now __maybe_unused)
{
	struct lock_store store = { .lock = lock };

	lock_rules__drop(&store, wait);
	return 0;
}

static int handle_loss(void *data)
{
	struct lock_data *lock = data;

	visit_open(lock, 0, abandon);
	idmap__purge(&lock->spins);
	idmap__purge(&lock->waits);
	if (lock->work)
		lock_work_data__lost(lock->work);
	lock_blocked_data__lost(lock);
	return 0;
}

/* May @wait, which seems open at @now, have lost its end or ended on an unrecorded CPU? */
static bool may_have_ended(const struct lock_data *lock, const struct lock_wait *wait, u64 now)
{
	if (lock_flags__spin(wait->flags))
		return wait->start_ns + MAX_OPEN_SPIN_NS < now;
	return lock->lacks_cpus;
}

static int finish_interval(struct lock_data *lock, struct profile *profile)
{
	int err = 0;

	for (int reason = 0; reason < LOCK_NR_LOST && !err; reason++) {
		err = lock_rows__lose(profile, reason, lock->lost[reason]);
		lock->lost[reason] = 0;
	}
	if (!err && lock->lacks_cpus) {
		err = profile__note(profile, "%s %s %s",
				    "The recording lacks some CPUs. A wait that ends on one of those",
				    "is lost, or joined with its thread's next wait for the lock.",
				    "Record with -a, and give -C to perf lock contention.");
	}
	err = err ?: lock_data__note_owners(lock, profile);
	lock_data__forget_names(lock);
	return err ?: lock_rows__annotate(&lock->rows, profile);
}

static int note_pending(struct lock_data *lock, struct lock_wait *wait, u64 now)
{
	const struct profile_stat stat = {
		.pending = 1, .age_ns = now - wait->start_ns, .worst.start_ns = wait->start_ns,
	};

	if (wait->start_ns + lock->opts->profile.min_time_ns > now ||
	    may_have_ended(lock, wait, now))
		return 0;
	return lock_data__add(lock, &wait->key, &stat) ?:
	       lock->opts->share_rows ? lock_data__share_pending(lock, wait, &stat) : 0;
}

static int handle_boundary(struct profile_data_source *source, struct profile *profile, u64 now)
{
	struct lock_data *lock = container_of(source, struct lock_data, source);

	return visit_open(lock, now, note_pending) ?:
	       lock_blocked_data__boundary(lock, profile, now) ?:
	       finish_interval(lock, profile);
}

static int cut_short(struct lock_data *lock, struct lock_wait *wait, u64 now)
{
	struct lock_outcome outcome = { .wait = wait, .end_ns = now, .pending = true };
	int counted;

	if (may_have_ended(lock, wait, now))
		return abandon(lock, wait, now);

	counted = count_wait(lock, &outcome);
	return min(counted, 0);
}

static int handle_last(void *data)
{
	struct lock_data *lock = data;

	return visit_open(lock, profile_run__now(lock->run), cut_short) ?:
	       lock_blocked_data__end(lock) ?:
	       finish_interval(lock, profile_run__profile(lock->run));
}

/* A log has owners unasked, so it does without them if the recording cannot tell them. */
static int drop_owners(struct lock_data *lock, struct data_reader *reader)
{
	struct profile *log = profile_run__profile(lock->run);
	struct lock_opts *opts = lock->opts;

	if (!opts->profile.log || opts->profile.group_by || opts->by_owner ||
	    data_reader__has(reader, LOCK_EVENT_RELEASE))
		return 0;

	log->keys &= ~LOCK_OWNER_KEYS;
	opts->profile.keys = log->keys;
	opts->keys = log->keys;
	opts->owners = false;
	opts->share_rows = false;
	opts->whole_rows = true;
	return profile__note(log, "The events have no owners: use 'perf lock record --release'.");
}

static int handle_first(void *data, struct data_reader *reader)
{
	struct lock_data *lock = data;
	int err = drop_owners(lock, reader) ?: lock_data__check(lock->opts, reader);

	lock->reader = reader;
	lock->lacks_cpus = !data_reader__has_all_cpus(reader, LOCK_EVENT_END);
	if (!err && (lock->opts->keys & LOCK_KEY(WORK))) {
		lock->work = lock_work_data__new(reader, LOCK_EVENT_WORK);
		err = lock->work ? 0 : -EINVAL;
	}
	err = err ?: lock_blocked_data__init(lock);
	return err ?: lock_data__init_rows(lock);
}

static int data_file(struct profile_data_source *source, const char *path, struct profile_run *run)
{
	struct lock_data *lock = container_of(source, struct lock_data, source);
	struct hashmap *maps[] = { &lock->spins, &lock->waits, &lock->histories, &lock->stacks };
	struct data_event events[LOCK_NR_EVENTS] = {
		{ "lock:contention_begin",  { "lock_addr", "flags" }, true,  handle_begin },
		{ "lock:contention_end",    { "lock_addr", "ret" },   true,  handle_end },
		{ "lock:contended_release", { "lock_addr" },	      false, handle_release },
	};
	struct data_client client = {
		.events		= events,
		.nr_events	= lock->opts->keys & LOCK_KEY(WORK) ? LOCK_EVENT_BLOCKED :
								      LOCK_EVENT_WORK,
		.recorder	= "perf lock record",
		.force		= lock->opts->profile.force,
		.from_ns	= lock->opts->profile.span.from_ns,
		.to_ns		= lock->opts->profile.span.to_ns,
		.data		= lock,
		.begin		= handle_first,
		.lost		= handle_loss,
		.end		= handle_last,
	};
	int err;

	lock_work_data__events(&events[LOCK_EVENT_WORK], handle_work);
	lock_blocked_data__add_events(lock, &client, events);
	for (size_t i = 0; i < ARRAY_SIZE(maps); i++)
		idmap__init(maps[i]);

	lock->run = run;
	err = data_reader__run(&client, path, run);

	lock_blocked_data__exit(lock);
	lock_data__exit_rows(lock);
	lock_work_data__delete(lock->work);
	lock->work = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(maps); i++)
		idmap__purge(maps[i]);
	return err;
}

struct profile_data_source *lock_data__new(struct lock_opts *opts)
{
	struct lock_data *lock = zalloc(sizeof(*lock));

	if (!lock)
		return NULL;

	lock->opts = opts;
	lock->source.replay = data_file;
	lock->source.boundary = handle_boundary;
	return &lock->source;
}

void lock_data__delete(struct profile_data_source *source)
{
	if (source)
		free(container_of(source, struct lock_data, source));
}
