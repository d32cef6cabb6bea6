// SPDX-License-Identifier: GPL-2.0
/* From a cgroup's name to its id for -G, and from its id back to a path. */
#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <api/fs/fs.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/bpf_skel/profile/cgroup.h"
#include "util/debug.h"
#include "util/profile/escape.h"
#include "util/profile/source/cgroups.h"
#include "util/profile/parse.h"
#include "util/strlist.h"

/* On 64-bit kernels a cgroup's id is its directory's inode number. */
static u64 directory_id(const char *path)
{
	struct stat st;

	return !stat(path, &st) && S_ISDIR(st.st_mode) ? st.st_ino : 0;
}

/* Ask for perf's own cgroups: a v1 hierarchy may exist without being mounted here. */
static bool controller_is_v1(void)
{
	FILE *file = fopen("/proc/self/cgroup", "r");
	char controllers[256];
	bool v1 = false;

	while (file && !v1 && fscanf(file, "%*d%255[^/]%*[^\n]", controllers) == 1)
		v1 = strstr(controllers, "perf_event");
	if (file)
		fclose(file);
	return v1;
}

void profile_cgroups__init(struct profile_cgroups *cgroups)
{
	cgroups->v1 = controller_is_v1();
	if (cgroupfs_find_mountpoint(cgroups->mount, sizeof(cgroups->mount), "perf_event"))
		cgroups->mount[0] = '\0';
	cgroups->root_id = directory_id(cgroups->mount);
}

/* Offer the names in the directory of @path's last component. */
static void offer_siblings(struct profile_near *near, char *path)
{
	char *slash = strrchr(path, '/');
	struct dirent *entry;
	DIR *dir;

	*slash = '\0';
	near->word = slash + 1;
	dir = opendir(path);
	if (!dir)
		return;

	while ((entry = readdir(dir))) {
		char name[PROFILE_NEAR_LEN];

		if (entry->d_type == DT_DIR && entry->d_name[0] != '.')
			profile_near__offer(near, profile_escape__text(name, sizeof(name),
								       entry->d_name));
	}
	closedir(dir);
}

u64 profile_cgroups__id(const struct profile_cgroups *cgroups, const char *name)
{
	struct profile_near near = {};
	char path[PATH_MAX], shown[256];
	u64 id;

	if (!cgroups->root_id) {
		pr_err("-G needs the cgroup hierarchy of the perf_event controller: mount %s.\n",
		       cgroups->v1 ? "it" : "cgroup2");
		return 0;
	}

	scnprintf(path, sizeof(path), "%s/%s", cgroups->mount, name);
	id = directory_id(path);
	if (!id && strstarts(name, cgroups->mount))
		id = directory_id(name);
	if (id)
		return id;

	offer_siblings(&near, path);
	pr_err("-G: there is no cgroup '%s' under %s.%s\n",
	       profile_escape__text(shown, sizeof(shown), name), cgroups->mount,
	       profile_near__hint(&near));
	return 0;
}

const char *profile_cgroups__path(const struct profile_cgroups *cgroups, u64 id,
				  const struct profile_cgroup *(*level)(void *data, u64 id),
				  void *data, char *buf, size_t size)
{
	static const char outside[] = "/..";
	char *start = buf + size - 1;
	u64 at = id;

	*start = '\0';
	while (at != cgroups->root_id) {
		const struct profile_cgroup *cgroup = level(data, at);
		size_t len = cgroup ? strnlen(cgroup->name, sizeof(cgroup->name)) : size;

		if (len + sizeof(outside) > (size_t)(start - buf)) {
			scnprintf(buf, size, "cgroup:%" PRIu64, id);
			return buf;
		}

		/* The machine's root: ours is another one, inside a cgroup namespace. */
		if (!cgroup->parent) {
			len = cgroups->root_id ? strlen(outside) : 0;
			start = memcpy(start - len, outside, len);
			break;
		}

		start = memcpy(start - len, cgroup->name, len);
		*--start = '/';
		at = cgroup->parent;
	}

	if (!*start)
		*--start = '/';
	return memmove(buf, start, strlen(start) + 1);
}

bool profile_cgroup__within(const char *path, const char *name)
{
	size_t len;

	path += strspn(path, "/");
	name += strspn(name, "/");
	len = strlen(name);
	while (len && name[len - 1] == '/')
		len--;

	return !len || (!strncmp(path, name, len) && (!path[len] || path[len] == '/'));
}

bool profile_cgroup__among(const char *path, struct strlist *names)
{
	struct str_node *name;

	strlist__for_each_entry(name, names) {
		if (path && profile_cgroup__within(path, name->s))
			return true;
	}
	return false;
}
