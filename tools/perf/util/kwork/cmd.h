/* SPDX-License-Identifier: GPL-2.0 */
/* perf kwork report and perf kwork latency. */
#ifndef PERF_UTIL_KWORK_CMD_H
#define PERF_UTIL_KWORK_CMD_H

#include <stdbool.h>

/* @argv[0] is the subcommand; @classes (-k, or NULL) and @force were given before it. */
int kwork__report_main(int argc, const char **argv, const char *classes, bool force);
int kwork__latency_main(int argc, const char **argv, const char *classes, bool force);

/*
 * For perf kwork record: move the classes that builtin-kwork.c does not know from
 * *@classes into its arguments.  Returns 0, or a negative errno after saying why.
 */
int kwork__record_args(const char **classes, int *argc, const char ***argv);

#endif /* PERF_UTIL_KWORK_CMD_H */
