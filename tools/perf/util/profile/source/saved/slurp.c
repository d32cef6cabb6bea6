// SPDX-License-Identifier: GPL-2.0
/* Reads a saved profile into memory. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/profile/source/saved/input.h"

#define MAX_FILE_SIZE	((size_t)PROFILE_MAX_FILE_MB << 20)

static int too_large(const struct profile_input *input)
{
	pr_err("%s is too large for a profile: the limit is %d MiB. If it is a compressed perf.data, decompress it.\n",
	       profile_input__name(input), PROFILE_MAX_FILE_MB);
	return -EFBIG;
}

int profile_input__make_room(const struct profile_input *input, struct profile_bytes *bytes)
{
	size_t size = min(bytes->size ? 2 * bytes->size : 65536, MAX_FILE_SIZE + 1);
	char *grown;

	if (bytes->len > MAX_FILE_SIZE)
		return too_large(input);
	if (bytes->len < bytes->size)
		return 0;
	grown = realloc(bytes->data, size);
	if (!grown)
		return profile_input__error(input, ENOMEM);
	bytes->data = grown;
	bytes->size = size;
	return 0;
}

/* Whether the first bytes can be JSON, in UTF-8 or UTF-16: no need to read on if not. */
static bool may_be_profile(const struct profile_bytes *bytes)
{
	const char *text = bytes->data;

	return bytes->len < PROFILE_MAGIC_LEN || profile_bytes__are_compressed(bytes) ||
	       ((text[0] || text[1]) && strchr("{[ \t\r\n\xef\xfe\xff", text[0]));
}

static int read_all(const struct profile_input *input, int fd, struct profile_bytes *bytes)
{
	while (may_be_profile(bytes)) {
		int err = profile_input__make_room(input, bytes);
		ssize_t got;

		if (err)
			return err;
		got = read(fd, bytes->data + bytes->len, bytes->size - bytes->len);
		if (!got)
			break;
		if (got < 0 && errno != EINTR)
			return profile_input__error(input, errno);
		bytes->len += got > 0 ? got : 0;
	}
	return 0;
}

static int decompress(const struct profile_input *input, struct profile_bytes *bytes)
{
	struct profile_bytes plain = {};
	int err = profile_input__decompress(input, bytes, &plain);

	free(bytes->data);
	*bytes = plain;
	if (!err && plain.len >= PROFILE_MAGIC_LEN &&
	    profile_input__starts_perf_data(plain.data, PROFILE_MAGIC_LEN)) {
		pr_err("%s is a compressed perf.data. Decompress it first.\n",
		       profile_input__name(input));
		err = -EINVAL;
	}
	return err;
}

int profile_input__slurp(struct profile_input *input, char **text, size_t *len)
{
	int fd = input->pipe >= 0 ? input->pipe : profile_input__open(input), err;
	struct profile_bytes bytes = {};
	struct stat st;

	*text = NULL;
	*len = 0;
	input->pipe = -1;
	if (fd < 0)
		return profile_input__error(input, errno);
	if (!fstat(fd, &st) && st.st_size > (off_t)MAX_FILE_SIZE)
		err = too_large(input);
	else
		err = read_all(input, fd, &bytes);
	close(fd);
	if (!err && profile_bytes__are_compressed(&bytes))
		err = decompress(input, &bytes);
	if (err) {
		free(bytes.data);
		return err;
	}
	*text = bytes.data;
	*len = bytes.len;
	return 0;
}
