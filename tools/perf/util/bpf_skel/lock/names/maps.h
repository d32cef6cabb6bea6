/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * What the BPF programs and util/lock/names share to name locks.
 *
 * A lock's memory may be freed before the report, so BPF records its location at the wait:
 * the slab cache and the offset in the object, the offset among the per-CPU variables, and
 * so on.  User space turns a location into a name with BTF.  What BPF must know about a
 * location in advance is a rule, in a hash table.
 */
#ifndef UTIL_BPF_SKEL_LOCK_NAMES_MAPS_H
#define UTIL_BPF_SKEL_LOCK_NAMES_MAPS_H

#include "../../profile/hash.h"
#include "../flags.h"

/* Part of a row's key.  All instances of one lock have the same @loc. */
struct lock_ident {
	__u64	loc;
	__u64	object;
};

/* What lock_identify() returns. */
#define LOCK_IDENT_UNWANTED	1	/* -L does not select this lock */
#define LOCK_IDENT_NEEDS_STACK	2	/* only the waiter's stack can tell its type */

/* How many frames naming looks at, from the caller outwards. */
#define LOCK_NAME_FRAMES	4

/* A location is one word: one of these areas, the LOCK_LOC_FLAGS, and a position in the area. */
enum lock_area {
	LOCK_AREA_ADDRESS,	/* only in rules: an address given to -L */
	LOCK_AREA_HEAP,		/* none of those below; no position */
	LOCK_AREA_SLAB,		/* the cache's id and the offset in the object */
	LOCK_AREA_STATIC,	/* the address, in the kernel's image or a module */
	LOCK_AREA_PERCPU,	/* the offset in a CPU's variables */
	LOCK_AREA_NODE,		/* the offset in a node's struct pglist_data */
	LOCK_AREA_PAGE,		/* the offset in a struct page */
	LOCK_AREA_OWN,		/* an index into lock_name_config.own */
};

#define LOCK_LOC_AREA_SHIFT	61
#define LOCK_LOC_CONFIRMED	(1ULL << 60)	/* its rule's type check has passed */
#define LOCK_LOC_UNSURE		(1ULL << 59)	/* -L selects it only if its name does */
#define LOCK_LOC_FLAGS		(LOCK_LOC_CONFIRMED | LOCK_LOC_UNSURE)
#define LOCK_LOC_ANY		(LOCK_LOC_UNSURE - 1)
#define LOCK_OFFSET_BITS	18
#define LOCK_OFFSET_ANY		((1ULL << LOCK_OFFSET_BITS) - 1)

static inline __u64 lock_loc(enum lock_area area, __u64 position)
{
	return (__u64)area << LOCK_LOC_AREA_SHIFT | (position & LOCK_LOC_ANY);
}

static inline enum lock_area lock_loc__area(__u64 loc)
{
	return (enum lock_area)(loc >> LOCK_LOC_AREA_SHIFT);
}

/* The wildcard for all locations in the slab cache or the area of @loc. */
static inline __u64 lock_loc__any(__u64 loc)
{
	return loc | (lock_loc__area(loc) == LOCK_AREA_SLAB ? LOCK_OFFSET_ANY :
								    LOCK_LOC_ANY);
}

/*
 * The location of offset 0 in a slab cache.  The name and the size are hashed too, because
 * a new struct kmem_cache can get the address of a destroyed one.
 */
static inline __u64 lock_loc__of_cache(__u64 cache, __u64 name, __u32 size)
{
	return lock_loc(LOCK_AREA_SLAB,
			profile_mix(profile_mix(size, cache), name) << LOCK_OFFSET_BITS);
}

/* The kernel's lock structs, as a mask: an offset in an object is matched only with these. */
#define LOCK_KIND_SPIN		0x01
#define LOCK_KIND_RWLOCK	0x02
#define LOCK_KIND_MUTEX		0x04
#define LOCK_KIND_RWSEM		0x08
#define LOCK_KIND_PERCPU	0x10
#define LOCK_KIND_SEMAPHORE	0x20
#define LOCK_KIND_RT		0x40
#define LOCK_KIND_ALL		0x7f

/* The lock structs that can fire lock:contention_begin with @flags. */
static inline __u32 lock_kinds(__u32 flags)
{
	const __u32 read_write = LOCK_F_READ | LOCK_F_WRITE;

	if (flags & LOCK_F_MUTEX)
		return LOCK_KIND_MUTEX;
	if (flags & LOCK_F_PERCPU)
		return LOCK_KIND_PERCPU;
	if (flags & LOCK_F_RT)
		return flags & read_write ? LOCK_KIND_RWLOCK | LOCK_KIND_RWSEM : LOCK_KIND_RT;
	if (flags & LOCK_F_SPIN)
		return flags & read_write ? LOCK_KIND_RWLOCK : LOCK_KIND_SPIN;
	return flags & read_write ? LOCK_KIND_RWSEM : LOCK_KIND_SEMAPHORE;
}

#define LOCK_WALK_STEPS		5

/*
 * A chain of pointers: add step[0] to the start; then, for each further step, load the
 * pointer at that address and add the step.
 */
struct lock_walk {
	__u16	nr;		/* of steps; 0 if there is no chain */
	__u16	from_task;	/* start at the waiter, not at the lock */
	__s32	step[LOCK_WALK_STEPS];
};

/* What the chain of pointers to a lock's object ends at, and so how its name is read. */
enum lock_object_kind {
	LOCK_OBJECT_NONE,
	LOCK_OBJECT_DENTRY,
	LOCK_OBJECT_TASK,
	LOCK_OBJECT_TEXT,
	LOCK_OBJECT_NODE_ID,
	LOCK_OBJECT_SOCKET,
};

#define LOCK_OBJECT_LEN		256
#define LOCK_OBJECT_TEXT_LEN	32
/* The id of an object whose name did not fit into the map of interned names. */
#define LOCK_OBJECT_NO_ROOM	(1ULL << 62)

/* What user space has worked out about a location before tracing starts. */
struct lock_name_rule {
	__u64			loc;
	__u8			selected;	/* the kinds of lock here that -L selects */
	/* Those that -L may select, depending on their name */
	__u8			maybe;
	__u8			certain;	/* the name needs no stack */
	__u8			object_kind;
	/* If the type is right, it leads back to the lock, or to where @expected leads */
	struct lock_walk	type_check;
	struct lock_walk	expected;
	struct lock_walk	object;
};

/* The table of rules uses linear probing, with at most this many probes. */
#define LOCK_RULE_PROBES	16

static inline __u32 lock_rule__slot(__u64 loc, __u32 probe, __u32 mask)
{
	return ((__u32)profile_mix(0, loc) + probe) & mask;
}

/* Memory that belongs to one CPU or node. */
struct lock_name_region {
	__u64	start;
	__u32	size;
	__u16	area;
	__u16	index;
};

/* How to get from an address to its struct page and its slab cache. */
struct lock_slab_layout {
	__u64	virt;		/* the start of some page in the direct map */
	__u64	page;		/* and its struct page */
	__u64	span;		/* no page is more pages away than this; 0: do not try */
	__u64	slab_mask;	/* which bits of the word at @page_type mark a slab */
	__u64	slab_value;
	__u32	page_shift;
	__u32	page_size;	/* of struct page */
	/* offsets in struct page and struct slab */
	__u32	page_head;
	__u32	page_type;
	__u32	slab_cache;
	__u32	slab_counters;
	/* offsets in struct kmem_cache */
	__u32	cache_name;
	__u32	cache_size;
	__u32	cache_pad;
};

#define LOCK_NAME_RANGES	16
#define LOCK_NAME_OWN		2
#define LOCK_SOCK_WORDS		7

struct lock_name_config {
	__u8			enabled;	/* the maps exist */
	__u8			loc;		/* the report needs locations */
	__u8			object;
	__u8			filter;
	__u8			filter_address;	/* -L has addresses */
	__u8			filter_loc;	/* -L has caches or members */
	__u32			rule_mask;
	__u32			nr_regions;	/* a power of two */
	__u32			dentry_name;	/* the offsets of d_name's members */
	__u32			dentry_len;
	__u32			task_leader;	/* and of task_struct's */
	__u32			task_comm;
	__u32			task_pid;
	__u32			sock_words[LOCK_SOCK_WORDS];	/* hold the addresses and ports */
	__u64			static_start;
	__u64			static_size;
	__u64			image_start;	/* the part of that range without device memory */
	__u64			image_size;
	struct lock_slab_layout	slab;
	struct lock_walk	own[LOCK_NAME_OWN];	/* used if slab caches cannot be read */
	__u32			nr_ranges;
	struct {
		__u64		start;
		__u64		size;
	} ranges[LOCK_NAME_RANGES];		/* variables given to -L */
};

/*
 * Is @addr in the direct map or in the image?  A pointer from an object whose type is
 * only assumed can be anything, and to read a device's register can change its state.
 */
static inline bool lock_name__is_memory(const __volatile__ struct lock_name_config *config,
					__u64 addr)
{
	__u64 reach = config->slab.span << config->slab.page_shift;

	return addr - config->slab.virt + reach < 2 * reach ||
	       addr - config->image_start < config->image_size;
}

/* The most that lock_name_probe.bpf.c reads in one run. */
#define LOCK_PROBE_BYTES	4096

#endif /* UTIL_BPF_SKEL_LOCK_NAMES_MAPS_H */
