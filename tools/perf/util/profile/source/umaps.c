// SPDX-License-Identifier: GPL-2.0
/*
 * The mappings of processes over time.  perf's own maps know only the present,
 * but a row is named after its waits, when the process may have called exec()
 * or left its pid to another.
 *
 * The kernel does not report munmap().  A mapping ends at an exec, when its pid
 * is used again, or under a later mapping.
 */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <perf/event.h>
#include "util/dso.h"
#include "util/profile/array.h"
#include "util/profile/idmap.h"
#include "util/profile/source/umaps.h"

#define UMAPS_MAX	(1 << 20)
#define NEVER		(~0ULL)

/* The time for which a process had a mapping */
struct span {
	struct umap	*map;
	u64		from;
	u64		until;
	u64		end_tick;
	bool		ended_by_loss;	/* only lost records have ended it */
};

struct process {
	struct span	*spans;		/* oldest first */
	size_t		nr;
	u64		changed;
	u64		exit_tick;	/* of the latest exit of one of its threads */
	s32		parent;
	int		nr_threads;	/* other than the leader */
	bool		leader_exited;
	bool		in_exec;
	bool		keep;
};

void umaps__init(struct umaps *umaps, bool on_host)
{
	*umaps = (struct umaps){ .on_host = on_host, .max = UMAPS_MAX };
	idmap__init(&umaps->processes);
}

static void umap__put(struct umap *map)
{
	if (--map->refs)
		return;
	dso__put(map->dso);
	free(map);
}

static struct process *umaps__find_process(struct umaps *umaps, s32 pid)
{
	struct process *process;

	return hashmap__find(&umaps->processes, pid, &process) ? process : NULL;
}

static void process__delete(struct process *process, struct umaps *umaps)
{
	for (size_t i = 0; i < process->nr; i++)
		umap__put(process->spans[i].map);
	umaps->nr -= process->nr;
	free(process->spans);
	free(process);
}

void umaps__exit(struct umaps *umaps)
{
	struct hashmap_entry *entry;
	size_t bucket;

	idmap__for_each(&umaps->processes, entry, bucket)
		process__delete(entry->pvalue, umaps);
	hashmap__clear(&umaps->processes);
}

/* End the mappings that lie between @start and @end. */
static void process__unmap(struct process *process, struct umaps *umaps, u64 start, u64 end,
			   u64 time)
{
	for (size_t i = 0; i < process->nr; i++) {
		struct span *span = &process->spans[i];

		if (span->map->start < start || span->map->end > end)
			continue;
		span->ended_by_loss = false;
		if (span->until == NEVER) {
			span->until = time;
			span->end_tick = umaps->ticks;
		}
	}
	process->changed = time;
}

static int process__add(struct process *process, struct umaps *umaps, struct umap *map, u64 time)
{
	struct span *span;

	if (umaps->nr >= umaps->max) {
		/* An older mapping must not answer for the addresses of this one. */
		process__unmap(process, umaps, 0, NEVER, time);
		umaps->full = true;
		return 0;
	}
	span = profile_array__add(process->spans, process->nr);
	if (!span)
		return -ENOMEM;
	*span = (struct span) {
		.map	= map,
		.from	= process->in_exec ? NEVER : time,
		.until	= NEVER,
	};
	map->refs++;
	umaps->nr++;
	return 0;
}

static bool umap__is_vdso(const struct umap *map)
{
	/* A 32-bit Arm program may have only the second. */
	return !strcmp(map->path, "[vdso]") || !strcmp(map->path, "[sigpage]");
}

/*
 * While exec() maps the new program, the task's user registers still point into
 * the old one.  So the new mappings count from the last of them, the vDSO.
 */
static void process__begin_exec(struct process *process, struct umaps *umaps, u64 time)
{
	process->in_exec = false;
	for (size_t i = 0; i < process->nr; i++)
		process->in_exec |= umap__is_vdso(process->spans[i].map);
	process__unmap(process, umaps, 0, NEVER, time);
	/* If another thread has called exec(), it is the leader now. */
	process->leader_exited = false;
	process->nr_threads = 0;
}

static void process__end_exec(struct process *process, u64 time)
{
	for (size_t i = 0; i < process->nr; i++) {
		if (process->spans[i].from == NEVER)
			process->spans[i].from = time;
	}
	process->in_exec = false;
}

/* If a record repeats a mapping that only lost records had ended, it never ended. */
static bool process__confirm(struct process *process, const struct umap *map)
{
	for (size_t i = process->nr; i-- > 0;) {
		struct span *span = &process->spans[i];
		const struct umap *old = span->map;

		if (span->ended_by_loss && old->start == map->start && old->end == map->end &&
		    old->pgoff == map->pgoff && old->ino == map->ino && old->maj == map->maj &&
		    old->min == map->min) {
			span->ended_by_loss = false;
			span->until = NEVER;
			return true;
		}
	}
	return false;
}

/* Returns NULL if out of memory.  @event is longer than @path_offset. */
static struct umap *umap__new(const union perf_event *event, size_t path_offset, bool on_host)
{
	const struct perf_record_mmap2 *record = &event->mmap2;
	const char *path = (const char *)event + path_offset;
	size_t len = strnlen(path, event->header.size - path_offset);
	struct umap *map = calloc(1, sizeof(*map) + len + 1);

	if (!map)
		return NULL;

	memcpy(map->path, path, len);
	map->refs = 1;
	/* MMAP and MMAP2 begin alike. */
	map->start = record->start;
	map->end = record->start + record->len;
	map->pgoff = record->pgoff;
	if (event->header.type != PERF_RECORD_MMAP2)
		return map;

	/* We ask for no build ids, but the kernel leaves the flag set if another event does. */
	if (!on_host && (event->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID)) {
		build_id__init(&map->build_id, record->build_id,
			       min_t(size_t, record->build_id_size, sizeof(record->build_id)));
	} else {
		map->maj = record->maj;
		map->min = record->min;
		map->ino = record->ino;
		map->generation = record->ino_generation;
	}
	return map;
}

static int process__mmap(struct process *process, struct umaps *umaps,
			 const union perf_event *event, size_t path_offset, u64 time, u64 wall_ns)
{
	struct umap *map = umap__new(event, path_offset, umaps->on_host);
	int err = 0;

	if (!map)
		return -ENOMEM;

	map->wall_ns = wall_ns;
	if (!process__confirm(process, map)) {
		process__unmap(process, umaps, map->start, map->end, time);
		err = process__add(process, umaps, map, time);
	}
	if (process->in_exec && umap__is_vdso(map))
		process__end_exec(process, time);
	umap__put(map);
	return err;
}

static int process__fork(struct process *process, struct umaps *umaps,
			 const struct perf_record_fork *record, u64 time)
{
	struct process *parent = umaps__find_process(umaps, record->ppid);
	int err = 0;

	if (record->pid != record->tid) {
		process->nr_threads++;
		return 0;
	}

	process->parent = record->ppid;
	/* perf has made this record from /proc, and the mappings follow it. */
	if (record->header.misc & PERF_RECORD_MISC_FORK_EXEC)
		return 0;

	process__unmap(process, umaps, 0, NEVER, time);
	process->leader_exited = false;
	process->in_exec = false;
	process->nr_threads = 0;
	for (size_t i = 0; parent && i < parent->nr && !err; i++) {
		if (parent->spans[i].until == NEVER)
			err = process__add(process, umaps, parent->spans[i].map, time);
	}
	return err;
}

/* The size of the part of a record that is read here, without a path; 0 for other records. */
static size_t fixed_size(const union perf_event *event)
{
	switch (event->header.type) {
	case PERF_RECORD_MMAP:
		return offsetof(struct perf_record_mmap, filename);
	case PERF_RECORD_MMAP2:
		return offsetof(struct perf_record_mmap2, filename);
	case PERF_RECORD_COMM:
		return event->header.misc & PERF_RECORD_MISC_COMM_EXEC ?
		       offsetof(struct perf_record_comm, comm) : 0;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return offsetof(struct perf_record_fork, time);
	default:
		return 0;
	}
}

int umaps__process(struct umaps *umaps, const union perf_event *event, u64 time, u64 wall_ns)
{
	size_t size = fixed_size(event);
	struct process *process;

	/* Each of these records begins with the pid. */
	if (!size || event->header.size <= size || (s32)event->fork.pid <= 0)
		return 0;
	process = idmap__findnew(&umaps->processes, (s32)event->fork.pid, sizeof(*process));
	if (!process)
		return -ENOMEM;

	switch (event->header.type) {
	case PERF_RECORD_FORK:
		return process__fork(process, umaps, &event->fork, time);
	case PERF_RECORD_COMM:
		process__begin_exec(process, umaps, time);
		return 0;
	case PERF_RECORD_EXIT:
		/* A thread can still wait for locks after this record, so no mapping ends. */
		process->leader_exited |= event->fork.pid == event->fork.tid;
		process->nr_threads -= event->fork.pid != event->fork.tid;
		process->exit_tick = umaps->ticks;
		return 0;
	default:
		return process__mmap(process, umaps, event, size, time, wall_ns);
	}
}

void umaps__records_lost(struct umaps *umaps, u64 time)
{
	struct hashmap_entry *entry;
	size_t bucket;

	idmap__for_each(&umaps->processes, entry, bucket) {
		struct process *process = entry->pvalue;

		for (size_t i = 0; i < process->nr; i++) {
			struct span *span = &process->spans[i];

			if (span->until == NEVER) {
				span->ended_by_loss = span->from != NEVER;
				span->end_tick = umaps->ticks;
				process->exit_tick = umaps->ticks;
			}
			span->until = min(span->until, time);
		}
		process->in_exec = false;
		/* The record of its exit may be among the lost. */
		process->leader_exited = true;
	}
}

struct umap *umaps__find(struct umaps *umaps, s32 pid, u64 time, u64 addr)
{
	struct process *process = umaps__find_process(umaps, pid);

	/* Newest first, since a mapping hides the part of an older one that it overlaps. */
	for (size_t i = process ? process->nr : 0; i-- > 0;) {
		const struct span *span = &process->spans[i];

		if (span->from <= time && time < span->until &&
		    span->map->start <= addr && addr < span->map->end)
			return span->map;
	}
	return NULL;
}

struct umap *umaps__find_below(struct umaps *umaps, s32 pid, u64 time, u64 addr)
{
	struct process *process = umaps__find_process(umaps, pid);
	struct umap *nearest = NULL;

	for (size_t i = process ? process->nr : 0; i-- > 0;) {
		const struct span *span = &process->spans[i];

		if (span->from <= time && time < span->until && span->map->start <= addr &&
		    (!nearest || span->map->start > nearest->start))
			nearest = span->map;
	}
	return nearest;
}

u64 umaps__changed(struct umaps *umaps, s32 pid)
{
	struct process *process = umaps__find_process(umaps, pid);

	return process ? process->changed : 0;
}

s32 umaps__parent(struct umaps *umaps, s32 pid)
{
	struct process *process = umaps__find_process(umaps, pid);

	return process ? process->parent : 0;
}

/* Free the spans that ended before the tick @before. */
static void process__prune(struct process *process, struct umaps *umaps, u64 before)
{
	size_t kept = 0;

	for (size_t i = 0; i < process->nr; i++) {
		if (process->spans[i].until == NEVER || process->spans[i].end_tick >= before)
			process->spans[kept++] = process->spans[i];
		else
			umap__put(process->spans[i].map);
	}
	umaps->nr -= process->nr - kept;
	process->nr = kept;
}

/* Other threads can outlive the leader.  Reading /proc races with the records that count them. */
static bool process__is_gone(const struct process *process, const struct umaps *umaps, s32 pid)
{
	return process->leader_exited &&
	       (umaps->on_host ? kill(pid, 0) && errno == ESRCH : process->nr_threads <= 0);
}

void umaps__tick(struct umaps *umaps)
{
	struct hashmap_entry *entry, *next;
	size_t bucket;

	if (++umaps->ticks % UMAPS_GRACE_TICKS)
		return;

	hashmap__for_each_entry_safe((&umaps->processes), entry, next, bucket) {
		struct process *process = entry->pvalue;
		u64 before = umaps->ticks - UMAPS_GRACE_TICKS;

		if (process->keep)
			before = min(before, umaps->report_ticks[1]);

		if (process->exit_tick < before && process__is_gone(process, umaps, entry->key)) {
			hashmap__delete(&umaps->processes, entry->key, NULL, NULL);
			process__delete(process, umaps);
		} else {
			process__prune(process, umaps, before);
		}
	}
}

void umaps__keep(struct umaps *umaps, s32 pid)
{
	struct process *process = umaps__find_process(umaps, pid);

	if (process)
		process->keep = true;
}

void umaps__reported(struct umaps *umaps)
{
	umaps->report_ticks[1] = umaps->report_ticks[0];
	umaps->report_ticks[0] = umaps->ticks;
}
