/* SPDX-License-Identifier: GPL-2.0 */
/* Records that perf and the kernel have gained since Linux 6.12. */
#ifndef PERF_UTIL_NEWER_DATA_H
#define PERF_UTIL_NEWER_DATA_H

#include <stdbool.h>
#include <linux/types.h>
#include <perf/event.h>

struct perf_session;

static inline bool newer_data__is_unknown(const union perf_event *event)
{
	u32 type = event->header.type;

	return type >= PERF_RECORD_HEADER_MAX ||
	       (type >= PERF_RECORD_MAX && type < PERF_RECORD_USER_TYPE_START);
}

/* Take in such a record, of which only the header is in our byte order, or say why not. */
int newer_data__process(struct perf_session *session, union perf_event *event, u64 file_offset,
			const char *file_path);

#endif /* PERF_UTIL_NEWER_DATA_H */
