/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERF_UTIL_COLLECT_REPLAY_FILE_H
#define PERF_UTIL_COLLECT_REPLAY_FILE_H

#include <stdbool.h>

/* Whether @path begins as a perf.data file does, and perf accepts its owner. */
bool replay_file__has_header(const char *path, bool force);
/* Refuse, saying why, a file that lacks its end or whose header crashes perf.  Others pass. */
int replay_file__check(const char *path, const char *recorder, bool force);

#endif /* PERF_UTIL_COLLECT_REPLAY_FILE_H */
