/* SPDX-License-Identifier: GPL-2.0 */
/* Writing to a descriptor whose reader may stall or go away. */
#ifndef PERF_UTIL_PROFILE_CMD_STREAM_H
#define PERF_UTIL_PROFILE_CMD_STREAM_H

#include <stddef.h>
#include <linux/compiler.h>

/*
 * Write all of @data.  Returns 0 or a negative errno, and raises no SIGPIPE or
 * SIGXFSZ.  -ECANCELED means that the reader takes nothing, while a signal that
 * ends the trace is pending.
 */
int profile_stream__write(int fd, const void *data, size_t len);
/* The same for a message, whose loss is no error. */
void profile_stream__printf(int fd, const char *fmt, ...) __printf(2, 3);

#endif /* PERF_UTIL_PROFILE_CMD_STREAM_H */
