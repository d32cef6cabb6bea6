// SPDX-License-Identifier: GPL-2.0
/* The filters -Y and -G: the words for types, and the paths of cgroups. */
#include <errno.h>
#include <string.h>
#include "cases.h"
#include "util/bpf_skel/lock_data.h"
#include "util/bpf_skel/profile/cgroup.h"
#include "util/profile/source/cgroups.h"
#include "util/lock/types.h"

#define TYPE(flags)	(1ULL << (flags))

static bool parses(const char *list, u64 mask, bool spin_only)
{
	struct lock_type_filter types = {};
	bool ok = true;

	CHECK(lock_type_filter__parse(&types, list), 0);
	CHECK(types.mask, mask);
	CHECK(lock_type_filter__mutex_spin_only(&types) &&
	      lock_type_filter__selects(&types, LOCK_F_MUTEX), spin_only);
	return ok;
}

int test__lock_type_filter(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct lock_type_filter types = {};
	bool ok = true;

	CHECK(parses("Mutex", TYPE(LOCK_F_MUTEX), false), true);
	CHECK(parses("mutex:spin", TYPE(LOCK_F_MUTEX), true), true);
	CHECK(parses("mutex-spin, mutex", TYPE(LOCK_F_MUTEX), false), true);
	CHECK(parses("rwsem", TYPE(LOCK_F_READ) | TYPE(LOCK_F_WRITE), false), true);
	CHECK(parses("rwsem:w semaphore", TYPE(LOCK_F_WRITE) | TYPE(0), false), true);
	CHECK(parses("pcpu-sem", TYPE(LOCK_F_PERCPU | LOCK_F_READ) |
		     TYPE(LOCK_F_PERCPU | LOCK_F_WRITE), false), true);
	CHECK(-lock_type_filter__parse(&types, "mutx"), EINVAL);
	CHECK(-lock_type_filter__parse(&types, " , "), EINVAL);

	CHECK(lock_type_filter__parse(&types, "spinlock"), 0);
	CHECK(lock_type_filter__selects(&types, LOCK_F_SPIN), true);
	CHECK(lock_type_filter__selects(&types, LOCK_F_SPIN | LOCK_F_MUTEX), false);
	CHECK(lock_type_filter__selects(&types, LOCK_F_SPIN | LOCK_F_READ), false);

	CHECK(strcmp(lock_flags__name(LOCK_F_SPIN | LOCK_F_MUTEX), "mutex"), 0);
	CHECK(strcmp(lock_flags__name(LOCK_F_PERCPU | LOCK_F_WRITE), "pcpu-sem:W"), 0);
	CHECK(strcmp(lock_wait_type__kind(LOCK_TYPE_PCPU_SEM_W), "percpu-rwsem"), 0);
	return ok ? TEST_OK : TEST_FAIL;
}

static const struct profile_cgroup *level(void *data __maybe_unused, u64 id)
{
	static const struct profile_cgroup levels[] = {
		[1] = { 0, "" }, [2] = { 1, "a" }, [3] = { 2, "kid" }, [4] = { 1, "b" },
		[5] = { 9, "orphan" },
	};

	return id < ARRAY_SIZE(levels) ? &levels[id] : NULL;
}

static bool has_path(u64 root, u64 id, size_t size, const char *want)
{
	struct profile_cgroups cgroups = { .root_id = root };
	char path[64];

	if (!strcmp(profile_cgroups__path(&cgroups, id, level, NULL, path, size), want))
		return true;
	pr_debug("got %s\n", path);
	return false;
}

int test__lock_cgroup_paths(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	bool ok = true;

	CHECK(has_path(1, 1, 64, "/"), true);
	CHECK(has_path(1, 3, 64, "/a/kid"), true);
	CHECK(has_path(0, 3, 64, "/a/kid"), true);
	CHECK(has_path(2, 3, 64, "/kid"), true);
	CHECK(has_path(2, 4, 64, "/../b"), true);
	CHECK(has_path(1, 5, 64, "cgroup:5"), true);
	CHECK(has_path(1, 3, 9, "cgroup:3"), true);

	CHECK(profile_cgroup__within("/a/kid", "/a"), true);
	CHECK(profile_cgroup__within("/a", "a/"), true);
	CHECK(profile_cgroup__within("/a", "/"), true);
	CHECK(profile_cgroup__within("/ab", "/a"), false);
	CHECK(profile_cgroup__within("/a", "/a/kid"), false);
	return ok ? TEST_OK : TEST_FAIL;
}
