// SPDX-License-Identifier: GPL-2.0
/* Loading and running lock_stuck.bpf.c. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/bpf_skel/lock/names/maps.h"
#include "util/bpf_skel/profile/maps.h"
#include "util/debug.h"
#include "util/lock/blocked/symbols.h"
#include "util/lock/stuck/snapshot.h"
#include "util/profile/idmap.h"
#include "util/profile/source/bpf/core.h"
#include "util/profile/source/bpf/load.h"

#include "bpf_skel/lock_stuck.skel.h"

/* Room for tasks that start while the programs load */
#define SPARE_TASKS	4096

struct stuck_probe {
	struct lock_stuck_bpf	*skel;
};

static int failed(const char *what, int err)
{
	char buf[STRERR_BUFSIZE];

	pr_err("--stuck cannot %s: %s\n", what, str_error_r(-err, buf, sizeof(buf)));
	return err;
}

struct stuck_probe *stuck_probe__new(const struct lock_name_config *layout)
{
	static const char *const wake_function = "percpu_rwsem_wake_function";
	struct stuck_probe *probe = malloc(sizeof(*probe));
	struct profile_core core = {};
	u64 addr;
	int err;

	if (probe)
		probe->skel = lock_stuck_bpf__open_opts(profile_core__open(&core));
	if (!probe || !probe->skel) {
		failed("open its BPF programs", -errno);
		profile_core__close(&core);
		free(probe);
		return NULL;
	}
	probe->skel->rodata->profile_config.pid_ns = profile_bpf__pid_ns();
	probe->skel->rodata->kernel_layout = *layout;
	profile_bpf__kallsyms(&wake_function, &addr, 1);
	probe->skel->rodata->percpu_rwsem_wake_function = addr;
	lock_blocked__symbols(&probe->skel->rodata->blocked_symbols);
	bpf_map__set_max_entries(probe->skel->maps.lock_stuck_stacks,
				 profile_bpf__nr_tasks() + SPARE_TASKS);
	err = profile_core__fill(&core, probe->skel->obj, LOCK_BLOCKED_MODULE) ?:
	      profile_bpf__load_skeleton(probe->skel->skeleton);
	profile_core__close(&core);
	if (err || profile_bpf__attach_skeleton(probe->skel->skeleton)) {
		stuck_probe__delete(probe);
		return NULL;
	}
	return probe;
}

void stuck_probe__delete(struct stuck_probe *probe)
{
	if (probe)
		lock_stuck_bpf__destroy(probe->skel);
	free(probe);
}

int stuck_probe__ask(struct stuck_probe *probe, enum stuck_question question, u64 addr, u32 flags,
		     u64 *answer)
{
	struct bpf_program *const programs[] = {
		[STUCK_ASK_OWNER]	= probe->skel->progs.lock_stuck_owner,
		[STUCK_ASK_LOCK]	= probe->skel->progs.lock_stuck_lock,
		[STUCK_ASK_FIRST]	= probe->skel->progs.lock_stuck_first,
		[STUCK_ASK_DRAINER]	= probe->skel->progs.lock_stuck_drainer,
	};
	const u64 args[] = { addr, flags };
	int err = profile_bpf__run(programs[question], args, ARRAY_SIZE(args));

	*answer = probe->skel->bss->answer;
	return min(err, 0);
}

int stuck_probe__details(struct stuck_probe *probe, u64 addr, u32 flags,
			 struct lock_stuck_details *details)
{
	const u64 args[] = { addr, flags };
	int err = profile_bpf__run(probe->skel->progs.lock_stuck_details, args, ARRAY_SIZE(args));

	*details = probe->skel->bss->details;
	return min(err, 0);
}

static int read_records(struct strbuf *records, struct bpf_link *iterator)
{
	int fd = bpf_iter_create(bpf_link__fd(iterator)), err = 0;
	char buf[32768];
	ssize_t size;

	if (fd < 0)
		return fd;
	while (!err && (size = read(fd, buf, sizeof(buf)))) {
		if (size > 0)
			err = strbuf_add(records, buf, size);
		else if (errno != EINTR && errno != EAGAIN)
			err = -errno;
	}
	close(fd);
	return err;
}

static size_t record_size(const struct lock_stuck_task *seen)
{
	return sizeof(*seen) + (seen->nr_frames + seen->nr_stack) * sizeof(u64);
}

static int index_task(struct stuck_snapshot *snapshot, struct stuck_task *task, u64 key)
{
	/* A tid can turn up twice if a thread exits or execs during the walk. */
	return key ? hashmap__set(&snapshot->index, key, task, NULL, NULL) : 0;
}

static int index_records(struct stuck_snapshot *snapshot)
{
	const char *at = snapshot->records.buf, *end = at + snapshot->records.len;
	int err = 0;

	snapshot->tasks = calloc((end - at) / sizeof(struct lock_stuck_task) + 1,
				 sizeof(*snapshot->tasks));
	if (!snapshot->tasks)
		return -ENOMEM;

	while (at < end && !err) {
		struct stuck_task *task = &snapshot->tasks[snapshot->nr++];
		const struct lock_stuck_task *seen = (const void *)at;

		task->seen = seen;
		task->frames = (const u64 *)(seen + 1);
		task->nr_frames = seen->nr_frames;
		task->words = task->frames + seen->nr_frames;
		at += record_size(seen);
		err = index_task(snapshot, task, max(seen->tid, 0)) ?:
		      index_task(snapshot, task, seen->task) ?:
		      index_task(snapshot, task, seen->waiter);
	}
	return err;
}

int stuck_snapshot__take(struct stuck_snapshot *snapshot, struct stuck_probe *probe)
{
	int err;

	memset(snapshot, 0, sizeof(*snapshot));
	idmap__init(&snapshot->index);
	err = strbuf_init(&snapshot->records, 0) ?:
	      read_records(&snapshot->records, probe->skel->links.lock_stuck_note_stack) ?:
	      read_records(&snapshot->records, probe->skel->links.lock_stuck_tasks) ?:
	      index_records(snapshot);
	return err ? failed("walk the tasks", err) : 0;
}

void stuck_snapshot__exit(struct stuck_snapshot *snapshot)
{
	hashmap__clear(&snapshot->index);
	strbuf_release(&snapshot->records);
	free(snapshot->tasks);
}

struct stuck_task *stuck_snapshot__find(const struct stuck_snapshot *snapshot, u64 tid_or_address)
{
	struct stuck_task *task = NULL;

	hashmap__find(&snapshot->index, tid_or_address, &task);
	return task;
}
