/* SPDX-License-Identifier: GPL-2.0 */
/* perf kwork's source for perf.data. */
#ifndef PERF_UTIL_KWORK_DATA_H
#define PERF_UTIL_KWORK_DATA_H

#include <linux/list.h>
#include "util/kwork/data-tasks.h"
#include "util/kwork/queue.h"
#include "util/kwork/rows.h"
#include "util/profile/source/data/reader.h"

struct kwork_data_cpu {
	struct kwork_raise	raises[KWORK_MAX_VECTORS];
	struct profile_nest	irqs;
	/* By level in @irqs */
	char			irq_names[PROFILE_MAX_NESTING][KWORK_HANDLER_LEN];
	u64			just_queued;	/* by this CPU's last workqueue event */
	s32			just_queued_by;
	u32			last_irq;
	bool			wakes_thread;	/* its handler has just returned IRQ_WAKE_THREAD */
	struct kwork_expiry	expiry;
	struct kwork_polls	polls;
	/* The last batch of soft and of hard hrtimers */
	struct {
		u64		now;
		u64		start_ns;
	} batches[2];
};

/* What is open in one task, by level.  A run is open if it has a start_ns. */
struct kwork_data_runs {
	struct kwork_run	at[KWORK_NR_LEVELS];
};

/* This interval's events, added up by kwork_key */
struct kwork_sums {
	struct hashmap		index;
	struct list_head	all;
};

struct kwork_data {
	struct profile_data_source	ops;
	const struct kwork_opts	*opts;
	struct kwork_config	config;		/* as much of it as handlers.h reads */

	/* These last for one file. */
	const char		*path;
	struct profile_run	*run;
	struct data_reader	*reader;
	struct kwork_rows	rows;
	struct kwork_sums	sums;
	struct kwork_queue	queue;
	bool			has_queueings;	/* the queue events of items are needed */
	bool			old_format;	/* activation has to stand in for queueing */
	bool			lacks_cpus;	/* it was recorded with -C */
	struct hashmap		cpus;
	struct hashmap		runs;		/* task -> kwork_data_runs */
	size_t			tasks_kept;	/* in @runs, after the idle ones were dropped */
	/* The last that were looked up in @cpus and @runs, or NULL */
	struct kwork_data_cpu	*last_cpu;
	s32			last_cpu_nr;
	struct kwork_data_runs	*last_runs;
	long			last_task;
	struct hashmap		tasks;		/* for kwork_tasks__switch() */
	struct hashmap		armings;	/* by address, or by an irq thread's tid */
	u64			first_jiffies;	/* those of the first timer_start, and its time */
	u64			first_jiffies_ns;
	struct hashmap		stacks;		/* for data_stacks__add() */
	struct kwork_origin	started;	/* of the item whose start is being handled */
	u64			boundary_ns;
};

void kwork_data__init(struct kwork_data *source, const struct kwork_opts *opts);

/* In kwork/data-cpus.c */
void kwork_data__check_cpus(struct kwork_data *source);
/* Does the recording have all events of @cpu (-1 for any), or of the task of @sample? */
bool kwork_data__sees_cpu(struct kwork_data *source, s32 cpu);
bool kwork_data__sees_task(struct kwork_data *source, const struct data_sample *sample);
/* Count a run or a delay that is left out because it does not. */
int kwork_data__lose_unbound(struct kwork_data *source);
int kwork_data__note_cpus(struct kwork_data *source);

/* In kwork/data-sums.c */
void kwork_sums__init(struct kwork_sums *sums);
void kwork_sums__clear(struct kwork_sums *sums);
/* Count one event, if the filters select it. */
int kwork_data__count(struct kwork_data *source, const struct kwork_key *key, u64 ns, u64 part_ns,
		      u64 off_cpu_ns, const struct profile_worst *where);
/* Move the sums to the profile. */
int kwork_data__name_sums(struct kwork_data *source);

/* In kwork/data-events.c */
extern const struct data_event kwork_data_events[KWORK_NR_EVENTS];
int kwork_data__paired(void *data, const struct kwork_queue_event *event,
		       const struct kwork_start *start);
int kwork_data__no_memory(void);
struct kwork_data_cpu *kwork_data__cpu(struct kwork_data *source, const struct data_sample *sample);
/* Note who queues @item with @sample: for delayed work, whoever armed its timer. */
int kwork_data__queuer(struct kwork_data *source, const struct data_sample *sample, u64 item,
		       struct kwork_origin *origin);
/* Count what began at @start_ns and ends with @sample. */
int kwork_data__add_event(struct kwork_data *source, const struct data_sample *sample,
			  const struct kwork_key *key, u64 start_ns, u64 part_ns, u64 off_cpu_ns);
/* kwork_run__open() and kwork_run__close() for the task of @sample */
int kwork_data__open(struct kwork_data *source, const struct data_sample *sample,
		     const struct kwork_key *key, enum kwork_level level);
int kwork_data__close(struct kwork_data *source, const struct data_sample *sample,
		      enum kwork_class class, enum kwork_level level, u64 id, u64 item);

/* In kwork/data-callbacks.c: handlers for the table of events */
int kwork_data__timer_start(void *data, const struct data_sample *sample);
int kwork_data__timer_entry(void *data, const struct data_sample *sample);
int kwork_data__timer_exit(void *data, const struct data_sample *sample);
int kwork_data__hrtimer_start(void *data, const struct data_sample *sample);
int kwork_data__hrtimer_entry(void *data, const struct data_sample *sample);
int kwork_data__hrtimer_exit(void *data, const struct data_sample *sample);
int kwork_data__tasklet(void *data, const struct data_sample *sample);
int kwork_data__call(void *data, const struct data_sample *sample);
int kwork_data__vector(void *data, const struct data_sample *sample);
int kwork_data__kthread(void *data, const struct data_sample *sample);
int kwork_data__thread_waking(void *data, const struct data_sample *sample);
int kwork_data__thread_switch(void *data, const struct data_sample *sample);

#endif /* PERF_UTIL_KWORK_DATA_H */
