/* SPDX-License-Identifier: GPL-2.0 */
/* Where a report goes.  A regular file holds the old contents or the new, never a part. */
#ifndef PERF_UTIL_PROFILE_CMD_OUTPUT_H
#define PERF_UTIL_PROFILE_CMD_OUTPUT_H

#include <stdbool.h>
#include <stddef.h>

struct profile_output {
	const char	*name;		/* for messages */
	char		*path;		/* of a regular file, else NULL */
	int		fd;		/* -1 until a regular file is first written */
	int		failure;	/* the errno of the last write, or 0 */
	bool		standard;	/* @fd is standard output or error */
};

/* Check now that @path can be written, but leave it as it is.  NULL means @default_fd. */
int profile_output__open(struct profile_output *output, const char *path, int default_fd);
/*
 * A regular file is replaced; with @append, only the first time.  A closed pipe
 * is -EPIPE.  A failure that repeats the last one is not printed again.
 */
int profile_output__write(struct profile_output *output, const void *data, size_t len,
			  bool append);
void profile_output__close(struct profile_output *output);

#endif /* PERF_UTIL_PROFILE_CMD_OUTPUT_H */
