// SPDX-License-Identifier: GPL-2.0
/* perf kwork's BPF source: configure kwork_trace.bpf.c, and report each interval. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <linux/kernel.h>
#include <linux/log2.h>
#include <linux/string.h>
#include "util/debug.h"
#include "util/kwork/bpf-programs.h"
#include "util/kwork/bpf.h"
#include "util/kwork/host.h"
#include "util/profile/source/bpf/btf.h"
#include "util/profile/source/bpf/bpf.h"
#include "util/profile/source/ksyms.h"
#include "util/profile/source/work-name.h"
#include "bpf_skel/kwork_trace.skel.h"

/* Queued items for each row of -M; never fewer than at the default. */
#define QUEUEINGS_PER_ROW	8
#define MAX_QUEUEINGS		(1U << 23)
#define ARMING_EVENTS \
	(KWORK_EVENT(KWORK_TIMER_START) | KWORK_EVENT(KWORK_HRTIMER_START) | \
	 KWORK_EVENT(KWORK_CALL_QUEUE) | KWORK_EVENT(KWORK_KTHREAD_QUEUE) | \
	 KWORK_EVENT(KWORK_SCHED_WAKING))
#define POLLS_PER_REAP		10

#define PREEMPTED_ADVICE \
	"the kernel skipped a BPF program that it had preempted: mount tracefs to avoid that"
#define INTERRUPTED_ADVICE \
	"the kernel skipped a BPF program that it had interrupted: perf kwork record misses none"
#define INTERRUPTED_TASK_NOTE \
	"An interrupt from user mode is shown as the process that it interrupted: telling the two apart needs CONFIG_FAIR_GROUP_SCHED, and per-CPU variables in BTF."

#define KEY_BITS(member)	PROFILE_KEY_BITS(struct kwork_key, member)

static u32 kwork_bpf__key_words(const struct kwork_opts *opts)
{
	u32 words = KEY_BITS(class);

	if (kwork_opts__has_key(opts, KWORK_KEY_NAME) || opts->filter.name) {
		words |= KEY_BITS(id);
		if (opts->filter.classes & (KWORK_CLASS(KWORK_IRQ) | KWORK_CLASS(KWORK_NAPI)))
			words |= KEY_BITS(handler);
	}
	if (kwork_opts__has_key(opts, KWORK_KEY_ITEM))
		words |= KEY_BITS(item);
	if (kwork_opts__has_key(opts, KWORK_KEY_WORKQUEUE))
		words |= KEY_BITS(origin.workqueue);
	if (kwork_opts__has_key(opts, KWORK_KEY_QUEUER))
		words |= KEY_BITS(origin.comm) | KEY_BITS(origin.pid);
	if (kwork_opts__has_key(opts, KWORK_KEY_QUEUER_CGROUP))
		words |= KEY_BITS(origin.cgroup) | KEY_BITS(origin.pid);
	if (kwork_opts__has_key(opts, KWORK_KEY_QUEUE_STACK))
		words |= KEY_BITS(origin.stack);
	return words;
}

/* Keep out of the table most of what -n will not match, so that those rows cannot fill it. */
static void kwork_bpf__narrow(struct kwork_bpf *kwork, struct kwork_config *config,
			      const char *name)
{
	size_t len = strcspn(name, ": ");
	char word[WORK_NAME_LEN], *end;
	u32 by_function = kwork_class__by_function();
	u64 range[2];
	int vector;

	memset(config->handler_prefix, 0xff, min(len, sizeof(u64)));
	memcpy(&config->handler_prefix[1], name, min(len, sizeof(u64)));

	scnprintf(word, sizeof(word), "%.*s", (int)len, name);
	vector = work_name__vector(word);
	config->vectors = vector < 0 ? 0 : 1U << vector;
	if (vector < 0)
		config->classes &= ~KWORK_CLASS(KWORK_SOFTIRQ);

	range[0] = strtoull(name, &end, 16);
	range[1] = range[0];
	if ((config->classes & by_function) && (*end || !strstarts(name, "0x")) &&
	    !ksyms__range(kwork->rows.ksyms, name, range))
		config->classes &= ~by_function;
	memcpy(config->func_range, range, sizeof(range));
}

/* Choose the classes that are asked for and that the kernel has. */
static int kwork_bpf__set_classes(struct kwork_bpf *kwork, struct kwork_config *config)
{
	const struct kwork_opts *opts = kwork->rows.opts;
	const struct kwork_filter *filter = &opts->filter;

	config->followed = filter->followed;
	if (!filter->classes_chosen)
		config->followed &= KWORK_DEFAULT_CLASSES | filter->named;
	kwork->available = kwork_programs__available(kwork->skel->obj, config->followed);

	for (int class = 0; class < KWORK_NR_CLASSES; class++) {
		if (!(config->followed & KWORK_CLASS(class)) ||
		    !(kwork_class__events(class, opts->latency, /*origin=*/true) &
		      ~kwork->available))
			continue;
		if (filter->named & KWORK_CLASS(class))
			return kwork_class__refuse(class);
		kwork->rows.absent |= KWORK_CLASS(class);
	}
	config->followed &= ~kwork->rows.absent;
	config->classes = filter->classes & config->followed;
	return 0;
}

static void kwork_bpf__set_config(struct kwork_bpf *kwork, struct kwork_config *config)
{
	const struct kwork_opts *opts = kwork->rows.opts;
	const struct kwork_filter *filter = &opts->filter;
	struct timespec tick = {};

	clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
	config->tick_ns = tick.tv_nsec;
	config->vectors = ~0U;
	config->min_ns = opts->profile.min_time_ns;
	config->from_ns = filter->from_ns;
	config->to_ns = filter->to_ns;
	if (filter->name)
		kwork_bpf__narrow(kwork, config, filter->name);

	config->latency = opts->latency;
	config->by_cpu = kwork_opts__has_key(opts, KWORK_KEY_CPU);
	config->by_workqueue = kwork_opts__has_key(opts, KWORK_KEY_WORKQUEUE);
	config->by_queuer = kwork_opts__has_key(opts, KWORK_KEY_QUEUER);
	config->by_stack = kwork_opts__has_key(opts, KWORK_KEY_QUEUE_STACK);
	config->by_origin = kwork_opts__has_origin(opts);
	config->by_cgroup = kwork_opts__has_key(opts, KWORK_KEY_QUEUER_CGROUP);
	config->selects = kwork_opts__selects(opts);
	config->needs_task = kwork_opts__needs_task(opts);
	if (config->needs_task)
		profile_bpf__find_preempt_count(&kwork->skel->rodata->profile_config);

	/* With all_parts, measure net or throttled time too, unless that traces another class. */
	kwork->rows.has_part = kwork_opts__needs_part(opts) ||
			       (opts->profile.all_parts &&
				(opts->latency || !(KWORK_DEFAULT_CLASSES & ~config->classes)));
	config->net = kwork->rows.has_part && !opts->latency;
	if (!config->net)
		config->followed = config->classes;
	config->levels = kwork_class__levels(config->followed);

	if (!opts->latency && (kwork_opts__needs_cpu_time(opts) || opts->profile.all_parts))
		config->cpu_time = kwork_host__has_task_rq();
	kwork->rows.has_cpu_time = config->cpu_time;
	if (config->net && (config->followed & KWORK_THREAD_CLASSES))
		config->cpu_time = kwork_host__has_task_rq();
}

static void kwork_bpf__select(struct kwork_bpf *kwork, struct kwork_config *config)
{
	u32 rows = max_t(u32, kwork->rows.opts->profile.max_rows, PROFILE_DEFAULT_ROWS);
	u32 nr_queueings = min(rows * QUEUEINGS_PER_ROW, MAX_QUEUEINGS);
	bool work = config->classes & KWORK_CLASS(KWORK_WORKQUEUE);
	bool softirq = config->classes & KWORK_CLASS(KWORK_SOFTIRQ);
	bool queueing = config->latency || config->by_origin;
	struct kwork_trace_bpf *skel = kwork->skel;
	/* Interrupt handlers are kept on their CPU's stack, and all other classes in runs. */
	bool runs = !config->latency &&
		    ((config->classes & ~KWORK_CLASS(KWORK_IRQ)) || config->net);
	bool queueings = work && queueing, raises = softirq && queueing;
	u64 events = kwork_programs__events(config, config->latency && kwork->rows.has_part);

	kwork_programs__select(skel->obj, events & kwork->available);
	bpf_program__set_autoload(skel->progs.kwork_check_queueing, queueings);
	bpf_program__set_autoload(skel->progs.kwork_check_run, runs);

	config->runs = profile_bpf__slots(kwork->bpf, skel->maps.kwork_runs,
					  runs ? PROFILE_DEFAULT_ROWS : 0);
	config->queueings = profile_bpf__slots(kwork->bpf, skel->maps.kwork_queueings,
					       queueings ? nr_queueings : 0);
	profile_bpf__size_map(skel->maps.kwork_origins,
			      config->by_origin ? profile_slots__size(config->queueings) : 0);
	profile_bpf__size_map(skel->maps.kwork_raises,
			      raises ? libbpf_num_possible_cpus() * KWORK_MAX_VECTORS : 0);
	bpf_map__set_autocreate(skel->maps.kwork_irqs, events & KWORK_EVENT(KWORK_IRQ_EXIT));

	config->arming_sets = events & ARMING_EVENTS ? rounddown_pow_of_two(rows) : 0;
	profile_bpf__size_map(skel->maps.kwork_armings, config->arming_sets);
	profile_bpf__size_map(skel->maps.kwork_armers,
			      config->by_origin ? config->arming_sets * KWORK_ARMING_WAYS : 0);
	bpf_map__set_autocreate(skel->maps.kwork_expiries, config->arming_sets);
	bpf_map__set_autocreate(skel->maps.kwork_polls, events & KWORK_EVENT(KWORK_NAPI_POLL));
	if (config->by_stack || (config->classes & kwork_class__by_function()))
		profile_bpf__want_symbols(kwork->bpf);
	if (config->by_stack)
		profile_bpf__want_interned(kwork->bpf);
	if (config->by_cgroup)
		profile_bpf__want_interned(kwork->bpf);
	profile_bpf__configure_tasks(kwork->bpf);
	profile_bpf__configure_cgroups(kwork->bpf, kwork->rows.opts->cgroups, config->by_cgroup);
}

static int kwork_bpf__open(void *priv, struct ksyms *ksyms, struct profile_bpf_setup *setup)
{
	struct kwork_bpf *kwork = priv;
	const struct kwork_opts *opts = kwork->rows.opts;
	bool has_stacks = kwork_opts__has_key(opts, KWORK_KEY_QUEUE_STACK);

	kwork->rows.ksyms = ksyms;
	kwork->skel = kwork_trace_bpf__open_opts(profile_bpf__open_opts(kwork->bpf));
	if (!kwork->skel)
		return profile_bpf__cannot_open();

	*setup = (struct profile_bpf_setup) {
		PROFILE_BPF_SKELETON(kwork->skel),
		.key_words	= kwork_bpf__key_words(opts),
		.max_stack	= has_stacks ? opts->max_stack : 0,
	};
	return 0;
}

static int kwork_bpf__configure(void *priv)
{
	struct kwork_bpf *kwork = priv;

	if (kwork_bpf__set_classes(kwork, &kwork->skel->rodata->kwork_config))
		return -EINVAL;
	kwork_bpf__set_config(kwork, &kwork->skel->rodata->kwork_config);
	if (kwork_opts__needs_cpu_time(kwork->rows.opts) && !kwork->rows.has_cpu_time) {
		pr_err("cpu_time needs CONFIG_FAIR_GROUP_SCHED with -b. Use 'perf kwork -k workqueue,sched record'.\n");
		return -EOPNOTSUPP;
	}
	kwork_bpf__select(kwork, &kwork->skel->rodata->kwork_config);
	kwork_older__configure(kwork);
	return 0;
}

static int kwork_bpf__prepare(void *priv, pid_t workload)
{
	struct kwork_bpf *kwork = priv;
	struct kwork_trace_bpf *skel = kwork->skel;
	int err = profile_bpf__fill_tasks(kwork->bpf, workload) ?:
		  profile_bpf__fill_cgroups(kwork->bpf, kwork->rows.opts->cgroups);

	kwork->queueings = profile_bpf__map_optional(kwork->bpf, skel->maps.kwork_queueings, &err);
	kwork->origins = profile_bpf__map_optional(kwork->bpf, skel->maps.kwork_origins, &err);
	kwork->runs = profile_bpf__map_optional(kwork->bpf, skel->maps.kwork_runs, &err);
	kwork->raises = profile_bpf__map_optional(kwork->bpf, skel->maps.kwork_raises, &err);
	if (!err && (skel->rodata->kwork_config.classes & KWORK_CLASS(KWORK_WORKQUEUE)))
		kwork_host__settle();
	return err;
}

static int kwork_bpf__poll(void *priv)
{
	struct kwork_bpf *kwork = priv;
	int err = ++kwork->nr_polls % POLLS_PER_REAP ? 0 : kwork_bpf__reap(kwork);

	err = err ?: kwork_older__poll(kwork);
	return err;
}

static unsigned int kwork_bpf__stack(struct kwork_rows *rows, u64 id, const u64 **ips)
{
	return profile_bpf__stack(container_of(rows, struct kwork_bpf, rows)->bpf, rows->ksyms, id,
				  ips);
}

static const char *kwork_bpf__cgroup(struct kwork_rows *rows, u64 id, char *buf, size_t size)
{
	profile_bpf__cgroup_path(container_of(rows, struct kwork_bpf, rows)->bpf, id, buf, size);
	return buf;
}

static int kwork_bpf__add_row(struct profile_bpf_row *row, void *arg)
{
	struct kwork_bpf *kwork = arg;

	row->stat.part_ns[kwork_opts__part(kwork->rows.opts)] = row->part_ns[0];
	if (kwork->rows.has_cpu_time)
		row->stat.part_ns[KWORK_TIME_CPU] = row->stat.total_ns - row->part_ns[1];
	return kwork_rows__add(&kwork->rows, kwork->profile, row->key, &row->stat, row->hist,
			       row->nr_buckets);
}

static int kwork_bpf__add_losses(struct kwork_bpf *kwork, u64 skipped)
{
	bool avoidable = skipped && !kwork_host__has_tracefs() && kwork_host__preempts_programs();
	int err;

	kwork->rows.untimed_polls = profile_bpf__take_lost(kwork->bpf, KWORK_LOST_POLL);
	err = profile__lose(kwork->profile, "queue_full",
			    profile_bpf__take_lost(kwork->bpf, KWORK_LOST_QUEUED),
			    "too many items were queued at once: raise -M, which allows eight for each row");
	err = err ?: profile__lose(kwork->profile, "running_full",
				   profile_bpf__take_lost(kwork->bpf, KWORK_LOST_RUNNING),
				   "too many items were running at once: use perf kwork record");
	err = err ?: profile__lose(kwork->profile, "too_deep",
				   profile_bpf__take_lost(kwork->bpf, KWORK_LOST_NESTED),
				   KWORK_NESTED_ADVICE);
	err = err ?: profile__lose(kwork->profile, "recursion", skipped,
				   avoidable ? PREEMPTED_ADVICE : INTERRUPTED_ADVICE);
	return err;
}

/*
 * May an interrupted task be taken for the queuer?  Without the preempt count only the
 * stack tells of an interrupt, and on x86 one from user mode stays on the task's stack.
 */
static bool kwork_bpf__blames_interrupted(struct kwork_bpf *kwork __maybe_unused)
{
#ifdef __x86_64__
	const struct kwork_config *config = &kwork->skel->rodata->kwork_config;

	return config->needs_task && !kwork->skel->rodata->profile_config.interrupt_bits;
#else
	return false;
#endif
}

static int kwork_bpf__read(void *priv, struct profile *profile,
			   const struct profile_bpf_interval *interval)
{
	struct kwork_bpf *kwork = priv;
	int err;

	kwork->profile = profile;
	err = kwork_bpf__add_pending(kwork, interval->end_ns);
	err = err ?: kwork_older__add_pending(kwork, interval->trace_start_ns, interval->end_ns);
	if (interval->last)
		kwork_trace_bpf__detach(kwork->skel);

	err = err ?: profile_bpf__drain(kwork->bpf, kwork_bpf__add_row, kwork);
	err = err ?: kwork_bpf__add_losses(kwork, interval->skipped);
	if (!err && kwork_bpf__blames_interrupted(kwork))
		err = profile__note(profile, INTERRUPTED_TASK_NOTE);
	err = err ?: profile_bpf__note_forks(kwork->bpf, profile);
	err = err ?: profile_bpf__note_interned(kwork->bpf, profile);
	return err ?: kwork_rows__finish(&kwork->rows, profile, interval->last);
}

static const struct profile_bpf_ops kwork_bpf_ops = {
	.record		= "perf kwork record",
	.open		= kwork_bpf__open,
	.configure	= kwork_bpf__configure,
	.prepare	= kwork_bpf__prepare,
	.poll		= kwork_bpf__poll,
	.read		= kwork_bpf__read,
};

struct profile_bpf_source *kwork_bpf__init(struct kwork_bpf *kwork, struct kwork_opts *opts)
{
	*kwork = (struct kwork_bpf) {
		.rows	= { .opts = opts, .stack = kwork_bpf__stack, .cgroup = kwork_bpf__cgroup },
	};
	kwork->bpf = profile_bpf__new(&kwork_bpf_ops, kwork, &opts->profile, &opts->target);
	if (!kwork->bpf)
		pr_err("Out of memory.\n");
	return profile_bpf__source(kwork->bpf);
}

void kwork_bpf__exit(struct kwork_bpf *kwork)
{
	profile_bpf__delete(kwork->bpf);
	kwork_trace_bpf__destroy(kwork->skel);
	free(kwork->older.items);
	kwork_rows__exit(&kwork->rows);
}
