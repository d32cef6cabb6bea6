// SPDX-License-Identifier: GPL-2.0
/* Name a futex by the ELF symbol of the static variable that it is in. */
#include <inttypes.h>
#include <linux/kernel.h>
#include "util/bpf_skel/lock/blocked/variable.h"
#include "util/lock/bpf.h"
#include "util/lock/names/query.h"
#include "util/profile/source/usyms.h"

/* The largest of pthread's locks, an rwlock.  Two mutexes or semaphores need more. */
#define ONE_LOCK_SIZE	56

static const struct blocked_futex *find_futex(struct lock_bpf *lock, u64 id)
{
	size_t size;
	const struct blocked_futex *futex = profile_bpf__interned(lock->bpf, id, &size);

	return size == sizeof(*futex) ? futex : NULL;
}

static struct usyms_variable find_variable(struct lock_bpf *lock, const struct lock_key *key)
{
	const struct blocked_futex *futex = find_futex(lock, blocked_futex__id(&key->ident));

	return usyms__variable(lock->usyms, blocked_key__futex_pid(key), futex ? futex->time_ns : 0,
			       blocked_key__futex_address(key));
}

void lock_bpf__expect_futex(struct lock_bpf *lock, const struct lock_key *key)
{
	if (lock_type__is_futex(key->type) && blocked_key__futex_address(key))
		find_variable(lock, key);
}

void lock_bpf__take_futexes(struct lock_bpf *lock, u64 *ids)
{
	for (int i = 0; i < BLOCKED_NEW_FUTEXES; i++) {
		ids[i] = __atomic_exchange_n(&lock->skel->bss->blocked_new_futexes[i], 0,
					     __ATOMIC_ACQUIRE);
	}
}

void lock_bpf__expect_futexes(struct lock_bpf *lock, const u64 *ids)
{
	for (int i = 0; i < BLOCKED_NEW_FUTEXES; i++) {
		const struct blocked_futex *futex = find_futex(lock, ids[i]);

		if (futex)
			find_variable(lock, &(struct lock_key) { .ident = futex->ident });
	}
}

void lock_bpf__name_futex(struct lock_rows *rows, const struct lock_key *key,
			  struct lock_name *name)
{
	struct lock_bpf *lock = container_of(rows, struct lock_bpf, rows);
	struct usyms_variable variable;

	if (!lock->usyms || !blocked_key__futex_address(key))
		return;

	variable = find_variable(lock, key);
	lock->futex_unreachable |= variable.unreachable;
	if (!variable.name)
		return;

	/* A condition variable sleeps on either of two words inside it. */
	if (variable.offset && variable.size > ONE_LOCK_SIZE) {
		scnprintf(name->name, sizeof(name->name), "%s+%#" PRIx64, variable.name,
			  variable.offset);
	} else {
		scnprintf(name->name, sizeof(name->name), "%s", variable.name);
	}
	scnprintf(name->symbol, sizeof(name->symbol), "%s", name->name);
}

int lock_bpf__note_futexes(struct lock_bpf *lock, struct profile *profile)
{
	if (!lock->futex_unreachable)
		return 0;

	lock->futex_unreachable = false;
	return profile__note(profile,
			     "Some futexes may lack names: their programs' files were replaced, or out of reach, when perf looked.");
}
