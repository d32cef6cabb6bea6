// SPDX-License-Identifier: GPL-2.0
/* The table of the types of waits, and the filter -Y. */
#include <errno.h>
#include <strings.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/lock/types.h"
#include "util/profile/parse.h"

struct type_row {
	enum lock_wait_type	type;
	const char		*name;
	const char		*kind;		/* in -Y, it selects all rows that have it */
	const char		*alias;		/* another word for -Y */
	bool			spin_only;	/* in -Y, it selects only the time spent spinning */
};

/* The first row of a type names it in the output. */
static const struct type_row type_rows[] = {
	{ LOCK_TYPE_SPINLOCK,    "spinlock",    "spinlock",     NULL,       false },
	{ LOCK_TYPE_MUTEX,       "mutex",       "mutex",        NULL,       false },
	{ LOCK_TYPE_MUTEX,       "mutex:spin",  "mutex-spin",   NULL,       true },
	{ LOCK_TYPE_RWSEM_R,     "rwsem:R",     "rwsem",        NULL,       false },
	{ LOCK_TYPE_RWSEM_W,     "rwsem:W",     "rwsem",        NULL,       false },
	{ LOCK_TYPE_RWLOCK_R,    "rwlock:R",    "rwlock",       NULL,       false },
	{ LOCK_TYPE_RWLOCK_W,    "rwlock:W",    "rwlock",       NULL,       false },
	{ LOCK_TYPE_PCPU_SEM_R,  "pcpu-sem:R",  "percpu-rwsem", "pcpu-sem", false },
	{ LOCK_TYPE_PCPU_SEM_W,  "pcpu-sem:W",  "percpu-rwsem", "pcpu-sem", false },
	{ LOCK_TYPE_RT_MUTEX,    "rt-mutex",    "rt-mutex",     "rtmutex",  false },
	{ LOCK_TYPE_RWLOCK_RT_R, "rwlock-rt:R", "rwlock-rt",    NULL,       false },
	{ LOCK_TYPE_RWLOCK_RT_W, "rwlock-rt:W", "rwlock-rt",    NULL,       false },
	{ LOCK_TYPE_SEMAPHORE,   "semaphore",   "semaphore",    NULL,       false },

	{ LOCK_TYPE_FUTEX_MUTEX,     "futex:mutex",     "futex",    NULL, false },
	{ LOCK_TYPE_FUTEX_RWLOCK,    "futex:rwlock",    "futex",    NULL, false },
	{ LOCK_TYPE_FUTEX_PI,        "futex:pi",        "futex",    NULL, false },
	{ LOCK_TYPE_FUTEX_WAIT,      "futex:wait",      "futex",    NULL, false },
	{ LOCK_TYPE_FLOCK,           "flock",           "flock",    NULL, false },
	{ LOCK_TYPE_SYSV_SEM,        "sysv-sem",        "sysv-sem", NULL, false },
	{ LOCK_TYPE_FOLIO_LOCK,      "folio:lock",      "folio",    NULL, false },
	{ LOCK_TYPE_FOLIO_WRITEBACK, "folio:writeback", "folio",    NULL, false },
	{ LOCK_TYPE_BUFFER,          "buffer",          "buffer",   NULL, false },
	{ LOCK_TYPE_SOCK,            "sock",            "sock",     NULL, false },
	{ LOCK_TYPE_VMA,             "vma",             "vma",      NULL, false },
	{ LOCK_TYPE_JOURNAL,         "journal",         "journal",  NULL, false },
	{ LOCK_TYPE_IO,              "io",              "io",       NULL, false },
	{ LOCK_TYPE_THROTTLE,        "throttle",        "throttle", NULL, false },
	{ LOCK_TYPE_RCU,             "rcu",             "rcu",      NULL, false },
	{ LOCK_TYPE_FLUSH,           "flush",           "flush",    NULL, false },
	{ LOCK_TYPE_SLEEP,           "sleep",           "sleep",    NULL, false },
	{ LOCK_TYPE_RUNQUEUE,        "runqueue",        "runqueue", NULL, false },
	{ LOCK_TYPE_QUOTA,           "quota",           "quota",    NULL, false },
	{ LOCK_TYPE_IDLE,            "idle",            "idle",     NULL, false },
	{ LOCK_TYPE_CPU,             "cpu",             "cpu",      NULL, false },
};

static const struct type_row *find_type(enum lock_wait_type type)
{
	static const struct type_row unknown = { .name = "unknown", .kind = "unknown" };

	for (size_t i = 0; i < ARRAY_SIZE(type_rows); i++) {
		if (type_rows[i].type == type)
			return &type_rows[i];
	}
	return &unknown;
}

const char *lock_wait_type__name(enum lock_wait_type type)
{
	return find_type(type)->name;
}

const char *lock_wait_type__kind(enum lock_wait_type type)
{
	return find_type(type)->kind;
}

/* The types that the word "all" or "stall" stands for, or 0 */
static u64 find_set(const char *word)
{
	u64 all = 0;

	for (size_t i = 0; i < ARRAY_SIZE(type_rows); i++)
		all |= 1ULL << type_rows[i].type;
	all &= ~LOCK_TYPE_BIT(CPU);

	if (!strcasecmp(word, "all"))
		return all;
	return strcasecmp(word, "stall") ? 0 : all & ~LOCK_TYPES_IDLE;
}

bool lock_type_filter__is_all(const struct lock_type_filter *filter)
{
	return !(find_set("all") & ~filter->mask) && filter->mutex_sleep;
}

static int add_type(const char *word, void *arg)
{
	struct profile_near near = { .word = word };
	struct lock_type_filter *filter = arg;
	u64 set = find_set(word);
	bool found = set;

	filter->mask |= set;
	filter->mutex_sleep |= found;
	profile_near__offer(&near, "stall");

	for (size_t i = 0; i < ARRAY_SIZE(type_rows); i++) {
		const struct type_row *row = &type_rows[i];

		if (row->type == LOCK_TYPE_CPU)
			continue;

		profile_near__offer(&near, row->name);
		if (strcasecmp(word, row->name) && strcasecmp(word, row->kind) &&
		    strcasecmp(word, row->alias ?: row->kind))
			continue;

		filter->mask |= 1ULL << row->type;
		filter->mutex_sleep |= row->type == LOCK_TYPE_MUTEX && !row->spin_only;
		found = true;
	}
	if (found)
		return 0;

	pr_err("-Y: there is no lock type '%s'.%s\n"
	       "Types: spinlock, mutex, mutex:spin, rt-mutex, semaphore; and with :R, :W or\n"
	       "neither, rwsem, rwlock, rwlock-rt, pcpu-sem.\n"
	       "Other waits: futex[:mutex|:rwlock|:pi|:wait], flock, sysv-sem, buffer, sock,\n"
	       "folio[:lock|:writeback], vma, journal, io, throttle, rcu, flush, sleep,\n"
	       "runqueue, quota, idle. Sets: all, stall.\n", word, profile_near__hint(&near));
	return -EINVAL;
}

int lock_type_filter__parse(struct lock_type_filter *filter, const char *list)
{
	return profile_parse__words("-Y", list, add_type, filter);
}

bool lock_type_filter__selects(const struct lock_type_filter *filter, u32 flags)
{
	return !filter->mask || (filter->mask >> lock_flags__type(flags) & 1);
}
