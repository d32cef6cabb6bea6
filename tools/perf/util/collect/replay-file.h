/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERF_UTIL_COLLECT_REPLAY_FILE_H
#define PERF_UTIL_COLLECT_REPLAY_FILE_H

#include <stdbool.h>

/* Whether @path describes its events with more than this perf knows of. */
bool replay_file__is_newer(const char *path);
/* Refuse, saying why, a perf.data file that lacks its end.  Anything else passes. */
int replay_file__check(const char *path, const char *recorder);

#endif /* PERF_UTIL_COLLECT_REPLAY_FILE_H */
