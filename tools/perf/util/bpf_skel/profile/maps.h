/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* The layout of the maps that the headers here share with util/profile/source/bpf. */
#ifndef UTIL_BPF_SKEL_PROFILE_MAPS_H
#define UTIL_BPF_SKEL_PROFILE_MAPS_H

#include "cpus.h"
#include "hash.h"

/* The buckets of hist.h up to 2^42 ns, 73 minutes; the last takes the rest. */
#define PROFILE_CELL_BUCKETS	320
#define PROFILE_MAX_WRAPS	1024

/*
 * Programs that can interrupt each other must not share per-CPU memory, so each
 * has a number, its context.  The kernel keeps a program from interrupting itself.
 * A program without a context of its own uses shared memory and atomics.
 */
#define PROFILE_MAX_CONTEXTS	64
#define PROFILE_NO_CONTEXT	PROFILE_MAX_CONTEXTS

/*
 * The rows of two reports can share the table; PROFILE_SECOND, ORed into a
 * context, selects the second.  Each report has its own "(other)": one of the
 * first rows, and for each context one of the first hot cells.
 */
#define PROFILE_OTHER_ROWS	2
#define PROFILE_SECOND		(1U << 31)

/*
 * A row becomes hot, and gets a cell on each CPU, after PROFILE_WARM_COUNT events.
 * Once half of the hot cells are taken, it needs PROFILE_HOT_COUNT.
 */
#define PROFILE_WARM_COUNT	16
#define PROFILE_HOT_COUNT	2048
#define PROFILE_MAX_HOT		1024

/* Frames in the scratch space for a stack */
#define PROFILE_TRACE_MAX	256
/* Room for the frames of BPF and of the locking code, on top of a stack's depth */
#define PROFILE_TRACE_LEAD	12
/* Bytes for an interned entry, however shallow the stacks are */
#define PROFILE_INTERNED_MIN	272

#define PROFILE_BUCKET_SLOTS	7
#define PROFILE_MAX_SPILL	31

/* The kernel's bound on kernel.pid_max */
#define PROFILE_MAX_PIDS	(1 << 22)

enum profile_task_filter {
	PROFILE_ALL_TASKS,
	PROFILE_BY_PROCESS,	/* and all that it forks */
	PROFILE_BY_THREAD,
};

/* What profile_table__add() does with an event */
#define PROFILE_COUNTED		1	/* with PROFILE_TIMED: add it to count, not to shares */
#define PROFILE_TIMED		2	/* add it to the minimum, maximum and histogram */
#define PROFILE_OPEN		4	/* count it as not having ended */
#define PROFILE_WHOLE		(PROFILE_COUNTED | PROFILE_TIMED)

/* Fixed at load time, so that the verifier removes what is off. */
struct profile_config {
	__u64	interned_slots;	/* 0 if nothing is interned */
	__s64	preempt_offset;	/* from a CPU's run queue to its __preempt_count or pcpu_hot */
	__u64	interrupt_bits;	/* in the preempt count; 0 if that cannot be found */
	__u32	interned_size;
	__u32	max_stack;	/* 0 if there are no stacks */
	__u32	key_words;	/* a bit for each word of the key that is in use */
	__u32	nr_rows;	/* including those for "(other)" */
	__u32	nr_index;	/* a power of two */
	__u32	nr_hot;
	__u32	nr_records;	/* in each CPU's part of a buffer of the log; 0 for a table */
	__u32	nr_cells;	/* in each buffer: the rows, then nr_hot for each CPU */
	__u32	buffer_mask;	/* 1 with intervals, else 0 */
	__u32	has_hist;
	__u32	word_type;	/* for profile_read_word(): a struct that begins with a number */
	__u32	pid_ns;		/* the inode of perf's PID namespace, 0 for the initial one */
	__u32	ordered_stores;	/* the CPU lets no store pass an earlier access */
	__u8	by_cgroup;	/* cgroups' names are interned */
	__u8	has_cgroups;	/* -G: profile_cgroups is filled */
	__u8	cgroup_v1;	/* the perf_event controller is in a v1 hierarchy */
	__u8	tasks;		/* enum profile_task_filter */
	__u8	follows_forks;	/* profile_task_set takes in the children of its processes */
	__u8	has_cpus;	/* -C */
	__u8	cpus[PROFILE_MAX_CPUS / 8];
};

/* Written rarely, and by user space alone except for @no_room. */
struct profile_control {
	__u32	enabled;
	__u32	generation;	/* its lowest bit selects the table's buffer */
	__u64	start_ns;	/* set once tracing has begun */
	__u64	stop_ns;	/* set once tracing has stopped */
	__u32	no_room[2];	/* by buffer: 1 + the last generation that failed to intern */
};

/* What a command has defined for sizes.bpf.h; user space finds its way in the maps by these. */
struct profile_sizes {
	__u32	key_words;
	__u32	parts;
	__u32	contexts;
	__u32	lost_reasons;
};

/* The size in whole cache lines, so that the values of two CPUs never share one */
#define PROFILE_LINES(size)	(((size) + 63) / 64 * 64)

/* The bits of @member in profile_config.key_words */
#define PROFILE_KEY_BITS(type, member)						\
	((2U << ((offsetof(type, member) + sizeof(((type *)0)->member) - 1) / 8)) -	\
	 (1U << (offsetof(type, member) / 8)))

struct profile_row_key {
	__u64	hot;		/* the number of the row's per-CPU cells, or 0 */
	__u64	key[];
};

#define PROFILE_ROW_SIZE(key_words)	(sizeof(struct profile_row_key) + 8 * (key_words))

/* The counters of a row.  All zeros is an empty cell, which is why the minimum is inverted. */
struct profile_cell {
	/* The first cache line, which few events write */
	__u64	worst_start_ns;
	__u64	worst_comm[2];
	__s64	worst_tid;
	__u64	pending;
	__u64	shares;		/* events that are timed, but not counted */
	__u64	inverted_open_ns;	/* the start of the oldest open event */
	__u64	unused;

	__u64	count;
	__u64	total_ns;
	__u64	max_ns;
	__u64	inverted_min_ns;
	__u64	part_ns[];
};

#define PROFILE_CELL_SIZE(parts)	PROFILE_LINES(sizeof(struct profile_cell) + 8 * (parts))
/* One CPU's counts of lost events */
#define PROFILE_LOST_SIZE(reasons)	PROFILE_LINES(8 * (reasons))

struct profile_cell_hist {
	__u32	bucket[PROFILE_CELL_BUCKETS];
};

/* How much of one buffer of the table is in use */
struct profile_buffer {
	__u32	nr_rows;			/* handed out; may overshoot */
	__u32	nr_hot;				/* the same */
	__u32	nr_wraps;
	__u32	hot_row[PROFILE_MAX_HOT];	/* the row of each hot cell */
	__u32	wraps[PROFILE_MAX_WRAPS][2];	/* cell and bucket of each 32-bit overflow */
	__u32	unused;
};

/* An event in the log.  The words of its key and its time parts follow. */
struct profile_record {
	__u64	start_ns;
	__u64	ns;
	__s32	tid;
	__u32	how;
};

/* The records that one CPU has added to one buffer of the log, or tried to */
struct profile_log_end {
	__u64	nr;
	__u64	unused[7];
};

/* One cache line of a slot table. */
struct profile_slot_bucket {
	__u64	key[PROFILE_BUCKET_SLOTS];	/* 0 if free */
	__u64	spill;				/* at least the farthest a key has spilled */
};

/*
 * The bucket in which the search for @key starts.  A slot table is described by
 * one word: the upper 32 bits are its first bucket in profile_buckets, and the
 * lower the number of buckets that a search can start in.  PROFILE_MAX_SPILL more
 * buckets follow, for the keys that spill over from a full one.
 */
static inline __u32 profile_slots__home(__u64 table, __u64 key)
{
	return (((key * PROFILE_HASH_FACTOR) >> 32) * (__u32)table) >> 32;
}

/* The number of slots of @table. */
static inline __u32 profile_slots__size(__u64 table)
{
	return table ? ((__u32)table + PROFILE_MAX_SPILL) * PROFILE_BUCKET_SLOTS : 0;
}

/* A stack or a name in the map profile_interned */
struct profile_interned {
	__u64	id;	/* written last */
	__u64	size;
	__u64	data[];
};

#endif /* UTIL_BPF_SKEL_PROFILE_MAPS_H */
