// SPDX-License-Identifier: GPL-2.0
/* The chains of pointers from a lock to its object's name, and those that confirm its type. */
#include <errno.h>
#include <string.h>
#include <bpf/btf.h>
#include <linux/kernel.h>
#include "util/lock/names/caches.h"
#include "util/lock/names/objects.h"
#include "util/lock/names/rules.h"

struct object_path {
	const char		*type;
	enum lock_object_kind	kind;
	/* From @type to a pointer to the object, or to the text or number; NULL for itself. */
	const char		*path;
	const char		*link;	/* the pointer is to this member of the object */
};

#define D_ALIAS	"d_alias|d_u.d_alias"

static const struct object_path object_paths[] = {
	{ "file",		LOCK_OBJECT_DENTRY,	"f_path.dentry", NULL },
	{ "dentry",		LOCK_OBJECT_DENTRY,	NULL, NULL },
	{ "inode",		LOCK_OBJECT_DENTRY,	"i_dentry.first", D_ALIAS },
	{ "ext4_inode_info",	LOCK_OBJECT_DENTRY,	"vfs_inode.i_dentry.first", D_ALIAS },
	{ "btrfs_inode",	LOCK_OBJECT_DENTRY,	"vfs_inode.i_dentry.first", D_ALIAS },
	{ "shmem_inode_info",	LOCK_OBJECT_DENTRY,	"vfs_inode.i_dentry.first", D_ALIAS },
	{ "xfs_inode",		LOCK_OBJECT_DENTRY,	"i_vnode.i_dentry.first", D_ALIAS },
	{ "task_struct",	LOCK_OBJECT_TASK,	NULL, NULL },
	{ "mm_struct",		LOCK_OBJECT_TASK,	"owner", NULL },
	{ "signal_struct",	LOCK_OBJECT_TASK,	"thread_head.next", "thread_node" },
	{ "super_block",	LOCK_OBJECT_TEXT,	"s_id", NULL },
	{ "ext4_sb_info",	LOCK_OBJECT_TEXT,	"s_sb.s_id", NULL },
	{ "xfs_mount",		LOCK_OBJECT_TEXT,	"m_super.s_id", NULL },
	{ "journal_s",		LOCK_OBJECT_TEXT,	"j_devname", NULL },
	{ "request_queue",	LOCK_OBJECT_TEXT,	"disk.disk_name", NULL },
	{ "gendisk",		LOCK_OBJECT_TEXT,	"disk_name", NULL },
	{ "block_device",	LOCK_OBJECT_TEXT,	"bd_disk.disk_name", NULL },
	{ "blk_mq_hw_ctx",	LOCK_OBJECT_TEXT,	"queue.disk.disk_name", NULL },
	{ "Qdisc",		LOCK_OBJECT_TEXT,	"dev_queue.dev.name", NULL },
	{ "tty_struct",		LOCK_OBJECT_TEXT,	"name", NULL },
	{ "sock",		LOCK_OBJECT_SOCKET,	NULL, NULL },
	{ "lruvec",		LOCK_OBJECT_NODE_ID,	"pgdat.node_id", NULL },
};

/* A chain of pointers that leads back to the object confirms that the object is a @type. */
struct type_check {
	const char	*type;
	const char	*path;
	bool		from_task;	/* @path starts at the waiter, which is then the object */
	const char	*through;	/* @path ends at a void * or an array: go on in this type */
	const char	*rest;
	/*
	 * Where no pointer leads back: the pointer at @path must equal this one of the waiter.
	 * Another struct could have the same there, so the name counts as inferred.
	 */
	const char	*waiters;
};

static const struct type_check type_checks[] = {
	{ .type = "mm_struct",		.path = "mm",		.from_task = true },
	{ .type = "sighand_struct",	.path = "sighand",	.from_task = true },
	{ .type = "signal_struct",	.path = "signal",	.from_task = true },
	{ .type = "files_struct",	.path = "files",	.from_task = true },
	{ .type = "fs_struct",		.path = "fs",		.from_task = true },
	{ .type = "super_block",	.path = "s_root.d_sb" },
	{ .type = "ext4_sb_info",	.path = "s_sb.s_fs_info" },
	{ .type = "xfs_mount",		.path = "m_super.s_fs_info" },
	{ .type = "journal_s",		.path = "j_running_transaction.t_journal" },
	{ .type = "gendisk",		.path = "part0.bd_disk" },
	{ .type = "Qdisc",		.path = "dev_queue.qdisc_sleeping" },
	{ .type = "tty_struct",		.path = "ldisc.tty" },
	{ .type = "blk_mq_hw_ctx",	.path = "ctxs", .through = "blk_mq_ctx", .rest = "hctxs" },
	{ .type = "io_ring_ctx",	.path = "mm_account",	.waiters = "mm" },
	{ .type = "pipe_inode_info",	.path = "user",		.waiters = "cred.user" },
};

/* Make the chain from a lock to its object.  @offset is that of the lock in @known's type. */
static bool walk_to_object(struct kbtf *types, const struct object_path *known, long offset,
			   struct lock_walk *walk)
{
	const char *end = known->kind == LOCK_OBJECT_TASK ? "task_struct" : "dentry";
	long link = known->link ? kbtf__offset(types, end, known->link) : 0;

	*walk = (struct lock_walk){ .nr = 1 };
	if (link < 0 || (known->path && !kbtf__walk(types, known->type, known->path, walk)))
		return false;

	walk->step[0] -= offset;
	if (!known->path || known->kind == LOCK_OBJECT_TEXT || known->kind == LOCK_OBJECT_NODE_ID)
		return true;
	return lock_walk__load(walk, -link);
}

static bool walk_type_check(struct kbtf *types, const struct type_check *type_check, long offset,
			    struct lock_name_rule *rule)
{
	struct lock_walk *walk = &rule->type_check;

	if (!kbtf__walk(types, type_check->from_task ? "task_struct" : type_check->type,
			type_check->path, walk))
		return false;

	if (type_check->through) {
		long rest = kbtf__offset(types, type_check->through, type_check->rest);

		if (rest < 0 || !lock_walk__load(walk, 0) || !lock_walk__load(walk, rest))
			return false;
	}

	walk->from_task = type_check->from_task;
	if (!type_check->from_task)
		walk->step[0] -= offset;
	if (!type_check->waiters)
		return lock_walk__load(walk, offset);

	if (!kbtf__walk(types, "task_struct", type_check->waiters, &rule->expected))
		return false;
	rule->expected.from_task = true;
	return lock_walk__load(&rule->expected, 0) && lock_walk__load(walk, 0);
}

/* Take the object from the innermost struct around the lock that object_paths[] has. */
static void find_object(struct kbtf *types, const struct lock_field *field,
			struct lock_name_rule *rule)
{
	for (unsigned int depth = field->depth; depth--; ) {
		const char *type = kbtf_type__name(field->path[depth].type);

		for (size_t i = 0; i < ARRAY_SIZE(object_paths); i++) {
			const struct object_path *known = &object_paths[i];

			if (!strcmp(type, known->type) &&
			    walk_to_object(types, known, field->offset - field->path[depth].offset,
					   &rule->object)) {
				rule->object_kind = known->kind;
				return;
			}
		}
	}
}

static const struct type_check *find_type_check(struct kbtf_type type)
{
	for (size_t i = 0; i < ARRAY_SIZE(type_checks); i++) {
		if (!strcmp(kbtf_type__name(type), type_checks[i].type))
			return &type_checks[i];
	}
	return NULL;
}

void lock_objects__describe(struct kbtf *types, const struct lock_field *field, bool certain,
			    struct lock_name_rule *rule)
{
	const struct type_check *type_check =
		field->depth ? find_type_check(field->path[0].type) : NULL;

	find_object(types, field, rule);
	if (!type_check || (certain && (rule->object_kind || !type_check->from_task)))
		return;

	if (!walk_type_check(types, type_check, field->offset, rule)) {
		rule->type_check.nr = 0;
	} else if (type_check->from_task) {
		rule->object_kind = LOCK_OBJECT_TASK;
		rule->object = (struct lock_walk){ .nr = 1, .from_task = true };
	}
}

struct adder {
	struct kbtf		*types;
	struct hashmap		*rules;
	struct lock_cache	*cache;
	struct kbtf_type	type;
};

static int add_rule(const struct lock_field *field, void *arg)
{
	struct adder *adder = arg;
	struct lock_name_rule rule = {};
	struct lock_rule_entry *known;

	lock_objects__describe(adder->types, field, lock_cache__is_certain(adder->cache), &rule);
	if (!rule.type_check.nr &&
	    (!rule.object_kind || !lock_cache__declares(adder->cache, adder->type)))
		return 0;

	known = lock_rules__get(adder->rules, adder->cache->loc | field->offset);
	if (!known)
		return -ENOMEM;

	/* If two types have a lock at this offset, the second is named by the stack alone. */
	if (!known->type.t) {
		known->type = adder->type;
		known->rule.type_check = rule.type_check;
		known->rule.expected = rule.expected;
		known->rule.object = rule.object;
		known->rule.object_kind = rule.object_kind;
	}
	return 0;
}

static int add_type(struct adder *adder, struct kbtf_type type)
{
	struct lock_search search = { .kinds = LOCK_KIND_ALL, .fn = add_rule, .arg = adder };

	if (!type.t || !lock_cache__may_hold(adder->cache, type))
		return 0;
	adder->type = type;
	search.end = min_t(u32, type.t->size, LOCK_OFFSET_ANY);
	return lock_members__search(adder->types, type, &search);
}

int lock_objects__add_rules(struct kbtf *types, struct lock_caches *caches,
			    struct hashmap *rules)
{
	struct adder adder = { .types = types, .rules = rules };
	int err = 0;

	for (size_t i = 0; !err && i < caches->nr; i++) {
		bool general = strstr(caches->all[i]->names[0], "kmalloc-");

		adder.cache = caches->all[i];
		for (size_t j = 0; !err && j < adder.cache->nr_types; j++)
			err = add_type(&adder, adder.cache->types[j]);

		for (size_t j = 0; !err && general && j < ARRAY_SIZE(type_checks); j++) {
			if (!type_checks[j].from_task)
				err = add_type(&adder, kbtf__struct(types, type_checks[j].type));
		}
	}
	return err;
}
