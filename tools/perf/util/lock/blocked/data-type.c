// SPDX-License-Identifier: GPL-2.0
/*
 * The type of a recorded sleep.  BPF reads the task's system call or the waiter on its stack;
 * a recording has neither, so the functions that queue those waiters stand for them.
 */
#include <errno.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/bpf_skel/lock/flags.h"
#include "util/lock/blocked/data-type.h"
#include "util/lock/blocked/frames.h"
#include "util/lock/frames.h"
#include "util/profile/idmap.h"
#include "util/profile/source/ksyms.h"

/* The tracepoint's, the scheduler's, and those up to the function that tells */
#define TYPE_FRAMES	10

/* Of those that a stack has, the first decides. */
static const struct sleep_rule {
	const char		*function;
	enum lock_wait_type	type;
	bool			interruptible;
} rules[] = {
	{ "futex_wait",				LOCK_TYPE_FUTEX_WAIT, true },
	{ "futex_wait_multiple",		LOCK_TYPE_FUTEX_WAIT, true },
	{ "futex_wait_queue",			LOCK_TYPE_FUTEX_WAIT, true },
	{ "futex_wait_requeue_pi",		LOCK_TYPE_FUTEX_WAIT, true },
	{ "futex_do_wait",			LOCK_TYPE_FUTEX_WAIT, true },
	{ "futex_lock_pi",			LOCK_TYPE_FUTEX_PI, true },
	{ "locks_lock_inode_wait",		LOCK_TYPE_FLOCK, true },
	{ "flock_lock_inode_wait",		LOCK_TYPE_FLOCK, true },
	{ "do_lock_file_wait",			LOCK_TYPE_FLOCK, true },
	{ "fcntl_setlk",			LOCK_TYPE_FLOCK, true },
	{ "__do_semtimedop",			LOCK_TYPE_SYSV_SEM, true },
	{ "do_semtimedop",			LOCK_TYPE_SYSV_SEM, true },

	{ "folio_wait_private_2",		LOCK_TYPE_IO, false },
	{ "folio_wait_private_2_killable",	LOCK_TYPE_IO, false },
	{ "folio_wait_writeback",		LOCK_TYPE_FOLIO_WRITEBACK, false },
	{ "folio_wait_writeback_killable",	LOCK_TYPE_FOLIO_WRITEBACK, false },
	{ "folio_wait_bit_common",		LOCK_TYPE_FOLIO_LOCK, false },
	{ "migration_entry_wait_on_locked",	LOCK_TYPE_FOLIO_LOCK, false },
	{ "__lock_sock",			LOCK_TYPE_SOCK, false },
	{ "__vma_start_write",			LOCK_TYPE_VMA, false },
	{ "__vma_enter_locked",			LOCK_TYPE_VMA, false },
	{ "__vma_start_exclude_readers",	LOCK_TYPE_VMA, false },
	{ "__wait_on_buffer",			LOCK_TYPE_BUFFER, false },
	{ "__lock_buffer",			LOCK_TYPE_BUFFER, false },
	/* The two above may leave no frame.  Other bits are waited for with bit_wait(). */
	{ "bit_wait_io",			LOCK_TYPE_BUFFER, false },
	{ "io_schedule",			LOCK_TYPE_IO, false },
	{ "io_schedule_timeout",		LOCK_TYPE_IO, false },
};

/* The index of the rule for @function, or the number of rules */
static long find_rule(const char *function)
{
	/* The compiler's copies of a function end in ".isra.0" and the like. */
	size_t len = strcspn(function, "."), i;

	for (i = 0; i < ARRAY_SIZE(rules); i++) {
		if (!strncmp(function, rules[i].function, len) && !rules[i].function[len])
			break;
	}
	return i;
}

int lock_blocked_data__type(struct hashmap *cache, struct ksyms *ksyms, const u64 *ips,
			    unsigned int nr, bool interruptible)
{
	const long none = ARRAY_SIZE(rules);
	long best = none, rule;
	unsigned int skip;
	u32 type;

	for (unsigned int i = 0; i < nr && i < TYPE_FRAMES; i++) {
		if (!hashmap__find(cache, ips[i], &rule)) {
			rule = find_rule(ksyms__function(ksyms, ips[i]) ?: "");
			if (hashmap__add(cache, ips[i], rule))
				return -ENOMEM;
		}
		if (rule < best && rules[rule].interruptible == interruptible)
			best = rule;
	}
	type = best != none ? rules[best].type : interruptible ? LOCK_TYPE_IDLE : LOCK_TYPE_SLEEP;
	if (interruptible)
		return type;

	/* Some types come from the stack for BPF too. */
	skip = lock_frames__before_locking(ksyms, ips, nr);
	skip += lock_frames__of_locking(ksyms, ips + skip, nr - skip);
	return lock_blocked__type(ksyms, type, ips + skip, nr - skip);
}
