// SPDX-License-Identifier: GPL-2.0
/* What reads a kernel's memory, run on a made-up one; and the table that BPF searches. */
#include <stdlib.h>
#include <unistd.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include "util/lock/names/arch.h"
#include "util/lock/names/exports.h"
#include "util/lock/names/kmem.h"
#include "util/lock/names/slab.h"
#include "util/profile/idmap.h"
#include "util/lock/names/rules.h"
#include "lock-names.h"

#define LOCK_SLAB_LOAD(kmem, addr)	lock_kmem__u64(kmem, addr)
#include "util/bpf_skel/lock/names/slab.h"

#define DIRECT_MAP	0xffff9a3c40000000ULL
#define VMEMMAP		0xffffd51180000000ULL
#define IMAGE		0xffffffff82000000ULL
#define X86_LOCAL_APIC	0xffffffffff5fc000ULL
#define PAGES		(4U << 20)
#define SLAB_PAGES	8

/* Memory is zero, but for a few pieces. */
struct memory {
	struct lock_kmem	kmem;
	size_t			nr;
	struct {
		u64		addr;
		size_t		size;
		char		bytes[16];
	} pieces[64];
};

static void poke(struct memory *memory, u64 addr, const void *bytes, size_t size)
{
	if (memory->nr == ARRAY_SIZE(memory->pieces))
		abort();
	memory->pieces[memory->nr].addr = addr;
	memory->pieces[memory->nr].size = size;
	memcpy(memory->pieces[memory->nr++].bytes, bytes, size);
}

static void poke64(struct memory *memory, u64 addr, u64 value)
{
	poke(memory, addr, &value, sizeof(value));
}

static void poke32(struct memory *memory, u64 addr, u32 value)
{
	poke(memory, addr, &value, sizeof(value));
}

static bool memory__read(struct lock_kmem *kmem, u64 addr, void *buf, size_t size)
{
	struct memory *memory = container_of(kmem, struct memory, kmem);

	memset(buf, 0, size);
	for (size_t i = 0; i < memory->nr; i++) {
		for (size_t j = 0; j < memory->pieces[i].size; j++) {
			if (memory->pieces[i].addr + j - addr < size)
				((char *)buf)[memory->pieces[i].addr + j - addr] =
					memory->pieces[i].bytes[j];
		}
	}
	return true;
}

static u64 memory__symbol(struct lock_kmem *kmem __maybe_unused, const char *name)
{
	if (!strcmp(name, "__start___ksymtab"))
		return IMAGE;
	return strcmp(name, "__stop___ksymtab") ? 0 : IMAGE + 24;
}

struct slab_case {
	bool	mask;		/* tail pages hold a mask, not their head's address */
	u32	pad;		/* a red zone */
	u32	lie;		/* the objects are this far from where they should be */
};

/* A slab at @pfn, in the layout of sample-types.c.  Returns its first object. */
static u64 add_slab(struct memory *memory, const struct slab_case *c, u64 pfn, const char *name,
		    u32 size)
{
	u64 head = VMEMMAP + pfn * 64, cache = DIRECT_MAP + 0x100000 + pfn;

	poke32(memory, cache + 8, size);
	poke32(memory, cache + 12, c->pad);
	poke64(memory, cache + 16, cache + 32);
	poke(memory, cache + 32, name, strlen(name));

	poke64(memory, head + 8, cache);
	poke32(memory, head + 40, 10 << 16);
	poke32(memory, head + 48, 0xf5000000);
	for (u64 i = 1; i < SLAB_PAGES; i++)
		poke64(memory, head + i * 64 + 8, (c->mask ? -(SLAB_PAGES * 64ULL) : head) | 1);
	return DIRECT_MAP + pfn * sysconf(_SC_PAGESIZE) + c->pad + c->lie;
}

static void check_reach(int *failed, const struct lock_slab_layout *layout)
{
	const struct lock_image image = lock_arch__image(IMAGE);
	const struct lock_name_config config = {
		.slab = *layout, .image_start = image.start, .image_size = image.memory,
	};
	const u64 ram = (u64)PAGES * sysconf(_SC_PAGESIZE);

	CHECK(failed, lock_name__is_memory(&config, DIRECT_MAP));
	CHECK(failed, lock_name__is_memory(&config, DIRECT_MAP + ram - 1));
	CHECK(failed, lock_name__is_memory(&config, IMAGE) == image.exact);
	CHECK(failed, !lock_name__is_memory(&config, 0));
	CHECK(failed, !lock_name__is_memory(&config, DIRECT_MAP + 2 * ram));
	CHECK(failed, !lock_name__is_memory(&config, X86_LOCAL_APIC));
}

static void check_slab(int *failed, struct kbtf *types, const struct slab_case *c)
{
	struct memory memory = { .kmem.read = memory__read };
	u64 tasks = add_slab(&memory, c, 3000000, "task_struct", 3008);
	u64 sighands = add_slab(&memory, c, 80000, "sighand_cache", 2112);
	struct lock_slab_layout layout;
	const char *problem;
	u64 some, loc;
	__u64 cache;

	memory.kmem.task = tasks + 5 * 3008ULL;
	poke64(&memory, memory.kmem.task + 16, sighands + 3 * 2112ULL);

	problem = lock_slab__calibrate_at(&layout, &memory.kmem, types, PAGES,
					  VMEMMAP + 2500000 * 64ULL, &some);
	CHECK(failed, !problem == !c->lie);
	if (problem) {
		CHECK(failed, !layout.span);
		return;
	}

	loc = lock_slab__loc(&layout, &memory.kmem, tasks, &cache);
	CHECK(failed, loc && !(loc & LOCK_OFFSET_ANY));
	for (u64 i = 0; i < 10; i++)
		CHECK(failed, lock_slab__loc(&layout, &memory.kmem, tasks + i * 3008 + 2000,
					     &cache) == loc + 2000);
	CHECK(failed, lock_slab__loc(&layout, &memory.kmem, sighands, &cache) != loc);
	CHECK(failed, !lock_slab__loc(&layout, &memory.kmem, tasks - 4096, &cache));
	CHECK(failed, !lock_slab__loc(&layout, &memory.kmem, IMAGE, &cache));

	check_reach(failed, &layout);

	/* A page of KFENCE's gives the cache, but no offset. */
	poke32(&memory, VMEMMAP + 3000000 * 64ULL + 40, 1 << 16);
	CHECK(failed, lock_slab__loc(&layout, &memory.kmem, tasks, &cache) ==
		      lock_loc__any(loc));
}

int test__lock_slab(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct slab_case cases[] = {
		{}, { .mask = true }, { .pad = 64 }, { .lie = 8 },
	};
	struct kbtf *types = sample_types__new(false);
	int failed = 0;

	TEST_ASSERT_VAL("BTF", types);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		check_slab(&failed, types, &cases[i]);
	kbtf__delete(types);
	return failed ? TEST_FAIL : TEST_OK;
}

int test__lock_exports(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct memory memory = { .kmem = { .read = memory__read, .symbol = memory__symbol } };
	struct kbtf *types = sample_types__new(false);
	int failed = 0;

	TEST_ASSERT_VAL("BTF", types);
	poke32(&memory, IMAGE, 0x5000);
	poke32(&memory, IMAGE + 4, 0x100 - 4);
	poke(&memory, IMAGE + 0x100, "rename_lock", 11);
	poke32(&memory, IMAGE + 12, -0x3000 - 12);
	/* This name crosses the end of a page. */
	poke32(&memory, IMAGE + 16, 0xffc - 16);
	poke(&memory, IMAGE + 0xffc, "node_data", 9);

	CHECK(&failed, lock_exports__address(&memory.kmem, types, "rename_lock") == IMAGE + 0x5000);
	CHECK(&failed, lock_exports__address(&memory.kmem, types, "node_data") == IMAGE - 0x3000);
	CHECK(&failed, !lock_exports__address(&memory.kmem, types, "tasklist_lock"));
	kbtf__delete(types);
	return failed ? TEST_FAIL : TEST_OK;
}

/* As BPF searches. */
static const struct lock_name_rule *find_rule(const struct lock_name_rule *table, u32 nr, u64 loc)
{
	for (u32 probe = 0; probe < LOCK_RULE_PROBES; probe++) {
		const struct lock_name_rule *rule = &table[lock_rule__slot(loc, probe, nr - 1)];

		if (!rule->loc || rule->loc == loc)
			return rule->loc ? rule : NULL;
	}
	return NULL;
}

int test__lock_rule_table(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	const u32 caches = 300, offsets = 16;
	struct lock_name_rule *table = NULL;
	struct hashmap rules;
	int failed = 0, nr;

	/* The last offset of each cache stands for all, and every other cache is selected. */
	idmap__init(&rules);
	for (u64 i = 0; i < caches * offsets; i++) {
		u64 cache = lock_loc__of_cache(DIRECT_MAP + i / offsets * 256, IMAGE, 64);
		bool any = i % offsets == offsets - 1;
		struct lock_rule_entry *known;

		known = lock_rules__get(&rules, cache | (any ? LOCK_OFFSET_ANY : i % offsets * 8));
		if (known && any)
			known->rule.selected = i / offsets % 2;
	}

	nr = lock_rules__table(&rules, &table);
	CHECK(&failed, nr > 0);
	for (u64 i = 0; nr > 0 && i < caches * offsets; i++) {
		u64 cache = lock_loc__of_cache(DIRECT_MAP + i / offsets * 256, IMAGE, 64);
		const struct lock_name_rule *rule = find_rule(table, nr, cache + i % offsets * 8);

		if (i % offsets == offsets - 1)
			CHECK(&failed, !rule);
		else
			CHECK(&failed, rule && rule->selected == i / offsets % 2);
	}

	free(table);
	idmap__purge(&rules);
	return failed ? TEST_FAIL : TEST_OK;
}
