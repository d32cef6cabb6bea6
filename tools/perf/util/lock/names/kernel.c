// SPDX-License-Identifier: GPL-2.0
/* What naming finds out about the running kernel before tracing starts. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <bpf/btf.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "util/debug.h"
#include "util/lock/names/code.h"
#include "util/lock/names/exports.h"
#include "util/lock/names/kernel.h"
#include "util/lock/names/kmem.h"
#include "util/lock/names/slab.h"
#include "util/profile/idmap.h"
#include "util/profile/source/ksyms.h"

#define MAX_ANCESTORS	4096

const struct lock_own lock_own[LOCK_NAME_OWN] = {
	{ "mm_struct.mmap_lock",	"mm.mmap_lock" },
	{ "sighand_struct.siglock",	"sighand.siglock" },
};

const struct lock_typed_global lock_typed_globals[] = {
	{ "cgrp_dfl_root",	"cgroup_root",		NULL },
	{ "init_files",		"files_struct",		"files" },
	{ "init_fs",		"fs_struct",		"fs" },
	{ "init_ipc_ns",	"ipc_namespace",	"nsproxy.ipc_ns" },
	{ "init_mm",		"mm_struct",		NULL },
	{ "init_net",		"net",			"nsproxy.net_ns" },
	{ "init_task",		"task_struct",		NULL },
	{ "rcu_state",		"rcu_state",		NULL },
	{ "root_task_group",	"task_group",		"sched_task_group" },
	{ "root_user",		"user_struct",		"real_cred.user" },
	{}
};

struct kbtf_type lock_kernel__global_type(struct lock_kernel *kernel, const char *name)
{
	struct kbtf *types = kernel->types;

	for (const struct lock_typed_global *known = lock_typed_globals; known->name; known++) {
		if (!strcmp(name, known->name))
			return kbtf__struct(types, known->type);
	}
	return (struct kbtf_type){};
}

struct kbtf_type lock_kernel__page_type(struct lock_kernel *kernel)
{
	struct kbtf_type ptdesc = kbtf__struct(kernel->types, "ptdesc");

	return ptdesc.t ? ptdesc : kbtf__struct(kernel->types, "page");
}

static int lock_kernel__explore(struct lock_kernel *kernel)
{
	struct lock_kmem *kmem = kernel->kmem;
	int err = lock_regions__find(&kernel->regions, kmem, kernel->types);
	/* Without the nodes, allow for holes as large as the memory, and for those below 4 GiB. */
	u64 pages = kernel->regions.pages ?:
		    2ULL * sysconf(_SC_PHYS_PAGES) + (4ULL << 30) / sysconf(_SC_PAGESIZE);

	kernel->image = lock_arch__image(lock_kmem__get(kmem, kernel->types, kmem->task,
							"task_struct", "sched_class"));
	kernel->no_slab = lock_slab__calibrate(&kernel->slab, kmem, kernel->types, pages,
					       &kernel->some_cache);
	if (!err && !kernel->no_slab)
		err = lock_caches__scan(&kernel->caches, kmem, kernel->types, kernel->some_cache);

	pr_debug2("Lock names: %zu CPUs and nodes, %zu slab caches, %zu structs\n",
		  kernel->regions.nr, kernel->caches.nr, kernel->types->nr_structs);
	return err;
}

static struct lock_kernel *lock_kernel__new(void)
{
	struct lock_kernel *kernel = zalloc(sizeof(*kernel));
	int err = -ENOMEM;

	if (!kernel)
		goto fail;
	lock_caches__init(&kernel->caches);
	idmap__init(&kernel->answers);
	idmap__init(&kernel->learnt);
	idmap__init(&kernel->takers);
	idmap__init(&kernel->seen);

	kernel->types = kbtf__load(NULL, NULL);
	kernel->first_types = kernel->types;
	if (kernel->types)
		kernel->kmem = lock_kmem__open();
	err = kernel->kmem ? lock_kernel__explore(kernel) : -errno;
	if (kernel->kmem && !err)
		return kernel;
fail:
	pr_err("Cannot look at the kernel's locks to name them: %s.  It needs BTF, CAP_BPF and CAP_PERFMON, and no lockdown=confidentiality.\n",
	       strerror(-err));
	lock_kernel__delete(kernel);
	return NULL;
}

int lock_kernel__open(struct lock_names *names)
{
	if (!names->opts.bpf || names->kernel)
		return 0;

	names->kernel = lock_kernel__new();
	if (!names->kernel)
		return -EINVAL;
	names->filter.rt = kbtf__offset(names->kernel->types, "rw_semaphore", "rwbase.rtmutex") ==
			   LOCK_RT_MUTEX_OFFSET;
	return 0;
}

static bool is_in_doubt(const char *module, void *ksyms)
{
	return ksyms__doubts_module(ksyms, module);
}

static void lock_kernel__drop_types(struct lock_kernel *kernel)
{
	if (kernel->types != kernel->first_types)
		kbtf__delete(kernel->types);
}

int lock_kernel__refresh(struct lock_kernel *kernel, struct ksyms *ksyms)
{
	struct kbtf *types = kbtf__load(is_in_doubt, ksyms);
	int err;

	idmap__purge(&kernel->answers);
	idmap__init(&kernel->answers);
	if (!types)
		return -ENOMEM;
	lock_kernel__drop_types(kernel);
	kernel->types = types;

	lock_regions__exit(&kernel->regions);
	kernel->regions = (struct lock_regions){};
	err = lock_regions__find(&kernel->regions, kernel->kmem, types);
	/* Go on after an error: no cache may keep a type that is gone. */
	for (size_t i = 0; i < kernel->caches.nr; i++)
		err = lock_cache__retype(kernel->caches.all[i], types) ?: err;
	return err;
}

void lock_kernel__forget_instances(struct lock_kernel *kernel)
{
	hashmap__clear(&kernel->takers);
	idmap__purge(&kernel->seen);
	idmap__init(&kernel->takers);
	idmap__init(&kernel->seen);
	kernel->resolving = false;
}

void lock_kernel__delete(struct lock_kernel *kernel)
{
	if (!kernel)
		return;
	hashmap__clear(&kernel->learnt);
	lock_kernel__forget_instances(kernel);
	idmap__purge(&kernel->answers);
	lock_caches__exit(&kernel->caches);
	lock_regions__exit(&kernel->regions);
	lock_kmem__close(kernel->kmem);
	lock_kernel__drop_types(kernel);
	kbtf__delete(kernel->first_types);
	free(kernel);
}

const char *lock_kernel__note(struct lock_kernel *kernel, bool names_shown)
{
	size_t size = sizeof(kernel->note);
	char *note = kernel->note;

	if (*kernel->left_out)
		scnprintf(note, size,
			  "-L left out waits for a lock whose name is not certain: to see them, add -L '%s'",
			  kernel->left_out);
	else if (names_shown && kernel->no_slab)
		scnprintf(note, size, "locks in slab objects have no names: %s", kernel->no_slab);
	else if (names_shown && !lock_regions__have(&kernel->regions, LOCK_AREA_PERCPU))
		scnprintf(note, size,
			  "the run queues were not found, so per-CPU locks have no names: that needs CONFIG_FAIR_GROUP_SCHED or CONFIG_KALLSYMS_ALL");
	else if (names_shown && kernel->unnamed_global)
		scnprintf(note, size,
			  "some global locks have no name, as the kernel's symbols list no variables: give its debug file with --vmlinux");
	else
		return NULL;
	return note;
}

static int add_export(const char *name, u64 addr, void *globals)
{
	return lock_globals__add(globals, name, addr, 1);
}

/* A kernel without modules exports nothing, but all tasks descend from init_task. */
static u64 find_init_task(struct lock_kernel *kernel)
{
	u64 task = kernel->kmem->task;

	for (int i = 0; task && i < MAX_ANCESTORS; i++) {
		u64 parent = lock_kmem__get(kernel->kmem, kernel->types, task, "task_struct",
					    "real_parent");

		if (parent == task)
			return task;
		task = parent;
	}
	return 0;
}

/* A CPU's rcu_data leads up a tree whose root is the first node in rcu_state. */
static u64 find_rcu_state(struct lock_kernel *kernel)
{
	const struct lock_regions *regions = &kernel->regions;
	long first_node = kbtf__offset(kernel->types, "rcu_state", "node");
	u64 data = 0, node, root = 0;

	for (size_t i = 0; !data && i < regions->nr_variables; i++) {
		if (strcmp(regions->variables[i].name, "rcu_data"))
			continue;
		for (size_t j = 0; !data && j < regions->nr; j++) {
			if (regions->all[j].area == LOCK_AREA_PERCPU)
				data = regions->all[j].start + regions->variables[i].offset;
		}
	}

	node = lock_kmem__get(kernel->kmem, kernel->types, data, "rcu_data", "mynode");
	for (int i = 0; node && i < MAX_ANCESTORS; i++) {
		root = node;
		node = lock_kmem__get(kernel->kmem, kernel->types, root, "rcu_node", "parent");
	}
	return root && !node && first_node >= 0 ? root - first_node : 0;
}

/* An export has no size, but the struct in lock_typed_globals[] has. */
static int add_typed(struct lock_kernel *kernel, struct lock_globals *globals)
{
	u64 init_task = find_init_task(kernel);
	int err = 0;

	for (const struct lock_typed_global *known = lock_typed_globals; known->name; known++) {
		u32 size = kbtf__size(kernel->types, known->type);
		const struct lock_global *global = lock_globals__named(globals, known->name);
		u64 addr = 0;

		if (global)
			addr = global->addr;
		else if (!strcmp(known->name, "init_task"))
			addr = init_task;
		else if (!strcmp(known->name, "rcu_state"))
			addr = find_rcu_state(kernel);
		else if (known->path)
			addr = lock_kmem__get(kernel->kmem, kernel->types, init_task, "task_struct",
					      known->path);
		if (err || !size || !addr || addr - kernel->image.start >= kernel->image.size)
			continue;

		pr_debug2("Lock names: %s is at %" PRIx64 ", %u bytes\n", known->name, addr, size);
		err = lock_globals__add(globals, known->name, addr, size);
	}
	return err;
}

int lock_kernel__add_globals(struct lock_kernel *kernel, struct ksyms *ksyms,
			     struct lock_globals *globals)
{
	int err = 0;

	if (!globals->complete) {
		err = lock_exports__for_each(kernel->kmem, kernel->types, add_export, globals) ?:
		      add_typed(kernel, globals);
		if (!err && LOCK_ARCH_READS_CODE)
			err = lock_code__add_globals(kernel->kmem, kernel->types, ksyms, globals);
		lock_globals__sort(globals);
	}
	lock_code__mark_seqlocks(kernel->types, globals);
	return err;
}
