// SPDX-License-Identifier: GPL-2.0
/* Choose the programs of bpf_skel/lock/owner/stack.bpf.h, which see releases and take stacks. */
#include "util/lock/bpf.h"

/* A holder that its lock does not name is known only from contended_release. */
static void configure_offcpus(struct lock_contention_bpf *skel)
{
	struct bpf_map *map = skel->maps.lock_offcpus;
	bool wanted = bpf_program__autoload(skel->progs.lock_release) &&
		      bpf_program__autoload(skel->progs.lock_switch);

	skel->rodata->lock_has_offcpus = wanted;
	bpf_map__set_value_size(map, bpf_map__value_size(map) +
				     skel->rodata->profile_config.max_stack * sizeof(u64));
	profile_bpf__size_map(map, wanted ? LOCK_NR_TASK_ENTRIES : 0);
}

void lock_bpf__configure_owner_stacks(struct lock_bpf *lock)
{
	struct lock_contention_bpf *skel = lock->skel;
	bool stacks = lock->config->by_owner_stack;
	bool owners = lock->opts->owners;

	lock->sees_releases = owners && profile_bpf__has_tracepoint("contended_release");
	bpf_program__set_autoload(skel->progs.lock_release, lock->sees_releases);
	bpf_program__set_autoload(skel->progs.lock_wake_waiter,
				  lock->config->by_owner_ustack && !lock->sees_releases);
	bpf_program__set_autoload(skel->progs.lock_switch, stacks);
	bpf_program__set_autoload(skel->progs.lock_sleepers, stacks);
	configure_offcpus(skel);
}

int lock_bpf__visit_sleepers(struct lock_bpf *lock)
{
	struct bpf_link *iterator = lock->skel->links.lock_sleepers;

	return iterator ? profile_bpf__iterate(iterator, "sleeping lock owners") : 0;
}
