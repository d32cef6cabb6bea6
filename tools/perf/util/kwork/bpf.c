// SPDX-License-Identifier: GPL-2.0
/* Load the programs that the options need, and read their table. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/debug.h"
#include "util/kwork/bpf-programs.h"
#include "util/kwork/bpf.h"
#include "util/kwork/host.h"
#include "util/profile/source/bpf/bpf.h"
#include "util/profile/source/ksyms.h"
#include "util/profile/source/work-name.h"
#include "bpf_skel/kwork_trace.skel.h"

/* Queued items for each row of -M; never fewer than at the default. */
#define QUEUEINGS_PER_ROW		8
#define MAX_QUEUEINGS		(1U << 23)
#define POLLS_PER_REAP		10

#define PREEMPTED_ADVICE \
	"the kernel skipped a BPF program that it had preempted: mount tracefs to avoid that"
#define INTERRUPTED_ADVICE \
	"the kernel skipped a BPF program that it had interrupted: perf kwork record misses none"
#define BYSTANDER_NOTE \
	"An interrupt from user mode is shown as the process that it interrupted: telling the two apart needs CONFIG_FAIR_GROUP_SCHED, and per-CPU variables in BTF."

#define KEY_BITS(member)	PROFILE_KEY_BITS(struct kwork_key, member)

static struct kwork_bpf *kwork_bpf__of(struct profile_bpf_source *tracer)
{
	return container_of(tracer, struct kwork_bpf, tracer);
}

static u32 kwork_bpf__key_words(const struct kwork_opts *opts)
{
	u32 words = KEY_BITS(class);

	if (kwork_opts__has_key(opts, KWORK_KEY_NAME) || opts->filter.name) {
		words |= KEY_BITS(id);
		if (opts->filter.classes & KWORK_CLASS(KWORK_IRQ))
			words |= KEY_BITS(handler);
	}
	if (kwork_opts__has_key(opts, KWORK_KEY_ITEM))
		words |= KEY_BITS(item);
	if (kwork_opts__has_key(opts, KWORK_KEY_WORKQUEUE))
		words |= KEY_BITS(origin.workqueue);
	if (kwork_opts__has_key(opts, KWORK_KEY_QUEUER))
		words |= KEY_BITS(origin.comm) | KEY_BITS(origin.pid);
	if (kwork_opts__has_key(opts, KWORK_KEY_QUEUE_STACK))
		words |= KEY_BITS(origin.stack);
	return words;
}

/* Keep out of the table most of what -n will not match, so that it cannot fill up with that. */
static void kwork_bpf__narrow(struct kwork_bpf *live, struct kwork_config *config,
			      const char *name)
{
	size_t len = strcspn(name, ": ");
	char word[WORK_NAME_LEN], *end;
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
	if ((config->classes & KWORK_CLASS(KWORK_WORKQUEUE)) && (*end || !strstarts(name, "0x")) &&
	    !ksyms__range(live->rows.ksyms, name, range))
		config->classes &= ~KWORK_CLASS(KWORK_WORKQUEUE);
	memcpy(config->func_range, range, sizeof(range));
}

static void kwork_bpf__configure(struct kwork_bpf *live, struct kwork_config *config)
{
	const struct kwork_opts *opts = live->rows.opts;
	const struct kwork_filter *filter = &opts->filter;

	config->classes = filter->classes;
	config->vectors = ~0U;
	config->min_ns = opts->profile.min_time_ns;
	config->from_ns = filter->from_ns;
	config->to_ns = filter->to_ns;
	if (filter->name)
		kwork_bpf__narrow(live, config, filter->name);

	config->latency = opts->latency;
	config->by_cpu = kwork_opts__has_key(opts, KWORK_KEY_CPU);
	config->by_workqueue = kwork_opts__has_key(opts, KWORK_KEY_WORKQUEUE);
	config->by_queuer = kwork_opts__has_key(opts, KWORK_KEY_QUEUER);
	config->by_stack = kwork_opts__has_key(opts, KWORK_KEY_QUEUE_STACK);
	config->by_origin = kwork_opts__has_origin(opts);
	if (config->by_queuer)
		kwork_host__find_preempt_count(config);

	/* A saved profile gets the part unasked, unless that means tracing another class. */
	live->rows.has_part = kwork_opts__needs_part(opts) ||
			      (opts->profile.all_parts &&
			       (opts->latency || config->classes == KWORK_ALL_CLASSES));
	config->net = live->rows.has_part && !opts->latency;
}

static void kwork_bpf__select(struct kwork_bpf *live, struct kwork_config *config)
{
	u32 rows = max_t(u32, live->rows.opts->profile.max_rows, PROFILE_DEFAULT_ROWS);
	u32 nr_queueings = min(rows * QUEUEINGS_PER_ROW, MAX_QUEUEINGS);
	bool work = config->classes & KWORK_CLASS(KWORK_WORKQUEUE);
	bool softirq = config->classes & KWORK_CLASS(KWORK_SOFTIRQ);
	bool irq = config->classes & KWORK_CLASS(KWORK_IRQ);
	bool queueing = config->latency || config->by_origin;
	struct kwork_trace_bpf *skel = live->skel;
	bool runs = !config->latency && (work || softirq || config->net);
	bool queueings = work && queueing, raises = softirq && queueing;

	kwork_programs__select(skel->obj, config, config->latency && live->rows.has_part);
	bpf_program__set_autoload(skel->progs.kwork_check_queueing, queueings);
	bpf_program__set_autoload(skel->progs.kwork_check_run, runs);

	config->runs = profile_bpf__slots(live->bpf, skel->maps.kwork_runs,
					  runs ? PROFILE_DEFAULT_ROWS : 0);
	config->queueings = profile_bpf__slots(live->bpf, skel->maps.kwork_queueings,
					     queueings ? nr_queueings : 0);
	bpf_map__set_max_entries(skel->maps.kwork_origins, profile_slots__size(config->queueings));
	bpf_map__set_autocreate(skel->maps.kwork_origins, queueings && config->by_origin);
	bpf_map__set_max_entries(skel->maps.kwork_raises,
				 libbpf_num_possible_cpus() * KWORK_MAX_VECTORS);
	bpf_map__set_autocreate(skel->maps.kwork_raises, raises);
	bpf_map__set_autocreate(skel->maps.kwork_irqs, irq || config->net);
	if (config->by_stack)
		profile_bpf__want_interned(live->bpf);
}

/* Map @map if it exists; *@err remembers a failure. */
static void *kwork_bpf__map(struct kwork_bpf *live, struct bpf_map *map, int *err)
{
	void *base;

	if (*err || !bpf_map__autocreate(map))
		return NULL;
	base = profile_bpf__map(live->bpf, map);
	*err = base ? 0 : -ENOMEM;
	return base;
}

static int kwork_bpf__start(struct profile_bpf_source *tracer, pid_t workload __maybe_unused)
{
	struct kwork_bpf *live = kwork_bpf__of(tracer);
	const struct kwork_opts *opts = live->rows.opts;
	bool has_stacks = kwork_opts__has_key(opts, KWORK_KEY_QUEUE_STACK);
	struct kwork_trace_bpf *skel;
	int err = ksyms__check_files() ?: profile_bpf__check("perf kwork record");

	if (err)
		return err;

	live->rows.ksyms = ksyms__new(NULL);
	if (!live->rows.ksyms) {
		pr_err("Out of memory.\n");
		return -ENOMEM;
	}
	skel = kwork_trace_bpf__open();
	if (!skel)
		return profile_bpf__cannot_open();
	live->skel = skel;

	live->bpf = profile_bpf__new(&(struct profile_bpf_setup) {
		.skeleton	= skel->skeleton,
		.config		= &skel->rodata->profile_config,
		.control	= &skel->bss->profile_control,
		.sizes		= &skel->rodata->profile_sizes,
		.key_words	= kwork_bpf__key_words(opts),
		.max_stack	= has_stacks ? opts->max_stack : 0,
	}, &opts->profile);
	if (!live->bpf)
		return -ENOMEM;

	kwork_bpf__configure(live, &skel->rodata->kwork_config);
	kwork_bpf__select(live, &skel->rodata->kwork_config);
	err = profile_bpf__load(live->bpf);

	live->queueings = kwork_bpf__map(live, skel->maps.kwork_queueings, &err);
	live->origins = kwork_bpf__map(live, skel->maps.kwork_origins, &err);
	live->runs = kwork_bpf__map(live, skel->maps.kwork_runs, &err);
	live->raises = kwork_bpf__map(live, skel->maps.kwork_raises, &err);
	if (!err && (skel->rodata->kwork_config.classes & KWORK_CLASS(KWORK_WORKQUEUE)))
		kwork_host__settle();
	return err ?: profile_bpf__attach(live->bpf, &tracer->boundary_ns);
}

static int kwork_bpf__poll(struct profile_bpf_source *tracer)
{
	struct kwork_bpf *live = kwork_bpf__of(tracer);

	ksyms__poll(live->rows.ksyms);
	return ++live->nr_polls % POLLS_PER_REAP ? 0 : kwork_bpf__reap(live);
}

static u64 kwork_bpf__count(struct profile_bpf_source *tracer)
{
	return profile_bpf__count(kwork_bpf__of(tracer)->bpf);
}

static unsigned int kwork_bpf__stack(struct kwork_rows *rows, u64 id, const u64 **ips)
{
	return profile_bpf__stack(container_of(rows, struct kwork_bpf, rows)->bpf, rows->ksyms, id,
				  ips);
}

static int kwork_bpf__add_row(struct profile_bpf_row *row, void *arg)
{
	struct kwork_bpf *live = arg;

	row->stat.part_ns[kwork_opts__part(live->rows.opts)] = row->part_ns[0];
	return kwork_rows__add(&live->rows, live->profile, row->key, &row->stat, row->hist,
			       row->nr_buckets);
}

static int kwork_bpf__add_losses(struct kwork_bpf *live, u64 skipped)
{
	bool avoidable = skipped > live->nr_skipped && !kwork_host__has_tracefs() &&
			 kwork_host__preempts_programs();
	int err;

	err = profile__lose(live->profile, "queue_full",
			    profile_bpf__take_lost(live->bpf, KWORK_LOST_QUEUED),
			    "too many items were queued at once: raise -M, which allows eight for each row");
	err = err ?: profile__lose(live->profile, "running_full",
				   profile_bpf__take_lost(live->bpf, KWORK_LOST_RUNNING),
				   "too many items were running at once: use perf kwork record");
	err = err ?: profile__lose(live->profile, "too_deep",
				   profile_bpf__take_lost(live->bpf, KWORK_LOST_NESTED),
				   KWORK_NESTED_ADVICE);
	err = err ?: profile__lose(live->profile, "recursion", skipped - live->nr_skipped,
				   avoidable ? PREEMPTED_ADVICE : INTERRUPTED_ADVICE);
	live->nr_skipped = skipped;
	return err;
}

/* Elsewhere than on x86, every interrupt has a stack of its own, which gives it away. */
static bool kwork_bpf__blames_bystanders(struct kwork_bpf *live __maybe_unused)
{
#ifdef __x86_64__
	const struct kwork_config *config = &live->skel->rodata->kwork_config;

	return config->by_queuer && !config->interrupt_bits;
#else
	return false;
#endif
}

static int kwork_bpf__read(struct profile_bpf_source *tracer, struct profile *profile, bool last)
{
	struct kwork_bpf *live = kwork_bpf__of(tracer);
	struct bpf_program *prog;
	u64 skipped = 0;
	int err;

	bpf_object__for_each_program(prog, live->skel->obj)
		skipped += profile_bpf__skipped(prog);

	live->profile = profile;
	err = min(profile_bpf__cut(live->bpf, last, &tracer->boundary_ns), 0);
	ksyms__refresh(live->rows.ksyms);
	err = err ?: kwork_bpf__add_pending(live, tracer->boundary_ns);
	if (last)
		kwork_trace_bpf__detach(live->skel);

	err = err ?: profile_bpf__drain(live->bpf, kwork_bpf__add_row, live);
	err = err ?: kwork_bpf__add_losses(live, skipped);
	if (!err && kwork_bpf__blames_bystanders(live))
		err = profile__note(profile, BYSTANDER_NOTE);
	err = err ?: collect_bpf__note_interned(live->bpf, profile);
	err = err ?: kwork_rows__finish(&live->rows, profile, last);
	return err || last ? err : profile_bpf__recycle(live->bpf);
}

struct profile_bpf_source *kwork_bpf__init(struct kwork_bpf *live, const struct kwork_opts *opts)
{
	*live = (struct kwork_bpf) {
		.tracer	= {
			.start	= kwork_bpf__start,
			.poll	= kwork_bpf__poll,
			.count	= kwork_bpf__count,
			.read	= kwork_bpf__read,
		},
		.rows	= { .opts = opts, .stack = kwork_bpf__stack },
	};
	return &live->tracer;
}

void kwork_bpf__exit(struct kwork_bpf *live)
{
	profile_bpf__delete(live->bpf);
	kwork_trace_bpf__destroy(live->skel);
	ksyms__delete(live->rows.ksyms);
	kwork_rows__exit(&live->rows);
}
