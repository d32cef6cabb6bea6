// SPDX-License-Identifier: GPL-2.0
/* Reading the running kernel's data structures through a small BPF program. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <bpf/bpf.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "util/lock/names/kmem.h"
#include "util/lock/names/types.h"
#include "util/profile/source/bpf/load.h"
#include "bpf_skel/lock_name_probe.skel.h"

struct probe {
	struct lock_kmem		kmem;
	struct lock_name_probe_bpf	*skel;
};

static struct lock_name_probe_bpf *skel_of(struct lock_kmem *kmem)
{
	return container_of(kmem, struct probe, kmem)->skel;
}

static bool run(struct bpf_program *prog)
{
	LIBBPF_OPTS(bpf_test_run_opts, opts);

	return !bpf_prog_test_run_opts(bpf_program__fd(prog), &opts) && !opts.retval;
}

static bool probe__read(struct lock_kmem *kmem, u64 addr, void *buf, size_t size)
{
	struct lock_name_probe_bpf *skel = skel_of(kmem);

	for (size_t done = 0; done < size; done += LOCK_PROBE_BYTES) {
		skel->bss->argument = addr + done;
		skel->bss->length = min(size - done, (size_t)LOCK_PROBE_BYTES);
		if (!run(skel->progs.lock_probe_read))
			return false;
		memcpy((char *)buf + done, skel->bss->bytes, skel->bss->length);
	}
	return true;
}

static u64 probe__symbol(struct lock_kmem *kmem __maybe_unused, const char *name)
{
	u64 addr;

	profile_bpf__kallsyms(&name, &addr, 1);
	return addr;
}

static u64 probe__landmark(struct lock_kmem *kmem, int cpu)
{
	struct lock_name_probe_bpf *skel = skel_of(kmem);

	skel->bss->argument = cpu;
	return run(skel->progs.lock_probe_cpu) ? skel->bss->answer : 0;
}

struct lock_kmem *lock_kmem__open(void)
{
	struct probe *probe = zalloc(sizeof(*probe));

	if (!probe)
		return NULL;

	probe->skel = lock_name_probe_bpf__open_and_load();
	if (!probe->skel || !run(probe->skel->progs.lock_probe_task)) {
		int err = errno;

		lock_kmem__close(&probe->kmem);
		errno = err;
		return NULL;
	}

	probe->kmem = (struct lock_kmem){
		.read		= probe__read,
		.symbol		= probe__symbol,
		.percpu_anchor	= probe__landmark,
		.task		= probe->skel->bss->answer,
	};
	return &probe->kmem;
}

void lock_kmem__close(struct lock_kmem *kmem)
{
	if (!kmem)
		return;
	lock_name_probe_bpf__destroy(skel_of(kmem));
	free(container_of(kmem, struct probe, kmem));
}

u64 lock_kmem__u64(struct lock_kmem *kmem, u64 addr)
{
	u64 value;

	return addr && kmem->read(kmem, addr, &value, sizeof(value)) ? value : 0;
}

u32 lock_kmem__u32(struct lock_kmem *kmem, u64 addr)
{
	u32 value;

	return addr && kmem->read(kmem, addr, &value, sizeof(value)) ? value : 0;
}

bool lock_kmem__string(struct lock_kmem *kmem, u64 addr, char *buf, size_t size)
{
	/* The page after the string may not be mapped. */
	size_t first = min(size, (size_t)(4096 - addr % 4096));

	if (!kmem->read(kmem, addr, buf, first))
		return false;
	if (memchr(buf, '\0', first))
		return true;
	return kmem->read(kmem, addr + first, buf + first, size - first) && memchr(buf, '\0', size);
}

u64 lock_kmem__member(struct lock_kmem *kmem, struct kbtf *types, u64 addr,
		      const char *type, const char *path)
{
	struct lock_walk walk;

	if (!addr || !kbtf__walk(types, type, path, &walk))
		return 0;

	addr += walk.step[0];
	for (int i = 1; i < walk.nr; i++) {
		addr = lock_kmem__u64(kmem, addr);
		if (!addr)
			return 0;
		addr += walk.step[i];
	}
	return addr;
}

u64 lock_kmem__get(struct lock_kmem *kmem, struct kbtf *types, u64 addr,
		   const char *type, const char *path)
{
	return lock_kmem__u64(kmem, lock_kmem__member(kmem, types, addr, type, path));
}
