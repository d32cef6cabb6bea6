// SPDX-License-Identifier: GPL-2.0
/* Compressed profiles.  perf's own helpers take a path, or have no limit on what comes out. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#ifdef HAVE_ZLIB_SUPPORT
#include <zlib.h>
#endif
#ifdef HAVE_ZSTD_SUPPORT
#include <zstd.h>
#endif
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/profile/source/saved/input.h"

#define CUT_SHORT	"it is cut short"

struct job {
	const struct profile_input	*input;
	const struct profile_bytes	*from;
	struct profile_bytes		*to;
	const char			*damage;	/* what is wrong with @from */
};

#ifdef HAVE_ZLIB_SUPPORT
static int read_gzip(struct job *job)
{
	z_stream stream = { .next_in = (Bytef *)job->from->data, .avail_in = job->from->len };
	struct profile_bytes *to = job->to;
	int err = 0, ret = Z_OK;

	/* 16 more window bits ask for a gzip header. */
	if (inflateInit2(&stream, MAX_WBITS + 16) != Z_OK)
		return profile_input__error(job->input, ENOMEM);
	while (ret == Z_OK) {
		err = profile_input__make_room(job->input, to);
		if (err)
			break;
		stream.next_out = (Bytef *)to->data + to->len;
		stream.avail_out = to->size - to->len;
		ret = inflate(&stream, Z_NO_FLUSH);
		to->len = to->size - stream.avail_out;
		/* Files that were joined with cat have several members. */
		if (ret == Z_STREAM_END && stream.avail_in)
			ret = inflateReset(&stream);
	}
	if (ret == Z_MEM_ERROR)
		err = profile_input__error(job->input, ENOMEM);
	else if (!err && ret != Z_STREAM_END)
		job->damage = ret == Z_BUF_ERROR ? CUT_SHORT : stream.msg ?: zError(ret);
	inflateEnd(&stream);
	return err;
}
#else
#define read_gzip	NULL
#endif

#ifdef HAVE_ZSTD_SUPPORT
static int read_zstd(struct job *job)
{
	ZSTD_inBuffer in = { .src = job->from->data, .size = job->from->len };
	ZSTD_DStream *stream = ZSTD_createDStream();
	struct profile_bytes *to = job->to;
	size_t ret = 0;		/* 0 between frames */
	int err = 0;

	if (!stream)
		return profile_input__error(job->input, ENOMEM);
	while (!job->damage && (ret || in.pos < in.size)) {
		ZSTD_outBuffer out;

		err = profile_input__make_room(job->input, to);
		if (err)
			break;
		out = (ZSTD_outBuffer){ .dst = to->data, .size = to->size, .pos = to->len };
		ret = ZSTD_decompressStream(stream, &out, &in);
		to->len = out.pos;
		if (ZSTD_isError(ret))
			job->damage = ZSTD_getErrorName(ret);
		else if (ret && in.pos == in.size && out.pos < out.size)
			job->damage = CUT_SHORT;
	}
	ZSTD_freeDStream(stream);
	return err;
}
#else
#define read_zstd	NULL
#endif

static const struct compressor {
	const char	*name;
	const char	*magic;
	int		(*read)(struct job *job);
} compressors[] = {
	{ "gzip",	"\x1f\x8b",		read_gzip },
	{ "zstd",	"\x28\xb5\x2f\xfd",	read_zstd },
	{ "zstd",	"\x50\x2a\x4d\x18",	read_zstd },	/* pzstd's skippable frame */
	{ "xz",		"\xfd\x37\x7a\x58",	NULL },
	{ "bzip2",	"BZh",			NULL },
	{ "lz4",	"\x04\x22\x4d\x18",	NULL },
};

static const struct compressor *find_compressor(const struct profile_bytes *bytes)
{
	for (size_t i = 0; i < ARRAY_SIZE(compressors); i++) {
		size_t len = strlen(compressors[i].magic);

		if (bytes->len >= len && !memcmp(bytes->data, compressors[i].magic, len))
			return &compressors[i];
	}
	return NULL;
}

bool profile_bytes__are_compressed(const struct profile_bytes *bytes)
{
	return find_compressor(bytes);
}

int profile_input__decompress(const struct profile_input *input, const struct profile_bytes *from,
			      struct profile_bytes *to)
{
	const struct compressor *compressor = find_compressor(from);
	struct job job = { .input = input, .from = from, .to = to };
	const char *name = profile_input__name(input);
	int err;

	if (!compressor->read) {
		pr_err("%s is compressed with %s, which this perf cannot read. Run '%s -d' on it.\n",
		       name, compressor->name, compressor->name);
		return -EOPNOTSUPP;
	}
	err = compressor->read(&job);
	if (err || !job.damage)
		return err;
	pr_err("Cannot decompress %s as %s: %s. Copy or save it again.\n", name, compressor->name,
	       job.damage);
	return -EINVAL;
}
