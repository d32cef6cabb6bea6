// SPDX-License-Identifier: GPL-2.0
/*
 * Find the file behind a mapping, and load its symbols.  Its path is only a
 * hint: in a container, or after an upgrade, that path leads to another file.
 * A file is used if it has the build id or the inode that the kernel reported.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#ifdef HAVE_LIBELF_SUPPORT
#include <gelf.h>
#endif
#include "util/dso.h"
#include "util/env.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/namespaces.h"
#include "util/profile/idmap.h"
#include "util/profile/source/umaps.h"
#include "util/profile/source/usymtabs.h"
#include "util/symbol.h"

/* <linux/fs.h> has it, but clashes with the tools' own headers. */
#ifndef FS_IOC_GETVERSION
#define FS_IOC_GETVERSION	_IOR('v', 1, long)
#endif

#define FD_PATH_LEN	32
#define KEY_LEN		128

/* A regular file, open for reading */
struct file {
	int		fd;
	struct stat	st;
	char		path[FD_PATH_LEN];	/* leads to it while it is open */
};

/* What has been read of a process's /tmp/perf-PID.map */
struct jit {
	struct dso	*dso;
	off_t		size;
	u64		next_tick;	/* the file is not looked at before this one */
};

static size_t key__hash(long key, void *ctx __maybe_unused)
{
	return str_hash((const char *)key);
}

static bool key__equal(long a, long b, void *ctx __maybe_unused)
{
	return !strcmp((const char *)a, (const char *)b);
}

void usymtabs__init(struct usymtabs *symtabs, struct machine *machine, u64 recorded_ns)
{
	hashmap__init(&symtabs->dsos, key__hash, key__equal, NULL);
	idmap__init(&symtabs->jits);
	symtabs->machine = machine;
	symtabs->recorded_ns = recorded_ns;
}

void usymtabs__trim(struct usymtabs *symtabs)
{
	struct hashmap_entry *entry, *next;
	size_t bucket;

	hashmap__for_each_entry_safe((&symtabs->dsos), entry, next, bucket) {
		struct dso *dso = entry->pvalue;
		char *key = (char *)entry->key;

		if (refcount_read(&RC_CHK_ACCESS(dso)->refcnt) > 1)
			continue;
		hashmap__delete(&symtabs->dsos, key, NULL, NULL);
		dso__put(dso);
		free(key);
	}

	idmap__for_each(&symtabs->jits, entry, bucket)
		dso__put(((struct jit *)entry->pvalue)->dso);
	idmap__purge(&symtabs->jits);
}

void usymtabs__exit(struct usymtabs *symtabs)
{
	usymtabs__trim(symtabs);
	hashmap__clear(&symtabs->dsos);
}

/* Returns false if out of memory. */
static bool load_symbols(struct dso *dso)
{
	struct map *map = map__new2(0, dso);

	if (!map)
		return false;
	dso__load(dso, map);
	dso__data_close(dso);
	map__put(map);
	return true;
}

/* The table @key.  A new one is read from @path, or from a file with @build_id in perf's places. */
static struct dso *usymtabs__findnew(struct usymtabs *symtabs, const char *key, const char *path,
				     struct build_id *build_id)
{
	struct dso *dso;
	char *copy;

	if (hashmap__find(&symtabs->dsos, key, &dso))
		return dso;

	copy = strdup(key);
	dso = dso__new(path);
	if (dso && build_id && build_id->size)
		dso__set_build_id(dso, build_id);
	if (!copy || !dso || !load_symbols(dso) || hashmap__add(&symtabs->dsos, copy, dso)) {
		dso__put(dso);
		free(copy);
		return NULL;
	}
	return dso;
}

static void build_id__key(const struct build_id *build_id, u64 variant, char *key)
{
	size_t len = 0;

	for (size_t i = 0; i < build_id->size && i < sizeof(build_id->data); i++)
		len += scnprintf(key + len, KEY_LEN - len, "%02x", build_id->data[i]);
	scnprintf(key + len, KEY_LEN - len, " %" PRIx64, variant);
}

/* The owner of a process chooses its paths, and to open a device or a FIFO has effects. */
static bool file__open(struct file *file, const char *path)
{
	int handle = open(path, O_PATH | O_CLOEXEC);

	file->fd = -1;
	if (handle < 0)
		return false;
	if (!fstat(handle, &file->st) && S_ISREG(file->st.st_mode)) {
		scnprintf(file->path, FD_PATH_LEN, "/proc/self/fd/%d", handle);
		file->fd = open(file->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
		scnprintf(file->path, FD_PATH_LEN, "/proc/self/fd/%d", file->fd);
	}
	close(handle);
	return file->fd >= 0;
}

static u64 file__changed_ns(const struct file *file)
{
	return file->st.st_ctim.tv_sec * NSEC_PER_SEC + file->st.st_ctim.tv_nsec;
}

/* On btrfs and overlayfs, stat() gives other numbers than a mapping has.  Map the file to see. */
static bool file__maps_as(const struct file *file, const struct umap *map, bool any_device)
{
	void *addr = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, file->fd, 0);
	bool same = false;
	char *line = NULL;
	size_t size = 0;
	FILE *maps;

	if (addr == MAP_FAILED)
		return false;

	maps = fopen("/proc/self/maps", "re");
	while (maps && !same && getline(&line, &size, maps) > 0) {
		/* start-end perms offset major:minor inode path */
		char *colon = strchr(line, ':'), *rest;
		unsigned long maj, min;

		if (!colon || strtoull(line, NULL, 16) != (uintptr_t)addr)
			continue;
		*colon = '\0';
		maj = strtoul(strrchr(line, ' ') ?: "", NULL, 16);
		min = strtoul(colon + 1, &rest, 16);
		same = strtoull(rest, NULL, 10) == map->ino &&
		       (any_device || (maj == map->maj && min == map->min));
	}
	free(line);
	if (maps)
		fclose(maps);
	munmap(addr, 1);
	return same;
}

static bool file__has_inode(const struct file *file, const struct umap *map, bool any_device)
{
	/* The number of the ioctl says long, but file systems store an int. */
	u32 generation[2] = {};

	if (map->generation && !ioctl(file->fd, FS_IOC_GETVERSION, generation) &&
	    generation[0] != map->generation)
		return false;
	return (file->st.st_ino == map->ino && file->st.st_dev == makedev(map->maj, map->min)) ||
	       file__maps_as(file, map, any_device);
}

#ifdef HAVE_LIBELF_SUPPORT
/*
 * The end of .bss is an anonymous mapping, so only the program headers tell where a file's
 * variables are: in its last writable segment, at a fixed distance from the code of @map.
 */
static void file__locate_data(const struct file *file, struct umap *map)
{
	Elf *elf = elf_begin(file->fd, ELF_C_READ, NULL);
	GElf_Phdr phdr, code = {}, data = {};

	for (int i = 0; elf && gelf_getphdr(elf, i, &phdr); i++) {
		if (phdr.p_type != PT_LOAD)
			continue;
		if (phdr.p_flags & PF_W)
			data = phdr;
		if ((phdr.p_flags & PF_X) && map->pgoff < phdr.p_offset + phdr.p_filesz &&
		    phdr.p_offset < map->pgoff + (map->end - map->start))
			code = phdr;
	}
	elf_end(elf);

	if (code.p_filesz && data.p_memsz) {
		u64 bias = map->start - map->pgoff + code.p_offset - code.p_vaddr;

		map->data_start = bias + data.p_vaddr;
		map->data_end = map->data_start + data.p_memsz;
		map->data_pgoff = data.p_offset;
	}
}
#else
static void file__locate_data(const struct file *file __maybe_unused,
			      struct umap *map __maybe_unused)
{
}
#endif

/* @path leads to @file too.  perf looks for separate debug information beside it. */
static struct dso *usymtabs__load(struct usymtabs *symtabs, const struct file *file,
				  const char *path)
{
	struct build_id build_id = {};
	char key[KEY_LEN];

	/* A stripped copy has the same build id, and another size. */
	if (filename__read_build_id(file->path, &build_id) > 0) {
		build_id__key(&build_id, file->st.st_size, key);
		return usymtabs__findnew(symtabs, key, path, &build_id);
	}
	scnprintf(key, KEY_LEN, "inode %" PRIu64 " %" PRIu64 " %" PRIu64, (u64)file->st.st_dev,
		  (u64)file->st.st_ino, file__changed_ns(file));
	return usymtabs__findnew(symtabs, key, path, NULL);
}

/*
 * Load @path if it is the file of @map.  cp writes new contents into the old
 * inode, so the file must not have changed either, unless it is @still_mapped.
 */
static struct dso *usymtabs__try(struct usymtabs *symtabs, struct umap *map, const char *path,
				 bool still_mapped)
{
	struct dso *dso = NULL;
	struct file file;

	if (!file__open(&file, path))
		return NULL;
	if (file__has_inode(&file, map, /*any_device=*/false) &&
	    (still_mapped || file__changed_ns(&file) <= map->wall_ns))
		dso = usymtabs__load(symtabs, &file, path == map->path ? path : file.path);
	if (dso)
		file__locate_data(&file, map);
	close(file.fd);
	return dso;
}

static struct dso *usymtabs__find_host(struct usymtabs *symtabs, struct umap *map, s32 pid,
				       s32 ppid)
{
	struct dso *dso = usymtabs__try(symtabs, map, map->path, false);
	const s32 roots[] = { pid, ppid };
	char path[PATH_MAX + FD_PATH_LEN];

	/* These two lead to a deleted file as well.  The first needs CAP_SYS_ADMIN. */
	scnprintf(path, sizeof(path), "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, map->start,
		  map->end);
	dso = dso ?: usymtabs__try(symtabs, map, path, true);
	scnprintf(path, sizeof(path), "/proc/%d/exe", pid);
	dso = dso ?: usymtabs__try(symtabs, map, path, true);

	/* If the process has exited, its parent may still be in the same container. */
	for (size_t i = 0; i < ARRAY_SIZE(roots) && !dso; i++) {
		scnprintf(path, sizeof(path), "/proc/%d/root%s", roots[i], map->path);
		dso = usymtabs__try(symtabs, map, path, false);
	}
	return dso;
}

static struct dso *usymtabs__by_build_id(struct usymtabs *symtabs, const struct umap *map,
					 struct build_id *build_id)
{
	char key[KEY_LEN];
	struct dso *dso;

	build_id__key(build_id, str_hash(map->path), key);
	dso = usymtabs__findnew(symtabs, key, map->path, build_id);
	return dso && dso__has_symbols(dso) ? dso : NULL;
}

static bool usymtabs__recorded_here(const struct usymtabs *symtabs)
{
	const struct perf_env *env = symtabs->machine->env;
	struct utsname uts;

	return env && env->hostname && !uname(&uts) && !strcmp(env->hostname, uts.nodename);
}

/* The numbers of devices can change at a boot. */
static bool usymtabs__recorded_before_boot(const struct usymtabs *symtabs)
{
	struct timespec uptime;

	return symtabs->recorded_ns && !clock_gettime(CLOCK_BOOTTIME, &uptime) &&
	       (time_t)(symtabs->recorded_ns / NSEC_PER_SEC) < time(NULL) - uptime.tv_sec;
}

/*
 * Without --buildid-mmap, perf record reads build ids when it ends, from what
 * is at each path by then.  If that file is still there, its inode shows whether
 * it was the mapped one.  On another host there is only the header to go by.
 */
static struct dso *usymtabs__find_recorded(struct usymtabs *symtabs, const struct umap *map)
{
	struct dso *listed = dsos__find(&symtabs->machine->dsos, map->path, /*cmp_short=*/false);
	struct build_id build_id = {}, present = {};
	struct dso *dso = NULL;
	bool other = false;
	struct file file;

	if (listed && dso__has_build_id(listed))
		build_id = *dso__bid(listed);

	if (file__open(&file, map->path)) {
		bool here = map->ino && usymtabs__recorded_here(symtabs);

		other = here &&
			!file__has_inode(&file, map, usymtabs__recorded_before_boot(symtabs));
		if (build_id.size) {
			other = other && filename__read_build_id(file.path, &present) > 0 &&
				dso__build_id_equal(listed, &present);
		} else if (!other && !(here && symtabs->recorded_ns &&
				       file__changed_ns(&file) > symtabs->recorded_ns)) {
			dso = usymtabs__load(symtabs, &file, map->path);
		}
		close(file.fd);
	}
	dso__put(listed);
	return build_id.size && !other ? usymtabs__by_build_id(symtabs, map, &build_id) : dso;
}

struct dso *usymtabs__of_file(struct usymtabs *symtabs, struct umap *map, s32 pid, s32 ppid)
{
	struct dso *dso;

	if (map->dso || map->tried_pid == pid)
		return map->dso;

	if (map->build_id.size)
		dso = usymtabs__by_build_id(symtabs, map, &map->build_id);
	else if (symtabs->machine)
		dso = usymtabs__find_recorded(symtabs, map);
	else
		dso = usymtabs__find_host(symtabs, map, pid, ppid);

	map->tried_pid = pid;
	map->dso = dso ? dso__get(dso) : NULL;
	return map->dso;
}

/*
 * A JIT compiler names its file by its pid in its own namespace, and writes it to its own
 * /tmp.  An agent outside of the container uses the host's.  Once the process is gone, only
 * the latter can be reached.
 */
static void jit__refresh(struct jit *jit, s32 pid)
{
	struct nsinfo *nsi = nsinfo__new(pid);
	char name[FD_PATH_LEN], path[2 * FD_PATH_LEN];
	struct dso *dso;
	struct stat st;

	if (!nsi)
		return;

	scnprintf(name, sizeof(name), "/tmp/perf-%d.map", nsinfo__nstgid(nsi));
	scnprintf(path, sizeof(path), "/proc/%d/root%s", pid, name);
	if (lstat(nsinfo__need_setns(nsi) ? path : name, &st)) {
		nsinfo__zput(nsi);
		scnprintf(name, sizeof(name), "/tmp/perf-%d.map", pid);
		if (lstat(name, &st))
			return;
	}

	dso = S_ISREG(st.st_mode) && st.st_size != jit->size ? dso__new(name) : NULL;
	if (dso && nsi && nsinfo__need_setns(nsi))
		dso__set_nsinfo(dso, nsinfo__get(nsi));
	nsinfo__put(nsi);

	if (dso && load_symbols(dso) && dso__has_symbols(dso)) {
		dso__put(jit->dso);
		jit->dso = dso;
		jit->size = st.st_size;
	} else {
		dso__put(dso);
	}
}

struct symbol *usymtabs__find_jit(struct usymtabs *symtabs, s32 pid, u64 addr, u64 tick)
{
	struct jit *jit = idmap__findnew(&symtabs->jits, pid, sizeof(*jit));
	struct symbol *sym = jit && jit->dso ? dso__find_symbol(jit->dso, addr) : NULL;

	if (sym || !jit || jit->next_tick > tick)
		return sym;

	jit->next_tick = tick + 1;
	jit__refresh(jit, pid);
	return jit->dso ? dso__find_symbol(jit->dso, addr) : NULL;
}
