// SPDX-License-Identifier: GPL-2.0
/* The handlers of the events in perf.data: the second side of bpf_skel/kwork/handlers.h. */
#include <errno.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/debug.h"
#include "util/kwork/data.h"
#include "util/profile/idmap.h"
#include "util/profile/source/cgroups.h"
#include "util/profile/source/data/stacks.h"
#include "util/profile/source/ksyms.h"
#include "util/bpf_skel/kwork/handlers.h"

/* Room for the tracer's frames, which are taken off later */
#define TRACER_FRAMES	4
#define IDLE_TASKS	256

struct kwork_source {
	struct kwork_data		*data;
	const struct data_sample	*sample;
	struct kwork_data_cpu		*cpu;	/* if the handler needs it */
	int				err;
};

int kwork_data__no_memory(void)
{
	pr_err("Not enough memory for the open work items\n");
	return -ENOMEM;
}

static int out_of_order(struct kwork_data *source)
{
	return profile__lose(profile_run__profile(source->run), "order", 1,
			     "events are out of order: record with -k CLOCK_MONOTONIC");
}

struct kwork_data_cpu *kwork_data__cpu(struct kwork_data *source, const struct data_sample *sample)
{
	if (!source->last_cpu || source->last_cpu_nr != sample->cpu) {
		source->last_cpu = idmap__findnew(&source->cpus, sample->cpu,
						  sizeof(*source->last_cpu));
		source->last_cpu_nr = sample->cpu;
	}
	return source->last_cpu;
}

static int take_stack(struct kwork_data *source, const struct data_sample *sample, __u64 *id)
{
	u64 ips[KWORK_MAX_STACK + TRACER_FRAMES];
	unsigned int nr;

	nr = data_sample__kernel_stack(sample, ips, source->opts->max_stack + TRACER_FRAMES);
	return data_stacks__add(&source->stacks, ips, nr, id) ? kwork_data__no_memory() : 0;
}

static void take_task(struct kwork_data *source, const struct data_sample *sample,
		      struct kwork_origin *origin)
{
	const char *cgroup = data_reader__cgroup(source->reader, sample);
	const struct kwork_opts *opts = source->opts;

	origin->selected = profile_target__has_task(&opts->target, sample->pid, sample->tid) &&
			   (!opts->cgroups || profile_cgroup__among(cgroup, opts->cgroups));
	origin->cgroup = (uintptr_t)cgroup;
	origin->pid = sample->pid;
	memcpy(origin->comm, data_reader__comm(source->reader, sample->pid, sample->pid),
	       sizeof(origin->comm));
}

static int take_origin(struct kwork_data *source, const struct data_sample *sample,
		       struct kwork_origin *origin)
{
	memset(origin, 0, sizeof(*origin));
	if (sample->context != DATA_TASK)
		origin->pid = KWORK_PID_INTERRUPT;
	else if (kwork_opts__needs_task(source->opts))
		take_task(source, sample, origin);
	if (kwork_opts__has_key(source->opts, KWORK_KEY_QUEUE_STACK))
		return take_stack(source, sample, &origin->stack);
	return 0;
}

int kwork_data__queuer(struct kwork_data *source, const struct data_sample *sample, u64 item,
		       struct kwork_origin *origin)
{
	struct kwork_data_cpu *cpu = kwork_data__cpu(source, sample);

	if (!cpu)
		return kwork_data__no_memory();
	if ((sample->event != KWORK_ITEM_QUEUE && sample->event != KWORK_KTHREAD_QUEUE) ||
	    !kwork_rules__is_timer_of(cpu->expiry.timer, item))
		return take_origin(source, sample, origin);
	*origin = cpu->expiry.origin;
	return 0;
}

int kwork_data__add_event(struct kwork_data *source, const struct data_sample *sample,
			  const struct kwork_key *key, u64 start_ns, u64 part_ns, u64 off_cpu_ns)
{
	struct profile_worst where = { .start_ns = start_ns, .tid = sample->tid };

	if (sample->time < start_ns)
		return out_of_order(source);

	memcpy(where.comm, data_reader__comm(source->reader, sample->pid, sample->tid),
	       sizeof(where.comm));
	return kwork_data__count(source, key, sample->time - start_ns, part_ns, off_cpu_ns, &where);
}

static const __volatile__ struct kwork_config *kwork_source__config(struct kwork_source *src)
{
	return &src->data->config;
}

static bool kwork_source__tracing(struct kwork_source *src __maybe_unused)
{
	return true;
}

static __u64 kwork_source__now(struct kwork_source *src)
{
	return src->sample->time;
}

static __s32 kwork_source__cpu(struct kwork_source *src)
{
	return src->sample->cpu;
}

/* All idle tasks have the tid 0, so they go by their CPU. */
static __u64 kwork_source__task(struct kwork_source *src, __s32 *tid)
{
	if (tid)
		*tid = src->sample->tid;
	return (src->sample->host_tid ?: -1L - src->sample->cpu) * (KWORK_LEVEL_MASK + 1);
}

static __u32 kwork_source__switches(struct kwork_source *src)
{
	return kwork_tasks__find(&src->data->tasks, src->sample->host_tid).switches;
}

static __u64 kwork_source__off_cpu(struct kwork_source *src)
{
	return kwork_tasks__find(&src->data->tasks, src->sample->host_tid).off_cpu_ns;
}

static bool kwork_source__is_bh_item(struct kwork_source *src, __u64 task __maybe_unused,
				     __u64 item __maybe_unused, bool busy __maybe_unused)
{
	return src->sample->context != DATA_TASK;
}

/* A task keeps its place between its runs, until many others have come. */
static void drop_idle_tasks(struct kwork_data *source)
{
	struct hashmap *tasks = &source->runs;
	struct hashmap_entry *entry, *next;
	size_t bucket;

	if (hashmap__size(tasks) < 2 * source->tasks_kept + IDLE_TASKS)
		return;
	hashmap__for_each_entry_safe(tasks, entry, next, bucket) {
		struct kwork_data_runs *runs = entry->pvalue;
		int level = 0;

		while (level < KWORK_NR_LEVELS && !runs->at[level].start_ns)
			level++;
		if (level == KWORK_NR_LEVELS && hashmap__delete(tasks, entry->key, NULL, NULL))
			free(runs);
	}
	source->tasks_kept = hashmap__size(tasks);
	source->last_runs = NULL;
}

/* The place of the run @id, open or not.  NULL if its task has had none, unless @add. */
static struct kwork_run *run_of(struct kwork_data *source, u64 id, bool add)
{
	long task = id & ~(u64)KWORK_LEVEL_MASK;
	struct kwork_data_runs *runs = source->last_runs;

	if ((!runs || task != source->last_task) && !hashmap__find(&source->runs, task, &runs))
		runs = add ? idmap__findnew(&source->runs, task, sizeof(*runs)) : NULL;
	source->last_runs = runs;
	source->last_task = task;
	return runs ? &runs->at[id & KWORK_LEVEL_MASK] : NULL;
}

static struct kwork_run *kwork_source__find(struct kwork_source *src, __u64 id, long *slot)
{
	struct kwork_run *run = run_of(src->data, id, /*add=*/false);

	*slot = id;
	return run && run->start_ns ? run : NULL;
}

static struct kwork_run *kwork_source__claim(struct kwork_source *src, __u64 id)
{
	struct kwork_run *run;

	drop_idle_tasks(src->data);
	run = run_of(src->data, id, /*add=*/true);
	if (!run)
		src->err = kwork_data__no_memory();
	return run;
}

static void kwork_source__release(struct kwork_source *src, long slot)
{
	struct kwork_run *run = run_of(src->data, slot, /*add=*/false);

	if (run)
		run->start_ns = 0;
}

static bool kwork_source__by_cpu(struct kwork_source *src __maybe_unused,
				 enum kwork_level level __maybe_unused)
{
	return false;
}

static struct kwork_run *kwork_source__cpu_run(struct kwork_source *src __maybe_unused,
					       enum kwork_level level __maybe_unused)
{
	return NULL;
}

static void kwork_source__charge(struct kwork_source *src, __u64 start_ns, __u64 ns)
{
	/* Samples can be out of order, and then @ns has wrapped around. */
	if (src->sample->time > start_ns)
		kwork_run__charge(src, start_ns, ns);
}

static struct profile_nest *kwork_source__irqs(struct kwork_source *src)
{
	struct kwork_data_cpu *cpu = kwork_data__cpu(src->data, src->sample);

	return cpu ? &cpu->irqs : NULL;
}

static void kwork_source__raiser(struct kwork_source *src, struct kwork_origin *origin)
{
	src->err = take_origin(src->data, src->sample, origin);
}

/* Only the entry event has the name. */
static void kwork_source__irq_name(struct kwork_source *src, void *action __maybe_unused,
				   struct kwork_key *key)
{
	memcpy(key->handler, src->cpu->irq_names[src->cpu->irqs.depth], sizeof(key->handler));
}

/* -k and -n apply when the rows get their names. */
static bool kwork_source__wants(struct kwork_source *src __maybe_unused,
				const struct kwork_key *key __maybe_unused)
{
	return true;
}

static void kwork_source__record_run(struct kwork_source *src, struct kwork_key *key,
				     __u64 start_ns, __u64 end_ns __maybe_unused, __u64 part_ns,
				     __u64 off_cpu_ns)
{
	src->err = kwork_data__add_event(src->data, src->sample, key, start_ns, part_ns,
					 off_cpu_ns);
}

/* After an end event, a run that is left at its @level is one whose own end is missing. */
static int drop_stale_run(struct kwork_source *src, enum kwork_level level)
{
	kwork_source__release(src, kwork_source__task(src, NULL) + level);
	return src->err;
}

int kwork_data__open(struct kwork_data *source, const struct data_sample *sample,
		     const struct kwork_key *key, enum kwork_level level)
{
	struct kwork_source src = { .data = source, .sample = sample };

	kwork_run__open(&src, key, level);
	return src.err;
}

int kwork_data__close(struct kwork_data *source, const struct data_sample *sample,
		      enum kwork_class class, enum kwork_level level, u64 id, u64 item)
{
	struct kwork_source src = { .data = source, .sample = sample };

	kwork_run__close(&src, class, level, id, item);
	return src.err;
}

static int on_irq_entry(void *data, const struct data_sample *sample)
{
	struct kwork_data_cpu *cpu = kwork_data__cpu(data, sample);
	struct kwork_data *source = data;

	if (!cpu)
		return kwork_data__no_memory();
	if (source->opts->latency)
		return 0;
	if (!profile_nest__enter(&cpu->irqs, sample->field[0], sample->time))
		return profile__lose(profile_run__profile(source->run), "too_deep", 1,
				     KWORK_NESTED_ADVICE);

	data_sample__text(sample, 1, cpu->irq_names[cpu->irqs.depth - 1], KWORK_HANDLER_LEN);
	return 0;
}

static int on_irq_exit(void *data, const struct data_sample *sample)
{
	struct kwork_source src = {
		.data = data, .sample = sample, .cpu = kwork_data__cpu(data, sample),
	};

	if (!src.cpu)
		return kwork_data__no_memory();
	src.cpu->last_irq = sample->field[0];
	src.cpu->wakes_thread = sample->field[1] == KWORK_IRQ_WAKE_THREAD;
	kwork_irq__exit(&src, &src.cpu->irqs, sample->field[0], /*action=*/NULL, sample->field[1]);
	return src.err;
}

static int on_softirq_raise(void *data, const struct data_sample *sample)
{
	struct kwork_source src = {
		.data = data, .sample = sample, .cpu = kwork_data__cpu(data, sample),
	};
	u64 vector = sample->field[0];

	if (!src.cpu)
		return kwork_data__no_memory();
	if (vector < KWORK_MAX_VECTORS)
		kwork_softirq__raise(&src, &src.cpu->raises[vector]);
	return src.err;
}

static int on_softirq_entry(void *data, const struct data_sample *sample)
{
	struct kwork_source src = {
		.data = data, .sample = sample, .cpu = kwork_data__cpu(data, sample),
	};
	u64 vector = sample->field[0];

	if (!src.cpu)
		return kwork_data__no_memory();
	/* No handler runs softirqs: the recording lacks the exits of any that seem to. */
	src.cpu->irqs.depth = 0;
	kwork_softirq__entry(&src, vector,
			     vector < KWORK_MAX_VECTORS ? &src.cpu->raises[vector] : NULL);
	return src.err;
}

static int on_softirq_exit(void *data, const struct data_sample *sample)
{
	struct kwork_source src = { .data = data, .sample = sample };

	kwork_softirq__exit(&src, sample->field[0]);
	return drop_stale_run(&src, KWORK_LEVEL_SOFTIRQ);
}

static int on_napi_poll(void *data, const struct data_sample *sample)
{
	struct kwork_source src = {
		.data = data, .sample = sample, .cpu = kwork_data__cpu(data, sample),
	};
	struct kwork_key key = { .item = sample->field[0] };

	if (!src.cpu)
		return kwork_data__no_memory();
	if (!(src.data->config.followed & KWORK_CLASS(KWORK_NAPI)))
		return 0;
	if (!strcmp(data_sample__text(sample, 1, key.handler, sizeof(key.handler)), "(no_device)"))
		*key.handler = '\0';
	if (!kwork_napi__poll(&src, &src.cpu->polls, &key, sample->field[2]))
		src.data->rows.untimed_polls++;
	return src.err;
}

/* Remember what this CPU has just queued; 0 for nothing.  Returns 1 if that is @activated. */
static int note_queued(struct kwork_data *source, const struct data_sample *sample,
		       u64 item, u64 activated)
{
	struct kwork_data_cpu *cpu = kwork_data__cpu(source, sample);
	bool same;

	if (!cpu)
		return kwork_data__no_memory();
	same = activated && cpu->just_queued == activated &&
	       cpu->just_queued_by == sample->host_tid;
	cpu->just_queued = item;
	cpu->just_queued_by = sample->host_tid;
	return same;
}

static int add_queueing(struct kwork_data *source, const struct data_sample *sample,
		      struct kwork_queue_event *event, s32 cpu)
{
	event->queueing = (struct kwork_queueing) {
		.queued_ns = sample->time, .func = sample->field[1], .cpu = cpu,
	};
	if (kwork_queue__add(&source->queue, sample->field[0], event))
		return kwork_data__no_memory();
	return 0;
}

static int on_item_queue(void *data, const struct data_sample *sample)
{
	struct kwork_data *source = data;
	struct kwork_queue_event event;
	int err;

	if (!source->has_queueings)
		return 0;
	err = kwork_data__queuer(source, sample, sample->field[0], &event.origin);
	data_sample__text(sample, 3, event.origin.workqueue,
			  sizeof(event.origin.workqueue));
	err = err ?: note_queued(source, sample, sample->field[0], 0);
	return err ?: add_queueing(source, sample, &event, sample->field[2]);
}

static int on_item_activate(void *data, const struct data_sample *sample)
{
	struct kwork_data *source = data;
	struct kwork_queue_event event = {};
	int at_once;

	if (!source->has_queueings)
		return 0;
	if (source->old_format)
		return add_queueing(source, sample, &event, -1);

	/* An item that max_active does not hold back is activated in the call that queues it. */
	at_once = note_queued(source, sample, 0, sample->field[0]);
	if (!at_once)
		kwork_queue__activate(&source->queue, sample->field[0], sample->time);
	return min(at_once, 0);
}

int kwork_data__paired(void *data, const struct kwork_queue_event *event,
		       const struct kwork_start *start)
{
	const struct kwork_queueing *queueing = &event->queueing;
	struct profile_worst where = { .start_ns = queueing->queued_ns, .tid = start->tid };
	struct kwork_data *source = data;
	struct kwork_key key = {
		.id = start->func, .cpu = start->cpu, .class = KWORK_WORKQUEUE, .item = start->item,
		.origin = event->origin,
	};

	if (!kwork_data__sees_cpu(source, queueing->cpu))
		return source->opts->latency ? kwork_data__lose_unbound(source) : 0;
	if (!source->opts->latency) {
		source->started = event->origin;
		return 0;
	}
	if (start->time_ns < queueing->queued_ns)
		return out_of_order(source);
	/* Older activate events name no function, so a flush barrier seems to fit them. */
	if (!queueing->func &&
	    !strcmp(ksyms__function(source->rows.ksyms, start->func) ?: "", "wq_barrier_func"))
		return 0;

	memcpy(where.comm, start->comm, sizeof(where.comm));
	return kwork_data__count(source, &key, start->time_ns - queueing->queued_ns,
				 kwork_rules__throttled(queueing, start->time_ns),
				 /*off_cpu_ns=*/0, &where);
}

static int on_item_start(void *data, const struct data_sample *sample)
{
	struct kwork_key key = {
		.id = sample->field[1], .class = KWORK_WORKQUEUE, .item = sample->field[0],
	};
	struct kwork_start start = {
		.time_ns = sample->time, .item = key.item, .func = key.id, .cpu = sample->cpu,
		.tid = sample->tid,
	};
	struct kwork_source src = { .data = data, .sample = sample };
	struct kwork_data *source = data;
	int err = 0;

	memset(&source->started, 0, sizeof(source->started));
	if (source->has_queueings) {
		memcpy(start.comm, data_reader__comm(source->reader, sample->pid, sample->tid),
		       sizeof(start.comm));
		err = note_queued(source, sample, 0, 0) ?:
		      kwork_queue__start(&source->queue, &start);
	}
	if (err || source->opts->latency)
		return err;

	if (!kwork_data__sees_task(source, sample))
		return kwork_data__lose_unbound(source);
	key.origin = source->started;
	kwork_run__open(&src, &key, KWORK_LEVEL_ITEM);
	return src.err;
}

static int on_item_end(void *data, const struct data_sample *sample)
{
	struct kwork_source src = { .data = data, .sample = sample };
	int err = note_queued(data, sample, 0, 0);

	if (err || src.data->opts->latency)
		return err;
	kwork_item__end(&src, sample->field[0], /*func=*/0);
	return drop_stale_run(&src, sample->context == DATA_TASK ? KWORK_LEVEL_ITEM :
								   KWORK_LEVEL_NESTED_ITEM);
}

static int on_sched_switch(void *data, const struct data_sample *sample)
{
	struct kwork_data *source = data;

	if (source->config.cpu_time &&
	    kwork_tasks__switch(&source->tasks, sample->field[0], sample->field[1], sample->time))
		return kwork_data__no_memory();
	return kwork_data__thread_switch(data, sample);
}

#define EVENT(_name, _handle, ...) { .name = _name, .handle = _handle, .fields = { __VA_ARGS__ } }
#define VECTOR(NAME, _name) \
	[KWORK_##NAME##_ENTRY] = EVENT("irq_vectors:" _name "_entry", kwork_data__vector, NULL), \
	[KWORK_##NAME##_EXIT] = EVENT("irq_vectors:" _name "_exit", kwork_data__vector, NULL)

const struct data_event kwork_data_events[KWORK_NR_EVENTS] = {
	[KWORK_IRQ_ENTRY]	= EVENT("irq:irq_handler_entry", on_irq_entry, "irq", "name"),
	[KWORK_IRQ_EXIT]	= EVENT("irq:irq_handler_exit", on_irq_exit, "irq", "ret"),
	[KWORK_SOFTIRQ_RAISE]	= EVENT("irq:softirq_raise", on_softirq_raise, "vec"),
	[KWORK_SOFTIRQ_ENTRY]	= EVENT("irq:softirq_entry", on_softirq_entry, "vec"),
	[KWORK_SOFTIRQ_EXIT]	= EVENT("irq:softirq_exit", on_softirq_exit, "vec"),
	[KWORK_ITEM_QUEUE]	= EVENT("workqueue:workqueue_queue_work", on_item_queue,
					"work", "function", "cpu", "workqueue"),
	[KWORK_ITEM_ACTIVATE]	= EVENT("workqueue:workqueue_activate_work", on_item_activate,
					"work", "?function"),
	[KWORK_ITEM_START]	= EVENT("workqueue:workqueue_execute_start", on_item_start,
					"work", "function"),
	[KWORK_ITEM_END]	= EVENT("workqueue:workqueue_execute_end", on_item_end, "work"),
	[KWORK_SCHED_SWITCH]	= EVENT("sched:sched_switch", on_sched_switch,
					"prev_pid", "next_pid", "?prev_state"),
	[KWORK_TIMER_START]	= EVENT("timer:timer_start", kwork_data__timer_start,
					"timer", "flags", "now"),
	[KWORK_TIMER_ENTRY]	= EVENT("timer:timer_expire_entry", kwork_data__timer_entry,
					"timer", "function", "now", "baseclk"),
	[KWORK_TIMER_EXIT]	= EVENT("timer:timer_expire_exit", kwork_data__timer_exit, "timer"),
	[KWORK_HRTIMER_START]	= EVENT("timer:hrtimer_start", kwork_data__hrtimer_start,
					"hrtimer", "expires"),
	[KWORK_HRTIMER_ENTRY]	= EVENT("timer:hrtimer_expire_entry", kwork_data__hrtimer_entry,
					"hrtimer", "function", "now"),
	[KWORK_HRTIMER_EXIT]	= EVENT("timer:hrtimer_expire_exit", kwork_data__hrtimer_exit,
					"hrtimer"),
	[KWORK_TASKLET_ENTRY]	= EVENT("irq:tasklet_entry", kwork_data__tasklet,
					"tasklet", "func"),
	[KWORK_TASKLET_EXIT]	= EVENT("irq:tasklet_exit", kwork_data__tasklet, "tasklet", "func"),
	[KWORK_CALL_QUEUE]	= EVENT("csd:csd_queue_cpu", kwork_data__call, "csd"),
	[KWORK_CALL_ENTRY]	= EVENT("csd:csd_function_entry", kwork_data__call, "csd", "func"),
	[KWORK_CALL_EXIT]	= EVENT("csd:csd_function_exit", kwork_data__call, "csd", "func"),
	[KWORK_NAPI_POLL]	= EVENT("napi:napi_poll", on_napi_poll,
					"napi", "dev_name", "budget"),
	[KWORK_KTHREAD_QUEUE]	= EVENT("sched:sched_kthread_work_queue_work", kwork_data__kthread,
					"work"),
	[KWORK_KTHREAD_START]	= EVENT("sched:sched_kthread_work_execute_start",
					kwork_data__kthread, "work", "function"),
	[KWORK_KTHREAD_END]	= EVENT("sched:sched_kthread_work_execute_end", kwork_data__kthread,
					"work", "function"),
	[KWORK_SCHED_WAKING]	= EVENT("sched:sched_waking", kwork_data__thread_waking,
					"pid", "comm"),
	VECTOR(LOCAL_TIMER, "local_timer"),
	VECTOR(RESCHEDULE, "reschedule"),
	VECTOR(CALL_FUNCTION, "call_function"),
	VECTOR(CALL_FUNCTION_SINGLE, "call_function_single"),
	VECTOR(IRQ_WORK, "irq_work"),
};
