// SPDX-License-Identifier: GPL-2.0
/*
 * Put the lines of cases.bpf.c through infer.c, and print for each the result, the
 * evidence, the name, the function that took the lock and the one that allocated it.
 *
 * Each is tried again in every larger cache, as if it had been allocated with private
 * data behind it.  Its true type is then no candidate, which is when inference can err.
 */
#include <stdio.h>
#include <bpf/btf.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/lock/names/caches.h"
#include "util/lock/names/infer.h"

#define CACHE_LINE	64

static const u32 classes[] = { 0, 8, 16, 32, 64, 96, 128, 192, 256, 512, 1024, 2048, 4096, 8192 };

static const char * const clues[] = {
	[LOCK_CLUE_NONE]	= "none",
	[LOCK_CLUE_LISTED]	= "listed",
	[LOCK_CLUE_ARGUMENT]	= "argument",
	[LOCK_CLUE_OUTER]	= "outer",
	[LOCK_CLUE_PREFIX]	= "prefix",
};

int verbose;

int eprintf(int level __maybe_unused, int var __maybe_unused, const char *fmt __maybe_unused, ...)
{
	return 0;
}

/* These put more behind the struct, which BTF does not tell.  Model-labelled, from the source. */
static const struct {
	const char *site, *type;
} tails[] = {
	{ "alloc_netdev_mqs",	"net_device" },
	{ "cgroup_mkdir",	"cgroup" },
};

/* Can a @type be what @site has asked @size bytes for? */
static bool fills(struct kbtf_type type, const char *site, u32 size)
{
	bool has_tail = lock_members__is_flexible(type);

	for (size_t i = 0; i < ARRAY_SIZE(tails); i++)
		has_tail |= !strcmp(site, tails[i].site) &&
			    !strcmp(kbtf_type__name(type), tails[i].type);
	return type.t->size == size || roundup(type.t->size, CACHE_LINE) == size ||
	       (has_tail && type.t->size < size);
}

static bool is_true(struct kbtf *types, const struct lock_evidence *evidence,
		    const char *site, u32 size, const char *name)
{
	for (size_t i = 0; i < types->nr_structs; i++) {
		struct kbtf_type type = types->structs[i];
		struct lock_field field;

		if (fills(type, site, size) &&
		    lock_members__at(types, type, evidence->offset, evidence->kinds, NULL,
				     &field) &&
		    !strcmp(field.name, name))
			return true;
	}
	return false;
}

int main(void)
{
	struct kbtf *types = kbtf__load(NULL, NULL);
	char site[256], f[LOCK_NAME_FRAMES][256];
	struct lock_cache cache = { .users = 1 };
	struct lock_evidence evidence = {
		.cache		= &cache,
		.functions	= { f[0], f[1], f[2], f[3] },
	};
	u32 class, size;

	while (types && scanf("%u %u %u %u %255s %255s %255s %255s %255s", &class, &size,
			      &evidence.offset, &evidence.kinds, site,
			      f[0], f[1], f[2], f[3]) == 9) {
		for (size_t i = 1; i < ARRAY_SIZE(classes); i++) {
			char name[LOCK_FIELD_LEN] = "-";
			const char *result = "unnamed";
			enum lock_clue clue;

			if (classes[i] < class)
				continue;
			cache.min_size = classes[i - 1] + 1;
			cache.object_size = classes[i];
			clue = lock_infer__name(types, &evidence, name);
			if (clue)
				result = is_true(types, &evidence, site, size, name) ? "right" :
											"wrong";
			printf("%s %s %s %s %s %s %u+%u in %u\n",
			       classes[i] == class ? "seen" : "padded", result, clues[clue], name,
			       f[0], site, size, evidence.offset, classes[i]);
		}
	}
	return !types || !feof(stdin);
}
