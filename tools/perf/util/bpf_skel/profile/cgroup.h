/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* A cgroup's name, as cgroup.bpf.h saves it for profile/source/cgroups.c. */
#ifndef UTIL_BPF_SKEL_PROFILE_CGROUP_H
#define UTIL_BPF_SKEL_PROFILE_CGROUP_H

/* One level of a cgroup's path, interned under profile_cgroup__interned() of its id. */
struct profile_cgroup {
	__u64	parent;		/* 0 for the root */
	char	name[256];
};

static inline __u64 profile_cgroup__interned(__u64 id)
{
	return id ^ 0xc67057e6d1a3b000ULL;
}

#endif /* UTIL_BPF_SKEL_PROFILE_CGROUP_H */
