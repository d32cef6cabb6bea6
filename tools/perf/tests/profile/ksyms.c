// SPDX-License-Identifier: GPL-2.0
/* Naming the running kernel's addresses. */
#include "util/profile/source/ksyms.h"
#include "rig.h"

int test__profile_ksyms(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct ksyms *ksyms = ksyms__new(NULL);
	char name[KSYMS_NAME_LEN];
	struct rig rig = {};
	u64 addr;

	if (!ksyms)
		return TEST_FAIL;
	if (ksyms__problem(ksyms)) {
		pr_debug("%s\n", ksyms__problem(ksyms));
		ksyms__delete(ksyms);
		return TEST_SKIP;
	}

	addr = ksyms__address(ksyms, "vfs_read");
	CHECK_TEXT(&rig, ksyms__name(ksyms, addr, name, sizeof(name)), "vfs_read");
	CHECK_TEXT(&rig, ksyms__name(ksyms, addr + 12, name, sizeof(name)), "vfs_read+0xc");
	CHECK_TEXT(&rig, ksyms__name(ksyms, 0x1000, name, sizeof(name)), "0x1000");
	CHECK(&rig, !ksyms__address(ksyms, "no such symbol"));
	/* The end of the text is nearest to what follows it, but no name for that. */
	addr = ksyms__address(ksyms, "_etext");
	CHECK(&rig, addr && !ksyms__function(ksyms, addr + 1));

	ksyms__delete(ksyms);
	return rig__result(&rig);
}
