// SPDX-License-Identifier: GPL-2.0
/* The BTF of the kernel and its modules, searched as one. */
#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <bpf/btf.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "util/debug.h"
#include "util/lock/names/types.h"
#include "util/profile/array.h"
#include "util/profile/idmap.h"

#define BTF_DIR		"/sys/kernel/btf"

static size_t name_hash(long key, void *ctx __maybe_unused)
{
	return str_hash((const char *)key);
}

static bool name_equal(long a, long b, void *ctx __maybe_unused)
{
	return !strcmp((const char *)a, (const char *)b);
}

static u32 first_id(const struct btf *btf)
{
	const struct btf *base = btf__base_btf(btf);

	return base ? btf__type_cnt(base) : 1;
}

static int kbtf__index(struct kbtf *types, const struct btf *btf)
{
	for (u32 id = first_id(btf), end = btf__type_cnt(btf); id < end; id++) {
		struct kbtf_type type = { btf, btf__type_by_id(btf, id) };
		struct kbtf_type *slot;
		const char *name;

		if (!btf_is_struct(type.t) || !type.t->name_off)
			continue;
		slot = profile_array__add(types->structs, types->nr_structs);
		if (!slot)
			return -1;
		*slot = type;
		name = kbtf_type__name(type);
		if (hashmap__append(&types->struct_index, name, types->nr_structs - 1))
			return -1;
	}
	return 0;
}

struct kbtf *kbtf__new(struct kbtf_object *btfs, size_t nr)
{
	struct kbtf *types = zalloc(sizeof(*types));

	if (!types) {
		while (nr--)
			btf__free(btfs[nr].btf);
		free(btfs);
		return NULL;
	}

	types->btfs = btfs;
	types->nr_btfs = nr;
	hashmap__init(&types->struct_index, name_hash, name_equal, NULL);
	hashmap__init(&types->func_index, name_hash, name_equal, NULL);
	idmap__init(&types->holds_lock);

	for (size_t i = 0; i < nr; i++) {
		if (kbtf__index(types, btfs[i].btf)) {
			kbtf__delete(types);
			return NULL;
		}
	}
	return types;
}

struct kbtf *kbtf__load(bool (*skip)(const char *module, void *arg), void *arg)
{
	struct btf *kernel = btf__load_vmlinux_btf();
	struct kbtf_object *btfs = NULL, *slot;
	struct dirent *entry;
	size_t nr = 0;
	DIR *dir;

	slot = kernel ? profile_array__add(btfs, nr) : NULL;
	if (!slot) {
		btf__free(kernel);
		return NULL;
	}
	slot->btf = kernel;

	dir = opendir(BTF_DIR);
	while (dir && (entry = readdir(dir))) {
		char path[PATH_MAX];
		struct btf *module;

		if (entry->d_name[0] == '.' || !strcmp(entry->d_name, "vmlinux") ||
		    (skip && skip(entry->d_name, arg)))
			continue;
		scnprintf(path, sizeof(path), BTF_DIR "/%s", entry->d_name);
		module = btf__parse_raw_split(path, kernel);
		slot = module ? profile_array__add(btfs, nr) : NULL;
		if (slot) {
			slot->btf = module;
			scnprintf(slot->module, sizeof(slot->module), "%s", entry->d_name);
		} else {
			pr_debug2("Cannot read %s\n", path);
			btf__free(module);
		}
	}
	if (dir)
		closedir(dir);
	return kbtf__new(btfs, nr);
}

void kbtf__delete(struct kbtf *types)
{
	if (!types)
		return;
	hashmap__clear(&types->struct_index);
	hashmap__clear(&types->func_index);
	hashmap__clear(&types->holds_lock);
	while (types->nr_btfs--)
		btf__free(types->btfs[types->nr_btfs].btf);
	free(types->btfs);
	free(types->structs);
	free(types);
}

struct kbtf_type kbtf_type__of(const struct btf *btf, u32 id)
{
	const struct btf_type *t = btf__type_by_id(btf, id);

	while (t && (btf_is_mod(t) || btf_is_typedef(t)))
		t = btf__type_by_id(btf, t->type);
	return (struct kbtf_type){ btf, t };
}

const char *kbtf_type__name(struct kbtf_type type)
{
	return btf__name_by_offset(type.btf, type.t->name_off) ?: "";
}

size_t kbtf__structs(struct kbtf *types, const char *name, struct kbtf_type *found,
		     size_t max)
{
	struct hashmap *index = &types->struct_index;
	struct hashmap_entry *entry;
	size_t nr = 0;

	hashmap__for_each_key_entry(index, entry, (long)name) {
		if (nr < max)
			found[nr++] = types->structs[entry->value];
	}
	return nr;
}

/* The first struct called @name that has @size bytes, or any size if that is 0. */
static struct kbtf_type kbtf__first(struct kbtf *types, const char *name, u32 size)
{
	struct hashmap *index = &types->struct_index;
	size_t first = types->nr_structs;
	struct hashmap_entry *entry;

	hashmap__for_each_key_entry(index, entry, (long)name) {
		if (!size || types->structs[entry->value].t->size == size)
			first = min(first, (size_t)entry->value);
	}
	return first < types->nr_structs ? types->structs[first] : (struct kbtf_type){};
}

struct kbtf_type kbtf__struct(struct kbtf *types, const char *name)
{
	return kbtf__first(types, name, 0);
}

struct kbtf_type kbtf__canonical(struct kbtf *types, struct kbtf_type type)
{
	struct kbtf_type first;

	if (!type.t || !type.t->name_off || !(btf_is_struct(type.t) || btf_is_fwd(type.t)))
		return type;
	first = kbtf__first(types, kbtf_type__name(type),
			    btf_is_fwd(type.t) ? 0 : type.t->size);
	return first.t ? first : type;
}

u32 kbtf__size(struct kbtf *types, const char *type)
{
	struct kbtf_type found = kbtf__struct(types, type);

	return found.t ? found.t->size : 0;
}

static void kbtf__index_functions(struct kbtf *types)
{
	for (size_t i = 0; i < types->nr_btfs; i++) {
		const struct btf *btf = types->btfs[i].btf;

		for (u32 id = first_id(btf), end = btf__type_cnt(btf); id < end; id++) {
			struct kbtf_type func = { btf, btf__type_by_id(btf, id) };
			const char *name = btf_is_func(func.t) ? kbtf_type__name(func) : NULL;

			if (name && hashmap__append(&types->func_index, name,
						    (u64)i << 32 | func.t->type))
				return;
		}
	}
}

struct kbtf_type kbtf__function(struct kbtf *types, const char *name)
{
	struct hashmap *index = &types->func_index;
	struct kbtf_type found = {};
	struct hashmap_entry *entry;

	if (!hashmap__size(index))
		kbtf__index_functions(types);

	hashmap__for_each_key_entry(index, entry, (long)name) {
		struct kbtf_type proto = kbtf_type__of(types->btfs[(u64)entry->value >> 32].btf,
						       (u32)entry->value);

		if (found.t && found.t != proto.t)
			return (struct kbtf_type){};
		found = proto;
	}
	return found;
}

bool kbtf__enum(struct kbtf *types, const char *type, const char *name, u64 *value)
{
	const struct btf *btf = types->btfs[0].btf;
	int id = btf__find_by_name_kind(btf, type, BTF_KIND_ENUM);
	const struct btf_type *t = id > 0 ? btf__type_by_id(btf, id) : NULL;

	for (u32 i = 0; t && i < btf_vlen(t); i++) {
		if (!strcmp(btf__name_by_offset(btf, btf_enum(t)[i].name_off), name)) {
			*value = (u32)btf_enum(t)[i].val;
			return true;
		}
	}
	return false;
}

/* Move @type to its member of the first @len bytes of @name; returns the offset, or -1. */
static long enter_member(struct kbtf_type *type, const char *name, size_t len)
{
	if (!type->t || !btf_is_composite(type->t))
		return -1;

	for (u32 i = 0; i < btf_vlen(type->t); i++) {
		const struct btf_member *m = &btf_members(type->t)[i];
		const char *found = btf__name_by_offset(type->btf, m->name_off);
		struct kbtf_type inner = kbtf_type__of(type->btf, m->type);
		long offset = -1;

		if (!*found)
			offset = enter_member(&inner, name, len);
		else if (!strncmp(found, name, len) && !found[len])
			offset = 0;
		if (offset >= 0) {
			offset += btf_member_bit_offset(type->t, i) / 8;
			*type = inner;
			return offset;
		}
	}
	return -1;
}

bool lock_walk__load(struct lock_walk *walk, long offset)
{
	if (walk->nr == LOCK_WALK_STEPS)
		return false;
	walk->step[walk->nr++] = offset;
	return true;
}

static bool walk_path(struct kbtf *types, struct kbtf_type type, const char *path,
		      struct lock_walk *walk)
{
	*walk = (struct lock_walk){ .nr = 1 };

	for (;;) {
		size_t len = strcspn(path, ".|");
		long offset = enter_member(&type, path, len);

		if (offset < 0)
			return false;
		walk->step[walk->nr - 1] += offset;
		if (path[len] != '.')
			return true;

		path += len + 1;
		if (type.t && btf_is_ptr(type.t)) {
			type = kbtf__canonical(types, kbtf_type__of(type.btf, type.t->type));
			if (!lock_walk__load(walk, 0))
				return false;
		}
	}
}

bool kbtf__walk(struct kbtf *types, const char *type, const char *path,
		struct lock_walk *walk)
{
	struct kbtf_type root = kbtf__struct(types, type);

	while (!walk_path(types, root, path, walk)) {
		path = strchr(path, '|');
		if (!path++) {
			walk->nr = 0;
			return false;
		}
	}
	return true;
}

long kbtf__offset(struct kbtf *types, const char *type, const char *path)
{
	struct lock_walk walk;

	return kbtf__walk(types, type, path, &walk) && walk.nr == 1 ? walk.step[0] : -1;
}
