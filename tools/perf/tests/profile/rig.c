// SPDX-License-Identifier: GPL-2.0
/* Checks and seeded random numbers for the unit tests of util/profile. */
#include <inttypes.h>
#include <string.h>
#include <linux/kernel.h>
#include "rig.h"

bool rig__check(struct rig *rig, bool ok, const char *what, const char *file, int line)
{
	if (!ok && rig->failures++ < 20)
		fprintf(stderr, "FAILED %s:%d: %s\n", file, line, what);
	return ok;
}

bool rig__check_text(struct rig *rig, const char *got, const char *want, const char *file,
		     int line)
{
	bool ok = got && want && !strcmp(got, want);

	if (!rig__check(rig, ok, "the texts differ", file, line) && rig->failures <= 20)
		fprintf(stderr, "got:\n%.2000s\nwant:\n%.2000s\n", got ?: "nothing",
			want ?: "nothing");
	return ok;
}

int rig__result(const struct rig *rig)
{
	return rig->failures ? TEST_FAIL : TEST_OK;
}

u64 rig__random(struct rig *rig, u64 limit)
{
	rig->seed = rig->seed * 6364136223846793005ULL + 1442695040888963407ULL;
	return (rig->seed >> 16) % limit;
}
