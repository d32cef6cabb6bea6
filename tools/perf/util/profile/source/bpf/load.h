/* SPDX-License-Identifier: GPL-2.0 */
/* Loading BPF programs.  What fails here says what is needed, and returns a negative errno. */
#ifndef PERF_UTIL_PROFILE_SOURCE_BPF_LOAD_H
#define PERF_UTIL_PROFILE_SOURCE_BPF_LOAD_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

struct bpf_link;
struct bpf_map;
struct bpf_object_skeleton;
struct bpf_program;

/* May perf trace with BPF here?  Call it first.  @record is the command that needs no BTF. */
int profile_bpf__check(const char *record);

/* Say why a skeleton's __open() has just returned NULL. */
int profile_bpf__cannot_open(void);
/* With 0 @entries, the map is not created. */
void profile_bpf__size_map(struct bpf_map *map, u32 entries);
int profile_bpf__load_skeleton(struct bpf_object_skeleton *skeleton);
int profile_bpf__attach_skeleton(struct bpf_object_skeleton *skeleton);

/* Run a SEC("raw_tp") program once, with @nr @args in its context.  Returns its result. */
int profile_bpf__run(struct bpf_program *prog, const u64 *args, unsigned int nr);

/* Run an iterator that prints nothing.  It looks for @what, as an error will say. */
int profile_bpf__iterate(struct bpf_link *iterator, const char *what);

/* Set the value of @key in a hash map. */
int profile_bpf__update(struct bpf_map *map, u64 key, const void *value, size_t size);

/* How often the kernel has skipped @prog because it was running on that CPU. */
u64 profile_bpf__skipped(struct bpf_program *prog);

/* The number of tasks on the whole machine, or 0 if it is not known */
u32 profile_bpf__nr_tasks(void);

/* The value of profile_config.pid_ns */
u32 profile_bpf__pid_ns(void);

/*
 * The addresses of @nr kernel symbols, without reading all of kallsyms.  Those
 * that are missing or hidden are 0.
 */
void profile_bpf__kallsyms(const char *const *names, u64 *addrs, unsigned int nr);

#endif /* PERF_UTIL_PROFILE_SOURCE_BPF_LOAD_H */
