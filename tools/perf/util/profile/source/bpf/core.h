/* SPDX-License-Identifier: GPL-2.0 */
/* The file in which libbpf finds the kernel's types for a skeleton's CO-RE relocations. */
#ifndef PERF_UTIL_PROFILE_SOURCE_BPF_CORE_H
#define PERF_UTIL_PROFILE_SOURCE_BPF_CORE_H

#include <bpf/libbpf.h>

/* All zeros if there is no file. */
struct profile_core {
	struct bpf_object_open_opts	opts;
	int				fd;
	char				path[32];
};

/* Make the file.  Open the skeleton with the result, which may be NULL. */
const struct bpf_object_open_opts *profile_core__open(struct profile_core *core);
/*
 * Just before the load: write the types that @obj names, of the kernel and of @module, which may
 * be NULL.  This ends with profile_bpf__drop_btf(), and says why if it fails.
 */
int profile_core__fill(struct profile_core *core, struct bpf_object *obj, const char *module);
void profile_core__close(struct profile_core *core);

#endif /* PERF_UTIL_PROFILE_SOURCE_BPF_CORE_H */
