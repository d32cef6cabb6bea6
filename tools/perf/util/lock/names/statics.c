// SPDX-License-Identifier: GPL-2.0
/* The names of locks in the running kernel's image and modules: by symbol, or else by caller. */
#include <stdio.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/lock/names/callers.h"
#include "util/lock/names/kernel.h"
#include "util/lock/names/members.h"
#include "util/lock/names/statics.h"

/* A location has only the low bits of an address. */
u64 lock_statics__address(const struct lock_kernel *kernel, u64 loc)
{
	return kernel->image.start + ((loc - kernel->image.start) & LOCK_LOC_ANY);
}

/* Does this kernel have the struct and the member that @caller names? */
static bool is_in_btf(struct lock_kernel *kernel, const struct lock_caller *caller)
{
	const char *dot = strchr(caller->lock, '.');
	char type[LOCK_FIELD_LEN];

	if (!dot)
		return true;
	scnprintf(type, sizeof(type), "%.*s", (int)(dot - caller->lock), caller->lock);
	return kbtf__offset(kernel->types, type, dot + 1) >= 0;
}

static const struct lock_caller *find_caller(struct lock_kernel *kernel, const char *function,
					     u32 kinds, enum lock_caller_where where)
{
	lock_callers__for_each(caller) {
		if (lock_caller__matches(caller, function, kinds, where) &&
		    is_in_btf(kernel, caller))
			return caller;
	}
	return NULL;
}

const struct lock_caller *lock_statics__heap_caller(struct lock_kernel *kernel,
						    const char *function, u32 kinds)
{
	return find_caller(kernel, function, kinds, LOCK_CALLER_HEAP);
}

void lock_statics__learn(struct lock_names *names, const struct lock_name_query *lock,
			 const char *function)
{
	struct lock_kernel *kernel = names->kernel;
	u64 addr = lock_statics__address(kernel, lock->ident.loc);
	const struct lock_caller *caller;
	struct hashmap_entry *entry;
	size_t bucket;

	if (!function || lock_names__globals(names)->complete)
		return;
	caller = find_caller(kernel, function, lock_kinds(lock->flags), LOCK_CALLER_GLOBAL);
	if (!caller || lock_globals__find(&names->globals, addr) ||
	    lock_globals__named(&names->globals, caller->lock))
		return;

	/* If callers give an address two names, or a variable two addresses, use neither. */
	hashmap__for_each_entry((&kernel->learnt), entry, bucket) {
		bool same_addr = (u64)entry->key == addr, same_name = entry->pvalue == caller;

		if (same_addr && same_name)
			return;
		if (same_addr || (same_name && !strchr(caller->lock, '.'))) {
			entry->pvalue = NULL;
			hashmap__add(&kernel->learnt, addr, NULL);
			return;
		}
	}
	hashmap__add(&kernel->learnt, addr, caller);
}

static bool is_learnt(struct lock_kernel *kernel, const struct lock_caller *caller)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry((&kernel->learnt), entry, bucket) {
		if (entry->pvalue == caller)
			return true;
	}
	return false;
}

bool lock_statics__filter_pending(struct lock_names *names)
{
	for (size_t i = 0; !names->globals.complete && i < names->filter.nr_words; i++) {
		lock_callers__for_each(caller) {
			if ((caller->where & LOCK_CALLER_GLOBAL) &&
			    !strcmp(caller->lock, names->filter.words[i].name) &&
			    !is_learnt(names->kernel, caller))
				return true;
		}
	}
	return false;
}

/* The struct of a lock of @kinds, in which to look for inner locks such as wait_lock. */
static struct kbtf_type type_of_lock(struct lock_kernel *kernel, u32 kinds)
{
	const char *name = kinds & LOCK_KIND_PERCPU ? "percpu_rw_semaphore" :
			   kinds & LOCK_KIND_MUTEX ? "mutex" :
			   kinds & LOCK_KIND_RWLOCK ? "rwbase_rt" : "spinlock";
	struct kbtf_type type = kbtf__struct(kernel->types, name);

	return type.t ? type : kbtf__struct(kernel->types, "qrwlock");
}

static bool name_learnt(struct lock_kernel *kernel, u64 addr, u32 kinds, struct lock_name *name)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry((&kernel->learnt), entry, bucket) {
		const struct lock_caller *caller = entry->pvalue;
		u64 offset = addr - entry->key;
		struct lock_field field;

		if (!caller || offset > UINT16_MAX)
			continue;
		if (offset && !lock_members__at(kernel->types, type_of_lock(kernel, caller->kinds),
						offset, kinds, NULL, &field))
			continue;

		if (!strchr(caller->lock, '.'))
			scnprintf(name->symbol, sizeof(name->symbol), "%s", caller->lock);
		scnprintf(name->name, sizeof(name->name), offset ? "%s+%#x" : "%s", caller->lock,
			 (u32)offset);
		return true;
	}
	return false;
}

static int copy_name(const struct lock_field *field, void *name)
{
	scnprintf(name, LOCK_NAME_LEN, "%s", field->name);
	return 1;
}

void lock_statics__name(struct lock_names *names, const struct lock_name_query *lock,
			const char *function, struct lock_name *name)
{
	struct lock_kernel *kernel = names->kernel;
	u64 addr = lock_statics__address(kernel, lock->ident.loc);
	u32 kinds = lock_kinds(lock->flags);
	const struct lock_global *global = lock_names__name_global(names, addr, kinds, name);
	const struct lock_caller *caller = NULL;

	if (global) {
		struct lock_search search = {
			.start		= addr - global->addr,
			.end		= addr - global->addr + 1,
			.kinds		= kinds,
			.variable	= global->name,
			.whole_path	= true,
			.fn		= copy_name,
			.arg		= name->name,
		};

		lock_members__search(kernel->types, lock_kernel__global_type(kernel, global->name),
				     &search);
		name->inferred = global->inferred;
		return;
	}
	name->inferred = name_learnt(kernel, addr, kinds, name);
	if (name->inferred)
		return;

	if (function && !kernel->image.exact)
		caller = lock_statics__heap_caller(kernel, function, kinds);
	if (caller)
		scnprintf(name->name, sizeof(name->name), "%s", caller->lock);
	name->inferred = caller;
}
