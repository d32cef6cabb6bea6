// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the holders of the futexes that threads have slept on since before the trace.
 *
 * BPF reads a futex when its waiter goes to sleep, so it has no owner for these waits.  In a
 * program that hangs they are the only ones, and the lock still names its holder.
 */
#include <sys/uio.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/bpf_skel/lock/blocked/futex.h"
#include "util/lock/why/holders.h"
#include "util/lock/why/row.h"

static bool lacks_holder(const struct profile_row *row)
{
	return row->stat.pending && ROW_NUMBER(row, OWNER_TID) < 0 &&
	       !strcmp(ROW_TEXT(row, OWNER), PROFILE_UNKNOWN) &&
	       (why_row__is(row, "futex:mutex") || why_row__is(row, "futex:pi"));
}

/* Reading memory takes the mmap_lock, which a thread that hangs in the kernel may hold. */
static bool may_hang(const struct profile *profile, s64 pid)
{
	for (size_t i = 0; i < profile->nr_rows; i++) {
		const struct profile_row *row = profile->rows[i];

		if (ROW_NUMBER(row, PID) == pid && row->stat.pending && !why_row__is_idle(row) &&
		    !strstarts(ROW_TEXT(row, TYPE), "futex:") && !why_row__is(row, "flock") &&
		    !why_row__is(row, "runqueue") && !why_row__is(row, "cpu"))
			return true;
	}
	return false;
}

/* The tid that the lock of @row records, or 0 */
static u32 read_holder(const struct profile_row *row)
{
	struct blocked_futex_words words = {};
	struct iovec local = { .iov_base = words.at, .iov_len = sizeof(words.at) };
	struct iovec remote = {
		.iov_base = (void *)(unsigned long)row->key[LOCK_M_ADDR].address,
		.iov_len = sizeof(words.at),
	};
	struct blocked_wait wait = {};

	if (process_vm_readv(ROW_NUMBER(row, TID), &local, 1, &remote, 1, 0) < 0)
		return 0;
	if (why_row__is(row, "futex:pi"))
		return words.at[0] & BLOCKED_FUTEX_TID_MASK;
	return blocked_futex__mutex(&words, &wait) ? wait.holder : 0;
}

/* The tid is one of the waiter's PID namespace, so only a thread of its process is believed. */
static const struct profile_row *find_holder(const struct profile *profile,
					     const struct profile_row *wait)
{
	s64 pid = ROW_NUMBER(wait, PID), tid = may_hang(profile, pid) ? 0 : read_holder(wait);

	for (size_t i = 0; tid && i < profile->nr_rows; i++) {
		const struct profile_row *row = profile->rows[i];

		if (ROW_NUMBER(row, TID) == tid && ROW_NUMBER(row, PID) == pid)
			return row;
	}
	return NULL;
}

int why_holders__find(struct profile *profile)
{
	int err = 0;

	for (size_t i = 0; !err && i < profile->nr_rows; i++) {
		struct profile_row *row = profile->rows[i];
		union profile_value key[LOCK_NR_MEMBERS];
		const struct profile_row *holder;

		holder = lacks_holder(row) ? find_holder(profile, row) : NULL;
		if (!holder)
			continue;
		memcpy(key, row->key, sizeof(key));
		key[LOCK_M_OWNER] = holder->key[LOCK_M_THREAD];
		key[LOCK_M_OWNER_TID] = holder->key[LOCK_M_TID];
		err = profile__add_to_row(profile, profile__findnew(profile, key), row, 0);
		row->stat = (struct profile_stat){};
		row->hist.nr = 0;
	}
	return err;
}
