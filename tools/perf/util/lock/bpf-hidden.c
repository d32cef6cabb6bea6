// SPDX-License-Identifier: GPL-2.0
/* --hidden-spin: tell bpf_skel/lock/hidden.bpf.h which functions spin for a lock. */
#include <errno.h>
#include "util/debug.h"
#include "util/dso.h"
#include "util/lock/bpf.h"
#include "util/lock/frames.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/profile/source/ksyms.h"
#include "util/symbol.h"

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
	lock->config->hidden_ns = LOCK_SAMPLE_NS;
	return 0;
}

int lock_bpf__configure_hidden(struct lock_bpf *lock)
{
	return lock->opts->hidden_spin ? find_spinners(lock) : 0;
}
