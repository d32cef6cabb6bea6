// SPDX-License-Identifier: GPL-2.0
/* Turn the words in a blocked wait's key into the names of its lock, object and owner. */
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/bpf_skel/lock/blocked/key.h"
#include "util/bpf_skel/lock/names/socket.h"
#include "util/bpf_skel/lock/work.h"
#include "util/lock/blocked/names.h"
#include "util/lock/names/filter.h"
#include "util/lock/names/query.h"
#include "util/lock/names/socket.h"
#include "util/profile/profile.h"

#define UNNAMED		"(unnamed)"

static const char *const journal_queues[BLOCKED_NR_JOURNAL_QUEUES] = {
	[BLOCKED_JOURNAL_NONE]			= "",
	[BLOCKED_JOURNAL_DONE_COMMIT]		= "journal_s.j_wait_done_commit",
	[BLOCKED_JOURNAL_TRANSACTION_LOCKED]	= "journal_s.j_wait_transaction_locked",
	[BLOCKED_JOURNAL_UPDATES]		= "journal_s.j_wait_updates",
	[BLOCKED_JOURNAL_RESERVED]		= "journal_s.j_wait_reserved",
	[BLOCKED_JOURNAL_FAST_COMMIT]		= "journal_s.j_fc_wait",
};

enum lock_blocked_object lock_blocked__object(const struct lock_key *key, u32 type)
{
	if (key->type == LOCK_TYPE_SLEEP && key->ident.loc)
		return LOCK_BLOCKED_QUEUE;
	if (!key->ident.object || key->type == LOCK_TYPE_RUNQUEUE)
		return LOCK_BLOCKED_NO_OBJECT;
	if (key->type == LOCK_TYPE_SLEEP)
		return type == LOCK_TYPE_THROTTLE ? LOCK_BLOCKED_CGROUP : LOCK_BLOCKED_NO_OBJECT;
	if (key->type == LOCK_TYPE_QUOTA && !key->ident.loc)
		return LOCK_BLOCKED_CGROUP;
	return LOCK_BLOCKED_INTERNED;
}

static void set_lock(struct lock_name *name, const char *text)
{
	scnprintf(name->name, sizeof(name->name), "%s", text);
}

/* A wait queue is named as its spinlock is, less the last member. */
static void name_queue(struct lock_name *name)
{
	char *member = strrchr(name->name, '.');

	if (member && !strcmp(member, ".lock"))
		*member = '\0';
	/* Most queues without a name are completions on the sleeper's own stack. */
	if (!strcmp(name->name, UNNAMED))
		memset(name, 0, sizeof(*name));
}

static void name_lock(const struct lock_key *key, struct lock_name *name)
{
	u64 detail = key->ident.loc;

	if (lock_type__is_futex(key->type)) {
		set_lock(name, UNNAMED);
	} else if (key->type == LOCK_TYPE_FLOCK && detail) {
		set_lock(name, detail & BLOCKED_FL_FLOCK ? "flock" :
			       detail & BLOCKED_FL_OFDLCK ? "ofd" : "posix");
	} else if (key->type == LOCK_TYPE_SYSV_SEM && detail != BLOCKED_NO_SEMAPHORE) {
		scnprintf(name->name, sizeof(name->name), "semid %u", (u32)detail);
	} else if (key->type == LOCK_TYPE_SOCK) {
		set_lock(name, "sock.sk_lock");
	} else if (key->type == LOCK_TYPE_JOURNAL && detail < BLOCKED_NR_JOURNAL_QUEUES) {
		set_lock(name, journal_queues[detail]);
	}
}

static void name_object(const struct lock_key *key, const void *data, size_t size,
			struct lock_name *name)
{
	bool process = lock_type__is_futex(key->type) || key->type == LOCK_TYPE_VMA;
	s32 pid = key->ident.object;
	int len;

	if (!data) {
		data = PROFILE_OTHER;
		size = sizeof(PROFILE_OTHER);
	} else if (key->type == LOCK_TYPE_SOCK && size >= sizeof(struct lock_socket)) {
		lock_socket__name(data, sizeof(struct lock_socket), name->object,
				  sizeof(name->object));
		return;
	}

	len = scnprintf(name->object, sizeof(name->object), "%.*s", (int)size, (const char *)data);
	if (process && pid > 0)
		scnprintf(name->object + len, sizeof(name->object) - len, " (%d)", pid);
}

void lock_blocked__name(const struct lock_key *key, u32 type, const void *data, size_t size,
			struct lock_name *name)
{
	enum lock_blocked_object object = lock_blocked__object(key, type);

	if (object == LOCK_BLOCKED_QUEUE) {
		name_queue(name);
		return;
	}

	memset(name, 0, sizeof(*name));
	name_lock(key, name);
	if (object != LOCK_BLOCKED_NO_OBJECT)
		name_object(key, data, size, name);
	else if (key->type == LOCK_TYPE_RUNQUEUE && key->ident.object)
		scnprintf(name->object, sizeof(name->object), "cpu %u", (u32)key->ident.object - 1);
}

bool lock_blocked__selected(const char *locks, const struct lock_key *key,
			    const struct lock_name *name)
{
	char word[LOCK_NAME_LEN], *end;

	for (size_t len; *locks; locks += len + !!locks[len]) {
		len = strcspn(locks, ",");
		scnprintf(word, sizeof(word), "%.*s", (int)len, locks);
		if (*name->name && lock_name__matches(name->name, word))
			return true;
		/* A variable stands for all the futexes in it. */
		if (lock_type__is_futex(key->type) && strstarts(name->name, word) &&
		    name->name[strlen(word)] == '+')
			return true;
		if (key->addr && strtoull(word, &end, 16) == key->addr && !*end)
			return true;
	}
	return false;
}

const char *lock_blocked__owner_work(const struct lock_key *key, u64 *work)
{
	u64 class = key->owner[1] >> 32 << 32;

	*work = key->owner[1];
	if (key->owner[0] == BLOCKED_OWNER_HRTIMER)
		return "(hrtimer)";
	if (key->owner[0] != BLOCKED_OWNER_WORK)
		return NULL;
	if (class == LOCK_WORK_IRQ)
		return "(irq)";
	if (class == LOCK_WORK_SOFTIRQ)
		return "(s)";
	return *work ? "(w)" : "(interrupt)";
}
