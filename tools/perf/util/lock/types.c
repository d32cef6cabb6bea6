// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <strings.h>
#include <linux/kernel.h>
#include "util/bpf_skel/lock/flags.h"
#include "util/debug.h"
#include "util/lock/types.h"
#include "util/profile/parse.h"

struct lock_type {
	const char	*name;
	const char	*kind;
	const char	*alias;		/* for -Y alone */
	u32		flags;
};

static const struct lock_type lock_types[] = {
	{ "spinlock",	 "spinlock",	 NULL,		LOCK_F_SPIN },
	{ "mutex",	 "mutex",	 NULL,		LOCK_F_MUTEX },
	{ "mutex:spin",	 "mutex-spin",	 NULL,		LOCK_F_MUTEX | LOCK_F_SPIN },
	{ "rwsem:R",	 "rwsem",	 NULL,		LOCK_F_READ },
	{ "rwsem:W",	 "rwsem",	 NULL,		LOCK_F_WRITE },
	{ "rwlock:R",	 "rwlock",	 NULL,		LOCK_F_READ | LOCK_F_SPIN },
	{ "rwlock:W",	 "rwlock",	 NULL,		LOCK_F_WRITE | LOCK_F_SPIN },
	{ "pcpu-sem:R",	 "percpu-rwsem", "pcpu-sem",	LOCK_F_READ | LOCK_F_PERCPU },
	{ "pcpu-sem:W",	 "percpu-rwsem", "pcpu-sem",	LOCK_F_WRITE | LOCK_F_PERCPU },
	{ "rt-mutex",	 "rt-mutex",	 "rtmutex",	LOCK_F_RT },
	{ "rwlock-rt:R", "rwlock-rt",	 NULL,		LOCK_F_READ | LOCK_F_RT },
	{ "rwlock-rt:W", "rwlock-rt",	 NULL,		LOCK_F_WRITE | LOCK_F_RT },
	{ "semaphore",	 "semaphore",	 NULL,		0 },
};

static const struct lock_type *find_type(u32 flags)
{
	static const struct lock_type unknown = { .name = "unknown", .kind = "unknown" };

	for (size_t i = 0; i < ARRAY_SIZE(lock_types); i++) {
		if (lock_types[i].flags == lock_flags__type(flags))
			return &lock_types[i];
	}
	return &unknown;
}

const char *lock_flags__name(u32 flags)
{
	return find_type(flags)->name;
}

const char *lock_flags__kind(u32 flags)
{
	return find_type(flags)->kind;
}

static int add_type(const char *word, void *arg)
{
	struct profile_near near = { .word = word };
	struct lock_types *types = arg;
	bool found = false;

	for (size_t i = 0; i < ARRAY_SIZE(lock_types); i++) {
		const struct lock_type *type = &lock_types[i];

		profile_near__offer(&near, type->name);
		if (strcasecmp(word, type->name) && strcasecmp(word, type->kind) &&
		    strcasecmp(word, type->alias ?: type->kind))
			continue;

		types->mask |= 1ULL << lock_flags__type(type->flags);
		types->mutex_sleep |= type->flags == LOCK_F_MUTEX;
		found = true;
	}
	if (found)
		return 0;

	pr_err("-Y: there is no lock type '%s'.%s\n"
	       "Types: spinlock, mutex, mutex:spin, rt-mutex, semaphore; and with :R, :W or\n"
	       "neither, rwsem, rwlock, rwlock-rt, pcpu-sem.\n", word, profile_near__hint(&near));
	return -EINVAL;
}

int lock_types__parse(struct lock_types *types, const char *list)
{
	return profile_parse__words("-Y", list, add_type, types);
}

bool lock_types__selects(const struct lock_types *types, u32 flags)
{
	return !types->mask || (types->mask >> lock_flags__type(flags) & 1);
}
