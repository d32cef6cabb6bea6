// SPDX-License-Identifier: GPL-2.0
/* Say what BPF would have told about blocked waits, and a recording cannot. */
#include <linux/kernel.h>
#include "util/lock/data.h"
#include "util/profile/source/ksyms.h"

int lock_blocked_data__note(struct lock_data *lock, struct profile *profile, u64 seen,
			    bool has_futexes, bool lacks_events)
{
	const u64 nameless = LOCK_TYPES_BLOCKED & ~(LOCK_TYPE_BIT(RUNQUEUE) | LOCK_TYPE_BIT(IDLE) |
						    LOCK_TYPE_BIT(RCU) | LOCK_TYPE_BIT(FLUSH));
	const u64 held = LOCK_TYPE_BIT(FUTEX_MUTEX) | LOCK_TYPE_BIT(FUTEX_PI) |
			 LOCK_TYPE_BIT(FLOCK);
	const u64 wanted = lock->opts->types.mask;
	const struct {
		bool		applies;
		const char	*text;
	} notes[] = {
		{ true, "Waits that began before the recording are left out; -b counts them." },
		{ lacks_events,
		  "Some wakings or switches are missing: a wait may count as running or sleep." },
		{ (seen & nameless) && lock_opts__names_locks(lock->opts),
		  "A recording has no names of futexes, files, devices and sockets; -b has." },
		{ (seen & held) && lock->opts->share_rows,
		  "The owner of a recorded futex or file lock is its waker; -b has the holder." },
		{ !has_futexes && (wanted & LOCK_TYPE_BIT(FUTEX_MUTEX)),
		  "Without sys_enter_futex, a mutex is futex:wait; record with -Y futex." },
		{ wanted & LOCK_TYPE_BIT(FUTEX_RWLOCK),
		  "A recorded rwlock or timed mutex is futex:wait; -b tells them apart." },
		{ wanted & LOCK_TYPE_BIT(QUOTA),
		  "In a recording, quota is part of runqueue; -b tells them apart." },
		{ ksyms__problem(lock->rows.ksyms),
		  "Without the kernel's symbols, every sleep has the type sleep or idle." },
	};
	int err = 0;

	for (size_t i = 0; i < ARRAY_SIZE(notes) && !err; i++) {
		if (notes[i].applies)
			err = profile__note(profile, "%s", notes[i].text);
	}
	return err;
}
