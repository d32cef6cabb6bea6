// SPDX-License-Identifier: GPL-2.0
/* pprof's profile.proto.  So little of protobuf is needed that it is written here directly. */
#include <errno.h>
#include <limits.h>
#include <stdint.h>
#include <string.h>
#ifdef HAVE_ZLIB_SUPPORT
#include <zlib.h>
#endif
#include <linux/kernel.h>
#include "util/profile/escape.h"
#include "util/profile/format/cell.h"
#include "util/profile/format/frames.h"
#include "util/profile/format/protobuf.h"
#include "util/profile/idmap.h"
#include "util/strbuf.h"

/* Field numbers, by message. */
enum {
	PPROF_SAMPLE_TYPE = 1, PPROF_SAMPLE = 2, PPROF_MAPPING = 3, PPROF_LOCATION = 4,
	PPROF_FUNCTION = 5, PPROF_STRING = 6, PPROF_TIME_NANOS = 9,
	PPROF_DURATION_NANOS = 10, PPROF_PERIOD_TYPE = 11, PPROF_PERIOD = 12,
	PPROF_COMMENT = 13,
	SAMPLE_LOCATION = 1, SAMPLE_VALUE = 2, SAMPLE_LABEL = 3,
	MAPPING_ID = 1, MAPPING_FILENAME = 5, MAPPING_HAS_FUNCTIONS = 7,
	LOCATION_ID = 1, LOCATION_MAPPING = 2, LOCATION_LINE = 4,
	LINE_FUNCTION = 1,
	FUNCTION_ID = 1, FUNCTION_NAME = 2,
};

#define THE_MAPPING	1
#define MAX_DEPTH	(4UL * PROFILE_MAX_FRAMES)

/* A repeated field may be spread over its message, so tables are written as they grow. */
struct pprof {
	struct strbuf			out;
	struct profile_pool		texts;
	struct hashmap			strings;	/* interned text -> index */
	struct hashmap			locations;	/* name's index -> location's id */
	struct profile_key_order	frame_keys;
	u64				path[MAX_DEPTH];
	unsigned int			depth;
	bool				failed;
};

/* A ValueType or a Label: two numbers, in the fields 1 and 2. */
static void put_pair(struct pprof *pprof, struct strbuf *to, unsigned int field, u64 a, u64 b)
{
	struct strbuf pair = STRBUF_INIT;

	protobuf__number(&pprof->failed, &pair, 1, a);
	protobuf__number(&pprof->failed, &pair, 2, b);
	protobuf__message(&pprof->failed, to, field, &pair);
}

static u64 string_index(struct pprof *pprof, const char *text)
{
	char shown[PROFILE_CELL_LEN];
	long index;

	text = profile_pool__text(&pprof->texts, profile_escape__text(shown, sizeof(shown), text));
	if (hashmap__find(&pprof->strings, text, &index))
		return index;
	index = hashmap__size(&pprof->strings);
	pprof->failed |= !text || hashmap__add(&pprof->strings, text, index);
	protobuf__bytes(&pprof->failed, &pprof->out, PPROF_STRING, shown, strlen(shown));
	return index;
}

static void put_texts(struct pprof *pprof, struct strbuf *to, unsigned int field, const char *a,
		      const char *b)
{
	u64 first = string_index(pprof, a);

	put_pair(pprof, to, field, first, string_index(pprof, b));
}

static u64 location_id(struct pprof *pprof, const char *frame)
{
	struct strbuf function = STRBUF_INIT, location = STRBUF_INIT, line = STRBUF_INIT;
	long name = string_index(pprof, frame), id;

	if (hashmap__find(&pprof->locations, name, &id))
		return id;
	id = hashmap__size(&pprof->locations) + 1;
	pprof->failed |= hashmap__add(&pprof->locations, name, id) < 0;

	protobuf__number(&pprof->failed, &function, FUNCTION_ID, id);
	protobuf__number(&pprof->failed, &function, FUNCTION_NAME, name);
	protobuf__message(&pprof->failed, &pprof->out, PPROF_FUNCTION, &function);

	protobuf__number(&pprof->failed, &line, LINE_FUNCTION, id);
	protobuf__number(&pprof->failed, &location, LOCATION_ID, id);
	protobuf__number(&pprof->failed, &location, LOCATION_MAPPING, THE_MAPPING);
	protobuf__message(&pprof->failed, &location, LOCATION_LINE, &line);
	protobuf__message(&pprof->failed, &pprof->out, PPROF_LOCATION, &location);
	return id;
}

static int push_frame(const char *frame, void *arg)
{
	struct pprof *pprof = arg;

	pprof->path[pprof->depth++] = location_id(pprof, frame);
	return pprof->depth == MAX_DEPTH;
}

static bool is_name(const struct profile_schema *schema, unsigned int key)
{
	const struct profile_member *member = schema->members;

	while (member->key != key)
		member++;
	return member->type != PROFILE_NUMBER && member->type != PROFILE_ADDRESS;
}

/*
 * The keys that become frames.  pprof ranks by the innermost frame, so numbers, addresses and
 * the keys that would stand outside a stack are left to each sample's labels.
 */
static struct profile_key_order frame_keys(const struct profile *profile)
{
	const struct profile_schema *schema = profile->schema;
	struct profile_key_order all = profile__picture_order(profile), chosen = {};
	u32 stacks = profile_schema__stack_keys(schema);
	bool inside = true;

	for (unsigned int i = 0; i < all.nr; i++)
		inside &= !(stacks & PROFILE_KEY(all.at[i]));
	for (unsigned int i = 0; i < all.nr; i++) {
		inside |= (stacks & PROFILE_KEY(all.at[i])) || schema->keys[all.at[i]].depth;
		if (inside && is_name(schema, all.at[i]))
			profile_key_order__add(&chosen, all.at[i]);
	}
	return chosen.nr ? chosen : all;
}

static void put_sample(struct pprof *pprof, const struct profile *profile,
		       const struct profile_row *row)
{
	const struct profile_schema *schema = profile->schema;
	struct strbuf sample = STRBUF_INIT;
	char buf[PROFILE_CELL_LEN];

	profile_row__frames(profile, row, &pprof->frame_keys, push_frame, pprof);
	while (pprof->depth)
		protobuf__number(&pprof->failed, &sample, SAMPLE_LOCATION,
				 pprof->path[--pprof->depth]);
	protobuf__number(&pprof->failed, &sample, SAMPLE_VALUE, row->stat.count);
	protobuf__number(&pprof->failed, &sample, SAMPLE_VALUE, row->stat.total_ns);

	/* Numbers become texts too: pprof takes a numeric label of 0 for none. */
	for (unsigned int i = 0; i < schema->nr_members; i++) {
		const struct profile_member *member = &schema->members[i];
		const char *value;

		if (member->type == PROFILE_STACK || !profile__uses(profile, i))
			continue;
		value = profile_cell__member(member, row->key[i], buf);
		if (*value)
			put_texts(pprof, &sample, SAMPLE_LABEL, member->name, value);
	}
	protobuf__message(&pprof->failed, &pprof->out, PPROF_SAMPLE, &sample);
}

static void put_comment(struct pprof *pprof, const char *comment)
{
	protobuf__number(&pprof->failed, &pprof->out, PPROF_COMMENT, string_index(pprof, comment));
}

static void put_head(struct pprof *pprof, const struct profile *profile)
{
	const struct profile_facts *facts = &profile->facts;
	struct strbuf mapping = STRBUF_INIT;
	char comment[512];

	string_index(pprof, "");
	/* The names of Go's mutex profile, which Parca and Pyroscope know. */
	put_texts(pprof, &pprof->out, PPROF_SAMPLE_TYPE, "contentions", "count");
	put_texts(pprof, &pprof->out, PPROF_SAMPLE_TYPE, "delay", "nanoseconds");
	put_texts(pprof, &pprof->out, PPROF_PERIOD_TYPE, "contentions", "count");
	protobuf__number(&pprof->failed, &pprof->out, PPROF_PERIOD, 1);
	protobuf__number(&pprof->failed, &pprof->out, PPROF_TIME_NANOS, facts->start_ns);
	protobuf__number(&pprof->failed, &pprof->out, PPROF_DURATION_NANOS, facts->duration_ns);

	/* This tells readers that the frames have their names already. */
	protobuf__number(&pprof->failed, &mapping, MAPPING_ID, THE_MAPPING);
	protobuf__number(&pprof->failed, &mapping, MAPPING_FILENAME,
			 string_index(pprof, "[kernel.kallsyms]"));
	protobuf__number(&pprof->failed, &mapping, MAPPING_HAS_FUNCTIONS, true);
	protobuf__message(&pprof->failed, &pprof->out, PPROF_MAPPING, &mapping);

	scnprintf(comment, sizeof(comment), "%s on %s, kernel %s; %llu events lost",
		  profile->schema->command, profile->host, profile->kernel,
		  (unsigned long long)profile__lost(profile));
	put_comment(pprof, comment);
	for (unsigned int i = 0; i < facts->nr_notes; i++)
		put_comment(pprof, facts->notes[i]);
}

#ifdef HAVE_ZLIB_SUPPORT
static int write_packed(FILE *out, const struct strbuf *data)
{
	z_stream stream = { .next_in = (Bytef *)data->buf, .avail_in = data->len };
	unsigned char chunk[16384];
	int ret;

	/* 16 more window bits ask for a gzip header. */
	if (data->len > UINT_MAX || deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + 16,
						 8, Z_DEFAULT_STRATEGY) != Z_OK)
		return -ENOMEM;
	do {
		stream.next_out = chunk;
		stream.avail_out = sizeof(chunk);
		ret = deflate(&stream, Z_FINISH);
		fwrite(chunk, 1, sizeof(chunk) - stream.avail_out, out);
	} while (ret == Z_OK);
	deflateEnd(&stream);
	return ret == Z_STREAM_END ? 0 : -ENOMEM;
}
#else
/* Readers of the format take it without gzip as well. */
static int write_packed(FILE *out, const struct strbuf *data)
{
	fwrite(data->buf, 1, data->len, out);
	return 0;
}
#endif

int profile_pprof__print(FILE *out, const struct profile_view *view)
{
	struct pprof pprof = { .out = STRBUF_INIT };
	char buf[PROFILE_CELL_LEN];

	profile_pool__init(&pprof.texts);
	idmap__init(&pprof.strings);
	idmap__init(&pprof.locations);

	pprof.frame_keys = frame_keys(view->profile);
	put_head(&pprof, view->profile);
	if (profile_view__sampling(view, buf))
		put_comment(&pprof, buf);
	for (size_t i = 0; i < view->nr_rows; i++)
		put_sample(&pprof, view->profile, profile_view__row(view, i));
	pprof.failed = pprof.failed || write_packed(out, &pprof.out);

	hashmap__clear(&pprof.locations);
	hashmap__clear(&pprof.strings);
	profile_pool__clear(&pprof.texts);
	strbuf_release(&pprof.out);
	return pprof.failed ? profile__no_memory() : 0;
}
