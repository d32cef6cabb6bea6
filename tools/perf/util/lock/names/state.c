// SPDX-License-Identifier: GPL-2.0
/* Naming a lock after the global variable that holds it, for BPF and for perf.data. */
#include <inttypes.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/lock/names/state.h"

const struct lock_globals *lock_names__globals(struct lock_names *names)
{
	struct lock_globals *globals = &names->globals;
	int err;

	if (names->globals_loaded)
		return globals;

	names->globals_loaded = true;
	err = lock_globals__load(globals, names->ksyms, names->opts.bpf);
	if (!err && names->kernel)
		err = lock_kernel__add_globals(names->kernel, names->ksyms, globals);
	if (err)
		pr_warning("Out of memory: some global locks will have no name.\n");
	return globals;
}

const struct lock_global *lock_names__name_global(struct lock_names *names, u64 addr,
						  u32 kinds, struct lock_name *name)
{
	const struct lock_global *global = lock_globals__find(lock_names__globals(names), addr);

	if (!global)
		return NULL;

	scnprintf(name->symbol, sizeof(name->symbol), "%s", global->name);
	scnprintf(name->name, sizeof(name->name), "%s", global->name);
	if (kinds == LOCK_KIND_RT && addr == global->addr + LOCK_RT_MUTEX_OFFSET &&
	    lock_filter__is_called_a_lock(global->name))
		return global;
	if (addr != global->addr + global->lock_offset)
		scnprintf(name->name, sizeof(name->name), "%s+%#" PRIx64, global->name,
			 addr - global->addr);
	return global;
}
