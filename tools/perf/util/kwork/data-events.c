// SPDX-License-Identifier: GPL-2.0
/* What each recorded event does. */
#include <errno.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/debug.h"
#include "util/kwork/data.h"
#include "util/profile/idmap.h"
#include "util/profile/source/ksyms.h"
#include "util/bpf_skel/kwork/rules.h"

/* Room for the tracer's frames, which are taken off later */
#define TRACER_FRAMES	4

static int no_memory(void)
{
	pr_err("Not enough memory for the open work items\n");
	return -ENOMEM;
}

static int out_of_order(struct kwork_data *source)
{
	return profile__lose(profile_run__profile(source->run), "order", 1,
			     "events are out of order: record with -k CLOCK_MONOTONIC");
}

static struct kwork_data_cpu *cpu_of(struct kwork_data *source,
				     const struct data_sample *sample)
{
	return idmap__findnew(&source->cpus, sample->cpu, sizeof(struct kwork_data_cpu));
}

/* All idle tasks have the id 0, so they go by their CPU. */
static long run_id(const struct data_sample *sample, enum kwork_level level)
{
	return (sample->host_tid ?: -1L - sample->cpu) * KWORK_NR_LEVELS + level;
}

static enum kwork_level item_level(const struct data_sample *sample)
{
	return sample->context == DATA_TASK ? KWORK_LEVEL_ITEM : KWORK_LEVEL_NESTED_ITEM;
}

static int take_stack(struct kwork_data *source, const struct data_sample *sample, __u64 *id)
{
	u64 ips[KWORK_MAX_STACK + TRACER_FRAMES], hash = 0;
	struct kwork_data_stack *stack;
	unsigned int nr;

	nr = data_sample__kernel_stack(sample, ips, source->opts->max_stack + TRACER_FRAMES);
	for (unsigned int i = 0; i < nr; i++)
		hash = (hash ^ (hash >> 29) ^ ips[i]) * 0x9e3779b97f4a7c15ULL;

	for (*id = hash | 1; nr; *id += 2) {
		stack = idmap__findnew(&source->stacks, *id, sizeof(*stack) + nr * sizeof(*ips));
		if (!stack)
			return no_memory();
		if (!stack->nr) {
			stack->nr = nr;
			memcpy(stack->ips, ips, nr * sizeof(*ips));
		}
		if (stack->nr == nr && !memcmp(stack->ips, ips, nr * sizeof(*ips)))
			return 0;
	}
	*id = 0;
	return 0;
}

static int take_origin(struct kwork_data *source, const struct data_sample *sample,
		       struct kwork_origin *origin)
{
	memset(origin, 0, sizeof(*origin));
	if (sample->context != DATA_TASK) {
		origin->pid = KWORK_PID_INTERRUPT;
	} else if (kwork_opts__has_key(source->opts, KWORK_KEY_QUEUER)) {
		origin->pid = sample->pid;
		scnprintf((char *)origin->comm, sizeof(origin->comm), "%s",
			  data_reader__comm(source->replay, sample->pid, sample->pid));
	}
	if (kwork_opts__has_key(source->opts, KWORK_KEY_QUEUE_STACK))
		return take_stack(source, sample, &origin->stack);
	return 0;
}

/* Count what began at @start_ns and ends with @sample. */
static int add_event(struct kwork_data *source, const struct data_sample *sample,
		     const struct kwork_key *key, u64 start_ns, u64 part_ns)
{
	struct profile_worst where = { .start_ns = start_ns, .tid = sample->tid };

	if (sample->time < start_ns)
		return out_of_order(source);

	scnprintf(where.comm, sizeof(where.comm), "%s",
		  data_reader__comm(source->replay, sample->pid, sample->tid));
	return kwork_rows__add_event(&source->rows, profile_run__profile(source->run), key,
				     sample->time - start_ns, part_ns, &where);
}

/* Something that interrupted the task from @start_ns on, and ends with @sample, took @ns. */
static void charge(struct kwork_data *source, const struct data_sample *sample, u64 start_ns,
		   u64 ns)
{
	struct kwork_run *run, *innermost = NULL;

	for (int level = 0; level < KWORK_NR_LEVELS; level++) {
		if (hashmap__find(&source->runs, run_id(sample, level), &run) &&
		    kwork_rules__encloses(run->start_ns, innermost ? innermost->start_ns : 0,
					  start_ns))
			innermost = run;
	}
	if (innermost && sample->time > start_ns)
		innermost->nested_ns += ns;
}

static int open_run(struct kwork_data *source, const struct data_sample *sample,
		    enum kwork_level level, const struct kwork_key *key)
{
	struct kwork_run *run = idmap__findnew(&source->runs, run_id(sample, level), sizeof(*run));

	if (!run)
		return no_memory();
	*run = (struct kwork_run) {
		.start_ns = sample->time, .id = key->id, .item = key->item, .cpu = sample->cpu,
		.tid = sample->tid, .class = key->class, .origin = key->origin,
	};
	return 0;
}

/* @what is the item or the vector that @sample ends. */
static int close_run(struct kwork_data *source, const struct data_sample *sample,
		     enum kwork_level level, u64 what)
{
	enum kwork_class class = level == KWORK_LEVEL_SOFTIRQ ? KWORK_SOFTIRQ : KWORK_WORKQUEUE;
	struct kwork_run *run;
	int err = 0;

	if (!hashmap__delete(&source->runs, run_id(sample, level), NULL, &run))
		return 0;

	if (what == (class == KWORK_SOFTIRQ ? run->id : run->item)) {
		struct kwork_key key = {
			.id = run->id, .cpu = run->cpu, .class = class, .item = run->item,
			.origin = run->origin,
		};

		charge(source, sample, run->start_ns, sample->time - run->start_ns);
		err = add_event(source, sample, &key, run->start_ns,
				kwork_rules__net(sample->time - run->start_ns, run->nested_ns));
	}
	free(run);
	return err;
}

static int on_irq_entry(void *data, const struct data_sample *sample)
{
	struct kwork_data_cpu *cpu = cpu_of(data, sample);
	struct kwork_data *source = data;
	struct kwork_key *key;

	if (!cpu)
		return no_memory();
	if (source->opts->latency)
		return 0;
	if (!profile_nest__enter(&cpu->irqs, sample->field[0], sample->time))
		return profile__lose(profile_run__profile(source->run), "too_deep", 1,
				     KWORK_NESTED_ADVICE);

	key = &cpu->irq_keys[cpu->irqs.depth - 1];
	*key = (struct kwork_key){ .id = sample->field[0], .cpu = sample->cpu, .class = KWORK_IRQ };
	data_sample__text(sample, 1, key->handler, sizeof(key->handler));
	return 0;
}

static int on_irq_exit(void *data, const struct data_sample *sample)
{
	struct kwork_data_cpu *cpu = cpu_of(data, sample);
	struct profile_handler *handler;
	struct kwork_key *key;
	u64 net_ns;

	if (!cpu)
		return no_memory();
	handler = profile_nest__exit(&cpu->irqs, sample->field[0], sample->time);
	if (!handler)
		return 0;

	key = &cpu->irq_keys[cpu->irqs.depth];
	key->unhandled = !sample->field[1];
	/* The handlers that it called have charged their own time. */
	net_ns = kwork_rules__net(sample->time - handler->start_ns, handler->nested_ns);
	charge(data, sample, handler->start_ns, net_ns);
	return add_event(data, sample, key, handler->start_ns, net_ns);
}

static int on_softirq_raise(void *data, const struct data_sample *sample)
{
	struct kwork_data_cpu *cpu = cpu_of(data, sample);
	u64 vector = sample->field[0];

	if (!cpu)
		return no_memory();
	if (vector >= KWORK_MAX_VECTORS || !kwork_rules__raise(&cpu->raises[vector], sample->time))
		return 0;
	return take_origin(data, sample, &cpu->raises[vector].origin);
}

static int on_softirq_entry(void *data, const struct data_sample *sample)
{
	struct kwork_key key = {
		.id = sample->field[0], .cpu = sample->cpu, .class = KWORK_SOFTIRQ,
	};
	struct kwork_data_cpu *cpu = cpu_of(data, sample);
	struct kwork_data *source = data;
	u64 raised_ns = 0;

	if (!cpu)
		return no_memory();
	/* No handler runs softirqs: the recording lacks the exits of any that seem to. */
	cpu->irqs.depth = 0;
	if (key.id < KWORK_MAX_VECTORS) {
		if (cpu->raises[key.id].first_ns)
			key.origin = cpu->raises[key.id].origin;
		raised_ns = kwork_rules__enter(&cpu->raises[key.id]);
	}

	if (!source->opts->latency)
		return open_run(source, sample, KWORK_LEVEL_SOFTIRQ, &key);
	return raised_ns ? add_event(source, sample, &key, raised_ns, 0) : 0;
}

static int on_softirq_exit(void *data, const struct data_sample *sample)
{
	return close_run(data, sample, KWORK_LEVEL_SOFTIRQ, sample->field[0]);
}

/* Remember what this CPU has just queued; 0 for nothing.  Returns 1 if that is @activated. */
static int note_queued(struct kwork_data *source, const struct data_sample *sample,
		       u64 item, u64 activated)
{
	struct kwork_data_cpu *cpu = cpu_of(source, sample);
	bool same;

	if (!cpu)
		return no_memory();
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
	return kwork_queue__add(&source->queue, sample->field[0], event) ? no_memory() : 0;
}

static int on_item_queue(void *data, const struct data_sample *sample)
{
	struct kwork_data *source = data;
	struct kwork_queue_event event;
	int err;

	if (!source->has_queueings)
		return 0;
	err = take_origin(source, sample, &event.origin);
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

	/* An item that is not held back is activated in the call that queues it. */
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

	if (!source->opts->latency) {
		source->started = event->origin;
		return 0;
	}
	if (start->time_ns < queueing->queued_ns)
		return out_of_order(source);
	/* On older kernels, activation does not name the function, so any seems to fit. */
	if (!queueing->func &&
	    !strcmp(ksyms__function(source->rows.ksyms, start->func) ?: "", "wq_barrier_func"))
		return 0;

	memcpy(where.comm, start->comm, sizeof(where.comm));
	return kwork_rows__add_event(&source->rows, profile_run__profile(source->run), &key,
				     start->time_ns - queueing->queued_ns,
				     kwork_rules__throttled(queueing, start->time_ns), &where);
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
	struct kwork_data *source = data;
	int err = 0;

	memset(&source->started, 0, sizeof(source->started));
	if (source->has_queueings) {
		scnprintf(start.comm, sizeof(start.comm), "%s",
			  data_reader__comm(source->replay, sample->pid, sample->tid));
		err = note_queued(source, sample, 0, 0) ?:
		      kwork_queue__start(&source->queue, &start);
	}
	if (err || source->opts->latency)
		return err;

	key.origin = source->started;
	return open_run(source, sample, item_level(sample), &key);
}

static int on_item_end(void *data, const struct data_sample *sample)
{
	return note_queued(data, sample, 0, 0) ?:
	       close_run(data, sample, item_level(sample), sample->field[0]);
}

#define EVENT(_name, _handle, ...) { .name = _name, .handle = _handle, .fields = { __VA_ARGS__ } }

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
};
