/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* Which interrupt handlers a CPU is in, for both commands, and for BPF and perf.data alike. */
#ifndef UTIL_BPF_SKEL_PROFILE_NEST_H
#define UTIL_BPF_SKEL_PROFILE_NEST_H

#ifndef __bpf__
#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>
#endif

#define PROFILE_MAX_NESTING	8

struct profile_handler {
	__u64	id;
	__u64	start_ns;
	__u64	nested_ns;	/* spent in the handlers that it called */
};

/*
 * The handlers that are running on one CPU, outermost first.  That of an Intel
 * VMD or of a GPIO controller calls the handlers of the devices behind it.
 */
struct profile_nest {
	__u64			depth;
	struct profile_handler	handlers[PROFILE_MAX_NESTING];
};

/* The handler at @level of @nest, or NULL. */
static inline struct profile_handler *profile_nest__at(struct profile_nest *nest, __u64 level)
{
	/* The verifier must see the test, and on the register that is the index. */
	asm volatile("" : "+r"(level));
	if (level >= PROFILE_MAX_NESTING)
		return NULL;
	asm volatile("" : "+r"(level));
	return &nest->handlers[level];
}

/* The level of the handler @id, or the depth if it is not running. */
static inline __u64 profile_nest__find(struct profile_nest *nest, __u64 id)
{
	for (__u64 level = 0; level < PROFILE_MAX_NESTING && level < nest->depth; level++) {
		if (nest->handlers[level].id == id)
			return level;
	}
	return nest->depth;
}

/*
 * Returns false if @nest is full.  No handler runs inside itself, so if @id is
 * there, its exit was missed, and so were those of the handlers above it.
 */
static inline bool profile_nest__enter(struct profile_nest *nest, __u64 id, __u64 now_ns)
{
	__u64 level = profile_nest__find(nest, id);
	struct profile_handler *handler = profile_nest__at(nest, level);

	if (!handler)
		return false;
	handler->id = id;
	handler->start_ns = now_ns;
	handler->nested_ns = 0;
	nest->depth = level + 1;
	return true;
}

/* Pop the handler @id and return it, or NULL if its entry was not seen. */
static inline struct profile_handler *profile_nest__exit(struct profile_nest *nest, __u64 id,
						     __u64 now_ns)
{
	__u64 level = profile_nest__find(nest, id);
	struct profile_handler *handler = profile_nest__at(nest, level), *outer;

	if (!handler || level == nest->depth)
		return NULL;
	nest->depth = level;
	outer = profile_nest__at(nest, level - 1);
	if (outer && now_ns > handler->start_ns)
		outer->nested_ns += now_ns - handler->start_ns;
	return handler;
}

#endif /* UTIL_BPF_SKEL_PROFILE_NEST_H */
