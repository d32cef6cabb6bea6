/* SPDX-License-Identifier: GPL-2.0 */
/* The flight recorder of --trigger: the last seconds of the log, and a file for each spike. */
#ifndef PERF_UTIL_PROFILE_CMD_RECORDER_H
#define PERF_UTIL_PROFILE_CMD_RECORDER_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

struct profile_recorder {
	const char			*output;	/* files are named after it */
	u64				keep_ns;
	struct profile_recorder_part	*parts;		/* not yet written, oldest first */
	size_t				nr_parts;
	size_t				bytes;		/* in @parts */
	bool				overflowed;	/* @parts has lost some for lack of room */
	int				fd;		/* of the last spike's file, or -1 */
	u64				until_ns;	/* when it is closed */
	unsigned int			nr_files;
};

/*
 * Take over @data, the part of the log that ends at the wall-clock time @end_ns.  Returns 0,
 * or a negative errno after saying why.
 */
int profile_recorder__add(struct profile_recorder *recorder, char *data, size_t len, u64 end_ns,
			  bool spike);
void profile_recorder__exit(struct profile_recorder *recorder);

#endif /* PERF_UTIL_PROFILE_CMD_RECORDER_H */
