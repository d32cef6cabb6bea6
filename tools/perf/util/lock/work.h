/* SPDX-License-Identifier: GPL-2.0 */
/* --group-by work: the work item, softirq or interrupt handler in which a lock wait happened. */
#ifndef PERF_UTIL_LOCK_WORK_H
#define PERF_UTIL_LOCK_WORK_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

struct lock_contention_bpf;
struct lock_rows;
struct lock_work_data;
struct data_reader;
struct data_event;
struct data_sample;

/* With BPF.  Call this before the skeleton is loaded, whether or not the key is wanted. */
int lock_work__configure(struct lock_contention_bpf *skel, bool wanted);
/* The name for a value from lock_work__now(); "" for 0. */
void lock_work__name(struct lock_rows *rows, u64 work, char *buf, size_t size);

/*
 * From perf.data.  Add the events below to the client's, with @handle passing
 * each of their samples to lock_work_data__feed().
 */
#define LOCK_WORK_NR_EVENTS	6

void lock_work_data__events(struct data_event *events,
			    int (*handle)(void *data, const struct data_sample *sample));
/* In the client's begin(); @first is where those events start.  NULL, with a reason, on failure. */
struct lock_work_data *lock_work_data__new(struct data_reader *reader, unsigned int first);
void lock_work_data__delete(struct lock_work_data *work);
int lock_work_data__feed(struct lock_work_data *work, const struct data_sample *sample);
void lock_work_data__lost(struct lock_work_data *work);

/* Where the lock event @sample happened, as a value of the key; and the name of a value. */
u64 lock_work_data__now(struct lock_work_data *work, const struct data_sample *sample);
void lock_work_data__name(struct lock_work_data *work, u64 word, char *buf, size_t size);

#endif /* PERF_UTIL_LOCK_WORK_H */
