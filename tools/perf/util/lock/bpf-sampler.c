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
#include "util/dso.h"
#include "util/lock/bpf.h"
#include "util/lock/frames.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/profile/source/ksyms.h"
#include "util/symbol.h"

/* About 997 Hz, out of step with any timer tick */
#define PERIOD_NS	1003009

static bool wants_samples(const struct lock_bpf *lock)
{
	return lock->opts->hidden_spin || (lock->opts->keys & LOCK_OWNER_STACK_KEYS);
}

static int find_spinners(struct lock_bpf *lock)
{
	struct machine *machine = ksyms__machine(lock->ksyms);
	struct lock_spinner *spinner = lock->config->spinners;
	struct symbol *symbol;
	struct rb_node *node;
	struct map *map;

	if (!machine) {
		pr_err("--hidden-spin needs function names. %s\n", ksyms__problem(lock->ksyms));
		return -ENOENT;
	}

	map = machine__kernel_map(machine);
	map__for_each_symbol(map, symbol, node) {
		enum lock_role role = lock_frames__role(symbol->name);

		if (role < LOCK_ROLE_SPINS || spinner == lock->config->spinners + LOCK_MAX_SPINNERS)
			continue;

		spinner->text.start = map__unmap_ip(map, symbol->start);
		spinner->text.size = symbol->end - symbol->start;
		spinner->has_type = role != LOCK_ROLE_SPINS;
		spinner->type = role == LOCK_ROLE_SPINS_FOR_RWSEM ? LOCK_F_WRITE : LOCK_F_SPIN;
		spinner++;
	}

	if (spinner == lock->config->spinners) {
		pr_err("--hidden-spin knows none of this kernel's spinning functions.\n");
		return -ENOENT;
	}
	lock->config->hidden_ns = PERIOD_NS;
	return 0;
}

int lock_bpf__configure_sampler(struct lock_bpf *lock)
{
	bpf_program__set_autoload(lock->skel->progs.lock_sample, wants_samples(lock));
	return lock->opts->hidden_spin ? find_spinners(lock) : 0;
}

static int sample_cpu(struct lock_bpf *lock, int cpu)
{
	struct perf_event_attr attr = {
		.size		= sizeof(attr),
		.type		= PERF_TYPE_SOFTWARE,
		.config		= PERF_COUNT_SW_CPU_CLOCK,
		.sample_period	= PERIOD_NS,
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
