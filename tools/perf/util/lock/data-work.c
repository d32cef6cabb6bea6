// SPDX-License-Identifier: GPL-2.0
/* --group-by work from perf.data, which has to hold the events that perf kwork reads. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "util/bpf_skel/lock/work.h"
#include "util/debug.h"
#include "util/lock/work.h"
#include "util/profile/array.h"
#include "util/profile/idmap.h"
#include "util/profile/source/data/reader.h"
#include "util/profile/source/work-name.h"

enum lock_work_event {
	LOCK_WORK_START,
	LOCK_WORK_END,
	LOCK_WORK_SOFTIRQ_ENTRY,
	LOCK_WORK_SOFTIRQ_EXIT,
	LOCK_WORK_IRQ_ENTRY,
	LOCK_WORK_IRQ_EXIT,
};

static const struct data_event lock_work_events[LOCK_WORK_NR_EVENTS] = {
	[LOCK_WORK_START]	  = { .name = "workqueue:workqueue_execute_start",
				      .fields = { "function" } },
	[LOCK_WORK_END]		  = { .name = "workqueue:workqueue_execute_end" },
	[LOCK_WORK_SOFTIRQ_ENTRY] = { .name = "irq:softirq_entry", .fields = { "vec" } },
	[LOCK_WORK_SOFTIRQ_EXIT]  = { .name = "irq:softirq_exit" },
	[LOCK_WORK_IRQ_ENTRY]	  = { .name = "irq:irq_handler_entry",
				      .fields = { "irq", "name" } },
	[LOCK_WORK_IRQ_EXIT]	  = { .name = "irq:irq_handler_exit", .fields = { "irq" } },
};

/* The interrupt handlers that run on one CPU. */
struct lock_work_irqs {
	long			key;	/* of the task and context that they run in */
	struct profile_nest	nest;
	u64			words[PROFILE_MAX_NESTING];	/* by level */
};

struct lock_work_data {
	struct data_reader *reader;
	unsigned int	first;
	struct hashmap	items;		/* task and context -> function */
	struct hashmap	softirqs;	/* task and context -> lock_work_softirq */
	struct hashmap	irqs;		/* CPU -> lock_work_irqs */
	char		**handlers;	/* by the number that is added to LOCK_WORK_IRQ */
	size_t		nr_handlers;
};

/* Never 0.  All idle tasks have the tid 0, so they go by their CPU. */
static long lock_work_data__key(const struct data_sample *sample)
{
	return (sample->host_tid ?: -2L - sample->cpu) * (DATA_NMI + 1) + sample->context;
}

void lock_work_data__events(struct data_event *events,
			    int (*handle)(void *data, const struct data_sample *sample))
{
	for (unsigned int i = 0; i < LOCK_WORK_NR_EVENTS; i++) {
		events[i] = lock_work_events[i];
		events[i].handle = handle;
	}
}

struct lock_work_data *lock_work_data__new(struct data_reader *reader, unsigned int first)
{
	struct lock_work_data *work;

	for (unsigned int i = 0; i < LOCK_WORK_NR_EVENTS; i++) {
		if (data_reader__has(reader, first + i))
			continue;
		pr_err("--group-by work needs %s: trace with -b, or record with\n"
		       "  perf lock record -a -e 'workqueue:workqueue_execute_*,irq:softirq_e*,irq:irq_handler_*'\n",
		       lock_work_events[i].name);
		return NULL;
	}

	work = zalloc(sizeof(*work));
	if (!work) {
		pr_err("Not enough memory for --group-by work\n");
		return NULL;
	}
	work->reader = reader;
	work->first = first;
	idmap__init(&work->items);
	idmap__init(&work->softirqs);
	idmap__init(&work->irqs);
	return work;
}

void lock_work_data__lost(struct lock_work_data *work)
{
	hashmap__clear(&work->items);
	idmap__purge(&work->softirqs);
	idmap__purge(&work->irqs);
}

void lock_work_data__delete(struct lock_work_data *work)
{
	if (!work)
		return;
	lock_work_data__lost(work);
	while (work->nr_handlers)
		free(work->handlers[--work->nr_handlers]);
	free(work->handlers);
	free(work);
}

/* The index of the handler that @sample enters. */
static int lock_work_data__handler(struct lock_work_data *work,
				   const struct data_sample *sample)
{
	char text[WORK_NAME_LEN], name[WORK_NAME_LEN];
	char **handler;

	work_name__irq(data_sample__text(sample, 1, text, sizeof(text)), sample->field[0],
			/*unhandled=*/false, name, sizeof(name));
	for (unsigned int i = 0; i < work->nr_handlers; i++) {
		if (!strcmp(work->handlers[i], name))
			return i;
	}

	handler = profile_array__add(work->handlers, work->nr_handlers);
	if (!handler)
		return -ENOMEM;
	*handler = strdup(name);
	if (*handler)
		return work->nr_handlers - 1;
	work->nr_handlers--;
	return -ENOMEM;
}

static int lock_work_data__enter(struct lock_work_data *work, struct lock_work_irqs *irqs,
				 const struct data_sample *sample)
{
	int index = lock_work_data__handler(work, sample);

	if (index >= 0 && profile_nest__enter(&irqs->nest, sample->field[0], 0))
		irqs->words[irqs->nest.depth - 1] = LOCK_WORK_IRQ | index;
	return min(index, 0);
}

/* The work function @func starts, or, if it is 0, has returned. */
static int lock_work_data__switch(struct lock_work_data *work, long key, u64 func)
{
	struct lock_work_softirq *softirq;

	if (hashmap__find(&work->softirqs, key, &softirq) &&
	    lock_work_softirq__item(softirq, key, func))
		return 0;
	if (func)
		return hashmap__set(&work->items, key, (long)func, NULL, NULL);
	hashmap__delete(&work->items, key, NULL, NULL);
	return 0;
}

int lock_work_data__feed(struct lock_work_data *work, const struct data_sample *sample)
{
	struct lock_work_irqs *irqs = idmap__findnew(&work->irqs, sample->cpu, sizeof(*irqs));
	long key = lock_work_data__key(sample);
	struct lock_work_softirq *softirq;

	if (!irqs)
		return -ENOMEM;
	/* The CPU has left any handler whose exit the recording lacks. */
	if (irqs->key != key)
		irqs->nest.depth = 0;
	irqs->key = key;

	switch (sample->event - work->first) {
	case LOCK_WORK_START:
		return lock_work_data__switch(work, key, sample->field[0]);
	case LOCK_WORK_END:
		return lock_work_data__switch(work, key, 0);
	case LOCK_WORK_SOFTIRQ_ENTRY:
		softirq = idmap__findnew(&work->softirqs, key, sizeof(*softirq));
		if (!softirq)
			return -ENOMEM;
		lock_work_softirq__enter(softirq, key, sample->field[0]);
		return 0;
	case LOCK_WORK_SOFTIRQ_EXIT:
		if (hashmap__delete(&work->softirqs, key, NULL, &softirq))
			free(softirq);
		return 0;
	case LOCK_WORK_IRQ_ENTRY:
		return lock_work_data__enter(work, irqs, sample);
	default:
		profile_nest__exit(&irqs->nest, sample->field[0], 0);
		return 0;
	}
}

u64 lock_work_data__now(struct lock_work_data *work, const struct data_sample *sample)
{
	long key = lock_work_data__key(sample);
	struct lock_work_softirq *softirq;
	struct lock_work_irqs *irqs;
	long word = 0;

	if (hashmap__find(&work->irqs, sample->cpu, &irqs) && irqs->key == key && irqs->nest.depth)
		return irqs->words[irqs->nest.depth - 1];

	if (hashmap__find(&work->softirqs, key, &softirq))
		return softirq->work;
	hashmap__find(&work->items, key, &word);
	return word;
}

void lock_work_data__name(struct lock_work_data *work, u64 word, char *buf, size_t size)
{
	u64 class = word >> 32 << 32;

	if (!word)
		*buf = '\0';
	else if (class == LOCK_WORK_SOFTIRQ)
		work_name__softirq(word, buf, size);
	else if (class == LOCK_WORK_IRQ && (u32)word < work->nr_handlers)
		snprintf(buf, size, "%s", work->handlers[(u32)word]);
	else
		work_name__function(data_reader__ksyms(work->reader), word, buf, size);
}
