// SPDX-License-Identifier: GPL-2.0
/* The type of an object in a slab cache: from the cache's names, and from the stack. */
#include <stdlib.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include "util/lock/names/caches.h"
#include "util/lock/names/infer.h"
#include "lock-names.h"

struct cache_case {
	const char	*names[2];
	u32		min_size;
	u32		size;
};

static struct lock_cache make_cache(struct kbtf *types, const struct cache_case *c)
{
	struct lock_cache cache = {
		.object_size	= c->size,
		.min_size	= c->min_size,
		.users		= c->names[1] ? 2 : 1,
	};

	for (unsigned int i = 0; i < cache.users; i++)
		lock_cache__add_name(&cache, types, c->names[i]);
	return cache;
}

static void free_cache(struct lock_cache *cache)
{
	free(cache->names);
	free(cache->types);
}

int test__lock_cache_types(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct {
		struct cache_case	cache;
		const char		*type;		/* that all its objects have */
	} cases[] = {
		{ { { "filp" }, 121, 184 },			"file" },
		{ { { "inode_cache" }, 137, 200 },		"inode" },
		{ { { "myfs_inode_cache" }, 241, 304 },		"myfs_inode_info" },
		{ { { "widget" }, 337, 400 },			"widget" },
		{ { { "task_struct" }, 4033, 4096 },		"task_struct" },
		{ { { "task_struct" }, 385, 448 },		"task_struct" },
		/* The struct is too large, or something else is in the object as well. */
		{ { { "filp" }, 65, 128 },			"" },
		{ { { "filp" }, 137, 200 },			"" },
		{ { { "widget" }, 961, 1024 },			"" },
		{ { { "kmalloc-192" }, 129, 192 },		"" },
		{ { { "filp", "decoy" }, 129, 192 },		"" },
		{ { { "filp", "mystery" }, 129, 192 },		"" },
	};
	struct kbtf *types = sample_types__new(false);
	int failed = 0;

	TEST_ASSERT_VAL("BTF", types);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct lock_cache cache = make_cache(types, &cases[i].cache);
		const char *type = "";

		if (lock_cache__is_certain(&cache))
			type = kbtf_type__name(cache.types[0]);
		check_text(&failed, cases[i].cache.names[0], type, cases[i].type);
		free_cache(&cache);
	}
	kbtf__delete(types);
	return failed ? TEST_FAIL : TEST_OK;
}

int test__lock_infer(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct cache_case k64 = { { "kmalloc-64" }, 33, 64 };
	static const struct cache_case k192 = { { "kmalloc-192" }, 129, 192 };
	static const struct cache_case k512 = { { "kmalloc-512" }, 257, 512 };
	static const struct cache_case typed = { { "filp", "gadget" }, 129, 192 };
	static const struct cache_case twins = { { "filp", "decoy" }, 129, 192 };
	static const struct cache_case mixed = { { "filp", "mystery" }, 129, 192 };
	static const struct {
		const struct cache_case	*cache;
		u32			offset;
		u32			kinds;
		const char		*functions[2];
		const char		*name;
	} cases[] = {
		{ &k192, 0, LOCK_KIND_MUTEX, { "use_gadget" },		"gadget.lock" },
		{ &k192, 0, LOCK_KIND_MUTEX, { "use_gadget.isra.0" },	"gadget.lock" },
		{ &k192, 0, LOCK_KIND_MUTEX, { "pipe_ioctl" },		"pipe_inode_info.mutex" },
		{ &k192, 8, LOCK_KIND_SPIN, { "pipe_ioctl" }, "pipe_inode_info.mutex.wait_lock" },
		{ &k192, 0, LOCK_KIND_MUTEX, { "gadget_ioctl" },	"gadget.lock" },
		/* A pipe is within reach of any file, but so is what private_data hides. */
		{ &k192, 0, LOCK_KIND_MUTEX, { "sound_ioctl", "use_file" },	"" },
		/* A function that is not in BTF has types that are not in BTF. */
		{ &k192, 0, LOCK_KIND_MUTEX, { "gadget_unknown", "use_gadget" },	"" },
		{ &k192, 0, LOCK_KIND_RWSEM, { "pipe_ioctl" },			"" },
		{ &k192, 0, LOCK_KIND_MUTEX, { NULL },				"" },
		{ &k64, 0, LOCK_KIND_MUTEX, { "pipe_ioctl" },			"" },

		{ &k512, 40, LOCK_KIND_MUTEX, { "use_left" },			"left.lock" },
		/* Being the only one in reach is not enough: the true type may be no candidate. */
		{ &k512, 40, LOCK_KIND_MUTEX, { "use_holder" },			"" },
		{ &k512, 40, LOCK_KIND_MUTEX, { "no_arguments", "use_left" },	"left.lock" },
		{ &k512, 40, LOCK_KIND_MUTEX, { "use_right" },			"" },
		{ &k512, 40, LOCK_KIND_MUTEX, { "use_either" },			"" },
		{ &k512, 40, LOCK_KIND_MUTEX, { "use_either", "use_left" },	"" },
		{ &k512, 360, LOCK_KIND_MUTEX, { "poke" },			"widget.busy" },
		{ &k64, 8, LOCK_KIND_SPIN, { "wake_up", "signal_it" },		"ticket.wqh.lock" },
		{ &k64, 8, LOCK_KIND_SPIN, { "wake_up", "no_arguments" },	"" },

		/* Merged caches */
		{ &typed, 64, LOCK_KIND_MUTEX, { NULL },		"file.f_pos_lock" },
		{ &twins, 64, LOCK_KIND_MUTEX, { "no_arguments" },	"" },
		{ &twins, 64, LOCK_KIND_MUTEX, { "use_file" },		"file.f_pos_lock" },
		{ &mixed, 64, LOCK_KIND_MUTEX, { "no_arguments" },	"" },
		{ &mixed, 64, LOCK_KIND_MUTEX, { "fdget_pos" },		"file.f_pos_lock" },
		/* The table of callers counts only where BTF agrees. */
		{ &mixed, 0, LOCK_KIND_MUTEX, { "fdget_pos" },		"" },
	};
	struct kbtf *types = sample_types__new(false);
	int failed = 0;

	TEST_ASSERT_VAL("BTF", types);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct lock_cache cache = make_cache(types, cases[i].cache);
		struct lock_evidence evidence = {
			.cache		= &cache,
			.offset		= cases[i].offset,
			.kinds		= cases[i].kinds,
			.functions	= { cases[i].functions[0], cases[i].functions[1] },
		};
		char name[LOCK_FIELD_LEN] = "";

		lock_infer__name(types, &evidence, name);
		check_text(&failed, cases[i].functions[0] ?: "no stack", name, cases[i].name);
		free_cache(&cache);
	}
	kbtf__delete(types);
	return failed ? TEST_FAIL : TEST_OK;
}
