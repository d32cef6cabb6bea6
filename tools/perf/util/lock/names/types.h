/* SPDX-License-Identifier: GPL-2.0 */
/* The BTF of the kernel and its modules, searched as one. */
#ifndef PERF_UTIL_LOCK_NAMES_TYPES_H
#define PERF_UTIL_LOCK_NAMES_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>
#include "util/bpf_skel/lock/names/maps.h"
#include "util/hashmap.h"

struct btf;
struct btf_type;

/* A type, and the BTF that its members' ids refer to.  @t is NULL if there is none. */
struct kbtf_type {
	const struct btf	*btf;
	const struct btf_type	*t;
};

struct kbtf_object {
	struct btf	*btf;
	char		module[64];
};

struct kbtf {
	struct kbtf_object	*btfs;		/* the kernel's first */
	size_t			nr_btfs;
	struct kbtf_type	*structs;	/* all that have a name */
	size_t			nr_structs;
	struct hashmap		struct_index;	/* name to indices into @structs */
	struct hashmap		func_index;	/* name to BTF number << 32 | id; lazy */
	struct hashmap		holds_lock;	/* what members.c has found out about a type */
};

/* Takes @btfs, an allocated array, even if it fails. */
struct kbtf *kbtf__new(struct kbtf_object *btfs, size_t nr);
/* Those of the running kernel, and of the modules that @skip, if given, does not turn down. */
struct kbtf *kbtf__load(bool (*skip)(const char *module, void *arg), void *arg);
void kbtf__delete(struct kbtf *types);

/* Type @id without typedefs and qualifiers. */
struct kbtf_type kbtf_type__of(const struct btf *btf, u32 id);
const char *kbtf_type__name(struct kbtf_type type);

/* The first struct of that name. */
struct kbtf_type kbtf__struct(struct kbtf *types, const char *name);
/* All structs of that name, up to @max; returns how many. */
size_t kbtf__structs(struct kbtf *types, const char *name, struct kbtf_type *found,
		     size_t max);
/* One and the same answer for a struct, its copies in modules and its forward declarations. */
struct kbtf_type kbtf__canonical(struct kbtf *types, struct kbtf_type type);
/* The prototype of a function, unless several functions of that name differ in it. */
struct kbtf_type kbtf__function(struct kbtf *types, const char *name);
bool kbtf__enum(struct kbtf *types, const char *type, const char *name, u64 *value);

/*
 * The chain from a struct to a member such as "se.cfs_rq.rq", through pointers where
 * there are some.  "a|b" takes the first of the paths that exists.
 */
bool kbtf__walk(struct kbtf *types, const char *type, const char *path,
		struct lock_walk *walk);
/* The offset of a member, or -1. */
long kbtf__offset(struct kbtf *types, const char *type, const char *path);
/* The size of a struct, or 0. */
u32 kbtf__size(struct kbtf *types, const char *type);

/* Go on through the pointer that @walk ends at, and add @offset. */
bool lock_walk__load(struct lock_walk *walk, long offset);

#endif /* PERF_UTIL_LOCK_NAMES_TYPES_H */
