/* SPDX-License-Identifier: GPL-2.0 */
/* The files that -i and --diff name. */
#ifndef PERF_UTIL_PROFILE_SOURCE_SAVED_INPUT_H
#define PERF_UTIL_PROFILE_SOURCE_SAVED_INPUT_H

#include <stdbool.h>
#include <stddef.h>

#define PROFILE_MAX_FILE_MB	512
#define PROFILE_MAGIC_LEN	8

struct profile;
struct profile_schema;

struct profile_input {
	const char	*path;	/* "-" is standard input */
	int		pipe;	/* a pipe has to stay open once it is looked at; else -1 */
	bool		saved;	/* not perf.data */
};

/* The contents of a file, as far as they have been read. */
struct profile_bytes {
	char	*data;
	size_t	len;
	size_t	size;
};

/* input.c: tell perf.data from the rest, without taking anything out of a pipe. */
int profile_input__identify(struct profile_input *input);
/* Whether the first @len bytes, at most PROFILE_MAGIC_LEN, are those of perf.data. */
bool profile_input__starts_perf_data(const char *head, size_t len);
/* A new descriptor, or -1 with errno set. */
int profile_input__open(const struct profile_input *input);
/* The name for messages. */
const char *profile_input__name(const struct profile_input *input);
/* The path under which perf can open this perf.data, or NULL. */
const char *profile_input__perf_path(struct profile_input *input);
void profile_input__close(struct profile_input *input);
/* Say that reading failed with the errno @err, and return -@err. */
int profile_input__error(const struct profile_input *input, int err);

/* slurp.c: all of a saved profile, decompressed, for the caller to free. */
int profile_input__slurp(struct profile_input *input, char **text, size_t *len);
/* Make room in @bytes for at least one more, up to PROFILE_MAX_FILE_MB. */
int profile_input__make_room(const struct profile_input *input, struct profile_bytes *bytes);

/* decompress.c */
bool profile_bytes__are_compressed(const struct profile_bytes *bytes);
int profile_input__decompress(const struct profile_input *input, const struct profile_bytes *from,
			      struct profile_bytes *to);

/* json-read.c: hand each profile in @text to @take, which has to delete it. */
int profile_json__read(const char *name, const char *text, size_t len,
		       const struct profile_schema *schema,
		       int (*take)(struct profile *profile, void *arg), void *arg);

#endif /* PERF_UTIL_PROFILE_SOURCE_SAVED_INPUT_H */
