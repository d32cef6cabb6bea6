/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERF_UTIL_COLLECT_REPLAY_FILE_H
#define PERF_UTIL_COLLECT_REPLAY_FILE_H

/* Refuse, saying why, a perf.data file that lacks its end.  Anything else passes. */
int replay_file__check(const char *path, const char *recorder);

#endif /* PERF_UTIL_COLLECT_REPLAY_FILE_H */
