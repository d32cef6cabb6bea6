// SPDX-License-Identifier: GPL-2.0
/* Tell the locking code's frames in a kernel stack from its caller's, and apply -S. */
#include <elf.h>
#include <errno.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/debug.h"
#include "util/dso.h"
#include "util/lock/frames.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/profile/source/frames.h"
#include "util/profile/source/verbose.h"
#include "util/strlist.h"
#include "util/symbol.h"

/* Helpers of the locking code that the compiler has left outside its section */
#define MAX_STRAY_FRAMES	2

static const struct {
	const char	*name;
	enum lock_role	role;
} roles[] = {
	{ "rwsem_down_write_slowpath",				LOCK_ROLE_SPINS_FOR_RWSEM },
	{ "queued_spin_lock_slowpath",				LOCK_ROLE_SPINS_FOR_SPINLOCK },
	{ "native_queued_spin_lock_slowpath",			LOCK_ROLE_SPINS_FOR_SPINLOCK },
	{ "__pv_queued_spin_lock_slowpath",			LOCK_ROLE_SPINS_FOR_SPINLOCK },
	{ "rwsem_optimistic_spin",				LOCK_ROLE_SPINS },
	{ "rwsem_spin_on_owner",				LOCK_ROLE_SPINS },
	{ "osq_lock",						LOCK_ROLE_SPINS },
	{ "osq_unlock",						LOCK_ROLE_SPINS },
	{ "osq_wait_next",					LOCK_ROLE_SPINS },
	{ "__raw_callee_save___kvm_vcpu_is_preempted",		LOCK_ROLE_SPINS },
	{ "__raw_callee_save___native_vcpu_is_preempted",	LOCK_ROLE_SPINS },

	/* With CONFIG_DEBUG_SPINLOCK */
	{ "do_raw_spin_lock",					LOCK_ROLE_OTHER },
	{ "do_raw_read_lock",					LOCK_ROLE_OTHER },
	{ "do_raw_write_lock",					LOCK_ROLE_OTHER },
	{ "do_raw_spin_unlock",					LOCK_ROLE_OTHER },

	/* Where lock:contended_release fires */
	{ "up",							LOCK_ROLE_OTHER },
	{ "up_read",						LOCK_ROLE_OTHER },
	{ "up_write",						LOCK_ROLE_OTHER },
	{ "__up_read",						LOCK_ROLE_OTHER },
	{ "__up_write",						LOCK_ROLE_OTHER },
	{ "downgrade_write",					LOCK_ROLE_OTHER },
	{ "percpu_up_write",					LOCK_ROLE_OTHER },
	{ "__percpu_up_read",					LOCK_ROLE_OTHER },
	{ "queued_spin_release_traced",				LOCK_ROLE_OTHER },
};

enum lock_role lock_frames__role(const char *function)
{
	/* The compiler's copies of a function end in ".constprop.0" and the like. */
	size_t len = strcspn(function, ".");

	for (size_t i = 0; i < ARRAY_SIZE(roles); i++) {
		if (!strncmp(function, roles[i].name, len) && !roles[i].name[len])
			return roles[i].role;
	}
	/* The paravirt variants of the traced unlock; a sample that hits a mitigated return */
	if (strstr(function, "queued_spin_unlock") || strstarts(function, "srso_"))
		return LOCK_ROLE_OTHER;
	return LOCK_ROLE_NONE;
}

static bool is_locking(struct ksyms *ksyms, u64 ip)
{
	const char *function = ksyms__function(ksyms, ip);

	return function && (machine__is_lock_function(ksyms__machine(ksyms), ip) ||
			    lock_frames__role(function) != LOCK_ROLE_NONE);
}

unsigned int lock_frames__before_locking(struct ksyms *ksyms, const u64 *ips, unsigned int nr)
{
	unsigned int tracer = profile_frames__of_tracer(ksyms, ips, nr);

	for (unsigned int i = tracer; i < nr && i <= tracer + MAX_STRAY_FRAMES; i++) {
		if (is_locking(ksyms, ips[i]))
			return i;
	}
	return tracer;
}

unsigned int lock_frames__of_locking(struct ksyms *ksyms, const u64 *ips, unsigned int nr)
{
	unsigned int count = 0;

	while (count + 1 < nr && is_locking(ksyms, ips[count]))
		count++;
	return count;
}

bool lock_frames__match(struct ksyms *ksyms, const u64 *ips, unsigned int nr,
			struct strlist *words)
{
	for (unsigned int i = 0; i < nr; i++) {
		const char *function = ksyms__function(ksyms, ips[i]);
		struct str_node *word;

		strlist__for_each_entry(word, words) {
			if (function && strstr(function, word->s))
				return true;
		}
	}
	return false;
}

static int map_has_function(struct map *map, void *word)
{
	struct rb_node *node;
	struct symbol *sym;

	dso__for_each_symbol(map__dso(map), sym, node) {
		if (symbol__type(sym) == STT_FUNC && strstr(sym->name, word))
			return 1;
	}
	return 0;
}

static int get_unloaded(struct map *map, void *result)
{
	if (dso__loaded(map__dso(map)))
		return 0;

	*(struct map **)result = map__get(map);
	return 1;
}

static bool has_function(struct maps *maps, const char *word)
{
	struct map *module;
	int level;

	if (maps__for_each_map(maps, map_has_function, (void *)word))
		return true;

	/* The modules of perf.data are read on demand.  That adds maps, so not during a walk. */
	level = verbose__lower();
	while (maps__for_each_map(maps, get_unloaded, &module)) {
		map__load(module);
		map__put(module);
	}
	verbose__restore(level);
	return maps__for_each_map(maps, map_has_function, (void *)word);
}

int lock_frames__check_words(struct ksyms *ksyms, struct strlist *words)
{
	struct machine *machine = ksyms__machine(ksyms);
	struct str_node *word;

	if (!machine) {
		pr_err("-S needs function names. %s\n", ksyms__problem(ksyms));
		return -EINVAL;
	}

	strlist__for_each_entry(word, words) {
		if (has_function(machine__kernel_maps(machine), word->s))
			continue;
		pr_err("-S: no function of the kernel has '%s' in its name.\n"
		       "Check the spelling in /proc/kallsyms. If the function was inlined, name its\n"
		       "caller; if it is in a module, load that before tracing.\n", word->s);
		return -EINVAL;
	}
	return 0;
}
