// SPDX-License-Identifier: GPL-2.0
/* The types in a slab cache.  The kernel does not record them, so they go by its name and size. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <bpf/btf.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include "util/lock/names/caches.h"
#include "util/lock/names/members.h"
#include "util/profile/array.h"

#define MAX_SAME_NAME	8

/* Names that say little about the type.  Of several for one cache, the first that fits. */
static const struct {
	const char *cache;
	const char *type;
} known_caches[] = {
	{ "AF_VSOCK",		"vsock_sock" },
	{ "MPTCP",		"mptcp_sock" },
	{ "MPTCPv6",		"mptcp6_sock" },
	{ "NETLINK",		"netlink_sock" },
	{ "PING",		"inet_sock" },
	{ "PINGv6",		"raw6_sock" },
	{ "RAW",		"raw_sock" },
	{ "RAWv6",		"raw6_sock" },
	{ "TCP",		"tcp_sock" },
	{ "TCPv6",		"tcp6_sock" },
	{ "UDP",		"udp_sock" },
	{ "UDPv6",		"udp6_sock" },
	{ "UNIX",		"unix_sock" },
	{ "UNIX-STREAM",	"unix_sock" },
	{ "bdev_cache",		"bdev_inode" },
	{ "bfilp",		"backing_file" },
	{ "blkdev_ioc",		"io_context" },
	{ "btrfs_extent_buffer", "extent_buffer" },
	{ "dax_cache",		"dax_device" },
	{ "ext4_groupinfo_1k",	"ext4_group_info" },
	{ "ext4_groupinfo_2k",	"ext4_group_info" },
	{ "ext4_groupinfo_4k",	"ext4_group_info" },
	{ "file_lock_ctx",	"file_lock_context" },
	{ "filp",		"file" },
	{ "jbd2_journal_head",	"journal_head" },
	{ "mem_cgroup",		"mem_cgroup" },
	{ "mm_struct",		"mm_struct" },
	{ "mnt_cache",		"mount" },
	{ "net_namespace",	"net" },
	{ "nf_conntrack",	"nf_conn" },
	{ "pid",		"pid" },
	{ "posix_timers_cache",	"k_itimer" },
	{ "proc_dir_entry",	"proc_dir_entry" },
	{ "request_queue",	"request_queue" },
	{ "request_queue_srcu",	"request_queue" },
	{ "sock_inode_cache",	"sockfs_inode" },
	{ "sock_inode_cache",	"socket_alloc" },
	{ "task_struct",	"task_struct" },
	{ "uid_cache",		"user_struct" },
	{ "xfs_ili",		"xfs_inode_log_item" },
};

/*
 * A struct that is smaller than the object may lie anywhere in it, inside another
 * one.  So it must fill the object, unless the cache is merged with a larger one.
 */
static bool fits(const struct lock_cache *cache, struct kbtf_type type, bool listed)
{
	u32 min_size = cache->users > 1 ? cache->min_size : cache->object_size;
	const char *name = kbtf_type__name(type);

	/* It ends in the FPU's state, which may be larger or smaller than declared. */
	if (listed && !strcmp(name, "task_struct"))
		return true;
	if (listed && (lock_members__is_flexible(type) || !strcmp(name, "pid")))
		min_size = 0;
	return type.t->size >= min_size && type.t->size <= cache->object_size;
}

static int add_types(struct lock_cache *cache, struct kbtf *types, const char *name,
		     bool listed)
{
	struct kbtf_type found[MAX_SAME_NAME];
	size_t nr = kbtf__structs(types, name, found, ARRAY_SIZE(found));
	int added = 0;

	for (size_t i = 0; i < nr; i++) {
		struct kbtf_type type = kbtf__canonical(types, found[i]), *slot;

		if (!fits(cache, type, listed))
			continue;
		added++;
		if (lock_cache__declares(cache, type))
			continue;
		slot = profile_array__add(cache->types, cache->nr_types);
		if (!slot)
			return -ENOMEM;
		*slot = type;
	}
	return added;
}

/* "ext4_inode_cache" holds ext4_inode_info, and "signal_cache" signal_struct. */
static int guess_types(struct lock_cache *cache, struct kbtf *types, const char *name)
{
	static const char * const endings[] = { "_cache", "_cachep", "_jar" };
	static const char * const suffixes[] = { "", "_struct", "_info" };
	char guess[LOCK_CACHE_NAME_LEN + 16];
	int len = strlen(name), added = 0;

	for (size_t i = 0; i < ARRAY_SIZE(known_caches); i++) {
		if (!added && !strcmp(name, known_caches[i].cache))
			added = add_types(cache, types, known_caches[i].type, true);
	}

	added = added ?: add_types(cache, types, name, false);
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		const char *ending = strrchr(name, '_');

		if (ending && !strcmp(ending, endings[i]))
			len = ending - name;
	}
	for (size_t i = 0; !added && i < ARRAY_SIZE(suffixes); i++) {
		scnprintf(guess, sizeof(guess), "%.*s%s", len, name, suffixes[i]);
		added = add_types(cache, types, guess, false);
	}
	return added;
}

static int type_name(struct lock_cache *cache, struct kbtf *types, const char *name)
{
	int added = guess_types(cache, types, name);

	if (added > 0)
		cache->typed++;
	return min(added, 0);
}

int lock_cache__add_name(struct lock_cache *cache, struct kbtf *types, const char *name)
{
	if (!profile_array__add(cache->names, cache->nr_names))
		return -ENOMEM;
	scnprintf(cache->names[cache->nr_names - 1], LOCK_CACHE_NAME_LEN, "%s", name);
	return type_name(cache, types, name);
}

int lock_cache__retype(struct lock_cache *cache, struct kbtf *types)
{
	int err = 0;

	zfree(&cache->types);
	cache->nr_types = 0;
	cache->typed = 0;
	for (size_t i = 0; !err && i < cache->nr_names; i++)
		err = type_name(cache, types, cache->names[i]);
	return err;
}

bool lock_cache__is_certain(const struct lock_cache *cache)
{
	return cache->typed == cache->users && cache->nr_types == 1;
}

bool lock_cache__declares(const struct lock_cache *cache, struct kbtf_type type)
{
	for (size_t i = 0; i < cache->nr_types; i++) {
		if (cache->types[i].t == type.t)
			return true;
	}
	return false;
}

bool lock_cache__may_hold(const struct lock_cache *cache, struct kbtf_type type)
{
	if (lock_cache__declares(cache, type))
		return true;
	return cache->typed < cache->users && type.t->size <= cache->object_size &&
	       (type.t->size >= cache->min_size || lock_members__is_flexible(type));
}
