// SPDX-License-Identifier: GPL-2.0
/* The kernel's global variables, from kallsyms, a debug file or the table of exports. */
#include <elf.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include "util/build-id.h"
#include "util/dso.h"
#include "util/env.h"
#include "util/lock/names/globals.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/profile/array.h"
#include "util/profile/source/ksyms.h"
#include "util/symbol.h"

int lock_globals__add(struct lock_globals *globals, const char *name, u64 addr, u64 size)
{
	char *copy = strdup(name);
	struct lock_global *global = copy ? profile_array__add(globals->all, globals->nr) : NULL;

	if (!global) {
		free(copy);
		return -ENOMEM;
	}
	*global = (struct lock_global){ .addr = addr, .size = size, .name = copy };
	return 0;
}

void lock_globals__exit(struct lock_globals *globals)
{
	while (globals->nr)
		free(globals->all[--globals->nr].name);
	zfree(&globals->all);
	globals->complete = false;
}

/* Section bounds have no size, so perf extends them over whatever follows. */
static bool is_section_bound(const char *name)
{
	static const char * const prefixes[] = {
		"__start_", "__stop_", "__end_", "__bss_", "__init_", "__per_cpu_start",
		"__per_cpu_end", "__per_cpu_load", "__brk_",
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (strstarts(name, prefixes[i]))
			return true;
	}
	return !strcmp(name, "_sdata") || !strcmp(name, "_edata") || !strcmp(name, "_end");
}

struct loader {
	struct lock_globals	*globals;
	struct ksyms		*ksyms;
	/* Some kernels' kallsyms calls all that is in .data a function. */
	u64			data_start;
	u64			data_end;
};

static int add_map(struct map *map, void *arg)
{
	struct loader *loader = arg;
	struct lock_globals *globals = loader->globals;
	struct rb_node *node;
	struct symbol *sym;

	if (ksyms__doubts_module(loader->ksyms, dso__short_name(map__dso(map))))
		return 0;

	dso__for_each_symbol(map__dso(map), sym, node) {
		struct rb_node *next = node;
		u64 addr = map__unmap_ip(map, sym->start), end = sym->end;
		bool in_data = addr >= loader->data_start && addr < loader->data_end;

		if ((symbol__type(sym) == STT_FUNC && !in_data) || is_section_bound(sym->name))
			continue;
		/* Of several names for one address in kallsyms, only the last has a size. */
		while (end == sym->start && (next = rb_next(next)) &&
		       rb_entry(next, struct symbol, rb_node)->start == sym->start)
			end = rb_entry(next, struct symbol, rb_node)->end;

		if (lock_globals__add(globals, sym->name, addr, end - sym->start ?: 1))
			return -ENOMEM;
		globals->complete |= !strcmp(sym->name, LOCK_SOME_VARIABLE);
	}
	return 0;
}

static int add_machine(struct lock_globals *globals, struct ksyms *ksyms, struct machine *machine,
		       u64 data_start, u64 data_end)
{
	struct loader loader = { globals, ksyms, data_start, data_start ? data_end : 0 };
	int err = maps__for_each_map(machine__kernel_maps(machine), add_map, &loader);

	/*
	 * perf ends a symbol at the next one, so with most variables missing the sizes are
	 * wrong.
	 */
	for (size_t i = 0; !globals->complete && i < globals->nr; i++)
		globals->all[i].size = 1;
	return err;
}

/* Creating a second struct machine takes a tenth of a second, so first look for a debug file. */
static bool may_have_debug_file(void)
{
	char hex[SBUILD_ID_SIZE] = "", path[PATH_MAX];
	struct build_id id = {};

	for (int i = 0; i < vmlinux_path__nr_entries; i++) {
		if (!access(vmlinux_path[i], R_OK))
			return true;
	}

	if (sysfs__read_build_id("/sys/kernel/notes", &id))
		return false;
	for (size_t i = 0; i < id.size && i < BUILD_ID_SIZE; i++)
		scnprintf(hex + 2 * i, 3, "%02x", id.data[i]);
	if (!build_id_cache__linkname(hex, path, sizeof(path) - sizeof("/elf")))
		return false;
	strcat(path, "/elf");
	return !access(path, R_OK);
}

static int add_debug_file(struct lock_globals *globals, struct ksyms *ksyms)
{
	struct perf_env env = {};
	struct machine *machine;
	struct map *map;
	int err = 0;

	perf_env__init(&env);
	machine = machine__new_host(&env);
	map = machine ? machine__kernel_map(machine) : NULL;
	if (map && dso__load_vmlinux_path(map__dso(map), map) > 0) {
		lock_globals__exit(globals);
		err = add_machine(globals, ksyms, machine, 0, 0);
	}
	machine__delete(machine);
	perf_env__exit(&env);
	return err;
}

int lock_globals__load(struct lock_globals *globals, struct ksyms *ksyms, bool on_host)
{
	struct machine *machine = ksyms__machine(ksyms);
	int err;

	if (!machine)
		return 0;

	err = add_machine(globals, ksyms, machine, ksyms__address(ksyms, "_sdata"),
			  ksyms__address(ksyms, "_edata"));
	if (!err && on_host && !globals->complete && may_have_debug_file())
		err = add_debug_file(globals, ksyms);
	lock_globals__sort(globals);
	return err;
}

/* Of several names for one address, the last is used: that with the fewest underscores. */
static int by_address(const void *a, const void *b)
{
	const struct lock_global *x = a, *y = b;

	if (x->addr != y->addr)
		return x->addr < y->addr ? -1 : 1;
	return (int)strspn(y->name, "_") - (int)strspn(x->name, "_") ?: strcmp(y->name, x->name) ?:
	       (x->size > y->size) - (x->size < y->size);
}

void lock_globals__sort(struct lock_globals *globals)
{
	if (globals->nr)
		qsort(globals->all, globals->nr, sizeof(*globals->all), by_address);
}

struct lock_global *lock_globals__named(const struct lock_globals *globals, const char *name)
{
	for (size_t i = 0; i < globals->nr; i++) {
		if (!strcmp(globals->all[i].name, name))
			return &globals->all[i];
	}
	return NULL;
}

const struct lock_global *lock_globals__find(const struct lock_globals *globals, u64 addr)
{
	size_t low = 0, high = globals->nr;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (globals->all[middle].addr <= addr)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low || addr - globals->all[low - 1].addr >= globals->all[low - 1].size)
		return NULL;
	return &globals->all[low - 1];
}
