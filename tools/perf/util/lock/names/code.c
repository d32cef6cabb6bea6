// SPDX-License-Identifier: GPL-2.0
/*
 * The addresses of global locks, from the instructions of the functions that take them.
 *
 * On x86-64, mutex_lock(&rtnl_mutex) is "mov $rtnl_mutex,%rdi" and, a few bytes later, a
 * call or jump.  A function counts only if it passes exactly one such constant to the
 * locking functions of the lock's type.  A lock is found only if the functions that count
 * agree, and no other lock gets the same address.  In a kernel that we have not seen, a
 * function may take another lock, so with only one that counts the name is inferred.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/debug.h"
#include "util/lock/names/code.h"
#include "util/lock/names/core-locks.h"
#include "util/lock/names/globals.h"
#include "util/lock/names/kmem.h"
#include "util/lock/names/types.h"
#include "util/profile/idmap.h"
#include "util/profile/source/ksyms.h"

#define MOV_TO_RDI	"\x48\xc7\xc7"
#define MOV_SIZE	7
#define CALL		0xe8
#define JUMP		0xe9
#define SHORT_JUMP	0xeb
#define CALL_SIZE	5
/* The most bytes between the mov and the call */
#define MAX_GAP		32
#define MAX_FUNCTION	(64 << 10)

struct primitive {
	const char		*prefix;
	enum lock_core_type	type;
	const char		*argument;	/* the struct that it locks */
};

static const struct primitive primitives[] = {
	{ "_raw_spin_lock",	LOCK_CORE_SPINLOCK,	"raw_spinlock" },
	{ "rt_spin_lock",	LOCK_CORE_SPINLOCK,	"spinlock" },
	{ "_raw_read_lock",	LOCK_CORE_RWLOCK,	"qrwlock" },
	{ "_raw_write_lock",	LOCK_CORE_RWLOCK,	"qrwlock" },
	{ "rt_read_lock",	LOCK_CORE_RWLOCK,	"rwbase_rt" },
	{ "rt_write_lock",	LOCK_CORE_RWLOCK,	"rwbase_rt" },
	{ "mutex_lock",		LOCK_CORE_MUTEX,	"mutex" },
	{ "down_read",		LOCK_CORE_RWSEM,	"rw_semaphore" },
	{ "down_write",		LOCK_CORE_RWSEM,	"rw_semaphore" },
	{ "__percpu_down_read",	LOCK_CORE_PERCPU_RWSEM,	"percpu_rw_semaphore" },
	{ "percpu_down_write",	LOCK_CORE_PERCPU_RWSEM,	"percpu_rw_semaphore" },
};

/* The constants that some code passes to locking functions. */
struct finding {
	u64			addr;		/* the last one, or 0 */
	unsigned int		nr;
	bool			several;	/* they differ */
	const struct primitive	*primitive;
};

/* One of the functions in lock_cores[].  Static functions can share a name. */
struct function {
	const char	*name;
	u64		start;
	u64		size;
	unsigned int	copies;
};

struct candidate {
	struct function	functions[LOCK_CORE_FUNCTIONS];
	struct finding	found;
};

static void finding__add(struct finding *finding, u64 addr, const struct primitive *primitive)
{
	finding->several |= finding->addr && finding->addr != addr;
	finding->nr++;
	finding->addr = addr;
	finding->primitive = primitive;
}

static s64 operand(const u8 *bytes)
{
	s32 value;

	memcpy(&value, bytes, sizeof(value));
	return value;
}

/* The locking function that the first call or jump in @code, which is at @ip, leads to. */
static const struct primitive *next_call(struct ksyms *ksyms, const u8 *code, size_t size, u64 ip)
{
	for (size_t at = 0; at < MAX_GAP && at + CALL_SIZE <= size; at++) {
		const char *target;
		u64 offset;

		if (code[at] == SHORT_JUMP)
			break;
		if (code[at] != CALL && code[at] != JUMP)
			continue;

		ip += at + CALL_SIZE + operand(code + at + 1);
		target = ksyms__symbol(ksyms, ip, &offset);
		for (size_t i = 0; target && !offset && i < ARRAY_SIZE(primitives); i++) {
			if (strstarts(target, primitives[i].prefix))
				return &primitives[i];
		}
		break;
	}
	return NULL;
}

/* @code is scratch space of MAX_FUNCTION bytes. */
static struct finding scan(struct lock_kmem *kmem, struct ksyms *ksyms,
			   const struct function *function, enum lock_core_type type, u8 *code)
{
	struct finding finding = {};

	if (type == LOCK_CORE_SEQLOCK)
		type = LOCK_CORE_SPINLOCK;
	if (function->copies != 1 || function->size > MAX_FUNCTION ||
	    !kmem->read(kmem, function->start, code, function->size))
		return finding;

	for (size_t end = MOV_SIZE; end <= function->size; end++) {
		const struct primitive *primitive;

		if (memcmp(code + end - MOV_SIZE, MOV_TO_RDI, strlen(MOV_TO_RDI)))
			continue;
		primitive = next_call(ksyms, code + end, function->size - end,
				      function->start + end);
		if (primitive && primitive->type == type)
			finding__add(&finding, operand(code + end - sizeof(s32)), primitive);
	}
	return finding;
}

/* The offset of the spinlock in a seqlock_t, which has no struct name in older kernels. */
static long seqlock_offset(struct kbtf *types)
{
	long seqlock = kbtf__offset(types, "neighbour", "ha_lock");

	return seqlock < 0 ? -1 : kbtf__offset(types, "neighbour", "ha_lock.lock") - seqlock;
}

static int add_found(struct kbtf *types, const struct candidate *candidates, size_t nr,
		     struct lock_globals *globals)
{
	const struct finding *found = &candidates[nr].found;
	const struct lock_core *core = &lock_cores[nr];
	long offset = core->type == LOCK_CORE_SEQLOCK ? seqlock_offset(types) : 0;
	bool sure = found->addr && !found->several && offset >= 0;
	u32 size;

	for (size_t i = 0; i < lock_nr_cores; i++)
		sure &= i == nr || candidates[i].found.addr != found->addr;
	if (!sure) {
		pr_debug2("Lock names: %s is not found\n", core->name);
		return 0;
	}

	size = offset + (kbtf__size(types, found->primitive->argument) ?: 1);
	pr_debug2("Lock names: %s is at %" PRIx64 ", %u bytes\n", core->name, found->addr - offset,
		  size);
	if (lock_globals__add(globals, core->name, found->addr - offset, size))
		return -ENOMEM;
	globals->all[globals->nr - 1].inferred = found->nr == 1;
	return 0;
}

static int note_function(const char *name, u64 start, u64 size, void *arg)
{
	struct hashmap *by_name = arg;
	struct hashmap_entry *entry;
	long hash = str_hash(name);

	hashmap__for_each_key_entry(by_name, entry, hash) {
		struct function *function = entry->pvalue;

		if (!strcmp(function->name, name))
			*function = (struct function){ name, start, size, function->copies + 1 };
	}
	return 0;
}

static int find_functions(struct ksyms *ksyms, struct candidate *candidates)
{
	struct hashmap by_name;
	int err = 0;

	idmap__init(&by_name);
	for (size_t i = 0; i < lock_nr_cores; i++) {
		for (int j = 0; !err && j < LOCK_CORE_FUNCTIONS; j++) {
			struct function *function = &candidates[i].functions[j];

			function->name = lock_cores[i].functions[j];
			if (!function->name)
				break;
			err = hashmap__append(&by_name, str_hash(function->name), function);
		}
	}
	if (!err)
		err = ksyms__visit_functions(ksyms, note_function, &by_name);
	hashmap__clear(&by_name);
	return err;
}

int lock_code__add_globals(struct lock_kmem *kmem, struct kbtf *types, struct ksyms *ksyms,
			   struct lock_globals *globals)
{
	struct candidate *candidates = calloc(lock_nr_cores, sizeof(*candidates));
	u8 *code = malloc(MAX_FUNCTION);
	int err = candidates && code ? find_functions(ksyms, candidates) : -ENOMEM;

	for (size_t i = 0; !err && i < lock_nr_cores; i++) {
		for (int j = 0; j < LOCK_CORE_FUNCTIONS; j++) {
			struct finding one = scan(kmem, ksyms, &candidates[i].functions[j],
						  lock_cores[i].type, code);

			if (one.addr && !one.several)
				finding__add(&candidates[i].found, one.addr, one.primitive);
		}
	}
	for (size_t i = 0; !err && i < lock_nr_cores; i++)
		err = add_found(types, candidates, i, globals);

	free(code);
	free(candidates);
	return err;
}

void lock_code__mark_seqlocks(struct kbtf *types, struct lock_globals *globals)
{
	long offset = seqlock_offset(types);

	for (size_t i = 0; offset > 0 && i < lock_nr_cores; i++) {
		if (lock_cores[i].type != LOCK_CORE_SEQLOCK)
			continue;
		for (size_t j = 0; j < globals->nr; j++) {
			if (!strcmp(globals->all[j].name, lock_cores[i].name))
				globals->all[j].lock_offset = offset;
		}
	}
}
