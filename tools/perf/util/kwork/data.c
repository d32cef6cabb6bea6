// SPDX-License-Identifier: GPL-2.0
/* perf kwork from perf.data: checking that it has the events, and listing what is pending. */
#include <errno.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/kwork/data.h"
#include "util/profile/idmap.h"
#include "util/profile/source/data/stacks.h"

#define RECORDER		"perf kwork record"
/* Start events that wait for their queueing to be known: see queue.h.  These take 10 MB. */
#define MAX_HELD_STARTS		65536

#define OLD_FORMAT_NOTE \
	"%s has no workqueue_queue_work events, so delays count from activation and leave out the time behind max_active. This version's 'perf kwork record' captures them."

static unsigned int kwork_data__stack(struct kwork_rows *rows, u64 id, const u64 **ips)
{
	return data_stacks__find(&container_of(rows, struct kwork_data, rows)->stacks, id, ips);
}

static const char *kwork_data__cgroup(struct kwork_rows *rows __maybe_unused, u64 id,
				      char *buf __maybe_unused, size_t size __maybe_unused)
{
	return (const char *)(uintptr_t)id;
}

/* The first event that is missing to time @class, or -1. */
static int kwork_data__missing(struct kwork_data *source, enum kwork_class class,
			       bool latency)
{
	u64 needed = kwork_class__events(class, latency, /*origin=*/false);

	if ((needed & KWORK_EVENT(KWORK_ITEM_QUEUE)) && source->old_format)
		needed ^= KWORK_EVENT(KWORK_ITEM_QUEUE) | KWORK_EVENT(KWORK_ITEM_ACTIVATE);

	if (!data_reader__has(source->reader, kwork_classes[class].start))
		return kwork_classes[class].start;
	for (int event = 0; event < KWORK_NR_EVENTS; event++) {
		if ((needed & KWORK_EVENT(event)) && !data_reader__has(source->reader, event))
			return event;
	}
	return -1;
}

static int kwork_data__refuse(struct kwork_data *source, int event, const char *what)
{
	pr_err("%s has no %s events, which %s needs: record them with '%s'\n", source->path,
	       kwork_data_events[event].name, what,
	       event <= KWORK_ITEM_END ? RECORDER : "perf kwork -k CLASS,... record");
	return -EINVAL;
}

static int kwork_data__check_origin(struct kwork_data *source, enum kwork_event event)
{
	const struct kwork_opts *opts = source->opts;
	/* A format that draws stacks adds the key unasked, and does without. */
	bool stacks = kwork_opts__has_key(opts, KWORK_KEY_QUEUE_STACK) &&
		      !opts->profile.needs_stacks;

	if (!data_reader__has(source->reader, event) && kwork_opts__selects(opts))
		return kwork_data__refuse(source, event, "selecting by queuer");
	if (!data_reader__has(source->reader, event) &&
	    (stacks || kwork_opts__needs_task(opts) ||
	     (event == KWORK_ITEM_QUEUE && kwork_opts__has_key(opts, KWORK_KEY_WORKQUEUE))))
		return kwork_data__refuse(source, event, "this --group-by");

	if ((opts->cgroups || kwork_opts__has_key(opts, KWORK_KEY_QUEUER_CGROUP)) &&
	    !data_reader__has_cgroups(source->reader, event)) {
		pr_err("%s has no cgroups for -G or queuer-cgroup: use '%s --all-cgroups'\n",
		       source->path, RECORDER);
		return -EINVAL;
	}
	if (stacks && !data_reader__has_stacks(source->reader, event)) {
		pr_err("%s has no call chains for --group-by queue-stack: use '" RECORDER " -g'\n",
		       source->path);
		return -EINVAL;
	}
	return 0;
}

/* Without -k, the classes are those that the file has.  Returns them. */
static int kwork_data__check_classes(struct kwork_data *source)
{
	const struct kwork_filter *filter = &source->opts->filter;
	int missing = -1, classes;
	u32 present = 0;

	for (int class = 0; class < KWORK_NR_CLASSES; class++) {
		int event = kwork_data__missing(source, class, source->opts->latency);

		if (event < 0)
			present |= KWORK_CLASS(class);
		else if (filter->classes & filter->named & KWORK_CLASS(class))
			return kwork_data__refuse(source, event, filter->classes_chosen ?
						  "this -k" : "the report");
		else if (filter->classes & KWORK_DEFAULT_CLASSES & KWORK_CLASS(class))
			missing = event;
	}
	classes = filter->classes & present;
	if (missing >= 0 && !classes)
		return kwork_data__refuse(source, missing, "the report");

	if (filter->classes_chosen)
		source->rows.absent = filter->classes & ~present;
	source->config.followed = filter->followed & present;
	source->config.levels = kwork_class__levels(source->config.followed);
	return classes;
}

static int kwork_data__check_part(struct kwork_data *source)
{
	const struct kwork_opts *opts = source->opts;
	int missing = -1;

	if (!opts->latency) {
		for (int class = 0; class < KWORK_NR_CLASSES; class++) {
			int event = kwork_data__missing(source, class, /*latency=*/false);

			if (kwork_classes[class].interrupts)
				missing = max(missing, event);
		}
	} else if (source->old_format) {
		missing = KWORK_ITEM_QUEUE;
	} else if (!data_reader__has(source->reader, KWORK_ITEM_ACTIVATE)) {
		missing = KWORK_ITEM_ACTIVATE;
	}

	source->rows.has_part = missing < 0;
	if (missing >= 0 && kwork_opts__needs_part(opts))
		return kwork_data__refuse(source, missing,
					  opts->latency ? "-F throttled" : "-F net");
	return 0;
}

static int kwork_data__check_cpu_time(struct kwork_data *source)
{
	source->config.cpu_time = !source->opts->latency &&
				  data_reader__has(source->reader, KWORK_SCHED_SWITCH);
	source->rows.has_cpu_time = source->config.cpu_time;
	if (source->config.cpu_time || !kwork_opts__needs_cpu_time(source->opts))
		return 0;
	pr_err("%s has no sched:sched_switch events, which cpu_time needs: add the class sched, as in 'perf kwork -k workqueue,sched record'\n",
	       source->path);
	return -EINVAL;
}

static int kwork_data__begin(void *data, struct data_reader *reader)
{
	struct kwork_data *source = data;
	const struct kwork_opts *opts = source->opts;
	int classes, err = 0;

	source->reader = reader;
	source->rows.ksyms = data_reader__ksyms(reader);
	source->old_format = !data_reader__has(reader, KWORK_ITEM_QUEUE);
	kwork_data__check_cpus(source);

	classes = kwork_data__check_classes(source);
	if (classes < 0)
		return classes;
	source->has_queueings = (classes & KWORK_CLASS(KWORK_WORKQUEUE)) &&
				(opts->latency || kwork_opts__has_origin(opts));
	/* -C warns unless some sample is from its CPUs. */
	if (!source->has_queueings && !opts->profile.cpus.list) {
		data_reader__ignore(reader, KWORK_ITEM_QUEUE);
		data_reader__ignore(reader, KWORK_ITEM_ACTIVATE);
	}

	for (int class = KWORK_NR_CLASSES - 1; class >= 0 && !err; class--) {
		if (classes & kwork_class__timed(/*latency=*/true) & KWORK_CLASS(class))
			err = kwork_data__check_origin(source, kwork_classes[class].queue);
	}
	err = err ?: kwork_data__check_part(source) ?: kwork_data__check_cpu_time(source);
	if (!err && (classes & kwork_class__by_function()))
		data_reader__want_symbols(reader);
	return err;
}

static void kwork_data__forget(struct kwork_data *source)
{
	kwork_queue__clear(&source->queue);
	idmap__purge(&source->runs);
	idmap__purge(&source->tasks);
	idmap__purge(&source->cpus);
	idmap__purge(&source->armings);
	source->last_cpu = NULL;
	source->last_runs = NULL;
}

static int kwork_data__lost(void *data)
{
	struct kwork_data *source = data;
	int err = kwork_queue__flush(&source->queue);

	kwork_data__forget(source);
	return err;
}

static int kwork_data__add_queueing(void *data, u64 item, const struct kwork_queue_event *event)
{
	struct kwork_data *source = data;

	if (!kwork_data__sees_cpu(source, event->queueing.cpu))
		return 0;
	return kwork_rows__add_queueing(&source->rows, profile_run__profile(source->run), item,
					&event->queueing, &event->origin, KWORK_MAYBE_QUEUED,
					source->boundary_ns);
}

static int kwork_data__add_waiting(struct kwork_data *source, struct profile *profile)
{
	int err = kwork_queue__for_each(&source->queue, kwork_data__add_queueing);
	struct hashmap_entry *entry;
	size_t bucket;

	idmap__for_each(&source->cpus, entry, bucket) {
		const struct kwork_data_cpu *cpu = entry->pvalue;

		for (u32 vector = 0; vector < KWORK_MAX_VECTORS && !err; vector++)
			err = kwork_rows__add_raise(&source->rows, profile, entry->key, vector,
						    &cpu->raises[vector], source->boundary_ns);
	}
	if (!err && source->old_format && source->has_queueings)
		err = profile__note(profile, OLD_FORMAT_NOTE, source->path);
	return err;
}

static int kwork_data__add_running(struct kwork_data *source, struct profile *profile)
{
	struct hashmap_entry *entry;
	size_t bucket;
	int err = 0;

	idmap__for_each(&source->runs, entry, bucket) {
		const struct kwork_data_runs *runs = entry->pvalue;

		for (int level = 0; level < KWORK_NR_LEVELS && !err; level++) {
			if (runs->at[level].start_ns)
				err = kwork_rows__add_run(&source->rows, profile, &runs->at[level],
							  source->boundary_ns);
		}
	}
	return err;
}

static int kwork_data__cut(struct kwork_data *source, u64 time_ns, bool last)
{
	struct profile *profile = profile_run__profile(source->run);
	int err = kwork_queue__flush(&source->queue) ?: kwork_data__name_sums(source);

	source->boundary_ns = time_ns;
	if (!err && source->opts->latency)
		err = kwork_data__add_waiting(source, profile);
	err = err ?: kwork_data__add_running(source, profile) ?: kwork_data__note_cpus(source);
	return err ?: kwork_rows__finish(&source->rows, profile, last);
}

static int kwork_data__boundary(struct profile_data_source *ops,
				struct profile *profile __maybe_unused, u64 time_ns)
{
	return kwork_data__cut(container_of(ops, struct kwork_data, ops), time_ns,
			       /*last=*/false);
}

static int kwork_data__end(void *data)
{
	struct kwork_data *source = data;

	return kwork_data__cut(source, profile_run__now(source->run), /*last=*/true);
}

static int kwork_data__read(struct profile_data_source *ops, const char *path,
			    struct profile_run *run)
{
	struct kwork_data *source = container_of(ops, struct kwork_data, ops);
	const struct kwork_opts *opts = source->opts;
	const struct data_client client = {
		.events		= kwork_data_events,
		.nr_events	= KWORK_NR_EVENTS,
		.recorder	= RECORDER,
		.force		= opts->profile.force,
		.from_ns	= opts->filter.from_ns,
		.to_ns		= opts->filter.to_ns,
		.data		= source,
		.begin		= kwork_data__begin,
		.lost		= kwork_data__lost,
		.end		= kwork_data__end,
	};
	int err;

	source->path = path;
	source->run = run;
	source->first_jiffies_ns = 0;
	source->rows = (struct kwork_rows) {
		.opts = opts, .stack = kwork_data__stack, .cgroup = kwork_data__cgroup,
	};

	err = data_reader__run(&client, path, run);

	kwork_data__forget(source);
	kwork_sums__clear(&source->sums);
	idmap__purge(&source->stacks);
	kwork_rows__exit(&source->rows);
	return err;
}

void kwork_data__init(struct kwork_data *source, const struct kwork_opts *opts)
{
	*source = (struct kwork_data) {
		.ops		= {
			.replay		= kwork_data__read,
			.boundary	= kwork_data__boundary,
		},
		.opts		= opts,
		.config		= {
			.classes	= KWORK_ALL_CLASSES,
			.latency	= opts->latency,
			.net		= !opts->latency,
			.by_origin	= true,
		},
		.queue		= {
			/* A run needs its queuer when it starts, so report holds no start back. */
			.max_held	= opts->latency ? MAX_HELD_STARTS : 0,
			.paired		= kwork_data__paired,
			.data		= source,
		},
	};
	kwork_sums__init(&source->sums);
	kwork_queue__init(&source->queue);
	idmap__init(&source->cpus);
	idmap__init(&source->runs);
	idmap__init(&source->armings);
	idmap__init(&source->tasks);
	idmap__init(&source->stacks);
}
