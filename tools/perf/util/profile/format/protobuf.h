/* SPDX-License-Identifier: GPL-2.0 */
/* The wire format of protocol buffers.  Running out of memory sets *@failed. */
#ifndef PERF_UTIL_PROFILE_FORMAT_PROTOBUF_H
#define PERF_UTIL_PROFILE_FORMAT_PROTOBUF_H

#include <stdbool.h>
#include <stdint.h>
#include <linux/kernel.h>
#include <linux/types.h>
#include "util/strbuf.h"

enum { PROTOBUF_VARINT = 0, PROTOBUF_FIXED64 = 1, PROTOBUF_BYTES = 2 };

static inline void protobuf__varint(bool *failed, struct strbuf *to, u64 value)
{
	do {
		*failed |= strbuf_addch(to, (value & 0x7f) | (value > 0x7f ? 0x80 : 0)) < 0;
		value >>= 7;
	} while (value);
}

static inline void protobuf__number(bool *failed, struct strbuf *to, unsigned int field, u64 value)
{
	protobuf__varint(failed, to, field << 3 | PROTOBUF_VARINT);
	protobuf__varint(failed, to, min_t(u64, value, INT64_MAX));
}

static inline void protobuf__fixed(bool *failed, struct strbuf *to, unsigned int field, u64 value)
{
	protobuf__varint(failed, to, field << 3 | PROTOBUF_FIXED64);
	for (int shift = 0; shift < 64; shift += 8)
		*failed |= strbuf_addch(to, (value >> shift) & 0xff) < 0;
}

static inline void protobuf__bytes(bool *failed, struct strbuf *to, unsigned int field,
				   const char *bytes, size_t len)
{
	protobuf__varint(failed, to, field << 3 | PROTOBUF_BYTES);
	protobuf__varint(failed, to, len);
	*failed |= strbuf_add(to, bytes, len) < 0;
}

/* Also releases @message. */
static inline void protobuf__message(bool *failed, struct strbuf *to, unsigned int field,
				     struct strbuf *message)
{
	protobuf__bytes(failed, to, field, message->buf, message->len);
	strbuf_release(message);
}

#endif /* PERF_UTIL_PROFILE_FORMAT_PROTOBUF_H */
