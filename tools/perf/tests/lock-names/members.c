// SPDX-License-Identifier: GPL-2.0
/* The lock at an offset in a struct. */
#include <linux/compiler.h>
#include <linux/kernel.h>
#include "util/lock/names/filter.h"
#include "util/lock/names/members.h"
#include "lock-names.h"

#define SPIN	LOCK_F_SPIN
#define READ	LOCK_F_READ
#define WRITE	LOCK_F_WRITE
#define RT	LOCK_F_RT
#define MUTEX	LOCK_F_MUTEX

struct member_case {
	const char	*type;
	u32		offset;
	u32		flags;
	const char	*name;
};

static int check_members(bool rt, const struct member_case *cases, size_t nr)
{
	struct kbtf *types = sample_types__new(rt);
	int failed = 0;

	TEST_ASSERT_VAL("BTF", types);
	for (const struct member_case *c = cases; c < cases + nr; c++) {
		struct lock_field field;
		bool found = lock_members__at(types, kbtf__struct(types, c->type), c->offset,
					      lock_kinds(c->flags), NULL, &field);

		check_text(&failed, c->type, found ? field.name : "", c->name);
	}
	kbtf__delete(types);
	return failed ? TEST_FAIL : TEST_OK;
}

static int check_paths(void)
{
	struct kbtf *types = sample_types__new(false);
	struct lock_field field = {};
	int failed = 0;

	TEST_ASSERT_VAL("BTF", types);
	CHECK(&failed, lock_members__at(types, kbtf__struct(types, "my_sock"), 1004, LOCK_KIND_SPIN,
					NULL, &field));
	CHECK(&failed, lock_field__has_path(&field, NULL, "my_sock.sk.sk_lock.slock"));
	CHECK(&failed, lock_field__has_path(&field, NULL, "sock.sk_lock"));
	CHECK(&failed, lock_field__has_path(&field, NULL, "slock_owned.slock"));
	CHECK(&failed, lock_field__has_path(&field, "mine", "mine.sk.sk_lock.slock"));
	CHECK(&failed, !lock_field__has_path(&field, NULL, "my_sock.sk_lock.slock"));
	CHECK(&failed, !lock_field__has_path(&field, NULL, "my_sock.sk"));
	CHECK(&failed, !lock_field__has_path(&field, NULL, "so.sk_lock.slock"));
	CHECK(&failed, !lock_field__has_path(&field, NULL, "sock"));
	kbtf__delete(types);
	return failed ? TEST_FAIL : TEST_OK;
}

int test__lock_members(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct member_case cases[] = {
		{ "inode",		8,	SPIN,		"inode.i_lock" },
		{ "inode",		48,	READ,		"inode.i_rwsem" },
		{ "inode",		68,	SPIN,		"inode.i_rwsem.wait_lock" },
		{ "inode",		48,	MUTEX,		"" },
		{ "inode",		49,	READ,		"" },
		{ "inode",		208,	SPIN,		"" },
		{ "myfs_inode_info",	152,	WRITE,		"inode.i_rwsem" },
		{ "myfs_inode_info",	16,	SPIN | READ,	"myfs_inode_info.my_lock" },
		{ "myfs_inode_info",	20,	SPIN,	"myfs_inode_info.my_lock.wait_lock" },
		{ "file",		64,	MUTEX | SPIN,	"file.f_pos_lock" },
		{ "pipe_inode_info",	32,	SPIN,		"pipe_inode_info.rd_wait.lock" },
		{ "pglist_data",	192,	SPIN,		"zone.lock" },
		{ "pglist_data",	576,	SPIN,		"zone.lock" },
		{ "pglist_data",	704,	MUTEX,		"pglist_data.hashed" },
		{ "pglist_data",	704,	SPIN,		"" },
		{ "pglist_data",	736,	MUTEX,		"" },
		{ "either",		8,	MUTEX,		"" },
		{ "either",		8,	SPIN,		"either.u.spin" },
		{ "table",		648,	SPIN,		"bucket.lock" },
		{ "my_sock",		1004,	SPIN,		"sock.sk_lock.slock" },
		{ "my_sock",		1008,	SPIN,		"sock.sk_lock.wq.lock" },
		{ "widget",		360,	MUTEX,		"widget.busy" },
		{ "widget",		56,	READ,		"inode.i_rwsem" },
	};

	TEST_ASSERT_VAL("whole", lock_name__matches("inode.i_rwsem", "inode.i_rwsem"));
	TEST_ASSERT_VAL("queue", lock_name__matches("ticket.wqh.lock", "ticket.wqh"));
	TEST_ASSERT_VAL("prefix", !lock_name__matches("inode.i_rwsem", "inode.i_rw"));
	TEST_ASSERT_VAL("struct", !lock_name__matches("zone.lock", "zone"));
	TEST_ASSERT_VAL("inner",
			!lock_name__matches("inode.i_rwsem.wait_lock", "inode.i_rwsem"));
	return check_members(false, cases, ARRAY_SIZE(cases)) ?: check_paths();
}

int test__lock_members_rt(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct member_case cases[] = {
		{ "inode",		8,	RT,		"inode.i_lock" },
		{ "inode",		8,	SPIN,		"inode.i_lock.wait_lock" },
		{ "inode",		48,	RT | READ,	"inode.i_rwsem" },
		{ "inode",		56,	RT,		"inode.i_rwsem" },
		{ "myfs_inode_info",	16,	RT | WRITE,	"myfs_inode_info.my_lock" },
		{ "myfs_inode_info",	24,	RT,		"myfs_inode_info.my_lock" },
		{ "file",		64,	RT,		"file.f_pos_lock" },
		{ "pipe_inode_info",	32,	RT,		"pipe_inode_info.rd_wait.lock" },
	};

	return check_members(true, cases, ARRAY_SIZE(cases));
}
