// SPDX-License-Identifier: GPL-2.0
/* User space's side of bpf_skel/profile/cgroup.bpf.h: the filter -G, and the paths of cgroups. */
#include <errno.h>
#include <string.h>
#include <bpf/libbpf.h>
#include <linux/string.h>
#include "util/bpf_skel/profile/cgroup.h"
#include "util/profile/source/bpf/internal.h"
#include "util/profile/source/target.h"
#include "util/strlist.h"

void profile_bpf__configure_cgroups(struct profile_bpf *bpf, struct strlist *names, bool by_cgroup)
{
	struct profile_config *config = bpf->setup.config;

	if (names || by_cgroup)
		profile_cgroups__init(&bpf->cgroups);
	config->has_cgroups = names && !bpf->target->with_others;
	config->by_cgroup = by_cgroup;
	config->cgroup_v1 = bpf->cgroups.v1;

	profile_bpf__size_map(profile_bpf__find_map(bpf, "profile_cgroups"),
			      names ? strlist__nr_entries(names) : 0);
	profile_bpf__size_map(profile_bpf__find_map(bpf, "profile_cgroup_scratch"),
			      by_cgroup ? bpf->sizes.contexts : 0);
}

int profile_bpf__fill_cgroups(struct profile_bpf *bpf, struct strlist *names)
{
	struct bpf_map *map = profile_bpf__find_map(bpf, "profile_cgroups");
	struct str_node *name;
	const u8 yes = 1;

	if (!names)
		return 0;

	strlist__for_each_entry(name, names) {
		u64 id = profile_cgroups__id(&bpf->cgroups, name->s);

		if (!id || profile_bpf__update(map, id, &yes, sizeof(yes)))
			return -EINVAL;
	}
	return 0;
}

bool profile_bpf__has_cgroup(struct profile_bpf *bpf, struct strlist *names, const char *path)
{
	const char *mount = bpf->cgroups.mount;
	struct str_node *name;

	if (!names)
		return true;

	strlist__for_each_entry(name, names) {
		if (profile_cgroup__within(path, name->s) ||
		    (strstarts(name->s, mount) &&
		     profile_cgroup__within(path, name->s + strlen(mount))))
			return true;
	}
	return false;
}

static const struct profile_cgroup *find_level(void *bpf, u64 id)
{
	size_t size;

	return profile_bpf__interned(bpf, profile_cgroup__interned(id), &size);
}

void profile_bpf__cgroup_path(struct profile_bpf *bpf, u64 id, char *buf, size_t size)
{
	profile_cgroups__path(&bpf->cgroups, id, find_level, bpf, buf, size);
}
