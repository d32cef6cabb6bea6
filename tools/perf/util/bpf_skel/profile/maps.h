/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* The layout of the maps that the profile_*.bpf.h headers share with util/collect/bpf. */
#ifndef UTIL_BPF_SKEL_PROFILE_MAPS_H
#define UTIL_BPF_SKEL_PROFILE_MAPS_H

#define PROFILE_KEY_WORDS	16
#define PROFILE_CELL_PARTS	3
#define PROFILE_LOST_REASONS	8

/* The buckets of profile/hist.h up to 2^42 ns, 73 minutes; the last takes the rest. */
#define PROFILE_CELL_BUCKETS	320
#define PROFILE_MAX_WRAPS	1024

/*
 * Programs that can interrupt each other must not share per-CPU memory, so
 * each has a lane.  The kernel keeps a program from interrupting itself.
 */
#define PROFILE_CONTEXTS		6
#define PROFILE_NO_CONTEXT		PROFILE_CONTEXTS

/*
 * The rows of two reports can share the table; PROFILE_SECOND in a lane's number
 * selects the second.  Each has its own "(other)": a row, and a hot cell for each lane.
 */
#define PROFILE_OTHER_ROWS	2
#define PROFILE_OTHER_HOT	(PROFILE_OTHER_ROWS * PROFILE_CONTEXTS)
#define PROFILE_SECOND		(1U << 31)

/* A row gets per-CPU cells after this many events; the second half of them come dearer. */
#define PROFILE_WARM_COUNT	16
#define PROFILE_HOT_COUNT	2048
#define PROFILE_MAX_HOT		1024

#define PROFILE_TRACE_MAX	256
/* Room for the frames of the tracer and of the locking code, on top of a stack's depth */
#define PROFILE_TRACE_LEAD	12
#define PROFILE_INTERNED_MIN	272

#define PROFILE_BUCKET_SLOTS	7
#define PROFILE_MAX_SPILL	31

/* Fixed at load time, so that the verifier removes what is off. */
struct profile_config {
	__u64	interned_slots;	/* 0 if there are no blobs */
	__u32	interned_size;
	__u32	max_stack;	/* 0 if there are no stacks */
	__u32	key_words;	/* a bit for each word of the key that is in use */
	__u32	nr_rows;	/* including those for "(other)" */
	__u32	nr_index;	/* a power of two */
	__u32	nr_hot;
	__u32	nr_cells;	/* in each half: the rows, then nr_hot for each CPU */
	__u32	buffer_mask;	/* 1 with intervals, else 0 */
	__u32	has_hist;
	__u32	word_type;	/* for profile_read_word(): a struct that begins with a number */
	__u32	pid_ns;		/* the inode of perf's PID namespace, 0 for the initial one */
	__u32	ordered_stores;	/* the CPU lets no store pass an earlier access */
};

/* Written rarely, and but for @no_room by user space alone. */
struct profile_control {
	__u32	enabled;
	__u32	generation;	/* its lowest bit selects the half of the table in use */
	__u64	stop_ns;	/* set once tracing has stopped */
	__u32	no_room[2];	/* by half: 1 + the last generation in which a blob found none */
};

/* Each command lays a struct of its own over these words. */
struct profile_words {
	__u64	word[PROFILE_KEY_WORDS];
};

/* The bits of @member in profile_config.key_words */
#define PROFILE_KEY_BITS(type, member)						\
	((2U << ((offsetof(type, member) + sizeof(((type *)0)->member) - 1) / 8)) -	\
	 (1U << (offsetof(type, member) / 8)))

struct profile_row_key {
	__u64			hot;	/* the row's per-CPU cell, or 0 */
	struct profile_words	key;
};

/* All zeros is an empty cell, which is why the minimum is kept inverted. */
struct profile_cell {
	__u64	count;
	__u64	total_ns;
	__u64	max_ns;
	__u64	inverted_min_ns;
	__u64	part_ns[PROFILE_CELL_PARTS];
	__u64	pending;
	__u64	worst_start_ns;
	__u64	worst_comm[2];
	__s64	worst_tid;
	__u64	shares;		/* timed, but not counted */
	__u64	unused[3];	/* cells of two CPUs never share a cache line */
};

struct profile_cell_hist {
	__u32	bucket[PROFILE_CELL_BUCKETS];
};

struct profile_buffer {
	__u32	nr_rows;			/* handed out; may overshoot */
	__u32	nr_hot;				/* the same */
	__u32	nr_wraps;
	__u32	hot_row[PROFILE_MAX_HOT];
	__u32	wraps[PROFILE_MAX_WRAPS][2];	/* cell and bucket of each 32-bit overflow */
	__u32	unused;
};

struct profile_lost {
	__u64	count[PROFILE_LOST_REASONS];
};

/* One cache line of a slot table. */
struct profile_bucket {
	__u64	key[PROFILE_BUCKET_SLOTS];	/* 0 if free */
	__u64	spill;				/* how far keys of this bucket have ever gone */
};

/* Fold @word into @hash.  For a given @hash, no two words have the same result. */
static inline __u64 profile_mix(__u64 hash, __u64 word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
	return hash ^ (hash >> 29);
}

/*
 * A slot table is its first bucket in the upper half of a word, and in the lower
 * the number of buckets that keys start at; those after them take spills only.
 */
static inline __u32 profile_slots__home(__u64 table, __u64 key)
{
	return (((key * 0x9e3779b97f4a7c15ULL) >> 32) * (__u32)table) >> 32;
}

/* The number of slots of @table. */
static inline __u32 profile_slots__size(__u64 table)
{
	return table ? ((__u32)table + PROFILE_MAX_SPILL) * PROFILE_BUCKET_SLOTS : 0;
}

struct profile_interned {
	__u64	id;	/* written last */
	__u64	size;
	__u64	data[];
};

#endif /* UTIL_BPF_SKEL_PROFILE_MAPS_H */
