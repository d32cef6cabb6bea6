/* SPDX-License-Identifier: GPL-2.0 */
/* The two sources of lock waits.  Neither does anything before profile__run() starts it. */
#ifndef PERF_UTIL_LOCK_SOURCE_H
#define PERF_UTIL_LOCK_SOURCE_H

struct lock_opts;
struct profile_data_source;
struct profile_bpf_source;

int lock_bpf__new(struct profile_bpf_source **source, struct lock_opts *opts);
void lock_bpf__delete(struct profile_bpf_source *tracer);

struct profile_data_source *lock_data__new(struct lock_opts *opts);
void lock_data__delete(struct profile_data_source *replayer);

#endif /* PERF_UTIL_LOCK_SOURCE_H */
