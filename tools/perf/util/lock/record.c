// SPDX-License-Identifier: GPL-2.0
/* perf lock record's --release, which adds the tracepoint for a contended lock's release. */
#include <errno.h>
#include <stdbool.h>
#include <string.h>
#include "util/debug.h"
#include "util/lock/record.h"
#include "util/tracepoint.h"

#define RELEASE_EVENT	"lock:contended_release"

/* The command starts at "--", or at a word that is neither an option nor follows one. */
static bool is_command(const char **argv, int i)
{
	return !strcmp(argv[i], "--") || (argv[i][0] != '-' && argv[i - 1][0] != '-');
}

int lock_record__args(int *argc, const char ***argv)
{
	for (int i = 1; i < *argc && !is_command(*argv, i); i++) {
		if (strcmp((*argv)[i], "--release"))
			continue;

		if (!is_valid_tracepoint(RELEASE_EVENT)) {
			pr_err("--release needs the tracepoint %s, which this kernel lacks\n"
			       "(or tracefs is not mounted). Use 'perf lock contention -bo'.\n",
			       RELEASE_EVENT);
			return -ENOENT;
		}
		(*argv)[i] = "--event=" RELEASE_EVENT;
	}
	return 0;
}
