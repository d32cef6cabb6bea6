// SPDX-License-Identifier: GPL-2.0
/* The store of recorded stacks, given two that have the same hash. */
#include "cases.h"
#ifdef HAVE_LIBTRACEEVENT
#include "util/bpf_skel/profile/maps.h"
#include "util/profile/idmap.h"
#include "util/profile/source/data/stacks.h"

static __u64 save(struct hashmap *stacks, const u64 *ips, unsigned int nr)
{
	__u64 id;

	return data_stacks__add(stacks, ips, nr, &id) ? 0 : id;
}

int test__lock_stack_collision(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	u64 shallow[] = { 0x1000 }, deep[64] = {}, hash = ARRAY_SIZE(deep);
	struct hashmap stacks;
	__u64 first, second;
	bool ok = true;

	/* profile_mix() begins with an XOR, so the last frame can bring the hash anywhere. */
	for (size_t i = 0; i + 1 < ARRAY_SIZE(deep); i++)
		hash = profile_mix(hash, deep[i]);
	deep[ARRAY_SIZE(deep) - 1] = hash ^ ARRAY_SIZE(shallow) ^ shallow[0];

	idmap__init(&stacks);
	first = save(&stacks, shallow, ARRAY_SIZE(shallow));
	second = save(&stacks, deep, ARRAY_SIZE(deep));
	CHECK(second, first + 2);
	CHECK(save(&stacks, shallow, ARRAY_SIZE(shallow)), first);
	CHECK(save(&stacks, deep, ARRAY_SIZE(deep)), second);
	CHECK(hashmap__size(&stacks), 2);
	idmap__purge(&stacks);
	return ok ? TEST_OK : TEST_FAIL;
}
#else
int test__lock_stack_collision(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	return TEST_SKIP;
}
#endif
