/* SPDX-License-Identifier: GPL-2.0 */
/* The two sources of lock waits.  Neither does anything before profile__run() starts it. */
#ifndef PERF_UTIL_LOCK_SOURCE_H
#define PERF_UTIL_LOCK_SOURCE_H

struct lock_opts;
struct profile_replayer;
struct profile_tracer;

struct profile_tracer *lock_tracer__new(struct lock_opts *opts);
void lock_tracer__delete(struct profile_tracer *tracer);

struct profile_replayer *lock_replayer__new(struct lock_opts *opts);
void lock_replayer__delete(struct profile_replayer *replayer);

#endif /* PERF_UTIL_LOCK_SOURCE_H */
