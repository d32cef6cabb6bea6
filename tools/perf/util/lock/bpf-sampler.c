// SPDX-License-Identifier: GPL-2.0
/* Sample each CPU's clock, for owners that are running and for --hidden-spin. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include "perf-sys.h"
#include "util/cpumap.h"
#include "util/debug.h"
#include "util/lock/bpf.h"

static bool wants_samples(const struct lock_bpf *lock)
{
	return lock->opts->hidden_spin || (lock->opts->keys & LOCK_OWNER_STACK_KEYS);
}

void lock_bpf__configure_sampler(struct lock_bpf *lock)
{
	bpf_program__set_autoload(lock->skel->progs.lock_sample, wants_samples(lock));
}

static int sample_cpu(struct lock_bpf *lock, int cpu)
{
	struct perf_event_attr attr = {
		.size		= sizeof(attr),
		.type		= PERF_TYPE_SOFTWARE,
		.config		= PERF_COUNT_SW_CPU_CLOCK,
		.sample_period	= LOCK_SAMPLE_NS,
		.exclude_user	= 1,
		.disabled	= 1,
	};
	int fd = sys_perf_event_open(&attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	struct bpf_link *link;
	int err;

	/* ENODEV: the CPU is offline. */
	if (fd < 0)
		return errno == ENODEV ? 0 : -errno;

	link = bpf_program__attach_perf_event(lock->skel->progs.lock_sample, fd);
	if (!link) {
		err = -errno;
		close(fd);
		return err;
	}
	lock->samplers[lock->nr_samplers++] = link;
	return 0;
}

int lock_bpf__start_sampler(struct lock_bpf *lock)
{
	int nr_cpus = cpu__max_cpu().cpu;
	char buf[STRERR_BUFSIZE];
	int err = 0;

	if (!wants_samples(lock))
		return 0;

	lock->samplers = calloc(nr_cpus, sizeof(struct bpf_link *));
	if (!lock->samplers)
		return lock_out_of_memory();

	for (int cpu = 0; cpu < nr_cpus && !err; cpu++)
		err = sample_cpu(lock, cpu);

	lock->lacks_samples = err;
	if (!err || !lock->opts->hidden_spin)
		return 0;

	pr_err("--hidden-spin cannot sample the CPU clock: %s.\n"
	       "Check kernel.perf_event_paranoid and the limit on open files.\n",
	       str_error_r(-err, buf, sizeof(buf)));
	return err;
}

void lock_bpf__stop_sampler(struct lock_bpf *lock)
{
	while (lock->nr_samplers)
		bpf_link__destroy(lock->samplers[--lock->nr_samplers]);
	zfree(&lock->samplers);
}
