// SPDX-License-Identifier: GPL-2.0
/*
 * Print a line for each way in which a lock in a kmalloc object is taken, contended or
 * not: what inference goes by, and the size and site of the allocation, which it never sees.
 */
#include <stdbool.h>
#include <linux/bpf.h>
#include <linux/ptrace.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>
#include "util/bpf_skel/lock/names/maps.h"

#define PAGE_SIZE	4096
#define LARGEST_CLASS	8192

struct object {
	__u64	site;
	__u32	size;
	__u32	class;
};

struct lock_case {
	struct object	object;
	__u32		offset;
	__u32		kinds;
	__u64		stack[LOCK_NAME_FRAMES];
};

#define HASH(name, key_type, value_type)		\
	struct {					\
		__uint(type, BPF_MAP_TYPE_HASH);	\
		__uint(max_entries, 1 << 17);		\
		__type(key, key_type);			\
		__type(value, value_type);		\
	} name SEC(".maps")

HASH(classes, __u64, __u64);		/* by page */
HASH(objects, __u64, struct object);
HASH(seen, struct lock_case, __u32);

SEC("raw_tp/kmalloc")
int BPF_PROG(allocated, __u64 site, __u64 addr, __u64 size, __u64 class)
{
	struct object object = { site, size, class };

	if (!size || class > LARGEST_CLASS)
		return 0;
	for (__u64 at = 0; at < LARGEST_CLASS && at < size; at += PAGE_SIZE) {
		__u64 page = (addr + at) / PAGE_SIZE;

		bpf_map_update_elem(&classes, &page, &class, BPF_ANY);
	}
	bpf_map_update_elem(&objects, &addr, &object, BPF_ANY);
	return 0;
}

SEC("raw_tp/kfree")
int BPF_PROG(freed, __u64 site, __u64 addr)
{
	bpf_map_delete_elem(&objects, &addr);
	return 0;
}

/* Objects that are freed in bulk fire no event, and another cache may get their pages. */
SEC("raw_tp/kmem_cache_alloc")
int BPF_PROG(reused, __u64 site, __u64 addr)
{
	for (int i = 0; i < 2; i++) {
		__u64 page = addr / PAGE_SIZE + i;

		if (bpf_map_lookup_elem(&classes, &page))
			bpf_map_delete_elem(&classes, &page);
	}
	return 0;
}

static __always_inline int taken(struct pt_regs *ctx, __u64 lock, __u32 kinds)
{
	__u64 page = lock / PAGE_SIZE, *class = bpf_map_lookup_elem(&classes, &page), start;
	struct lock_case s = { .kinds = kinds };
	struct object *object;

	if (!class)
		return 0;
	s.offset = (*class > PAGE_SIZE ? lock : lock % PAGE_SIZE) % *class;
	start = lock - s.offset;
	object = bpf_map_lookup_elem(&objects, &start);
	if (!object || object->class != *class || s.offset >= object->size)
		return 0;

	s.object = *object;
	/* Skip the locking function. */
	bpf_get_stack(ctx, s.stack, sizeof(s.stack), 1);
	if (!bpf_map_lookup_elem(&seen, &s) && !bpf_map_update_elem(&seen, &s, &kinds, BPF_NOEXIST))
		bpf_printk("%u %u %u %u %ps %ps %ps %ps %ps", s.object.class, s.object.size,
			   s.offset, kinds, s.object.site - 1, s.stack[0] - 1, s.stack[1] - 1,
			   s.stack[2] - 1, s.stack[3] - 1);
	return 0;
}

#define TAKES(function, kind)					\
	SEC("kprobe/" #function)				\
	int BPF_KPROBE(on_##function, __u64 lock)		\
	{							\
		return taken(ctx, lock, LOCK_KIND_##kind);	\
	}

TAKES(mutex_lock, MUTEX)
TAKES(mutex_lock_interruptible, MUTEX)
TAKES(mutex_lock_killable, MUTEX)
TAKES(down_read, RWSEM)
TAKES(down_write, RWSEM)
TAKES(_raw_spin_lock, SPIN)
TAKES(_raw_spin_lock_bh, SPIN)
TAKES(_raw_spin_lock_irq, SPIN)
TAKES(_raw_spin_lock_irqsave, SPIN)
TAKES(_raw_read_lock_irqsave, RWLOCK)
TAKES(_raw_write_lock_irq, RWLOCK)

char LICENSE[] SEC("license") = "GPL";
