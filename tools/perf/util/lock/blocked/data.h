/* SPDX-License-Identifier: GPL-2.0 */
/* The waits that the scheduler's events show, from perf.data. */
#ifndef PERF_UTIL_LOCK_BLOCKED_DATA_H
#define PERF_UTIL_LOCK_BLOCKED_DATA_H

#include <stdbool.h>
#include <linux/types.h>

struct data_client;
struct data_event;
struct data_sample;
struct hashmap;
struct ksyms;
struct lock_data;
struct profile;

/*
 * These do nothing unless -Y selects a blocked wait.
 *
 * Add the scheduler's events to the LOCK_NR_EVENTS @events of @client.
 */
void lock_blocked_data__add_events(const struct lock_data *lock, struct data_client *client,
				   struct data_event *events);
/* In the client's begin() */
int lock_blocked_data__init(struct lock_data *lock);
void lock_blocked_data__exit(struct lock_data *lock);

/* For every contention_begin and contention_end, whether or not the filters select it */
int lock_blocked_data__contention(struct lock_data *lock, const struct data_sample *sample);
void lock_blocked_data__lost(struct lock_data *lock);
/* End an interval at @now, and note the open waits; end the recording, and count them. */
int lock_blocked_data__boundary(struct lock_data *lock, struct profile *profile, u64 now);
int lock_blocked_data__end(struct lock_data *lock);

/*
 * data-type.c: the enum lock_wait_type of a sleep with the @nr frames at @ips, or -ENOMEM.
 * Any futex but a PI one is futex:wait here.  @cache is an idmap without values to free.
 */
int lock_blocked_data__type(struct hashmap *cache, struct ksyms *ksyms, const u64 *ips,
			    unsigned int nr, bool interruptible);

#endif /* PERF_UTIL_LOCK_BLOCKED_DATA_H */
