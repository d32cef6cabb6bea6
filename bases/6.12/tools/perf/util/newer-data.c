// SPDX-License-Identifier: GPL-2.0
/* Read the records of a newer perf.  An unknown one may hold samples, so it is never skipped. */
#include <byteswap.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include "util/debug.h"
#include "util/newer-data.h"
#include "util/session.h"
#include "util/tool.h"

enum {
	NEWER_RECORD_CALLCHAIN_DEFERRED	= 22,
	NEWER_RECORD_COMPRESSED2	= 83,
	NEWER_RECORD_BPF_METADATA	= 84,
};

/* PERF_RECORD_COMPRESSED, padded to a multiple of 8 bytes */
struct padded_pack {
	struct perf_event_header	header;
	u64				size;		/* without the padding */
	char				data[];
};

static int newer_data__unpack(struct perf_session *session, const struct padded_pack *padded,
			      u64 file_offset, const char *file_path)
{
	union perf_event *event;
	u64 size;
	int err;

	if (padded->header.size < sizeof(*padded))
		return -EINVAL;
	size = session->header.needs_swap ? bswap_64(padded->size) : padded->size;
	if (size > padded->header.size - sizeof(*padded))
		return -EINVAL;

	event = malloc(sizeof(*event) + size);
	if (!event)
		return -ENOMEM;
	event->header = (struct perf_event_header) {
		.type = PERF_RECORD_COMPRESSED,
		.size = sizeof(event->pack) + size,
	};
	memcpy(event->pack.data, padded->data, size);
	err = session->tool->compressed(session, event, file_offset, file_path);
	free(event);
	return err;
}

int newer_data__process(struct perf_session *session, union perf_event *event, u64 file_offset,
			const char *file_path)
{
	switch (event->header.type) {
	case NEWER_RECORD_COMPRESSED2:
		return newer_data__unpack(session, (void *)event, file_offset, file_path);
	case NEWER_RECORD_BPF_METADATA:
		/* Constants that describe a BPF program; no sample depends on them. */
		return 0;
	case NEWER_RECORD_CALLCHAIN_DEFERRED:
		pr_err("This perf cannot read deferred call chains: record without 'defer' in --call-graph\n");
		return -EINVAL;
	default:
		pr_err("Unknown record type %u: the data is damaged, or needs a newer perf\n",
		       event->header.type);
		return -EINVAL;
	}
}
