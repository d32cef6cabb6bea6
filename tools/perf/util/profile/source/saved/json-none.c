// SPDX-License-Identifier: GPL-2.0
/* Stands in for json-read.c in a build without json-c. */
#include <errno.h>
#include <linux/compiler.h>
#include "util/debug.h"
#include "util/profile/source/saved/input.h"

int profile_json__read(const char *name, const char *text __maybe_unused,
		       size_t len __maybe_unused,
		       const struct profile_schema *schema __maybe_unused,
		       int (*take)(struct profile *profile, void *arg) __maybe_unused,
		       void *arg __maybe_unused)
{
	pr_err("%s is not perf.data. To read JSON profiles, build perf with json-c.\n", name);
	return -EOPNOTSUPP;
}
