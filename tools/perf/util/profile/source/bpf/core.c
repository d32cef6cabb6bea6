// SPDX-License-Identifier: GPL-2.0
/*
 * A small BTF for a skeleton's CO-RE relocations.  For each type that they name, libbpf
 * searches all types of the kernel, and those of all modules if one is missing.  That takes
 * as long as the verifier does.  So it gets a copy of only the types of those names.
 *
 * The copy has other ids, and its pointers lead nowhere: the programs cannot use
 * bpf_core_type_id_kernel() or bpf_core_type_matches().
 */
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/debug.h"
#include "util/profile/idmap.h"
#include "util/profile/source/bpf/btf.h"
#include "util/profile/source/bpf/core.h"

struct excerpt {
	struct btf	*btf;
	struct hashmap	names;	/* of the skeleton's types */
	struct hashmap	ids;	/* from the address of a kernel's type to the id of its copy */
};

/* CO-RE ignores the flavor in "task_struct___flavor". */
static size_t unflavored_len(const char *name)
{
	const char *flavor = strstr(name, "___");

	return flavor ? (size_t)(flavor - name) : strlen(name);
}

static size_t name_hash(long key, void *ctx __maybe_unused)
{
	const char *name = (const char *)key;
	size_t hash = 0;

	for (size_t len = unflavored_len(name); len; len--)
		hash = hash * 31 + *name++;
	return hash;
}

static bool name_equal(long a, long b, void *ctx __maybe_unused)
{
	size_t len = unflavored_len((const char *)a);

	return len == unflavored_len((const char *)b) &&
	       !memcmp((const char *)a, (const char *)b, len);
}

/* The name of a type at which a relocation can begin, or NULL. */
static const char *root_name(const struct btf *btf, u32 id)
{
	const struct btf_type *t = btf__type_by_id(btf, id);

	if (!t->name_off || !(btf_is_composite(t) || btf_is_any_enum(t) || btf_is_typedef(t)))
		return NULL;
	return btf__name_by_offset(btf, t->name_off);
}

/* Where @t has the id of the @nth type that it is made of; NULL after the last. */
static __u32 *part_of(const struct btf_type *t, unsigned int nth)
{
	if (btf_is_composite(t))
		return nth < btf_vlen(t) ? &btf_members(t)[nth].type : NULL;
	if (btf_is_array(t) && nth < 2)
		return nth ? &btf_array(t)->index_type : &btf_array(t)->type;
	return (btf_is_mod(t) || btf_is_typedef(t)) && !nth ? (__u32 *)&t->type : NULL;
}

/* Returns the id of the copy. */
static int excerpt__copy(struct excerpt *excerpt, const struct btf *from, u32 id)
{
	const struct btf_type *t = btf__type_by_id(from, id);
	long copy;

	if (!id || btf_is_func_proto(t))
		return 0;
	if (hashmap__find(&excerpt->ids, t, &copy))
		return copy;

	copy = btf_is_ptr(t) ? btf__add_ptr(excerpt->btf, 0) : btf__add_type(excerpt->btf, from, t);
	if (copy < 0)
		return copy;
	if (hashmap__add(&excerpt->ids, t, copy))
		return -ENOMEM;

	for (unsigned int i = 0; part_of(t, i); i++) {
		int part = excerpt__copy(excerpt, from, *part_of(t, i));

		if (part < 0)
			return part;
		/* Adding a type can move all others. */
		*part_of(btf__type_by_id(excerpt->btf, copy), i) = part;
	}
	return copy;
}

static int excerpt__want(struct excerpt *excerpt, const struct btf *skeleton)
{
	for (u32 id = 1, end = btf__type_cnt(skeleton); id < end; id++) {
		const char *name = root_name(skeleton, id);

		if (name && hashmap__set(&excerpt->names, name, 0, NULL, NULL))
			return -ENOMEM;
	}
	return 0;
}

static int excerpt__take(struct excerpt *excerpt, const struct btf *from, u32 first_id)
{
	for (u32 id = first_id, end = btf__type_cnt(from); id < end; id++) {
		const char *name = root_name(from, id);
		int copy;

		if (!name || !hashmap__find(&excerpt->names, name, NULL))
			continue;
		copy = excerpt__copy(excerpt, from, id);
		if (copy < 0)
			return copy;
	}
	return 0;
}

/* A module may have a type of the same name as one of the kernel's, which comes first. */
static int excerpt__take_module(struct excerpt *excerpt, struct btf *kernel, const char *name)
{
	struct btf *module;
	char path[PATH_MAX];
	int err;

	scnprintf(path, sizeof(path), "/sys/kernel/btf/%s", name);
	module = btf__parse_raw_split(path, kernel);
	if (!module)
		return errno == ENOMEM ? -ENOMEM : 0;

	for (u32 id = 1; id < btf__type_cnt(excerpt->btf); id++) {
		const char *found = root_name(excerpt->btf, id);

		if (found)
			hashmap__delete(&excerpt->names, found, NULL, NULL);
	}
	err = excerpt__take(excerpt, module, btf__type_cnt(kernel));
	btf__free(module);
	return err;
}

static int excerpt__write(struct excerpt *excerpt, int fd)
{
	__u32 size;
	const void *data = btf__raw_data(excerpt->btf, &size);

	return data && writen(fd, data, size) >= 0 ? 0 : -errno;
}

const struct bpf_object_open_opts *profile_core__open(struct profile_core *core)
{
	struct rlimit size;

	/* Where the file cannot be written or opened, libbpf searches the kernel's BTF. */
	if (!profile_bpf__btf() || getrlimit(RLIMIT_FSIZE, &size) || size.rlim_cur != RLIM_INFINITY)
		return NULL;
	core->fd = memfd_create("perf-btf", MFD_CLOEXEC);
	if (core->fd < 0)
		return NULL;
	scnprintf(core->path, sizeof(core->path), "/proc/self/fd/%d", core->fd);
	if (access(core->path, R_OK)) {
		close(core->fd);
		return NULL;
	}

	core->opts.sz = sizeof(core->opts);
	core->opts.btf_custom_path = core->path;
	return &core->opts;
}

static int write_types(int fd, struct bpf_object *obj, const char *module)
{
	struct btf *kernel = profile_bpf__btf();
	struct excerpt excerpt;
	int err;

	excerpt.btf = btf__new_empty();
	hashmap__init(&excerpt.names, name_hash, name_equal, NULL);
	idmap__init(&excerpt.ids);
	err = (excerpt.btf ? excerpt__want(&excerpt, bpf_object__btf(obj)) : -ENOMEM) ?:
	      excerpt__take(&excerpt, kernel, 1) ?:
	      (module ? excerpt__take_module(&excerpt, kernel, module) : 0) ?:
	      excerpt__write(&excerpt, fd);
	hashmap__clear(&excerpt.ids);
	hashmap__clear(&excerpt.names);
	btf__free(excerpt.btf);
	return err;
}

int profile_core__fill(struct profile_core *core, struct bpf_object *obj, const char *module)
{
	int err = core->opts.sz ? write_types(core->fd, obj, module) : 0;
	char buf[STRERR_BUFSIZE];

	profile_bpf__drop_btf();
	if (err)
		pr_err("Cannot copy the kernel's types for the BPF programs: %s.\n",
		       str_error_r(-err, buf, sizeof(buf)));
	return err;
}

void profile_core__close(struct profile_core *core)
{
	if (core->opts.sz)
		close(core->fd);
	memset(core, 0, sizeof(*core));
}
