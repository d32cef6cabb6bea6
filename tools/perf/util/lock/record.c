// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include "util/debug.h"
#include "util/lock/record.h"
#include "util/tracepoint.h"

#define RELEASE_EVENT	"lock:contended_release"

int lock_record__args(int *argc, const char ***argv)
{
	for (int i = 1; i < *argc && strcmp((*argv)[i], "--"); i++) {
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
