// SPDX-License-Identifier: GPL-2.0
/* Naming and filtering what both sources found, and listing what is pending. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include "util/debug.h"
#include "util/kwork/rows.h"
#include "util/profile/array.h"
#include "util/profile/source/frames.h"
#include "util/profile/source/ksyms.h"
#include "util/profile/source/work-name.h"
#include "util/profile/table.h"

/* The rows count all pending items; the list has the oldest. */
#define KWORK_MAX_LISTED	1000

#define KWORK_INTERRUPT		"(interrupt)"

struct kwork_pending {
	union profile_value	values[KWORK_NR_PENDING_MEMBERS];
};

static const char *const kwork_state_names[] = {
	[KWORK_QUEUED]		= "queued",
	[KWORK_THROTTLED]	= "throttled",
	[KWORK_MAYBE_QUEUED]	= "queued or cancelled",
	[KWORK_RAISED]		= "raised",
	[KWORK_RUNNING]		= "running",
};

/* Write the name of @key, and tell whether -k and -n select it. */
static bool kwork_rows__name(struct kwork_rows *rows, const struct kwork_key *key, char *name)
{
	kwork_classes[key->class].format(key, rows->ksyms, name);
	if (!kwork_filter__has_name(&rows->opts->filter, key, name))
		return false;
	rows->matched = true;
	return true;
}

static const struct profile_stack *kwork_rows__stack(struct kwork_rows *rows,
						     struct profile *profile, u64 id)
{
	const u64 *ips = NULL;
	unsigned int nr = id ? rows->stack(rows, id, &ips) : 0;
	unsigned int skip = profile_frames__of_tracer(rows->ksyms, ips, nr);

	return ksyms__stack(rows->ksyms, profile, skip ? ips + skip : ips,
			    min(nr - skip, rows->opts->max_stack));
}

/* What stands for the queuer of @key, and for its cgroup, if that was no task that is known. */
static const char *kwork_rows__no_task(const struct kwork_key *key)
{
	if (key->origin.pid == KWORK_PID_INTERRUPT)
		return KWORK_INTERRUPT;
	return kwork_classes[key->class].no_latency ? "" : PROFILE_UNKNOWN;
}

static const char *kwork_rows__cgroup(struct kwork_rows *rows, struct profile *profile,
				      const struct kwork_key *key)
{
	char path[PATH_MAX];

	if (!key->origin.cgroup)
		return profile__text(profile, kwork_rows__no_task(key));
	return profile__text(profile, rows->cgroup(rows, key->origin.cgroup, path, sizeof(path)));
}

static void kwork_rows__queuer(struct profile *profile, const struct kwork_key *key,
			       union profile_value *values)
{
	char comm[PROFILE_COMM_LEN] = "";
	s64 pid = key->origin.pid;
	const char *name = comm;

	memcpy(comm, key->origin.comm, sizeof(comm) - 1);
	/* These threads do nothing but run softirqs. */
	if (strstarts(comm, "ksoftirqd/") || strstarts(comm, "ktimers/"))
		name = KWORK_INTERRUPT;
	else if (pid == KWORK_PID_INTERRUPT || (!pid && !*comm))
		name = kwork_rows__no_task(key);
	if (name != comm)
		pid = -1;
	/* Idle tasks are called after their CPU in the kernel, but not in perf.data. */
	if (!pid && strstarts(comm, "swapper"))
		name = "swapper";

	values[KWORK_M_QUEUER].text = profile__text(profile, name);
	values[KWORK_M_QUEUER_PID].number = pid;
}

static void kwork_rows__values(struct kwork_rows *rows, struct profile *profile,
			       const struct kwork_key *key, const char *name,
			       union profile_value *values)
{
	const char *workqueue = key->origin.workqueue;

	memset(values, 0, KWORK_NR_MEMBERS * sizeof(*values));
	values[KWORK_M_NAME].text = profile__text(profile, name);
	values[KWORK_M_CLASS].text = profile__text(profile, kwork_classes[key->class].name);
	values[KWORK_M_CPU].number = key->cpu;
	values[KWORK_M_ITEM].address = key->item;

	if (kwork_classes[key->class].has_workqueue && !*workqueue)
		workqueue = PROFILE_UNKNOWN;
	if (kwork_opts__has_key(rows->opts, KWORK_KEY_WORKQUEUE))
		values[KWORK_M_WORKQUEUE].text = profile__text(profile, workqueue);
	if (kwork_opts__has_key(rows->opts, KWORK_KEY_QUEUER))
		kwork_rows__queuer(profile, key, values);
	if (kwork_opts__has_key(rows->opts, KWORK_KEY_QUEUER_CGROUP))
		values[KWORK_M_QUEUER_CGROUP].text = kwork_rows__cgroup(rows, profile, key);
	if (kwork_opts__has_key(rows->opts, KWORK_KEY_QUEUE_STACK))
		values[KWORK_M_QUEUE_STACK].stack =
			kwork_rows__stack(rows, profile, key->origin.stack);
}

int kwork_rows__add(struct kwork_rows *rows, struct profile *profile, const struct kwork_key *key,
		    const struct profile_stat *stat, const u64 *hist, unsigned int nr_buckets)
{
	union profile_value values[KWORK_NR_MEMBERS];
	char name[WORK_NAME_LEN];

	if (key && !kwork_rows__name(rows, key, name))
		return 0;
	if (key)
		kwork_rows__values(rows, profile, key, name, values);
	return profile__add(profile, key ? values : NULL, stat, hist, nr_buckets);
}

int kwork_rows__add_row(struct kwork_rows *rows, struct profile *profile,
			const struct kwork_key *key, const struct profile_row *row)
{
	union profile_value values[KWORK_NR_MEMBERS];
	char name[WORK_NAME_LEN];

	if (!kwork_rows__name(rows, key, name))
		return 0;
	kwork_rows__values(rows, profile, key, name, values);
	return profile__add_to_row(profile, profile__findnew(profile, values), row, 0);
}

bool kwork_rows__selects(const struct kwork_rows *rows, const struct kwork_key *key, u64 ns)
{
	return ns >= rows->opts->profile.min_time_ns &&
	       (key->origin.selected || !kwork_opts__selects(rows->opts)) &&
	       profile_cpus__has(&rows->opts->profile.cpus, key->cpu);
}

static int kwork_rows__add_pending(struct kwork_rows *rows, struct profile *profile,
				   const struct kwork_key *key, enum kwork_state state,
				   u64 since_ns, u64 now_ns, s32 tid)
{
	const struct kwork_filter *filter = &rows->opts->filter;
	union profile_value values[KWORK_NR_MEMBERS], *item;
	struct profile_stat stat = {
		.pending = 1, .age_ns = now_ns - since_ns, .worst.start_ns = since_ns,
	};
	struct kwork_pending *pending;
	char name[WORK_NAME_LEN];

	if (!since_ns || since_ns > now_ns || since_ns < filter->from_ns ||
	    (filter->to_ns && since_ns > filter->to_ns) ||
	    !kwork_rows__selects(rows, key, now_ns - since_ns) ||
	    !kwork_rows__name(rows, key, name))
		return 0;

	pending = profile_array__add(rows->pending, rows->nr_pending);
	if (!pending) {
		pr_err("Not enough memory for the pending items\n");
		return -ENOMEM;
	}

	kwork_rows__values(rows, profile, key, name, values);
	item = pending->values;
	item[KWORK_P_NAME] = values[KWORK_M_NAME];
	item[KWORK_P_CLASS] = values[KWORK_M_CLASS];
	item[KWORK_P_STATE].text = profile__text(profile, kwork_state_names[state]);
	item[KWORK_P_AGE].number = now_ns - since_ns;
	item[KWORK_P_CPU].number = key->cpu;
	item[KWORK_P_TID].number = tid;
	item[KWORK_P_ITEM].address = key->item;
	item[KWORK_P_WORKERS].text = profile__text(profile, "");
	return profile__add_event(profile, values, &stat);
}

int kwork_rows__add_queueing(struct kwork_rows *rows, struct profile *profile, u64 item,
			     const struct kwork_queueing *queueing,
			     const struct kwork_origin *origin, enum kwork_state state, u64 now_ns)
{
	struct kwork_key key = {
		.id = queueing->func, .cpu = queueing->cpu, .class = KWORK_WORKQUEUE, .item = item,
		.origin = *origin,
	};

	return kwork_rows__add_pending(rows, profile, &key, state, queueing->queued_ns, now_ns,
				       -1);
}

int kwork_rows__add_run(struct kwork_rows *rows, struct profile *profile,
			const struct kwork_run *run, u64 now_ns)
{
	struct kwork_key key = {
		.id = run->id, .cpu = run->cpu, .class = run->class, .item = run->item,
		.origin = run->origin,
	};

	return kwork_rows__add_pending(rows, profile, &key, KWORK_RUNNING, run->start_ns, now_ns,
				       run->tid);
}

int kwork_rows__add_raise(struct kwork_rows *rows, struct profile *profile, int cpu, u32 vector,
			  const struct kwork_raise *raise, u64 now_ns)
{
	struct kwork_key key = {
		.id = vector, .cpu = cpu, .class = KWORK_SOFTIRQ, .origin = raise->origin,
	};

	return kwork_rows__add_pending(rows, profile, &key, KWORK_RAISED, raise->first_ns, now_ns,
				       -1);
}

int kwork_rows__add_older(struct kwork_rows *rows, struct profile *profile,
			  const struct kwork_key *key, enum kwork_state state, u64 since_ns,
			  u64 now_ns, s32 tid, const char *workers)
{
	size_t nr = rows->nr_pending;
	int err = kwork_rows__add_pending(rows, profile, key, state, since_ns, now_ns, tid);

	if (rows->nr_pending > nr) {
		rows->pending[nr].values[KWORK_P_OLDER].number = true;
		rows->pending[nr].values[KWORK_P_WORKERS].text = profile__text(profile, workers);
	}
	return err;
}

static int kwork_pending__cmp(const void *a, const void *b)
{
	s64 left = ((const struct kwork_pending *)a)->values[KWORK_P_AGE].number;
	s64 right = ((const struct kwork_pending *)b)->values[KWORK_P_AGE].number;

	return (left < right) - (left > right);
}

/* Note what was asked for and is not in the table. */
static int kwork_rows__note_omissions(struct kwork_rows *rows, struct profile *profile)
{
	const struct kwork_filter *filter = &rows->opts->filter;
	int err = 0;

	for (int class = 0; class < KWORK_NR_CLASSES && !err; class++) {
		const struct kwork_class_desc *desc = &kwork_classes[class];

		if (filter->untimed & KWORK_CLASS(class))
			err = profile__note(profile, "%s", desc->no_latency);
		else if (rows->absent & KWORK_CLASS(class))
			err = profile__note(profile, KWORK_ABSENT_NOTE, desc->name,
					    desc->needs ?: "events that were not recorded");
	}
	if (!err && rows->untimed_polls && (filter->classes & KWORK_CLASS(KWORK_NAPI)))
		err = profile__note(profile,
				    "%llu NAPI polls are left out, as no event told of their start: they were threaded or busy polls, or their NET_RX began before the trace.",
				    (unsigned long long)rows->untimed_polls);
	rows->untimed_polls = 0;
	return err;
}

static int kwork_rows__note_no_queuer(struct kwork_rows *rows, struct profile *profile)
{
	u32 classes = rows->opts->filter.named & ~kwork_class__timed(/*latency=*/true);
	int err = 0;

	for (int class = 0; class < KWORK_NR_CLASSES && !err; class++) {
		if (kwork_opts__selects(rows->opts) && (classes & KWORK_CLASS(class)))
			err = profile__note(profile,
					    "The class %s has no queuer, so -p, --tid and -G select none of it.",
					    kwork_classes[class].name);
	}
	return err;
}

int kwork_rows__finish(struct kwork_rows *rows, struct profile *profile, bool last)
{
	const struct kwork_opts *opts = rows->opts;
	size_t nr = rows->nr_pending;
	int err = profile__add_item(profile, &kwork_pending_list, NULL);

	rows->nr_pending = 0;
	if (nr)
		qsort(rows->pending, nr, sizeof(*rows->pending), kwork_pending__cmp);
	for (size_t i = 0; !err && i < nr && i < KWORK_MAX_LISTED; i++)
		err = profile__add_item(profile, &kwork_pending_list, rows->pending[i].values);
	if (!err && nr > KWORK_MAX_LISTED)
		err = profile__note(profile, "Only the oldest %d of %zu pending items are listed.",
				    KWORK_MAX_LISTED, nr);

	if (rows->has_part)
		profile__measure(profile, kwork_opts__part(opts));
	if (rows->has_cpu_time)
		profile__measure(profile, KWORK_TIME_CPU);
	if (!err && opts->filter.note)
		err = profile__note(profile, "%s", opts->filter.note);
	err = err ?: kwork_rows__note_omissions(rows, profile);
	err = err ?: kwork_rows__note_no_queuer(rows, profile);
	if (!err && last && opts->filter.name && !rows->matched)
		err = profile__note(profile,
				    "Nothing called '%s' ran; without -n the report shows what did.",
				    opts->filter.name);
	else if (!err)
		err = profile__note_empty(profile, &opts->profile, &opts->filters, NULL);
	return err ?: ksyms__note(rows->ksyms, profile);
}

void kwork_rows__exit(struct kwork_rows *rows)
{
	zfree(&rows->pending);
}
