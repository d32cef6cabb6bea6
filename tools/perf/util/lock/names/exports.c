// SPDX-License-Identifier: GPL-2.0
/* The kernel's table of exported symbols, which has variables even where kallsyms has none. */
#include <string.h>
#include <linux/kernel.h>
#include "util/lock/names/exports.h"
#include "util/lock/names/kmem.h"
#include "util/lock/names/types.h"

/* An entry holds addresses or, on most architectures, offsets from itself. */
static u64 entry_address(struct lock_kmem *kmem, u64 member, bool relative)
{
	return relative ? member + (s32)lock_kmem__u32(kmem, member) : lock_kmem__u64(kmem, member);
}

int lock_exports__for_each(struct lock_kmem *kmem, struct kbtf *types,
			   int (*fn)(const char *name, u64 addr, void *arg), void *arg)
{
	static const char * const tables[][2] = {
		{ "__start___ksymtab",		"__stop___ksymtab" },
		{ "__start___ksymtab_gpl",	"__stop___ksymtab_gpl" },
	};
	bool relative = kbtf__offset(types, "kernel_symbol", "value_offset") >= 0;
	long value = kbtf__offset(types, "kernel_symbol", "value_offset|value");
	long name = kbtf__offset(types, "kernel_symbol", "name_offset|name");
	u32 size = kbtf__size(types, "kernel_symbol");
	int ret = 0;

	for (size_t i = 0; value >= 0 && name >= 0 && !ret && i < ARRAY_SIZE(tables); i++) {
		u64 entry = kmem->symbol(kmem, tables[i][0]);
		u64 end = entry ? kmem->symbol(kmem, tables[i][1]) : 0;

		for (; !ret && entry < end; entry += size) {
			char text[128];

			if (lock_kmem__string(kmem, entry_address(kmem, entry + name, relative),
					      text, sizeof(text)))
				ret = fn(text, entry_address(kmem, entry + value, relative), arg);
		}
	}
	return ret;
}

struct search {
	const char	*name;
	u64		addr;
};

static int match(const char *name, u64 addr, void *arg)
{
	struct search *search = arg;

	if (strcmp(name, search->name))
		return 0;
	search->addr = addr;
	return 1;
}

u64 lock_exports__address(struct lock_kmem *kmem, struct kbtf *types, const char *name)
{
	struct search search = { .name = name };

	lock_exports__for_each(kmem, types, match, &search);
	return search.addr;
}
