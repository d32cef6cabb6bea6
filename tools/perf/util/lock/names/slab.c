// SPDX-License-Identifier: GPL-2.0
/*
 * Finding out how this kernel gets from an address to its slab cache.
 *
 * The struct page of an address is a constant plus its page number times the size of
 * struct page.  That constant is random, and has a symbol only on some kernels.  But
 * it is highly aligned, so that any one struct page leaves few values, and only the
 * right one shows our own task and its signal handlers at the start of their objects.
 */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <linux/bitops.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include "util/lock/names/arch.h"
#include "util/lock/names/kmem.h"
#include "util/lock/names/slab.h"
#include "util/lock/names/types.h"

#define LOCK_SLAB_LOAD(kmem, addr)	lock_kmem__u64(kmem, addr)
#include "util/bpf_skel/lock/names/slab.h"

#define PGTY_SLAB		0xf5
#define PAGE_TYPE_IN_USE	0x80000000

static bool find_offset(struct kbtf *types, const char *type, const char *path, u32 *offset)
{
	long found = kbtf__offset(types, type, path);

	*offset = found;
	return found >= 0;
}

/*
 * The kernel has marked slab pages with a page flag, then by a cleared bit of page_type,
 * and now by a number in its top byte.  BTF's enums show which this kernel does.
 */
static bool find_slab_flag(struct lock_slab_layout *layout, struct kbtf *types)
{
	const int shift = LOCK_SLAB_U32(1ULL) ? 0 : 32;
	u64 value = PGTY_SLAB;

	if (kbtf__enum(types, "pageflags", "PG_slab", &value)) {
		layout->slab_mask = 1ULL << (value & 63);
		layout->slab_value = layout->slab_mask;
		return find_offset(types, "page", "flags", &layout->page_type);
	}

	if (kbtf__enum(types, "pagetype", "PG_slab", &value)) {
		layout->slab_mask = (value | PAGE_TYPE_IN_USE) << shift;
		layout->slab_value = (u64)PAGE_TYPE_IN_USE << shift;
	} else {
		kbtf__enum(types, "pagetype", "PGTY_slab", &value);
		layout->slab_mask = 0xffULL << (24 + shift);
		layout->slab_value = value << (24 + shift);
	}
	return find_offset(types, "page", "page_type", &layout->page_type);
}

static bool find_offsets(struct lock_slab_layout *layout, struct kbtf *types)
{
	layout->page_shift = __ffs(sysconf(_SC_PAGESIZE));
	layout->page_size = kbtf__size(types, "page");

	return layout->page_size && find_slab_flag(layout, types) &&
	       find_offset(types, "page", "compound_info|compound_head", &layout->page_head) &&
	       find_offset(types, "slab", "slab_cache", &layout->slab_cache) &&
	       find_offset(types, "slab", "counters", &layout->slab_counters) &&
	       find_offset(types, "kmem_cache", "name", &layout->cache_name) &&
	       find_offset(types, "kmem_cache", "size", &layout->cache_size) &&
	       find_offset(types, "kmem_cache", "red_left_pad", &layout->cache_pad);
}

/* The cache of @object if that is called @name and the offsets in it come out right, else 0. */
static u64 check_object(const struct lock_slab_layout *layout, struct lock_kmem *kmem,
			u64 object, const char *name)
{
	const u64 inside = 72;
	__u64 cache = 0;
	u64 loc = lock_slab__loc(layout, kmem, object, &cache);
	char found[64];

	if (!loc || (loc & LOCK_OFFSET_ANY) ||
	    lock_slab__loc(layout, kmem, object + inside, &cache) != loc + inside ||
	    !lock_kmem__string(kmem, lock_kmem__u64(kmem, cache + layout->cache_name), found,
			       sizeof(found)))
		return 0;
	return !name || !strcmp(found, name) ? cache : 0;
}

static u64 check(const struct lock_slab_layout *layout, struct lock_kmem *kmem, u64 sighand)
{
	/* The cache of sighand_struct is never merged; that of task_struct may be. */
	u64 cache = check_object(layout, kmem, sighand, "sighand_cache");

	return cache && check_object(layout, kmem, kmem->task, NULL) ? cache : 0;
}

const char *lock_slab__calibrate_at(struct lock_slab_layout *layout, struct lock_kmem *kmem,
				    struct kbtf *types, u64 pages, u64 page, u64 *cache)
{
	u64 sighand = lock_kmem__get(kmem, types, kmem->task, "task_struct", "sighand");
	struct lock_slab_layout try = { .span = pages };
	u64 step, scaled, nearest;

	memset(layout, 0, sizeof(*layout));
	if (!find_offsets(&try, types))
		return "the kernel's slab allocator is not a SLUB that perf knows";
	if (!page || !sighand)
		return "perf could not find its own task and pages in the kernel's memory";

	/* The alignment of the constant: the lowest bit that either start can set in it. */
	step = LOCK_ARCH_MAP_ALIGN | (LOCK_ARCH_MAP_ALIGN >> try.page_shift) * try.page_size;
	step &= -step;

	try.virt = sighand >> try.page_shift << try.page_shift;
	scaled = (sighand >> try.page_shift) * try.page_size;
	nearest = ((page - scaled + step / 2) & -step) + scaled;

	for (u64 i = 0; i <= 2 * (pages * try.page_size / step + 1); i++) {
		try.page = nearest + (i & 1 ? (i + 1) / 2 : -(i / 2)) * step;
		*cache = check(&try, kmem, sighand);
		if (*cache) {
			*layout = try;
			return NULL;
		}
	}
	return "the way from an address to its slab cache failed its check on perf's own task";
}

/* Find any one struct page: that of a pipe's buffer can be reached from our own task. */
static u64 page_of_pipe(struct lock_kmem *kmem, struct kbtf *types, int fd)
{
	u64 addr = lock_kmem__get(kmem, types, kmem->task, "task_struct", "files.fdt.fd");

	if (!addr)
		return 0;
	addr = lock_kmem__u64(kmem, addr + fd * sizeof(u64));
	addr = lock_kmem__get(kmem, types, addr, "file", "private_data");
	return lock_kmem__get(kmem, types, addr, "pipe_inode_info", "bufs.page");
}

const char *lock_slab__calibrate(struct lock_slab_layout *layout, struct lock_kmem *kmem,
				 struct kbtf *types, u64 pages, u64 *cache)
{
	u64 page = 0;
	int fds[2];

	if (!pipe2(fds, O_CLOEXEC)) {
		if (write(fds[1], "", 1) == 1)
			page = page_of_pipe(kmem, types, fds[0]);
		close(fds[0]);
		close(fds[1]);
	}
	return lock_slab__calibrate_at(layout, kmem, types, pages, page, cache);
}
