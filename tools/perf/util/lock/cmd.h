/* SPDX-License-Identifier: GPL-2.0 */
/* The entry point of perf lock contention, for builtin-lock.c. */
#ifndef PERF_UTIL_LOCK_CMD_H
#define PERF_UTIL_LOCK_CMD_H

#include <stdbool.h>

/* perf lock contention.  @output and @force were given before the subcommand. */
int lock_contention__main(int argc, const char **argv, const char *output, bool force);

#endif /* PERF_UTIL_LOCK_CMD_H */
