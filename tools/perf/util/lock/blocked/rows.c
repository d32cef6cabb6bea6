// SPDX-License-Identifier: GPL-2.0
/* Filter and name the rows of blocked waits, for BPF and perf.data alike. */
#include <limits.h>
#include <linux/kernel.h>
#include "util/lock/blocked/frames.h"
#include "util/lock/blocked/names.h"
#include "util/lock/names/names.h"
#include "util/lock/options.h"
#include "util/lock/rows.h"
#include "util/profile/source/ksyms.h"
#include "util/strlist.h"

static bool select_blocked(struct lock_rows *rows, const struct lock_key *key,
			   const struct lock_name *name)
{
	struct str_node *word, *next;

	if (!lock_blocked__selected(rows->opts->locks, key, name))
		return false;

	if (rows->unmatched) {
		strlist__for_each_entry_safe(word, next, rows->unmatched) {
			if (lock_blocked__selected(word->s, key, name))
				strlist__remove(rows->unmatched, word);
		}
	}
	return true;
}

bool lock_rows__resolve_blocked(struct lock_rows *rows, const struct lock_key *key,
				struct lock_name_query *lock, struct lock_name *name)
{
	struct lock_name_query queue = {
		.addr = key->addr, .flags = LOCK_F_SPIN, .ident = key->ident,
	};
	const struct lock_opts *opts = rows->opts;
	const void *data = NULL;
	unsigned int nr_waiting;
	char path[PATH_MAX];
	size_t size = 0;

	if (lock_blocked__caller(key))
		lock->nr_frames = 0;
	lock->flags = lock_blocked__type(rows->ksyms, key->type, lock->stack, lock->nr_frames);
	if (!(opts->types.mask >> lock->flags & 1))
		return false;
	nr_waiting = lock_blocked__waiting_frames(rows->ksyms, lock->stack, lock->nr_frames);
	if (nr_waiting)
		lock->stack += nr_waiting;
	lock->nr_frames -= nr_waiting;

	switch (lock_blocked__object(key, lock->flags)) {
	case LOCK_BLOCKED_QUEUE:
		if (!lock_names__resolve(rows->names, &queue, name))
			return false;
		break;
	case LOCK_BLOCKED_CGROUP:
		rows->cgroup(rows, key->ident.object, path, sizeof(path));
		data = path;
		size = sizeof(path);
		break;
	case LOCK_BLOCKED_INTERNED:
		data = rows->interned ? rows->interned(rows, key->ident.object, &size) : NULL;
		break;
	case LOCK_BLOCKED_NO_OBJECT:
	default:
		break;
	}

	lock_blocked__name(key, lock->flags, data, size, name);
	if (lock_type__is_futex(key->type) && rows->futex)
		rows->futex(rows, key, name);
	return !opts->locks || select_blocked(rows, key, name);
}

bool lock_rows__name_blocked(struct lock_rows *rows, struct profile *table, u32 keys,
			     const struct lock_key *key, union profile_value *values)
{
	const char *caller = lock_blocked__caller(key), *prefix;
	char text[KSYMS_NAME_LEN];
	u64 work;
	int len;

	if (caller && (keys & (LOCK_KEY(CALLER) | LOCK_KEY(STACK)))) {
		struct profile_frame frame = { .name = profile__text(table, caller) };

		if (!frame.name)
			return false;
		if (keys & LOCK_KEY(CALLER))
			values[LOCK_M_CALLER].text = frame.name;
		if (keys & LOCK_KEY(STACK)) {
			values[LOCK_M_STACK].stack = profile__stack(table, &frame, 1);
			if (!values[LOCK_M_STACK].stack)
				return false;
		}
	}

	prefix = lock_blocked__owner_work(key, &work);
	if (!prefix || !(keys & LOCK_KEY(OWNER)))
		return true;

	len = scnprintf(text, sizeof(text), "%s", prefix);
	rows->work(rows, work, text + len, sizeof(text) - len);
	values[LOCK_M_OWNER].text = profile__text(table, text);
	return values[LOCK_M_OWNER].text;
}
