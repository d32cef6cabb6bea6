// SPDX-License-Identifier: GPL-2.0
/* The modules that have come and gone in an interval, from /proc/modules and /sys/module. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <api/fs/fs.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "util/build-id.h"
#include "util/profile/array.h"
#include "util/profile/source/kmodules.h"
#include "util/symbol.h"

/* When a module came or went */
enum kmodule_time {
	KMODULE_NOT,		/* it came earlier, or has not gone */
	KMODULE_IN_CUT,		/* in the interval that was cut last */
	KMODULE_SINCE_CUT,
};

struct kmodule {
	char			name[KMODULE_NAME_LEN];
	u64			start;
	u64			size;		/* with its data, which may lie elsewhere */
	ino_t			inode;		/* in sysfs; each load gets another */
	struct build_id		build;
	enum kmodule_time	came;
	enum kmodule_time	went;
	bool			listed;
};

#define kmodules__for_each(modules, m) \
	for (struct kmodule *m = (modules)->all; m && m < (modules)->all + (modules)->nr; m++)

static int kmodules__add(void *arg, const char *name, u64 start, u64 size)
{
	struct kmodule module = {
		.start = start, .size = size, .came = KMODULE_SINCE_CUT, .listed = true,
	};
	struct kmodules *modules = arg;
	struct kmodule *slot;
	char path[PATH_MAX];
	struct stat st;

	scnprintf(module.name, sizeof(module.name), "%.*s", (int)strlen(name) - 2, name + 1);
	scnprintf(path, sizeof(path), "/sys/module/%s", module.name);
	/* It is still being loaded, or all but gone. */
	if (stat(path, &st))
		return 0;

	kmodules__for_each(modules, known) {
		if (!known->went && known->inode == st.st_ino) {
			known->listed = true;
			return 0;
		}
	}

	module.inode = st.st_ino;
	scnprintf(path, sizeof(path), "/sys/module/%s/notes/.note.gnu.build-id", module.name);
	if (sysfs__read_build_id(path, &module.build))
		module.build.size = 0;

	slot = profile_array__add(modules->all, modules->nr);
	if (!slot)
		return -ENOMEM;
	*slot = module;
	modules->changed = true;
	return 0;
}

static void kmodules__scan(struct kmodules *modules)
{
	kmodules__for_each(modules, module)
		module->listed = false;
	/* A kernel without modules has no such file. */
	modules->failed |= modules__parse("/proc/modules", modules, kmodules__add) == -ENOMEM;

	kmodules__for_each(modules, module) {
		if (!module->listed && !module->went) {
			module->went = KMODULE_SINCE_CUT;
			modules->changed = true;
		}
	}
}

void kmodules__init(struct kmodules *modules)
{
	kmodules__scan(modules);
	kmodules__for_each(modules, module)
		module->came = KMODULE_NOT;
	modules->changed = false;
}

void kmodules__exit(struct kmodules *modules)
{
	zfree(&modules->all);
}

void kmodules__poll(struct kmodules *modules)
{
	int before = modules->uevents;

	if (sysfs__read_int("kernel/uevent_seqnum", &modules->uevents) ||
	    modules->uevents != before)
		kmodules__scan(modules);
}

bool kmodules__cut(struct kmodules *modules)
{
	/* Names that were in doubt for one interval are good in the next. */
	bool changed = *modules->unloaded;
	size_t kept = 0;

	kmodules__scan(modules);
	changed |= modules->changed;
	modules->changed = false;
	modules->unloaded[0] = '\0';

	kmodules__for_each(modules, module) {
		if (module->went == KMODULE_IN_CUT)
			continue;
		module->came = module->came == KMODULE_SINCE_CUT ? KMODULE_IN_CUT : KMODULE_NOT;
		module->went = module->went ? KMODULE_IN_CUT : KMODULE_NOT;
		modules->all[kept++] = *module;
		if (module->went)
			memcpy(modules->unloaded, module->name, sizeof(modules->unloaded));
	}
	modules->nr = kept;
	return changed;
}

/* The module @name, if it is there now and may not have been at the interval's start. */
static const struct kmodule *kmodules__newcomer(const struct kmodules *modules, const char *name)
{
	size_t len;

	name += *name == '[';
	len = strcspn(name, "]");
	kmodules__for_each(modules, module) {
		if (module->came && !module->went && !strncmp(module->name, name, len) &&
		    !module->name[len])
			return module;
	}
	return NULL;
}

bool kmodules__is_successor(const struct kmodules *modules, const char *name)
{
	return *modules->unloaded && kmodules__newcomer(modules, name);
}

static bool kmodule__same_code(const struct kmodule *a, const struct kmodule *b)
{
	return a->start == b->start && a->build.size && a->build.size == b->build.size &&
	       !memcmp(a->build.data, b->build.data, a->build.size);
}

bool kmodules__was_other_code(const struct kmodules *modules, const char *name, u64 start,
			      u64 addr)
{
	const struct kmodule *newcomer;

	if (!*modules->unloaded)
		return false;

	newcomer = kmodules__newcomer(modules, name);
	kmodules__for_each(modules, gone) {
		if (!gone->went || addr - gone->start >= gone->size)
			continue;
		/* The last function of a module that has stayed seems to reach into the gap. */
		if (newcomer ? !kmodule__same_code(newcomer, gone) : start < gone->start)
			return true;
	}
	return false;
}
